/* Looks up the tables of instructions and built-in variables. */
#define SPV_ENABLE_UTILITY_CODE
#include "spirv/ir/ops.h"
#include "spirv/ir/spirv_tools.h"
#include "spirv/ir/types.h"

#include <string.h>

extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

typedef struct {
    const char *name;
    uint32_t opcode;
    enum { DEFINES_NOTHING, DEFINES_TYPE, DEFINES_VALUE } defines;
} newer_op;

static const newer_op *find_newer_op(uint32_t opcode) {
    static const newer_op rows[] = {
#define NEWER(name, opcode, defines) {#name, opcode, DEFINES_##defines},
#include "spirv/ir/newer.def"
    };
    for (size_t i = 0; opcode > SpvOpPtrDiff && i < IR_LENGTH(rows); i++) {
        if (rows[i].opcode == opcode) return &rows[i];
    }
    return NULL;
}

const char *ir_opcode_name(uint32_t opcode) {
    const newer_op *newer = find_newer_op(opcode);
    const char *name = newer ? newer->name : spvOpcodeString(opcode);
    return strcmp(name, "unknown") == 0 ? NULL : name;
}

bool ir_opcode_has_result(uint32_t opcode, bool *has_type) {
    bool has_result;
    SpvHasResultAndType((SpvOp)opcode, &has_result, has_type);
    const newer_op *newer = has_result ? NULL : find_newer_op(opcode);
    if (newer) *has_type = newer->defines == DEFINES_VALUE;
    return newer ? newer->defines != DEFINES_NOTHING : has_result;
}

enum {
    SIGNED = IR_OP_SIGNED,
    READS = IR_OP_READS,
    WRITES = IR_OP_WRITES,
    EFFECT = IR_OP_EFFECT,
    MOVES = IR_OP_MOVES,
    CONVERTS = IR_OP_CONVERTS,
    ENDS = IR_OP_ENDS_BLOCK | IR_OP_EFFECT | IR_OP_MOVES,
    ATOMIC = IR_OP_ATOMIC | IR_OP_READS | IR_OP_WRITES,

    GROUPS = IR_USES_GROUPS,
    SUB_GROUPS = IR_USES_GROUPS | IR_USES_SUB_GROUPS,
    VOTE = SUB_GROUPS | IR_USES_VOTE,
    BALLOT = SUB_GROUPS | IR_USES_BALLOT,
    SHUFFLE = SUB_GROUPS | IR_USES_SHUFFLE,
    ARITHMETIC = SUB_GROUPS | IR_USES_GROUP_ARITHMETIC,
    WARPS = SUB_GROUPS | IR_USES_WARPS,
    INTEL = SUB_GROUPS | IR_USES_INTEL_SUB_GROUPS,
};

#define NAMED(op, name, signature, spelling, traits, uses)                                                             \
    case op: {                                                                                                         \
        static const ir_op_info info = {name, signature, spelling, traits, uses};                                      \
        return &info;                                                                                                  \
    }
