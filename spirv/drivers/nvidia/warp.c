/* NVIDIA's warps, in inline PTX. */
#include "spirv/drivers/nvidia/nvidia.h"

/* Each takes the mask first. */
#define OF_A_WORD(name, instruction)                                                                                   \
    {                                                                                                                  \
        name,                                                                                                          \
            "uint " name "(uint mask, uint value) {\n"                                                                 \
            "    __asm__ volatile(\"" instruction "\" : \"=r\"(value) : \"r\"(value), \"r\"(mask));\n"                 \
            "    return value;\n"                                                                                      \
            "}\n",                                                                                                     \
            .has_effect = true                                                                                         \
    }

#define REDUCTION(operation, type)                                                                                     \
    OF_A_WORD("ambi_warp_" operation "_" type, "redux.sync." operation "." type " %0, %1, %2;")

/* `last` is how far a source may lie into its segment; for "up" it is the first lane instead. */
#define SHUFFLE(mode, last)                                                                                            \
    {                                                                                                                  \
        "ambi_warp_shuffle_" mode,                                                                                     \
            "uint ambi_warp_shuffle_" mode "(uint mask, uint value, uint lane, uint width) {\n"                        \
            "    __asm__ volatile(\"shfl.sync." mode ".b32 %0, %1, %2, %3, %4;\"\n"                                    \
            "                 : \"=r\"(value) : \"r\"(value), \"r\"(lane), \"r\"((32 - width) << 8 | " last            \
            "), \"r\"(mask));\n"                                                                                       \
            "    return value;\n"                                                                                      \
            "}\n",                                                                                                     \
            .has_effect = true                                                                                         \
    }

static const struct {
    ir_op op;
    uint32_t literal;
    ir_intrinsic intrinsic;
} operations[] = {
    {IR_OP_WARP_ACTIVE,
     0,
     {"ambi_warp_active",
      "uint ambi_warp_active(void) {\n"
      "    uint mask;\n"
      "    __asm__ volatile(\"activemask.b32 %0;\" : \"=r\"(mask));\n"
      "    return mask;\n"
      "}\n",
      .has_effect = true}},
    {IR_OP_WARP_SYNC,
     0,
     {"ambi_warp_barrier",
      "void ambi_warp_barrier(uint mask) {\n"
      "    __asm__ volatile(\"bar.warp.sync %0;\" : : \"r\"(mask) : \"memory\");\n"
      "}\n",
      .has_effect = true}},
    {IR_OP_WARP_BALLOT, 0,
     OF_A_WORD("ambi_warp_ballot", "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }")},
    {IR_OP_WARP_MATCH, 0, OF_A_WORD("ambi_warp_match", "match.any.sync.b32 %0, %1, %2;")},
    {IR_OP_WARP_SHUFFLE, IR_SHUFFLE_FROM, SHUFFLE("idx", "31")},
    {IR_OP_WARP_SHUFFLE, IR_SHUFFLE_UP, SHUFFLE("up", "0")},
    {IR_OP_WARP_SHUFFLE, IR_SHUFFLE_DOWN, SHUFFLE("down", "31")},
    {IR_OP_WARP_SHUFFLE, IR_SHUFFLE_XOR, SHUFFLE("bfly", "31")},
    {IR_OP_WARP_REDUCE, SpvOpGroupNonUniformIAdd, REDUCTION("add", "u32")},
    {IR_OP_WARP_REDUCE, SpvOpGroupNonUniformUMin, REDUCTION("min", "u32")},
    {IR_OP_WARP_REDUCE, SpvOpGroupNonUniformUMax, REDUCTION("max", "u32")},
    {IR_OP_WARP_REDUCE, SpvOpGroupNonUniformSMin, REDUCTION("min", "s32")},
    {IR_OP_WARP_REDUCE, SpvOpGroupNonUniformSMax, REDUCTION("max", "s32")},
    {IR_OP_WARP_REDUCE, SpvOpGroupNonUniformBitwiseAnd, REDUCTION("and", "b32")},
    {IR_OP_WARP_REDUCE, SpvOpGroupNonUniformBitwiseOr, REDUCTION("or", "b32")},
    {IR_OP_WARP_REDUCE, SpvOpGroupNonUniformBitwiseXor, REDUCTION("xor", "b32")},
};

static ir_value *lower(ir_builder *builder, ir_value *operation, void *context) {
    (void)context;
    for (size_t i = 0; i < IR_LENGTH(operations); i++) {
        if (operations[i].op == operation->op && operations[i].literal == operation->literal)
            return ir_build_intrinsic(builder, &operations[i].intrinsic, operation->type, operation->operand_count,
                                      operation->operands);
    }
    return NULL;
}

ir_warp nvidia_warp(const spirv_target *target) {
    return (ir_warp){lower, .has_free_lanes = true, .has_shuffle_modes = true, .has_match = target->generation >= 7,
                     .has_reductions = target->generation >= 8};
}
