/* NVIDIA's tensor cores, in inline PTX. A fragment is made of blocks of 8 lines, each of which is one register of a
 * factor, or two elements of a sum. */
#include "spirv/drivers/nvidia/nvidia.h"
#include "spirv/ir/fold.h"
#include "spirv/ir/type_names.h"

#include <string.h>

enum { BLOCK = 8, MOST_REGISTERS = 4, MOST_FOLDED_STEPS = 4, MOST_BATCHES = 64 };

static uint32_t capability_of(const spirv_target *target) {
    return 10 * target->generation + target->revision;
}

/* Of those for one pair of types, the faster comes first. */
static const struct {
    uint32_t capability;
    spirv_matrix_shape shape;
} instructions[] = {
    {80, {16, 8, 16, 32, {SPIRV_FLOAT, 2}, {SPIRV_FLOAT, 4}}},
    {80, {16, 8, 16, 32, {SPIRV_FLOAT, 2}, {SPIRV_FLOAT, 2}}},
    {80, {16, 8, 16, 32, {SPIRV_BFLOAT, 2}, {SPIRV_FLOAT, 4}}},
    {80, {16, 8, 8, 32, {SPIRV_TF32, 4}, {SPIRV_FLOAT, 4}}},
    {80, {16, 8, 32, 32, {SPIRV_SIGNED, 1}, {SPIRV_SIGNED, 4}}},
    {75, {16, 8, 8, 32, {SPIRV_FLOAT, 2}, {SPIRV_FLOAT, 4}}},
    {75, {16, 8, 8, 32, {SPIRV_FLOAT, 2}, {SPIRV_FLOAT, 2}}},
    {80, {16, 8, 8, 32, {SPIRV_BFLOAT, 2}, {SPIRV_FLOAT, 4}}},
    {80, {16, 8, 16, 32, {SPIRV_SIGNED, 1}, {SPIRV_SIGNED, 4}}},
    {75, {8, 8, 16, 32, {SPIRV_SIGNED, 1}, {SPIRV_SIGNED, 4}}},
};

static bool list(const spirv_target *target, uint32_t index, spirv_matrix_shape *shape) {
    for (size_t i = 0; i < IR_LENGTH(instructions); i++) {
        if (instructions[i].capability > capability_of(target) || index--) continue;
        *shape = instructions[i].shape;
        return true;
    }
    return false;
}

/* ---- Writing inline PTX ---- */

/* The text of a function with one asm statement, as it grows. Its result is `out`. */
typedef struct {
    ir_arena *arena;
    ir_buffer parameters, operands, outputs, inputs;
    uint32_t count;
} statement;

static void add_item(statement *self, ir_buffer *list, const char *item) {
    ir_append_format(self->arena, list, "%s%s", list->size ? ", " : "", item);
}

/* An operand in braces, of `count` registers: the result's components, or parameters. */
static void add_registers(statement *self, const ir_type *type, uint32_t count, bool is_result) {
    ir_buffer names = {0};
    char constraint = type->kind == IR_FLOAT ? 'f' : 'r';
    for (uint32_t i = 0; i < count; i++, self->count++) {
        add_item(self, &names, ir_format(self->arena, "%%%u", self->count));
        if (is_result) {
            add_item(self, &self->outputs, ir_format(self->arena, "\"=%c\"(out[%u])", constraint, i));
            continue;
        }
        add_item(self, &self->inputs, ir_format(self->arena, "\"%c\"(in%u)", constraint, self->count));
        add_item(self, &self->parameters,
                 ir_format(self->arena, "%s in%u", ir_plain_type_name(self->arena, type, false), self->count));
    }
    add_item(self, &self->operands, ir_format(self->arena, "{%s}", names.data));
}

