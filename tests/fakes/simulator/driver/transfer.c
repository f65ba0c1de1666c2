/* Copies and fills of linear memory. */
#include "list.h"
#include "schedule.h"
#include "settings.h"

#define MAX_COPY_ON_CPU (4 * KIB)
#define MAX_STAGED (2048 * KIB)

/* The driver's own kernels have 64-bit offsets only for a transfer of 4 GiB or more. A copy engine always has. */
static void require_offsets_fit(const sim_list *list, const void *address, size_t size) {
    const sim_allocation *allocation = pages_find(address);
    REQUIRE(!list->engine->computes || !allocation || allocation->size <= 4 * GIB || size >= 4 * GIB, RULE_LARGE_BUFFER,
            "a compute engine moves %zu bytes with 32-bit offsets in an allocation of %zu", size, allocation->size);
}

/* ---- Linear copies ---- */

static void execute_copy(const sim_command *command) {
    memcpy((char *)command->writes.start, command->reads.start, command->writes.size);
}

/* Intel's drivers from 25.31 put a pageable source into a staging buffer at once, whatever is queued before it. */
static void stage_source(const sim_list *list, sim_command *command) {
    if (!settings.is_recent_driver || !list->is_immediate || command->wait_count > 0) return;
    if (!command->reads_pageable || command->writes_pageable || command->reads.size > MAX_STAGED) return;
    command->reads.start = command->operands = duplicate(command->reads.start, command->reads.size);
}

static bool is_on_card(const void *address) {
    const sim_allocation *allocation = pages_find(address);
    return settings.is_discrete && allocation && allocation->type == ZE_MEMORY_TYPE_DEVICE;
}

/* Intel's 26.27 waits for the list before it copies on the CPU, which it does for small copies across the bus, and
 * before it empties its staging buffer. An event to wait for prevents both, but not the first for ordinary memory. */
static bool waits_in_call(const sim_command *command) {
    bool is_pageable = command->reads_pageable || command->writes_pageable, has_event = command->wait_count > 0;
    bool to_card = is_on_card(command->writes.start), from_card = is_on_card(command->reads.start);
    size_t cpu_limit = to_card ? (is_pageable ? 4096 * KIB : 50 * KIB) : (is_pageable ? KIB : 128);
    if (to_card != from_card && command->writes.size <= cpu_limit && (is_pageable || !has_event)) return true;
    return command->writes_pageable && !has_event;
}

static void count_delays(const sim_list *list, const sim_command *command, bool is_linear) {
    if (!settings.is_current_driver || !list->is_immediate) return;
    const sim_stream *stream = &list->stream;
    counts.stalls += is_linear && waits_in_call(command) && !stream_has_finished(stream, stream->submitted);
    counts.delayed_transfers += (command->reads_pageable || command->writes_pageable) && any_stream_computes(stream);
}

static ze_result_t simCommandListAppendMemoryCopy(ze_command_list_handle_t handle, void *destination,
                                                  const void *source, size_t size, ze_event_handle_t signal,
                                                  uint32_t wait_count, ze_event_handle_t *waits) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    sim_command *command = list_make_transfer(list, (sim_dependencies){signal, wait_count, waits});
    command_use_memory(command, destination, size, true);
    command_use_memory(command, source, size, false);
    require_offsets_fit(list, destination, size);
    require_offsets_fit(list, source, size);
    command->writes = (sim_span){destination, size};
    command->reads = (sim_span){source, size};
    REQUIRE(!spans_overlap(command->reads, command->writes), RULE_REGION, "the source and the destination overlap");
    command->execute = execute_copy;
    count_delays(list, command, true);
    stage_source(list, command);
    ze_result_t result = list_append(list, command);

    /* A recent driver may do a small copy on the CPU, inside the call. */
    bool may_run_now = settings.is_recent_driver && list->is_immediate && size <= MAX_COPY_ON_CPU;
    if (result == ZE_RESULT_SUCCESS && may_run_now && random_below(4) == 0) schedule_run_early(&list->stream);
    return result;
}

/* ---- Fills ---- */

typedef struct {
    size_t size;
    char bytes[];
} fill_pattern;

static void execute_fill(const sim_command *command) {
    const fill_pattern *pattern = command->operands;
    char *start = (char *)command->writes.start;
    size_t size = command->writes.size;
    if (size > 0) memcpy(start, pattern->bytes, pattern->size);
    for (size_t filled = pattern->size; filled < size; filled *= 2)
        memcpy(start + filled, start, filled < size - filled ? filled : size - filled);
}

static ze_result_t simCommandListAppendMemoryFill(ze_command_list_handle_t handle, void *address, const void *bytes,
                                                  size_t pattern_size, size_t size, ze_event_handle_t signal,
                                                  uint32_t wait_count, ze_event_handle_t *waits) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    REQUIRE(bytes && is_power_of_two(pattern_size), RULE_FILL, "the pattern size %zu is not a power of two",
            pattern_size);
    REQUIRE(pattern_size <= list->engine->max_fill_pattern, RULE_FILL,
            "a pattern of %zu bytes on a queue group that takes %zu", pattern_size, list->engine->max_fill_pattern);
    REQUIRE((uintptr_t)address % pattern_size == 0 && size % pattern_size == 0, RULE_FILL,
            "the pattern size %zu does not divide both the address %p and the size %zu", pattern_size, address, size);
    sim_command *command = list_make_transfer(list, (sim_dependencies){signal, wait_count, waits});
    bool is_pageable = command_use_memory(command, address, size, true);
    REQUIRE(!is_pageable, RULE_FILL, "%p is not in an allocation of this context", address);
    require_offsets_fit(list, address, size);
    bool stores_words = !settings.is_recent_driver && list->engine->computes && pattern_size > 1;
    REQUIRE(!stores_words || ((uintptr_t)address % 4 == 0 && size >= 4), RULE_FILL,
            "driver 22.43 fills with aligned 4-byte stores, which miss %zu bytes at %p", size, address);

    fill_pattern *pattern = allocate_zeroed(sizeof *pattern + pattern_size);
    pattern->size = pattern_size;
    memcpy(pattern->bytes, bytes, pattern_size);
    command->operands = pattern;
    command->writes = (sim_span){address, size};
    command->execute = execute_fill;
    bool keeps_pattern = pattern_size > 1 && list->is_immediate;
    list->patterns += keeps_pattern;
    counts.kept_patterns += keeps_pattern;
    return list_append(list, command);
}

