#include "spirv/drivers/compilers.h"
#include "spirv/ir/arena.h"

#include <string.h>

#define HAS(fault) SPIRV_FAULT_BIT(SPIRV_FAULT_##fault)

/* Older versions of Khronos's reader of SPIR-V have the first three, and most drivers that take SPIR-V contain some
 * version. OpenCL allows any driver the last. */
#define READER_FAULTS (HAS(CONSTRUCTED_COMPOSITE) | HAS(NESTED_INDICES) | HAS(PARALLEL_EDGES) | HAS(BOOL_PARAMETER))

enum {
    OPENCL_C_2_FEATURES = SPIRV_FEATURE_GENERIC_POINTERS | SPIRV_FEATURE_PROGRAM_VARIABLES |
                          SPIRV_FEATURE_GROUP_COLLECTIVES | SPIRV_FEATURE_READ_WRITE_IMAGES,
};

/* Every row that fits a driver applies to it. */
static const struct {
    spirv_driver driver;
    uint32_t first_version, last_version; /* 0 if there is none */
    spirv_dialect dialect;
    uint32_t unusable_features; /* that the driver may report */
    bool groups_can_meet, merging_pays;
    uint64_t faults;
} compilers[] = {
    {SPIRV_DRIVER_OTHER, .faults = READER_FAULTS | HAS(KEEPS_DENORMALS)},
    {SPIRV_DRIVER_AMD, .faults = READER_FAULTS | HAS(KEEPS_DENORMALS)},
    {SPIRV_DRIVER_INTEL, .faults = READER_FAULTS | HAS(VECTOR_LOGIC) | HAS(VECTOR_COLLECTIVE) |
                                   HAS(TYPED_GENERIC_QUERY) | HAS(UNSIZED_COPY)},
    {SPIRV_DRIVER_INTEL_CPU, .faults = HAS(WRONG_LANES) | HAS(ONE_ADDRESS_SPACE) | HAS(SHARED_STRUCT_ARGUMENT) |
                                       HAS(SUB_GROUPS_BY_ROW) | HAS(HALF_FRACTION) | HAS(FLOAT_SHUFFLE)},
    {SPIRV_DRIVER_NVIDIA, .dialect = SPIRV_DIALECT_PTX, .groups_can_meet = true, .merging_pays = true,
     .unusable_features = OPENCL_C_2_FEATURES | SPIRV_FEATURE_SUB_GROUPS,
     .faults = HAS(VECTOR_QUOTIENT) | HAS(CHAINED_SATURATION) | HAS(BYTE_OF_VECTOR) | HAS(SHORT_NEGATION) |
               HAS(CONTRACTS_ANYWAY) | HAS(INITIALIZER_GAP) | HAS(NESTED_STRUCT_STORES) | HAS(PACKED_PRIVATE) |
               HAS(LOCAL_AT_NULL) | HAS(SEVERAL_ENTRIES) | HAS(MERGED_LOOPS) | HAS(TIMID_UNROLLING) |
               HAS(WARP_SHARES_COUNTER) | HAS(NARROW_LOCAL_ACCESSES) | HAS(GREEDY_REGISTERS)},
    /* Its sub-group functions are barriers of the whole work-group, which all sub-groups would have to reach alike. */
    {SPIRV_DRIVER_POCL, .unusable_features = SPIRV_FEATURE_SUB_GROUPS, .groups_can_meet = true,
     .faults = READER_FAULTS | HAS(ENDLESS_LOOP) | HAS(BARRIER_CHOICE) | HAS(GROUP_SHARES_COUNTER) |
               HAS(SHARED_STRUCT_ARGUMENT) | HAS(LOCAL_MADE_PRIVATE) | HAS(SEVERAL_ENTRIES) | HAS(WORSE_FROM_SPIRV) |
               HAS(EARLY_RETURN) | HAS(ONE_ADDRESS_SPACE) | HAS(UNFUSED_MAD) | HAS(SAVED_IDS) | HAS(FOLDED_EXTREMES) |
               HAS(SIGNED_MAGNITUDE)},
    {SPIRV_DRIVER_POCL, .last_version = 6, .faults = HAS(JOINED_COMPARISONS)},
    {SPIRV_DRIVER_POCL, .first_version = 7, .faults = HAS(LATE_RELOAD)},
    {SPIRV_DRIVER_RUSTICL,
     .faults = READER_FAULTS | HAS(INCOMPLETE_LIBCLC) | HAS(CONSTANT_VECTOR_CAST) | HAS(FULL_LAST_SUB_GROUP) |
               HAS(SEVERAL_ENTRIES) | HAS(LOCAL_AT_NULL) | HAS(PRIVATE_AT_NULL) | HAS(HALF_FMA) | HAS(CONFUSED_IMAGES) |
               HAS(ADDRESS_IN_CONSTANT) | HAS(BARRIER_CHOICE) | HAS(KEEPS_DENORMALS) | HAS(UNSTATED_ALIGNMENT)},
    /* 22.3 has this and 26.2 does not. Only OpenCL C gets the cure. */
    {SPIRV_DRIVER_RUSTICL, .last_version = 25, .faults = HAS(TAIL_PADDING) | HAS(WORSE_FROM_SPIRV)},
    {SPIRV_DRIVER_LLVMPIPE, .faults = HAS(UNREACHED_LOAD) | HAS(FMA_OF_ZERO) | HAS(LIBRARY_FLUSHES)},
};

