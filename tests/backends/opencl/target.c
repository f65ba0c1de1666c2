/* What is concluded about a compiler from the answers of drivers that are not installed. */
#include "backends/opencl/target.h"

#include <criterion/criterion.h>
#include <string.h>

enum { SINGLE_ATOMICS = 0x4231, DOUBLE_ATOMICS = 0x4232, ALL_ATOMICS = 0x70007, GLOBAL_ADD_ONLY = 0x3 };

typedef struct {
    const char *version, *language, *il, *extensions;
    cl_bitfield single_atomics, double_atomics;
    const char *profile;
} answers;

static cl_int get_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *used) {
    (void)used;
    const answers *given = (const answers *)device;
    const char *text = NULL;
    if (name == CL_DEVICE_VERSION) text = given->version;
    if (name == CL_DEVICE_OPENCL_C_VERSION) text = given->language;
    if (name == CL_DEVICE_IL_VERSION) text = given->il;
    if (name == CL_DEVICE_EXTENSIONS) text = given->extensions;
    if (name == CL_DEVICE_PROFILE) text = given->profile;
    const void *bytes = text;
    if (name == SINGLE_ATOMICS) bytes = &given->single_atomics;
    if (name == DOUBLE_ATOMICS) bytes = &given->double_atomics;
    size_t size = text ? strlen(text) + 1 : sizeof(cl_bitfield);
    if (!bytes || room < size) return CL_INVALID_VALUE;
    memcpy(value, bytes, size);
    return CL_SUCCESS;
}

static spirv_target target_of(answers given) {
    return opencl_describe_target((device_queries){get_info, .device = (cl_device_id)&given});
}

Test(target, a_driver_of_version_1_2_gets_opencl_c_1_2_and_no_spirv) {
    spirv_target target = target_of((answers){"OpenCL 1.2 v1.r26p0", "OpenCL C 1.2", .extensions = "cl_khr_fp16"});
    cr_expect(target.features == SPIRV_FEATURE_FP16 && target.opencl_c_version == 0 && target.spirv_version == 0);
}

static bool meets_minimum(const char *version, const char *profile, const char *extensions) {
    answers given = {version, .profile = profile, .extensions = extensions};
    return opencl_meets_minimum((device_queries){get_info, .device = (cl_device_id)&given});
}

Test(target, the_minimum_is_version_1_2_with_64_bit_integers) {
    cr_expect(!meets_minimum("OpenCL 1.0 ", "FULL_PROFILE", ""));
    cr_expect(meets_minimum("OpenCL 1.2 ", "FULL_PROFILE", ""));
    cr_expect(!meets_minimum("OpenCL 3.0 ", "EMBEDDED_PROFILE", "cl_khr_fp16"));
    cr_expect(meets_minimum("OpenCL 3.0 ", "EMBEDDED_PROFILE", "cl_khr_fp16 cles_khr_int64"));
}

Test(target, the_language_may_be_newer_or_older_than_the_device) {
    cr_expect_eq(target_of((answers){"OpenCL 1.2 ", .language = "OpenCL C 2.0 "}).opencl_c_version, 200);
    cr_expect_eq(target_of((answers){"OpenCL 2.1 ", .language = "OpenCL C 1.2 "}).features, 0);
    cr_expect_eq(target_of((answers){"OpenCL 3.0 ", .language = "OpenCL C 2.0 "}).features, 0);
}

Test(target, the_newest_spirv_counts_wherever_it_is_listed) {
    cr_expect_eq(target_of((answers){.il = "SPIR-V_1.0 SPIR-V_1.3 SPIR-V_1.1"}).spirv_version, SPIRV_VERSION(1, 3));
}

Test(target, atomics_of_64_bits_take_both_extensions) {
    cr_expect_eq(target_of((answers){.extensions = "cl_khr_int64_base_atomics"}).features, 0);
    cr_expect_eq(target_of((answers){.extensions = "cl_khr_int64_extended_atomics cl_khr_int64_base_atomics"}).features,
                 SPIRV_FEATURE_INT64_ATOMICS);
}

static bool has_float_atomics(const char *extensions, cl_bitfield single, cl_bitfield twice) {
    answers given = {.extensions = extensions, .single_atomics = single, .double_atomics = twice};
    return target_of(given).features & SPIRV_FEATURE_FLOAT_ATOMICS;
}

Test(target, float_atomics_take_every_operation_on_every_type_of_the_device) {
    cr_expect(has_float_atomics("cl_ext_float_atomics", ALL_ATOMICS, 0));
    cr_expect(has_float_atomics("cl_ext_float_atomics cl_khr_fp64", ALL_ATOMICS, ALL_ATOMICS));
    cr_expect(!has_float_atomics("cl_ext_float_atomics", GLOBAL_ADD_ONLY, 0));
    cr_expect(!has_float_atomics("cl_ext_float_atomics cl_khr_fp64", ALL_ATOMICS, GLOBAL_ADD_ONLY));
}
