/* With AMBI_CHECK=bounds, a stray access is left out and reported, and a right one is not. */
#include "tests/conformance/bounds/ways.h"
#include "tests/support/fixture.h"

#include "cuda_strays.spv.h"
#include "strays.spv.h"
#include "strays_clang.spv.h"

static void open_with_checks(void) {
    setenv("AMBI_CHECK", "bounds", true);
    fixture_open();
}

TestSuite(bounds, .init = open_with_checks, .fini = fixture_close, .timeout = 300);

#define FINISH_FAULTS(text) REFUSED(ambi_queue_finish(queue), AMBI_ERROR_KERNEL_FAULT, text)

enum { COUNT = 16, SIZE = COUNT * sizeof(int32_t), UNTOUCHED = 99 };

static ambi_module *module_from(int producer) {
    return producer ? new_module(strays_clang_spv, strays_clang_spv_size, NULL)
                    : new_module(strays_spv, strays_spv_size, NULL);
}

static ambi_buffer *new_counting(void) {
    static const int32_t numbers[COUNT] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return upload(numbers, SIZE);
}

static ambi_buffer *new_output(size_t size) {
    return filled(new_buffer(AMBI_MEMORY_DEVICE, size), UNTOUCHED);
}

static int32_t first_of(ambi_buffer *buffer) {
    return *(const int32_t *)download(buffer);
}

Test(bounds, the_message_has_the_place_and_the_context_goes_on) {
    for (int producer = 0; producer < 2; producer++) {
        ambi_kernel *blur = new_kernel(module_from(producer), "blur");
        ambi_buffer *out = new_output(SIZE);
        OK(AMBI_LAUNCH(queue, blur, ambi_range_2d(4, 4), out, new_counting()));
        FINISH_FAULTS("kernel \"blur\" read 4 bytes at offset -4 of argument 1 (in, 64 bytes), in work-item (0, 0), at "
                      "strays.cl:3");
        const int32_t *got = download(out);
        cr_expect(got[0] == 1 && got[1] == 1 && got[COUNT - 1] == COUNT - 1);
    }
}

Test(bounds, views_and_padded_ranges_and_graphs_are_checked) {
    enum { PRIME = 1009 };
    ambi_kernel *blur = new_kernel(module_from(0), "blur");
    ambi_buffer *whole = new_output(8 * KIB), *in = filled(new_buffer(AMBI_MEMORY_DEVICE, 8 * KIB), 6);
    ambi_range range = ambi_range_1d(PRIME);
    range.offset[0] = 1;
    OK(AMBI_LAUNCH(queue, blur, range, new_view(whole, 4, sizeof(int32_t[PRIME + 1])),
                   new_view(in, 8, sizeof(int32_t[PRIME]))));
    OK(ambi_queue_finish(queue));

    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, blur, range, new_view(filled(whole, UNTOUCHED), 4, SIZE), in));
    OK(ambi_graph_end(queue, NULL, &graph));
    for (int replay = 0; replay < 3; replay++) {
        OK(ambi_graph_launch(queue, graph));
        FINISH_FAULTS("; 993 more accesses were out of bounds");
    }
    OK(ambi_graph_release(graph));
    const int32_t *got = download(whole);
    cr_expect(got[COUNT] == 7 && got[COUNT + 1] == UNTOUCHED && got[PRIME] == UNTOUCHED);
}

#define READ_PAST(object) "read 4 bytes at offset 64 of " object ", 64 bytes)"
#define PAST_IN READ_PAST("argument 1 (in")
#define PAST_OUT "wrote 4 bytes at offset 64 of argument 0 (out, 64 bytes)"

static void try_every_way(int producer) {
    static const char *const messages[] = {
        [READ] = PAST_IN,
        [WRITE] = PAST_OUT,
        [CONSTANT] = READ_PAST("argument 2 (fixed"),
        [LOCAL_ARGUMENT] = READ_PAST("argument 3 (scratch"),
        [LOCAL_ARRAY] = READ_PAST("a local variable (tile"),
        [PRIVATE_ARRAY] = READ_PAST("a private variable (own"),
        [TABLE] = READ_PAST("a program-scope variable (table"),
        [VARIABLE] = READ_PAST("a program-scope variable (variable"),
        [ATOMIC] = PAST_OUT,
        [EXCHANGE] = PAST_OUT,
        [VECTOR_OF_THREE] = "read 12 bytes at offset 56 of argument 1",
        [HALVES] = PAST_OUT,
        [STRUCT_COPY] = "read 8 bytes at offset 64 of argument 1",
        [BY_VALUE] = "at offset 64 of a private variable (own",
        [FRACTION] = PAST_OUT,
        [CHOSEN] = PAST_IN,
        [WALKED] = PAST_IN,
        [FROM_THE_END] = PAST_IN,
        [RETURNED] = PAST_IN,
        [GENERIC] = READ_PAST("a local variable (tile"),
        [IN_STRUCT] = PAST_IN,
        [PRIVATE_IN_STRUCT] = "of a private variable (own",
        [LOCAL_IN_STRUCT] = "of a local variable (tile",
        [END_IN_STRUCT] = PAST_IN,
        [INTEGER] = PAST_IN,
        [HIDDEN_INTEGER] = PAST_IN,
        [ASSUMED] = READ_PAST("a local variable (tile"),
    };
    ambi_kernel *reach = new_kernel(module_from(producer), "reach");
    ambi_buffer *in = new_counting(), *fixed = new_counting(), *out = new_output(SIZE);
    for (int way = 0; way < (int)(sizeof messages / sizeof *messages); way++) {
        bool is_stored = way == PRIVATE_IN_STRUCT || way == LOCAL_IN_STRUCT;
        OK(AMBI_LAUNCH(queue, reach, ambi_range_1d(1), filled(out, UNTOUCHED), in, fixed, ambi_arg_local(SIZE), way,
                       COUNT - 1));
        cr_expect_eq(first_of(out), COUNT - 1, "way %d", way);
        OK(AMBI_LAUNCH(queue, reach, ambi_range_1d(1), out, in, fixed, ambi_arg_local(SIZE), way,
                       is_stored ? 1000 : COUNT));
        FINISH_FAULTS(messages[way]);
    }
}

