/* What the stand-in's files need from each other. One lock guards everything, and every function here expects it. */
#ifndef AMBI_TESTS_FAKES_I915_I915_H
#define AMBI_TESTS_FAKES_I915_I915_H

#include "base/error.h"
#include "base/numbers.h"
#include "tests/fakes/i915/control.h"

#include <errno.h>
#include <libdrm/i915_drm.h>

/* ---- device_file.c ---- */

extern int device_file; /* holds the bytes of every object, so that the driver's mmap() needs no stand-in */
extern i915_counts counts;

_Noreturn void stop(const char *format, ...) PRINTF_LIKE(1);
void *allocate_zeroed(size_t size);
uint64_t nanoseconds(void);

void lock(void);
void unlock(void);

/* Drops the lock until announce_change() or the deadline; false at the deadline. */
#define NEVER UINT64_MAX
bool await_change(uint64_t deadline);
void announce_change(void);

static inline void *pointer_from(uint64_t number) {
    return (void *)(uintptr_t)number; /* NOLINT(performance-no-int-to-ptr): the kernel's structs hold them so */
}

/* ---- Requests. Each returns 0 or an errno ---- */

/* models.c */
void choose_model(void);
uint64_t address_mask(void);
uint64_t ticks(void);
int get_version(struct drm_version *version);
int get_parameter(struct drm_i915_getparam *request);
int get_context_parameter(struct drm_i915_gem_context_param *request);
int query(struct drm_i915_query *request);

/* objects.c */
int create_object(uint64_t size, uint32_t *handle);
int wrap_memory(struct drm_i915_gem_userptr *request);
int get_map_offset(struct drm_i915_gem_mmap_offset *request);
int wait_for_object(struct drm_i915_gem_wait *request);
int close_object(const struct drm_gem_close *request);

/* rings.c */
int create_context(uint32_t *id);
int submit(const struct drm_i915_gem_execbuffer2 *request);

/* ---- Objects and submissions ---- */

typedef struct {
    char *bytes;
    uint64_t size;
    uint64_t address;     /* on the GPU; 0 until a submission names it */
    uint64_t file_offset; /* 0 if it wraps the program's memory */
    unsigned submissions; /* that name it and have not finished */
    bool is_closed;
} object;

/* Puts it at `address` for a submission. NULL if there is no such handle. */
object *object_take(uint32_t handle, uint64_t address);
void object_give_back(object *self);

/* An object stays where the last submission put it, and Intel's 22.43 relies on that. NULL if none is there. */
object *object_at(uint64_t address);

static inline bool object_covers(const object *self, uint64_t address) {
    return self && self->address && address - self->address < self->size;
}

typedef struct submission {
    struct submission *next;
    uint64_t start;
    uint32_t count;
    object *objects[];
} submission;

/* commands.c. It drops the lock while a command waits. */
void run_commands(const submission *work);

#endif
