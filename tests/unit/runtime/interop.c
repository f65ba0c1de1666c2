/* Native work among Ambi's, and Ambi's on an application's own objects. */
#include "runtime/core/throttle.h"
#include "tests/support/fixture.h"

#include "kernels.spv.h"

#include <ambi/level_zero.h>
#include <ambi/opencl.h>
#include <clblast_c.h>

enum { N = 1024, SIZE = N * sizeof(uint32_t) };

static void open_opencl(void) {
    setenv("AMBI_BACKEND", "opencl", 1);
    fixture_open();
}

TestSuite(opencl, .init = open_opencl, .fini = fixture_close);
DEVICE_SUITE(level_zero);

Test(opencl, clblast_works_on_ambis_buffers_between_ambis_kernels) {
    float x[N + 1], y[N], wanted[N];
    for (int i = 0; i <= N; i++) x[i] = (float)i;
    for (int i = 0; i < N; i++) y[i] = 1, wanted[i] = 1 + (2 + 10 + 100) * x[i + 1];
    ambi_buffer *buffers[] = {new_view(upload(x, sizeof x), sizeof(float), sizeof y), upload(y, sizeof y)};
    ambi_kernel *saxpy = test_kernel("saxpy");
    OK(AMBI_LAUNCH(queue, saxpy, ambi_range_1d(N), buffers[1], buffers[0], 2.0f, N));

    cl_mem memory[2];
    size_t offsets[2];
    cl_command_queue native;
    for (int i = 0; i < 2; i++) OK(ambi_opencl_get_buffer(buffers[i], &memory[i], &offsets[i]));
    OK(ambi_opencl_get_queue(queue, &native));
    cr_assert_eq(CLBlastSaxpy(N, 10, memory[0], offsets[0] / sizeof(float), 1, memory[1], offsets[1] / sizeof(float), 1,
                              &native, NULL),
                 CLBlastSuccess);
    OK(ambi_queue_note_native_work(queue, buffers, 2));

    OK(AMBI_LAUNCH(queue, saxpy, ambi_range_1d(N), buffers[1], buffers[0], 100.0f, N));
    expect_bytes(download(buffers[1]), wanted, sizeof wanted);
    CLBlastClearCache();

    ze_command_list_handle_t list;
    REFUSED(ambi_level_zero_get_queue(queue, &list), AMBI_ERROR_UNSUPPORTED, "runs on opencl:0");
    ze_context_handle_t other = (ze_context_handle_t)native;
    REFUSED(ambi_level_zero_get_context(context, NULL, NULL, &other), AMBI_ERROR_UNSUPPORTED, "runs on opencl:0");
    cr_assert_null(other);
}

/* Turns each word w into 31 w + 1, waits, and releases the three handles. */
static void mix_and_release(ambi_context *adopted, ambi_queue *adopted_queue, ambi_buffer *buffer) {
    ambi_module *module;
    ambi_kernel *kernel;
    size_t size;
    OK(ambi_buffer_get_size(buffer, &size));
    cr_assert_eq(size, SIZE);
    OK(ambi_module_load(adopted, kernels_spv, kernels_spv_size, NULL, &module));
    OK(ambi_kernel_create(module, "mix_in", &kernel));
    OK(AMBI_LAUNCH(adopted_queue, kernel, ambi_range_1d(N), buffer, 1));
    OK(ambi_queue_finish(adopted_queue));
    OK(ambi_kernel_release(kernel));
    OK(ambi_module_release(module));
    OK(ambi_buffer_release(buffer));
    OK(ambi_queue_release(adopted_queue));
    OK(ambi_context_release(adopted));
}

