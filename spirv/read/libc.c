/* What modules from C and C++ import from their run-time libraries, and Triton's and DPC++'s from Intel's. Most of
 * these functions get a body. Calls that print or fail become instructions instead, so that their strings stay
 * literals. */
#include "spirv/ir/builder.h"
#include "spirv/read/reader.h"

#include <stdlib.h>
#include <string.h>

/* Intel's library has most functions a second time, under this prefix. */
static const char *plain_name(const char *name) {
    const char *rest = read_after_prefix(name, "__devicelib_");
    return rest ? rest : name;
}

static bool fits(char code, const ir_type *type, uint32_t float_bits) {
    if (code == 'x') return type->kind == IR_FLOAT && type->bits == float_bits;
    return type->kind == (code == 'i' ? IR_INT : code == 'p' ? IR_POINTER : IR_VOID);
}

static bool arguments_fit(const char *codes, ir_value *const *arguments, uint32_t count, uint32_t float_bits) {
    uint32_t i = 0;
    while (i < count && codes[i] && codes[i] != '.' && fits(codes[i], arguments[i]->type, float_bits)) i++;
    return codes[i] == '.' || (i == count && !codes[i]);
}

bool read_has_prototype(const ir_function *function, const char *prototype, uint32_t float_bits) {
    return fits(prototype[0], function->result, float_bits) &&
           arguments_fit(prototype + 2, function->parameters.items, function->parameters.count, float_bits);
}

/* ---- Bodies. Each of these builds all of one, with its returns ---- */

static ir_value *element(ir_builder *builder, const ir_type *type, ir_value *pointer, ir_value *index) {
    pointer = ir_build_pointer_to(builder, type, pointer);
    return IR_BUILD(builder, SpvOpInBoundsPtrAccessChain, pointer->type, pointer, index);
}

static ir_value *byte_at(ir_builder *builder, ir_value *pointer, ir_value *index) {
    return element(builder, ir_int_type(builder->module, 8), pointer, index);
}

/* It goes backwards if the target lies after the source. Pointers into two spaces cannot overlap, so either way does.
 */
static void build_move(ir_builder *builder, ir_value *const *given) {
    const ir_type *size = given[2]->type, *word = ir_size_type(builder->module);
    ir_value *to = IR_BUILD(builder, SpvOpConvertPtrToU, word, given[0]);
    ir_value *from = IR_BUILD(builder, SpvOpConvertPtrToU, word, given[1]);
    ir_value *goes_backwards = ir_build_compare(builder, SpvOpUGreaterThan, to, from);
    ir_value *last = ir_build_with_constant(builder, SpvOpISub, given[2], 1), *step = ir_begin_loop(builder, size);
    ir_block *done = ir_begin_if(builder, ir_build_compare(builder, SpvOpULessThan, step, given[2]));
    ir_value *index = ir_build_select(builder, goes_backwards, ir_build_binary(builder, SpvOpISub, last, step), step);
    ir_value *byte = ir_build_load(builder, byte_at(builder, given[1], index));
    ir_build_store(builder, byte_at(builder, given[0], index), byte);
    ir_end_loop(builder, step, done);
    ir_build_return(builder, given[0]);
}

static void build_copy(ir_builder *builder, ir_value *const *given) {
    ir_value *start = ir_null(builder->module, given[2]->type);
    ir_value *to = byte_at(builder, given[0], start), *from = byte_at(builder, given[1], start);
    IR_BUILD(builder, SpvOpCopyMemorySized, NULL, to, from, given[2])->alignment = 1;
    ir_build_return(builder, given[0]);
}

static void build_fill(ir_builder *builder, ir_value *const *given) {
    ir_value *byte = ir_build_resize(builder, ir_int_type(builder->module, 8), given[1], false);
    ir_value *index = ir_begin_loop(builder, given[2]->type);
    ir_block *done = ir_begin_if(builder, ir_build_compare(builder, SpvOpULessThan, index, given[2]));
    ir_build_store(builder, byte_at(builder, given[0], index), byte);
    ir_end_loop(builder, index, done);
    ir_build_return(builder, given[0]);
}

static void return_if(ir_builder *builder, ir_value *condition, ir_value *result) {
    ir_block *rest = ir_begin_if(builder, condition);
    ir_build_return(builder, result);
    *builder = ir_at_end(rest);
}

