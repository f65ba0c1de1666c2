/* C's operators and conversions, as terms. What C leaves undefined gets a value here, so no operation can trap. That is
 * also why `&&`, `||` and `?:` need no branch. */
#include "spirv/expression/parser.h"
#include "spirv/ir/fold.h"

/* ---- Terms ---- */

static term_stage stage_of_inputs(const parser *self, token at, const term *user) {
    term_stage stage = STAGE_UNIFORM;
    for (uint32_t i = 0; i < user->input_count; i++) {
        term_stage given = user->inputs[i]->stage;
        if (given == STAGE_UNIFORM) continue;
        if (stage != STAGE_UNIFORM && stage != given)
            parser_fail(self, at,
                        "`%.*s` mixes an array's elements with a reduction, which is known only after the last of "
                        "them; assign the reduction to `s` in one call, and read `s[0]` in the next",
                        TOKEN_TEXT(at));
        stage = given;
    }
    return stage;
}

const term *term_add(parser *self, token at, term description) {
    expression *parsed = self->parsed;
    if (parsed->terms.count == EXPRESSION_MAX_OPERATIONS)
        parser_fail(self, at,
                    "the text has more than the limit of %d values and operations; split it over several calls",
                    EXPRESSION_MAX_OPERATIONS);
    if (description.stage == STAGE_UNIFORM) description.stage = stage_of_inputs(self, at, &description);
    description.id = parsed->terms.count;
    description.position = (size_t)(at.start - self->text);
    const term *added = ir_duplicate(self->kept, &description, 1, sizeof description);
    IR_PUSH(self->kept, parsed->terms, added);
    parsed->summary.operation_count++;
    return added;
}

const term *term_constant(parser *self, token at, expression_type type, uint64_t bits) {
    return term_add(self, at, (term){TERM_CONSTANT, type, .literal = bits & ir_mask(type_bits(type))});
}

const term *term_instruction(parser *self, token at, ir_op op, expression_type type, const term *first,
                             const term *second, const term *third) {
    uint32_t count = third ? 3 : second ? 2 : 1;
    return term_add(self, at,
                    (term){TERM_INSTRUCTION, type, .op = op, .input_count = count, .inputs = {first, second, third}});
}

/* ---- Conversions ---- */

expression_type type_promoted(expression_type type) {
    return type < TYPE_INT32 ? TYPE_INT32 : type;
}

expression_type type_common(expression_type left, expression_type right) {
    return type_promoted(left < right ? right : left);
}

static bool is_double_constant(const term *value) {
    return value->kind == TERM_CONSTANT && value->type == TYPE_DOUBLE;
}

const term *term_convert(parser *self, token at, const term *value, expression_type type) {
    if (value->type == type) return value;
    /* So that `(float)M_PI` and `x = -0.5` run on a device without doubles. */
    if (is_double_constant(value) && type == TYPE_FLOAT)
        return term_constant(self, at, type, ir_float_bits(ir_float_value(value->literal, 64), 32));
    return term_add(self, at, (term){TERM_CONVERSION, type, .input_count = 1, .inputs = {value}});
}

/* ---- Two operands ---- */

typedef enum { ARITHMETIC, DIVISION, SHIFT, COMPARISON, LOGICAL } operator_class;

struct binary_operator {
    const char *symbol;
    int precedence;
    operator_class class;
    op_family family;
    const char *for_floats; /* what someone who gave it floats may have meant */
};

static const binary_operator operators[] = {
    {"||", 1, LOGICAL, {0, SpvOpLogicalOr, 0}, NULL},
    {"&&", 2, LOGICAL, {0, SpvOpLogicalAnd, 0}, NULL},
    {"|", 3, ARITHMETIC, {SpvOpBitwiseOr, SpvOpBitwiseOr, 0}, "`||`"},
    {"^", 4, ARITHMETIC, {SpvOpBitwiseXor, SpvOpBitwiseXor, 0}, "pow()"},
    {"&", 5, ARITHMETIC, {SpvOpBitwiseAnd, SpvOpBitwiseAnd, 0}, "`&&`"},
    {"==", 6, COMPARISON, {SpvOpIEqual, SpvOpIEqual, SpvOpFOrdEqual}, NULL},
    {"!=", 6, COMPARISON, {SpvOpINotEqual, SpvOpINotEqual, SpvOpFUnordNotEqual}, NULL},
    {"<", 7, COMPARISON, {SpvOpSLessThan, SpvOpULessThan, SpvOpFOrdLessThan}, NULL},
    {"<=", 7, COMPARISON, {SpvOpSLessThanEqual, SpvOpULessThanEqual, SpvOpFOrdLessThanEqual}, NULL},
    {">", 7, COMPARISON, {SpvOpSGreaterThan, SpvOpUGreaterThan, SpvOpFOrdGreaterThan}, NULL},
    {">=", 7, COMPARISON, {SpvOpSGreaterThanEqual, SpvOpUGreaterThanEqual, SpvOpFOrdGreaterThanEqual}, NULL},
    {"<<", 8, SHIFT, {SpvOpShiftLeftLogical, SpvOpShiftLeftLogical, 0}, "ldexp()"},
    {">>", 8, SHIFT, {SpvOpShiftRightArithmetic, SpvOpShiftRightLogical, 0}, "ldexp()"},
    {"+", 9, ARITHMETIC, {SpvOpIAdd, SpvOpIAdd, SpvOpFAdd}, NULL},
    {"-", 9, ARITHMETIC, {SpvOpISub, SpvOpISub, SpvOpFSub}, NULL},
    {"*", 10, ARITHMETIC, {SpvOpIMul, SpvOpIMul, SpvOpFMul}, NULL},
    {"/", 10, DIVISION, {SpvOpSDiv, SpvOpUDiv, SpvOpFDiv}, NULL},
    {"%", 10, DIVISION, {SpvOpSRem, SpvOpUMod, 0}, "fmod()"},
};

