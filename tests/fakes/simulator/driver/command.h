/* One recorded command. Only a mutable one changes once it is appended. It may be submitted many times. */
#ifndef AMBI_SIM_COMMAND_H
#define AMBI_SIM_COMMAND_H

#include "allocation.h"
#include "event.h"

typedef struct {
    const char *start;
    size_t size;
} sim_span;

static inline bool spans_overlap(sim_span a, sim_span b) {
    uintptr_t a_start = (uintptr_t)a.start, b_start = (uintptr_t)b.start;
    return a.size > 0 && b.size > 0 && a_start < b_start + b.size && b_start < a_start + a.size;
}

typedef struct sim_command sim_command;

struct sim_command {
    const char *appended_in;
    sim_context *context;
    const sim_device *device;
    size_t references;

    void (*execute)(const sim_command *command); /* NULL if it only synchronises */
    void *operands;                              /* for `execute`: one block, which the command frees */

    sim_event **waits;
    uint32_t wait_count;
    sim_event *signals;
    sim_event *resets;
    bool follows_earlier; /* it starts only when all earlier commands have finished */
    bool holds_later;     /* no later command starts until it has finished */
    bool is_mutable;
    bool has_duration; /* else its event's timestamps are undefined */

    sim_object **uses; /* all that must exist while it runs, retained */
    size_t use_count;

    sim_span reads, writes; /* bytes that it is certain to touch; a kernel's are not known */
    bool reads_pageable, writes_pageable;
    bool writes_for_host; /* it may write memory that the host can read */
};

/* The last three parameters of most append calls. */
typedef struct {
    ze_event_handle_t signal;
    uint32_t wait_count;
    const ze_event_handle_t *waits;
} sim_dependencies;

sim_command *command_create(sim_context *context, const sim_device *device, sim_dependencies dependencies);
void command_release(sim_command *command);

/* Notes that the command needs the object, which must belong to its context and device. */
void command_use(sim_command *command, sim_object *object);
sim_event *command_use_event(sim_command *command, ze_event_handle_t handle);

/* The same for one side of a copy, which may also be pageable memory. Returns true if it is. */
bool command_use_memory(sim_command *command, const void *address, size_t size, bool writes);

void command_execute(const sim_command *command);

#endif
