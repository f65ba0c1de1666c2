#include "tests/stress/faults/fault.h"

#include "tests/backends/level_zero/simulator.h"
#include "tests/fakes/opencl/saboteur.h"
#include "tests/support/allocator.h"
#include "tests/support/tour/scene.h"

bool driver_is_opencl(void) {
    return getenv("OPENCL_LAYERS");
}

static const saboteur_controls *saboteur(void) {
    const saboteur_controls *controls = dlsym(dlopen(SABOTEUR, RTLD_NOW), "saboteur_control");
    REQUIRE_THAT(controls);
    return controls;
}

void fault_arm(fault kind, uint64_t nth) {
    static const ambi_sim_failure simulated[] = {
        [FAULT_CALL] = AMBI_SIM_FAIL_ANY, [FAULT_FULL] = AMBI_SIM_FAIL_OOM, [FAULT_LOSS] = AMBI_SIM_FAIL_LOST};
    if (kind == FAULT_ALLOCATION || kind == FAULT_FAMINE)
        fail_library_allocation(nth, kind == FAULT_FAMINE);
    else if (driver_is_opencl())
        saboteur()->fail(nth, kind == FAULT_LOSS);
    else
        simulator()->fail(simulated[kind], nth);
}

bool fault_is_armed(fault kind) {
    if (kind == FAULT_ALLOCATION || kind == FAULT_FAMINE) return allocation_failure_is_pending();
    return driver_is_opencl() ? saboteur()->is_armed() : simulator()->is_armed();
}

void driver_check_leaks(void) {
    if (driver_is_opencl())
        REQUIRE_THAT(saboteur()->live_objects() == 0);
    else
        simulator()->check_leaks();
}
