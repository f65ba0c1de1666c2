/* Functions of OpenCL C and intrinsics of LLVM that a module has as imports, where it should have an instruction.
 * LLVM's own backend leaves some so, and `ambi compile` those that a producer would get wrong. Calls to them become
 * that instruction here. */
#include "spirv/ir/builder.h"
#include "spirv/read/reader.h"

#include <stdlib.h>
#include <string.h>

/* OpenCL C's constants, as clang defines them. */
enum { LOCAL_FENCE = 1, GLOBAL_FENCE = 2, IMAGE_FENCE = 4, FIRST_CHANNEL_ORDER = 0x10b0, FIRST_CHANNEL_TYPE = 0x10d0 };

typedef struct {
    ir_builder builder;
    const ir_value *call;
    char name[64];          /* what is left of it, as its parts are recognised */
    const char *parameters; /* their mangled types */
} library_call;

static bool take(library_call *c, const char *prefix) {
    const char *rest = read_after_prefix(c->name, prefix);
    if (!rest) return false;
    memmove(c->name, rest, strlen(rest) + 1);
    return true;
}

/* Gives the index of the prefix that it took, or -1. */
static int take_one_of(library_call *c, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (take(c, prefixes[i])) return (int)i;
    return -1;
}

static bool is_named(const library_call *c, const char *name) {
    return strcmp(c->name, name) == 0;
}

/* SPIR-V has lost the sign. The mangled name has it in the letter of the first parameter's innermost type. */
static bool takes_signed(const library_call *c) {
    const char *atomic = strstr(c->parameters, "_Atomic");
    const char *letter = strpbrk(atomic ? atomic + strlen("_Atomic") : c->parameters, "acsilhtjm");
    return letter && strchr("acsil", *letter);
}

static ir_value *number(library_call *c, uint32_t value) {
    return ir_constant_u32(c->builder.module, value);
}

/* Translates an enumeration of OpenCL C. One that is absent, or known only at run time, gets `otherwise`. */
static uint32_t enumerated(const library_call *c, uint32_t index, const uint32_t *table, size_t length,
                           uint32_t otherwise) {
    if (index >= c->call->operand_count) return otherwise;
    const ir_value *operand = c->call->operands[index];
    return operand->op == SpvOpConstant && operand->literal < length ? table[operand->literal] : otherwise;
}

static ir_value *scope_operand(library_call *c, uint32_t index, SpvScope otherwise) {
    static const uint32_t scopes[] = {SpvScopeInvocation, SpvScopeWorkgroup, SpvScopeDevice, SpvScopeCrossDevice,
                                      SpvScopeSubgroup};
    return number(c, enumerated(c, index, scopes, IR_LENGTH(scopes), otherwise));
}

/* ---- Atomics ---- */

static ir_op extremum(const library_call *c, bool is_minimum) {
    if (c->call->type->kind == IR_FLOAT) return is_minimum ? SpvOpAtomicFMinEXT : SpvOpAtomicFMaxEXT;
    if (takes_signed(c)) return is_minimum ? SpvOpAtomicSMin : SpvOpAtomicSMax;
    return is_minimum ? SpvOpAtomicUMin : SpvOpAtomicUMax;
}

/* Those of OpenCL C 1.2, which are relaxed. */
static ir_value *build_atomic(library_call *c) {
    ir_op op;
    if (is_named(c, "inc") || is_named(c, "dec"))
        op = is_named(c, "inc") ? SpvOpAtomicIIncrement : SpvOpAtomicIDecrement;
    else if (is_named(c, "min") || is_named(c, "max"))
        op = extremum(c, is_named(c, "min"));
    else if (is_named(c, "xchg"))
        op = SpvOpAtomicExchange;
    else
        return NULL;

    uint32_t count = op == SpvOpAtomicIIncrement || op == SpvOpAtomicIDecrement ? 1 : 2;
    if (c->call->operand_count != count) return NULL;
    ir_value *pointer = c->call->operands[0];
    SpvScope scope = ir_points_to(pointer->type, SpvStorageClassWorkgroup) ? SpvScopeWorkgroup : SpvScopeDevice;
    ir_value *operands[] = {pointer, number(c, scope), number(c, SpvMemorySemanticsMaskNone),
                            c->call->operands[count - 1]};
    return ir_build(&c->builder, op, c->call->type, count + 2, operands);
}

