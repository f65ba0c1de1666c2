/* The grammar, by recursive descent, and what names stand for.
 *
 *   text        = statement { ";" statement }
 *   statement   = | type name "=" conditional | place ( "=" | "+=" | ... ) conditional
 *   conditional = binary [ "?" conditional ":" conditional ]
 *   binary      = unary { operator unary }
 *   unary       = ( "+" | "-" | "!" | "~" | "(" type ")" ) unary | primary
 *   primary     = number | place | name "(" conditional { "," conditional } ")" | "(" conditional ")"
 *   place       = name [ "[" number "]" ]
 */
#include "spirv/expression/parser.h"

#include <string.h>

/* Far beyond any buffer, and small enough that a size in bytes cannot overflow. */
#define MAX_SUBSCRIPT (UINT64_C(1) << 56)

/* ---- Names ---- */

/* An operand, or a temporary that the text declares. */
typedef struct {
    expression_type type;
    const expression_operand *operand; /* NULL for a temporary */
    uint32_t index;                    /* of the operand */
    const term *value;                 /* what the bare name stands for; NULL until that is needed */
    bool holds_reduction;              /* the bare name stands for entry 0 */
} variable;

typedef struct {
    token name;
    variable *holder; /* NULL if the name is unknown */
    bool has_subscript;
    uint64_t subscript;
} place;

static variable **variable_slot(parser *self, token name) {
    return (variable **)ir_table_slot(self->scratch, &self->variables, name.start, name.length);
}

static void declare(parser *self, token name, variable description) {
    *variable_slot(self, name) = ir_duplicate(self->scratch, &description, 1, sizeof description);
}

static void declare_operand(parser *self, const expression_operand *given) {
    token name = {TOKEN_NAME, given->name, strlen(given->name)}, nowhere = {0};
    if (!token_is_name(given->name) || token_starts_type(name))
        parser_fail(self, nowhere, "\"%.*s\" cannot name an operand: use a C identifier that is not a type",
                    TOKEN_TEXT(name));
    if (*variable_slot(self, name)) parser_fail(self, nowhere, "two operands are named `%.*s`", TOKEN_TEXT(name));
    uint32_t index = self->parsed->operand_count++;
    expression_operand *kept = &self->parsed->operands[index];
    *kept = *given;
    kept->name = ir_duplicate(self->kept, name.start, name.length + 1, 1);
    declare(self, name, (variable){given->type, kept, index, NULL, false});
}

static _Noreturn void fail_unknown(const parser *self, token name, const char *advice) {
    const expression *parsed = self->parsed;
    ir_buffer names = {0};
    for (uint32_t i = 0; i < parsed->operand_count; i++)
        ir_append_format(self->scratch, &names, "%s%s", i ? ", " : "", parsed->operands[i].name);
    parser_fail(self, name, "`%.*s` is not an operand%s; the call has %s", TOKEN_TEXT(name), advice,
                names.size ? names.data : "none");
}

/* An array that is written is used in one way only. Otherwise an element would depend on the order of work-items. */
static expression_use *note_use(parser *self, place at, bool writes) {
    expression_use *use = &self->parsed->summary.uses[at.holder->index];
    if (!use->is_used) use->position = (size_t)(at.name.start - self->text);
    use->is_used = true;
    use->is_written |= writes;
    use->by_element |= self->parsed->operands[at.holder->index].is_array && !at.has_subscript;
    if (at.has_subscript && at.subscript >= use->entries) use->entries = at.subscript + 1;
    if (use->is_written && use->by_element && use->entries)
        parser_fail(self, at.name,
                    "`%.*s` is assigned to, so it cannot be used both element by element and as a single value; use "
                    "another array for the single value",
                    TOKEN_TEXT(at.name));
    return use;
}

