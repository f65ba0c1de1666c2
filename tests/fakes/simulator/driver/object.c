/* The table of live objects. */
#include "object.h"

#include <stdio.h>

/* Far above any address, so that a handle that is used as a pointer faults. */
#define HANDLE_BASE ((uintptr_t)0x5133 << 48)

static const char *const nouns[AMBI_SIM_KIND_COUNT] = {
    [AMBI_SIM_CONTEXT] = "context",       [AMBI_SIM_QUEUE] = "command queue",   [AMBI_SIM_LIST] = "command list",
    [AMBI_SIM_FENCE] = "fence",           [AMBI_SIM_EVENT_POOL] = "event pool", [AMBI_SIM_EVENT] = "event",
    [AMBI_SIM_ALLOCATION] = "allocation", [AMBI_SIM_IMAGE] = "image",           [AMBI_SIM_SAMPLER] = "sampler",
    [AMBI_SIM_MODULE] = "module",         [AMBI_SIM_BUILD_LOG] = "build log",   [AMBI_SIM_KERNEL] = "kernel",
};

ambi_sim_counts counts;
static sim_object *live_objects;
static uintptr_t last_handle = HANDLE_BASE;

const char *object_noun(const sim_object *object) {
    return nouns[object->kind];
}

void *object_create(ambi_sim_kind kind, size_t size, sim_object *parent, const sim_device *device) {
    sim_object *object = allocate_zeroed(size);
    last_handle += sizeof(void *);
    *object = (sim_object){
        .kind = kind,
        .handle = (void *)last_handle,
        .created_in = call_name(),
        .context = parent ? parent->context : NULL,
        .device = device,
        .parent = parent,
        .references = 1,
        .creating_thread = call_thread(),
    };
    if (parent) parent->children++;
    HASH_ADD_PTR(live_objects, handle, object);
    counts.live[kind]++;
    counts.created[kind]++;
    return object;
}

void *object_find(ambi_sim_kind kind, const void *handle) {
    sim_object *object;
    HASH_FIND_PTR(live_objects, &handle, object);
    bool was_given_out = (uintptr_t)handle > HANDLE_BASE && (uintptr_t)handle <= last_handle;
    REQUIRE(object, RULE_HANDLE, "the %s handle %p %s", nouns[kind], handle,
            was_given_out ? "has been destroyed" : "never came from this driver");
    REQUIRE(object->kind == kind, RULE_HANDLE, "expected a handle of type %s, not %s", nouns[kind],
            object_noun(object));
    return object;
}

void *object_claim(ambi_sim_kind kind, const void *handle) {
    sim_object *object = object_find(kind, handle);
    call_claim(object);
    return object;
}

sim_object *object_retain(sim_object *object) {
    object->references++;
    return object;
}

void object_release(sim_object *object) {
    if (object && --object->references == 0) free(object);
}

void object_require_idle(const sim_object *object, sim_rule rule, const char *action) {
    REQUIRE(object->in_flight == 0, rule,
            "the %s from ze%s is %s, but the host has not seen the end of %zu commands or waits that use it",
            object_noun(object), object->created_in, action, object->in_flight);
}

void object_require_usable(const sim_object *object, const sim_context *context, const sim_device *device) {
    REQUIRE(!object->is_destroyed, RULE_LIFETIME, "a command uses the %s from ze%s, which no longer exists",
            object_noun(object), object->created_in);
    REQUIRE(object->context == context, RULE_OWNERSHIP, "the %s belongs to another context", object_noun(object));
    REQUIRE(!object->device || object->device == device, RULE_OWNERSHIP, "the %s belongs to another device",
            object_noun(object));
}

static void require_childless(const sim_object *object) {
    if (object->children == 0) return;
    for (const sim_object *child = live_objects; child; child = child->hh.next) {
        REQUIRE(child->parent != object, RULE_LEAK, "the %s is destroyed before its %s from ze%s (%zu children in all)",
                object_noun(object), object_noun(child), child->created_in, object->children);
    }
}

void object_destroy(sim_object *object) {
    object_require_idle(object, RULE_LIFETIME, "destroyed");
    require_childless(object);
    if (object->parent) object->parent->children--;
    HASH_DEL(live_objects, object);
    counts.live[object->kind]--;
    object->is_destroyed = true;
    object->references--; /* never the last: the claim holds another */
}

void object_require_none_live(void) {
    char list[512];
    int length = 0;
    for (ambi_sim_kind kind = 0; kind < AMBI_SIM_KIND_COUNT; kind++) {
        if (counts.live[kind] == 0) continue;
        length += snprintf(list + length, sizeof list - (size_t)length, "%s%s: %ju", length ? ", " : "", nouns[kind],
                           counts.live[kind]);
    }
    REQUIRE(length == 0, RULE_LEAK, "objects are still alive (%s); if that is meant, set AMBI_SIM_LEAKS=allow", list);
}
