/* The AMBI_SIM_ environment variables. README.md describes each. */
#ifndef AMBI_SIM_SETTINGS_H
#define AMBI_SIM_SETTINGS_H

#include "tests/fakes/simulator/control.h"

typedef struct {
    uint64_t seed;
    bool is_discrete;
    uint32_t driver_version;
    uint32_t device_id;     /* 0: the profile's own */
    bool is_recent_driver;  /* else it has the habits of Intel's driver 22.43 */
    bool is_current_driver; /* it is recent, and has those of 26.27 too */
    bool drops_barriers;
    bool allows_leaks;
    uint64_t memory_bytes; /* of each device */
    uint64_t deadlock_nanoseconds;
    ambi_sim_failure failure;
    uint64_t failing_call;
} sim_settings;

/* Written once, by zeInit. */
extern sim_settings settings;

sim_settings settings_from_environment(void);

#endif
