/* Rather than keep a value from one of its loops over work-items to the next, PoCL 7 computes it again, loads and all,
 * whatever has been stored since. Those loops end at barriers, and at the ends of the kernel's own loops. What is read
 * before such a place and needed after it goes through a volatile variable, where that cannot be traced. */
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/passes/opt/opt.h"

/* How many of each there are up to an instruction, callees included. A function's `scratch` has its totals. */
typedef struct {
    uint32_t barriers, loops, reads, writes;
} tally;

/* An instruction's or a private variable's `scratch`. The order is that of ir_lay_out_blocks(). */
typedef struct {
    tally so_far;
    tally at_last_use; /* of its value, or of any that is computed from it */
} progress;

static bool touches_shared_memory(const ir_value *instruction, uint32_t how) {
    for (uint32_t i = 0; ir_op_has(instruction->op, how) && i < instruction->operand_count; i++) {
        const ir_type *type = instruction->operands[i]->type;
        if (type->kind == IR_POINTER)
            return instruction->op == SpvOpCopyMemory || instruction->op == SpvOpCopyMemorySized ||
                   (type->storage != SpvStorageClassFunction && type->storage != SpvStorageClassUniformConstant);
    }
    return false;
}

static tally tally_of(const ir_value *instruction) {
    if (instruction->op == SpvOpFunctionCall) {
        const tally *all = instruction->callee->scratch;
        return (tally){all->barriers > 0, all->loops > 0, all->reads > 0, all->writes > 0};
    }
    bool can_be_repeated = !ir_op_has(instruction->op, IR_OP_WRITES) && !(instruction->flags & IR_VOLATILE);
    return (tally){ir_is_group_barrier(instruction), 0,
                   can_be_repeated && touches_shared_memory(instruction, IR_OP_READS),
                   touches_shared_memory(instruction, IR_OP_WRITES)};
}

static tally count_events(ir_function *function, const ir_loop *loops, const ir_block *const *blocks) {
    ir_arena *arena = &function->module->arena;
    for (uint32_t i = 0; i < function->variables.count; i++)
        function->variables.items[i]->scratch = IR_NEW(arena, progress, 1);
    tally sum = {0};
    for (const ir_block *loop = NULL; *blocks; blocks++) {
        const ir_block *inside = loops[(*blocks)->index].is_loop ? *blocks : loops[(*blocks)->index].outer;
        sum.loops += inside != loop;
        loop = inside;
        for (ir_value *at = (*blocks)->first; at; at = at->next) {
            tally own = tally_of(at);
            sum = (tally){sum.barriers + own.barriers, sum.loops + own.loops, sum.reads + own.reads,
                          sum.writes + own.writes};
            at->scratch = ir_duplicate(arena, &(progress){sum, sum}, 1, sizeof(progress));
        }
    }
    return sum;
}

static void extend(ir_value *value, tally until) {
    tally *last = &((progress *)value->scratch)->at_last_use;
    if (until.barriers > last->barriers) last->barriers = until.barriers;
    if (until.loops > last->loops) last->loops = until.loops;
    if (until.writes > last->writes) last->writes = until.writes;
}

/* The private variable that a load or a store reaches, or NULL. */
static ir_value *variable_of(const ir_value *access) {
    if (access->op != SpvOpLoad && access->op != SpvOpStore) return NULL;
    ir_value *pointer = access->operands[0];
    while (ir_op_is_access_chain(pointer->op) || ir_op_is_pointer_cast(pointer->op)) pointer = pointer->operands[0];
    return pointer->op == SpvOpVariable && !(pointer->flags & IR_GLOBAL) ? pointer : NULL;
}

typedef struct {
    const ir_loop *loops;
    const ir_span *spans;
    const ir_block *const *blocks; /* by position */
} layout;

static tally at_end_of(const ir_block *block) {
    return ((const progress *)block->last->scratch)->so_far;
}

static bool may_be_constant(const ir_value *value, const ir_function *function) {
    return ir_is_constant(value) || (value->op == SpvOpFunctionParameter && !function->is_kernel);
}

/* It gives up when `steps` run out, which keeps the time linear. */
static bool builds_on(ir_value *value, const ir_value *phi, uint32_t seen, int *steps) {
    if (value->op == SpvOpPhi || !value->block || value->mark == seen) return value == phi;
    value->mark = seen;
    for (uint32_t i = 0; i < value->operand_count && --*steps > 0; i++)
        if (builds_on(value->operands[i], phi, seen, steps)) return true;
    return false;
}

