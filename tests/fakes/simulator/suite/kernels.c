/* Arguments, launches and residency. */
#include "rig.h"

#include "tests/support/sanitizers/heap.h"

static ze_kernel_handle_t make_store(void *out, int value) {
    ze_kernel_handle_t kernel = make_kernel("store");
    set_pointer(kernel, 0, out);
    set_int(kernel, 1, value);
    return kernel;
}

static void run(ze_kernel_handle_t kernel, uint32_t group_count) {
    launch(rig.list, kernel, group_count);
    finish(rig.list);
}

SCENARIO(kernels, state_is_taken_when_a_launch_is_appended, INTEGRATED) {
    int *out = host_memory(4 * sizeof *out);
    memset(out, 0, 4 * sizeof *out);
    ze_kernel_handle_t kernel = make_store(out, 1);
    OK(zeKernelSetGlobalOffsetExp(kernel, 1, 0, 0));
    launch(rig.list, kernel, 1);
    set_pointer(kernel, 0, out + 2); /* the offset still stands */
    set_int(kernel, 1, 2);
    run(kernel, 1);
    CHECK(memcmp(out, (int[]){0, 1, 0, 2}, 4 * sizeof *out) == 0);
}

SCENARIO(kernels, three_dimensions, DEFAULTS) {
    int *out = shared_memory(24 * sizeof *out);
    ze_kernel_handle_t kernel = make_kernel("number_cells");
    uint32_t x, y, z;
    OK(zeKernelSuggestGroupSize(kernel, 1031, 2048, 6, &x, &y, &z));
    CHECK(x == 1 && y == 1024 && z == 1);
    CHECK(zeKernelSetGroupSize(kernel, 64, 32, 1) == ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
    OK(zeKernelSetGroupSize(kernel, 2, 1, 2));
    set_pointer(kernel, 0, out);
    OK(zeCommandListAppendLaunchKernel(rig.list, kernel, &(ze_group_count_t){2, 3, 1}, NO_EVENTS));
    finish(rig.list);
    for (int i = 0; i < 24; i++) CHECK(out[i] == i / 12 * 100 + i / 4 % 3 * 10 + i % 4);
}

static void greet(bool wrong) {
    (void)wrong;
    ze_kernel_handle_t kernel = make_kernel("greet");
    set_int(kernel, 0, 42);
    run(kernel, 1);
}

Test(kernels, printf_reaches_standard_output) {
    cr_expect_str_eq(run_child(greet, false, DEFAULTS).output, "hello 42\n");
}

/* The simulator's own memory must not grow with launches that nobody waits for. */
SCENARIO(kernels, a_million_launches_in_flat_memory, "POCL_DEVICES=basic") {
    int *counter = device_memory(4);
    fill(rig.list, counter, 0, 4, NULL);
    ze_kernel_handle_t kernel = make_kernel("increment");
    set_pointer(kernel, 0, counter);
    size_t early_use = 0;
    for (int i = 0; i < 1000000; i++) {
        barrier(rig.list);
        launch(rig.list, kernel, 1);
        if (i == 10000) early_use = heap_in_use();
    }
    CHECK(heap_in_use() <= early_use + (4 << 20));
    CHECK(read_int(counter) == 1000000);
}

/* ---- Arguments ---- */

TWINS(kernels, argument_not_set, DEFAULTS, "kernel-argument: argument 1 of store was never set") {
    ze_kernel_handle_t kernel = make_kernel("store");
    set_pointer(kernel, 0, device_memory(4));
    if (!wrong) set_int(kernel, 1, 7);
    run(kernel, 1);
}

TWINS(kernels, argument_of_the_wrong_size, DEFAULTS, "kernel-argument: *wrong size") {
    OK(zeKernelSetArgumentValue(make_kernel("store"), 1, wrong ? 8 : 4, &(int64_t){0}));
}

TWINS(kernels, argument_that_does_not_exist, DEFAULTS, "kernel-argument: store has no argument 2") {
    set_int(make_kernel("store"), wrong ? 2 : 1, 0);
}

TWINS(kernels, pageable_buffer, DEFAULTS, "kernel-argument: *not in a Level Zero allocation") {
    int pageable;
    make_store(wrong ? &pageable : host_memory(4), 7);
}

TWINS(kernels, pointer_to_a_null_pointer, DEFAULTS, "kernel-argument: *pass a null value") {
    int *out = device_memory(4);
    ze_kernel_handle_t kernel = make_kernel("is_null");
    set_pointer(kernel, 0, out);
    OK(zeKernelSetArgumentValue(kernel, 1, sizeof(void *), wrong ? &(void *){NULL} : NULL));
    run(kernel, 1);
    CHECK(read_int(out) == 1);
}

TWINS(kernels, argument_freed_since_it_was_set, DEFAULTS, "lifetime: *no longer exists") {
    int *out = device_memory(4);
    ze_kernel_handle_t kernel = make_store(out, 7);
    destroy(out);
    if (!wrong) set_pointer(kernel, 0, device_memory(4));
    run(kernel, 1);
}

/* ---- Launches ---- */

static void run_reverse(bool sets_group_size, size_t local_size) {
    const struct {
        int8_t scale;
        int64_t offset;
    } line = {2, 100};
    int *out = host_memory(8 * sizeof *out);
    ze_kernel_handle_t kernel = make_kernel("reverse");
    CHECK(zeKernelSetGroupSize(kernel, 2, 1, 1) == ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
    if (sets_group_size) OK(zeKernelSetGroupSize(kernel, 4, 1, 1));
    set_pointer(kernel, 0, out);
    OK(zeKernelSetArgumentValue(kernel, 1, local_size, NULL));
    OK(zeKernelSetArgumentValue(kernel, 2, sizeof line, &line));
    run(kernel, 2);
    CHECK(memcmp(out, (int[]){106, 104, 102, 100, 114, 112, 110, 108}, 8 * sizeof *out) == 0);
}

TWINS(kernels, group_size_not_set, DEFAULTS, "launch: the group size of reverse") {
    run_reverse(!wrong, 16);
}

TWINS(kernels, too_much_local_memory, DEFAULTS, "launch: reverse needs 65537 bytes") {
    run_reverse(true, wrong ? 65537 : 65536);
}

TWINS(kernels, no_groups, DEFAULTS, "launch: a group count of 0") {
    run(make_store(device_memory(4), 7), wrong ? 0 : 1);
}

TWINS(kernels, on_the_copy_engine, DEFAULTS, "engine: a kernel") {
    rig.group = wrong ? COPY_GROUP : COMPUTE_GROUP;
    rig.list = make_immediate_list(0);
    run(make_store(device_memory(4), 7), 1);
}

TWINS(kernels, destroyed_in_flight, DEFAULTS, "lifetime: the kernel") {
    ze_kernel_handle_t kernel = make_store(device_memory(4), 7);
    launch(rig.list, kernel, 1);
    if (!wrong) finish(rig.list);
    destroy(kernel);
}

TWINS(kernels, writes_past_the_end, DEFAULTS, "bounds: the kernel store touched byte 128 of 128") {
    run(make_store(device_memory(128), 7), wrong ? 33 : 32);
}

/* ---- Residency ---- */

TWINS(kernels, follows_a_pointer_without_indirect_access, DEFAULTS, "residency: load_through can follow") {
    int *out = device_memory(4), *target = host_memory(4), **table = host_memory(sizeof *table);
    *target = 7;
    *table = target;
    ze_kernel_handle_t kernel = make_kernel("load_through");
    OK(zeKernelSetIndirectAccess(kernel,
                                 wrong ? ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE : ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST));
    set_pointer(kernel, 0, out);
    set_pointer(kernel, 1, table);
    run(kernel, 1);
    CHECK(read_int(out) == 7);
}

static void load_through_inverted(int *target, ze_kernel_indirect_access_flags_t flags) {
    int *out = device_memory(4);
    fill(rig.list, target, 7, 4, NULL);
    barrier(rig.list);
    ze_kernel_handle_t kernel = make_kernel("load_through_inverted");
    OK(zeKernelSetIndirectAccess(kernel, flags));
    set_pointer(kernel, 0, out);
    OK(zeKernelSetArgumentValue(kernel, 1, sizeof(uint64_t), &(uint64_t){~(uintptr_t)target}));
    run(kernel, 1);
    CHECK(read_int(out) == 7);
}

TWINS(kernels, computes_an_address_without_indirect_access, DEFAULTS, "residency: the kernel load_through_inverted") {
    load_through_inverted(device_memory(4), wrong ? 0 : ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE);
}

TWINS(kernels, reaches_evicted_memory, DEFAULTS, "residency: the kernel load_through_inverted") {
    int *target = device_memory(4);
    OK(zeContextMakeMemoryResident(rig.context, rig.device, target, 4));
    if (wrong) OK(zeContextEvictMemory(rig.context, rig.device, target, 4));
    load_through_inverted(target, 0);
}

TWINS(kernels, evicts_a_part_of_a_pool, CURRENT_DRIVER, "residency: *part of a pool") {
    size_t size = (2 << 20) + !wrong;
    OK(zeContextEvictMemory(rig.context, rig.device, device_memory(size), size));
}

TWINS(kernels, evicts_what_indirect_access_has_made_resident, CURRENT_DRIVER,
      "residency: the kernel load_through_inverted") {
    const size_t size = 4 << 20;
    int *target = device_memory(size);
    if (wrong) load_through_inverted(target, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE);
    OK(zeContextEvictMemory(rig.context, rig.device, target, size));
    load_through_inverted(target, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE);
}
