/* The OpenCL backend on PoCL in the guise of other drivers. `tools/dev drivers` has the real Rusticl. */
#include "tests/fakes/opencl/impostor.h"
#include "tests/support/fixture.h"

#include "vendors.spv.h"

#include <ambi/opencl.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

static void open_as(const char *driver) {
    setenv("AMBI_IMPOSTOR", driver, 1);
    fixture_open();
}

static const impostor_record *seen(void) {
    void *layer = dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW | RTLD_NOLOAD);
    cr_assert_not_null(layer);
    return dlsym(layer, "impostor_seen");
}

static ambi_kernel *vendors_kernel(const char *name) {
    return new_kernel(new_module(vendors_spv, vendors_spv_size, NULL), name);
}

static void store_through_address(ambi_kernel *store_at, ambi_buffer *buffer) {
    uint64_t address;
    OK(ambi_buffer_get_address(filled(buffer, 0), &address));
    OK(AMBI_LAUNCH(queue, store_at, ambi_range_1d(1), address, 7u));
    cr_expect_eq(*(uint32_t *)download(buffer), 7);
}

static ambi_buffer *adopt_a_sub_buffer(void) {
    cl_context native;
    OK(ambi_opencl_get_context(context, &native, NULL));
    cl_mem whole = clCreateBuffer(native, CL_MEM_READ_WRITE, 2 * KIB, NULL, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){KIB, 4}, NULL);
    ambi_buffer *adopted;
    OK(ambi_opencl_adopt_buffer(context, part, &adopted));
    clReleaseMemObject(part);
    clReleaseMemObject(whole);
    return adopted;
}

TestSuite(nvidia, .fini = fixture_close);

Test(nvidia, a_kernel_is_built_again_for_groups_that_lack_registers) {
    static const struct {
        uint32_t group;
        const char *options; /* of the latest build */
    } steps[] = {{256, ""},
                 {384, "-cl-nv-maxrregcount=168 "},
                 {1024, "-cl-nv-maxrregcount=64 "},
                 {768, "-cl-nv-maxrregcount=64 "}};
    open_as("nvidia");
    ambi_kernel *kernel = vendors_kernel("any_group");
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        uint32_t group = steps[i].group;
        ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, group * sizeof(uint32_t));
        OK(AMBI_LAUNCH(queue, kernel, ambi_range_grouped(ambi_range_1d(group), group, 1, 1), out));
        expect_all(out, group);
        cr_expect_str_eq(seen()->options, steps[i].options);
    }
}

TestSuite(rusticl, .fini = fixture_close);

Test(rusticl, without_a_timer_there_is_no_elapsed_time) {
    open_as("old-rusticl");
    ambi_event *event;
    uint64_t nanoseconds;
    OK(ambi_event_record(new_queue(AMBI_QUEUE_TIMING), &event));
    REFUSED(ambi_event_elapsed(event, event, &nanoseconds), AMBI_ERROR_UNSUPPORTED, "has no timer");
    OK(ambi_event_release(event));
}

Test(rusticl, a_large_write_is_not_staged_in_memory_that_is_not_pinned) {
    enum { SIZE = 4 << 20 };
    open_as("rusticl");
    const void *source = scratch(SIZE);
    OK(ambi_write(queue, new_buffer(AMBI_MEMORY_DEVICE, SIZE), 0, source, SIZE));
    cr_expect_eq(seen()->written, source);
}

Test(rusticl, on_the_cpu_all_queues_are_one) {
    open_as("old-rusticl");
    cl_command_queue first, second;
    OK(ambi_opencl_get_queue(queue, &first));
    OK(ambi_opencl_get_queue(new_queue(AMBI_QUEUE_TIMING), &second));
    cr_expect_eq(first, second);
}

/* PoCL 3.1 has SVM alone, and 7.1 also cl_ext_buffer_device_address. */
Test(rusticl, a_kernel_that_follows_pointers_is_told_of_the_allocations_that_exist) {
    open_as("rusticl");
    ambi_kernel *store_at = vendors_kernel("store_at");
    ambi_buffer *small = new_buffer(AMBI_MEMORY_DEVICE, 4), *large;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, 4 * MIB, &large));
    OK(AMBI_LAUNCH(queue, vendors_kernel("does_nothing"), ambi_range_1d(1)));
    cr_expect_eq(seen()->list_kind, 0);
    store_through_address(store_at, large);
    cr_expect_eq(seen()->list_length, 2);
    cr_expect_eq(seen()->list_kind == CL_KERNEL_EXEC_INFO_SVM_PTRS, device->shares_addresses);

    OK(ambi_buffer_release(large));
    OK(ambi_memory_trim(context));
    store_through_address(store_at, small);
    cr_expect_eq(seen()->list_length, 1);
}

Test(rusticl, on_the_cpu_an_adopted_buffer_has_an_address) {
    open_as("old-rusticl");
    ambi_buffer *adopted = adopt_a_sub_buffer();
    store_through_address(vendors_kernel("store_at"), adopted);
    OK(ambi_buffer_release(adopted));
}

Test(rusticl, on_a_gpu_a_plain_adopted_buffer_has_no_address) {
    open_as("rusticl");
    ambi_buffer *adopted = adopt_a_sub_buffer();
    uint64_t address;
    REFUSED(ambi_buffer_get_address(adopted, &address), AMBI_ERROR_UNSUPPORTED, "ambi_buffer_create()");
    OK(ambi_buffer_release(adopted));
}

