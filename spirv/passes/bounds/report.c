/* A work-item counts its stray accesses, and notes the first in private memory. As it leaves the kernel, it adds them
 * to the spirv_kernel_fault. So a check costs one call, and the rest is there once. */
#include "spirv/passes/bounds/bounds.h"

#include <string.h>

enum { WORDS = sizeof(spirv_stray_access) / sizeof(uint64_t), MOST_TEXT_BYTES = 1 << 15 };

uint32_t ir_add_report_text(ir_checker *self, const char *text, size_t length) {
    ir_arena *arena = &self->module->arena;
    if (length >= SPIRV_KERNEL_FAULT_TEXT_SIZE) length = SPIRV_KERNEL_FAULT_TEXT_SIZE - 1;
    uint32_t **offset = (uint32_t **)ir_table_slot(arena, &self->text_offsets, text, length);
    if (*offset) return **offset;
    *offset = IR_NEW(arena, uint32_t, 1);
    if (self->texts.size + length >= MOST_TEXT_BYTES) return 0; /* constant memory is scarce; this is the empty text */
    **offset = (uint32_t)self->texts.size;
    ir_append(arena, &self->texts, text, length);
    ir_append(arena, &self->texts, "", 1);
    return **offset;
}

static ir_value *add_number(ir_module *module) {
    ir_value *zero = ir_constant_u32(module, 0), *variable = ir_add_global(module, SpvStorageClassFunction, zero->type);
    ir_add_operands(module, variable, 1, &zero);
    return variable;
}

static uint32_t add_title(ir_checker *self, const ir_kernel *kernel) {
    const char *title = ir_kernel_title(kernel);
    return ir_add_report_text(self, title, strlen(title));
}

void ir_begin_reports(ir_checker *self) {
    self->stray_count = add_number(self->module);
    self->kernel_name = add_number(self->module);
    ir_add_report_text(self, "", 0);
    for (uint32_t i = 0; i < self->module->kernels.count; i++)
        if (!self->module->kernels.items[i]->refusal) add_title(self, self->module->kernels.items[i]);
}

/* ---- The note ---- */

/* It takes the count and the words of a spirv_stray_access, and gives the new count. Its body is added last. */
static ir_function *declare_note(ir_module *module) {
    ir_function *function = ir_new_function(module, ir_int_type(module, 32));
    ir_add_parameter(function, function->result);
    for (uint32_t i = 0; i < WORDS; i++) ir_add_parameter(function, ir_int_type(module, 64));
    return function;
}

void ir_build_note(ir_checker *self, ir_builder *builder, const ir_access *access, ir_bounds bounds, ir_value *length,
                   const ir_line *line) {
    if (!self->note) self->note = declare_note(self->module);
    const char *name = line ? line->file : "";
    if (strrchr(name, '/')) name = strrchr(name, '/') + 1; /* the folder is that of the machine that compiled it */
    uint32_t file = ir_add_report_text(self, name, strlen(name));
    uint64_t site = spirv_site(access->kind, (uint32_t)__builtin_ctz(access->alignment), file, line ? line->number : 0);
    ir_value *arguments[1 + WORDS] = {ir_build_load(builder, self->stray_count),
                                      bounds.parts[IR_OFFSET],
                                      bounds.parts[IR_SIZE],
                                      bounds.parts[IR_ORIGIN],
                                      length,
                                      ir_number(self->module, site)};
    ir_build_store(builder, self->stray_count, ir_build_call(builder, self->note, arguments));
}

static ir_value *word_of(ir_builder *builder, ir_value *note, uint32_t index) {
    const ir_type *pointer = ir_pointer_type(builder->module, SpvStorageClassFunction, note->type->element->element);
    return IR_BUILD(builder, SpvOpInBoundsAccessChain, pointer, note, ir_constant_u32(builder->module, index));
}

/* The note is volatile, which keeps it out of the registers and its stores off the usual path. */
static void define_note(const ir_checker *self, ir_value *note) {
    ir_value *const *given = self->note->parameters.items;
    ir_builder builder = ir_at_end(ir_add_block(self->note));
    ir_block *end =
        ir_begin_if(&builder, ir_build_compare(&builder, SpvOpIEqual, given[0], ir_constant_u32(self->module, 0)));
    for (uint32_t i = 0; i < WORDS; i++)
        ir_build_store(&builder, word_of(&builder, note, i), given[1 + i])->flags |= IR_VOLATILE;
    ir_continue_in(&builder, end);
    ir_build_return(&builder, ir_build_with_constant(&builder, SpvOpIAdd, given[0], 1));
    ir_order_blocks(self->note);
}

/* ---- The report ---- */

static ir_value *add_atomically(ir_builder *builder, ir_value *record, size_t offset, ir_value *amount) {
    ir_module *module = builder->module;
    return IR_BUILD(builder, SpvOpAtomicIAdd, amount->type, ir_build_fault_field(builder, record, amount->type, offset),
                    ir_constant_u32(module, SpvScopeDevice), ir_constant_u32(module, 0), amount);
}

