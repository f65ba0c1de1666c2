/* Finds the loops that can be entered at several blocks. A region's cycles are its strongly connected
 * components, by Kosaraju's method; a cycle without its entries is the next region. */
#include "spirv/analysis/analysis.h"

#include <stdlib.h>

/* Each level of nesting walks all the blocks inside it, so this limit keeps the time linear. Deeper loops are not
 * found. */
enum { MAX_NESTING = 64 };

typedef struct {
    ir_blocks blocks;
    uint32_t depth;
} region;

typedef struct {
    ir_module *module;
    IR_LIST(region) regions;
    ir_blocks **entries_by_block;
} search;

static bool is_reducible(const ir_function *function) {
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const ir_block *block = function->blocks.items[b];
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            const ir_block *from = block->predecessors.items[i];
            if (from->index >= b && !ir_dominates(block, from)) return false;
        }
    }
    return true;
}

typedef struct {
    ir_block *block;
    uint32_t targets_tried;
} visit;

/* A region's own postorder: the function's follows branches that leave the region. Its blocks get the mark `seen`. */
static ir_blocks postorder(ir_module *module, ir_blocks blocks, uint32_t seen) {
    uint32_t unseen = ir_new_mark(module);
    for (uint32_t b = 0; b < blocks.count; b++) blocks.items[b]->mark = unseen;
    ir_blocks order = {0};
    IR_LIST(visit) path = {0};
    for (uint32_t started = 0; started < blocks.count || path.count > 0;) {
        visit *at = path.count > 0 ? &path.items[path.count - 1] : NULL;
        if (at && at->targets_tried == at->block->last->target_count) {
            IR_PUSH(&module->arena, order, at->block);
            path.count--;
            continue;
        }
        ir_block *next = at ? at->block->last->targets[at->targets_tried++] : blocks.items[started++];
        if (next->mark != unseen) continue;
        next->mark = seen;
        IR_PUSH(&module->arena, path, ((visit){next, 0}));
    }
    return order;
}

/* The blocks that still have the mark `unclaimed` and lead to `first`. They all get one new mark. */
static ir_blocks claim_cycle(ir_module *module, ir_block *first, uint32_t unclaimed) {
    ir_blocks cycle = {0};
    first->mark = ir_new_mark(module);
    IR_PUSH(&module->arena, cycle, first);
    for (uint32_t b = 0; b < cycle.count; b++) {
        const ir_blocks *parents = &cycle.items[b]->predecessors;
        for (uint32_t i = 0; i < parents->count; i++) {
            if (parents->items[i]->mark != unclaimed) continue;
            parents->items[i]->mark = first->mark;
            IR_PUSH(&module->arena, cycle, parents->items[i]);
        }
    }
    return cycle;
}

static bool is_entry(const ir_block *block) {
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (block->predecessors.items[i]->mark != block->mark) return true;
    return false;
}

static int compare_places(const void *a, const void *b) {
    uint32_t one = (*(ir_block *const *)a)->index, other = (*(ir_block *const *)b)->index;
    return (one > other) - (one < other);
}

static void open_cycle(search *self, ir_blocks cycle, uint32_t depth) {
    ir_arena *arena = &self->module->arena;
    ir_blocks *entries = IR_NEW(arena, ir_blocks, 1);
    region inside = {.depth = depth};
    qsort(cycle.items, cycle.count, sizeof *cycle.items, compare_places);
    for (uint32_t b = 0; b < cycle.count; b++) {
        ir_blocks *list = is_entry(cycle.items[b]) ? entries : &inside.blocks;
        IR_PUSH(arena, *list, cycle.items[b]);
    }
    for (uint32_t b = 0; entries->count > 1 && b < entries->count; b++)
        self->entries_by_block[entries->items[b]->index] = entries;
    if (depth < MAX_NESTING) IR_PUSH(arena, self->regions, inside);
}

ir_blocks **ir_find_shared_entries(const ir_function *function) {
    if (is_reducible(function)) return NULL;
    ir_module *module = function->module;
    search self = {module, .entries_by_block = IR_NEW(&module->arena, ir_blocks *, function->blocks.count)};
    IR_PUSH(&module->arena, self.regions, ((region){function->blocks, 0}));
    while (self.regions.count > 0) {
        region next = self.regions.items[--self.regions.count];
        uint32_t unclaimed = ir_new_mark(module);
        ir_blocks order = postorder(module, next.blocks, unclaimed);
        for (uint32_t b = order.count; b-- > 0;) {
            if (order.items[b]->mark != unclaimed) continue;
            ir_blocks cycle = claim_cycle(module, order.items[b], unclaimed);
            if (cycle.count > 1) open_cycle(&self, cycle, next.depth + 1);
        }
    }
    return self.entries_by_block;
}
