/* In one loop, every value that outlives any stop passes through every other, so the code that a compiler sees grows as
 * stops times values. This keeps such values in private memory instead: each is saved where it is made, and fetched
 * where a stretch of code that needs it resumes. The accesses are volatile, or the compiler would undo that. */
#include "spirv/passes/opt/one_barrier.h"

/* A variable's `scratch`. */
typedef struct {
    ir_values stores;
    ir_blocks readers; /* which load it before they store to it */
} accesses;

static void find_accesses(const ir_function *kernel, uint32_t wanted) {
    ir_arena *arena = &kernel->module->arena;
    IR_FOR_INSTRUCTIONS (at, kernel) {
        if ((at->op != SpvOpLoad && at->op != SpvOpStore) || at->operands[0]->mark != wanted) continue;
        accesses *of = at->operands[0]->scratch;
        if (at->op == SpvOpStore)
            IR_PUSH(arena, of->stores, at);
        else if (!of->stores.count || of->stores.items[of->stores.count - 1]->block != at->block)
            IR_PUSH(arena, of->readers, at->block);
    }
}

/* The blocks where code resumes and then loads the variable without having stored to it. */
static ir_blocks find_resumptions(const ir_one_loop *loop, const accesses *of) {
    ir_module *module = loop->dispatch->function->module;
    uint32_t stores = ir_new_mark(module), seen = ir_new_mark(module);
    for (uint32_t i = 0; i < of->stores.count; i++) of->stores.items[i]->block->mark = stores;
    ir_blocks pending = {0}, found = {0};
    for (uint32_t i = 0; i < of->readers.count; i++) {
        if (of->readers.items[i]->mark != seen) IR_PUSH(&module->arena, pending, of->readers.items[i]);
        of->readers.items[i]->mark = seen;
    }
    while (pending.count) {
        ir_block *block = pending.items[--pending.count];
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            ir_block *from = block->predecessors.items[i];
            if (from == loop->dispatch) {
                IR_PUSH(&module->arena, found, block);
            } else if (from->mark != seen && from->mark != stores) {
                from->mark = seen;
                IR_PUSH(&module->arena, pending, from);
            }
        }
    }
    return found;
}

static void save(const ir_one_loop *loop, ir_value *variable) {
    const accesses *of = variable->scratch;
    ir_blocks resumptions = find_resumptions(loop, of);
    if (!resumptions.count || variable->type->element->holds_handle) return;
    ir_value *home = ir_add_variable(loop->dispatch->function, variable->type->element);

    /* PoCL 7.1 gets a variable wrong that has only one store. */
    ir_builder start = ir_before(loop->entry->last);
    ir_build_store(&start, home, ir_null(start.module, variable->type->element))->flags = IR_VOLATILE;
    for (uint32_t i = 0; i < of->stores.count; i++) {
        ir_builder builder = ir_before(of->stores.items[i]);
        ir_build_store(&builder, home, of->stores.items[i]->operands[1])->flags = IR_VOLATILE;
    }
    for (uint32_t i = 0; i < resumptions.count; i++) {
        ir_builder builder = ir_before(resumptions.items[i]->first);
        ir_value *saved = ir_build_load(&builder, home);
        saved->flags = IR_VOLATILE;
        ir_build_store(&builder, variable, saved);
    }
}

void ir_save_values(const ir_one_loop *loop) {
    ir_function *kernel = loop->dispatch->function;
    uint32_t wanted = ir_new_mark(kernel->module);
    for (uint32_t i = loop->first_value; i < loop->value_end; i++) {
        kernel->variables.items[i]->mark = wanted;
        kernel->variables.items[i]->scratch = IR_NEW(&kernel->module->arena, accesses, 1);
    }
    find_accesses(kernel, wanted);
    for (uint32_t i = loop->first_value; i < loop->value_end; i++) save(loop, kernel->variables.items[i]);
}
