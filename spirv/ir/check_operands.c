/* The typing rules that the signatures in ops.def cannot express. Each runs after its signature has been checked. */
#include "spirv/ir/check.h"

#include <stdlib.h>

#define WRONG_TYPE "has an operand of the wrong type"

static ir_module *module_of(const ir_value *instruction) {
    return instruction->block->function->module;
}

static const ir_type *type_of(const ir_value *instruction, uint32_t index) {
    return instruction->operands[index]->type;
}

static bool are_convertible(const ir_type *from, const ir_type *to) {
    return from->kind == IR_POINTER && to->kind == IR_POINTER &&
           (from->storage == to->storage || from->storage == SpvStorageClassGeneric ||
            to->storage == SpvStorageClassGeneric);
}

static void check_call(ir_value *call) {
    const ir_function *callee = call->callee;
    if (callee->refusal) return; /* its types may be stand-ins, and the caller will be refused too */
    ir_require(call, call->operand_count == callee->parameters.count, "has the wrong number of arguments");
    for (uint32_t i = 0; i < call->operand_count; i++) ir_coerce_operand(call, i, callee->parameters.items[i]->type);
    ir_coerce_result(call, callee->result);
}

static int compare_cases(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void check_switch(const ir_value *choice) {
    uint64_t *cases = ir_duplicate(&module_of(choice)->arena, choice->indices, choice->index_count, sizeof *cases);
    qsort(cases, choice->index_count, sizeof *cases, compare_cases);
    for (uint32_t i = 1; i < choice->index_count; i++) ir_require(choice, cases[i] != cases[i - 1], "repeats a case");
}

static void check_access_chain(ir_value *chain) {
    const ir_type *type = type_of(chain, 0)->element;
    for (uint32_t i = ir_op_is_pointer_chain(chain->op) ? 2 : 1; i < chain->operand_count; i++) {
        const ir_value *index = chain->operands[i];
        ir_require(chain, index->type->kind == IR_INT && ir_is_composite(type), "has an index that does not fit");
        if (type->kind == IR_STRUCT)
            ir_require(chain, index->op == SpvOpConstant && index->literal < type->length, "names no member");
        type = ir_part_type(type, index->literal);
    }
    ir_coerce_result(chain, ir_pointer_type(module_of(chain), type_of(chain, 0)->storage, type));
}

static void check_store(ir_value *store) {
    const ir_type *pointee = type_of(store, 0)->element;
    if (are_convertible(type_of(store, 1), pointee))
        ir_coerce_operand(store, 1, pointee);
    else
        ir_coerce_pointee(store, 0, type_of(store, 1));
}

/* Leaves a cast that changes either the pointee or the address space, as SPIR-V wants. */
static void check_pointer_cast(ir_value *cast) {
    const ir_type *from = type_of(cast, 0), *to = cast->type;
    ir_builder builder = ir_before(cast);
    if (!are_convertible(from, to)) {
        if (cast->op == SpvOpBitcast)
            ir_morph(builder.module, cast, SpvOpConvertUToPtr,
                     IR_BUILD(&builder, SpvOpConvertPtrToU, ir_size_type(builder.module), cast->operands[0]));
        else
            ir_morph(builder.module, cast, SpvOpCopyObject, ir_null(builder.module, to));
    } else if (from->storage == to->storage) {
        cast->op = SpvOpBitcast;
    } else {
        ir_coerce_operand(cast, 0, to);
        cast->op = SpvOpCopyObject;
    }
}

static uint32_t total_bits(const ir_value *instruction, const ir_type *type) {
    if (type->kind == IR_POINTER) return module_of(instruction)->address_bits;
    return ir_scalar_of(type)->bits * ir_components(type);
}

static void check_bitcast(ir_value *cast) {
    const ir_type *from = type_of(cast, 0), *to = cast->type;
    if (from->kind == IR_POINTER && to->kind == IR_POINTER)
        check_pointer_cast(cast);
    else if (from != to)
        ir_require(cast, total_bits(cast, from) && total_bits(cast, from) == total_bits(cast, to), "changes the size");
}

static void check_explicit_cast(ir_value *cast) {
    cast->literal = cast->type->storage;
    ir_require(cast, cast->literal != SpvStorageClassGeneric && cast->literal != SpvStorageClassUniformConstant,
               "has a result of the wrong type");
    ir_coerce_pointee(cast, 0, cast->type->element);
}

static void check_pointer_pair(ir_value *instruction) {
    const ir_type *left = type_of(instruction, 0), *right = type_of(instruction, 1), *common = left;
    if (ir_is_zero(instruction->operands[0]))
        common = right;
    else if (left->storage != right->storage && !ir_is_zero(instruction->operands[1]))
        common = ir_pointer_type(module_of(instruction), SpvStorageClassGeneric, left->element);
    ir_coerce_operand(instruction, 0, common);
    ir_coerce_operand(instruction, 1, common);
}

static void check_construct(ir_value *construct) {
    const ir_type *type = construct->type;
    ir_require(construct, ir_is_composite(type), "has a result of the wrong type");
    uint64_t count = 0;
    for (uint32_t i = 0; i < construct->operand_count; i++) {
        ir_require(construct, count < type->length, "has too many operands");
        if (type->kind == IR_VECTOR)
            ir_require(construct, ir_scalar_of(type_of(construct, i)) == type->element, WRONG_TYPE);
        else
            ir_coerce_operand(construct, i, ir_part_type(type, i));
        count += type->kind == IR_VECTOR ? ir_components(type_of(construct, i)) : 1;
    }
    ir_require(construct, count == type->length, "has the wrong number of parts");
}

static const ir_type *indexed_type(const ir_value *instruction, const ir_type *type) {
    ir_require(instruction, instruction->index_count, "has no index");
    for (uint32_t i = 0; i < instruction->index_count; i++) {
        ir_require(instruction, ir_is_composite(type) && instruction->indices[i] < type->length,
                   "has an index that does not fit");
        type = ir_part_type(type, instruction->indices[i]);
    }
    return type;
}

static bool is_vector_of(const ir_type *type, const ir_type *scalar) {
    return type->kind == IR_VECTOR && type->element == scalar;
}

/* LLVM's own backend gives a second operand that no index reads any type that it likes. */
static void mend_unread_operand(ir_value *shuffle) {
    for (uint32_t i = 0; i < shuffle->index_count; i++) {
        if (shuffle->indices[i] != UINT32_MAX && shuffle->indices[i] >= ir_components(type_of(shuffle, 0))) return;
    }
    shuffle->operands[1] = shuffle->operands[0];
}

static void check_shuffle(ir_value *shuffle) {
    mend_unread_operand(shuffle);
    const ir_type *first = type_of(shuffle, 0), *second = type_of(shuffle, 1), *scalar = ir_scalar_of(shuffle->type);
    ir_require(shuffle, is_vector_of(first, scalar) && is_vector_of(second, scalar), WRONG_TYPE);
    ir_require(shuffle, shuffle->type != scalar && shuffle->index_count == shuffle->type->length,
               "has the wrong number of parts");
    for (uint32_t i = 0; i < shuffle->index_count; i++)
        ir_require(shuffle, shuffle->indices[i] == UINT32_MAX || shuffle->indices[i] < first->length + second->length,
                   "has an index that does not fit");
}

static void check_pair_result(const ir_value *instruction) {
    const ir_type *pair = instruction->type;
    ir_require(instruction,
               pair->kind == IR_STRUCT && pair->length == 2 && pair->members[0] == type_of(instruction, 0) &&
                   pair->members[1] == pair->members[0],
               "has a result of the wrong type");
}

static void require_same_width(const ir_value *instruction, uint32_t index, uint32_t factor) {
    ir_require(instruction,
               ir_scalar_of(type_of(instruction, index))->bits * factor == ir_scalar_of(instruction->type)->bits,
               WRONG_TYPE);
}

static void check_std(ir_value *instruction) {
    ir_module *module = module_of(instruction);
    const ir_type *type = instruction->type;
    uint32_t last = instruction->operand_count - 1;
    switch (instruction->op) {
    case IR_STD(Vloadn): ir_coerce_pointee(instruction, 1, ir_scalar_of(type)); break;
    case IR_STD(Vstoren): ir_coerce_pointee(instruction, 2, ir_scalar_of(type_of(instruction, 0))); break;
    case IR_STD(Vstore_half_r):
    case IR_STD(Vstore_halfn_r):
    case IR_STD(Vstorea_halfn_r):
        ir_require(instruction, instruction->literal <= SpvFPRoundingModeRTN, "has an unknown rounding");
        /* fall through */
    case IR_STD(Vload_half):
    case IR_STD(Vload_halfn):
    case IR_STD(Vloada_halfn):
    case IR_STD(Vstore_half):
    case IR_STD(Vstore_halfn):
    case IR_STD(Vstorea_halfn): ir_coerce_pointee(instruction, last, ir_float_type(module, 16)); break;
    case IR_STD(Frexp):
    case IR_STD(Lgamma_r):
    case IR_STD(Remquo):
        ir_coerce_pointee(instruction, last, ir_shaped_like(module, ir_int_type(module, 32), type));
        break;
    case IR_STD(Shuffle):
    case IR_STD(Shuffle2):
        ir_require(instruction, is_vector_of(type_of(instruction, 0), type->element), WRONG_TYPE);
        /* fall through */
    case IR_STD(Select):
    case IR_STD(Nan): require_same_width(instruction, last, 1); break;
    case IR_STD(U_Upsample):
    case IR_STD(S_Upsample): require_same_width(instruction, 0, 2); break;
    case IR_STD(Distance):
    case IR_STD(Fast_distance):
    case IR_STD(Length):
    case IR_STD(Fast_length): require_same_width(instruction, 0, 1); break;
    default: break;
    }
}

static void check_groups(ir_value *instruction) {
    const ir_op_info *info = ir_describe_op(instruction->op);
    if (info->signature[2] != 'k') return;
    uint64_t scope = instruction->operands[0]->literal;
    bool is_vote = instruction->op == SpvOpGroupNonUniformAll || instruction->op == SpvOpGroupNonUniformAny;
    bool is_arithmetic = (info->uses & IR_USES_GROUP_ARITHMETIC) && instruction->operand_count == 2;
    bool is_for_work_groups = scope == SpvScopeWorkgroup && (info->uses == IR_USES_GROUPS || is_vote || is_arithmetic);
    if (scope != SpvScopeSubgroup && !is_for_work_groups)
        ir_refuse(instruction->block->function, "uses a group instruction with a scope that OpenCL does not have");
    if (info->signature[3] == '#') {
        bool is_clustered = instruction->literal == SpvGroupOperationClusteredReduce;
        ir_require(instruction, instruction->literal <= SpvGroupOperationExclusiveScan || is_clustered,
                   "has an unknown group operation");
        ir_require(instruction, is_clustered == (instruction->operand_count == 3), "has a wrong cluster size");
    }

    const ir_type *ballot = ir_vector_type(module_of(instruction), ir_int_type(module_of(instruction), 32), 4);
    if (instruction->op == SpvOpGroupNonUniformBallot) ir_coerce_result(instruction, ballot);
    if (instruction->op > SpvOpGroupNonUniformBallot && instruction->op <= SpvOpGroupNonUniformBallotFindMSB)
        ir_coerce_operand(instruction, 1, ballot);
    if (instruction->op == SpvOpGroupAsyncCopy) {
        uint32_t better = type_of(instruction, 1)->element->size > 1 ? 1 : 2; /* one may be a pointer to bytes */
        ir_coerce_pointee(instruction, 3 - better, type_of(instruction, better)->element);
    }
    if (instruction->op == SpvOpGroupWaitEvents)
        ir_coerce_pointee(instruction, 2, ir_plain_type(module_of(instruction), IR_EVENT));
}

static void check_dot(const ir_value *dot) {
    ir_require(dot, type_of(dot, 0)->size == type_of(dot, 1)->size, WRONG_TYPE);
    ir_require(dot, ir_components(type_of(dot, 0)) == ir_components(type_of(dot, 1)), WRONG_TYPE);
    ir_require(dot, type_of(dot, 0)->kind == IR_VECTOR || type_of(dot, 0)->bits == 32, WRONG_TYPE);
}

static void check_select(ir_value *select) {
    ir_module *module = module_of(select);
    ir_coerce_operand(select, 0, ir_shaped_like(module, ir_plain_type(module, IR_BOOL), select->type));
}

/* A shuffle from or to a vector of one component, which is a scalar by now. */
static void mend_scalar_shuffle(ir_value *shuffle) {
    const ir_type *scalar = ir_scalar_of(shuffle->type), *first = type_of(shuffle, 0), *second = type_of(shuffle, 1);
    if (shuffle->type != scalar && first != scalar && second != scalar) return;
    ir_require(shuffle, ir_scalar_of(first) == scalar && ir_scalar_of(second) == scalar, WRONG_TYPE);
    ir_require(shuffle, shuffle->index_count == ir_components(shuffle->type), "has the wrong number of parts");

    ir_builder builder = ir_before(shuffle);
    ir_value *whole = ir_null(builder.module, shuffle->type);
    for (uint32_t i = 0; i < shuffle->index_count; i++) {
        uint64_t index = shuffle->indices[i] == UINT32_MAX ? 0 : shuffle->indices[i];
        ir_value *part = shuffle->operands[index >= ir_components(first)];
        if (index >= ir_components(first)) index -= ir_components(first);
        ir_require(shuffle, index < ir_components(part->type), "has an index that does not fit");
        if (part->type != scalar) part = ir_build_extract(&builder, part, index);
        whole = shuffle->type == scalar ? part : ir_build_insert(&builder, whole, i, part);
    }
    ir_morph(builder.module, shuffle, SpvOpCopyObject, whole);
}

/* The reader takes a vector of one component, which LLVM's own backend writes, as a scalar. */
static void mend_single_component(ir_value *instruction) {
    if (instruction->op == SpvOpVectorShuffle) mend_scalar_shuffle(instruction);
    ir_op op = instruction->op;
    bool is_first = instruction->index_count == 1 && instruction->indices[0] == 0;
    bool is_whole = op == SpvOpCompositeConstruct
                        ? instruction->operand_count == 1
                        : (op == SpvOpCompositeExtract || op == SpvOpCompositeInsert) && is_first;
    if (is_whole && instruction->type->bits && type_of(instruction, 0) == instruction->type)
        ir_morph(module_of(instruction), instruction, SpvOpCopyObject, instruction->operands[0]);
}

void ir_check_operands(ir_value *instruction) {
    ir_function *function = instruction->block->function;
    const ir_type *type = instruction->type;
    mend_single_component(instruction);
    switch (instruction->op) {
    case SpvOpPhi:
        for (uint32_t i = 0; i < instruction->operand_count; i++) ir_coerce_operand(instruction, i, type);
        break;
    case SpvOpReturn: ir_require(instruction, function->result->kind == IR_VOID, "returns no value"); break;
    case SpvOpReturnValue: ir_coerce_operand(instruction, 0, function->result); break;
    case SpvOpFunctionCall: check_call(instruction); break;
    case SpvOpSwitch: check_switch(instruction); break;

    case SpvOpStore: check_store(instruction); break;
    case SpvOpCopyMemory: ir_coerce_pointee(instruction, 1, type_of(instruction, 0)->element); break;
    case SpvOpAtomicStore: ir_coerce_pointee(instruction, 0, type_of(instruction, 3)); break;
    case SpvOpAtomicFlagTestAndSet:
    case SpvOpAtomicFlagClear: ir_coerce_pointee(instruction, 0, ir_int_type(function->module, 32)); break;
    case SpvOpSubgroupBlockReadINTEL: ir_coerce_pointee(instruction, 0, ir_scalar_of(type)); break;
    case SpvOpSubgroupBlockWriteINTEL: ir_coerce_pointee(instruction, 0, ir_scalar_of(type_of(instruction, 1))); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: check_access_chain(instruction); break;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff: check_pointer_pair(instruction); break;
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr: check_pointer_cast(instruction); break;
    case SpvOpGenericCastToPtrExplicit: check_explicit_cast(instruction); break;
    case SpvOpBitcast: check_bitcast(instruction); break;

    case SpvOpSelect: check_select(instruction); break;
    case SpvOpCompositeConstruct: check_construct(instruction); break;
    case SpvOpCompositeExtract:
        ir_coerce_result(instruction, indexed_type(instruction, type_of(instruction, 0)));
        break;
    case SpvOpCompositeInsert: ir_coerce_operand(instruction, 0, indexed_type(instruction, type)); break;
    case SpvOpVectorShuffle: check_shuffle(instruction); break;
    case SpvOpVectorExtractDynamic:
        ir_require(instruction, is_vector_of(type_of(instruction, 0), type), WRONG_TYPE);
        break;
    case SpvOpVectorInsertDynamic:
    case SpvOpVectorTimesScalar:
        ir_require(instruction, is_vector_of(type, type_of(instruction, 1)), WRONG_TYPE);
        break;
    case SpvOpDot: ir_require(instruction, ir_scalar_of(type_of(instruction, 0)) == type, WRONG_TYPE); break;
    case SpvOpAny:
    case SpvOpAll: ir_require(instruction, !ir_is(type_of(instruction, 0), IR_FLOAT), WRONG_TYPE); break;
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended: check_pair_result(instruction); break;

    case SpvOpSampledImage:
        ir_require(instruction, type->kind == IR_SAMPLED_IMAGE && type->element == type_of(instruction, 0), WRONG_TYPE);
        ir_require(instruction, type_of(instruction, 1)->kind == IR_SAMPLER, WRONG_TYPE);
        break;
    case SpvOpImage:
        ir_require(instruction, type_of(instruction, 0)->element == type, WRONG_TYPE);
        /* fall through */
    case SpvOpImageSampleExplicitLod:
        ir_require(instruction, type_of(instruction, 0)->kind == IR_SAMPLED_IMAGE, WRONG_TYPE);
        break;
    default:
        if (instruction->op >= IR_OP_FIRST_STD) check_std(instruction);
        if (instruction->op >= SpvOpSDot && instruction->op <= SpvOpSUDotAccSat) check_dot(instruction);
        if (ir_describe_op(instruction->op)->uses & IR_USES_GROUPS) check_groups(instruction);
        break;
    }
}