void spirv_set_driver(spirv_target *target, spirv_driver driver, uint32_t version) {
    target->faults |= HAS(MISJUDGED_MAD_SAT) | HAS(THREE_HALVES); /* so many have these that none is trusted */
    for (size_t i = 0; i < IR_LENGTH(compilers); i++) {
        if (compilers[i].driver != driver || version < compilers[i].first_version) continue;
        if (compilers[i].last_version && version > compilers[i].last_version) continue;
        if (compilers[i].dialect) target->dialect = compilers[i].dialect;
        if (compilers[i].unusable_features & OPENCL_C_2_FEATURES) target->opencl_c_version = 0;
        target->features &= ~compilers[i].unusable_features;
        target->groups_can_meet |= compilers[i].groups_can_meet;
        target->merging_pays |= compilers[i].merging_pays;
        target->faults |= compilers[i].faults;
    }
}

enum {
    COMMON_FEATURES =
        SPIRV_FEATURE_ROUNDED_DIVISION | SPIRV_FEATURE_FP64 | SPIRV_FEATURE_INT64_ATOMICS | SPIRV_FEATURE_IMAGES
};

static const struct {
    const char *name;
    spirv_driver driver;
    uint32_t version;
    spirv_target reported;
} typical[] = {
    {"nvidia",
     SPIRV_DRIVER_NVIDIA,
     580,
     {COMMON_FEATURES | SPIRV_FEATURE_3D_IMAGE_WRITES, .max_group_size = 1024, .generation = 9}},
    {"amd",
     SPIRV_DRIVER_AMD,
     0,
     {COMMON_FEATURES | OPENCL_C_2_FEATURES | SPIRV_FEATURE_FP16 | SPIRV_FEATURE_SUB_GROUPS |
          SPIRV_FEATURE_3D_IMAGE_WRITES | SPIRV_FEATURE_DEPTH_IMAGES,
      .max_group_size = 256, .max_required_group_size = 1024, .opencl_c_version = 200}},
    {"pocl", SPIRV_DRIVER_POCL, 7, {COMMON_FEATURES | SPIRV_FEATURE_3D_IMAGE_WRITES, .max_group_size = 4096}},
    {"opencl-1.2", SPIRV_DRIVER_OTHER, 0, {.max_group_size = 256}},
};

const char *spirv_target_name(size_t index) {
    return index < IR_LENGTH(typical) ? typical[index].name : NULL;
}

bool spirv_find_target(const char *name, spirv_target *target) {
    for (size_t i = 0; i < IR_LENGTH(typical); i++) {
        if (strcmp(name, typical[i].name) != 0) continue;
        *target = typical[i].reported;
        target->address_bits = 64;
        spirv_set_driver(target, typical[i].driver, typical[i].version);
        return true;
    }
    return false;
}

const char *spirv_fault_name(spirv_fault fault) {
    static const char *const names[] = {
#define FAULT(name, text) text,
#include "spirv/faults.def"
#undef FAULT
    };
    return names[fault];
}
