/* The backend's objects, and what its files need from each other. Nothing outside this folder includes it. */
#ifndef AMBI_BACKENDS_LEVEL_ZERO_OBJECTS_H
#define AMBI_BACKENDS_LEVEL_ZERO_OBJECTS_H

#include "backends/backend.h"
#include "backends/level_zero/loader.h"
#include "base/os.h"

#include <stdatomic.h>

/* ---- Drivers ---- */

/* What Intel's drivers do not report, and only their build tells. */
enum {
    FIRST_BUILD_IN_ORDER = 32149,       /* 25.05. Older ones accept the in-order flag, and ignore it. */
    FIRST_BUILD_ORDERING_LISTS = 33276, /* 25.13. In older ones an appended list does not wait for earlier commands. */
    FIRST_BUILD_RECYCLING_PATTERNS = 34303, /* 25.27: zeCommandListHostSynchronize() frees the patterns of fills */
};

/* Intel reports every release as 1.3.BUILD. Another vendor's is 0. */
static inline uint32_t level_zero_build(uint32_t vendor_id, uint32_t driver_version) {
    return vendor_id == INTEL_VENDOR_ID ? driver_version & 0xffff : 0;
}

/* Up to these sizes, Intel's drivers for cards wait for the list and then copy on the CPU. */
enum { MAX_CPU_WRITE = 4 << 20, MAX_CPU_READ = 1 << 10 };

/* ---- Calls that threads may not make at once: see guards.c ---- */

/* ZE_CALL() for every append. */
#define ZE_APPEND(name, ...) (level_zero_append_begin(), level_zero_append_end(ZE_CALL(name, __VA_ARGS__)))
void level_zero_append_begin(void);
ambi_status level_zero_append_end(ambi_status status);

/* The second follows the first only if that succeeded. */
bool level_zero_stop_appends(void);
void level_zero_resume_appends(void);

/* Goes around a call in which the driver may copy to or from ordinary memory. */
#define TRANSFERRING(call) (level_zero_transfer_begin(), level_zero_transfer_end(call))
void level_zero_transfer_begin(void);
ambi_status level_zero_transfer_end(ambi_status status);

/* These go around the driver's waits, which must be short if there are other threads. The first may refuse. */
bool level_zero_poll_begin(void);
void level_zero_wait_begin(void);
ze_result_t level_zero_wait_end(ze_result_t result);
bool level_zero_has_other_threads(void);

/* ---- Contexts and memory ---- */

typedef enum { ENGINE_COMPUTE, ENGINE_COPY, ENGINE_COUNT } level_zero_engine;

typedef struct {
    uint32_t ordinal;
    uint32_t count; /* 0 if the device has no engine of this kind */
} engine_group;

/* Each has pools of its own. */
typedef enum { EVENT_ORDERING, EVENT_TIMING, EVENT_USE_COUNT } event_use;

typedef struct level_zero_event level_zero_event;

typedef struct {
    struct event_pool *pools; /* newest first */
    level_zero_event *idle;
} event_stock;

typedef enum { COPY_OF_BYTES, COPY_OF_VECTORS, FILL_OF_BYTES, FILL_OF_WORDS, COPY_KERNEL_KINDS } copy_kernel_kind;

typedef struct {
    backend_program *program;
    backend_kernel *kernel;
    backend_kernel_limits limits;
} level_zero_copy_kernel;

typedef struct {
    const backend_device *description;
    ze_device_handle_t device;
    ze_context_handle_t handle;
    ze_api_version_t api_version;
    uint64_t ordinary_allocation_limit;
    engine_group engines[ENGINE_COUNT];
    size_t max_fill_pattern;
    bool is_adopted;  /* `handle` is the application's */
    bool keeps_order; /* the driver honours the in-order flag */
    bool recycles_patterns;
    bool reads_on_cpu; /* it can be relied on to, up to MAX_CPU_READ */
    atomic_uint queues_created;
    atomic_bool has_large_mappable_memory; /* that needs the copy kernel, now or in the past */

    os_mutex event_lock; /* for `events` and every reset; never held while appending or blocking */
    event_stock events[EVENT_USE_COUNT];

    os_mutex copy_kernel_lock;
    level_zero_copy_kernel copy_kernels[COPY_KERNEL_KINDS]; /* each is built when it is first needed */
} level_zero_context;

