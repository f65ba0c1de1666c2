/* Counts down the calls that can have the armed failure. */
#include "failure.h"

#include <string.h>

static ambi_sim_failure armed_failure;
static uint64_t calls_until_failure;

void failure_arm(ambi_sim_failure failure, uint64_t nth) {
    armed_failure = nth > 0 ? failure : AMBI_SIM_FAIL_NEVER;
    calls_until_failure = nth;
}

bool failure_is_armed(void) {
    return armed_failure != AMBI_SIM_FAIL_NEVER;
}

static bool count_down(void) {
    if (--calls_until_failure > 0) return false;
    armed_failure = AMBI_SIM_FAIL_NEVER;
    return true;
}

bool failure_refuses(const char *name) {
    return armed_failure == AMBI_SIM_FAIL_ANY && !strstr(name, "Destroy") && !strstr(name, "Free") && count_down();
}

ambi_sim_failure failure_of_this_call(bool needs_memory) {
    ambi_sim_failure failure = armed_failure;
    bool can_happen = failure == AMBI_SIM_FAIL_LOST || failure == AMBI_SIM_FAIL_HANG ||
                      (failure == AMBI_SIM_FAIL_OOM && needs_memory);
    return can_happen && count_down() ? failure : AMBI_SIM_FAIL_NEVER;
}
