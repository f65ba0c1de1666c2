/* What the backend's files share. Every handle but the context is the OpenCL object itself. */
#ifndef AMBI_BACKENDS_OPENCL_OPENCL_H
#define AMBI_BACKENDS_OPENCL_OPENCL_H

#include "backends/backend.h"
#include "backends/opencl/api.h"
#include "base/os.h"

enum { OPENCL_MAX_DEVICES = 256 }; /* of one platform */

typedef struct {
    const backend_device *device;
    cl_context handle;
    cl_command_queue service; /* commits, pins and probes memory; it never waits for a user's work */
    cl_command_queue only;    /* NULL unless the device needs_one_queue */

    backend_addressing addressing; /* the device's, if it works in this context */
    void *spare_svm;               /* a byte that stands in for an empty list */
    struct {
        os_mutex lock;
        cl_kernel kernel; /* NULL until it is needed */
        cl_mem answer;
    } probe;
} opencl_context;

static inline opencl_context *opencl_context_of(backend_context *context) {
    return (opencl_context *)context;
}

/* The flag with which a CPU's driver allocates at once. PoCL otherwise does so at the first use, and ends the process
 * if it cannot. */
static inline cl_mem_flags opencl_eager_flag(const opencl_context *context) {
    return context->device->type == AMBI_DEVICE_CPU ? CL_MEM_ALLOC_HOST_PTR : 0;
}

/* memory.c */
ambi_status opencl_create_buffer(opencl_context *context, cl_mem_flags flags, size_t size, void *host, cl_mem *buffer);

/* program.c. The function is NULL if neither the loader nor the driver gives it out. */
typedef __typeof__(&clCreateProgramWithIL) opencl_il_function;
ambi_status opencl_find_il_function(const backend_device *device, opencl_il_function *function);

/* addresses.c. SVM takes the place of `flags`. */
ambi_status opencl_addresses_open(opencl_context *context, bool is_adopted);
void opencl_addresses_close(opencl_context *context);
ambi_status opencl_create_with_address(opencl_context *context, cl_mem_flags flags, size_t size, cl_mem *buffer);

/* Builds now what find_address() will need, since on NVIDIA a build waits for the kernels that are running. */
ambi_status opencl_expect_addresses(opencl_context *context);

/* queue.c. For a call that waits. There, CL_OUT_OF_RESOURCES is how drivers report that earlier work faulted. */
ambi_status opencl_check_wait(const char *call, cl_int code);

/* The entries of opencl_backend. Each is a function opencl_NAME(), whose prototype and meaning are in backend.h. */
/* clang-format off */
#define OPENCL_ENTRIES(X)                                                                                              \
    X(list_devices) X(allocate) X(window) X(wrap) X(memory_destroy) X(can_map) X(pin) X(unpin) X(image_create)         \
    X(image_destroy) X(sampler_create) X(sampler_destroy) X(program_build) X(program_save) X(program_destroy)          \
    X(kernel_create) X(kernel_destroy) X(set_argument) X(queue_create) X(queue_destroy) X(launch) X(copy) X(fill)      \
    X(image_copy) X(map) X(unmap) X(wait) X(add_marker) X(flush) X(finish) X(copy_and_finish) X(host_event_create)     \
    X(host_event_signal) X(event_wait) X(event_poll) X(event_times) X(event_destroy) X(context_expose)                 \
    X(memory_expose) X(queue_expose) X(queue_adopt) X(memory_adopt) X(deallocate) X(find_address)                      \
    X(name_allocations) X(barrier) X(free_memory)
/* clang-format on */

#define DECLARE(name) __typeof__(*opencl_backend.name) opencl_##name;
OPENCL_ENTRIES(DECLARE)
#undef DECLARE

/* large_locals.c. The last rewrites what the driver has compiled from such code; free() its result. */
void opencl_offer_large_local_memory(backend_device *device, uint32_t driver_version);
bool opencl_wants_large_locals(const backend_code *code);
ambi_status opencl_enlarge_locals(const char *ptx, size_t size, char **enlarged);

#endif
