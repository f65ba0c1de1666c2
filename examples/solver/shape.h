/* What the host and the kernels of the solver share. */
#ifndef AMBI_EXAMPLES_SOLVER_SHAPE_H
#define AMBI_EXAMPLES_SOLVER_SHAPE_H

/* A dot product is cut into as many parts as a group has work-items, so that one group can add them up. */
enum { SOLVER_GROUP = 256, DOT_PARTS = SOLVER_GROUP };

typedef struct {
    unsigned is_running;
    unsigned steps;
    float error, goal; /* squared lengths of the residual: the present one, and the one to stop at */
    float stride;      /* how far this step goes in its direction */
    float inertia;     /* how much of that direction the next one keeps */
} progress;

#endif
