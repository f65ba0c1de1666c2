/* Runs kernels that have a stray access planted in them, through Ambi with and without checks of bounds. */
#ifndef AMBI_TESTS_STRESS_GENERATOR_STRAYS_H
#define AMBI_TESTS_STRESS_GENERATOR_STRAYS_H

#include "tests/stress/generator/producer.h"

#include <ambi/ambi.h>

typedef struct {
    ambi_context *context;
    ambi_queue *queue;
    ambi_module *module;
} stray_side;

typedef struct {
    stray_side plain, checked;
} stray_rig;

/* Each exits if a call fails that should not. Opening gives the device's name. */
const char *strays_open(stray_rig *self);
void strays_load(stray_rig *self, const produced_module *module);
void strays_close(stray_rig *self);

/* NULL if all is right, and otherwise what is wrong, which lasts until the next call. */
const char *strays_try(const stray_rig *self, uint32_t seed);

#endif
