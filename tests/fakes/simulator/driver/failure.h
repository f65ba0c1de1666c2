/* The one failure that AMBI_SIM_FAIL or a test has armed. */
#ifndef AMBI_SIM_FAILURE_H
#define AMBI_SIM_FAILURE_H

#include "tests/fakes/simulator/control.h"

void failure_arm(ambi_sim_failure failure, uint64_t nth);
bool failure_is_armed(void);

/* Whether AMBI_SIM_FAIL_ANY strikes the call that is starting. */
bool failure_refuses(const char *name);

/* Which other failure strikes a call that needs memory, or else a blocking wait. */
ambi_sim_failure failure_of_this_call(bool needs_memory);

#endif