static const term *read_entry(parser *self, place at) {
    expression_use *use = note_use(self, at, false);
    for (uint32_t i = self->parsed->results.count; i-- > 0;) {
        const expression_result *earlier = &self->parsed->results.items[i];
        if (earlier->operand == at.holder->index && earlier->subscript == at.subscript) return earlier->value;
    }
    use->is_read = true;
    return term_add(self, at.name,
                    (term){TERM_ENTRY, at.holder->type, .operand = at.holder->index, .literal = at.subscript});
}

static const term *read_built_in(parser *self, token name) {
    if (token_is(name, "index")) return term_add(self, name, (term){TERM_INDEX, TYPE_INT64, .stage = STAGE_ELEMENT});
    const term *constant = term_for_named_constant(self, name);
    if (!constant) fail_unknown(self, name, "");
    return constant;
}

static const term *read_place(parser *self, place at) {
    variable *holder = at.holder;
    if (!holder) return read_built_in(self, at.name);
    if (at.has_subscript) return read_entry(self, at);
    if (!holder->value) {
        note_use(self, at, false)->is_read = true;
        term first = {TERM_SCALAR, holder->type, .operand = holder->index};
        if (self->parsed->operands[holder->index].is_array)
            first = (term){TERM_ELEMENT, holder->type, STAGE_ELEMENT, .operand = holder->index};
        holder->value = term_add(self, at.name, first);
    }
    return holder->value;
}

static void write_entry(parser *self, place at, const term *value) {
    if (value->stage == STAGE_ELEMENT)
        parser_fail(self, at.name,
                    "`%.*s` takes a single value here, but got one for each element; reduce them with sum(), min() or "
                    "max()",
                    TOKEN_TEXT(at.name));
    expression *parsed = self->parsed;
    expression_use *use = note_use(self, at, true);
    use->is_read |= at.subscript > 0; /* the entries before it must survive a host array's round trip */
    parsed->summary.has_results = true;
    for (uint32_t i = 0; i < parsed->results.count; i++) {
        expression_result *earlier = &parsed->results.items[i];
        if (earlier->operand != at.holder->index || earlier->subscript != at.subscript) continue;
        earlier->value = value;
        return;
    }
    IR_PUSH(self->kept, parsed->results, ((expression_result){at.holder->index, at.subscript, value}));
}

static void write_place(parser *self, place at, const term *value) {
    variable *holder = at.holder;
    value = term_convert(self, at.name, value, holder->type);
    if (at.has_subscript) {
        write_entry(self, at, value);
        return;
    }
    holder->value = value;
    if (!holder->operand) return;
    note_use(self, at, true);
    self->parsed->stores[holder->index] = value;
}

/* ---- Values ---- */

typedef const term *rule(parser *self);
static rule parse_conditional, parse_unary;

static void expect(parser *self, const char *symbol) {
    if (!token_take_if(self, symbol)) token_unexpected(self, ir_format(self->scratch, "`%s`", symbol));
}

/* Every recursion of the grammar passes through here, but for the ten levels of precedence. */
static const term *nested(parser *self, rule *inner) {
    if (self->depth++ == EXPRESSION_MAX_DEPTH)
        parser_fail(self, self->next,
                    "the text is nested deeper than the limit of %d levels; name a part of it: `float t = ...;`",
                    EXPRESSION_MAX_DEPTH);
    const term *value = inner(self);
    self->depth--;
    return value;
}

static uint64_t parse_subscript(parser *self) {
    token number = token_take(self);
    const term *value = number.kind == TOKEN_NUMBER ? term_for_number(self, number) : NULL;
    if (!value || type_is_float(value->type))
        parser_fail(self, number,
                    "a subscript must be a plain integer, as in `s[0]`; an array's bare name stands for each element");
    if (value->literal > MAX_SUBSCRIPT) parser_fail(self, number, "this subscript is beyond any array");
    expect(self, "]");
    return value->literal;
}

