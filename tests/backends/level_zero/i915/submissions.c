/* How often the driver submits to the kernel, for Ambi and for plain Level Zero. Each count is printed as a line of
 * JSON, which `tools/dev drivers intel` keeps. */
#include "tests/backends/level_zero/i915/cases.h"

#include "small.spv.h"

#include <ambi/level_zero.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 15, GROUP_SIZE = 64 };

/* Newer than the headers. */
enum { QUEUE_FLAG_IN_ORDER = 2, QUEUE_FLAG_COPY_OFFLOAD = 4, STRUCTURE_TYPE_COUNTER_POOL = 0x20014 };

#define REQUIRE_ZE(call) REQUIRE_THAT((call) == ZE_RESULT_SUCCESS)

static int compare_counts(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

/* The median, since now and then a round also makes a list or a buffer of the driver's, or finds memory still pinned.
 */
#define COUNT_SUBMISSIONS(count, ...)                                                                                  \
    do {                                                                                                               \
        int made[ROUNDS];                                                                                              \
        for (int round = 0; round < ROUNDS; round++) {                                                                 \
            uint64_t before = i915_get_counts().submissions;                                                           \
            __VA_ARGS__;                                                                                               \
            made[round] = (int)(i915_get_counts().submissions - before);                                               \
        }                                                                                                              \
        qsort(made, ROUNDS, sizeof *made, compare_counts);                                                             \
        (count) = made[ROUNDS / 2];                                                                                    \
    } while (0)

/* NULL with an old loader. */
static void *newer_call(const char *name) {
    return dlsym(RTLD_DEFAULT, name);
}

/* The caller may add members, and ends the object. */
static void begin_row(const rig *self, const char *name, int count) {
    printf("{\"device\": \"%s\", \"driver\": \"%s\", \"name\": \"%s\", \"ambi\": %d", self->scene.device->name,
           self->scene.device->driver_version, name, count);
}

static void print_row(const rig *self, const char *name, int count) {
    begin_row(self, name, count);
    puts("}");
}

static int count_replay(rig *self, int launches, bool finishes) {
    int count;
    ambi_graph *graph = rig_record(self, launches);
    COUNT_SUBMISSIONS(count, REQUIRE_OK(ambi_graph_launch(self->queues[0], graph)); if (finishes) rig_finish(self));
    REQUIRE_OK(ambi_graph_release(graph));
    rig_finish(self);
    return count;
}

static void update_and_replay(rig *self, ambi_graph *graph, uint32_t count) {
    ambi_arg arg = AMBI_ARG(count);
    REQUIRE_OK(ambi_graph_set_arg(graph, 1, 1, &arg));
    REQUIRE_OK(ambi_graph_launch(self->queues[0], graph));
    rig_finish(self);
}

static int count_update_and_replay(rig *self, int launches) {
    int count;
    ambi_graph *graph = rig_record(self, launches);
    COUNT_SUBMISSIONS(count, update_and_replay(self, graph, (uint32_t)round));
    REQUIRE_OK(ambi_graph_release(graph));
    return count;
}

void count_replays(rig *self) {
    int launch, finished_launch;
    COUNT_SUBMISSIONS(launch, rig_launch(self, 0));
    COUNT_SUBMISSIONS(finished_launch, rig_launch(self, 0); rig_finish(self));
    int replay = count_replay(self, 1, false), finished_replay = count_replay(self, 1, true);
    int long_replay = count_replay(self, 20, true);
    int updated_replay = count_update_and_replay(self, 20);
    print_row(self, "launch", launch);
    print_row(self, "replay", replay);
    print_row(self, "finished-launch", finished_launch);
    print_row(self, "finished-replay", finished_replay);
    print_row(self, "long-replay", long_replay);
    print_row(self, "updated-replay", updated_replay);
    const char *model = getenv("AMBI_I915_MODEL");
    if (model && (strcmp(model, "b580") == 0 || strcmp(model, "max") == 0)) REQUIRE_THAT(updated_replay <= long_replay);
    REQUIRE_THAT(launch >= 1 && replay <= launch && finished_replay <= finished_launch);
    if (newer_call("zeCommandListImmediateAppendCommandListsExp")) REQUIRE_THAT(long_replay <= finished_launch);
}

/* ---- Plain Level Zero, on an immediate list that is in order where the driver can do that ---- */

/* What it takes of a current driver's offers, besides that order and waiting for the list itself. */
typedef enum { WITH_NOTHING, WITH_COPY_OFFLOAD, WITH_COUNTER_EVENT, WITH_IMPORT, OFFERS } offer;

typedef struct {
    offer takes;
    ze_driver_handle_t driver;
    ze_command_list_handle_t list;
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_event_pool_handle_t pool;
    ze_event_handle_t done;
    void *buffer;
    __typeof__(ze_result_t(ze_command_list_handle_t, uint64_t)) *synchronize; /* NULL: barriers and `done` instead */
    __typeof__(ze_result_t(ze_driver_handle_t, void *, size_t)) *import;
    __typeof__(ze_result_t(ze_driver_handle_t, void *)) *release;
} plain_program;

static void find_import(plain_program *self) {
    void *import, *release;
    REQUIRE_ZE(zeDriverGetExtensionFunctionAddress(self->driver, "zexDriverImportExternalPointer", &import));
    REQUIRE_ZE(zeDriverGetExtensionFunctionAddress(self->driver, "zexDriverReleaseImportedPointer", &release));
    memcpy(&self->import, &import, sizeof import);
    memcpy(&self->release, &release, sizeof release);
}

static void plain_open(plain_program *self, const rig *ambi, offer takes) {
    ze_device_handle_t device;
    ze_context_handle_t context;
    *self = (plain_program){.takes = takes};
    REQUIRE_OK(ambi_level_zero_get_context(ambi->scene.context, &self->driver, &device, &context));
    if (takes == WITH_IMPORT) find_import(self);
    REQUIRE_OK(ambi_level_zero_get_buffer(ambi->buffers[1], &self->buffer));
    void *synchronize = newer_call("zeCommandListHostSynchronize");
    memcpy(&self->synchronize, &synchronize, sizeof synchronize);

    ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .flags = synchronize ? QUEUE_FLAG_IN_ORDER : 0,
                                     .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    if (takes == WITH_COPY_OFFLOAD) queue.flags |= QUEUE_FLAG_COPY_OFFLOAD;
    REQUIRE_ZE(zeCommandListCreateImmediate(context, device, &queue, &self->list));
    ze_event_pool_desc_t pool = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL, ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
    struct {
        ze_base_desc_t base;
        uint32_t for_immediate_lists;
    } counter = {{(ze_structure_type_t)STRUCTURE_TYPE_COUNTER_POOL, NULL}, 1};
    if (takes == WITH_COUNTER_EVENT) pool.pNext = &counter;
    REQUIRE_ZE(zeEventPoolCreate(context, &pool, 1, &device, &self->pool));
    ze_event_desc_t event = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    REQUIRE_ZE(zeEventCreate(self->pool, &event, &self->done));

    ze_module_desc_t module = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                               .inputSize = small_spv_size,
                               .pInputModule = (const uint8_t *)small_spv};
    REQUIRE_ZE(zeModuleCreate(context, device, &module, &self->module, NULL));
    ze_kernel_desc_t kernel = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "halve"};
    REQUIRE_ZE(zeKernelCreate(self->module, &kernel, &self->kernel));
    REQUIRE_ZE(zeKernelSetArgumentValue(self->kernel, 0, sizeof self->buffer, &self->buffer));
    REQUIRE_ZE(zeKernelSetArgumentValue(self->kernel, 1, sizeof(uint32_t), &(uint32_t){1}));
    REQUIRE_ZE(zeKernelSetGroupSize(self->kernel, GROUP_SIZE, 1, 1));
}