/* The function is named after its instruction. */
static ir_value *call(ir_builder *builder, statement *self, const char *instruction, const ir_type *result,
                      const char *clobbered, uint32_t count, ir_value *const *arguments) {
    ir_arena *arena = self->arena;
    char *name = (char *)ir_format(arena, "ambi_%s", instruction);
    for (char *dot = name; (dot = strchr(dot, '.'));) *dot = '_';
    ir_buffer parts = {0};
    for (uint32_t i = 0; i < ir_components(result); i++) add_item(self, &parts, ir_format(arena, "out[%u]", i));
    const char *type = ir_plain_type_name(arena, result, false);
    ir_intrinsic *intrinsic = IR_NEW(arena, ir_intrinsic, 1);
    *intrinsic = (ir_intrinsic){name, .has_effect = true};
    intrinsic->definition =
        ir_format(arena,
                  "%s %s(%s) {\n"
                  "    %s out[%u];\n"
                  "    __asm__ volatile(\"%s %s;\"\n"
                  "        : %s : %s%s);\n"
                  "    return (%s)(%s);\n"
                  "}\n",
                  type, name, self->parameters.data, ir_plain_type_name(arena, ir_scalar_of(result), false),
                  ir_components(result), instruction, self->operands.data, self->outputs.data, self->inputs.data,
                  clobbered, type, parts.data);
    return ir_build_intrinsic(builder, intrinsic, result, count, arguments);
}

/* ---- Products ---- */

static const char *name_of(spirv_element element) {
    switch (element.kind) {
    case SPIRV_FLOAT: return element.size == 2 ? "f16" : "f32";
    case SPIRV_BFLOAT: return "bf16";
    case SPIRV_TF32: return "tf32";
    default: return element.size == 4 ? "s32" : element.kind == SPIRV_SIGNED ? "s8" : "u8";
    }
}

/* The registers that some blocks of a fragment are in, with lines varying fastest. A block past the last line has none.
 */
typedef struct {
    const ir_type *type;
    uint32_t count;
    ir_value *addresses[MOST_REGISTERS];
} registers;

static registers find_registers(ir_builder *builder, const ir_fragment *fragment, ir_value *line, uint32_t lines,
                                ir_value *run, uint32_t runs) {
    const ir_form *form = &fragment->form;
    bool is_float = ir_is_element(form->element, (spirv_element){SPIRV_FLOAT, 4});
    registers found = {.type = (is_float ? ir_float_type : ir_int_type)(builder->module, 32)};
    ir_value *block = ir_index_add(builder, ir_index_by(builder, SpvOpIMul, run, form->lines), line);
    ir_value *first = ir_index_by(builder, SpvOpIMul, block, form->run);
    for (uint32_t r = 0; r < runs; r++) {
        for (uint32_t l = 0; l < lines; l++) {
            bool exists = line->literal + l < form->lines;
            for (uint32_t slot = 0; slot < form->run; slot += 4 / form->element.size) {
                ir_value *offset = ir_constant_u32(builder->module, (r * form->lines + l) * form->run + slot);
                found.addresses[found.count++] =
                    exists ? ir_slot_address(builder, fragment, ir_index_add(builder, first, offset), found.type)
                           : NULL;
            }
        }
    }
    return found;
}

static void multiply_blocks(ir_builder *builder, const char *instruction, const registers parts[3]) {
    const registers *sum = &parts[2];
    statement text = {.arena = &builder->module->arena};
    ir_value *arguments[3 * MOST_REGISTERS];
    uint32_t count = 0;
    add_registers(&text, sum->type, sum->count, true);
    for (const registers *part = parts; part <= sum; part++) {
        add_registers(&text, part->type, part->count, false);
        for (uint32_t i = 0; i < part->count; i++)
            arguments[count++] =
                part->addresses[i] ? ir_build_load(builder, part->addresses[i]) : ir_null(builder->module, part->type);
    }
    ir_value *result =
        call(builder, &text, instruction, ir_vector_type(builder->module, sum->type, sum->count), "", count, arguments);
    for (uint32_t i = 0; i < sum->count && sum->addresses[i]; i++)
        ir_build_store(builder, sum->addresses[i], ir_build_component(builder, result, i));
}

static void multiply(ir_builder *builder, const spirv_matrix_shape *shape, const ir_fragment *a, const ir_fragment *b,
                     const ir_fragment *sum) {
    const char *sum_name = name_of(sum->form.element);
    const char *instruction =
        ir_format(&builder->module->arena, "mma.sync.aligned.m%un8k%u.row.col.%s.%s.%s.%s", shape->rows, shape->depth,
                  sum_name, name_of(a->form.element), name_of(b->form.element), sum_name);
    uint32_t lines = shape->rows / BLOCK, runs = shape->depth / (a->form.across * a->form.run);
    for (ir_steps k = {builder, .count = a->form.runs / runs}; ir_next_step(&k);) {
        ir_value *run = ir_index_by(builder, SpvOpIMul, k.index, runs);
        for (uint32_t first = 0; first < sum->form.lines; first += lines) {
            ir_value *line = ir_constant_u32(builder->module, first);
            for (uint32_t n = 0; n < sum->form.runs; n++) {
                ir_value *column = ir_constant_u32(builder->module, n);
                registers parts[] = {find_registers(builder, a, line, lines, run, runs),
                                     find_registers(builder, b, column, 1, run, runs),
                                     find_registers(builder, sum, line, lines, column, 1)};
                multiply_blocks(builder, instruction, parts);
            }
        }
    }
}

