/* Poisson's equation on a grid, by the five-point stencil. */
#include "equations.h"

#include "../common.h"

#include <math.h>

enum { STENCIL_POINTS = 5 };

static void add_entry(equations *self, uint32_t column, float value) {
    self->columns[self->entries] = column;
    self->values[self->entries++] = value;
}

equations equations_of_plate(uint32_t side, float leak) {
    uint32_t unknowns = side * side;
    equations made = {.unknowns = unknowns,
                      .row_starts = allocate(unknowns + 1, sizeof(uint32_t)),
                      .columns = allocate(unknowns, STENCIL_POINTS * sizeof(uint32_t)),
                      .values = allocate(unknowns, STENCIL_POINTS * sizeof(float)),
                      .right_side = allocate(unknowns, sizeof(float))};
    uint64_t seed = RANDOM_SEED;
    for (uint32_t row = 0, x = 0; row < unknowns; row++, x = x + 1 < side ? x + 1 : 0) {
        if (row >= side) add_entry(&made, row - side, -1);
        if (x > 0) add_entry(&made, row - 1, -1);
        add_entry(&made, row, 4 + leak);
        if (x + 1 < side) add_entry(&made, row + 1, -1);
        if (row + side < unknowns) add_entry(&made, row + side, -1);
        made.row_starts[row + 1] = made.entries;
        made.right_side[row] = (float)(2 * random_fraction(&seed) - 1);
    }
    return made;
}

void equations_free(const equations *self) {
    free(self->row_starts);
    free(self->columns);
    free(self->values);
    free(self->right_side);
}

double equations_error(const equations *self, const float *solution) {
    double error = 0, size = 0;
    for (uint32_t row = 0; row < self->unknowns; row++) {
        double wanted = self->right_side[row], residual = wanted;
        for (uint32_t i = self->row_starts[row]; i < self->row_starts[row + 1]; i++)
            residual -= (double)self->values[i] * solution[self->columns[i]];
        error += residual * residual;
        size += wanted * wanted;
    }
    return sqrt(error / size);
}
