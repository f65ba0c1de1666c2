/* Kernel fusion: proves that consecutive launches can run as one kernel, and makes that kernel. The launches that it
 * replaces are its members.
 *
 *   spirv_summarize()    once for a module       where each kernel reads and writes, in terms of its arguments
 *   spirv_plan_fusion()  for given arguments     how many launches can be fused, and how
 *   spirv_fuse()         once for a plan's key   an ordinary module with one kernel */
#ifndef AMBI_SPIRV_FUSION_FUSION_H
#define AMBI_SPIRV_FUSION_FUSION_H

#include "spirv/spirv.h"

/* ---- Summaries: what is known of a kernel before its arguments are ---- */

typedef struct spirv_summaries spirv_summaries;
typedef struct spirv_summary spirv_summary;

/* The module and the constants must outlive the summaries. `has_doubles` speaks of the device. */
spirv_status spirv_summarize(const spirv_module *module, const spirv_constant_value *constants, uint32_t constant_count,
                             bool has_doubles, spirv_summaries **summaries, spirv_error *error);
void spirv_summaries_free(spirv_summaries *summaries);
const spirv_summary *spirv_summary_of(const spirv_summaries *summaries, uint32_t kernel);

bool spirv_argument_affects_plan(const spirv_summary *summary, uint32_t argument);

/* ---- Plans ---- */

/* Which bytes an allocation may share with other allocations. */
typedef enum {
    SPIRV_MEMORY_SEPARATE,     /* none, unless the other is foreign */
    SPIRV_MEMORY_HOST,         /* the process's private pages, which count as one allocation */
    SPIRV_MEMORY_MAPPED,       /* shared pages, which any other host allocation may map too */
    SPIRV_MEMORY_SELF_ALIASED, /* the same, and it may map one page at two addresses */
    SPIRV_MEMORY_FOREIGN,      /* any: Ambi did not allocate it */
} spirv_memory_kind;

/* A buffer is `size` bytes from `start` in `memory`. A kernel is taken to stay inside it wherever its index is not
 * known. */
typedef struct {
    const void *value;  /* the bytes of anything but a buffer */
    const void *varies; /* not NULL if that value may change under the plan; it is the same where values always are */
    const void *memory; /* NULL for a null pointer */
    const void *owner;  /* buffers with one owner and one start may stand for each other */
    uint64_t start, size;
    uint64_t reach_back;    /* the bytes before `start` that the kernel may touch too */
    uint64_t offset;        /* in its owner */
    uint64_t rest_of_owner; /* the bytes around a view, which OpenCL binds along with it */
    spirv_memory_kind kind;
} spirv_bound_arg;

typedef struct {
    const spirv_summary *summary;
    uint64_t module_id; /* never the same for two modules */
    const spirv_bound_arg *args;
    size_t group[3];
} spirv_launch;

typedef struct {
    spirv_launch launch;
    uint32_t dimensions;
    size_t size[3], offset[3];
} spirv_ranged_launch;

/* Consecutive launches over one range, and what the device allows a kernel. */
typedef struct {
    const spirv_launch *launches;
    size_t launch_count;
    uint32_t dimensions;
    size_t size[3], offset[3];
    size_t parameter_bytes; /* for the fused kernel's own parameters */
    size_t buffer_bytes;    /* the parameter bytes that each buffer takes */
    uint64_t constant_bytes;
    bool is_cpu; /* one thread runs all the work-items of a group */
} spirv_sequence;

/* The member's argument that a parameter of the fused kernel takes. */
typedef struct {
    uint32_t launch, argument;
} spirv_source;

typedef struct {
    uint32_t launch_count; /* how many, from the first, can be one kernel; at least 1 */
    const char *obstacle;  /* why the next cannot join them; NULL if there is no next */

    /* The rest is set only for two launches or more. */
    const spirv_source *sources; /* of each parameter but the last, which takes a 32-bit 0 */
    uint32_t source_count;
    size_t group[3];       /* that the kernel must run in; zeros if any will do */
    size_t max_group_size; /* the largest group that it may run in; the same for plans with equal keys */
    uint32_t values_in_registers;
    const void *key; /* plans with equal keys give the same kernel */
    size_t key_size;
} spirv_plan;

spirv_status spirv_plan_fusion(const spirv_sequence *sequence, spirv_plan **plan, spirv_error *error);
void spirv_plan_free(spirv_plan *plan);

/* ---- Fusing ---- */

/* The output is a SPIR-V module for spirv_read(), made for no device in particular, except that it has
 * no doubles where the members ran without. */
spirv_status spirv_fuse(const spirv_plan *plan, spirv_output **output, spirv_error *error);

#endif
