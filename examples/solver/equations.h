/* The host's side of the solver: a sparse system to solve, and a measure of how well it was solved. */
#ifndef AMBI_EXAMPLES_SOLVER_EQUATIONS_H
#define AMBI_EXAMPLES_SOLVER_EQUATIONS_H

#include <stdint.h>

/* The matrix is in compressed rows. */
typedef struct {
    uint32_t unknowns, entries;
    uint32_t *row_starts, *columns;
    float *values, *right_side;
} equations;

/* The steady temperature of a square plate that is heated at random, and loses `leak` of its heat to the air. The less
 * it leaks, the more steps a solver needs. */
equations equations_of_plate(uint32_t side, float leak);
void equations_free(const equations *self);

/* The length of the residual, over that of the right side. */
double equations_error(const equations *self, const float *solution);

#endif