Test(opencl, an_applications_objects_are_adopted_and_survive) {
    cl_device_id native_device;
    OK(ambi_opencl_get_context(context, NULL, &native_device));
    cl_context own = clCreateContext(NULL, 1, &native_device, NULL, NULL, NULL);
    cl_command_queue own_queue = clCreateCommandQueue(own, native_device, 0, NULL);
    cl_command_queue unordered = clCreateCommandQueue(own, native_device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_mem memory = clCreateBuffer(own, CL_MEM_READ_WRITE, SIZE, NULL, NULL);
    cr_assert_eq(clEnqueueFillBuffer(own_queue, memory, &(uint32_t){2}, 4, 0, SIZE, 0, NULL, NULL), CL_SUCCESS);

    ambi_context *adopted;
    ambi_queue *adopted_queue;
    ambi_buffer *buffer;
    OK(ambi_opencl_adopt_context(own, native_device, NULL, &adopted));
    INVALID(ambi_opencl_adopt_queue(adopted, unordered, &adopted_queue), "out-of-order");
    INVALID(ambi_opencl_adopt_queue(context, own_queue, &adopted_queue), "another context");
    INVALID(ambi_opencl_adopt_buffer(context, memory, &buffer), "not a buffer of this context");
    OK(ambi_opencl_adopt_queue(adopted, own_queue, &adopted_queue));
    OK(ambi_opencl_adopt_buffer(adopted, memory, &buffer));
    mix_and_release(adopted, adopted_queue, buffer);

    uint32_t last = 0;
    cr_assert_eq(clEnqueueReadBuffer(own_queue, memory, CL_TRUE, SIZE - 4, 4, &last, 0, NULL, NULL), CL_SUCCESS);
    cr_assert_eq(last, 63);
    cr_assert(!clReleaseMemObject(memory) && !clReleaseCommandQueue(unordered) && !clReleaseCommandQueue(own_queue) &&
              !clReleaseContext(own));
}

/* `alias` has the memory of `original`, from its first word on. */
static void copy_onto_itself(ambi_buffer *original, ambi_buffer *alias) {
    const uint32_t *words = download(original);
    OK(ambi_copy(queue, alias, 4, original, 0, SIZE - 4));
    expect_bytes((uint32_t *)download(original) + 1, words, SIZE - 4);
    OK(ambi_buffer_release(alias));
}

Test(opencl, a_copy_may_overlap_through_an_adopted_buffer) {
    ambi_buffer *original = upload(noise(SIZE, 1), SIZE), *alias;
    cl_mem memory;
    size_t offset;
    OK(ambi_opencl_get_buffer(original, &memory, &offset));
    OK(ambi_opencl_adopt_buffer(context, memory, &alias));
    copy_onto_itself(original, alias);
}

Test(level_zero, a_copy_may_overlap_through_an_adopted_buffer) {
    ambi_buffer *original = upload(noise(SIZE, 1), SIZE), *alias;
    void *pointer;
    OK(ambi_level_zero_get_buffer(original, &pointer));
    OK(ambi_level_zero_adopt_buffer(context, pointer, &alias));
    copy_onto_itself(original, alias);
}

Test(opencl, adopting_a_queue_again_and_again_keeps_it_once) {
    cl_context native;
    cl_device_id native_device;
    OK(ambi_opencl_get_context(context, &native, &native_device));
    cl_command_queue own = clCreateCommandQueue(native, native_device, 0, NULL);
    for (int i = 0; i < 10; i++) {
        ambi_queue *adopted;
        OK(ambi_opencl_adopt_queue(context, own, &adopted));
        OK(ambi_queue_release(adopted));
    }
    cl_uint references = 0;
    cr_assert(!clGetCommandQueueInfo(own, CL_QUEUE_REFERENCE_COUNT, sizeof references, &references, NULL));
    cr_assert_eq(references, 2);
    cr_assert(!clReleaseCommandQueue(own));
}

Test(opencl, an_adopted_queue_is_let_go_when_the_next_is_adopted) {
    cl_context native;
    cl_device_id native_device;
    OK(ambi_opencl_get_context(context, &native, &native_device));
    cl_command_queue own[3];
    ambi_buffer *buffer = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    for (uint32_t i = 0; i < 3; i++) {
        ambi_queue *adopted;
        own[i] = clCreateCommandQueue(native, native_device, 0, NULL);
        OK(ambi_opencl_adopt_queue(context, own[i], &adopted));
        if (i == 2) OK(ambi_fill(adopted, buffer, 0, &i, sizeof i, SIZE));
        OK(ambi_queue_release(adopted));
    }
    cr_assert(!clFinish(own[2]));
    expect_all(buffer, 2);
    for (int i = 0; i < 3; i++) {
        cl_uint references = 0;
        cr_assert(!clGetCommandQueueInfo(own[i], CL_QUEUE_REFERENCE_COUNT, sizeof references, &references, NULL));
        cr_assert_eq(references == 1, i < 2);
        cr_assert(!clReleaseCommandQueue(own[i]));
    }
}

Test(opencl, releasing_a_queue_does_not_wait_however_far_ahead_the_host_is, .timeout = 60) {
    cl_context native;
    cl_command_queue native_queue;
    ambi_queue *held;
    OK(ambi_opencl_get_context(context, &native, NULL));
    OK(ambi_queue_create(context, NULL, &held));
    OK(ambi_opencl_get_queue(held, &native_queue));
    cl_event gate = clCreateUserEvent(native, NULL);
    cr_assert(!clEnqueueBarrierWithWaitList(native_queue, 1, &gate, NULL));
    /* With the markers between them, one short of the first command that waits for the device. */
    enum {
        MARKS = MAX_COMMANDS_AHEAD / COMMANDS_PER_MARKER + 1,
        COMMANDS = (MARKS + 1) * COMMANDS_PER_MARKER - MARKS - 1
    };
    for (int i = 0; i < COMMANDS; i++) OK(ambi_queue_note_native_work(held, NULL, 0));
    OK(ambi_queue_release(held));
    cr_assert(!clSetUserEventStatus(gate, CL_COMPLETE) && !clReleaseEvent(gate));
}

/* The simulator shuffles commands that have no barrier between them. */
Test(level_zero, native_commands_stay_in_order_and_keep_their_memory) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_queue *other = new_queue(0);
    ambi_buffer *result = new_buffer(AMBI_MEMORY_DEVICE, SIZE), *source;
    for (uint32_t round = 0; round < 8; round++) {
        OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, SIZE, &source));
        filled(source, round);
        void *to, *from;
        ze_command_list_handle_t list;
        OK(ambi_level_zero_get_buffer(result, &to));
        OK(ambi_level_zero_get_buffer(source, &from));
        OK(ambi_level_zero_get_queue(queue, &list));
        cr_assert_eq(zeCommandListAppendMemoryCopy(list, to, from, SIZE, NULL, 0, NULL), ZE_RESULT_SUCCESS);
        OK(ambi_queue_note_native_work(queue, (ambi_buffer *[]){result, source}, 2));
        OK(ambi_buffer_release(source));

        OK(ambi_fill(other, new_buffer(AMBI_MEMORY_DEVICE, SIZE), 0, "x", 1, SIZE));
        OK(ambi_queue_finish(other));
        OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), result, 1));
        expect_all(result, round * 31 + 1);
    }
}

