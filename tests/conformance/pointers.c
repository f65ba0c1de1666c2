/* Addresses: in memory, in structs and as arguments. */
#include "tests/support/fixture.h"

#include "pointers.spv.h"
#include "pointers_clang.spv.h"

enum { N = 256, BYTES = N * sizeof(uint32_t) };

static ambi_module *module;

static void open_with_module(void) {
    fixture_open();
    need_addresses();
    module = new_module(pointers_clang_spv, pointers_clang_spv_size, NULL);
}

TestSuite(pointers, .init = open_with_module, .fini = fixture_close, .timeout = 300);

static uint64_t address_of(ambi_buffer *buffer) {
    uint64_t address = 0;
    OK(ambi_buffer_get_address(buffer, &address));
    return address;
}

static ambi_buffer *table_of(ambi_buffer *buffer) {
    return upload(&(uint64_t){address_of(buffer)}, sizeof(uint64_t));
}

static ambi_buffer *new_values(uint32_t value) {
    return filled(new_buffer(AMBI_MEMORY_DEVICE, BYTES), value);
}

Test(pointers, in_memory_reach_every_kind_of_buffer) {
    enum { ROWS = 6 };
    ambi_buffer *rows[ROWS] = {
        new_buffer(AMBI_MEMORY_DEVICE, BYTES),
        new_buffer(AMBI_MEMORY_HOST, BYTES),
        new_buffer(AMBI_MEMORY_SHARED, BYTES),
        new_view(new_buffer(AMBI_MEMORY_DEVICE, BYTES + 8), 4, BYTES),
        new_view(new_buffer(AMBI_MEMORY_DEVICE, 4 * MIB), 3 * MIB, BYTES),
    };
    uint32_t *own = (uint32_t *)scratch(BYTES + 4) + 1, *mapped;
    OK(ambi_buffer_wrap(context, own, BYTES, &rows[ROWS - 1]));
    uint64_t addresses[ROWS];
    for (uint32_t i = 0; i < ROWS; i++) addresses[i] = address_of(filled(rows[i], i));
    ambi_buffer *table = upload(addresses, sizeof addresses);
    ambi_kernel *add_to_rows = new_kernel(module, "add_to_rows");

    for (uint32_t round = 1; round <= 2; round++) {
        OK(AMBI_LAUNCH(queue, add_to_rows, ambi_range_2d(N, ROWS), table, 10u));
        for (uint32_t i = 0; i < ROWS; i++) {
            OK(ambi_map(queue, rows[i], 0, BYTES, AMBI_ACCESS_READ_WRITE, (void **)&mapped));
            for (uint32_t k = 0; k < N; k++) cr_assert_eq(mapped[k]++, i + 11 * round - 1, "row %u", i);
            OK(ambi_unmap(queue, rows[i], mapped));
            cr_assert_eq(address_of(rows[i]), addresses[i]);
        }
    }
    OK(AMBI_LAUNCH(queue, add_to_rows, ambi_range_2d(N, ROWS), table, 100u));
    OK(ambi_buffer_release(rows[ROWS - 1]));
    for (uint32_t i = 0; i < ROWS - 1; i++) expect_all(rows[i], i + 122);
    cr_assert_eq(own[N - 1], ROWS - 1 + 122);
}

Test(pointers, are_the_same_from_the_host_and_from_a_kernel) {
    ambi_buffer *values = new_values(1), *slot = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint64_t));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "store_address"), ambi_range_1d(1), slot, values));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "add_to_rows"), ambi_range_2d(N, 1), slot, 2u));
    expect_all(values, 3);
    cr_assert_eq(*(uint64_t *)download(slot), address_of(values));
}

Test(pointers, work_in_a_struct_that_goes_by_value) {
    ambi_buffer *sum = new_values(1);
    struct {
        uint8_t count;
        uint64_t sum, terms[2];
    } all = {2, address_of(sum), {address_of(new_values(20)), address_of(new_values(300))}};
    OK(AMBI_LAUNCH(queue, new_kernel(module, "add_terms"), ambi_range_1d(N), ambi_arg_bytes(&all, sizeof all)));
    expect_all(sum, 321);
}

typedef struct {
    uint64_t left, right;
    uint32_t key, value;
} node;