/* `limit` may be NULL. */
static void build_comparison(ir_builder *builder, ir_value *const *given, ir_value *limit, bool ends_at_nul) {
    const ir_type *result = builder->block->function->result;
    ir_value *zero = ir_null(builder->module, result), *bytes[2];
    ir_value *index = ir_begin_loop(builder, limit ? limit->type : ir_size_type(builder->module));
    if (limit) return_if(builder, ir_build_compare(builder, SpvOpIEqual, index, limit), zero);
    for (int i = 0; i < 2; i++)
        bytes[i] = ir_build_resize(builder, result, ir_build_load(builder, byte_at(builder, given[i], index)), false);
    ir_value *difference = ir_build_binary(builder, SpvOpISub, bytes[0], bytes[1]);
    return_if(builder, ir_build_compare(builder, SpvOpINotEqual, difference, zero), difference);
    if (ends_at_nul) return_if(builder, ir_build_compare(builder, SpvOpIEqual, bytes[0], zero), zero);
    ir_end_loop(builder, index, NULL);
}

static void compare_memory(ir_builder *builder, ir_value *const *given) {
    build_comparison(builder, given, given[2], false);
}

static void compare_strings(ir_builder *builder, ir_value *const *given) {
    build_comparison(builder, given, builder->block->function->parameters.count == 3 ? given[2] : NULL, true);
}

static void build_length(ir_builder *builder, ir_value *const *given) {
    ir_value *length = ir_build_string_length(builder, given[0], UINT64_MAX);
    ir_build_return(builder, ir_build_resize(builder, builder->block->function->result, length, false));
}

static void build_absolute(ir_builder *builder, ir_value *const *given) {
    ir_build_return(builder, IR_BUILD(builder, IR_STD(SAbs), given[0]->type, given[0]));
}

static void build_nothing(ir_builder *builder, ir_value *const *given) {
    (void)given;
    const ir_type *result = builder->block->function->result;
    ir_build_return(builder, result->kind == IR_VOID ? NULL : ir_null(builder->module, result));
}

/* libm.c explains the prototypes. */
static const struct {
    const char *name, *prototype;
    void (*build)(ir_builder *builder, ir_value *const *given);
} bodies[] = {
    {"memcpy", "p:ppi", build_copy},
    {"memmove", "p:ppi", build_move},
    {"memset", "p:pii", build_fill},
    {"memcmp", "i:ppi", compare_memory},
    {"bcmp", "i:ppi", compare_memory},
    {"strcmp", "i:pp", compare_strings},
    {"strncmp", "i:ppi", compare_strings},
    {"strlen", "i:p", build_length},
    {"abs", "i:i", build_absolute},
    {"labs", "i:i", build_absolute},
    {"llabs", "i:i", build_absolute},
    {"__cxa_atexit", "i:ppp", build_nothing}, /* a global's destructor never runs */
};

/* ConvertFToBF16INTEL(&number), ConvertBF16ToFINTELVec4(from, to) and their like. */
static bool provide_bfloat16(ir_function *import, const char *name) {
    const char *narrowing = read_after_prefix(name, "ConvertFToBF16INTEL");
    const char *rest = narrowing ? narrowing : read_after_prefix(name, "ConvertBF16ToFINTEL");
    if (!rest) return false;
    uint64_t count = read_after_prefix(rest, "Vec") ? strtoull(rest + strlen("Vec"), NULL, 10) : 0;
    if (count > 16 || !read_has_prototype(import, count ? "-:pp" : narrowing ? "i:p" : "x:p", 32)) return false;

    ir_module *module = import->module;
    const ir_type *types[] = {ir_int_type(module, 16), ir_float_type(module, 32)};
    ir_op op = narrowing ? IR_NEWER(ConvertFToBF16INTEL) : IR_NEWER(ConvertBF16ToFINTEL);
    ir_builder builder = ir_at_end(ir_add_block(import));
    ir_value **given = import->parameters.items, *last = NULL;
    for (uint32_t i = 0; i == 0 || i < count; i++) {
        ir_value *index = ir_constant_u32(module, i);
        ir_value *number = ir_build_load(&builder, element(&builder, types[narrowing != NULL], given[0], index));
        last = IR_BUILD(&builder, op, types[!narrowing], number);
        if (count) last = ir_build_store(&builder, element(&builder, last->type, given[1], index), last);
    }
    ir_build_return(&builder, last);
    return true;
}