static void plain_close(const plain_program *self) {
    REQUIRE_ZE(zeCommandListDestroy(self->list));
    REQUIRE_ZE(zeKernelDestroy(self->kernel));
    REQUIRE_ZE(zeModuleDestroy(self->module));
    REQUIRE_ZE(zeEventDestroy(self->done));
    REQUIRE_ZE(zeEventPoolDestroy(self->pool));
}

static bool waits_by_event(const plain_program *self) {
    return !self->synchronize || self->takes == WITH_COUNTER_EVENT;
}

static void plain_wait(const plain_program *self) {
    REQUIRE_ZE(waits_by_event(self) ? zeEventHostSynchronize(self->done, UINT64_MAX)
                                    : self->synchronize(self->list, UINT64_MAX));
    if (!self->synchronize) REQUIRE_ZE(zeEventHostReset(self->done));
}

static void plain_order(const plain_program *self) {
    if (!self->synchronize) REQUIRE_ZE(zeCommandListAppendBarrier(self->list, NULL, 0, NULL));
}

static void plain_copy(const plain_program *self, void *to, const void *from, size_t size, bool waits) {
    ze_event_handle_t signal = waits && waits_by_event(self) ? self->done : NULL;
    REQUIRE_ZE(zeCommandListAppendMemoryCopy(self->list, to, from, size, signal, 0, NULL));
    (waits ? plain_wait : plain_order)(self);
}