static uint32_t order_at(const library_call *c, uint32_t index) {
    static const uint32_t orders[] = {
        SpvMemorySemanticsMaskNone,    SpvMemorySemanticsAcquireMask,        SpvMemorySemanticsAcquireMask,
        SpvMemorySemanticsReleaseMask, SpvMemorySemanticsAcquireReleaseMask,
    };
    return enumerated(c, index, orders, IR_LENGTH(orders), SpvMemorySemanticsSequentiallyConsistentMask);
}

static ir_value *order_operand(library_call *c, uint32_t index) {
    uint32_t order = order_at(c, index);
    if (order) order |= SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask;
    return number(c, order);
}

/* It compares bits, those of floats too. */
static ir_value *build_compare_exchange(library_call *c) {
    ir_value *const *operands = c->call->operands;
    if (c->call->operand_count < 3 || operands[1]->type->kind != IR_POINTER) return NULL;
    if (operands[2]->type->kind != IR_INT && operands[2]->type->kind != IR_FLOAT) return NULL;
    ir_builder *builder = &c->builder;
    const ir_type *bits = ir_int_type(builder->module, operands[2]->type->bits);
    ir_value *place = ir_build_pointer_to(builder, bits, operands[1]), *expected = ir_build_load(builder, place);
    ir_value *object = ir_build_pointer_to(builder, bits, operands[0]);
    ir_value *wanted = ir_build_bitcast(builder, bits, operands[2]);
    ir_value *found = IR_BUILD(builder, SpvOpAtomicCompareExchange, bits, object, scope_operand(c, 5, SpvScopeDevice),
                               order_operand(c, 3), order_operand(c, 4), wanted, expected);
    ir_build_store(builder, place, found);
    return ir_build_compare(builder, SpvOpIEqual, found, expected);
}

/* Those of OpenCL C 2.0. An order and a scope may follow the pointer and the value. */
static ir_value *build_ordered_atomic(library_call *c) {
    static const struct {
        const char *name;
        ir_op op;
        bool has_value;
    } atomics[] = {
        {"load", SpvOpAtomicLoad, false},
        {"store", SpvOpAtomicStore, true},
        {"exchange", SpvOpAtomicExchange, true},
        {"fetch_add", SpvOpAtomicIAdd, true},
        {"fetch_sub", SpvOpAtomicISub, true},
        {"fetch_and", SpvOpAtomicAnd, true},
        {"fetch_or", SpvOpAtomicOr, true},
        {"fetch_xor", SpvOpAtomicXor, true},
        {"fetch_min", SpvOpAtomicSMin, true},
        {"fetch_max", SpvOpAtomicSMax, true},
        {"flag_test_and_set", SpvOpAtomicFlagTestAndSet, false},
        {"flag_clear", SpvOpAtomicFlagClear, false},
    };
    if (c->call->operands[0]->type->kind != IR_POINTER) return NULL;
    if (take(c, "compare_exchange_strong") || take(c, "compare_exchange_weak")) return build_compare_exchange(c);
    size_t row = 0;
    while (row < IR_LENGTH(atomics) && !take(c, atomics[row].name)) row++;
    if (row == IR_LENGTH(atomics)) return build_atomic(c);
    uint32_t count = atomics[row].has_value ? 2 : 1;
    if ((c->name[0] && !is_named(c, "_explicit")) || c->call->operand_count < count) return NULL;

    ir_op op = atomics[row].op;
    ir_value *value = c->call->operands[count - 1];
    const ir_type *held = op == SpvOpAtomicLoad ? c->call->type : count == 2 ? value->type : number(c, 0)->type;
    if (!ir_is_number(held)) return NULL;
    if (op == SpvOpAtomicSMin || op == SpvOpAtomicSMax) op = extremum(c, op == SpvOpAtomicSMin);
    if (held->kind == IR_FLOAT && (op == SpvOpAtomicIAdd || op == SpvOpAtomicISub)) {
        if (op == SpvOpAtomicISub) value = IR_BUILD(&c->builder, SpvOpFNegate, held, value);
        op = SpvOpAtomicFAddEXT;
    }
    ir_value *operands[] = {ir_build_pointer_to(&c->builder, held, c->call->operands[0]),
                            scope_operand(c, count + 1, SpvScopeDevice), order_operand(c, count), value};
    return ir_build(&c->builder, op, c->call->type, count + 2, operands);
}