static place parse_place(parser *self, token name) {
    place at = {name, *variable_slot(self, name), false, 0};
    if (!token_take_if(self, "[")) {
        at.has_subscript = at.holder && at.holder->holds_reduction;
        return at;
    }
    if (!at.holder) fail_unknown(self, name, "");
    if (!at.holder->operand || !at.holder->operand->is_array)
        parser_fail(self, name, "`%.*s` is not an array, so it takes no subscript", TOKEN_TEXT(name));
    at.has_subscript = true;
    at.subscript = parse_subscript(self);
    return at;
}

static const term *parse_call(parser *self, token name) {
    const term *arguments[MAX_INPUTS] = {0};
    uint32_t count = 0;
    for (bool has_more = !token_is(self->next, ")"); has_more; has_more = token_take_if(self, ",")) {
        const term *argument = nested(self, parse_conditional);
        if (count < MAX_INPUTS) arguments[count] = argument;
        count++;
    }
    if (!token_take_if(self, ")")) token_unexpected(self, "`,` or `)`");
    return term_call(self, name, arguments, count);
}

static const term *parse_primary(parser *self) {
    if (self->next.kind == TOKEN_NUMBER) return term_for_number(self, token_take(self));
    if (token_starts_type(self->next))
        parser_fail(self, self->next, "expected a value, but found a type; a cast is `(%.*s)x`",
                    TOKEN_TEXT(self->next));
    if (self->next.kind != TOKEN_NAME) token_unexpected(self, "a value");
    token name = token_take(self);
    return token_take_if(self, "(") ? parse_call(self, name) : read_place(self, parse_place(self, name));
}

static const term *parse_unary(parser *self) {
    token first = self->next;
    if (first.length == 1 && strchr("+-!~", *first.start)) {
        token_take(self);
        return term_unary(self, first, nested(self, parse_unary));
    }
    if (!token_take_if(self, "(")) return parse_primary(self);
    if (token_starts_type(self->next)) {
        expression_type type = token_take_type(self);
        expect(self, ")");
        return term_convert(self, first, nested(self, parse_unary), type);
    }
    const term *value = nested(self, parse_conditional);
    expect(self, ")");
    return value;
}

static const term *parse_binary(parser *self, int least_precedence) {
    const term *left = parse_unary(self);
    for (;;) {
        const binary_operator *operation = operator_find(self->next);
        if (!operation || operator_precedence(operation) < least_precedence) return left;
        token symbol = token_take(self);
        left = term_binary(self, symbol, operation, left, parse_binary(self, operator_precedence(operation) + 1));
    }
}

static const term *parse_conditional(parser *self) {
    const term *condition = parse_binary(self, 1);
    token symbol = self->next;
    if (!token_take_if(self, "?")) return condition;
    const term *if_true = nested(self, parse_conditional);
    expect(self, ":");
    return term_conditional(self, symbol, condition, if_true, nested(self, parse_conditional));
}

/* ---- Statements ---- */

static void parse_declaration(parser *self) {
    expression_type type = token_take_type(self);
    if (self->next.kind != TOKEN_NAME) token_unexpected(self, "a name");
    token name = token_take(self);
    if (*variable_slot(self, name))
        parser_fail(self, name, "`%.*s` is already the name of an operand or a temporary", TOKEN_TEXT(name));
    expect(self, "=");
    declare(self, name, (variable){type, .value = term_convert(self, name, parse_conditional(self), type)});
}

static void check_assignable(const parser *self, place target) {
    if (!target.holder) fail_unknown(self, target.name, " (a temporary is declared with its type: `float t = ...;`)");
    const expression_operand *operand = target.holder->operand;
    if (operand && !operand->is_array)
        parser_fail(self, target.name,
                    "`%.*s` is a scalar, so it cannot be assigned to; pass its address, and write `%.*s[0] = ...`",
                    TOKEN_TEXT(target.name), TOKEN_TEXT(target.name));
    if (operand && operand->is_const)
        parser_fail(self, target.name, "`%.*s` is a const array, so it cannot be assigned to", TOKEN_TEXT(target.name));
}

