/* What all Level Zero objects share: a handle, an owner and a lifetime.
 *
 * A handle is a serial number and is never given out twice, so a stale one is always recognised. The structure behind
 * it outlives the destroy call for as long as something, such as a recorded command, refers to it.
 */
#ifndef AMBI_SIM_OBJECT_H
#define AMBI_SIM_OBJECT_H

#include "call.h"
#include "support.h"
#include "tests/fakes/simulator/control.h"

#include <uthash.h>

typedef struct sim_context sim_context;
typedef struct sim_device sim_device;

/* The first member of every object. */
struct sim_object {
    ambi_sim_kind kind;
    void *handle;
    const char *created_in;
    sim_context *context;     /* NULL for a build log */
    const sim_device *device; /* the only one that may use it; NULL if any may */
    sim_object *parent;       /* must be destroyed later than this one */
    size_t children;
    size_t references;
    size_t in_flight; /* submitted commands that use it and that the host has not seen finish, and waiting threads */
    bool is_destroyed;

    const char *claimed_in; /* see call_claim() */
    uint64_t creating_thread;
    uint64_t shared_calls; /* since another thread first claimed it */

    UT_hash_handle hh;
};

extern ambi_sim_counts counts;

/* Returns `size` zeroed bytes that start with a sim_object. It inherits the parent's context. */
void *object_create(ambi_sim_kind kind, size_t size, sim_object *parent, const sim_device *device);

/* The live object behind a handle; anything else is a breach. */
void *object_find(ambi_sim_kind kind, const void *handle);

/* object_find() with call_claim(). */
void *object_claim(ambi_sim_kind kind, const void *handle);

/* Ends the handle of a claimed object, which must be idle and childless. The structure lasts until the call returns. */
void object_destroy(sim_object *object);

sim_object *object_retain(sim_object *object);
void object_release(sim_object *object);

/* `action` is what the program is doing to it: "destroyed", "reset". */
void object_require_idle(const sim_object *object, sim_rule rule, const char *action);

/* A command for `device` in `context` is about to use the object. */
void object_require_usable(const sim_object *object, const sim_context *context, const sim_device *device);

const char *object_noun(const sim_object *object);
void object_require_none_live(void);

#endif