/* ---- Fences ---- */

static ir_value *fence_semantics(library_call *c, uint32_t order) {
    const ir_value *given = c->call->operands[0];
    uint64_t flags = given->op == SpvOpConstant ? given->literal : LOCAL_FENCE | GLOBAL_FENCE;
    if (flags & LOCAL_FENCE) order |= SpvMemorySemanticsWorkgroupMemoryMask;
    if (flags & GLOBAL_FENCE) order |= SpvMemorySemanticsCrossWorkgroupMemoryMask;
    if (flags & IMAGE_FENCE) order |= SpvMemorySemanticsImageMemoryMask;
    return number(c, order);
}

static ir_value *build_fence(library_call *c, uint32_t order) {
    return IR_BUILD(&c->builder, SpvOpMemoryBarrier, c->call->type,
                    scope_operand(c, 2, c->call->operand_count > 2 ? SpvScopeDevice : SpvScopeWorkgroup),
                    fence_semantics(c, order));
}

static ir_value *build_barrier(library_call *c, SpvScope group) {
    return IR_BUILD(&c->builder, SpvOpControlBarrier, c->call->type, number(c, group),
                    scope_operand(c, 1, c->call->operand_count > 1 ? SpvScopeDevice : group),
                    fence_semantics(c, SpvMemorySemanticsSequentiallyConsistentMask));
}

/* ---- Numbers ---- */

static ir_op conversion_op(const library_call *c, bool to_signed, bool is_saturated) {
    bool from_float = ir_is(c->call->operands[0]->type, IR_FLOAT);
    if (ir_is(c->call->type, IR_FLOAT))
        return from_float ? SpvOpFConvert : takes_signed(c) ? SpvOpConvertSToF : SpvOpConvertUToF;
    if (from_float) return to_signed ? SpvOpConvertFToS : SpvOpConvertFToU;
    if (is_saturated && takes_signed(c) != to_signed) return to_signed ? SpvOpSatConvertUToS : SpvOpSatConvertSToU;
    return takes_signed(c) ? SpvOpSConvert : SpvOpUConvert;
}

/* The result's type tells the width and the shape, and the name the rest. */
static ir_value *build_conversion(library_call *c) {
    static const char *const types[] = {"char", "short", "int", "long", "half", "float", "double"};
    static const char *const lengths[] = {"2", "3", "4", "8", "16"};
    static const char *const roundings[] = {[SpvFPRoundingModeRTE] = "_rte",
                                            [SpvFPRoundingModeRTZ] = "_rtz",
                                            [SpvFPRoundingModeRTP] = "_rtp",
                                            [SpvFPRoundingModeRTN] = "_rtn"};
    bool to_signed = !take(c, "u");
    if (take_one_of(c, types, IR_LENGTH(types)) < 0) return NULL;
    take_one_of(c, lengths, IR_LENGTH(lengths));
    bool is_saturated = take(c, "_sat");
    int rounding = take_one_of(c, roundings, IR_LENGTH(roundings));
    if (c->name[0] || c->call->operand_count != 1) return NULL;

    ir_value *operand = c->call->operands[0];
    ir_op op = conversion_op(c, to_signed, is_saturated);
    bool changes_sign = op == SpvOpSatConvertUToS || op == SpvOpSatConvertSToU;
    if (operand->type == c->call->type && !changes_sign) return operand;
    ir_value *conversion = IR_BUILD(&c->builder, op, c->call->type, operand);
    if (is_saturated && !changes_sign) conversion->flags |= IR_SATURATED;
    if (rounding >= 0 && (ir_is(operand->type, IR_FLOAT) || ir_is(conversion->type, IR_FLOAT))) {
        conversion->flags |= IR_ROUNDED;
        conversion->literal = (uint64_t)rounding;
    }
    return conversion;
}