/* It keeps no import, as a library cannot know when its caller frees the memory. */
static void plain_round_trip(const plain_program *self, const rig *ambi, size_t size, bool blocks) {
    for (int i = 0; self->import && i < 2; i++) REQUIRE_ZE(self->import(self->driver, ambi->hosts[i], size));
    plain_copy(self, self->buffer, ambi->hosts[0], size, blocks);
    ze_group_count_t groups = {ITEMS / GROUP_SIZE, 1, 1};
    REQUIRE_ZE(zeCommandListAppendLaunchKernel(self->list, self->kernel, &groups, NULL, 0, NULL));
    plain_order(self);
    plain_copy(self, ambi->hosts[1], self->buffer, size, true);
    for (int i = 0; self->import && i < 2; i++) REQUIRE_ZE(self->release(self->driver, ambi->hosts[i]));
}

static void round_trip(rig *self, size_t size, bool blocks) {
    REQUIRE_OK((blocks ? ambi_write : ambi_write_async)(self->queues[0], self->buffers[0], 0, self->hosts[0], size));
    rig_launch(self, 0);
    REQUIRE_OK((blocks ? ambi_read : ambi_read_async)(self->queues[0], self->buffers[0], 0, self->hosts[1], size));
    rig_finish(self);
}

void count_round_trips(rig *self) {
    static const size_t sizes[] = {64, KIB, 4 * KIB, MIB, 2 * MIB, 3 * MIB, 16 * MIB};
    static const char *const names[OFFERS] = {"plain", "with_copy_offload", "with_counter_event", "with_import"};
    offer offers = newer_call("zeCommandListHostSynchronize") ? OFFERS : WITH_NOTHING + 1;
    plain_program plain[OFFERS];
    for (offer each = 0; each < offers; each++) plain_open(&plain[each], self, each);
    bool costs_more = false;
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        size_t size = sizes[i % COUNT_OF(sizes)];
        bool blocks = i < COUNT_OF(sizes);
        int by_ambi, by_hand;
        COUNT_SUBMISSIONS(by_ambi, round_trip(self, size, blocks));
        begin_row(self, blocks ? "blocking-round-trip" : "asynchronous-round-trip", by_ambi);
        printf(", \"size\": %zu", size);
        for (offer each = 0; each < offers; each++) {
            COUNT_SUBMISSIONS(by_hand, plain_round_trip(&plain[each], self, size, blocks));
            printf(", \"%s\": %d", names[each], by_hand);
            costs_more |= each == WITH_NOTHING && by_ambi > by_hand;
        }
        puts("}");
    }
    for (offer each = 0; each < offers; each++) plain_close(&plain[each]);
    REQUIRE_THAT(!costs_more);
}