/* A loop's variable is never computed again, unless unrolling leaves a short formula in its place. */
static bool may_become_formula(const ir_value *phi, ir_value *next, const ir_loop *loop) {
    enum { TOO_LONG_TO_REPEAT = 12, MOST_STEPS = 256 };
    const ir_value *test = loop->only_exit ? loop->only_exit->operands[0] : NULL;
    if (!test || test->operand_count != 2 || !may_be_constant(test->operands[1], phi->block->function)) return false;
    bool accumulates = builds_on(next, phi, ir_new_mark(phi->block->function->module), &(int){MOST_STEPS});
    return !accumulates || ir_count_trips(phi->block, test) < TOO_LONG_TO_REPEAT;
}

/* What a block gives to a loop's variables is needed until its end, and perhaps as long as they are. */
static void pass_to_loop(const layout *self, const ir_block *from, const ir_block *header) {
    const ir_loop *loop = &self->loops[header->index];
    for (const ir_value *phi = header->first; loop->is_loop && phi->op == SpvOpPhi; phi = phi->next) {
        const progress *own = phi->scratch;
        bool has_barriers = at_end_of(self->blocks[self->spans[header->index].last]).barriers > own->so_far.barriers;
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            ir_value *given = phi->operands[i];
            if (phi->targets[i] != from || !given->block) continue;
            tally until = at_end_of(from);
            bool may_be_formula = may_become_formula(phi, given, loop);
            until.barriers += may_be_formula && has_barriers; /* those of the next turn */
            extend(given, until);
            if (may_be_formula) extend(given, own->at_last_use);
        }
    }
}

/* A value from outside a loop is needed until that loop's end. */
static void pass_to_operands(const layout *self, ir_value *user) {
    const ir_block *loop =
        self->loops[user->block->index].is_loop ? user->block : self->loops[user->block->index].outer;
    if (user->op == SpvOpPhi && loop == user->block) return;
    ir_value *variable = variable_of(user);
    if (variable && user->op == SpvOpStore) extend(user, ((progress *)variable->scratch)->at_last_use);
    tally until = ((progress *)user->scratch)->at_last_use;
    if (user->op == SpvOpStore && !variable) until.writes--; /* its own write comes after the use */
    if (variable && user->op == SpvOpLoad) extend(variable, until);
    for (uint32_t i = 0; i < user->operand_count; i++) {
        ir_value *operand = user->operands[i];
        if (!operand->block) continue;
        extend(operand, until);
        for (const ir_block *at = loop; at && self->spans[at->index].first > self->spans[operand->block->index].first;
             at = self->loops[at->index].outer)
            extend(operand, at_end_of(self->blocks[self->spans[at->index].last]));
    }
}

/* After a barrier, other work-items' writes count too, wherever they stand. */
static bool is_at_risk(const ir_value *read) {
    if (!tally_of(read).reads || !read->type->size || read->type->holds_handle) return false;
    const progress *own = read->scratch;
    return own->at_last_use.barriers > own->so_far.barriers ||
           (own->at_last_use.loops > own->so_far.loops && own->at_last_use.writes > own->so_far.writes);
}

/* PoCL sees through a variable with only one store, volatile or not. */
static void hide_origin(ir_value *read) {
    ir_builder builder = ir_before(read);
    ir_value *copy = ir_build_copy(&builder, read), *variable = ir_add_variable(read->block->function, read->type);
    for (int i = 0; i < 2; i++) ir_build_store(&builder, variable, copy)->flags = IR_VOLATILE;
    ir_morph(builder.module, read, SpvOpLoad, variable);
    read->flags = IR_VOLATILE;
}

static void prevent_reloads_in(ir_function *function) {
    layout self = {.loops = ir_find_loops(function)};
    self.spans = ir_lay_out_blocks(function, self.loops);
    self.blocks = ir_blocks_by_position(function, self.spans);
    tally all = count_events(function, self.loops, self.blocks);
    function->scratch = ir_duplicate(&function->module->arena, &all, 1, sizeof all);
    for (uint32_t b = function->blocks.count; b-- > 0;) {
        ir_value *last = self.blocks[b]->last;
        for (uint32_t t = 0; t < last->target_count; t++) pass_to_loop(&self, self.blocks[b], last->targets[t]);
        for (ir_value *at = last, *previous; at; at = previous) {
            previous = at->previous;
            pass_to_operands(&self, at);
            if (is_at_risk(at)) hide_origin(at);
        }
    }
}

void pocl_prevent_reloads(ir_module *module) {
    ir_order_functions(module);
    for (uint32_t i = 0; i < module->functions.count; i++) prevent_reloads_in(module->functions.items[i]);
}
