/* Loading modules, reflection, specialisation, and kernels that a device cannot run. */
#include "tests/support/fixture.h"

#include "constants.spv.h"
#include "constructed.spv.h"
#include "constructed_clang.spv.h"
#include "constructed_clang_O2.spv.h"
#include "features.spv.h"
#include "group_size.spv.h"
#include "kernels.spv.h"
#include "state.spv.h"

DEVICE_SUITE(module);

/* Otherwise one path could pass three times. */
Test(module, runs_on_the_path_that_was_asked_for) {
    const char *backend = getenv("AMBI_BACKEND"), *mode = getenv("AMBI_SPIRV");
    const ambi_module_info *info;
    OK(ambi_module_get_info(test_module(), &info));
    if (backend && *backend) cr_assert_str_eq(device->backend_name, backend);
    bool native = mode && *mode ? strcmp(mode, "native") == 0 : device->spirv_version != 0;
    cr_assert_eq(info->built_as, native ? AMBI_SPIRV_NATIVE : AMBI_SPIRV_TRANSLATE);

    const ambi_device_info *listed;
    OK(ambi_device_get_info(AMBI_BACKEND_DEFAULT, device->index, &listed));
    cr_assert_eq(listed, device);
}

static const ambi_arg_info *arg_of(const char *kernel_name, uint32_t index) {
    const ambi_kernel_info *kernel;
    const ambi_arg_info *arg;
    OK(ambi_module_find_kernel(test_module(), kernel_name, &kernel));
    OK(ambi_module_get_arg(test_module(), kernel->index, index, &arg));
    return arg;
}

Test(module, reflects_kernels_and_arguments) {
    const ambi_module_info *info;
    OK(ambi_module_get_info(test_module(), &info));
    cr_assert_eq(info->kernel_count, 8);
    cr_assert_eq(info->address_bits, 64);

    cr_assert_str_eq(arg_of("saxpy", 0)->name, "y");
    cr_assert_eq(arg_of("saxpy", 0)->access, AMBI_ACCESS_READ_WRITE);
    cr_assert_eq(arg_of("saxpy", 1)->access, AMBI_ACCESS_READ);
    cr_assert_eq(arg_of("saxpy", 2)->number, AMBI_NUMBER_FLOAT);
    cr_assert_eq(arg_of("sum_groups", 2)->kind, AMBI_ARG_LOCAL);
    cr_assert_eq(arg_of("take_values", 6)->components, 4);
    cr_assert_eq(arg_of("take_values", 7)->kind, AMBI_ARG_STRUCT);
    cr_assert_eq(arg_of("take_values", 7)->size, 32);

    const ambi_kernel_info *kernel;
    OK(ambi_kernel_get_info(test_kernel("fixed_group"), &kernel));
    expect_bytes(kernel->required_group_size, (uint32_t[]){8, 2, 1}, sizeof kernel->required_group_size);
    INVALID(ambi_module_get_kernel(test_module(), 8, &kernel), "no kernel 8");
}

Test(module, bad_input_is_named_and_leaves_the_context_usable) {
    static const char source[] = "kernel void k(global int *p) { *p = 1; }\n";
    ambi_module *module;
    ambi_kernel *kernel;
    REFUSED(ambi_module_load(context, source, sizeof source - 1, NULL, &module), AMBI_ERROR_INVALID_MODULE, "OpenCL C");
    REFUSED(ambi_module_load(context, NULL, 0, NULL, &module), AMBI_ERROR_INVALID_MODULE, "empty");
    REFUSED(ambi_module_load(context, kernels_spv, kernels_spv_size / 8 * 4, NULL, &module), AMBI_ERROR_INVALID_MODULE,
            "cut");
    REFUSED(ambi_module_load_file(context, "no such file.spv", NULL, &module), AMBI_ERROR_IO, "no such file.spv");
    cr_assert_null(module);
    REFUSED(ambi_kernel_create(test_module(), "daxpy", &kernel), AMBI_ERROR_NOT_FOUND, "saxpy");
    cr_assert_null(kernel);
    OK(AMBI_LAUNCH(queue, test_kernel("nothing"), ambi_range_1d(1)));
    OK(ambi_queue_finish(queue));
}