/* ---- Region copies ---- */

/* One side of a region copy, as rows in order of address. */
typedef struct {
    char *first_row;
    size_t width, height, row_count;
    size_t row_pitch, slice_pitch;
} region_rows;

typedef struct {
    region_rows destination, source;
} region_copy;

static sim_span row_of(const region_rows *rows, size_t index) {
    size_t offset = index / rows->height * rows->slice_pitch + index % rows->height * rows->row_pitch;
    return (sim_span){rows->first_row + offset, rows->width};
}

static void execute_region_copy(const sim_command *command) {
    const region_copy *copy = command->operands;
    for (size_t i = 0; i < copy->source.row_count; i++)
        memcpy((char *)row_of(&copy->destination, i).start, row_of(&copy->source, i).start, copy->source.width);
}

static region_rows use_region(sim_command *command, const void *address, const ze_copy_region_t *region,
                              uint32_t row_pitch, uint32_t slice_pitch, bool writes) {
    bool is_flat = region->depth == 0 || (region->depth == 1 && !settings.is_recent_driver);
    REQUIRE(!is_flat || region->originZ == 0, RULE_REGION,
            "a copy of depth %u ignores its z origin; fold that into the pointer", region->depth);
    REQUIRE(region->height == 1 || row_pitch >= region->width, RULE_REGION, "rows of %u bytes with a pitch of %u",
            region->width, row_pitch);
    size_t slice_size = (size_t)(region->height - 1) * row_pitch + region->width;
    REQUIRE(region->depth <= 1 || slice_pitch >= slice_size, RULE_REGION, "slices of %zu bytes with a pitch of %u",
            slice_size, slice_pitch);

    size_t offset = (size_t)region->originZ * slice_pitch + (size_t)region->originY * row_pitch + region->originX;
    size_t depth = region->depth ? region->depth : 1;
    size_t extent = (depth - 1) * slice_pitch + slice_size;
    region_rows rows = {(char *)address + offset, region->width, region->height,
                        depth * region->height,   row_pitch,     slice_pitch};
    bool is_pageable = command_use_memory(command, address, offset + extent, writes);
    bool is_padded = extent != rows.row_count * rows.width;
    REQUIRE(!is_pageable || !is_padded || settings.is_recent_driver, RULE_PAGEABLE,
            "driver 22.43 maps only part of a pitched region in malloc memory; stage it through zeMemAllocHost");
    return rows;
}

static bool rows_overlap(const region_rows *a, const region_rows *b) {
    for (size_t in_a = 0, in_b = 0; in_a < a->row_count && in_b < b->row_count;) {
        sim_span row_a = row_of(a, in_a), row_b = row_of(b, in_b);
        if (spans_overlap(row_a, row_b)) return true;
        if ((uintptr_t)row_a.start < (uintptr_t)row_b.start)
            in_a++;
        else
            in_b++;
    }
    return false;
}

static ze_result_t simCommandListAppendMemoryCopyRegion(ze_command_list_handle_t handle, void *destination,
                                                        const ze_copy_region_t *to, uint32_t to_row_pitch,
                                                        uint32_t to_slice_pitch, const void *source,
                                                        const ze_copy_region_t *from, uint32_t from_row_pitch,
                                                        uint32_t from_slice_pitch, ze_event_handle_t signal,
                                                        uint32_t wait_count, ze_event_handle_t *waits) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    REQUIRE(to && from, RULE_ARGUMENT, "a null region");
    REQUIRE(to->width == from->width && to->height == from->height && to->depth == from->depth, RULE_REGION,
            "the two regions differ in extent");
    REQUIRE(to->width > 0 && to->height > 0, RULE_REGION, "the region is empty");
    REQUIRE(list->engine->computes, RULE_REGION,
            "a region on a copy engine, where Intel's drivers move the wrong bytes");
    sim_command *command = list_make_transfer(list, (sim_dependencies){signal, wait_count, waits});
    require_offsets_fit(list, destination, 0);
    require_offsets_fit(list, source, 0);
    region_copy copy;
    copy.destination = use_region(command, destination, to, to_row_pitch, to_slice_pitch, true);
    copy.source = use_region(command, source, from, from_row_pitch, from_slice_pitch, false);
    REQUIRE(!rows_overlap(&copy.destination, &copy.source), RULE_REGION, "the two regions overlap");

    command->operands = duplicate(&copy, sizeof copy);
    command->writes = row_of(&copy.destination, 0);
    command->reads = row_of(&copy.source, 0);
    command->execute = execute_region_copy;
    count_delays(list, command, false);
    return list_append(list, command);
}

void transfer_fill_table(ze_command_list_dditable_t *table) {
    table->pfnAppendMemoryCopy = simCommandListAppendMemoryCopy;
    table->pfnAppendMemoryFill = simCommandListAppendMemoryFill;
    table->pfnAppendMemoryCopyRegion = simCommandListAppendMemoryCopyRegion;
}
