/* What a backend provides: mechanism only. The runtime decides, and checks every argument before it gets here.
 *
 * The runtime promises that:
 * - nothing is destroyed while queued work uses it; that includes an event that a queue still waits for. Once a call
 *   has returned AMBI_ERROR_DEVICE_LOST, all work counts as finished;
 * - one thread at a time uses a queue or a kernel, and it holds the kernel from set_argument() through launch().
 *   Everything else may be called from any number of threads;
 * - sizes are not 0, ranges lie inside their memory and do not overlap, and groups divide the global size.
 *
 * A backend reports a failure with fail(), and leaves nothing behind. Entries marked optional may be NULL.
 */
#ifndef AMBI_BACKENDS_BACKEND_H
#define AMBI_BACKENDS_BACKEND_H

#include "base/error.h"
#include "base/numbers.h"
#include "base/vendors.h"
#include "spirv/drivers/compilers.h"
#include "spirv/spirv.h"

#include <ambi/ambi.h>

/* Each backend casts these to types of its own. */
typedef struct backend_context backend_context;
typedef struct backend_event backend_event;
typedef struct backend_image backend_image;
typedef struct backend_kernel backend_kernel;
typedef struct backend_memory backend_memory;
typedef struct backend_program backend_program;
typedef struct backend_queue backend_queue;
typedef struct backend_sampler backend_sampler;

/* The host memory that the driver of a CPU device needs for itself, most of it to compile. */
enum { CPU_DRIVER_ROOM = 256 << 20 };

/* How memory comes by an address that outlasts a launch, in a backend without address(). */
typedef enum {
    ADDRESSING_NONE,
    ADDRESSING_PROBE,     /* every buffer stays where it is, and a kernel can report the place */
    ADDRESSING_SVM,       /* allocations are shared virtual memory, which is mapped at the address that kernels see */
    ADDRESSING_EXTENSION, /* cl_ext_buffer_device_address */
} backend_addressing;

typedef struct {
    bool is_known;
    uint32_t domain, bus, device, function;
} backend_pci_address;

typedef struct {
    void *driver; /* cl_platform_id or ze_driver_handle_t */
    void *handle; /* cl_device_id or ze_device_handle_t */
    char name[256];
    char vendor[128];
    char platform[128];
    char driver_version[128];
    char compiler_version[128]; /* empty unless the compiler can change while the driver's version stays */
    ambi_device_type type;
    uint32_t vendor_id;
    uint32_t model_id; /* tells apart devices of one name whose binaries differ; 0 if unknown */
    uint8_t uuid[16];  /* zeros if unknown */
    backend_pci_address pci;
    uint32_t sub_group_sizes; /* the OR of the hardware's */
    bool tells_free_memory;
    bool shares_host_memory;
    bool reads_sources_early;     /* copy() may read host memory before earlier commands are done */
    bool copies_only_rows;        /* between two windows, copy() takes one row at a time */
    bool keeps_addresses;         /* an address that map() gave for allocate() or wrap() stays good after unmap() */
    bool has_recordings;          /* recording_create() may be used */
    bool has_mutable_recordings;  /* and with `is_mutable` */
    bool fails_on_large_builds;   /* a module too large to build whole at once stays in one build for each kernel */
    bool lacks_windows;           /* window() is not to be used, so every buffer is an allocation of its own */
    bool checks_allocations;      /* it reports accesses outside an allocation, which sharing one would hide */
    bool lacks_pinning;           /* what pin() gives is no faster to copy than other memory */
    bool expects_ragged_groups;   /* the backend's own: the compiler must be told that groups divide the range */
    bool needs_one_queue;         /* the backend's own: a context's queues are all the same queue of the driver */
    bool needs_allocations_named; /* a kernel that follows pointers needs name_allocations() */
    bool orders_by_arguments;     /* commands with no argument in common may overlap, unless barrier() parts them */
    backend_addressing addressing;
    uint32_t compute_units;
    uint64_t memory_size;
    uint64_t max_allocation; /* with every means that the backend has */
    uint64_t local_memory_size;
    uint64_t max_constant_size; /* of a buffer passed as a constant pointer */
    size_t max_parameter_size;  /* of all of a kernel's parameters */
    size_t alignment;           /* a power of two that divides the offset of every window */
    size_t window_gap;          /* the backend's own: bytes that it leaves free before an allocation's first window */
    size_t max_windows;         /* window() is slow for an allocation that has more than this; 0 if it never is */
    size_t max_group_extent[3];
    size_t max_group_count[3];
    size_t max_global_offset;
    size_t max_global_size;  /* along one axis; 0 if only the number of groups limits it */
    size_t max_visible_size; /* beyond this, along one axis, a kernel gets a wrong get_global_size() */
    size_t max_image_2d;     /* pixels along any side */
    size_t max_image_3d;
    double nanoseconds_per_tick; /* 0 if the device has no timer */
    uint64_t tick_mask;          /* the valid bits of event_times() */
    spirv_target target;
} backend_device;