typedef struct {
    char *pointer;
    ambi_memory_kind kind; /* as it was allocated, which may not be as it was asked for */
    bool is_window;
    bool needs_copy_kernel; /* its allocation is beyond the reach of the driver's own copying and filling kernels */
} level_zero_memory;

static inline char *pointer_to(const backend_place *place) {
    return (place->memory ? ((const level_zero_memory *)place->memory)->pointer : (char *)place->host) + place->offset;
}

static inline bool is_on_device(const backend_place *place) {
    return place->memory && ((const level_zero_memory *)place->memory)->kind == AMBI_MEMORY_DEVICE;
}

/* Describes the memory that `pointer` is in, as a window from there on. `whole` is 0 for ordinary host memory, and for
 * another device's. */
ambi_status level_zero_find_memory(level_zero_context *context, void *pointer, level_zero_memory *memory, void **start,
                                   size_t *whole);

/* ---- Events ---- */

struct level_zero_event {
    level_zero_context *context;
    ze_event_handle_t handle;
    event_use use;
    bool needs_reset;
    level_zero_event *next_signalled;  /* under the event lock: in a queue's `signalled`, until its next reset */
    level_zero_event **signalled_link; /* what points to it there; or NULL */
    level_zero_event *next; /* in the one list that holds it: idle, a queue's `unattached`, or a marker's `attached` */
    level_zero_event *attached;    /* internal events that are released along with this marker */
    level_zero_event *start;       /* holds the start time, if that is not this event's own */
    _Atomic uint64_t next_checkup; /* when polling should next look for a hang; 0 before the first poll */
};

/* The event is not signalled. */
ambi_status level_zero_event_take(level_zero_context *context, event_use use, level_zero_event **taken);

/* For an event that its owner keeps. */
ambi_status level_zero_event_reset(level_zero_event *event);

/* Takes NULL too. No command may still signal the event, or wait for it. */
void level_zero_event_release(level_zero_event *event);
void level_zero_event_release_all(level_zero_event *first);
void level_zero_event_pools_destroy(level_zero_context *context);

/* ---- Queues ---- */

enum { MAX_AWAITED = 4, MAX_HELD_READS = 8 };

/* See held_reads.c. They come after all that the queue's lists have. */
typedef struct {
    backend_copy reads[MAX_HELD_READS];
    uint32_t count;
    backend_event *fetched; /* a finish is waiting for this marker, to deliver just these reads; or NULL */
    backend_pinned pinned;  /* where they are fetched to; made when it is first needed */
    char few_bytes[MAX_CPU_READ];
} held_reads;

typedef struct {
    level_zero_context *context;
    ze_command_list_handle_t lists[ENGINE_COUNT]; /* the copy engine's is made when it is first needed */
    level_zero_engine engine;                     /* its list has the latest command, and follows all the others */
    uint32_t number;                              /* chooses among the engines of a group */
    bool is_adopted;                              /* the compute list is the application's */
    bool is_exposed;                              /* the application has that list, so nothing may be put off */
    bool is_recording;                            /* the compute list is a regular one */
    bool timing;
    bool keeps_order;

    bool is_idle;       /* all of its lists' commands are known to be done */
    bool needs_barrier; /* a command has been appended since the last barrier */
    bool needs_marker;  /* something has been appended since the last marker */
    bool ends_in_event; /* the first of `unattached` is signalled when all of its commands are done */
    bool is_draining;   /* a list is to signal `drained`, and no wait for that has succeeded */

    level_zero_event *unattached; /* internal events in flight, which will be attached to the next marker */
    level_zero_event *signalled[ENGINE_COUNT]; /* the events that each immediate list was told to signal */
    level_zero_event *passed[ENGINE_COUNT];    /* each was signalled once on that list, and is never reset */
    level_zero_event *drained;                 /* kept for level_zero_drain(); a recording has none */

    ze_event_handle_t awaited[MAX_AWAITED]; /* what the next command has to wait for: other queues, the other engine */
    uint32_t awaited_count;
    held_reads held;
    uint32_t kept_patterns;  /* of fills, which the compute list still holds */
    backend_memory *scratch; /* where host data waits for the copy kernel; made when it is first needed */
} level_zero_queue;

/* The list to append to. */
static inline ze_command_list_handle_t level_zero_list(const level_zero_queue *queue) {
    return queue->lists[queue->engine];
}