/* A search tree of the even keys from 2 * first to 2 * end. `base` is the address of `nodes` on the device. */
static uint64_t plant(node *nodes, uint64_t base, uint32_t first, uint32_t end) {
    if (first == end) return 0;
    uint32_t middle = (first + end) / 2;
    nodes[middle] =
        (node){plant(nodes, base, first, middle), plant(nodes, base, middle + 1, end), 2 * middle, middle + 7};
    return base + middle * sizeof(node);
}

Test(pointers, make_a_tree_that_the_host_builds_in_place) {
    ambi_buffer *tree = new_buffer(AMBI_MEMORY_SHARED, N / 2 * sizeof(node));
    node *nodes;
    OK(ambi_map(queue, tree, 0, N / 2 * sizeof(node), AMBI_ACCESS_WRITE, (void **)&nodes));
    cr_assert_eq((uintptr_t)nodes == address_of(tree), device->shares_addresses);
    uint64_t root = plant(nodes, address_of(tree), 0, N / 2);
    OK(ambi_unmap(queue, tree, nodes));

    ambi_module *modules[] = {module, new_module(pointers_spv, pointers_spv_size, NULL)};
    for (size_t i = 0; i < 2; i++) {
        ambi_buffer *found = new_values(1);
        OK(AMBI_LAUNCH(queue, new_kernel(modules[i], "look_up"), ambi_range_1d(N), found, (node *)(uintptr_t)root));
        const uint32_t *values = download(found);
        for (uint32_t key = 0; key < N; key++) cr_assert_eq(values[key], key % 2 ? 0 : key / 2 + 7);
    }
}

Test(pointers, are_arguments) {
    ambi_kernel *add_to = new_kernel(module, "add_to");
    ambi_buffer *values = new_values(0);
    uint64_t start = address_of(values), middle = start + BYTES / 2;
    OK(AMBI_LAUNCH(queue, add_to, ambi_range_1d(N), start, 1u));
    OK(AMBI_LAUNCH(queue, add_to, ambi_range_1d(N / 2), ambi_arg_address(middle), 2u));
    OK(AMBI_LAUNCH(queue, add_to, ambi_range_1d(N / 2), ambi_arg_bytes(&middle, sizeof middle), 4u));
    OK(AMBI_LAUNCH(queue, add_to, ambi_range_1d(N), ambi_arg_address(0), 8u));
    expect_all(new_view(values, 0, BYTES / 2), 1);
    expect_all(new_view(values, BYTES / 2, BYTES / 2), 7);

    ambi_buffer *last = new_values(0);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "gather"), ambi_range_1d(N), last, start + BYTES, new_values(UINT32_MAX)));
    expect_all(last, 7);
}

Test(pointers, that_are_wrong_arguments_are_refused) {
    ambi_kernel *add_to = new_kernel(module, "add_to");
    ambi_range one = ambi_range_1d(1);
    ambi_buffer *values;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, BYTES, &values));
    uint64_t start = address_of(values);
    INVALID(AMBI_LAUNCH(queue, add_to, one, start + BYTES + 4, 1u), "lies in no live buffer");
    INVALID(AMBI_LAUNCH(queue, add_to, one, ambi_arg_address(UINT64_MAX), 1u), "lies in no live buffer");
    INVALID(AMBI_LAUNCH(queue, add_to, one, start + 2, 1u), "the address starts 2 past");
    INVALID(AMBI_LAUNCH(queue, add_to, one, (uint32_t)start, 1u), "got a value");
    void *mapped;
    OK(ambi_map(queue, values, 0, BYTES, AMBI_ACCESS_READ, &mapped));
    INVALID(AMBI_LAUNCH(queue, add_to, one, start, 1u), "is mapped");
    OK(ambi_unmap(queue, values, mapped));
    OK(ambi_buffer_release(values));
    INVALID(AMBI_LAUNCH(queue, add_to, one, start, 1u), "lies in no live buffer");
}

enum { OWN_SLAB = 3 << 20 }; /* so that the next buffer of this size gets the same memory */

