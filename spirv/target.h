/* What a device's compiler accepts. Zero in any field is the safe answer. */
#ifndef AMBI_SPIRV_TARGET_H
#define AMBI_SPIRV_TARGET_H

#include <stdint.h>

/* As in a module's header. */
#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

typedef enum {
    SPIRV_FEATURE_FP16 = 1 << 0,
    SPIRV_FEATURE_FP64 = 1 << 1,
    SPIRV_FEATURE_INT64_ATOMICS = 1 << 2,
    SPIRV_FEATURE_FLOAT_ATOMICS = 1 << 3,
    SPIRV_FEATURE_IMAGES = 1 << 4,
    SPIRV_FEATURE_GENERIC_POINTERS = 1 << 5,
    SPIRV_FEATURE_PROGRAM_VARIABLES = 1 << 6,
    SPIRV_FEATURE_SUB_GROUPS = 1 << 7,
    SPIRV_FEATURE_GROUP_COLLECTIVES = 1 << 8,
    SPIRV_FEATURE_SUB_GROUP_VOTE = 1 << 9,        /* cl_khr_subgroup_non_uniform_vote */
    SPIRV_FEATURE_SUB_GROUP_BALLOT = 1 << 10,     /* cl_khr_subgroup_ballot */
    SPIRV_FEATURE_SUB_GROUP_SHUFFLE = 1 << 11,    /* cl_khr_subgroup_shuffle */
    SPIRV_FEATURE_SUB_GROUP_ARITHMETIC = 1 << 12, /* cl_khr_subgroup_non_uniform_arithmetic and _clustered_reduce */
    SPIRV_FEATURE_INTEL_SUB_GROUPS = 1 << 13,     /* cl_intel_subgroups */
    SPIRV_FEATURE_NO_WRAP = 1 << 14,              /* SPV_KHR_no_integer_wrap_decoration */
    SPIRV_FEATURE_INLINE_PTX = 1 << 15,           /* NVIDIA's OpenCL C */
    SPIRV_FEATURE_READ_WRITE_IMAGES = 1 << 16,
    SPIRV_FEATURE_POCL = 1 << 17, /* its compiler, which needs a workaround */
} spirv_feature;

/* Its bytes are part of the key of cached binaries: no pointers, no padding. */
typedef struct {
    uint32_t features;        /* spirv_feature bits */
    uint32_t address_bits;    /* 32 or 64 */
    uint32_t spirv_version;   /* the newest that the driver takes; 0 if it takes none */
    uint32_t sub_group_sizes; /* the OR of the sizes that a kernel may require */
    uint32_t max_group_size;
    uint32_t opencl_c_version; /* 200 or 300 if the features above need that -cl-std; otherwise 0 */
} spirv_target;

#endif
