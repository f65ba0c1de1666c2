/* Works out what an OpenCL device's compiler accepts, from the device's queries. */
#include "backends/opencl/target.h"

#include "base/vendors.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_SIZE = 16384 };

/* From cl_ext_float_atomics, which older headers lack: two queries, and add, min and max in global and local memory. */
enum { SINGLE_FP_ATOMICS = 0x4231, DOUBLE_FP_ATOMICS = 0x4232, ATOMIC_ARITHMETIC = 0x60006 };

static const struct {
    uint32_t feature;
    const char *extensions[2]; /* it takes both */
} extension_features[] = {
    {SPIRV_FEATURE_FP16, {"cl_khr_fp16"}},
    {SPIRV_FEATURE_FP64, {"cl_khr_fp64"}},
    {SPIRV_FEATURE_INT64_ATOMICS, {"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"}},
    {SPIRV_FEATURE_FLOAT_ATOMICS, {"cl_ext_float_atomics"}},
    {SPIRV_FEATURE_SUB_GROUPS, {"cl_khr_subgroups"}},
    {SPIRV_FEATURE_SUB_GROUP_VOTE, {"cl_khr_subgroup_non_uniform_vote"}},
    {SPIRV_FEATURE_SUB_GROUP_BALLOT, {"cl_khr_subgroup_ballot"}},
    {SPIRV_FEATURE_SUB_GROUP_SHUFFLE, {"cl_khr_subgroup_shuffle"}},
    {SPIRV_FEATURE_SUB_GROUP_ARITHMETIC,
     {"cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_clustered_reduce"}},
    {SPIRV_FEATURE_SUB_GROUPS | SPIRV_FEATURE_INTEL_SUB_GROUPS, {"cl_intel_subgroups"}},
    {SPIRV_FEATURE_INTEL_MATRICES, {"cl_intel_subgroup_matrix_multiply_accumulate"}},
    {SPIRV_FEATURE_NO_WRAP, {"cl_khr_spirv_no_integer_wrap_decoration"}},
    {SPIRV_FEATURE_3D_IMAGE_WRITES, {"cl_khr_3d_image_writes"}},
    {SPIRV_FEATURE_DEPTH_IMAGES, {"cl_khr_depth_images"}},
    {SPIRV_FEATURE_MIPMAPS, {"cl_khr_mipmap_image", "cl_khr_mipmap_image_writes"}},
};

