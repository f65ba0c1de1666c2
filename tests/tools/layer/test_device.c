/* What devices report through the layer, and which drivers it leaves alone. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "tests/tools/layer/fixture.h"

#include "basic.spv.h"

#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <string.h>

static unsigned occurrences(const char *list, const char *word) {
    unsigned count = 0;
    for (const char *at = strstr(list, word); at; at = strstr(at + 1, word)) count++;
    return count;
}

/* An object starts with its driver's own table, which no layer changes. */
static const cl_icd_dispatch *driver_of(const void *object) {
    return *(const cl_icd_dispatch *const *)object;
}

static bool driver_holds_il(cl_program program) {
    size_t size = 0;
    driver_of(program)->clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &size);
    return size == basic_spv_size;
}

static void check_count_from(cl_program program) {
    cl_kernel kernel = kernel_of(built(program), "count_from");
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){10}));
    cr_assert_eq(run(kernel, 4).at[3], 13);
}

Test(device, reports_spirv_in_both_forms, .init = open_pocl) {
    cr_assert_str_eq(device_text(CL_DEVICE_IL_VERSION),
                     "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6");
    cl_name_version versions[8];
    size_t size;
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_ILS_WITH_VERSION, sizeof versions, versions, &size));
    cr_assert_eq(size, 7 * sizeof *versions);
    cr_assert_eq(versions[6].version, CL_MAKE_VERSION(1, 6, 0));
    cr_assert_eq(clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, 4, versions, NULL), CL_INVALID_VALUE);
}

Test(device, extension_lists_agree, .init = open_pocl) {
    cl_name_version list[128];
    size_t size;
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof list, list, &size));
    const char *extensions = device_text(CL_DEVICE_EXTENSIONS);
    cr_assert_eq(occurrences(extensions, "cl_khr_il_program"), 1);
    cr_assert_eq(occurrences(extensions, "cl_khr_fp64"), 1);
    cr_assert_eq(occurrences(extensions, "cl_"), size / sizeof *list);
    for (size_t i = 0; i < size / sizeof *list; i++) cr_assert_not_null(strstr(extensions, list[i].name));

    char shared[1024];
    assert_cl(clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS, sizeof shared, shared, NULL));
    cr_assert_eq(occurrences(shared, "cl_khr_icd"), 1);
    cr_assert_eq(occurrences(shared, "cl_khr_il_program"), 1);
}

Test(device, offers_half_and_its_properties_on_request) {
    setenv("AMBI_LAYER_FP16", "ON", 1);
    open_pocl();
    cr_assert_eq(occurrences(device_text(CL_DEVICE_EXTENSIONS), "cl_khr_fp16"), 1);
    cl_device_fp_config config;
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_HALF_FP_CONFIG, sizeof config, &config, NULL));
    cr_assert(config & CL_FP_ROUND_TO_NEAREST);

    static const char source[] = "#ifdef cl_khr_fp16\n#endif\n";
    cl_program program = load_source(source);
    char seen[sizeof source];
    assert_cl(driver_of(program)->clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof seen, seen, NULL));
    cr_expect_str_eq(seen, source);
}

Test(device, only_the_answers_about_spirv_differ_from_the_drivers, .init = open_pocl) {
    for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; name++) {
        bool is_about_spirv = name == CL_DEVICE_IL_VERSION || name == CL_DEVICE_ILS_WITH_VERSION ||
                              name == CL_DEVICE_EXTENSIONS || name == CL_DEVICE_EXTENSIONS_WITH_VERSION;
        char own[8192] = "", seen[sizeof own] = "";
        cl_int status = driver_of(device)->clGetDeviceInfo(device, name, sizeof own, own, NULL);
        cr_expect_eq(clGetDeviceInfo(device, name, sizeof seen, seen, NULL), status, "query %#x", name);
        cr_expect_eq(memcmp(own, seen, sizeof own) != 0, is_about_spirv, "query %#x", name);
    }
    char own[8192];
    assert_cl(driver_of(device)->clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof own, own, NULL));
    cr_expect_str_eq(device_text(CL_DEVICE_EXTENSIONS) + strlen(own),
                     " cl_khr_il_program cl_khr_spirv_no_integer_wrap_decoration cl_khr_spirv_linkonce_odr"
                     " cl_khr_expect_assume");
}

Test(device, a_buffer_that_holds_the_drivers_extensions_is_still_large_enough, .init = open_pocl) {
    static const cl_device_info names[] = {CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char own[8192] = "", seen[sizeof own] = "";
        size_t size;
        assert_cl(driver_of(device)->clGetDeviceInfo(device, names[i], sizeof own, own, &size));
        assert_cl(clGetDeviceInfo(device, names[i], size, seen, NULL));
        cr_expect_arr_eq(seen, own, size);
        cr_expect_eq(clGetDeviceInfo(device, names[i], size - 1, seen, NULL), CL_INVALID_VALUE);
    }
}