static void parse_assignment(parser *self) {
    static const char wanted[] = "an assignment such as `y = ...`";
    if (self->next.kind != TOKEN_NAME) token_unexpected(self, wanted);
    place target = parse_place(self, token_take(self));
    token symbol = self->next;
    const binary_operator *operation = operator_in_assignment(symbol);
    if (!operation && !token_is(symbol, "=")) token_unexpected(self, wanted);
    check_assignable(self, target);
    token_take(self);

    const term *value = parse_conditional(self);
    if (value->stage == STAGE_REDUCED && target.holder->operand && !target.has_subscript)
        target.has_subscript = target.holder->holds_reduction = true;
    if (operation) value = term_binary(self, symbol, operation, read_place(self, target), value);
    write_place(self, target, value);
}

static void parse_text(parser *self) {
    self->next = token_scan(self, self->text);
    do {
        if (self->next.kind == TOKEN_END || token_is(self->next, ";")) continue;
        (token_starts_type(self->next) ? parse_declaration : parse_assignment)(self);
    } while (token_take_if(self, ";"));
    if (self->next.kind != TOKEN_END) token_unexpected(self, "an operator or `;`");

    for (uint32_t i = 0; i < self->parsed->operand_count; i++) {
        if (self->parsed->summary.uses[i].is_written) return;
    }
    parser_fail(self, self->next, "the text ends without assigning to any operand");
}

/* ---- The whole ---- */

static void note_double(expression_summary *summary, size_t position) {
    summary->double_position = position;
    summary->needs_doubles = true;
}

/* Notes the position of the first double that reaches the device: in `y * 0.5` the literal, not the product. */
static void find_doubles(const parser *self) {
    expression *parsed = self->parsed;
    bool *is_live = IR_NEW(self->scratch, bool, parsed->terms.count);
    for (uint32_t i = 0; i < parsed->results.count; i++) is_live[parsed->results.items[i].value->id] = true;
    for (uint32_t i = 0; i < parsed->operand_count; i++) {
        if (parsed->stores[i]) is_live[parsed->stores[i]->id] = true;
    }
    for (uint32_t i = parsed->terms.count; i-- > 0;) {
        const term *each = parsed->terms.items[i];
        if (!is_live[i] && each->kind != TERM_REDUCTION) continue;
        for (uint32_t input = 0; input < each->input_count; input++) is_live[each->inputs[input]->id] = true;
        if (each->type == TYPE_DOUBLE) note_double(&parsed->summary, each->position);
    }
    /* An operand is a parameter of the kernel even if nothing depends on it. */
    for (uint32_t i = 0; i < parsed->operand_count && !parsed->summary.needs_doubles; i++) {
        const expression_use *use = &parsed->summary.uses[i];
        if (use->is_used && parsed->operands[i].type == TYPE_DOUBLE) note_double(&parsed->summary, use->position);
    }
}

typedef struct {
    parser parser;
    const expression_operand *operands;
    uint32_t operand_count;
} parse_job;

static void run_job(ir_module *module, void *context) {
    parse_job *job = context;
    parser *self = &job->parser;
    self->scratch = &module->arena;
    self->kept = module->results;
    self->parsed = ir_new_result(module, sizeof(expression));
    for (uint32_t i = 0; i < job->operand_count; i++) declare_operand(self, &job->operands[i]);
    parse_text(self);
    find_doubles(self);
}

spirv_status expression_parse(const char *text, const expression_operand *operands, uint32_t operand_count,
                              expression **parsed, size_t *position, spirv_error *error) {
    *position = EXPRESSION_NOWHERE;
    parse_job job = {{.text = text, .mistake = position}, operands, operand_count};
    spirv_status status;
    *parsed = ir_run(run_job, &job, strlen(text), &status, error);
    return status;
}

const expression_summary *expression_summarize(const expression *parsed) {
    return &parsed->summary;
}

void expression_free(expression *parsed) {
    ir_free_result(parsed);
}
