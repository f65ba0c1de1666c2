/* A step as a graph of three kernels and an expression, and the little that is left for the host. */
#include "pursuit.h"

#include "../random.h"
#include "omp.spv.h"

#include <math.h>
#include <stdlib.h>

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        ambi_status status = (call);                                                                                   \
        if (status != AMBI_OK) return status;                                                                          \
    } while (0)

/* ---- On the device ---- */

typedef struct {
    ambi_module *module;
    ambi_kernel *correlate, *project, *extend;
} kernels;

static ambi_range a_team_for_each(size_t rows) {
    return ambi_range_1d((rows + TEAMS - 1) / TEAMS * GROUP_ITEMS);
}

static ambi_status record_step(pursuit *self, ambi_context *context, ambi_buffer *dictionary,
                               const ambi_graph_desc *desc, kernels *code) {
    TRY(ambi_module_load(context, omp_spv, omp_spv_size, NULL, &code->module));
    TRY(ambi_kernel_create(code->module, "correlate", &code->correlate));
    TRY(ambi_kernel_create(code->module, "project", &code->project));
    TRY(ambi_kernel_create(code->module, "extend", &code->extend));

    ambi_queue *queue = self->queue;
    uint32_t atoms = self->size.atoms, quads = self->size.length / 4;
    TRY(ambi_graph_begin(queue));
    TRY(AMBI_LAUNCH(queue, code->correlate, a_team_for_each(atoms), self->correlations, dictionary, atoms,
                    self->residual, quads));
    TRY(AMBI_EVALUATE(queue, "best = argmax(fabs(c))", atoms, ambi_operand_buffer("best", AMBI_TYPE_UINT32, self->best),
                      ambi_operand_buffer("c", AMBI_TYPE_FLOAT, self->correlations)));
    TRY(AMBI_LAUNCH(queue, code->project, a_team_for_each(self->size.steps), self->chosen, self->basis, dictionary,
                    self->best, quads));
    TRY(AMBI_LAUNCH(queue, code->extend, ambi_range_1d(GROUP_ITEMS), self->chosen, self->basis, self->residual,
                    dictionary, self->best, quads));
    return ambi_graph_end(queue, desc, &self->step);
}

ambi_status pursuit_open(pursuit *self, ambi_context *context, ambi_queue *queue, ambi_buffer *dictionary,
                         pursuit_size size, const ambi_graph_desc *desc) {
    *self = (pursuit){.size = size, .queue = queue};
    size_t vector_size = size.length * sizeof(float);
    TRY(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, vector_size, &self->residual));
    TRY(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, size.atoms * sizeof(float), &self->correlations));
    TRY(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, sizeof(uint32_t), &self->best));
    TRY(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, size.steps * vector_size, &self->basis));
    TRY(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, sizeof(choice), &self->chosen));

    kernels code = {NULL, NULL, NULL, NULL};
    ambi_status recorded = record_step(self, context, dictionary, desc, &code);
    ambi_kernel_release(code.correlate);
    ambi_kernel_release(code.project);
    ambi_kernel_release(code.extend);
    ambi_module_release(code.module);
    return recorded;
}

ambi_status pursuit_run(pursuit *self, ambi_buffer *signal, choice *chosen) {
    const uint32_t zero = 0;
    TRY(ambi_fill(self->queue, self->chosen, 0, &zero, sizeof zero, sizeof *chosen));
    TRY(ambi_copy(self->queue, self->residual, 0, signal, 0, self->size.length * sizeof(float)));
    for (uint32_t step = 0; step < self->size.steps; step++) TRY(ambi_graph_launch(self->queue, self->step));
    return ambi_read(self->queue, self->chosen, 0, chosen, sizeof *chosen);
}

void pursuit_close(pursuit *self) {
    ambi_graph_release(self->step);
    ambi_buffer_release(self->residual);
    ambi_buffer_release(self->correlations);
    ambi_buffer_release(self->best);
    ambi_buffer_release(self->basis);
    ambi_buffer_release(self->chosen);
}

/* ---- On the host ---- */

void pursuit_solve(const choice *chosen, pursuit_size size, float *weights) {
    memset(weights, 0, size.atoms * sizeof *weights);
    for (uint32_t j = size.steps; j-- > 0;) {
        float rest = chosen->signal_parts[j];
        for (uint32_t k = j + 1; k < size.steps; k++) rest -= chosen->triangle[k][j] * weights[chosen->atoms[k]];
        weights[chosen->atoms[j]] = rest / chosen->triangle[j][j];
    }
}

void pursuit_plant(pursuit_size size, float *dictionary, float *weights, float *signal) {
    uint64_t seed = RANDOM_SEED;
    float entry = 1 / sqrtf((float)size.length);
    for (size_t i = 0; i < (size_t)size.atoms * size.length; i++)
        dictionary[i] = random_fraction(&seed) < 0.5 ? entry : -entry;

    memset(weights, 0, size.atoms * sizeof *weights);
    memset(signal, 0, size.length * sizeof *signal);
    for (uint32_t planted = 0; planted < size.steps;) {
        size_t atom = (size_t)(random_fraction(&seed) * size.atoms);
        if (weights[atom] != 0) continue;
        weights[atom] = (float)(1 + 3 * random_fraction(&seed)) * (planted++ % 2 ? 1.0f : -1.0f);
        for (size_t i = 0; i < size.length; i++) signal[i] += weights[atom] * dictionary[atom * size.length + i];
    }
}
