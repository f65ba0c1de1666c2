/* What the parts of the parser share. tokens.c and literals.c read the text, parse.c knows the grammar and the names,
 * and operators.c and functions.c apply C's typing rules as they make terms. A mistake jumps straight out. */
#ifndef AMBI_SPIRV_EXPRESSION_PARSER_H
#define AMBI_SPIRV_EXPRESSION_PARSER_H

#include "spirv/expression/terms.h"

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_SYMBOL } token_kind;

typedef struct {
    token_kind kind;
    const char *start;
    size_t length;
} token;

/* For "%.*s". The message has no room for all of a huge token. */
#define TOKEN_TEXT(token) (int)((token).length < 64 ? (token).length : 64), (token).start

typedef struct {
    ir_arena *scratch;
    ir_arena *kept;
    expression *parsed;
    const char *text;
    token next;
    uint32_t depth;
    ir_table variables;
    size_t *mistake; /* where its position goes */
} parser;

/* ---- tokens.c ---- */

_Noreturn void parser_fail(const parser *self, token at, const char *format, ...) PRINTF_LIKE(3);

/* The first token from `start` on. */
token token_scan(const parser *self, const char *start);
bool token_is(token candidate, const char *spelling);
bool token_is_name(const char *text); /* all of it */

token token_take(parser *self);
bool token_take_if(parser *self, const char *spelling);
_Noreturn void token_unexpected(const parser *self, const char *wanted);

bool token_starts_type(token candidate);
expression_type token_take_type(parser *self);

/* ---- literals.c ---- */

const term *term_for_number(parser *self, token number);
const term *term_for_named_constant(parser *self, token name); /* NULL if there is none */

/* ---- operators.c ---- */

/* Fills in the id, the position, and the stage if the inputs decide it. */
const term *term_add(parser *self, token at, term description);
const term *term_constant(parser *self, token at, expression_type type, uint64_t bits);
const term *term_convert(parser *self, token at, const term *value, expression_type type);

/* Inputs that are not needed are NULL. */
const term *term_instruction(parser *self, token at, ir_op op, expression_type type, const term *first,
                             const term *second, const term *third);

/* The integer promotions, and the usual arithmetic conversions. */
expression_type type_promoted(expression_type type);
expression_type type_common(expression_type left, expression_type right);

typedef struct binary_operator binary_operator;

/* NULL unless the token is one, or for `operator_in_assignment`, one with `=` after it. */
const binary_operator *operator_find(token symbol);
const binary_operator *operator_in_assignment(token symbol);
int operator_precedence(const binary_operator *operation); /* from 1 */

const term *term_binary(parser *self, token at, const binary_operator *operation, const term *left, const term *right);
const term *term_unary(parser *self, token symbol, const term *value);
const term *term_conditional(parser *self, token at, const term *condition, const term *if_true, const term *if_false);

/* ---- functions.c ---- */

/* Only the first MAX_INPUTS arguments are given, however many the text has. */
const term *term_call(parser *self, token name, const term *const *arguments, uint32_t count);

#endif
