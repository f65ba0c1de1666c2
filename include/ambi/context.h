/* Devices, and the context that owns everything on one of them. */
#ifndef AMBI_CONTEXT_H
#define AMBI_CONTEXT_H

#include "base.h"

typedef enum ambi_backend {
    AMBI_BACKEND_DEFAULT = 0, /* as the variable AMBI_BACKEND says; without it, AMBI_BACKEND_AUTO */
    AMBI_BACKEND_AUTO = 1,
    AMBI_BACKEND_LEVEL_ZERO = 2,
    AMBI_BACKEND_OPENCL = 3,
    AMBI_BACKEND_MAX_ = INT32_MAX
} ambi_backend;

typedef enum ambi_spirv_mode {
    AMBI_SPIRV_DEFAULT = 0,   /* as the variable AMBI_SPIRV says; without it, AMBI_SPIRV_AUTO */
    AMBI_SPIRV_AUTO = 1,      /* native where the driver builds the module correctly, otherwise translated */
    AMBI_SPIRV_NATIVE = 2,    /* the driver is given SPIR-V */
    AMBI_SPIRV_TRANSLATE = 3, /* the driver is given OpenCL C */
    AMBI_SPIRV_MODE_MAX_ = INT32_MAX
} ambi_spirv_mode;

typedef enum ambi_device_type {
    AMBI_DEVICE_DISCRETE_GPU = 1,
    AMBI_DEVICE_INTEGRATED_GPU = 2,
    AMBI_DEVICE_CPU = 3,
    AMBI_DEVICE_OTHER = 4,
    AMBI_DEVICE_TYPE_MAX_ = INT32_MAX
} ambi_device_type;

typedef enum ambi_matrix_element {
    AMBI_MATRIX_HALF = 1,
    AMBI_MATRIX_BFLOAT16 = 2,
    AMBI_MATRIX_TF32 = 3,
    AMBI_MATRIX_FLOAT = 4,
    AMBI_MATRIX_INT8 = 5, /* this and the next are signed or unsigned */
    AMBI_MATRIX_INT32 = 6,
    AMBI_MATRIX_ELEMENT_MAX_ = INT32_MAX
} ambi_matrix_element;

/* A product of `rows` x `depth` and `depth` x `columns` that one instruction of the device does. Multiples of it are as
 * fast. Any other shape gives right results too. */
typedef struct ambi_matrix_shape {
    uint32_t rows, columns, depth;
    uint32_t sub_group_size;
    ambi_matrix_element factors, sum;
} ambi_matrix_shape;

/* Valid until the process ends. */
typedef struct ambi_device_info {
    const char *id; /* "opencl:1": the same whichever backends are listed */
    const char *name;
    const char *vendor;
    const char *platform;
    const char *driver_version;
    const char *backend_name; /* "level_zero" or "opencl" */
    const char *same_as;      /* the id under which Level Zero offers this GPU, if it is listed; otherwise NULL */
    uint32_t index;           /* its place in the list that it came from */
    ambi_backend backend;
    ambi_device_type type;
    uint32_t vendor_id; /* PCI: 0x8086 is Intel */
    uint32_t compute_units;
    uint32_t max_group_size; /* work-items; AMD allows more to a kernel that requires its size */
    uint32_t spirv_version;  /* the newest that the driver itself takes, as in a module's header; 0 if none */
    uint64_t memory_size;    /* these three in bytes */
    uint64_t max_buffer_size;
    uint64_t local_memory_size;
    bool shares_host_memory;
    bool has_fp16;
    bool has_fp64;
    bool has_images;
    bool is_simulated;     /* its times say nothing about hardware */
    bool has_addresses;    /* ambi_buffer_get_address() works */
    bool shares_addresses; /* ambi_map() gives AMBI_MEMORY_SHARED the address that kernels see */
    /* The OR of the sub-group sizes of its hardware; 0 if it has none. Ambi emulates others that a kernel requires. */
    uint32_t sub_group_sizes;
    const char *uuid;        /* in the usual form of 36 characters; NULL if the driver does not tell */
    const char *pci_address; /* "0000:3b:00.0"; likewise */
    const ambi_matrix_shape *const *matrix_shapes; /* for each pair of types, the faster first */
    uint32_t matrix_shape_count;
} ambi_device_info;

/* The devices of every platform and driver of `choice`, Level Zero's first. A backend that is not asked for is not
 * loaded. Finding none is AMBI_ERROR_NO_DEVICE, with each backend's reason in the message. */
AMBI_API ambi_status ambi_device_count(ambi_backend choice, uint32_t *count);
AMBI_API ambi_status ambi_device_get_info(ambi_backend choice, uint32_t index, const ambi_device_info **info);

/* The bytes that are free on a listed device now, counting all processes. Only some drivers tell: AMD's, and Intel's
 * under Level Zero 1.15. With others this is AMBI_ERROR_UNSUPPORTED. */
AMBI_API ambi_status ambi_device_get_free_memory(const ambi_device_info *info, uint64_t *size);

enum ambi_context_flag {
    /* As AMBI_CHECK=bounds: a kernel's access that is out of bounds or misaligned is skipped, and the call that next
     * waits fails with AMBI_ERROR_KERNEL_FAULT. */
    AMBI_CONTEXT_CHECK_BOUNDS = 1 << 0,
};

typedef struct ambi_context_desc {
    size_t size;
    ambi_backend backend;
    ambi_spirv_mode spirv;
    /* An index, an id, part of a name, "gpu", "cpu", "local-rank" or "auto". NULL: as AMBI_DEVICE says; without it,
     * the first discrete GPU, or else integrated GPU, or else CPU, or else other device. */
    const char *device;
    /* Bytes of released memory that the context may keep for reuse. 0: a quarter of the device's memory. 1: none. */
    uint64_t memory_cache_limit;
    uint64_t flags; /* ambi_context_flag */
} ambi_context_desc;

/* The device that ambi_context_create() would take, without opening it. A choice that cannot be met is an error that
 * lists what exists. */
AMBI_API ambi_status ambi_device_select(const ambi_context_desc *desc, const ambi_device_info **info);

/* A context ends when it and all that was made from it have been released. One device may have several. */
AMBI_API ambi_status ambi_context_create(const ambi_context_desc *desc, ambi_context **context);
AMBI_API ambi_status ambi_context_get_device(const ambi_context *context, const ambi_device_info **info);
AMBI_API ambi_status ambi_context_retain(ambi_context *context);
AMBI_API ambi_status ambi_context_release(ambi_context *context);

#endif