#define ROW(op, signature, spelling, traits, uses) NAMED(op, #op, signature, spelling, traits, uses)
#define OP(name, signature, spelling, traits) NAMED(SpvOp##name, #name, signature, spelling, traits, 0)
#define NEWER_OP(name, signature) NAMED(IR_NEWER(name), #name, signature, NULL, 0, 0)
#define MATRIX_OP(name, signature, traits) NAMED(IR_NEWER(name), #name, signature, NULL, traits, IR_USES_MATRICES)
#define STD(name, signature, spelling, traits) NAMED(IR_STD(name), "std." #name, signature, spelling, traits, 0)
#define GROUP(name, signature, spelling, traits, uses)                                                                 \
    NAMED(SpvOp##name, #name, signature, spelling, (traits) | IR_OP_COLLECTIVE | IR_OP_EFFECT, uses)

const ir_op_info *ir_describe_op(ir_op op) {
    switch (op) {
#include "spirv/ir/ops.def"
    default: return NULL;
    }
}

bool ir_op_has(ir_op op, uint32_t traits) {
    const ir_op_info *info = ir_describe_op(op);
    return info && (info->traits & traits);
}

bool ir_op_takes_strings(ir_op op) {
    return op == IR_STD(Printf) || op == IR_OP_KERNEL_FAULT;
}

bool ir_op_is_pointer_chain(ir_op op) {
    return op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain;
}

bool ir_op_is_access_chain(ir_op op) {
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || ir_op_is_pointer_chain(op);
}

bool ir_op_is_pointer_cast(ir_op op) {
    return op == SpvOpBitcast || op == SpvOpCopyObject || op == SpvOpPtrCastToGeneric || op == SpvOpGenericCastToPtr;
}

static const struct {
    ir_op op;
    const char *name;
} imports[] = {
    {IR_OP_MATRIX_LOAD, "__ambi_matrix_load"},
    {IR_OP_MATRIX_STORE, "__ambi_matrix_store"},
    {IR_OP_MATRIX_MULTIPLY, "__ambi_matrix_multiply"},
    {IR_OP_MATRIX_PLACE, "__ambi_matrix_place"},
    {IR_OP_COPY_START, "__ambi_copy_start"},
    {IR_OP_COPY_COMMIT, "__ambi_copy_commit"},
    {IR_OP_COPY_WAIT, "__ambi_copy_wait"},
};

const char *ir_import_for_op(ir_op op) {
    for (size_t i = 0; i < IR_LENGTH(imports); i++) {
        if (imports[i].op == op) return imports[i].name;
    }
    return NULL;
}

ir_op ir_op_for_import(const char *symbol) {
    for (size_t i = 0; i < IR_LENGTH(imports); i++) {
        if (strstr(symbol, imports[i].name)) return imports[i].op;
    }
    return SpvOpNop;
}

#define BUILT_IN(name) #name, SpvBuiltIn##name

static const ir_built_in_info built_ins[] = {
    {BUILT_IN(GlobalInvocationId), 3, true, 0, "get_global_id"},
    {BUILT_IN(GlobalSize), 3, true, 0, "get_global_size"},
    {BUILT_IN(GlobalOffset), 3, true, 0, "get_global_offset"},
    {BUILT_IN(GlobalLinearId), 1, true, 0, "get_global_linear_id"},
    {BUILT_IN(WorkDim), 1, false, 0, "get_work_dim"},
    {BUILT_IN(LocalInvocationId), 3, true, GROUPS, "get_local_id"},
    {BUILT_IN(LocalInvocationIndex), 1, true, GROUPS, "get_local_linear_id"},
    {BUILT_IN(WorkgroupSize), 3, true, GROUPS, "get_local_size"},
    {BUILT_IN(EnqueuedWorkgroupSize), 3, true, GROUPS, "get_enqueued_local_size"},
    {BUILT_IN(WorkgroupId), 3, true, GROUPS, "get_group_id"},
    {BUILT_IN(NumWorkgroups), 3, true, GROUPS, "get_num_groups"},
    {BUILT_IN(SubgroupSize), 1, false, SUB_GROUPS, "get_sub_group_size"},
    {BUILT_IN(SubgroupMaxSize), 1, false, SUB_GROUPS, "get_max_sub_group_size"},
    {BUILT_IN(NumSubgroups), 1, false, SUB_GROUPS, "get_num_sub_groups"},
    {BUILT_IN(NumEnqueuedSubgroups), 1, false, SUB_GROUPS, "get_enqueued_num_sub_groups"},
    {BUILT_IN(SubgroupId), 1, false, SUB_GROUPS, "get_sub_group_id"},
    {BUILT_IN(SubgroupLocalInvocationId), 1, false, SUB_GROUPS, "get_sub_group_local_id"},
    {BUILT_IN(SubgroupEqMask), 4, false, BALLOT, "get_sub_group_eq_mask"},
    {BUILT_IN(SubgroupGeMask), 4, false, BALLOT, "get_sub_group_ge_mask"},
    {BUILT_IN(SubgroupGtMask), 4, false, BALLOT, "get_sub_group_gt_mask"},
    {BUILT_IN(SubgroupLeMask), 4, false, BALLOT, "get_sub_group_le_mask"},
    {BUILT_IN(SubgroupLtMask), 4, false, BALLOT, "get_sub_group_lt_mask"},
};

const ir_built_in_info *ir_describe_built_in(uint64_t built_in) {
    for (size_t i = 0; i < IR_LENGTH(built_ins); i++) {
        if (built_ins[i].built_in == built_in) return &built_ins[i];
    }
    return NULL;
}
