/* A driver's build of one kernel of a module, or of all of them. */
#ifndef AMBI_RUNTIME_MODULE_PROGRAM_H
#define AMBI_RUNTIME_MODULE_PROGRAM_H

#include "runtime/core/context.h"

/* Most launches run a kernel's first build. The others need a variant that is a little slower. */
enum {
    VARIANT_GUARDED = 1 << 0, /* takes a range that is padded to whole groups */
    VARIANT_LARGE = 1 << 1,   /* takes buffers over 4 GiB */
    VARIANT_VIEWS = 1 << 2,   /* has a hidden offset for each buffer, where the backend has no addresses to add it to */
    VARIANT_GATED = 1 << 3,   /* for a graph's loop: takes a buffer after its arguments, which says whether to run */

    /* For local arguments that the driver would refuse, the kernel has a block of its own: at most one of these. */
    VARIANT_HALF_LOCAL = 1 << 4, /* half of the device's local memory, so that two groups fit */
    VARIANT_ALL_LOCAL = 1 << 5,
    VARIANTS = 48,
};

/* A variant's upper bits are the size of the groups that its registers are fitted to, or 0. */
enum { VARIANT_GROUP_UNIT = 1 << 8 };

static inline unsigned variant_fitted_to(unsigned variant, size_t group_size) {
    return variant % VARIANT_GROUP_UNIT + (unsigned)group_size * VARIANT_GROUP_UNIT;
}

/* The local memory of such a variant, or 0. The chip keeps 1 KiB for each group. */
static inline uint32_t variant_local_size(const spirv_target *target, unsigned variant) {
    if (variant & VARIANT_HALF_LOCAL) return (target->large_local_memory - 1024) / 2;
    return variant & VARIANT_ALL_LOCAL ? target->large_local_memory : 0;
}

/* A kernel index that stands for all of them. An index equal to the module's count of kernels stands for its setup. */
#define EVERY_KERNEL UINT32_MAX

/* How traces show a module that Ambi has made itself. */
typedef struct {
    const char *origin; /* "expression", "fusion" or "graph"; NULL for the user's own modules */
    const char *title;  /* in place of its kernels' names, or NULL */
} module_label;

typedef struct {
    module_label label;
    const spirv_module *ir;
    const spirv_constant_value *constants;
    uint32_t constant_count;
    const char *const *kernel_titles;
} program_source;

typedef struct {
    uint32_t kernel_index;
    unsigned variant;
    ambi_spirv_mode form; /* AMBI_SPIRV_AUTO leaves the choice to the context's setting */
} program_request;

typedef struct program {
    program_request request; /* with the form that was chosen */
    spirv_output *code;      /* names each kernel's entry and parameters, or why it is left out */
    backend_program *handle; /* NULL if every kernel is left out */
    bool is_from_cache;
    struct program *next; /* in its module's list */
} program;

/* Takes it from the disk cache where it can. */
ambi_status program_create(ambi_context *context, const program_source *source, program_request request,
                           program **created);
void program_destroy(ambi_context *context, program *self);

#endif