Test(level_zero, an_applications_objects_are_adopted_and_survive) {
    ze_driver_handle_t driver;
    ze_device_handle_t native_device;
    ze_context_handle_t own;
    ze_command_list_handle_t list;
    uint32_t *words;
    OK(ambi_level_zero_get_context(context, &driver, &native_device, NULL));
    cr_assert(!zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &own));
    ze_command_queue_desc_t on_compute = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = 1};
    cr_assert(!zeCommandListCreateImmediate(own, native_device, &on_compute, &list));
    ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    cr_assert(!zeMemAllocHost(own, &on_host, SIZE + 4, 64, (void **)&words));
    for (int i = 0; i <= N; i++) words[i] = 2;

    ambi_context *adopted;
    ambi_queue *adopted_queue;
    ambi_buffer *buffer;
    OK(ambi_level_zero_adopt_context(own, native_device, NULL, &adopted));
    OK(ambi_level_zero_adopt_queue(adopted, list, &adopted_queue));
    INVALID(ambi_level_zero_adopt_buffer(adopted, scratch(4), &buffer), "not in an allocation");
    OK(ambi_level_zero_adopt_buffer(adopted, words + 1, &buffer));
    for (uint32_t round = 0; round < 8; round++) { /* each adoption comes after what the list has by then */
        OK(ambi_queue_release(adopted_queue));
        cr_assert(!zeCommandListAppendMemoryFill(list, words + 1, "x", 1, SIZE, NULL, 0, NULL));
        OK(ambi_level_zero_adopt_queue(adopted, list, &adopted_queue));
        OK(ambi_fill(adopted_queue, buffer, 0, &(uint32_t){2}, 4, SIZE));
        OK(ambi_queue_finish(adopted_queue));
        cr_assert_eq(words[N], 2);
    }
    mix_and_release(adopted, adopted_queue, buffer);

    cr_assert(words[0] == 2 && words[1] == 63 && words[N] == 63);
    cr_assert(!zeMemFree(own, words) && !zeCommandListDestroy(list) && !zeContextDestroy(own));
}
