#include "spirv/drivers/loop_entries.h"
#include "spirv/passes/opt/opt.h"

/* `way` holds an entry's index. It is volatile, so that no optimiser jumps past the switch again. */
static ir_block *add_switch(ir_value *way, const ir_blocks *entries) {
    ir_builder builder = ir_at_end(ir_add_block(entries->items[0]->function));
    ir_value *wanted = ir_build_load(&builder, way);
    wanted->flags = IR_VOLATILE;
    uint64_t *cases = IR_NEW(&builder.module->arena, uint64_t, entries->count);
    for (uint32_t i = 0; i < entries->count; i++) cases[i] = entries->items[i]->index;
    ir_build_switch(&builder, wanted, entries->count, entries->items, cases + 1);
    return builder.block;
}

static ir_block *add_approach(ir_value *way, const ir_block *entry, ir_block *chooser) {
    ir_builder builder = ir_at_end(ir_add_block(entry->function));
    ir_build_store(&builder, way, ir_constant_u32(builder.module, entry->index))->flags = IR_VOLATILE;
    ir_build_branch(&builder, chooser);
    return builder.block;
}

static void give_one_entry(ir_function *function) {
    ir_blocks **entries_by_block = ir_find_shared_entries(function);
    if (!entries_by_block) return;
    ir_demote_values(function);
    uint32_t count = function->blocks.count;
    ir_value *way = ir_add_variable(function, ir_int_type(function->module, 32));
    ir_block **choosers = IR_NEW(&function->module->arena, ir_block *, count); /* by the index of a first entry */
    for (uint32_t b = 0; b < count; b++) {
        const ir_block *from = function->blocks.items[b];
        for (uint32_t t = 0; t < from->last->target_count; t++) {
            ir_block **target = &from->last->targets[t];
            const ir_blocks *entries = entries_by_block[(*target)->index];
            if (!entries || ir_dominates(*target, from)) continue;
            ir_block **chooser = &choosers[entries->items[0]->index];
            if (!*chooser) *chooser = add_switch(way, entries);
            *target = add_approach(way, *target, *chooser);
        }
    }
    ir_order_blocks(function);
    ir_promote_variables(function);
}

void ir_give_loops_one_entry(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) give_one_entry(module->functions.items[i]);
}