const binary_operator *operator_find(token symbol) {
    for (size_t i = 0; i < IR_LENGTH(operators); i++) {
        if (token_is(symbol, operators[i].symbol)) return &operators[i];
    }
    return NULL;
}

const binary_operator *operator_in_assignment(token symbol) {
    if (symbol.kind != TOKEN_SYMBOL || symbol.start[--symbol.length] != '=') return NULL;
    const binary_operator *found = operator_find(symbol);
    return found && found->class != COMPARISON ? found : NULL;
}

int operator_precedence(const binary_operator *operation) {
    return operation->precedence;
}

static const term *equals(parser *self, token at, const term *integer, uint64_t bits) {
    return term_instruction(self, at, SpvOpIEqual, TYPE_BOOL, integer, term_constant(self, at, integer->type, bits),
                            NULL);
}

/* A divisor of 0 or -1 can trap. It is replaced by 1, which gives the remainder 0; the quotient is then a product. */
static const term *divide_integers(parser *self, token at, ir_op op, const term *left, const term *right) {
    expression_type type = left->type;
    const term *may_trap = equals(self, at, right, 0);
    if (type_is_signed(type))
        may_trap =
            term_instruction(self, at, SpvOpLogicalOr, TYPE_BOOL, may_trap, equals(self, at, right, UINT64_MAX), NULL);
    const term *one = term_constant(self, at, type, 1);
    const term *divisor = term_instruction(self, at, SpvOpSelect, type, may_trap, one, right);
    const term *result = term_instruction(self, at, op, type, left, divisor, NULL);
    if (op == SpvOpSRem || op == SpvOpUMod) return result;
    const term *product = term_instruction(self, at, SpvOpIMul, type, left, right, NULL);
    return term_instruction(self, at, SpvOpSelect, type, may_trap, product, result);
}

const term *term_binary(parser *self, token at, const binary_operator *operation, const term *left, const term *right) {
    expression_type type = operation->class == LOGICAL ? TYPE_BOOL : type_common(left->type, right->type);
    if (!op_for(operation->family, type))
        parser_fail(self, at, "`%s` takes integers, but got a %s; cast it, or use %s", operation->symbol,
                    expression_types[type].name, operation->for_floats);
    if (operation->class == SHIFT) type = type_promoted(left->type);
    ir_op op = op_for(operation->family, type);
    left = term_convert(self, at, left, type);
    right = term_convert(self, at, right, type);

    if (operation->class == DIVISION && !type_is_float(type)) return divide_integers(self, at, op, left, right);
    if (operation->class == SHIFT) {
        const term *mask = term_constant(self, at, type, type_bits(type) - 1);
        right = term_instruction(self, at, SpvOpBitwiseAnd, type, right, mask, NULL);
    }
    /* C's comparisons give an int, but a bool is promoted to one wherever the difference could show. */
    return term_instruction(self, at, op, operation->class == COMPARISON ? TYPE_BOOL : type, left, right, NULL);
}

/* ---- One operand, and three ---- */

const term *term_unary(parser *self, token symbol, const term *value) {
    char sign = *symbol.start;
    expression_type type = sign == '!' ? TYPE_BOOL : type_promoted(value->type);
    value = term_convert(self, symbol, value, type);
    if (sign == '+') return value;
    if (sign == '~' && type_is_float(type))
        parser_fail(self, symbol, "`~` takes an integer, but got a %s; cast it, or use `!`",
                    expression_types[type].name);
    if (is_double_constant(value)) return term_constant(self, symbol, type, value->literal ^ UINT64_C(1) << 63);
    ir_op negation = type_is_float(type) ? SpvOpFNegate : SpvOpSNegate;
    ir_op op = sign == '!' ? SpvOpLogicalNot : sign == '~' ? SpvOpNot : negation;
    return term_instruction(self, symbol, op, type, value, NULL, NULL);
}

const term *term_conditional(parser *self, token at, const term *condition, const term *if_true, const term *if_false) {
    expression_type type = type_common(if_true->type, if_false->type);
    condition = term_convert(self, at, condition, TYPE_BOOL);
    if_true = term_convert(self, at, if_true, type);
    if_false = term_convert(self, at, if_false, type);
    return term_instruction(self, at, SpvOpSelect, type, condition, if_true, if_false);
}