/* One side of a copy. */
typedef struct {
    backend_memory *memory; /* NULL: host memory */
    void *host;
    size_t offset;    /* from the start of either */
    size_t row_pitch; /* never 0, and divides slice_pitch */
    size_t slice_pitch;
} backend_place;

typedef struct {
    backend_place to;
    backend_place from;
    ambi_extent extent; /* one row for a linear copy */
    bool is_awaited;    /* a hint: the caller waits for it next, so nothing is gained by overlapping it */
} backend_copy;

static inline bool extent_is_linear(ambi_extent extent) {
    return extent.rows == 1 && extent.slices == 1;
}

static inline size_t extent_bytes(ambi_extent extent) {
    return extent.row_size * extent.rows * extent.slices;
}

/* From the first byte of a box that is not empty to its last. */
static inline size_t extent_span(ambi_extent extent, size_t row_pitch, size_t slice_pitch) {
    return (extent.slices - 1) * slice_pitch + (extent.rows - 1) * row_pitch + extent.row_size;
}

/* Pinned host memory, which the host may touch at any time outside a copy. Copies take `host` as host memory. */
typedef struct {
    void *host;
    void *handle;
} backend_pinned;

/* The memory that adopted memory was made from, to find overlaps where there are no addresses. Zeros if none. */
typedef struct {
    const backend_memory *whole; /* it is the part of this from `offset` on */
    size_t offset;
    void *host; /* it uses the host's memory from this address on */
} backend_origin;

/* An application's own memory. */
typedef struct {
    backend_memory *memory;
    ambi_memory_kind kind;
    size_t size;
    size_t allocation_size;
    backend_origin origin;
} backend_adopted;

typedef struct {
    ambi_arg_kind kind; /* never AMBI_ARG_STRUCT: that is a value too */
    size_t size;        /* of a value or of local memory */
    size_t offset;      /* into a buffer; 0 unless the backend has address() */
    const void *object; /* the value's bytes, or a backend_memory (NULL for a null pointer), _image or _sampler */
} backend_argument;

/* Entries past `dimensions` are 1, and 0 in `offset`. */
typedef struct {
    uint32_t dimensions;
    size_t global[3];
    size_t group[3];
    size_t offset[3];
} backend_grid;

typedef enum { BACKEND_CODE_SPIRV, BACKEND_CODE_OPENCL_C, BACKEND_CODE_BINARY } backend_code_format;

typedef struct {
    backend_code_format format;
    const void *bytes;
    size_t size;
    const char *options; /* from spirv/ */
    bool large_buffers;  /* its kernels may get pointers into allocations over 4 GiB */
} backend_code;

typedef struct {
    size_t max_group_size;
    size_t group_size_multiple; /* the width of the hardware's own groups */
    size_t local_memory_size;   /* without local arguments */
    size_t private_memory_size;
    uint32_t sub_group_size; /* 0 if it is not fixed when the kernel is built */
} backend_kernel_limits;

