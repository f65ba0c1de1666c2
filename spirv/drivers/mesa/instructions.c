/* Single instructions that Rusticl gets wrong. */
#include "spirv/drivers/mesa/mesa.h"
#include "spirv/ir/fold.h"
#include "spirv/passes/groups/lanes.h"
#include "spirv/passes/lower/lower.h"

/* Its clang folds `as_uchar4(254u)` into a vector of one, which ends the process when it is written as SPIR-V. */
ir_value *mesa_fold_constant_cast(ir_builder *builder, ir_value *cast, void *context) {
    (void)context;
    bool is_affected = cast->op == SpvOpBitcast && cast->type->kind == IR_VECTOR && ir_is_constant(cast->operands[0]);
    return is_affected ? ir_fold(builder->module, cast) : NULL;
}

/* It gives a group's last sub-group the full size, even where fewer work-items are left. */
ir_value *mesa_count_sub_group(ir_builder *builder, ir_value *size, void *context) {
    (void)context;
    if (size->op != IR_OP_BUILT_IN || size->literal != SpvBuiltInSubgroupSize) return NULL;
    ir_value *full = ir_build_built_in(builder, SpvBuiltInSubgroupMaxSize, NULL);
    ir_value *before =
        ir_build_binary(builder, SpvOpIMul, ir_build_built_in(builder, SpvBuiltInSubgroupId, NULL), full);
    ir_value *total = ir_build_resize(builder, full->type, ir_group_total(builder, SpvBuiltInWorkgroupSize), false);
    ir_value *left = ir_build_binary(builder, SpvOpISub, total, before);
    return ir_build_select(builder, ir_build_compare(builder, SpvOpULessThan, left, full), left, full);
}

/* Its fma() of halves rounds twice. */
ir_value *mesa_widen_half_fma(ir_builder *builder, ir_value *fma, void *context) {
    (void)context;
    if (fma->op != IR_STD(Fma) || ir_scalar_of(fma->type)->bits != 16) return NULL;
    const ir_type *floats = ir_shaped_like(builder->module, ir_float_type(builder->module, 32), fma->type);
    ir_value *wide[3];
    for (size_t i = 0; i < IR_LENGTH(wide); i++) wide[i] = IR_BUILD(builder, SpvOpFConvert, floats, fma->operands[i]);
    ir_value *sum = ir_build_half_fma(builder, wide);
    sum->flags |= IR_NO_CONTRACTION; /* or Mesa simplifies the steps that find the rounding error */
    return IR_BUILD(builder, SpvOpFConvert, fma->type, sum);
}

/* Where a factor is 0 its software fma() gives the addend, although 0 + -0 is 0. Such a product is exact. */
ir_value *mesa_add_zero_product(ir_builder *builder, ir_value *fma, void *context) {
    (void)context;
    if (fma->op != IR_STD(Fma) || ir_scalar_of(fma->type)->bits != 32) return NULL;
    ir_value *a = fma->operands[0], *b = fma->operands[1], *zero = ir_null(builder->module, fma->type);
    ir_value *a_is_zero = ir_build_compare(builder, SpvOpFOrdEqual, a, zero);
    ir_value *b_is_zero = ir_build_compare(builder, SpvOpFOrdEqual, b, zero);
    ir_value *has_zero = ir_build_binary(builder, SpvOpLogicalOr, a_is_zero, b_is_zero);
    ir_value *sum = ir_build_binary(builder, SpvOpFAdd, ir_build_binary(builder, SpvOpFMul, a, b), fma->operands[2]);
    return ir_build_select(builder, has_zero, sum, ir_build_copy(builder, fma));
}

/* It can crash on neighbouring loads that leave their alignment to their types. */
ir_value *mesa_state_alignment(ir_builder *builder, ir_value *access, void *context) {
    (void)builder;
    (void)context;
    if ((access->op != SpvOpLoad && access->op != SpvOpStore) || access->alignment) return NULL;
    const ir_type *type = access->operands[0]->type->element;
    if (!type->holds_handle) access->alignment = type->alignment;
    return NULL;
}
