/* A treap: a search tree that is also a heap of scrambled serials, which keeps it shallow. */
#include "runtime/memory/range_tree.h"

#include <stdbool.h>
#include <stddef.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t priority(const range_node *node) {
    return XXH3_64bits(&node->serial, sizeof node->serial);
}

static bool precedes(const range_node *a, const range_node *b) {
    return a->start != b->start ? a->start < b->start : a->serial > b->serial;
}

static range_node *refresh(range_node *node) {
    node->furthest_end = node->end;
    if (node->before && node->before->furthest_end > node->furthest_end)
        node->furthest_end = node->before->furthest_end;
    if (node->after && node->after->furthest_end > node->furthest_end) node->furthest_end = node->after->furthest_end;
    return node;
}

/* All of `early` precedes all of `late`. */
static range_node *join(range_node *early, range_node *late) {
    if (!early || !late) return early ? early : late;
    if (priority(early) > priority(late)) {
        early->after = join(early->after, late);
        return refresh(early);
    }
    late->before = join(early, late->before);
    return refresh(late);
}

static void split(range_node *tree, const range_node *at, range_node **early, range_node **late) {
    if (!tree) {
        *early = *late = NULL;
    } else if (precedes(tree, at)) {
        split(tree->after, at, &tree->after, late);
        *early = refresh(tree);
    } else {
        split(tree->before, at, early, &tree->before);
        *late = refresh(tree);
    }
}

void range_tree_add(range_node **tree, range_node *node) {
    range_node *top = *tree;
    if (top && priority(top) > priority(node)) {
        range_tree_add(precedes(node, top) ? &top->before : &top->after, node);
        refresh(top);
    } else {
        split(top, node, &node->before, &node->after);
        *tree = refresh(node);
    }
}

void range_tree_remove(range_node **tree, range_node *node) {
    range_node *top = *tree;
    if (top == node) {
        *tree = join(node->before, node->after);
    } else {
        range_tree_remove(precedes(node, top) ? &top->before : &top->after, node);
        refresh(top);
    }
}

range_node *range_tree_find(range_node *tree, uintptr_t start, uintptr_t end, const range_node *past) {
    for (; tree && start < end && tree->furthest_end > start; tree = tree->after) {
        if (past && !precedes(past, tree)) continue;
        range_node *earlier = range_tree_find(tree->before, start, end, past);
        if (earlier || tree->start >= end) return earlier;
        if (tree->end > start) return tree;
    }
    return NULL;
}
