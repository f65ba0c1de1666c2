/* Has SPIRV-Tools validate what is written: some drivers end the process on a module that is not valid.
 *
 * The validator's time grows with the square of a module's functions, and faster still with a function's blocks. So a
 * large module is written a second time, in pieces of a bounded size, and each piece is validated. A piece holds a few
 * whole functions, or one stretch of a large function. */
#include "spirv/ir/builder.h"
#include "spirv/ir/clone.h"
#include "spirv/ir/order.h"
#include "spirv/ir/spirv_tools.h"
#include "spirv/write/write.h"
#include "spirv/write/writer.h"

enum { MOST_FUNCTIONS = 256, MOST_BLOCKS = 256 /* in one function */, MOST_INSTRUCTIONS = 1 << 14 };

static void validate(ir_module *module, ir_buffer binary) {
    char problem[400];
    spv_result_t result = spirv_tools_validate((const uint32_t *)(const void *)binary.data,
                                               binary.size / sizeof(uint32_t), problem, sizeof problem);
    if (result == SPV_ERROR_OUT_OF_MEMORY) ir_fail(&module->arena, SPIRV_NO_MEMORY, "out of host memory");
    if (result != SPV_SUCCESS) ir_fail(&module->arena, SPIRV_INVALID, "the module is not valid SPIR-V: %s", problem);
}

static write_piece first_piece(ir_module *module) {
    uint32_t count = module->last_id + 1;
    return (write_piece){.number = 1, .ids = IR_NEW(&module->arena, written_id, count), .id_count = count};
}

/* ---- A stretch of a large function ----
 *
 * The stretch is copied into a function of its own. Values from outside it become undefined ones, and branches that
 * leave it go to one last block. A first block branches to the blocks that no earlier one in the stretch leads to.
 * Blocks are in reverse postorder, so nothing in the stretch dominates those, and every value still dominates its uses.
 */

typedef struct {
    ir_function *function;
    uint32_t copied; /* the mark of the blocks and instructions whose `scratch` is their copy */
    ir_block *entry, *exit;
    ir_blocks entered;         /* from `entry` */
    const ir_block *continued; /* the block whose first instructions were in the stretch before, or NULL */
} stretch;

static void copy_block(stretch *self, ir_block *block) {
    bool is_reached = false;
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        is_reached |= block->predecessors.items[i]->mark == self->copied;
    ir_block *copy = block->scratch = ir_add_block(self->function);
    block->mark = self->copied;
    copy->unroll = block->unroll;
    if (!is_reached) IR_PUSH(&self->function->module->arena, self->entered, copy);
}

/* Gives the first instruction that did not fit, or NULL. A block's phis stay together. */
static ir_value *copy_instructions(stretch *self, ir_value *first) {
    uint32_t count = 0;
    for (ir_value *at = first; at; at = ir_next_instruction(at), count++) {
        bool is_new_block = at == first || !at->previous;
        if (is_new_block && self->function->blocks.count >= MOST_BLOCKS) return at;
        if (count >= MOST_INSTRUCTIONS && (is_new_block || at->op != SpvOpPhi)) return at;
        if (is_new_block) copy_block(self, at->block);
        ir_value *copy = at->scratch = ir_copy_value(self->function->module, at);
        at->mark = self->copied;
        copy->id = at->id; /* the two are never in one binary */
        ir_insert(copy, at->block->scratch, NULL);
    }
    return NULL;
}

static void reconnect(const stretch *self, ir_value *copy) {
    bool is_phi = copy->op == SpvOpPhi;
    for (uint32_t i = 0; i < copy->operand_count; i++) {
        const ir_value *operand = copy->operands[i];
        if (ir_is_constant(operand) || (operand->flags & (IR_GLOBAL | IR_SPECIALIZABLE))) continue;
        bool is_inside = operand->mark == self->copied && (!is_phi || copy->targets[i]->mark == self->copied);
        copy->operands[i] =
            is_inside ? operand->scratch : ir_new_value(self->function->module, SpvOpUndef, operand->type, 0, NULL);
    }
    for (uint32_t i = 0; i < copy->target_count; i++) {
        const ir_block *target = copy->targets[i];
        bool is_inside = target->mark == self->copied && (is_phi || target != self->continued);
        copy->targets[i] = is_inside ? target->scratch : is_phi ? self->entry : self->exit;
    }
}

