/* A dispatcher seems to recurse whenever one of its targets calls through a pointer of its own type, as a container of
 * shapes does that is itself a shape. The functions on such a cycle are copied for each level of nesting, and a call
 * below the last level is a kernel fault. */
#include "spirv/ir/clone.h"
#include "spirv/ir/limits.h"
#include "spirv/passes/repair/repair.h"

/* A function's `scratch`, while it has the mark `reached`. */
typedef struct {
    ir_functions callers; /* those that the dispatcher reaches */
    bool is_on_cycle;
    ir_function *copy; /* for the level that is being made */
} place;

static place *place_of(const ir_function *function) {
    return function->scratch;
}

/* The dispatcher comes first; the list is empty if it cannot reach itself. */
static ir_functions find_cycles(ir_function *dispatcher, uint32_t reached) {
    ir_arena *arena = &dispatcher->module->arena;
    ir_functions all = {0}, found = {0};
    dispatcher->mark = reached;
    dispatcher->scratch = IR_NEW(arena, place, 1);
    IR_PUSH(arena, all, dispatcher);
    for (uint32_t i = 0; i < all.count; i++) {
        IR_FOR_INSTRUCTIONS (call, all.items[i]) {
            if (call->op != SpvOpFunctionCall) continue;
            if (call->callee->mark != reached) {
                call->callee->mark = reached;
                call->callee->scratch = IR_NEW(arena, place, 1);
                IR_PUSH(arena, all, call->callee);
            }
            IR_PUSH(arena, place_of(call->callee)->callers, all.items[i]);
        }
    }
    place_of(dispatcher)->is_on_cycle = place_of(dispatcher)->callers.count;
    if (place_of(dispatcher)->is_on_cycle) IR_PUSH(arena, found, dispatcher);
    for (uint32_t i = 0; i < found.count; i++) {
        ir_functions callers = place_of(found.items[i])->callers;
        for (uint32_t c = 0; c < callers.count; c++) {
            if (!place_of(callers.items[c])->is_on_cycle) IR_PUSH(arena, found, callers.items[c]);
            place_of(callers.items[c])->is_on_cycle = true;
        }
    }
    return found;
}

static ir_function *add_last_level(const ir_function *dispatcher) {
    ir_function *function = ir_new_function(dispatcher->module, dispatcher->result);
    for (uint32_t i = 0; i < dispatcher->parameters.count; i++)
        ir_add_parameter(function, dispatcher->parameters.items[i]->type);
    ir_builder builder = ir_at_end(ir_add_block(function));
    ir_build_kernel_fault(&builder, SPIRV_DEEP_CALL, "");
    ir_build(&builder, SpvOpUnreachable, NULL, 0, NULL);
    ir_order_blocks(function);
    ir_check_function(function);
    return function;
}

/* Makes a level of copies, or of the functions themselves, that calls `next` in place of the dispatcher. Gives the
 * level's own dispatcher. */
static ir_function *add_level(ir_functions cycle, uint32_t reached, ir_function *next, bool copies) {
    for (uint32_t i = 0; i < cycle.count; i++) {
        ir_function *function = cycle.items[i], *copy = copies ? ir_clone_function(function) : function;
        copy->is_dispatcher = i && function->is_dispatcher;
        place_of(function)->copy = copy;
    }
    for (uint32_t i = 0; i < cycle.count; i++) {
        IR_FOR_INSTRUCTIONS (call, place_of(cycle.items[i])->copy) {
            if (call->op != SpvOpFunctionCall || call->callee->mark != reached) continue;
            if (place_of(call->callee)->is_on_cycle)
                call->callee = call->callee == cycle.items[0] ? next : place_of(call->callee)->copy;
        }
    }
    return place_of(cycle.items[0])->copy;
}

/* A cycle that the budget leaves is refused as recursion. */
void ir_unroll_nested_calls(ir_module *module) {
    uint64_t budget = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) { /* the copies too */
        ir_function *dispatcher = module->functions.items[i];
        if (!dispatcher->is_dispatcher) continue;
        if (!budget) budget = ir_copying_budget(module); /* it never falls to 0 again */
        uint32_t reached = ir_new_mark(module);
        ir_functions cycle = find_cycles(dispatcher, reached);
        uint64_t cost = 0;
        for (uint32_t f = 0; f < cycle.count; f++)
            cost += (uint64_t)IR_MAX_NESTED_INDIRECT_CALLS * ir_count_instructions(cycle.items[f]);
        if (!cycle.count || cost >= budget) continue;
        budget -= cost;
        ir_function *next = add_last_level(dispatcher);
        for (int level = IR_MAX_NESTED_INDIRECT_CALLS; level > 0; level--)
            next = add_level(cycle, reached, next, level > 1);
    }
}
