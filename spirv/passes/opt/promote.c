/* Turns variables that are only loaded and stored into values. Modules that no optimiser has seen keep everything in
 * variables, where the other passes cannot follow a pointer or recognise a loop's counter. */
#include "spirv/passes/opt/opt.h"

/* ---- Variables that are stored to once, before every load ---- */

static void find_single_stores(ir_function *function, uint32_t plain) {
    for (uint32_t i = 0; i < function->variables.count; i++) function->variables.items[i]->scratch = NULL;
    IR_FOR_INSTRUCTIONS (access, function) {
        if (access->op != SpvOpLoad && access->op != SpvOpStore) continue;
        ir_value *variable = access->operands[0];
        if (variable->mark != plain) continue;
        const ir_value *store = variable->scratch;
        if (access->op == SpvOpStore ? store != NULL : !store || !ir_dominates(store->block, access->block))
            variable->mark = 0;
        if (access->op == SpvOpStore) variable->scratch = access;
    }
}

static bool is_access_to(const ir_value *instruction, uint32_t mark) {
    return (instruction->op == SpvOpLoad || instruction->op == SpvOpStore) && instruction->operands[0]->mark == mark;
}

static ir_value *forward_store(ir_builder *builder, ir_value *access, void *plain) {
    (void)builder;
    if (!is_access_to(access, *(uint32_t *)plain)) return NULL;
    const ir_value *store = access->operands[0]->scratch;
    if (access->op == SpvOpLoad) return store->operands[1];
    ir_remove(access);
    return NULL;
}

static void forward_single_stores(ir_function *function) {
    uint32_t plain = ir_mark_plain_variables(function);
    find_single_stores(function, plain);
    ir_rewrite_function(function, forward_store, &plain);
}

/* ---- The others: phis on the dominance frontiers of their stores ---- */

/* The phis can outnumber the instructions by any factor. Past this many steps for each instruction, the remaining
 * variables stay in memory. */
enum { STEPS_PER_INSTRUCTION = 16 };

typedef struct {
    const ir_block *block;
    ir_value *value;
} version;

/* A variable's `scratch`. */
typedef struct {
    ir_value *variable;
    ir_blocks stored_in;
    bool crosses_blocks;      /* some block loads it before storing to it */
    IR_LIST(version) visible; /* its values in the current block's dominators, innermost last */
} history;

typedef struct {
    ir_value *phi;
    history *of;
} new_phi;

typedef struct {
    ir_blocks frontier;
    IR_LIST(new_phi) phis;
} block_facts;

typedef struct {
    ir_function *function;
    ir_arena *arena;
    block_facts *blocks; /* by index */
    uint32_t promoted;   /* the mark of the variables that become values */
    int64_t steps_left;
} promotion;

static void find_stores(promotion *self) {
    IR_FOR_INSTRUCTIONS (access, self->function) {
        self->steps_left += STEPS_PER_INSTRUCTION;
        if (!is_access_to(access, self->promoted)) continue;
        history *of = access->operands[0]->scratch;
        if (of->stored_in.count && of->stored_in.items[of->stored_in.count - 1] == access->block) continue;
        if (access->op == SpvOpStore)
            IR_PUSH(self->arena, of->stored_in, access->block);
        else
            of->crosses_blocks = true;
    }
}

static void find_frontiers(promotion *self) {
    for (uint32_t b = 0; b < self->function->blocks.count && self->steps_left > 0; b++) {
        ir_block *join = self->function->blocks.items[b];
        for (uint32_t i = 0; i < join->predecessors.count; i++) {
            for (const ir_block *at = join->predecessors.items[i]; at != join->dominator; at = at->dominator) {
                ir_blocks *frontier = &self->blocks[at->index].frontier;
                if (frontier->count && frontier->items[frontier->count - 1] == join) break;
                IR_PUSH(self->arena, *frontier, join);
                self->steps_left--;
            }
        }
    }
}

