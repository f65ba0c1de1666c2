/* The controls of the simulator that the loader has been told to load. */
#ifndef AMBI_TESTS_BACKENDS_LEVEL_ZERO_SIMULATOR_H
#define AMBI_TESTS_BACKENDS_LEVEL_ZERO_SIMULATOR_H

#include "tests/fakes/simulator/control.h"

#include <dlfcn.h>
#include <stdlib.h>

static inline const ambi_sim_controls *simulator(void) {
    void *library = dlopen(AMBI_SIMULATOR, RTLD_NOW);
    const ambi_sim_controls *controls = library ? dlsym(library, "ambi_sim_control") : NULL;
    if (!controls) abort();
    return controls;
}

#endif