typedef struct {
    ambi_backend id;
    const char *name;
    bool takes_opencl_c;
    bool provides_work_dim;         /* the driver gives kernels backend_grid.dimensions as get_work_dim() */
    bool takes_pitched_host_memory; /* otherwise only pinned host memory has gaps between rows */
    bool builds_for_large_buffers;  /* backend_code.large_buffers makes a difference */
    bool keeps_contexts_apart;      /* a mapping of one context is not host memory to another's copy() */
    bool has_one_thread_queues;     /* the driver's queues are for one thread at a time, the application's included */

    /* Optional. Names the tool, if any, that the process runs under and that offers its device through this backend. */
    const char *(*find_tool)(void);
    /* Loads the loader and lists every device, once in a process; the list is never freed. A missing loader or an
     * empty list is AMBI_ERROR_NO_DEVICE, with the reason and the remedy. */
    ambi_status (*list_devices)(backend_device **devices, uint32_t *count);
    ambi_status (*free_memory)(const backend_device *device, uint64_t *size); /* only if the device tells_free_memory */
    /* `native` is NULL, or the application's own context. */
    ambi_status (*context_create)(const backend_device *device, void *native, backend_context **context);
    void (*context_destroy)(backend_context *context);

    /* ---- Memory ---- */

    /* Commits the memory, so that running out shows here. It is aligned to backend_device.alignment. */
    ambi_status (*allocate)(backend_context *context, ambi_memory_kind kind, size_t size, backend_memory **memory);
    /* A handle for a part of an allocation, which it does not outlive. Two queues may use two windows at once. */
    ambi_status (*window)(backend_context *context, backend_memory *allocation, size_t offset, size_t size,
                          backend_memory **window);
    /* Optional; called only for a device that shares host memory. Uses the caller's memory in place. */
    ambi_status (*wrap)(backend_context *context, void *host, size_t size, backend_memory **memory);
    /* The first takes what allocate() made, and the second what window(), wrap() or memory_adopt() did. */
    void (*deallocate)(backend_context *context, backend_memory *allocation);
    void (*memory_destroy)(backend_context *context, backend_memory *memory);
    /* Optional. A backend that has it takes offsets in set_argument(); the others' kernels get hidden parameters. */
    uint64_t (*address)(const backend_memory *memory);
    /* In place of address(), for a device with `addressing`. It may be slow, but waits for no queue of the runtime's.
     * Memory that has no address is AMBI_ERROR_UNSUPPORTED. */
    ambi_status (*find_address)(backend_context *context, backend_memory *memory, uint64_t *address);
    bool (*can_map)(const backend_context *context, ambi_memory_kind kind);
    ambi_status (*pin)(backend_context *context, size_t size, backend_pinned *pinned);
    void (*unpin)(backend_context *context, backend_pinned pinned);

    /* `desc` is complete: `channels` is not 0. */
    ambi_status (*image_create)(backend_context *context, const ambi_image_desc *desc, backend_image **image);
    void (*image_destroy)(backend_context *context, backend_image *image);
    ambi_status (*sampler_create)(backend_context *context, const ambi_sampler_desc *desc, backend_sampler **sampler);
    void (*sampler_destroy)(backend_context *context, backend_sampler *sampler);

    /* ---- Code ---- */

    /* A refusal is AMBI_ERROR_BUILD_FAILED with the driver's log. SPIR-V has been checked, and binaries are whole. */
    ambi_status (*program_build)(backend_context *context, const backend_code *code, backend_program **program);
    /* For BACKEND_CODE_BINARY. The caller frees `bytes`. */
    ambi_status (*program_save)(backend_context *context, backend_program *program, void **bytes, size_t *size);
    void (*program_destroy)(backend_context *context, backend_program *program);
    /* `signature` says whether it follows pointers or prints; NULL if it does neither, or will never be launched. */
    ambi_status (*kernel_create)(backend_context *context, backend_program *program, const char *name,
                                 const spirv_kernel *signature, backend_kernel **kernel, backend_kernel_limits *limits);
    void (*kernel_destroy)(backend_context *context, backend_kernel *kernel);
    /* An argument stays until it is set again, and the runtime sets only those that changed. */
    ambi_status (*set_argument)(backend_kernel *kernel, uint32_t index, const backend_argument *argument);
    /* Optional. An address in each allocation that the kernel's later launches may reach. */
    ambi_status (*name_allocations)(backend_context *context, backend_kernel *kernel, const uint64_t *addresses,
                                    size_t count);

    /* ---- Queues: in order, so each command sees everything that earlier ones wrote ---- */

    /* With `timing`, its events have times. */
    ambi_status (*queue_create)(backend_context *context, bool timing, backend_queue **queue);
    /* Also takes a recording. */
    void (*queue_destroy)(backend_queue *queue);

    /* Each of these only queues its command. `timed` is NULL, or takes an event for that command's own times. */
    ambi_status (*launch)(backend_queue *queue, backend_kernel *kernel, const backend_grid *grid,
                          backend_event **timed);
    ambi_status (*copy)(backend_queue *queue, const backend_copy *copy, backend_event **timed);
    /* `pattern_size` is a power of two up to 128 that divides `size`, and `offset` added to any address() of the
     * memory. The pattern is not kept. */
    ambi_status (*fill)(backend_queue *queue, backend_memory *memory, size_t offset, size_t size, const void *pattern,
                        size_t pattern_size, backend_event **timed);
    /* `pixels` is ordinary host memory with no gaps, aligned to the size of a pixel. */
    ambi_status (*image_copy)(backend_queue *queue, backend_image *image, const ambi_image_region *region, void *pixels,
                              bool to_image);
    /* The address is good once a later add_marker() is done. */
    ambi_status (*map)(backend_queue *queue, backend_memory *memory, size_t offset, size_t size, ambi_access access,
                       void **address);
    /* Optional. */
    ambi_status (*unmap)(backend_queue *queue, backend_memory *memory, void *address);
    /* Holds back later commands until `event`, a marker of another queue or a host event, is done. */
    ambi_status (*wait)(backend_queue *queue, backend_event *event);
    /* Optional. Holds back later commands until the earlier ones are done. */
    ambi_status (*barrier)(backend_queue *queue);

    /* Flushes, and makes an event that is done when all earlier commands are, and the host and other queues can see
     * what they wrote. The runtime adds one to a busy queue at least every few thousand commands. */
    ambi_status (*add_marker)(backend_queue *queue, backend_event **event);
    /* Returns when all of the queue's commands are done. It allocates nothing, so that it works when add_marker()
     * cannot. */
    ambi_status (*drain)(backend_queue *queue);

    /* Optional. Says that all of the queue's commands are known to be done, so that the next need not follow them. */
    void (*note_idle)(backend_queue *queue);

    /* Optional, for a backend that holds reads back until the queue's next call, in case that is a finish. Then it may
     * set `fetched` to an event. The runtime waits for that, lets other threads use the queue meanwhile, and destroys
     * it after deliver_reads(). That sets `is_finished` if none did, and all of the queue's commands are done. */
    ambi_status (*fetch_reads)(backend_queue *queue, backend_event **fetched);
    ambi_status (*deliver_reads)(backend_queue *queue, backend_event *fetched, bool *is_finished);

    /* Optional, where they beat add_marker() and event_wait(). flush() and finish() may run beside the queue's other
     * calls.
     */
    ambi_status (*flush)(backend_queue *queue);
    ambi_status (*finish)(backend_queue *queue);
    ambi_status (*copy_and_finish)(backend_queue *queue, const backend_copy *copy);

    /* ---- Events ---- */

    /* Optional. An event that host_event_signal() completes, on another thread than the one that queues the wait for
     * it. */
    ambi_status (*host_event_create)(backend_context *context, backend_event **host_event);
    ambi_status (*host_event_signal)(backend_event *host_event);
    ambi_status (*event_wait)(backend_event *event);
    ambi_status (*event_poll)(backend_event *event, bool *done);
    /* In ticks, of a finished event of a timing queue. For a marker, only `end` has a meaning. */
    ambi_status (*event_times)(backend_event *event, uint64_t *start, uint64_t *end);
    void (*event_destroy)(backend_context *context, backend_event *event);

    /* ---- Recordings. Optional: without them a graph replays kernels whose arguments are already set ---- */

    /* A queue that stores launch(), copy() and fill() with their arguments as they are at the call. A mutable
     * one may refuse some kernels with AMBI_ERROR_UNSUPPORTED. */
    ambi_status (*recording_create)(backend_context *context, bool is_mutable, backend_queue **recording);
    /* For a mutable one. The first comes just before a launch(). The second changes an argument of that launch that is
     * a value, while no replay is running, and the recording is then closed again. */
    ambi_status (*recording_name_launch)(backend_queue *recording, uint64_t *name);
    ambi_status (*recording_set_value)(backend_queue *recording, uint64_t name, uint32_t index, const void *value,
                                       size_t size);
    ambi_status (*recording_close)(backend_queue *recording);
    /* Queues the stored commands like any other. The recording's previous replay has finished. */
    ambi_status (*replay)(backend_queue *queue, backend_queue *recording);

    /* ---- Native handles ---- */

    void *(*context_expose)(backend_context *context);
    void *(*memory_expose)(backend_memory *memory);
    /* What the application queues on `native` before the queue's next call is in order with the queue's commands. */
    ambi_status (*queue_expose)(backend_queue *queue, void **native);
    ambi_status (*queue_adopt)(backend_context *context, void *native, backend_queue **queue);
    ambi_status (*memory_adopt)(backend_context *context, void *native, backend_adopted *adopted);
} backend;

/* Turns a failure of spirv/ into a status and the thread's message. */
ambi_status status_from_spirv(spirv_status status, const spirv_error *error);

extern const backend level_zero_backend;
extern const backend opencl_backend;

#endif
