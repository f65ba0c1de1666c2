/* Contexts, and how they hang and are lost. */
#ifndef AMBI_SIM_CONTEXT_H
#define AMBI_SIM_CONTEXT_H

#include "object.h"

typedef enum {
    CONTEXT_HEALTHY,
    CONTEXT_HUNG, /* its work no longer runs, and only a blocking wait will say so */
    CONTEXT_LOST,
} sim_health;

struct sim_context {
    sim_object object;
    sim_health health;
    sim_context *prev, *next;
};

/* Every call that needs memory asks here before it changes anything, and returns any error as its own: DEVICE_LOST,
 * or `out_of_memory`. A blocking wait asks too, and passes ZE_RESULT_SUCCESS. */
ze_result_t context_admit(sim_context *context, ze_result_t out_of_memory);

/* A blocking wait has run into a hang. */
void context_detect_hang(void);
bool context_any_lost(void);

#endif