Test(device, a_source_and_its_host_agree_on_half, .init = open_pocl) {
    cl_program program = built(load_source("kernel void k(global int *out) {\n"
                                           "#ifdef cl_khr_fp16\n"
                                           "    out[0] = 1;\n"
                                           "#endif\n"
                                           "}\n"));
    cl_int source_has_half = run(kernel_of(program, "k"), 1).at[0];
    cr_expect_eq((cl_int)occurrences(device_text(CL_DEVICE_EXTENSIONS), "cl_khr_fp16"), source_has_half);
}

Test(device, an_opencl_1_2_driver_gets_the_extension_function) {
    open_driver("oclgrind");
    clCreateProgramWithILKHR_fn create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
    cr_assert_not_null(create);
    cl_int status;
    cl_program program = create(context, basic_spv, basic_spv_size, &status);
    assert_cl(status);
    check_count_from(program);
    cr_assert_eq(clGetExtensionFunctionAddress("clCreateProgramWithILKHR"), (void *)create);
}

Test(device, a_drivers_own_spirv_can_be_asked_for, .disabled = !HAS_NATIVE_DRIVER) {
    setenv("AMBI_SPIRV", "native", 1);
    open_driver("pocl-native");
    static const cl_device_info names[] = {CL_DEVICE_IL_VERSION, CL_DEVICE_EXTENSIONS};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char own[8192];
        assert_cl(driver_of(device)->clGetDeviceInfo(device, names[i], sizeof own, own, NULL));
        cr_assert_str_eq(device_text(names[i]), own);
    }
    cl_program program = load(basic_spv, basic_spv_size);
    cr_assert(driver_holds_il(program));
    check_count_from(program);
}

Test(device, a_driver_that_is_worse_from_spirv_gets_the_translation, .disabled = !HAS_NATIVE_DRIVER) {
    open_driver("pocl-native");
    cr_assert_eq(occurrences(device_text(CL_DEVICE_EXTENSIONS), "cl_khr_il_program"), 1);
    cl_program program = load(basic_spv, basic_spv_size);
    cr_assert_not(driver_holds_il(program));
    check_count_from(program);
}

Test(device, translation_can_be_turned_off) {
    setenv("AMBI_SPIRV", "native", 1);
    open_pocl();
    cr_assert_null(strstr(device_text(CL_DEVICE_EXTENSIONS), "cl_khr_il_program"));
}

Test(device, the_layer_refuses_a_short_table_and_a_second_start) {
    pfn_clInitLayer start = dlsym(dlopen(LAYER_PATH, RTLD_NOW), "clInitLayer");
    static const cl_icd_dispatch below;
    const cl_uint entries = sizeof below / sizeof(void *);
    const cl_icd_dispatch *table;
    cl_uint count;
    cr_assert_eq(start(10, &below, &count, &table), CL_INVALID_VALUE);
    assert_cl(start(entries, &below, &count, &table));
    cr_assert_eq(count, entries);
    cr_assert_null(table->clEnqueueReadBuffer, "transfers are not intercepted");
    cr_assert_eq(start(entries, table, &count, &table), CL_INVALID_VALUE);
}

Test(device, a_handle_that_is_no_device_is_refused) {
    open_pocl();
    cl_program program = load_specialisable("show");
    cl_device_id other = (cl_device_id)context;
    cr_expect_eq(clBuildProgram(program, 1, &other, NULL, NULL, NULL), CL_INVALID_DEVICE);
    cr_expect_eq(clGetProgramBuildInfo(program, other, CL_PROGRAM_BUILD_LOG, 0, NULL, &(size_t){0}), CL_INVALID_DEVICE);
}

/* PoCL lists the parent as the device of such a context. */
Test(device, a_sub_device_builds_links_and_loads_binaries) {
    setenv("POCL_DEVICES", "pthread", 1);
    setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);
    open_pocl();
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clReleaseContext(context));
    static const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    static cl_device_id parts[2];
    assert_cl(clCreateSubDevices(device, halves, 2, parts, NULL));
    device = parts[1];
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);

    cl_program program = load_specialisable("show");
    assert_cl(clCompileProgram(program, 1, &device, NULL, 0, NULL, NULL, NULL, NULL));
    cr_expect_eq(binary_type(program), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    program = reloaded_from_binary(program);
    cl_int status;
    program = clLinkProgram(context, 0, NULL, "-create-library", 1, &program, NULL, NULL, &status);
    assert_cl(status);
    program = reloaded_from_binary(clLinkProgram(context, 1, &device, NULL, 1, &program, NULL, NULL, NULL));
    assert_cl(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cr_expect_eq(run(kernel_of(program, "show"), 1).at[0], 5);
}
