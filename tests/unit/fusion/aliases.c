/* Buffers that hold the same bytes under other handles and addresses, in graphs and in expressions. */
#include "tests/support/fixture.h"
#include "tests/support/system.h"

#include "chains.spv.h"

#include <ambi/opencl.h>

enum { N = 1 << 15, SIZE = N * sizeof(uint32_t), SHIFT = SIZE / 2, MOST_BUFFERS = 8 };

static ambi_buffer *buffers[MOST_BUFFERS];
static size_t buffer_count;

static void open_in_place(void) {
    fixture_open();
    if (device->backend == AMBI_BACKEND_OPENCL && device->type == AMBI_DEVICE_CPU) return;
    fixture_close();
    cr_skip_test("the device may work on copies of the host's memory");
}

static void close_buffers(void) {
    while (buffer_count) OK(ambi_buffer_release(buffers[--buffer_count]));
    fixture_close();
}

TestSuite(aliases, .init = open_in_place, .fini = close_buffers, .timeout = 300);

static memory_file new_file(void) {
    return new_memory_file((size_t)2 * SIZE);
}

static ambi_buffer *wrap(void *memory, size_t size) {
    OK(ambi_buffer_wrap(context, memory, size, &buffers[buffer_count]));
    return buffers[buffer_count++];
}

/* The buffer gets the only reference. */
static ambi_buffer *adopt(cl_mem memory) {
    OK(ambi_opencl_adopt_buffer(context, memory, &buffers[buffer_count]));
    clReleaseMemObject(memory);
    return buffers[buffer_count++];
}

static cl_mem new_native(void *host, size_t size) {
    cl_context native;
    OK(ambi_opencl_get_context(context, &native, NULL));
    return clCreateBuffer(native, host ? CL_MEM_USE_HOST_PTR : 0, size, host, NULL);
}

/* One launch writes 32 to each word of `written`, and the next reads `read`, which starts as zeros. Gives the count of
 * launches. */
static size_t expect_to_read(ambi_buffer *written, ambi_buffer *read, size_t words_in_common) {
    ambi_kernel *mix_in = new_kernel(new_module(chains_spv, chains_spv_size, NULL), "mix_in");
    ambi_buffer *ones = filled(new_buffer(AMBI_MEMORY_DEVICE, SIZE), 1), *out = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    filled(read, 0);
    ambi_graph *graph;
    size_t count;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), written, ones, 0, 1));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), out, read, 0, 0));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_get_launch_count(graph, &count));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    const uint32_t *got = download(out);
    for (size_t i = 0; i < N; i++)
        if (got[i] != (i < words_in_common ? 32 * 31 : 0)) cr_assert_fail("word %zu is %u", i, got[i]);
    return count;
}

static ambi_status increment(ambi_buffer *y, ambi_buffer *x) {
    return AMBI_EVALUATE(queue, "y = x + 1", N, ambi_operand_buffer("y", AMBI_TYPE_UINT32, y),
                         ambi_operand_buffer("x", AMBI_TYPE_UINT32, x));
}

/* The second half of `first` is the first half of `second`. A graph must be right even if Ambi cannot see that. */
static void expect_shifted(ambi_buffer *first, ambi_buffer *second, bool can_be_seen) {
    cr_expect_eq(expect_to_read(first, second, N / 2), 2);
    if (!can_be_seen) return;
    INVALID(increment(first, second), "`y` is assigned to and overlaps `x`");
    INVALID(increment(second, first), "`y` is assigned to and overlaps `x`");
}

Test(aliases, a_file_that_is_mapped_twice) {
    memory_file file = new_file();
    ambi_buffer *first = wrap(map_file(file, 0, SIZE), SIZE);
    expect_shifted(first, wrap(map_file(file, SHIFT, SIZE), SIZE), system_names_mapped_files);
    OK(increment(filled(first, 4), wrap(map_file(file, 0, SIZE), SIZE)));
    expect_all(first, 5);
    OK(increment(first, filled(wrap(map_file(file, SIZE, SIZE), SIZE), 8)));
    expect_all(first, 9);
    OK(increment(first, wrap(map_file(new_file(), SHIFT, SIZE), SIZE)));
    expect_all(first, 1);
}

Test(aliases, a_ring_that_shows_a_file_twice_in_a_row) {
    memory_file file = new_file();
    const size_t turn = (size_t)2 * SIZE;
    ambi_buffer *ring = wrap(map_file_twice_in_a_row(file, turn), 2 * turn);
    expect_shifted(new_view(ring, 0, SIZE), new_view(ring, turn + SHIFT, SIZE), system_names_mapped_files);
}

Test(aliases, adopted_memory_that_is_made_from_other_memory) {
    char *host = map_file(new_file(), 0, SIZE + SHIFT);
    expect_shifted(wrap(host, SIZE), adopt(new_native(host + SHIFT, SIZE)), true);

    cl_mem whole = new_native(NULL, SIZE + SHIFT);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){SHIFT, SIZE}, NULL);
    expect_shifted(adopt(whole), adopt(part), true);
}

Test(aliases, memory_that_cannot_have_any_is_still_fused) {
    cr_expect_eq(expect_to_read(wrap(scratch(SIZE), SIZE), wrap(scratch(SIZE), SIZE), 0), 1);
    ambi_buffer *mapped = wrap(map_file(new_file(), 0, SIZE), SIZE);
    cr_expect_eq(expect_to_read(mapped, mapped, N), 1);
}
