/* Orders a function's blocks and finds their dominators. Nothing here recurses, as a function may have any length. The
 * work is done on a small copy of the graph, which stays in the processor's cache when the function does not. */
#include "spirv/ir/order.h"

typedef struct {
    uint32_t first, count;
} edge_range;

/* A vertex stands for a reachable block. Vertices are numbered from 1 in depth-first preorder, as Lengauer and Tarjan's
 * algorithm needs; 0 is none. */
typedef struct {
    ir_block *block;
    edge_range from;        /* its predecessors, as numbers of vertices */
    uint32_t latest_from;   /* the predecessor seen last, so that each is counted once */
    uint32_t targets_tried; /* by the search */
    uint32_t index;         /* the block's index before ordering */
    uint32_t parent, semi, dominator;
    uint32_t ancestor, best; /* the forest, and the lowest semi-dominator on the way up it */
    uint32_t bucket, next_in_bucket;
    uint32_t below; /* the way back down, during path compression */
    uint32_t tree_size, tree_free;
} vertex;

typedef struct {
    edge_range targets; /* indices of blocks */
    uint32_t vertex;
} place;

typedef struct {
    ir_function *function;
    IR_LIST(uint32_t) edges;
    place *places; /* by a block's index */
    vertex *vertices;
    uint32_t *order; /* of vertices: the reverse postorder */
    uint32_t count;
} graph;

static void copy_edges(graph *g) {
    g->edges.capacity = 2 * g->function->blocks.count; /* enough unless there is a switch */
    g->edges.items = IR_NEW(&g->function->module->arena, uint32_t, g->edges.capacity);
    for (uint32_t i = 0; i < g->function->blocks.count; i++) {
        ir_block *block = g->function->blocks.items[i];
        const ir_value *last = block->last;
        block->tree_size = 0; /* unless it is reached, it dominates nothing */
        g->places[i].targets = (edge_range){g->edges.count, last->target_count};
        for (uint32_t t = 0; t < last->target_count; t++)
            IR_PUSH(&g->function->module->arena, g->edges, last->targets[t]->index);
    }
}

static uint32_t discover(graph *g, uint32_t index, uint32_t parent) {
    uint32_t found = g->places[index].vertex = ++g->count;
    g->vertices[found] = (vertex){.index = index, .parent = parent, .semi = found, .best = found, .tree_size = 1};
    g->vertices[found].block = g->function->blocks.items[index];
    return found;
}

/* Targets are tried last to first, which leaves the blocks close to the order of the source. */
static void search(graph *g) {
    g->order += g->function->blocks.count;
    for (uint32_t at = discover(g, 0, 0); at;) {
        vertex *current = &g->vertices[at];
        edge_range targets = g->places[current->index].targets;
        if (current->targets_tried < targets.count) {
            uint32_t target = g->edges.items[targets.first + targets.count - ++current->targets_tried];
            if (!g->places[target].vertex) at = discover(g, target, at);
        } else {
            *--g->order = at;
            at = current->parent;
        }
    }
}

/* Counts each vertex's predecessors, and lists them too if `sources` is given. */
static void follow_edges(graph *g, uint32_t *sources) {
    for (uint32_t i = 0; i < g->count; i++) {
        uint32_t source = g->order[i];
        edge_range targets = g->places[g->vertices[source].index].targets;
        for (uint32_t t = 0; t < targets.count; t++) {
            vertex *target = &g->vertices[g->places[g->edges.items[targets.first + t]].vertex];
            if (target->latest_from == source) continue;
            target->latest_from = source;
            if (sources) sources[target->from.first + target->from.count] = source;
            target->from.count++;
        }
    }
}

static const uint32_t *find_predecessors(graph *g) {
    ir_arena *arena = &g->function->module->arena;
    follow_edges(g, NULL);
    if (g->vertices[1].from.count)
        ir_fail(arena, SPIRV_INVALID, "the module is damaged: a branch goes to an entry block");
    uint32_t total = 0;
    for (vertex *at = g->vertices + 1; at <= g->vertices + g->count; at++) {
        at->from.first = total;
        total += at->from.count;
        at->from.count = at->latest_from = 0;
    }
    uint32_t *sources = IR_NEW(arena, uint32_t, total);
    follow_edges(g, sources);
    return sources;
}

