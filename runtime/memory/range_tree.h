/* A set of ranges that may overlap, with searches and changes in logarithmic time. It allocates nothing: a node is a
 * part of what it stands for, and an empty tree is NULL. The owner locks it. */
#ifndef AMBI_RUNTIME_MEMORY_RANGE_TREE_H
#define AMBI_RUNTIME_MEMORY_RANGE_TREE_H

#include <stdint.h>

typedef struct range_node range_node;

struct range_node {
    uintptr_t start, end;
    uint64_t serial; /* no two nodes of a tree have the same */
    void *owner;

    uintptr_t furthest_end; /* of this node and those below it */
    range_node *before, *after;
};

/* The first four fields are set. */
void range_tree_add(range_node **tree, range_node *node);
void range_tree_remove(range_node **tree, range_node *node);

/* The first node that overlaps the range and comes after `past`, which may be NULL or have left the tree. Nodes are in
 * order of their starts, and then the highest serial comes first. */
range_node *range_tree_find(range_node *tree, uintptr_t start, uintptr_t end, const range_node *past);

#endif
