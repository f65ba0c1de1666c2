/* Producers write functions of their own for some of LLVM's intrinsics, and get three wrong: the test for an overflow
 * compares with the wrong factor, and the funnel shifts shift by the whole width where their count is 0. These are
 * known by name, and written afresh. */
#include "spirv/passes/repair/repair.h"

#include <string.h>

static bool takes_integers(const ir_function *function, uint32_t count) {
    if (function->parameters.count != count) return false;
    ir_value *const *parameters = function->parameters.items;
    for (uint32_t i = 0; i < count; i++)
        if (parameters[i]->type != parameters[0]->type) return false;
    return ir_is(parameters[0]->type, IR_INT);
}

static ir_builder start_afresh(ir_function *function) {
    function->blocks.count = function->variables.count = 0;
    return ir_at_end(ir_add_block(function));
}

static void write_product_with_overflow(ir_function *function) {
    if (!takes_integers(function, 2) || function->result->kind != IR_STRUCT || function->result->length != 2) return;
    ir_builder builder = start_afresh(function);
    ir_value *a = function->parameters.items[0], *b = function->parameters.items[1];
    ir_value *high = ir_build_binary(&builder, IR_STD(UMul_hi), a, b);
    ir_value *overflows = ir_build_compare(&builder, SpvOpINotEqual, high, ir_null(builder.module, high->type));
    ir_value *product = ir_build_binary(&builder, SpvOpIMul, a, b);
    ir_build_return(&builder, IR_BUILD(&builder, SpvOpCompositeConstruct, function->result, product, overflows));
}

/* The other half's bits come in by two shifts, neither of which reaches the width. */
static void write_funnel_shift(ir_function *function, bool is_left) {
    if (!takes_integers(function, 3) || ir_scalar_of(function->result)->bits < 2) return;
    ir_builder builder = start_afresh(function);
    ir_value *const *parameters = function->parameters.items;
    ir_op towards = is_left ? SpvOpShiftLeftLogical : SpvOpShiftRightLogical;
    ir_op away = is_left ? SpvOpShiftRightLogical : SpvOpShiftLeftLogical;
    uint32_t width = ir_scalar_of(parameters[2]->type)->bits;
    ir_value *count = ir_build_with_constant(&builder, SpvOpUMod, parameters[2], width);
    ir_value *rest = ir_build_binary(&builder, SpvOpISub, ir_constant(builder.module, count->type, width - 1), count);
    ir_value *kept = ir_build_binary(&builder, towards, parameters[!is_left], count);
    ir_value *taken_in = ir_build_with_constant(&builder, away, parameters[is_left], 1);
    taken_in = ir_build_binary(&builder, away, taken_in, rest);
    ir_build_return(&builder, ir_build_binary(&builder, SpvOpBitwiseOr, kept, taken_in));
}

static bool is_helper_for(const ir_function *function, const char *intrinsic) {
    static const char prefix[] = "spirv.llvm_";
    return function->name && strncmp(function->name, prefix, strlen(prefix)) == 0 &&
           strncmp(function->name + strlen(prefix), intrinsic, strlen(intrinsic)) == 0;
}

void ir_mend_llvm_helper(ir_function *function) {
    if (is_helper_for(function, "umul_with_overflow_")) write_product_with_overflow(function);
    if (is_helper_for(function, "fshl_")) write_funnel_shift(function, true);
    if (is_helper_for(function, "fshr_")) write_funnel_shift(function, false);
}