static uint32_t lowest_on_path(vertex *vertices, uint32_t start) {
    uint32_t at = start;
    for (vertices[start].below = 0; vertices[vertices[at].ancestor].ancestor; at = vertices[at].ancestor)
        vertices[vertices[at].ancestor].below = at;
    for (at = vertices[at].below; at; at = vertices[at].below) {
        const vertex *above = &vertices[vertices[at].ancestor];
        if (vertices[above->best].semi < vertices[vertices[at].best].semi) vertices[at].best = above->best;
        vertices[at].ancestor = above->ancestor;
    }
    return vertices[start].best;
}

static void find_dominators(vertex *vertices, uint32_t count, const uint32_t *sources) {
    for (uint32_t number = count; number > 1; number--) {
        vertex *at = &vertices[number], *parent = &vertices[at->parent];
        for (uint32_t i = 0; i < at->from.count; i++) {
            uint32_t semi = vertices[lowest_on_path(vertices, sources[at->from.first + i])].semi;
            if (semi < at->semi) at->semi = semi;
        }
        at->next_in_bucket = vertices[at->semi].bucket;
        vertices[at->semi].bucket = number;
        at->ancestor = at->parent;
        for (uint32_t waiting = parent->bucket; waiting; waiting = vertices[waiting].next_in_bucket) {
            uint32_t lowest = lowest_on_path(vertices, waiting);
            vertices[waiting].dominator = vertices[lowest].semi < vertices[waiting].semi ? lowest : at->parent;
        }
        parent->bucket = 0;
    }
    for (vertex *at = vertices + 2; at <= vertices + count; at++) {
        if (at->dominator != at->semi) at->dominator = vertices[at->dominator].dominator;
    }
    for (const vertex *at = vertices + count; at > vertices + 1; at--)
        vertices[at->dominator].tree_size += at->tree_size;
}

/* Producers name a parent once for each edge from it, and name parents that are never reached. */
static void tidy_phi(ir_module *module, ir_value *phi) {
    uint32_t mark = ir_new_mark(module);
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        phi->targets[i]->mark = mark;
        phi->targets[i]->scratch = phi->operands[i];
    }
    const ir_blocks *parents = &phi->block->predecessors;
    for (uint32_t i = 0; i < parents->count; i++) {
        if (parents->items[i]->mark != mark)
            ir_fail(&module->arena, SPIRV_INVALID, "the module is damaged: an OpPhi lacks a value for a parent block");
        phi->targets[i] = parents->items[i];
        phi->operands[i] = parents->items[i]->scratch;
    }
    phi->operand_count = phi->target_count = parents->count;
}

/* A block's dominator comes before it in the order, and hands it the next free numbers of the tree. */
static void update_block(graph *g, uint32_t index, const uint32_t *sources) {
    ir_module *module = g->function->module;
    vertex *at = &g->vertices[g->order[index]], *dominator = &g->vertices[at->dominator];
    ir_block *block = g->function->blocks.items[index] = at->block;
    block->index = index;
    block->dominator = dominator->block;
    block->tree_first = dominator->tree_free;
    block->tree_size = at->tree_size;
    dominator->tree_free += at->tree_size;
    at->tree_free = block->tree_first + 1;

    block->predecessors.count = 0;
    for (uint32_t i = 0; i < at->from.count; i++)
        IR_PUSH(&module->arena, block->predecessors, g->vertices[sources[at->from.first + i]].block);
    for (ir_value *phi = block->first; phi->op == SpvOpPhi; phi = phi->next) tidy_phi(module, phi);
}

void ir_order_blocks(ir_function *function) {
    ir_arena *arena = &function->module->arena;
    graph g = {.function = function};
    g.places = IR_NEW(arena, place, function->blocks.count);
    g.vertices = IR_NEW(arena, vertex, function->blocks.count + 1);
    g.order = IR_NEW(arena, uint32_t, function->blocks.count);
    copy_edges(&g);
    search(&g);
    const uint32_t *sources = find_predecessors(&g);
    find_dominators(g.vertices, g.count, sources);
    function->blocks.count = g.count;
    for (uint32_t i = 0; i < g.count; i++) update_block(&g, i, sources);
}

bool ir_dominates(const ir_block *above, const ir_block *below) {
    return below->tree_first - above->tree_first < above->tree_size;
}
