/* Choosing among two simulated GPUs and PoCL's CPU. */
#include "tests/unit/runtime/support.h"

#include <dlfcn.h>

TestSuite(selection, .init = use_simulator);

static void expect_choice(const char *backend, const char *selector, const char *id) {
    const ambi_device_info *info;
    setenv("AMBI_BACKEND", backend, 1);
    setenv("AMBI_DEVICE", selector, 1);
    OK(ambi_device_select(NULL, &info));
    cr_assert_str_eq(info->id, id, "\"%s\" and \"%s\" chose %s", backend, selector, info->id);
}

Test(selection, every_spelling_of_a_backend) {
    const char *level_zero[] = {"", "auto", "level_zero", "Level-Zero", "L0", "ze"},
               *opencl[] = {"opencl", "OpenCL", "CL"};
    for (size_t i = 0; i < 6; i++) expect_choice(level_zero[i], "", "level_zero:0");
    for (size_t i = 0; i < 3; i++) expect_choice(opencl[i], "", "opencl:0");
}

Test(selection, by_index_id_name_and_type) {
    expect_choice("", "1", "level_zero:1");
    expect_choice("", "2", "opencl:0");
    expect_choice("opencl", "0", "opencl:0");
    expect_choice("", "OPENCL:0", "opencl:0");
    expect_choice("", "gpu 1 (sim", "level_zero:1");
    expect_choice("", "portable computing", "opencl:0");
    expect_choice("", "GPU", "level_zero:0");
    expect_choice("", "cpu", "opencl:0");
}

Test(selection, ranks_take_the_best_devices_in_turn) {
    expect_choice("", "local-rank", "level_zero:0");
    setenv("SLURM_LOCALID", "3", 1);
    expect_choice("", "local-rank", "level_zero:1");
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "2", 1);
    expect_choice("", "local-rank", "level_zero:0");
}

Test(selection, a_descriptor_wins_over_the_environment) {
    const ambi_device_info *info;
    expect_choice("level_zero", "1", "level_zero:1");
    OK(ambi_device_select(&(ambi_context_desc){sizeof(ambi_context_desc), AMBI_BACKEND_AUTO, .device = "cpu"}, &info));
    cr_assert_str_eq(info->id, "opencl:0");
}

static void expect_refusal(const char *variable, const char *value, ambi_status status, const char *text) {
    ambi_context *refused;
    setenv(variable, value, 1);
    REFUSED(ambi_context_create(NULL, &refused), status, text);
    cr_assert_null(refused);
    unsetenv(variable);
}

Test(selection, a_choice_that_cannot_be_met_is_an_error_that_lists_what_exists) {
    expect_refusal("AMBI_BACKEND", "cuda", AMBI_ERROR_INVALID_ARGUMENT,
                   "\"cuda\"; it must be one of: auto, level_zero, opencl");
    expect_refusal("AMBI_DEVICE", "3", AMBI_ERROR_NO_DEVICE, "2  opencl:0");
    expect_refusal("AMBI_DEVICE", "radeon", AMBI_ERROR_NO_DEVICE, "1  level_zero:1");
    expect_refusal("AMBI_SPIRV", "translate", AMBI_ERROR_UNSUPPORTED, "takes only SPIR-V");
    expect_refusal("AMBI_LOG", "loud", AMBI_ERROR_INVALID_ARGUMENT, "debug");
    expect_refusal("AMBI_COPY_THREADS", "0", AMBI_ERROR_INVALID_ARGUMENT, "\"0\"; it must be auto or a number from 1");
    expect_refusal("AMBI_COPY_THREADS", "-2", AMBI_ERROR_INVALID_ARGUMENT, "AMBI_COPY_THREADS is \"-2\"");
    expect_refusal("AMBI_COPY_THREADS", "4x", AMBI_ERROR_INVALID_ARGUMENT, "AMBI_COPY_THREADS is \"4x\"");
    expect_refusal("AMBI_TRACE", "/no/such/folder/trace", AMBI_ERROR_IO, "AMBI_TRACE: cannot write");
    setenv("AMBI_BACKEND", "opencl", 1);
    expect_refusal("AMBI_DEVICE", "gpu", AMBI_ERROR_NO_DEVICE, "matches no OpenCL device");
    expect_refusal("AMBI_SPIRV", "native", AMBI_ERROR_UNSUPPORTED, "takes none");
}

Test(selection, descriptors_of_other_versions) {
    const ambi_device_info *info;
    struct {
        ambi_context_desc known;
        uint64_t added;
    } newer = {{.size = sizeof newer, .device = "cpu"}, 0};
    OK(ambi_device_select(&newer.known, &info));
    cr_assert_eq(info->type, AMBI_DEVICE_CPU);
    newer.added = 1;
    REFUSED(ambi_device_select(&newer.known, &info), AMBI_ERROR_UNSUPPORTED, "newer library");
    newer.known.size = offsetof(ambi_context_desc, device);
    OK(ambi_device_select(&newer.known, &info));
    cr_assert_neq(info->type, AMBI_DEVICE_CPU);
    newer.known.size = 0;
    INVALID(ambi_device_select(&newer.known, &info), "sizeof(ambi_context_desc)");
}

Test(loading, level_zero_alone_never_loads_opencl) {
    uint32_t count;
    ambi_device_count(AMBI_BACKEND_LEVEL_ZERO, &count);
    cr_assert_null(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
    OK(ambi_device_count(AMBI_BACKEND_OPENCL, &count));
    cr_assert_not_null(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
}

Test(loading, a_driver_that_loses_the_kernels_of_spirv_gets_opencl_c) {
    use_spy("hollow");
    fixture_open();
    cr_assert_neq(device->spirv_version, 0);
    const ambi_module_info *info;
    OK(ambi_module_get_info(test_module(), &info));
    cr_assert_eq(info->built_as, AMBI_SPIRV_TRANSLATE);
    cr_assert_eq(spy()->builds, 2);
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, 64), 1);
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(16), data, 1));
    expect_all(data, 32);
    fixture_close();
}