/* False if the steps ran out, and then nothing is placed. */
static bool place_phis(promotion *self, history *of) {
    ir_module *module = self->function->module;
    uint32_t has_phi = ir_new_mark(module), store_count = of->stored_in.count;
    ir_blocks changes = of->stored_in; /* the stores' blocks, then the phis' */
    for (uint32_t i = 0; i < changes.count && self->steps_left > 0; i++) {
        const ir_blocks *frontier = &self->blocks[changes.items[i]->index].frontier;
        self->steps_left -= frontier->count;
        for (uint32_t j = 0; j < frontier->count; j++) {
            ir_block *join = frontier->items[j];
            if (join->mark == has_phi) continue;
            join->mark = has_phi;
            self->steps_left -= join->predecessors.count;
            IR_PUSH(self->arena, changes, join);
        }
    }
    if (self->steps_left <= 0) return false;
    for (uint32_t i = store_count; i < changes.count; i++) {
        ir_block *join = changes.items[i];
        ir_value *phi = ir_new_value(module, SpvOpPhi, of->variable->type->element, join->predecessors.count, NULL);
        phi->targets = IR_NEW(self->arena, ir_block *, phi->operand_count);
        ir_insert(phi, join, join->first);
        IR_PUSH(self->arena, self->blocks[join->index].phis, ((new_phi){phi, of}));
    }
    return true;
}

static ir_value *value_in(history *of, const ir_block *block) {
    while (of->visible.count && !ir_dominates(of->visible.items[of->visible.count - 1].block, block))
        of->visible.count--;
    if (of->visible.count) return of->visible.items[of->visible.count - 1].value;
    return ir_new_value(block->function->module, SpvOpUndef, of->variable->type->element, 0, NULL);
}

static void pass_to_successors(promotion *self, ir_block *block) {
    uint32_t served = ir_new_mark(self->function->module);
    for (uint32_t t = 0; t < block->last->target_count; t++) {
        ir_block *next = block->last->targets[t];
        const block_facts *facts = &self->blocks[next->index];
        for (uint32_t i = 0; next->mark != served && i < facts->phis.count; i++) {
            ir_value *phi = facts->phis.items[i].phi;
            phi->operands[phi->target_count] = value_in(facts->phis.items[i].of, block);
            phi->targets[phi->target_count++] = block;
        }
        next->mark = served;
    }
}

static void rename_in(promotion *self, ir_block *block) {
    const block_facts *facts = &self->blocks[block->index];
    for (uint32_t i = 0; i < facts->phis.count; i++)
        IR_PUSH(self->arena, facts->phis.items[i].of->visible, ((version){block, facts->phis.items[i].phi}));
    for (ir_value *access = block->first, *next; access; access = next) {
        next = access->next;
        if (!is_access_to(access, self->promoted)) continue;
        history *of = access->operands[0]->scratch;
        if (access->op == SpvOpLoad) {
            ir_replace(access, value_in(of, block));
        } else {
            IR_PUSH(self->arena, of->visible, ((version){block, access->operands[1]}));
            ir_remove(access);
        }
    }
    pass_to_successors(self, block);
}

static void rename_all(promotion *self) {
    const ir_blocks *blocks = &self->function->blocks;
    ir_block **tree_order = IR_NEW(self->arena, ir_block *, blocks->count);
    for (uint32_t b = 0; b < blocks->count; b++) tree_order[blocks->items[b]->tree_first] = blocks->items[b];
    for (uint32_t b = 0; b < blocks->count; b++) rename_in(self, tree_order[b]);
    ir_update_function(self->function);
    ir_order_blocks(self->function);
}

void ir_promote_variables(ir_function *function) {
    if (!function->variables.count) return;
    forward_single_stores(function);

    promotion self = {function, &function->module->arena, .promoted = ir_mark_plain_variables(function)};
    self.blocks = IR_NEW(self.arena, block_facts, function->blocks.count);
    history *histories = IR_NEW(self.arena, history, function->variables.count);
    for (uint32_t i = 0; i < function->variables.count; i++) {
        ir_value *variable = histories[i].variable = function->variables.items[i];
        variable->scratch = &histories[i];
        if (ir_is_aggregate(variable->type->element)) variable->mark = 0; /* a phi would copy it whole */
    }
    find_stores(&self);
    find_frontiers(&self);
    for (history *of = histories; of < histories + function->variables.count; of++)
        if (of->crosses_blocks && !place_phis(&self, of)) of->variable->mark = 0;
    rename_all(&self);
}