/* dot_4x8packed_su_int() and its like. SPIR-V wants the signed factor first. */
static ir_value *build_packed_dot(library_call *c) {
    bool accumulates = take(c, "acc_sat_");
    if (!take(c, "4x8packed_") || c->call->operand_count != (accumulates ? 3 : 2)) return NULL;
    bool is_swapped = take(c, "us");
    ir_op op = take(c, "ss") ? SpvOpSDot : take(c, "uu") ? SpvOpUDot : SpvOpSUDot;
    if (accumulates) op += SpvOpSDotAccSat - SpvOpSDot;
    ir_value *const *given = c->call->operands;
    ir_value *operands[] = {given[is_swapped], given[!is_swapped], given[c->call->operand_count - 1]};
    return ir_build(&c->builder, op, c->call->type, c->call->operand_count, operands);
}

/* llvm.sadd.with.overflow and its like, which give the wrapped result and a Boolean. */
static ir_value *build_overflow_test(library_call *c) {
    bool is_signed = take(c, "s");
    if (!is_signed && !take(c, "u")) return NULL;
    ir_op op = take(c, "add") ? SpvOpIAdd : take(c, "sub") ? SpvOpISub : take(c, "mul") ? SpvOpIMul : SpvOpNop;
    if (op == SpvOpNop || !take(c, ".with.overflow") || c->call->operand_count != 2) return NULL;
    ir_value *a = c->call->operands[0], *b = c->call->operands[1];
    if (a->type->kind != IR_INT || b->type != a->type) return NULL;

    ir_builder *builder = &c->builder;
    ir_value *wrapped = ir_build_binary(builder, op, a, b);

    /* At the top of a standard width, an integer of an odd one overflows just as it would in its own. */
    const ir_type *wide = ir_int_type(builder->module, ir_standard_width(a->type->bits));
    uint32_t spare = wide->bits - a->type->bits;
    a = ir_build_resize(builder, wide, a, is_signed);
    b = ir_build_resize(builder, wide, b, is_signed);
    if (spare) a = ir_build_with_constant(builder, SpvOpShiftLeftLogical, a, spare);
    if (spare && op != SpvOpIMul) b = ir_build_with_constant(builder, SpvOpShiftLeftLogical, b, spare);

    ir_value *result = ir_build_binary(builder, op, a, b), *found, *wanted;
    if (op == SpvOpIMul) { /* the upper half must only extend the lower */
        found = ir_build_binary(builder, is_signed ? IR_STD(SMul_hi) : IR_STD(UMul_hi), a, b);
        wanted = is_signed ? ir_build_with_constant(builder, SpvOpShiftRightArithmetic, result, a->type->bits - 1)
                           : ir_null(builder->module, a->type);
    } else { /* saturating must make no difference */
        ir_op sum = is_signed ? IR_STD(SAdd_sat) : IR_STD(UAdd_sat);
        ir_op difference = is_signed ? IR_STD(SSub_sat) : IR_STD(USub_sat);
        found = result;
        wanted = ir_build_binary(builder, op == SpvOpIAdd ? sum : difference, a, b);
    }
    ir_value *overflows = ir_build_compare(builder, SpvOpINotEqual, found, wanted);
    return IR_BUILD(builder, SpvOpCompositeConstruct, c->call->type, wrapped, overflows);
}

