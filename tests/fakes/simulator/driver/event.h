/* Events. A fence is one too: host-visible, with host scope, and signalled after all earlier work of its queue. */
#ifndef AMBI_SIM_EVENT_H
#define AMBI_SIM_EVENT_H

#include "object.h"

typedef struct sim_task sim_task;
typedef struct sim_stream sim_stream;

typedef struct {
    sim_object object;
    uint32_t index;
    uint32_t device_mask;
    ze_event_pool_flags_t pool_flags;
    ze_event_scope_flags_t signal_scope;

    /* The first of these to happen holds for the event's life. */
    bool is_counter; /* an in-order immediate list has signalled it */
    bool is_plain;   /* a regular list has named it */

    sim_object *last_list; /* retained: the immediate list that is to signal it, until a host wait or a reset */

    bool is_signalled;
    uint32_t polls_left; /* that will still be answered without running anything */
    size_t queued_signals, queued_resets;
    sim_stream *next_signaller; /* while there are queued signals */

    /* Of the command that signalled it; zero if the host did. */
    sim_task *signaller;
    const void *signalling_owner; /* the handle of its queue or immediate list */
    const sim_device *signalling_device;
    bool leaves_writes_cached; /* the host cannot see all that was written for it before the signal */

    ze_kernel_timestamp_data_t timestamps;
} sim_event;

/* Stamps an event from a timestamp pool. */
void event_set_duration(sim_event *event, uint64_t start_nanoseconds, uint64_t end_nanoseconds);

/* An append to an immediate list names the event as its signal. */
void event_remember_list(sim_event *event, sim_object *list);

/* Back to the state of a new event. */
void event_clear(sim_event *event);

/* What events and fences do alike. */
ze_result_t event_host_wait(sim_event *event, uint64_t timeout);
ze_result_t event_host_reset(sim_event *event);

#endif
