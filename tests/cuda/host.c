/* What a host sees of a CUDA source: names, arguments, variables, messages. */
#include "tests/support/fixture.h"

#include "linked.spv.h"

static ambi_module *module;

static void open_with_module(void) {
    fixture_open();
    module = new_module(linked_spv, linked_spv_size, NULL);
}

TestSuite(host, .init = open_with_module, .fini = fixture_close, .timeout = 300);

Test(host, kernels_are_found_by_their_names_in_the_source) {
    static const char *const names[][2] = {
        {"weigh", "weigh"},
        {"follow", "follow(rows)"},
        {"_Z6follow4rows", "follow(rows)"},
        {"fill", "fill(int*)"},
        {"other::fill", "other::fill(int*)"},
        {"filter::shift", "filter::shift(int*)"},
        {"set(int *, float)", "set(int*, float)"},
        {"scale<int,30>", "filter::scale<int, 30u>(int*)"},
        {"filter::scale<int, 2u>", "filter::scale<int, 2u>(int*)"},
        {"scale(float*)", "filter::scale<float, 2u>(float*)"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const ambi_kernel_info *info;
        OK(ambi_module_find_kernel(module, names[i][0], &info));
        cr_expect_str_eq(info->source_name, names[i][1]);
    }
}

Test(host, a_name_that_fits_several_kernels_or_none_lists_the_choices) {
    static const char *const names[][2] = {
        {"shift", "fits 2 kernels: filter::shift(int*), other::shift(int*)"},
        {"set", "set(int*, int), set(int*, float)"},
        {"scale", "fits 3 kernels"},
        {"scale<int, 3>", "has no kernel"},
        {"cale", "filter::scale<float, 2u>(float*)"},
        {"filter", "has no kernel"},
        {"", "has no kernel"},
    };
    ambi_kernel *kernel;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        REFUSED(ambi_kernel_create(module, names[i][0], &kernel), AMBI_ERROR_NOT_FOUND, names[i][1]);
}

static void write_variable(const char *name, const void *bytes, size_t size) {
    ambi_buffer *variable;
    OK(ambi_module_get_variable_buffer(module, name, &variable));
    OK(ambi_write(queue, variable, 0, bytes, size));
    OK(ambi_buffer_release(variable));
}

Test(host, constants_are_set_by_name_and_shared_memory_is_the_last_argument) {
    ambi_kernel *weigh = new_kernel(module, "weigh");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[2]));
    ambi_range pair = ambi_range_grouped(ambi_range_1d(2), 2, 1, 1);
    write_variable("weights", (int32_t[]){3, 4}, sizeof(int32_t[2]));
    write_variable("bias", &(int32_t){20}, sizeof(int32_t));
    OK(AMBI_LAUNCH(queue, weigh, pair, out, ambi_arg_local(8)));
    expect_bytes(download(out), (int32_t[]){240, 230}, sizeof(int32_t[2]));
    INVALID(AMBI_LAUNCH(queue, weigh, pair, out), "local char*");

    OK(AMBI_LAUNCH(queue, weigh, ambi_range_1d(1), out, ambi_arg_local(8)));
    REFUSED(ambi_queue_finish(queue), AMBI_ERROR_KERNEL_FAULT, "blockDim.x == 2");
}

static uint64_t address_of(ambi_buffer *buffer) {
    uint64_t address;
    OK(ambi_buffer_get_address(buffer, &address));
    return address;
}

Test(host, a_struct_of_addresses_is_an_argument) {
    need_addresses();
    uint64_t numbers = address_of(upload((int32_t[]){5, 6, 70}, sizeof(int32_t[3])));
    ambi_buffer *sum = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t));
    uint64_t rows[] = {address_of(upload((uint64_t[]){numbers + 8, numbers}, sizeof(uint64_t[2]))), address_of(sum)};
    OK(AMBI_LAUNCH(queue, new_kernel(module, "follow"), ambi_range_1d(1), ambi_arg_bytes(rows, sizeof rows)));
    expect_all(sum, 75);
}

Test(host, a_pointer_steps_through_an_array_of_pointers) {
    ambi_buffer *in = upload((int32_t[]){1, 2, 3, 4, 5, 6}, sizeof(int32_t[6]));
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[6]));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "unstack"), ambi_range_1d(1), in, out, 3));
    expect_bytes(download(out), (int32_t[]){3, 5, 6, 4, 2, 1}, sizeof(int32_t[6]));
}

Test(host, members_are_called_through_pointers_beside_a_virtual_destructor) {
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[2]));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "act"), ambi_range_grouped(ambi_range_1d(2), 2, 1, 1), out));
    expect_bytes(download(out), (int32_t[]){-1, -10}, sizeof(int32_t[2]));
}

Test(host, a_pointer_that_is_first_used_as_something_else_keeps_its_size) {
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[2]));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "pun"), ambi_range_1d(1), out));
    expect_bytes(download(out), (int32_t[]){3, 17}, sizeof(int32_t[2]));
}

Test(host, a_pointer_to_a_function_is_read_from_a_variable_and_passed_back) {
    ambi_buffer *variable, *x = upload(&(int32_t){4}, sizeof(int32_t));
    uint64_t function;
    OK(ambi_module_get_variable_buffer(module, "operation", &variable));
    OK(ambi_read(queue, variable, 0, &function, sizeof function));
    OK(ambi_buffer_release(variable));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "apply"), ambi_range_1d(1), function, x));
    expect_bytes(download(x), &(int32_t){-4}, sizeof(int32_t));
}

Test(host, a_class_with_a_destructor_goes_by_value) {
    need_addresses();
    ambi_buffer *x = upload((int32_t[]){1, 2, 3}, sizeof(int32_t[3]));
    char factors[] = {10, 20, 30};
    struct {
        uint64_t data;
        int16_t count, step;
    } owned = {address_of(x), 3, 5};
    OK(AMBI_LAUNCH(queue, new_kernel(module, "scale_owned"), ambi_range_1d(1), ambi_arg_bytes(factors, sizeof factors),
                   ambi_arg_bytes(&owned, sizeof owned)));
    expect_bytes(download(x), (int32_t[]){15, 45, 95}, sizeof(int32_t[3]));
}

Test(host, rarer_functions_give_their_values_and_an_exception_is_a_trap) {
    ambi_kernel *rarities = new_kernel(module, "rarities");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[5]));
    ambi_range pair = ambi_range_grouped(ambi_range_1d(2), 2, 1, 1);
    OK(AMBI_LAUNCH(queue, rarities, pair, out, 5));
    expect_bytes(download(out), (int32_t[]){101, 101, 132, 0x20025, 50}, sizeof(int32_t[5]));
    OK(AMBI_LAUNCH(queue, rarities, pair, out, 6));
    REFUSED(ambi_queue_finish(queue), AMBI_ERROR_KERNEL_FAULT, "reached a trap");
}