/* ---- The rest ---- */

static ir_value *build_aligned_load(library_call *c) {
    if (c->call->operand_count != 2 || c->call->operands[1]->type->kind != IR_POINTER) return NULL;
    ir_value *halves = ir_build_pointer_to(&c->builder, ir_float_type(c->builder.module, 16), c->call->operands[1]);
    return IR_BUILD(&c->builder, IR_STD(Vloada_halfn), c->call->type, c->call->operands[0], halves);
}

/* The module's pointers may have lost their type. It stands after "PU3AS1" or "PU3AS3": "i" or "Dv4_f", say. */
static const ir_type *copied_type(library_call *c) {
    static const struct {
        const char *letters;
        uint32_t bits;
    } sizes[] = {{"cah", 8}, {"stD", 16}, {"ijf", 32}, {"lmd", 64}};
    if (strncmp(c->parameters, "PU3AS", 5) != 0 || !c->parameters[5]) return NULL;
    char *type = (char *)c->parameters + 6;
    uint64_t components = strncmp(type, "Dv", 2) == 0 ? strtoull(type + 2, &type, 10) : 1;
    type += *type == '_';
    for (size_t i = 0; *type && components >= 1 && components <= 16 && i < IR_LENGTH(sizes); i++) {
        if (!strchr(sizes[i].letters, *type)) continue;
        const ir_type *scalar = ir_int_type(c->builder.module, sizes[i].bits);
        return ir_vector_type(c->builder.module, scalar, components == 3 ? 4 : (uint32_t)components);
    }
    return NULL;
}

static ir_value *build_asynchronous_copy(library_call *c) {
    bool is_strided = take(c, "strided_");
    ir_value *const *operands = c->call->operands;
    const ir_type *element = copied_type(c);
    if (!is_named(c, "copy") || !element || c->call->operand_count != (is_strided ? 5 : 4)) return NULL;
    if (operands[0]->type->kind != IR_POINTER || operands[1]->type->kind != IR_POINTER) return NULL;
    ir_value *to = ir_build_pointer_to(&c->builder, element, operands[0]);
    ir_value *from = ir_build_pointer_to(&c->builder, element, operands[1]);
    ir_value *stride = is_strided ? operands[3] : ir_constant(c->builder.module, ir_size_type(c->builder.module), 1);
    return IR_BUILD(&c->builder, SpvOpGroupAsyncCopy, c->call->type, number(c, SpvScopeWorkgroup), to, from,
                    operands[2], stride, operands[c->call->operand_count - 1]);
}

static ir_value *build_image_read(library_call *c) {
    ir_value *const *operands = c->call->operands;
    ir_module *module = c->builder.module;
    if (c->call->operand_count == 2) return ir_build(&c->builder, SpvOpImageRead, c->call->type, 2, operands);
    if (c->call->operand_count != 3 || operands[0]->type->kind != IR_IMAGE) return NULL;
    const ir_type *pair = ir_intern_type(module, (ir_type){.kind = IR_SAMPLED_IMAGE, .element = operands[0]->type});
    ir_value *sampled = ir_build(&c->builder, SpvOpSampledImage, pair, 2, operands);
    ir_value *texel = IR_BUILD(&c->builder, SpvOpImageSampleExplicitLod, c->call->type, sampled, operands[2],
                               ir_null(module, ir_float_type(module, 32)));
    texel->literal = SpvImageOperandsLodMask;
    return texel;
}

/* An instruction of one operand, whose result OpenCL C numbers differently. */
static ir_value *build_renumbered(library_call *c, ir_op query, ir_op adjustment, uint32_t amount) {
    if (c->call->type->kind != IR_INT) return NULL;
    ir_value *answer = IR_BUILD(&c->builder, query, c->call->type, c->call->operands[0]);
    return ir_build_with_constant(&c->builder, adjustment, answer, amount);
}

