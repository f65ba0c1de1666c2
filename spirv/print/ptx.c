/* Defines the IR's own instructions for NVIDIA, in inline PTX. */
#include "spirv/print/printer.h"

static const struct {
    ir_op op;
    const char *definition;
} functions[] = {
    {IR_OP_WARP_ACTIVE, "static uint ambi_warp_active(void) {\n"
                        "    uint mask;\n"
                        "    __asm__ volatile(\"activemask.b32 %0;\" : \"=r\"(mask));\n"
                        "    return mask;\n"
                        "}\n"},
    {IR_OP_WARP_SHUFFLE, "static uint ambi_warp_shuffle(uint mask, uint value, uint lane) {\n"
                         "    uint moved;\n"
                         "    __asm__ volatile(\"shfl.sync.idx.b32 %0, %1, %2, 31, %3;\"\n"
                         "                 : \"=r\"(moved) : \"r\"(value), \"r\"(lane), \"r\"(mask));\n"
                         "    return moved;\n"
                         "}\n"},
    {IR_OP_WARP_BALLOT,
     "static uint ambi_warp_ballot(uint mask, uint vote) {\n"
     "    uint votes;\n"
     "    __asm__ volatile(\"{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }\"\n"
     "                 : \"=r\"(votes) : \"r\"(vote), \"r\"(mask));\n"
     "    return votes;\n"
     "}\n"},
    {IR_OP_WARP_BARRIER, "static void ambi_warp_barrier(uint mask) {\n"
                         "    __asm__ volatile(\"bar.warp.sync %0;\" : : \"r\"(mask) : \"memory\");\n"
                         "}\n"},
    {IR_OP_LANE_ZERO, "static uint ambi_lane_zero(void) {\n"
                      "    uint own, below;\n"
                      "    __asm__(\"mov.u32 %0, %%lanemask_eq;\" : \"=r\"(own));\n"
                      "    __asm__(\"mov.u32 %0, %%lanemask_lt;\" : \"=r\"(below));\n"
                      "    return own & below;\n"
                      "}\n"},
    /* One step for each width: where a long is narrowed in two, the assembler may overwrite a part of it. */
    {IR_OP_NARROW_INT, "static ushort ambi_narrow_int(uint value) {\n"
                       "    ushort low;\n"
                       "    __asm__(\"cvt.u16.u32 %0, %1;\" : \"=h\"(low) : \"r\"(value));\n"
                       "    return low;\n"
                       "}\n"},
    {IR_OP_NARROW_LONG, "static ushort ambi_narrow_long(ulong value) {\n"
                        "    ushort low;\n"
                        "    __asm__(\"cvt.u16.u64 %0, %1;\" : \"=h\"(low) : \"l\"(value));\n"
                        "    return low;\n"
                        "}\n"},
};

void c_define_ptx_function(printer *out, ir_op op) {
    for (size_t i = 0; i < IR_LENGTH(functions); i++) {
        if (functions[i].op == op && c_is_new(out, ir_describe_op(op)->spelling))
            ir_append_format(out->arena, &out->declarations, "__attribute__((always_inline)) %s",
                             functions[i].definition);
    }
}