/* Not every device has atomics of 64 bits. */
static void count_strays(ir_builder *builder, ir_value *record, ir_value *count) {
    size_t low = offsetof(spirv_kernel_fault, stray_count);
    ir_value *sum = ir_build_binary(builder, SpvOpIAdd, add_atomically(builder, record, low, count), count);
    ir_block *end = ir_begin_if(builder, ir_build_compare(builder, SpvOpULessThan, sum, count));
    add_atomically(builder, record, low + sizeof(uint32_t), ir_constant_u32(builder->module, 1));
    ir_continue_in(builder, end);
}

static ir_value *text_in(ir_builder *builder, ir_value *texts, ir_value *word) {
    ir_value *offset = ir_build_with_constant(builder, SpvOpShiftRightLogical, word, SPIRV_TEXT_SHIFT);
    offset = ir_build_with_constant(builder, SpvOpBitwiseAnd, offset, UINT16_MAX);
    return ir_build_offset(builder, ir_int_type(builder->module, 8), texts, offset);
}

/* It takes the count, and the offset of the kernel's name. */
static void add_report(ir_checker *self, ir_value *note) {
    ir_module *module = self->module;
    self->report = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_value *count = ir_add_parameter(self->report, ir_int_type(module, 32));
    ir_value *name = ir_add_parameter(self->report, count->type);
    ir_value *record = ir_hidden_value(module, (spirv_parameter){SPIRV_PARAMETER_KERNEL_FAULT, 0});
    ir_value *texts = ir_add_bytes(module, self->texts.data, self->texts.size), *words[WORDS];
    ir_builder here = ir_at_end(ir_add_block(self->report)), *builder = &here;

    count_strays(builder, record, count);
    ir_block *end = ir_begin_first_fault(builder, record, ir_constant_u32(module, SPIRV_STRAY_ACCESS),
                                         ir_build_offset(builder, ir_int_type(module, 8), texts, name));
    for (uint32_t i = 0; i < WORDS; i++) {
        words[i] = ir_build_load(builder, word_of(builder, note, i));
        words[i]->flags |= IR_VOLATILE;
        ir_store_fault_field(builder, record, offsetof(spirv_kernel_fault, stray) + i * sizeof(uint64_t), words[i]);
    }
    ir_store_fault_field(builder, record, offsetof(spirv_kernel_fault, dimensions),
                         ir_build_built_in(builder, SpvBuiltInWorkDim, NULL));
    ir_copy_fault_text(builder, record, offsetof(spirv_kernel_fault, subject),
                       text_in(builder, texts, words[offsetof(spirv_stray_access, origin) / sizeof(uint64_t)]));
    ir_copy_fault_text(builder, record, offsetof(spirv_kernel_fault, file),
                       text_in(builder, texts, words[offsetof(spirv_stray_access, site) / sizeof(uint64_t)]));
    ir_continue_in(builder, end);
    ir_build_return(builder, NULL);
    ir_order_blocks(self->report);
}

/* A stray read may be why an assertion fails, so it is reported before that. */
static void report_before_leaving(const ir_checker *self, ir_function *function) {
    for (uint32_t b = function->blocks.count; b-- > 0;) {
        for (ir_value *at = function->blocks.items[b]->last, *previous; at; at = previous) {
            previous = at->previous;
            if (at->op != IR_OP_KERNEL_FAULT && !(at->op == SpvOpReturn && function->is_kernel)) continue;
            ir_builder builder = ir_before(at);
            ir_value *count = ir_build_load(&builder, self->stray_count);
            ir_value *has_strays = ir_build_compare(&builder, SpvOpINotEqual, count, ir_constant_u32(self->module, 0));
            ir_block *rest = ir_open_gap(&builder), *end = ir_begin_if(&builder, has_strays);
            ir_build_call(&builder, self->report, (ir_value *[]){count, ir_build_load(&builder, self->kernel_name)});
            ir_continue_in(&builder, end);
            ir_close_gap(&builder, rest);
        }
    }
    ir_order_blocks(function);
}

void ir_finish_reports(ir_checker *self) {
    ir_module *module = self->module;
    if (!self->note) return;
    ir_value *note =
        ir_add_global(module, SpvStorageClassFunction, ir_array_type(module, ir_int_type(module, 64), WORDS));
    define_note(self, note);
    add_report(self, note);
    for (uint32_t f = 0; f < module->functions.count; f++) report_before_leaving(self, module->functions.items[f]);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        if (kernel->refusal) continue;
        ir_builder builder = ir_before(ir_first_instruction(kernel->function));
        ir_build_store(&builder, self->kernel_name, ir_constant_u32(module, add_title(self, kernel)));
    }
}