Test(bounds, every_way_to_an_element_from_llvm_spirv) {
    try_every_way(0);
}

Test(bounds, every_way_to_an_element_from_clang) {
    try_every_way(1);
}

Test(bounds, null_and_misaligned_pointers) {
    ambi_kernel *unaligned = new_kernel(module_from(0), "unaligned");
    ambi_buffer *out = new_output(SIZE), *in = new_counting();
    OK(AMBI_LAUNCH(queue, unaligned, ambi_range_1d(1), out, new_view(in, 2, 10), 6));
    cr_expect_eq(first_of(out), 2);
    OK(AMBI_LAUNCH(queue, unaligned, ambi_range_1d(1), out, in, 6));
    FINISH_FAULTS("at offset 6 of argument 1 (bytes, 64 bytes), misaligned for an access that needs a multiple of 4");
    OK(AMBI_LAUNCH(queue, unaligned, ambi_range_1d(1), out, ambi_arg_buffer(NULL), 8));
    FINISH_FAULTS("at offset 8 of argument 1 (bytes, a null pointer");
}

static void follow_address(ambi_kernel *follow, ambi_buffer *out, uint64_t address, int i) {
    OK(AMBI_LAUNCH(queue, follow, ambi_range_1d(1), out, upload(&address, sizeof address), i));
}

Test(bounds, stored_pointers_are_checked_against_the_live_buffers) {
    need_addresses();
    ambi_module *module = module_from(0);
    ambi_kernel *follow = new_kernel(module, "follow");
    ambi_buffer *out = new_output(SIZE), *doomed;
    uint64_t address, stale;
    OK(ambi_buffer_get_address(new_counting(), &address));
    follow_address(follow, out, address + SIZE, -1);
    cr_expect_eq(first_of(out), COUNT - 1);
    follow_address(follow, out, address + 8, COUNT - 2);
    FINISH_FAULTS("at offset 64 of a buffer that a stored pointer leads to (64 bytes)");
    follow_address(follow, out, 0, 3);
    FINISH_FAULTS("at offset 12 of a null pointer");
    follow_address(follow, out, 0x4141414141414140, 0);
    FINISH_FAULTS("at address 0x4141414141414140, where there is no buffer");

    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, SIZE, &doomed));
    OK(ambi_buffer_get_address(filled(doomed, 5), &stale));
    follow_address(follow, out, stale, 1);
    OK(ambi_buffer_release(doomed));
    cr_expect_eq(first_of(out), 5);
    new_counting();
    follow_address(follow, out, stale, 1);
    FINISH_FAULTS("at offset 4 of a buffer that has been released");

    /* From an address that is an argument, a kernel may go back. */
    OK(AMBI_LAUNCH(queue, new_kernel(module, "unaligned"), ambi_range_1d(1), out, address + 32, -8));
    cr_expect_eq(first_of(out), 6);
}

Test(bounds, a_search_past_the_end_ends) {
    static const char *const names[] = {"search", "search_with_flag", "search_by_case", "search_by_default"};
    ambi_module *module = module_from(0);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        OK(AMBI_LAUNCH(queue, new_kernel(module, names[i]), ambi_range_1d(1), new_output(SIZE), new_counting(), -1));
        FINISH_FAULTS(PAST_IN);
    }
}

Test(bounds, asynchronous_copies) {
    ambi_kernel *stage = new_kernel(module_from(0), "stage");
    ambi_buffer *out = new_output(SIZE), *in = new_counting();
    ambi_range range = ambi_range_grouped(ambi_range_1d(8), 8, 1, 1);
    OK(AMBI_LAUNCH(queue, stage, range, out, in, COUNT));
    cr_expect_eq(first_of(out), COUNT - 1);
    OK(AMBI_LAUNCH(queue, stage, range, out, in, COUNT + 1));
    FINISH_FAULTS(PAST_IN);
}

Test(bounds, cuda_source) {
    need_addresses();
    ambi_kernel *gather = new_kernel(new_module(cuda_strays_spv, cuda_strays_spv_size, NULL), "gather");
    ambi_buffer *sums = filled(new_buffer(AMBI_MEMORY_DEVICE, SIZE), 0);
    uint64_t address;
    OK(ambi_buffer_get_address(sums, &address));
    ambi_arg row = ambi_arg_bytes(&address, sizeof address), shared = ambi_arg_local(SIZE);
    ambi_range range = ambi_range_grouped(ambi_range_1d(COUNT), COUNT, 1, 1);
    OK(AMBI_LAUNCH(queue, gather, range, row, COUNT - 1, 0, shared));
    cr_expect_eq(*(const float *)download(sums), COUNT);
    OK(AMBI_LAUNCH(queue, gather, range, row, COUNT, 0, shared));
    FINISH_FAULTS("\"gather(row, int, int)\" " READ_PAST("argument 3 (extern_shared"));
    OK(AMBI_LAUNCH(queue, gather, range, row, 0, COUNT, shared));
    FINISH_FAULTS("at strays.cu:13; 15 more accesses");
}