/* ---- Loads from local memory ---- */

/* ldmatrix loads up to four blocks, and lane l names line l % 8 of block l / 8. They come in the order that mma takes
 * them in, which spares moves between registers. */
typedef struct {
    uint32_t lines, runs;
    bool runs_first;
} bundle;

static bundle choose_bundle(const ir_form *form) {
    bundle chosen = {form->lines % 2 ? 1 : 2, form->runs % 2 ? 1 : 2, form->use == IR_MATRIX_B};
    if (chosen.runs == 1 && form->lines % 4 == 0) chosen.lines = 4;
    if (chosen.lines == 1 && form->runs % 4 == 0) chosen.runs = 4;
    return chosen;
}

/* From the start of a bundle or of the matrix: the address of a line in some block. */
static ir_value *step_to(ir_builder *builder, const ir_transfer *transfer, ir_value *from, ir_value *line,
                         ir_value *run, ir_value *within) {
    const ir_form *form = &transfer->fragment.form;
    line = ir_index_by(builder, SpvOpIMul, line, BLOCK);
    run = ir_index_by(builder, SpvOpIMul, run, form->across * form->run);
    ir_value *down = ir_index_add(builder, transfer->is_along ? line : run, within);
    ir_value *index = ir_index_add(builder, ir_build_binary(builder, SpvOpIMul, down, transfer->stride),
                                   transfer->is_along ? run : line);
    return IR_BUILD(builder, SpvOpInBoundsPtrAccessChain, from->type, from, index);
}

static ir_value *find_own_line(ir_builder *builder, const ir_transfer *transfer, bundle blocks) {
    ir_value *lane = ir_build_lane(builder), *block = ir_index_by(builder, SpvOpUDiv, lane, BLOCK);
    ir_value *line = ir_index_by(builder, SpvOpUDiv, block, blocks.runs_first ? blocks.runs : 1);
    ir_value *run = ir_index_by(builder, SpvOpUDiv, block, blocks.runs_first ? 1 : blocks.lines);
    return step_to(builder, transfer, transfer->memory, ir_index_by(builder, SpvOpUMod, line, blocks.lines),
                   ir_index_by(builder, SpvOpUMod, run, blocks.runs), ir_index_by(builder, SpvOpUMod, lane, BLOCK));
}

static ir_value *load_bundle(ir_builder *builder, ir_value *line, uint32_t count, bool is_along) {
    const ir_type *word = ir_int_type(builder->module, 32);
    statement text = {.arena = &builder->module->arena};
    add_registers(&text, word, count, true);
    add_item(&text, &text.parameters, "local uchar *line");
    add_item(&text, &text.operands, ir_format(text.arena, "[%%%u]", count));
    add_item(&text, &text.inputs, "\"r\"((uint)(size_t)line)");
    line = ir_build_pointer_to(builder, ir_int_type(builder->module, 8), line);
    return call(builder, &text,
                ir_format(text.arena, "ldmatrix.sync.aligned.m8n8.x%u%s.shared.b16", count, is_along ? "" : ".trans"),
                ir_vector_type(builder->module, word, count), " : \"memory\"", 1, &line);
}