static void close_ends(const stretch *self) {
    ir_module *module = self->function->module;
    for (uint32_t i = 1; i < self->function->blocks.count; i++) {
        ir_builder end = ir_at_end(self->function->blocks.items[i]);
        if (!end.block->last || !ir_op_has(end.block->last->op, IR_OP_ENDS_BLOCK))
            ir_build(&end, SpvOpUnreachable, NULL, 0, NULL);
    }
    uint64_t *cases = IR_NEW(&module->arena, uint64_t, self->entered.count);
    for (uint32_t i = 0; i < self->entered.count; i++) cases[i] = i;
    ir_builder start = ir_at_end(self->entry);
    ir_build_switch(&start, ir_constant_u32(module, 0), self->entered.count, self->entered.items, cases);
}

/* Fills `function`, which has no blocks. Gives the instruction at which the next stretch starts, or NULL. */
static ir_value *copy_stretch(ir_function *function, ir_value *first) {
    stretch self = {function, ir_new_mark(function->module), .continued = first->previous ? first->block : NULL};
    self.entry = ir_add_block(function);
    self.exit = ir_add_block(function);
    ir_value *next = copy_instructions(&self, first);
    IR_FOR_INSTRUCTIONS (copy, function) reconnect(&self, copy);
    close_ends(&self);
    ir_order_blocks(function);
    return next;
}

/* ---- Pieces ---- */

typedef struct {
    ir_module *module;
    const spirv_target *target;
    write_piece piece; /* the one being filled */
    uint32_t instruction_count;
} validation;

static void validate_piece(validation *self) {
    if (!self->piece.functions.count) return;
    validate(self->module, write_module(self->module, self->target, &self->piece));
    self->piece.number++;
    self->piece.functions.count = self->piece.kernels.count = self->instruction_count = 0;
}

/* A function's `scratch` is its kernel, or NULL. */
static void add_to_piece(validation *self, ir_function *function) {
    IR_PUSH(&self->module->arena, self->piece.functions, function);
    if (function->scratch) IR_PUSH(&self->module->arena, self->piece.kernels, function->scratch);
}

/* Only the first stretch has the function's parameters and variables, and is its kernel. */
static void validate_stretches(validation *self, const ir_function *whole) {
    ir_function part = *whole;
    for (ir_value *next = ir_first_instruction(whole); next;) {
        part.blocks = (ir_blocks){0};
        next = copy_stretch(&part, next);
        add_to_piece(self, &part);
        validate_piece(self);
        part.parameters.count = part.variables.count = 0;
        part.scratch = NULL;
    }
}

static void validate_in_pieces(ir_module *module, const spirv_target *target) {
    for (uint32_t i = 0; i < module->functions.count; i++) module->functions.items[i]->scratch = NULL;
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        if (!module->kernels.items[i]->refusal) module->kernels.items[i]->function->scratch = module->kernels.items[i];
    }
    validation self = {.module = module, .target = target, .piece = first_piece(module)};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        uint32_t count = ir_count_instructions(function);
        bool is_large = function->blocks.count > MOST_BLOCKS || count > MOST_INSTRUCTIONS;
        bool is_full =
            self.piece.functions.count == MOST_FUNCTIONS || self.instruction_count + count > MOST_INSTRUCTIONS;
        if (is_large || is_full) validate_piece(&self);
        if (is_large) {
            validate_stretches(&self, function);
        } else {
            add_to_piece(&self, function);
            self.instruction_count += count;
        }
    }
    validate_piece(&self);
}

static bool fits_one_piece(const ir_module *module) {
    uint64_t instruction_count = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->blocks.count > MOST_BLOCKS) return false;
        instruction_count += ir_count_instructions(module->functions.items[i]);
    }
    return module->functions.count <= MOST_FUNCTIONS && instruction_count <= MOST_INSTRUCTIONS;
}

ir_buffer ir_write(ir_module *module, const spirv_target *target) {
    write_piece whole = first_piece(module);
    whole.functions = module->functions;
    whole.kernels = module->kernels;
    ir_buffer binary = write_module(module, target, &whole);
    if (fits_one_piece(module))
        validate(module, binary);
    else
        validate_in_pieces(module, target);
    return binary;
}