bool read_provide_body(ir_function *import, const char *name) {
    name = plain_name(name);
    size_t row = 0;
    while (row < IR_LENGTH(bodies) && strcmp(name, bodies[row].name) != 0) row++;
    bool is_listed = row < IR_LENGTH(bodies) && read_has_prototype(import, bodies[row].prototype, 0);
    /* Every virtual destructor has a form that calls `operator delete`, though no kernel can allocate. */
    if (!is_listed && !read_after_prefix(name, "_ZdlPv"))
        return read_provide_math(import, name) || provide_bfloat16(import, name);
    ir_builder builder = ir_at_end(ir_add_block(import));
    (is_listed ? bodies[row].build : build_nothing)(&builder, import->parameters.items);
    return true;
}

/* ---- Calls ---- */

/* `order` has the places of the expression, the file, the function and the line among the arguments. */
static const struct {
    const char *name, *parameters;
    uint8_t order[4];
} assertions[] = {
    {"__assert_fail", "ppip", {0, 1, 3, 2}},
    {"__assertfail", "ppip.", {0, 1, 3, 2}},
    {"__devicelib_assert_fail", "ppip.", {0, 1, 3, 2}},
    {"_ZSt21__glibcxx_assert_fail", "pipp", {3, 0, 2, 1}},
};

static bool ends_the_program(const char *name) {
    static const char *const names[] = {"abort",          "__trap",          "llvm.trap",         "llvm.debugtrap",
                                        "llvm.ubsantrap", "_ZSt9terminatev", "__cxa_pure_virtual"};
    for (size_t i = 0; i < IR_LENGTH(names); i++) {
        if (strcmp(name, names[i]) == 0) return true;
    }
    return read_after_prefix(name, "_ZSt") && strstr(name, "__throw_"); /* libstdc++'s, as in std::array::at() */
}

static bool build_failure(ir_builder *builder, const ir_value *call, const char *name) {
    for (size_t i = 0; i < IR_LENGTH(assertions); i++) {
        if (!read_after_prefix(name, assertions[i].name)) continue;
        if (!arguments_fit(assertions[i].parameters, call->operands, call->operand_count, 0)) continue;
        ir_value *operands[IR_LENGTH(assertions[i].order)];
        for (size_t o = 0; o < IR_LENGTH(operands); o++) operands[o] = call->operands[assertions[i].order[o]];
        ir_build(builder, IR_OP_KERNEL_FAULT, NULL, IR_LENGTH(operands), operands)->literal = SPIRV_FAILED_ASSERTION;
        return true;
    }
    if (!ends_the_program(name)) return false;
    ir_build_kernel_fault(builder, SPIRV_TRAP, read_after_prefix(name, "llvm.") ? "" : name);
    return true;
}

static bool become_printf(ir_value *call, const char *name) {
    static const struct {
        const char *name, *parameters, *format;
    } printers[] = {{"printf", "p.", NULL}, {"puts", "p", "%s\n"}, {"putchar", "i", "%c"}};
    ir_module *module = call->block->function->module;
    for (size_t i = 0; call->type->kind == IR_INT && i < IR_LENGTH(printers); i++) {
        if (strcmp(name, printers[i].name) != 0) continue;
        if (!arguments_fit(printers[i].parameters, call->operands, call->operand_count, 0)) continue;
        ir_value *printed = call->operands[0];
        call->op = IR_STD(Printf);
        if (!printers[i].format) return true;
        call->operands[0] = ir_add_string(module, printers[i].format);
        ir_add_operands(module, call, 1, &printed);
        return true;
    }
    return false;
}

/* A file that stays linkable keeps its failures as imports, since SPIR-V has no instruction for them. */
bool read_libc_call(ir_value *call, const char *name) {
    ir_builder builder = ir_before(call);
    if (become_printf(call, name)) return true;
    if (builder.module->stays_linkable || call->type->kind != IR_VOID || !build_failure(&builder, call, name))
        return false;
    ir_remove(call);
    return true;
}