Test(pointers, keep_a_released_buffer_from_its_next_owner) {
    ambi_kernel *add_to_rows = new_kernel(module, "add_to_rows");
    ambi_queue *other = new_queue(0);
    ambi_buffer *values;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, OWN_SLAB, &values));
    uint64_t address = address_of(values);
    ambi_buffer *table = table_of(values);
    OK(ambi_queue_finish(queue));
    keep_busy(queue);
    OK(AMBI_LAUNCH(queue, add_to_rows, ambi_range_2d(N, 1), table, 1u));
    OK(ambi_buffer_release(values));

    ambi_buffer *next = new_buffer(AMBI_MEMORY_DEVICE, OWN_SLAB);
    cr_assert_eq(address_of(next), address);
    OK(ambi_fill(other, next, 0, &(uint32_t){5}, sizeof(uint32_t), BYTES));
    OK(ambi_queue_finish(other));
    expect_all(new_view(next, 0, BYTES), 5);
}

Test(pointers, wait_on_the_device_for_the_last_owner_of_their_memory) {
    ambi_kernel *add_to_rows = new_kernel(module, "add_to_rows");
    ambi_queue *other = new_queue(0);
    ambi_buffer *values;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, OWN_SLAB, &values));
    uint64_t address = address_of(values);
    ambi_buffer *table = table_of(values);
    OK(ambi_queue_finish(queue));
    keep_busy(other);
    OK(ambi_fill(other, values, 0, &(uint32_t){5}, sizeof(uint32_t), BYTES));
    OK(ambi_buffer_release(values));

    ambi_buffer *next = new_buffer(AMBI_MEMORY_DEVICE, OWN_SLAB);
    cr_assert_eq(address_of(next), address);
    OK(AMBI_LAUNCH(queue, add_to_rows, ambi_range_2d(N, 1), table, 1u));
    OK(ambi_queue_finish(queue));
    OK(ambi_queue_finish(other));
    expect_all(new_view(next, 0, BYTES), 6);
}

Test(pointers, as_arguments_are_kept_by_a_graph) {
    ambi_buffer *first, *second = new_values(100), *copy = new_values(0), *zeros = new_values(0);
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, BYTES, &first));
    ambi_graph *graph;
    filled(first, 0);
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "add_to"), ambi_range_1d(N), address_of(first), 1u));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "gather"), ambi_range_1d(N), copy, address_of(first), zeros));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_buffer_release(first));
    new_values(50);
    for (int again = 0; again < 2; again++) OK(ambi_graph_launch(queue, graph));
    expect_all(copy, 2);

    ambi_arg stray = ambi_arg_address(8), good = ambi_arg_address(address_of(second));
    INVALID(ambi_graph_set_arg(graph, 0, 0, &stray), "lies in no live buffer");
    OK(ambi_graph_set_arg(graph, 0, 0, &good));
    OK(ambi_graph_launch(queue, graph));
    expect_all(second, 101);
    OK(ambi_graph_release(graph));
}

Test(pointers, keep_launches_apart_that_may_meet_through_them) {
    ambi_kernel *add_to = new_kernel(module, "add_to");
    ambi_buffer *both = filled(new_buffer(AMBI_MEMORY_DEVICE, BYTES + BYTES), 0), *front = new_view(both, 0, BYTES);
    ambi_buffer *back_one = new_values(UINT32_MAX), *last = new_values(0), *table = table_of(last);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, add_to, ambi_range_1d(N), front, 3u));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "gather"), ambi_range_1d(N), last, address_of(both) + BYTES, back_one));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "add_to_rows"), ambi_range_1d(N), table, 10u));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_launch(queue, graph));
    expect_all(last, 13);
    OK(ambi_graph_release(graph));
}

Test(pointers, to_the_end_of_a_buffer_are_not_taken_for_the_next_one_by_fusion) {
    enum { TRIES = 8 };
    ambi_buffer *values = new_values(0);
    uint64_t end = address_of(values) + BYTES;
    for (int i = 0; i < TRIES; i++) {
        ambi_buffer *next = new_values(0);
        if (address_of(next) == end) break;
        values = next;
        end = address_of(next) + BYTES;
    }
    ambi_buffer *back_one = new_values(UINT32_MAX), *last = new_values(0);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "add_to"), ambi_range_1d(N), values, 3u));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "gather"), ambi_range_1d(N), last, end, back_one));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_launch(queue, graph));
    expect_all(last, 3);
    OK(ambi_graph_release(graph));
}