static bool load(ir_builder *builder, const spirv_target *target, const ir_transfer *transfer) {
    ir_module *module = builder->module;
    const ir_form *form = &transfer->fragment.form;
    if (capability_of(target) < 75 || !ir_points_to(transfer->memory->type, SpvStorageClassWorkgroup)) return false;
    if (form->run * form->element.size != 4 || (!transfer->is_along && form->element.size != 2)) return false;
    bundle blocks = choose_bundle(form);
    uint32_t count = blocks.lines * blocks.runs;
    ir_value *own = find_own_line(builder, transfer, blocks);
    for (uint32_t run = 0; run < form->runs; run += blocks.runs) {
        for (uint32_t line = 0; line < form->lines; line += blocks.lines) {
            ir_value *start = step_to(builder, transfer, own, ir_constant_u32(module, line),
                                      ir_constant_u32(module, run), ir_constant_u32(module, 0));
            ir_value *words = load_bundle(builder, start, count, transfer->is_along);
            for (uint32_t i = 0; i < count; i++) {
                uint32_t l = blocks.runs_first ? i / blocks.runs : i % blocks.lines;
                uint32_t r = blocks.runs_first ? i % blocks.runs : i / blocks.lines;
                ir_value *slot = ir_constant_u32(module, ((run + r) * form->lines + line + l) * form->run);
                ir_store_slot(builder, &transfer->fragment, slot, ir_build_component(builder, words, i));
            }
        }
    }
    return true;
}

/* ---- Copies ---- */

static ir_value *build_effect(ir_builder *builder, const char *name, const char *parameters, const char *assembly,
                              uint32_t count, ir_value *const *arguments) {
    ir_arena *arena = &builder->module->arena;
    ir_intrinsic *intrinsic = IR_NEW(arena, ir_intrinsic, 1);
    *intrinsic = (ir_intrinsic){
        name,
        ir_format(arena, "void %s(%s) {\n    __asm__ volatile(%s : \"memory\");\n}\n", name, parameters, assembly),
        true};
    return ir_build_intrinsic(builder, intrinsic, NULL, count, arguments);
}

static ir_value *start_copy(ir_builder *builder, const ir_value *copy) {
    ir_arena *arena = &builder->module->arena;
    if (!ir_points_to(copy->operands[0]->type, SpvStorageClassWorkgroup) ||
        !ir_points_to(copy->operands[1]->type, SpvStorageClassCrossWorkgroup))
        return NULL;
    uint32_t size = (uint32_t)copy->operands[2]->literal;
    const ir_type *byte = ir_int_type(builder->module, 8);
    ir_value *ends[] = {ir_build_pointer_to(builder, byte, copy->operands[0]),
                        ir_build_pointer_to(builder, byte, copy->operands[1])};
    return build_effect(
        builder, ir_format(arena, "ambi_copy_%u", size), "local uchar *to, global uchar *from",
        ir_format(arena, "\"cp.async.%s.shared.global [%%0], [%%1], %u;\" : : \"r\"((uint)(size_t)to), \"l\"(from)",
                  size == 16 ? "cg" : "ca", size),
        2, ends);
}

/* Unoptimised code leaves `stages - 2` to be worked out. NULL if that cannot be done. */
static ir_value *as_constant(ir_module *module, ir_value *value, int steps_left) {
    if (value->op == SpvOpConstant) return value;
    if (!steps_left || !value->block || value->op == SpvOpPhi || value->type->kind != IR_INT) return NULL;
    ir_value *copy = ir_copy_value(module, value);
    for (uint32_t i = 0; i < copy->operand_count; i++)
        if (!(copy->operands[i] = as_constant(module, copy->operands[i], steps_left - 1))) return NULL;
    return copy->operand_count ? ir_fold(module, copy) : NULL;
}

/* The count of a wait has to be a constant. Waiting for all batches serves any other. */
static ir_value *copy(ir_builder *builder, ir_value *operation, void *target) {
    ir_arena *arena = &builder->module->arena;
    if (capability_of(target) < 80) return NULL;
    if (operation->op == IR_OP_COPY_START) return start_copy(builder, operation);
    if (operation->op == IR_OP_COPY_COMMIT)
        return build_effect(builder, "ambi_commit_copies", "void", "\"cp.async.commit_group;\" : :", 0, NULL);
    const ir_value *newest = as_constant(builder->module, operation->operands[0], MOST_FOLDED_STEPS);
    uint32_t count = newest && newest->literal < MOST_BATCHES ? (uint32_t)newest->literal : 0;
    return build_effect(builder, ir_format(arena, "ambi_await_copies_%u", count), "void",
                        ir_format(arena, "\"cp.async.wait_group %u;\" : :", count), 0, NULL);
}

const ir_matrix_unit nvidia_tensor_cores = {list, multiply, load, copy};
