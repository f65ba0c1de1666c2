/* A driver's compiler: what it accepts, which dialect it speaks, and what it gets wrong. */
#ifndef AMBI_SPIRV_TARGET_H
#define AMBI_SPIRV_TARGET_H

#include <stdbool.h>
#include <stdint.h>

/* As in a module's header. */
#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

/* In OpenCL C, the length of a block of local memory that the driver would refuse. The true length follows, and ends
 * the comment. The backend takes the comment's marks out of the compiled code, and builds that again. */
#define SPIRV_LARGE_LOCAL "4/*ambi:"
enum { SPIRV_LOCAL_ALIGNMENT = 128 };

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
    SPIRV_FEATURE_READ_WRITE_IMAGES = 1 << 15,
    SPIRV_FEATURE_3D_IMAGE_WRITES = 1 << 16,
    SPIRV_FEATURE_DEPTH_IMAGES = 1 << 17,
    SPIRV_FEATURE_MIPMAPS = 1 << 18,
    SPIRV_FEATURE_ROUNDED_DIVISION = 1 << 19, /* it takes the option for SPIRV_MATH_ROUNDED_DIVISION */
    SPIRV_FEATURE_INTEL_MATRICES = 1 << 20,   /* cl_intel_subgroup_matrix_multiply_accumulate */
    SPIRV_FEATURE_ALL = (1 << 21) - 1,
} spirv_feature;

typedef enum {
    SPIRV_DIALECT_STANDARD,
    SPIRV_DIALECT_PTX, /* OpenCL C with inline PTX */
} spirv_dialect;

typedef enum {
#define FAULT(name, text) SPIRV_FAULT_##name,
#include "spirv/faults.def"
#undef FAULT
    SPIRV_FAULT_COUNT
} spirv_fault;

#define SPIRV_FAULT_BIT(fault) (UINT64_C(1) << (fault))

/* A backend fills in what the driver reports, and then calls spirv_set_driver(). */
typedef struct {
    uint32_t features;        /* spirv_feature bits */
    uint32_t address_bits;    /* 32 or 64 */
    uint32_t spirv_version;   /* the newest that the driver takes; 0 if it takes none */
    uint32_t sub_group_sizes; /* the OR of the sizes that a kernel may require */
    uint32_t max_group_size;
    uint32_t max_required_group_size; /* for a kernel that requires its size; 0 if that allows no more */
    uint32_t opencl_c_version;        /* 200 or 300 if the features above need that -cl-std; otherwise 0 */
    spirv_dialect dialect;
    bool groups_can_meet;        /* groups that have started keep running, and atomics order memory between them */
    bool merging_pays;           /* as measured: launches are merged unless the user says otherwise */
    uint32_t generation;         /* of the chip, as its dialect counts: the major compute capability; 0 if unknown */
    uint32_t revision;           /* the minor one */
    uint32_t local_memory;       /* the bytes that the driver gives a group; 0 if unknown */
    uint32_t large_local_memory; /* those that it has by way of SPIRV_LARGE_LOCAL; 0 if that gives no more */
    uint64_t faults;             /* a SPIRV_FAULT_BIT() for each */
} spirv_target;

/* The kinds of a matrix's elements. */
typedef enum { SPIRV_UNSIGNED, SPIRV_SIGNED, SPIRV_FLOAT, SPIRV_BFLOAT, SPIRV_TF32 } spirv_element_kind;
typedef struct {
    spirv_element_kind kind;
    uint32_t size;
} spirv_element;

/* A product of `rows` x `depth` and `depth` x `columns`. */
typedef struct {
    uint32_t rows, columns, depth, sub_group_size;
    spirv_element factors, sum;
} spirv_matrix_shape;

static inline uint32_t spirv_largest_group(const spirv_target *target) {
    return target->max_required_group_size ? target->max_required_group_size : target->max_group_size;
}

static inline bool spirv_has_fault(const spirv_target *target, spirv_fault fault) {
    return target->faults & SPIRV_FAULT_BIT(fault);
}

#endif