static cl_uint query_uint(device_queries queries, cl_device_info name) {
    cl_uint value = 0;
    return queries.get_info(queries.device, name, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

static size_t query_size(device_queries queries, cl_device_info name) {
    size_t value = 0;
    return queries.get_info(queries.device, name, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

static const char *query_text(device_queries queries, cl_device_info name, char text[TEXT_SIZE]) {
    memset(text, 0, TEXT_SIZE);
    return queries.get_info(queries.device, name, TEXT_SIZE - 1, text, NULL) == CL_SUCCESS ? text : "";
}

bool opencl_lists_extension(const char *list, const char *extension) {
    size_t length = strlen(extension);
    for (const char *at = strstr(list, extension); at; at = strstr(at + length, extension)) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) return true;
    }
    return false;
}

bool opencl_meets_minimum(device_queries queries) {
    char text[TEXT_SIZE];
    const char *version = query_text(queries, CL_DEVICE_VERSION, text);
    if (strncmp(version, "OpenCL 1.0", 10) == 0 || strncmp(version, "OpenCL 1.1", 10) == 0) return false;
    return strcmp(query_text(queries, CL_DEVICE_PROFILE, text), "EMBEDDED_PROFILE") != 0 ||
           opencl_lists_extension(query_text(queries, CL_DEVICE_EXTENSIONS, text), "cles_khr_int64");
}

static uint32_t features_of_extensions(const char *extensions) {
    uint32_t features = 0;
    for (size_t i = 0; i < sizeof extension_features / sizeof *extension_features; i++) {
        const char *const *needed = extension_features[i].extensions;
        if (opencl_lists_extension(extensions, needed[0]) &&
            (!needed[1] || opencl_lists_extension(extensions, needed[1])))
            features |= extension_features[i].feature;
    }
    return features;
}

static bool does_atomic_arithmetic(device_queries queries, cl_device_info type) {
    cl_bitfield operations = 0;
    queries.get_info(queries.device, type, sizeof operations, &operations, NULL);
    return (operations & ATOMIC_ARITHMETIC) == ATOMIC_ARITHMETIC;
}

/* The extension alone promises no operation. */
static bool has_all_float_atomics(device_queries queries, uint32_t features) {
    return does_atomic_arithmetic(queries, SINGLE_FP_ATOMICS) &&
           (!(features & SPIRV_FEATURE_FP64) || does_atomic_arithmetic(queries, DOUBLE_FP_ATOMICS));
}

static bool can_divide_exactly(device_queries queries) {
    cl_device_fp_config abilities = 0;
    queries.get_info(queries.device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof abilities, &abilities, NULL);
    return abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
}

static uint32_t newest_spirv_version(const char *versions) {
    static const char prefix[] = "SPIR-V_1.";
    uint32_t newest = 0;
    for (const char *at = strstr(versions, prefix); at; at = strstr(at + 1, prefix)) {
        char minor = at[sizeof prefix - 1];
        if (minor >= '0' && minor <= '9' && SPIRV_VERSION(1, minor - '0') > newest)
            newest = SPIRV_VERSION(1, minor - '0');
    }
    return newest;
}

/* PoCL lists every size up to its largest work-group. */
static uint32_t sub_group_sizes(device_queries queries) {
    size_t bytes = 0;
    if (queries.get_info(queries.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0, NULL, &bytes) != CL_SUCCESS || !bytes)
        return 0;
    size_t *sizes = calloc(1, bytes);
    uint32_t all = 0;
    if (sizes && queries.get_info(queries.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, bytes, sizes, NULL) == CL_SUCCESS) {
        for (size_t i = 0; i < bytes / sizeof *sizes; i++) all |= sizes[i] & (sizes[i] - 1) ? 0 : (uint32_t)sizes[i];
    }
    free(sizes);
    return all;
}

/* OpenCL C 2.0 has all of these features; in 3.0 each is optional. */
static void describe_language(device_queries queries, spirv_target *target) {
    char text[TEXT_SIZE];
    uint32_t features = 0;
    if (strncmp(query_text(queries, CL_DEVICE_VERSION, text), "OpenCL 3.", 9) == 0) {
        if (query_uint(queries, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)) features |= SPIRV_FEATURE_GENERIC_POINTERS;
        if (query_size(queries, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE)) features |= SPIRV_FEATURE_PROGRAM_VARIABLES;
        if (query_uint(queries, CL_DEVICE_MAX_NUM_SUB_GROUPS)) features |= SPIRV_FEATURE_SUB_GROUPS;
        if (query_uint(queries, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT))
            features |= SPIRV_FEATURE_GROUP_COLLECTIVES;
        if (features) target->opencl_c_version = 300;
        if (query_uint(queries, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)) features |= SPIRV_FEATURE_READ_WRITE_IMAGES;
    } else if (strncmp(query_text(queries, CL_DEVICE_OPENCL_C_VERSION, text), "OpenCL C 2.", 11) == 0) {
        features = SPIRV_FEATURE_GENERIC_POINTERS | SPIRV_FEATURE_PROGRAM_VARIABLES | SPIRV_FEATURE_GROUP_COLLECTIVES |
                   SPIRV_FEATURE_READ_WRITE_IMAGES;
        target->opencl_c_version = 200;
    }
    target->features |= features;
}

static bool is_rusticl(device_queries queries) {
    cl_platform_id platform = NULL;
    char name[64] = "";
    if (queries.get_info(queries.device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL) != CL_SUCCESS)
        return false;
    queries.get_platform_info(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return strcmp(name, "rusticl") == 0;
}

static bool is_cpu(device_queries queries) {
    cl_device_type type = 0;
    queries.get_info(queries.device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_CPU;
}

/* A device's vendor says little: other drivers run on each vendor's hardware too. */
static spirv_driver identify(device_queries queries) {
    char text[TEXT_SIZE];
    const char *version = query_text(queries, CL_DEVICE_VERSION, text);
    if (strstr(version, " PoCL ") || strstr(version, " pocl ")) return SPIRV_DRIVER_POCL;
    if (is_rusticl(queries)) return SPIRV_DRIVER_RUSTICL;
    const char *extensions = query_text(queries, CL_DEVICE_EXTENSIONS, text);
    cl_uint vendor = query_uint(queries, CL_DEVICE_VENDOR_ID);
    if (vendor == NVIDIA_VENDOR_ID && opencl_lists_extension(extensions, "cl_nv_compiler_options"))
        return SPIRV_DRIVER_NVIDIA;
    if (vendor == INTEL_VENDOR_ID && opencl_lists_extension(extensions, "cl_intel_required_subgroup_size"))
        return SPIRV_DRIVER_INTEL;
    if (vendor == AMD_VENDOR_ID && opencl_lists_extension(extensions, "cl_amd_device_attribute_query"))
        return SPIRV_DRIVER_AMD;
    return SPIRV_DRIVER_OTHER;
}

opencl_driver opencl_identify_driver(device_queries queries) {
    char text[TEXT_SIZE];
    return (opencl_driver){identify(queries),
                           (uint32_t)strtoull(query_text(queries, CL_DRIVER_VERSION, text), NULL, 10)};
}

spirv_target opencl_describe_target(device_queries queries) {
    char text[TEXT_SIZE];
    spirv_target target = {
        .address_bits = query_uint(queries, CL_DEVICE_ADDRESS_BITS),
        .spirv_version = newest_spirv_version(query_text(queries, CL_DEVICE_IL_VERSION, text)),
        .sub_group_sizes = sub_group_sizes(queries),
        .max_group_size = (uint32_t)query_size(queries, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .local_memory = (uint32_t)query_size(queries, CL_DEVICE_LOCAL_MEM_SIZE),
    };
    const char *extensions = query_text(queries, CL_DEVICE_EXTENSIONS, text);
    target.features = features_of_extensions(extensions);
    if (!has_all_float_atomics(queries, target.features)) target.features &= ~(uint32_t)SPIRV_FEATURE_FLOAT_ATOMICS;
    if (query_uint(queries, CL_DEVICE_IMAGE_SUPPORT)) target.features |= SPIRV_FEATURE_IMAGES;
    if (can_divide_exactly(queries)) target.features |= SPIRV_FEATURE_ROUNDED_DIVISION;
    describe_language(queries, &target);
    opencl_driver driver = opencl_identify_driver(queries);
    spirv_set_driver(&target, driver.kind, driver.version);
    if (driver.kind == SPIRV_DRIVER_RUSTICL && is_cpu(queries))
        spirv_set_driver(&target, SPIRV_DRIVER_LLVMPIPE, driver.version);
    if (driver.kind == SPIRV_DRIVER_INTEL && is_cpu(queries))
        spirv_set_driver(&target, SPIRV_DRIVER_INTEL_CPU, driver.version);
    if (driver.kind == SPIRV_DRIVER_NVIDIA) {
        target.generation = query_uint(queries, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
        target.revision = query_uint(queries, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
        target.merging_pays &= target.generation >= 7; /* a merged kernel does not build for older chips */
    }
    /* AMD gives its preferred size as the largest, and compiles for no more unless the kernel requires it. */
    if (driver.kind == SPIRV_DRIVER_AMD)
        target.max_required_group_size = (uint32_t)query_size(queries, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD);
    return target;
}