static void check_specialised(const ambi_constant *constants, size_t count, uint32_t wanted) {
    ambi_module *module =
        new_module(constants_spv, constants_spv_size,
                   &(ambi_module_desc){sizeof(ambi_module_desc), .constants = constants, .constant_count = count});
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 4);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "specialised"), ambi_range_1d(1), out));
    expect_all(out, wanted);
}

Test(module, translates_for_a_copy_of_the_devices_description) {
    ambi_device_info copy = *device;
    ambi_module *module;
    char *text;
    OK(ambi_module_load(NULL, constants_spv, constants_spv_size, NULL, &module));
    OK(ambi_module_translate(module, &copy, &text));
    cr_assert(strstr(text, "specialised("));
    ambi_free(text);
    copy.id = "none";
    INVALID(ambi_module_translate(module, &copy, &text), "does not describe a device");
    OK(ambi_module_release(module));
}

Test(module, specialisation_constants) {
    ambi_constant factor = {7, 4, &(uint32_t){50}}, disabled = {9, 1, &(bool){false}};
    check_specialised(NULL, 0, 42);
    check_specialised(&factor, 1, 100);
    check_specialised((ambi_constant[]){factor, disabled}, 2, 0);

    ambi_module *module;
    ambi_module_desc desc = {sizeof desc, .constants = &factor, .constant_count = 1};
    factor.size = 2;
    INVALID(ambi_module_load(context, constants_spv, constants_spv_size, &desc, &module), "takes 4 bytes, but got 2");
    factor.id = 8;
    INVALID(ambi_module_load(context, constants_spv, constants_spv_size, &desc, &module), "constant 8; it has: 7 9");

    const ambi_constant_info *info;
    OK(ambi_module_get_constant(new_module(constants_spv, constants_spv_size, NULL), 0, &info));
    cr_assert(info->id == 7 && info->size == 4 && info->default_bits == 21);
    cr_assert_str_eq(info->name, "factor");
}

Test(module, a_missing_capability_refuses_only_its_kernel) {
    ambi_module *module = new_module(features_spv, features_spv_size, NULL);
    if (device->has_fp64) {
        ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(double));
        OK(AMBI_LAUNCH(queue, new_kernel(module, "third"), ambi_range_1d(1), out, 1.0));
        expect_bytes(download(out), &(double){1.0 / 3}, sizeof(double));
    } else {
        ambi_kernel *kernel;
        REFUSED(ambi_kernel_create(module, "third", &kernel), AMBI_ERROR_UNSUPPORTED, "Float64");
        cr_assert(strstr(ambi_error_message(), device->name));
        new_kernel(module, "sample");
    }
}

Test(module, program_variables_last_between_launches) {
    ambi_kernel *accumulate = new_kernel(new_module(state_spv, state_spv_size, NULL), "accumulate");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 4);
    OK(AMBI_LAUNCH(queue, accumulate, ambi_range_1d(1), out, 2));
    OK(AMBI_LAUNCH(queue, accumulate, ambi_range_1d(10007), out, 100));
    expect_all(out, 142);
}

static void check_constructed(const void *bytes, size_t size) {
    ambi_kernel *take = new_kernel(new_module(bytes, size, NULL), "take");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[3]));
    for (int32_t taken = 0; taken < 2; taken++) {
        OK(AMBI_LAUNCH(queue, take, ambi_range_1d(1), out));
        expect_bytes(download(out), (int32_t[]){6 + taken, 120 + taken, 4}, sizeof(int32_t[3]));
    }
}

Test(module, constructors_of_globals_run_once_at_load) {
    check_constructed(constructed_spv, constructed_spv_size);
    check_constructed(constructed_clang_spv, constructed_clang_spv_size);
    check_constructed(constructed_clang_O2_spv, constructed_clang_O2_spv_size);
}

Test(module, a_required_group_size_follows_its_constant) {
    ambi_constant width = {3, 4, &(uint32_t){6}};
    ambi_module_desc desc = {sizeof desc, .constants = &width, .constant_count = 1};
    ambi_kernel *kernel = new_kernel(new_module(group_size_spv, group_size_spv_size, &desc), "sized");
    const ambi_kernel_info *info;
    OK(ambi_kernel_get_info(kernel, &info));
    cr_assert_eq(info->required_group_size[0], 6);
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 4);
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(12), out));
    expect_all(out, 6);
}
