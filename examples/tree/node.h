/* A k-d tree, as both the host and the kernel see it. */
#ifndef AMBI_EXAMPLES_TREE_NODE_H
#define AMBI_EXAMPLES_TREE_NODE_H

enum { AXES = 3, MAX_DEPTH = 24 };

typedef struct {
    float along[AXES];
} point;

typedef struct node {
    point place;
    int axis;
    struct node *below, *above; /* the points on each side of `place`, along that axis; NULL if there are none */
} node;

#endif