Test(intel_cpu, a_buffer_has_an_address_though_its_parent_is_hidden, .fini = fixture_close) {
    open_as("intel-cpu");
    ambi_kernel *store_at = vendors_kernel("store_at");
    for (int i = 0; i < 2; i++) store_through_address(store_at, new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t)));
}

TestSuite(amd, .fini = fixture_close, .timeout = 300);

Test(amd, its_own_queries_describe_the_device) {
    open_as("amd");
    uint64_t size;
    OK(ambi_device_get_free_memory(device, &size));
    cr_expect_eq(size, 300 * KIB);
    cr_expect_eq(device->sub_group_sizes, 64);
    cr_expect_str_eq(device->pci_address, "0000:c3:00.1");
}

Test(amd, only_a_kernel_that_follows_pointers_runs_between_barriers) {
    open_as("amd");
    cr_expect(device->has_addresses && !device->shares_addresses);
    OK(AMBI_LAUNCH(queue, vendors_kernel("does_nothing"), ambi_range_1d(1)));
    cr_expect_eq(seen()->barriers, 0);
    store_through_address(vendors_kernel("store_at"), new_view(new_buffer(AMBI_MEMORY_DEVICE, 64), 12, 4));
    cr_expect_eq(seen()->barriers, 2);
}

Test(amd, an_address_does_not_wait_for_the_work_on_its_buffer) {
    open_as("amd");
    cl_context native;
    cl_command_queue native_queue;
    OK(ambi_opencl_get_context(context, &native, NULL));
    OK(ambi_opencl_get_queue(queue, &native_queue));
    cl_event gate = clCreateUserEvent(native, NULL);
    cr_assert_eq(clEnqueueBarrierWithWaitList(native_queue, 1, &gate, NULL), CL_SUCCESS);
    uint64_t address;
    OK(ambi_buffer_get_address(filled(new_buffer(AMBI_MEMORY_DEVICE, 64), 1), &address));
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
}

Test(amd, one_launch_locates_all_buffers_of_a_slab) {
    enum { BUFFERS = 20 };
    open_as("amd");
    ambi_buffer *buffers[BUFFERS];
    for (size_t i = 0; i < BUFFERS; i++) buffers[i] = new_buffer(AMBI_MEMORY_DEVICE, 64 + 100 * i);
    unsigned before = seen()->launches;
    for (size_t i = BUFFERS; i-- > 0;) OK(ambi_buffer_get_address(buffers[i], &(uint64_t){0}));
    cr_expect_eq(seen()->launches - before, 1);
    ambi_kernel *store_at = vendors_kernel("store_at");
    for (size_t i = 0; i < BUFFERS; i++) store_through_address(store_at, buffers[i]);
}

Test(amd, an_adopted_buffer_has_an_address) {
    open_as("amd");
    ambi_buffer *adopted = adopt_a_sub_buffer();
    store_through_address(vendors_kernel("store_at"), adopted);
    OK(ambi_buffer_release(adopted));
}

Test(amd, only_a_kernel_that_requires_it_gets_a_group_over_256) {
    open_as("amd");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 2048 * sizeof(uint32_t));
    OK(AMBI_LAUNCH(queue, vendors_kernel("requires_1024"), ambi_range_1d(2048), out));
    expect_all(out, 1024);
    ambi_range large = ambi_range_grouped(ambi_range_1d(512), 512, 1, 1);
    INVALID(ambi_launch(queue, vendors_kernel("does_nothing"), &large, NULL, 0), "allows 256");
}

Test(amd, a_range_may_reach_32_bits_and_no_further) {
    open_as("amd");
    ambi_kernel *kernel = vendors_kernel("does_nothing");
    ambi_range range = ambi_range_1d(UINT32_MAX); /* which padding would take past the limit */
    OK(ambi_launch(queue, kernel, &range, NULL, 0));
    range.global[0]++;
    REFUSED(ambi_launch(queue, kernel, &range, NULL, 0), AMBI_ERROR_UNSUPPORTED, "allows 4294967295");
}

Test(amd, the_compiler_is_told_that_groups_are_uniform) {
    open_as("amd");
    vendors_kernel("does_nothing");
    cr_expect_str_eq(seen()->options, "-cl-std=CL2.0 -cl-uniform-work-group-size");
}

/* A device is described once, so each load is in a process of its own. */
static bool loads_from_cache(void) {
    pid_t child = fork();
    if (child == 0) {
        const ambi_module_info *info;
        ambi_module *module;
        ambi_kernel *kernel;
        bool has_loaded = dlopen(getenv("AMBI_TEST_COMPILER"), RTLD_NOW) &&
                          ambi_context_create(NULL, &context) == AMBI_OK &&
                          ambi_module_load(context, vendors_spv, vendors_spv_size, NULL, &module) == AMBI_OK &&
                          ambi_kernel_create(module, "does_nothing", &kernel) == AMBI_OK &&
                          ambi_module_get_info(module, &info) == AMBI_OK;
        _exit(has_loaded ? info->from_cache : 2);
    }
    int status;
    cr_assert(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) < 2);
    return WEXITSTATUS(status);
}

Test(cache, a_new_compiler_under_the_same_driver_builds_again) {
    setenv("AMBI_IMPOSTOR", "amd", 1);
    setenv("AMBI_CACHE", "on", 1);
    cr_assert_eq(system("rm -rf \"$AMBI_CACHE_DIR\" && cp \"$OPENCL_LAYERS\" \"$AMBI_TEST_COMPILER\""), 0);
    cr_expect(!loads_from_cache());
    cr_expect(loads_from_cache());
    cr_assert_eq(system("touch -d yesterday \"$AMBI_TEST_COMPILER\""), 0);
    cr_expect(!loads_from_cache());
}
