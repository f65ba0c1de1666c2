/* Self-test: moving bytes. */
#include "tools/cli/doctor/checks.h"

#include "tools/support/failure.h"

enum { COUNT = 4096, WORD = sizeof(uint32_t) };

static const ambi_memory_kind kinds[] = {AMBI_MEMORY_DEVICE, AMBI_MEMORY_HOST, AMBI_MEMORY_SHARED};
static const char *const kind_names[] = {"device memory", "host memory", "shared memory"};

static void check_small_transfers(test_rig *rig) {
    enum { OFFSET = 13, SIZE = 1001, ELSEWHERE = 50000 };
    const uint8_t *bytes = (const uint8_t *)rig->words;
    for (size_t kind = 0; kind < 3; kind++) {
        ambi_buffer *buffer = rig_buffer(rig, kinds[kind], COUNT);
        must(ambi_write(rig->queue, buffer, OFFSET, bytes + ELSEWHERE, SIZE));
        const uint8_t *found = (const uint8_t *)rig_read(rig, buffer, COUNT);
        for (size_t i = 0; i < (size_t)COUNT * WORD; i++)
            expect_equal(kind_names[kind], i, found[i],
                         bytes[i >= OFFSET && i < OFFSET + SIZE ? i - OFFSET + ELSEWHERE : i]);
    }
}

static void check_large_transfer(test_rig *rig) {
    const uint32_t *found = rig_read(rig, rig_buffer(rig, AMBI_MEMORY_DEVICE, RIG_WORDS), RIG_WORDS);
    for (size_t i = 0; i < RIG_WORDS; i++) expect_equal("read back", i, found[i], rig->words[i]);
}

static void check_fill_and_copy(test_rig *rig) {
    const size_t half = COUNT / 2, quarter = COUNT / 4;
    const uint32_t pattern[4] = {1, 2, 3, 0xfffffff4};
    ambi_buffer *source = rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT),
                *target = rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT);
    must(ambi_fill(rig->queue, source, half * WORD, pattern, sizeof pattern, quarter * WORD));
    must(ambi_copy(rig->queue, target, 0, source, half * WORD, half * WORD));
    const uint32_t *found = rig_read(rig, target, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        expect_equal("the copy", i, found[i], i < quarter ? pattern[i % 4] : rig->words[i < half ? half + i : i]);
}

/* A box of 5 x 3 x 2 words at (2, 1, 1) in a block of 16 x 16 x 16. */
static void check_boxes(test_rig *rig) {
    const size_t side = 16;
    const ambi_layout layout = {((side + 1) * side + 2) * WORD, side * WORD, side * side * WORD};
    const ambi_extent extent = {5 * sizeof(uint32_t), 3, 2};
    const uint32_t *box = rig->words + COUNT;
    ambi_buffer *buffer = rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT);
    must(ambi_write_box(rig->queue, buffer, layout, box, (ambi_layout){0}, extent));

    const uint32_t *found = rig_read(rig, buffer, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        size_t x = i % side - 2, y = i / side % side - 1, z = i / side / side - 1;
        expect_equal("written", i, found[i], x < 5 && y < 3 && z < 2 ? box[(z * 3 + y) * 5 + x] : rig->words[i]);
    }
    must(ambi_read_box(rig->queue, buffer, layout, rig->result, (ambi_layout){0}, extent));
    for (size_t i = 0; i < 30; i++) expect_equal("read", i, rig->result[i], box[i]);
}

static void check_mapping(test_rig *rig) {
    for (size_t kind = 0; kind < 3; kind++) {
        ambi_buffer *buffer = rig_buffer(rig, kinds[kind], COUNT);
        void *address = NULL;
        must(ambi_map(rig->queue, buffer, 0, (size_t)COUNT * WORD, AMBI_ACCESS_READ_WRITE, &address));
        for (size_t i = 0; i < COUNT; i++) ((uint32_t *)address)[i] += 7;
        must(ambi_unmap(rig->queue, buffer, address));
        const uint32_t *found = rig_read(rig, buffer, COUNT);
        for (size_t i = 0; i < COUNT; i++) expect_equal(kind_names[kind], i, found[i], rig->words[i] + 7);
    }
}

static void expect_mapping_at(test_rig *rig, ambi_buffer *buffer, uint64_t address) {
    void *mapped = NULL;
    must(ambi_map(rig->queue, buffer, 0, WORD, AMBI_ACCESS_READ, &mapped));
    expect_equal("the address of mapped shared memory", 0, (uintptr_t)mapped, address);
    must(ambi_unmap(rig->queue, buffer, mapped));
}

/* The kernel gets only a table of addresses. The host reads between launches, so a driver's stale copy would show. */
static void check_addresses(test_rig *rig) {
    enum { TARGET = COUNT - 1, STEP = 15 };
    const ambi_device_info *device = NULL;
    must(ambi_context_get_device(rig->context, &device));
    ambi_buffer *buffers[3], *table = rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT);
    for (size_t kind = 0; kind < 3; kind++) {
        uint64_t address = 0;
        buffers[kind] = rig_buffer(rig, kinds[kind], COUNT);
        must(ambi_buffer_get_address(buffers[kind], &address));
        if (kinds[kind] == AMBI_MEMORY_SHARED && device->shares_addresses)
            expect_mapping_at(rig, buffers[kind], address);
        address += (size_t)TARGET * WORD;
        must(ambi_write(rig->queue, table, kind * sizeof address, &address, sizeof address));
    }
    ambi_kernel *follow = rig_kernel(rig, "follow", NULL);
    for (uint32_t round = 1; round <= 2; round++) {
        must(AMBI_LAUNCH(rig->queue, follow, ambi_range_1d(3), table));
        for (size_t kind = 0; kind < 3; kind++)
            expect_equal(kind_names[kind], TARGET, rig_read(rig, buffers[kind], COUNT)[TARGET],
                         rig->words[TARGET] + round * STEP);
    }
}

const self_check memory_checks[] = {
    {"unaligned transfers, in each kind of memory", check_small_transfers, NULL},
    {"a 40 MiB transfer", check_large_transfer, NULL},
    {"fill and copy", check_fill_and_copy, NULL},
    {"pitched transfers", check_boxes, NULL},
    {"mapping, in each kind of memory", check_mapping, NULL},
    {"stored addresses, of each kind of memory", check_addresses, "addresses"},
    {0},
};