static ir_value *build_narrowing(library_call *c) {
    if (c->call->type->kind != IR_POINTER) return NULL;
    ir_value *cast = IR_BUILD(&c->builder, SpvOpGenericCastToPtrExplicit, c->call->type, c->call->operands[0]);
    cast->literal = cast->type->storage;
    return cast;
}

static ir_value *build_rotation(library_call *c, uint32_t count) {
    ir_value *const *given = c->call->operands;
    if (c->call->operand_count != count) return NULL;
    ir_value *operands[] = {number(c, SpvScopeSubgroup), given[0], given[1], given[count - 1]};
    return ir_build(&c->builder, SpvOpGroupNonUniformRotateKHR, c->call->type, count + 1, operands);
}

static ir_value *build_mad(library_call *c) {
    ir_value *mad = ir_build(&c->builder, IR_STD(Mad), c->call->type, 3, c->call->operands);
    mad->literal = 1; /* see IR_CALLED_MAD */
    return mad;
}

static ir_value *build_instruction(library_call *c) {
    if (is_named(c, "mad") && c->call->operand_count == 3 && ir_is(c->call->type, IR_FLOAT)) return build_mad(c);
    if (is_named(c, "__to_global") || is_named(c, "__to_local") || is_named(c, "__to_private"))
        return build_narrowing(c);
    if (take(c, "llvm.")) return build_overflow_test(c);
    if (!c->parameters[0]) return NULL; /* the others are overloaded, so a plain name is the module's own */
    if (is_named(c, "atomic_work_item_fence")) return build_fence(c, order_at(c, 1));
    if (take(c, "atomic_")) return build_ordered_atomic(c);
    if (take(c, "atom_")) return build_atomic(c);
    if (take(c, "convert_")) return build_conversion(c);
    if (take(c, "async_work_group_")) return build_asynchronous_copy(c);
    if (take(c, "dot_")) return build_packed_dot(c);
    if (is_named(c, "vloada_half3")) return build_aligned_load(c);
    if (is_named(c, "read_imageh")) return build_image_read(c);
    if (is_named(c, "mem_fence")) return build_fence(c, SpvMemorySemanticsAcquireReleaseMask);
    if (is_named(c, "read_mem_fence")) return build_fence(c, SpvMemorySemanticsAcquireMask);
    if (is_named(c, "write_mem_fence")) return build_fence(c, SpvMemorySemanticsReleaseMask);
    if (is_named(c, "sub_group_barrier")) return build_barrier(c, SpvScopeSubgroup);
    if (is_named(c, "sub_group_rotate")) return build_rotation(c, 2);
    if (is_named(c, "sub_group_clustered_rotate")) return build_rotation(c, 3);
    if (is_named(c, "barrier") || is_named(c, "work_group_barrier")) return build_barrier(c, SpvScopeWorkgroup);
    if (is_named(c, "get_image_channel_data_type"))
        return build_renumbered(c, SpvOpImageQueryFormat, SpvOpIAdd, FIRST_CHANNEL_TYPE);
    if (is_named(c, "get_fence")) return build_renumbered(c, SpvOpGenericPtrMemSemantics, SpvOpShiftRightLogical, 8);
    if (is_named(c, "get_image_channel_order"))
        return build_renumbered(c, SpvOpImageQueryOrder, SpvOpIAdd, FIRST_CHANNEL_ORDER);
    return NULL;
}

/* A mangled name is _Z, the length of the plain name, that name, and the parameters. */
static bool split_name(library_call *c, const char *symbol) {
    size_t length = strlen(symbol);
    if (strncmp(symbol, "_Z", 2) == 0) {
        char *name;
        length = strtoull(symbol + 2, &name, 10);
        symbol = name;
    }
    if (length >= sizeof c->name || length > strlen(symbol)) return false;
    memcpy(c->name, symbol, length);
    c->parameters = symbol + length;
    return true;
}