static inline bool level_zero_has_nothing_ahead(const level_zero_queue *queue) {
    return queue->is_idle && queue->awaited_count == 0;
}

/* The last two arguments of an append that waits for the queue's `awaited`. */
#define AWAITED(queue) (queue)->awaited_count, (queue)->awaited_count ? (queue)->awaited : NULL

/* A command is one or more appends that do not depend on each other, between these two calls. Begin makes
 * level_zero_list() a list of `engine` that has waited for all earlier commands. End follows it whatever happened, and
 * takes the outcome so far. `timed` is NULL in both, or is where the command's event goes. */
ambi_status level_zero_command_begin(level_zero_queue *queue, level_zero_engine engine, backend_event **timed);
ambi_status level_zero_command_end(level_zero_queue *queue, ambi_status status, backend_event **timed);

/* Waits and barriers are submissions of their own, which a command of one append can spare. Begun like this, it must
 * itself wait for `awaited`. */
ambi_status level_zero_single_command_begin(level_zero_queue *queue, level_zero_engine engine, backend_event **timed);

/* If it signals `event` and ends with the second call, the next marker or change of engine uses that event. */
ambi_status level_zero_command_event(level_zero_queue *queue, ze_event_handle_t *event);
ambi_status level_zero_command_end_signalling(level_zero_queue *queue, ambi_status status, backend_event **timed);

/* If `awaited` is empty, adds an event that is past by the time that level_zero_list() gets to its next command. */
ambi_status level_zero_await_something(level_zero_queue *queue);

/* events.c. The first is called before level_zero_list() is told to signal the event, and the second before the queue
 * lets go of a list whose commands are over. */
void level_zero_event_join_list(level_zero_event *event, level_zero_queue *queue);
void level_zero_events_leave_list(level_zero_queue *queue, level_zero_engine engine);

/* Makes a queue like `shape`, with a new compute list unless it has one. */
ambi_status level_zero_queue_open(level_zero_queue shape, backend_queue **created);

/* level_zero_copy() for a queue that holds no reads, and is not to hold this one. */
ambi_status level_zero_copy_now(level_zero_queue *queue, const backend_copy *copy, backend_event **timed);

/* held_reads.c. The first is offered each linear read from a card, and sets `is_held` if it takes it. The second queues
 * what is held. The third carries it out, once the lists are done, and allocates nothing. */
ambi_status level_zero_hold_read(level_zero_queue *queue, const backend_copy *read, bool *is_held);
ambi_status level_zero_issue_held_reads(level_zero_queue *queue);
ambi_status level_zero_drain_held_reads(level_zero_queue *queue);

/* Both take backend_memory objects of any size, and rows of at most 1 GiB. */
ambi_status level_zero_copy_by_kernel(level_zero_queue *queue, const backend_copy *copy);
ambi_status level_zero_fill_by_kernel(level_zero_queue *queue, backend_place to, size_t size, const char *pattern,
                                      size_t pattern_size);
void level_zero_copy_kernels_destroy(level_zero_context *context);

/* The entries of level_zero_backend. Each is a function level_zero_NAME(), whose prototype and meaning are in
 * backend.h. */
/* clang-format off */
#define LEVEL_ZERO_ENTRIES(X)                                                                                          \
    X(list_devices) X(context_create) X(context_destroy) X(allocate) X(window) X(memory_destroy) X(address) X(can_map) \
    X(pin) X(unpin) X(image_create) X(image_destroy) X(sampler_create) X(sampler_destroy) X(program_build)             \
    X(program_save) X(program_destroy) X(kernel_create) X(kernel_destroy) X(set_argument) X(queue_create)              \
    X(queue_destroy) X(launch) X(copy) X(fill) X(image_copy) X(map) X(wait) X(add_marker) X(drain)                     \
    X(note_idle) X(fetch_reads) X(deliver_reads) X(event_wait) X(event_poll) X(event_times) X(event_destroy)           \
    X(recording_create) X(recording_name_launch) X(recording_set_value) X(recording_close) X(replay)                   \
    X(context_expose) X(memory_expose) X(queue_expose) X(queue_adopt) X(memory_adopt) X(free_memory)
/* clang-format on */

#define DECLARE(name) __typeof__(*level_zero_backend.name) level_zero_##name;
LEVEL_ZERO_ENTRIES(DECLARE)
#undef DECLARE

#endif