bool read_library_call(ir_value *call, const char *symbol) {
    library_call c = {.builder = ir_before(call), .call = call};
    if (!call->operand_count || !split_name(&c, symbol)) return false;
    ir_value *result = build_instruction(&c);
    if (!result) return false;
    if (call->type->kind == IR_VOID)
        ir_remove(call);
    else
        ir_morph(c.builder.module, call, SpvOpCopyObject, result);
    return true;
}

/* ---- CUDA's warps ---- */

/* SPIR-V has no instructions that wait for the lanes of a mask, so warp_functions.h imports these. */
static const struct {
    const char *name;
    ir_op op;
    uint32_t operand_count, literal;
} warp_operations[] = {
    {"active", IR_OP_WARP_ACTIVE, 0, 0},
    {"sync", IR_OP_WARP_SYNC, 1, 0},
    {"ballot", IR_OP_WARP_BALLOT, 2, 0},
    {"match", IR_OP_WARP_MATCH, 2, 0},
    {"add", IR_OP_WARP_REDUCE, 2, SpvOpGroupNonUniformIAdd},
    {"min", IR_OP_WARP_REDUCE, 2, SpvOpGroupNonUniformSMin},
    {"max", IR_OP_WARP_REDUCE, 2, SpvOpGroupNonUniformSMax},
    {"umin", IR_OP_WARP_REDUCE, 2, SpvOpGroupNonUniformUMin},
    {"umax", IR_OP_WARP_REDUCE, 2, SpvOpGroupNonUniformUMax},
    {"and", IR_OP_WARP_REDUCE, 2, SpvOpGroupNonUniformBitwiseAnd},
    {"or", IR_OP_WARP_REDUCE, 2, SpvOpGroupNonUniformBitwiseOr},
    {"xor", IR_OP_WARP_REDUCE, 2, SpvOpGroupNonUniformBitwiseXor},
    {"shuffle", IR_OP_WARP_SHUFFLE, 4, IR_SHUFFLE_FROM},
    {"shuffle_up", IR_OP_WARP_SHUFFLE, 4, IR_SHUFFLE_UP},
    {"shuffle_down", IR_OP_WARP_SHUFFLE, 4, IR_SHUFFLE_DOWN},
    {"shuffle_xor", IR_OP_WARP_SHUFFLE, 4, IR_SHUFFLE_XOR},
};

static bool has_only_words(const ir_value *call, bool has_result) {
    const ir_type *word = ir_int_type(call->block->function->module, 32);
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (call->operands[i]->type != word) return false;
    return has_result ? call->type == word : call->type->kind == IR_VOID;
}

bool read_warp_call(ir_value *call, const char *symbol) {
    const char *name = read_after_prefix(symbol, "__ambi_warp_");
    if (!name) return false;
    for (size_t i = 0; i < IR_LENGTH(warp_operations); i++) {
        if (strcmp(name, warp_operations[i].name) != 0) continue;
        if (call->operand_count != warp_operations[i].operand_count ||
            !has_only_words(call, warp_operations[i].op != IR_OP_WARP_SYNC))
            return false;
        if (call->block->function->module->stays_linkable) return true;
        call->op = warp_operations[i].op;
        call->literal = warp_operations[i].literal;
        call->callee = NULL;
        return true;
    }
    return false;
}

/* ---- Fragments of matrices ---- */

bool read_matrix_call(ir_value *call, const char *symbol) {
    ir_op op = ir_op_for_import(symbol);
    if (op == SpvOpNop) return false;
    const char *operands = ir_describe_op(op)->signature + 2;
    size_t least = strcspn(operands, "["), most = strlen(operands) - (operands[least] == '[');
    if (call->operand_count != least && call->operand_count != most) return false;
    call->op = op;
    call->callee = NULL;
    return true;
}
