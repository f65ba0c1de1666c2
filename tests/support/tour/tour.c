#include "tests/support/tour/tour.h"

#include "images.spv.h"
#include "state.spv.h"

#include <ambi/level_zero.h>
#include <ambi/opencl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Counts of 32-bit values. MANY is enough for a copy engine, and for the runtime's staging. */
enum { FEW = 64, MANY = 1 << 19, VALUE = sizeof(uint32_t) };

static const ambi_memory_kind kinds[] = {AMBI_MEMORY_DEVICE, AMBI_MEMORY_HOST, AMBI_MEMORY_SHARED};

static size_t bytes(size_t count) {
    return count * VALUE;
}

/* A second handle that has come and gone leaves the first one good. */
#define RETAIN_AND_RELEASE(kind, handle)                                                                               \
    do {                                                                                                               \
        REQUIRE_OK(ambi_##kind##_retain(handle));                                                                      \
        REQUIRE_OK(ambi_##kind##_release(handle));                                                                     \
    } while (0)

/* ---- Devices and their native handles ---- */

static ambi_status visit_devices(scene *self) {
    const ambi_device_info *selected, *last;
    uint32_t count;
    TRY(ambi_device_select(NULL, &selected));
    TRY(ambi_device_count(AMBI_BACKEND_DEFAULT, &count));
    TRY(ambi_device_get_info(AMBI_BACKEND_DEFAULT, count - 1, &last));
    uint64_t free_size;
    ambi_status told = ambi_device_get_free_memory(selected, &free_size);
    if (told != AMBI_ERROR_UNSUPPORTED) TRY(told);
    REQUIRE_THAT(selected == self->device && last->index == count - 1);
    REQUIRE_THAT(*ambi_version() && ambi_version_number() == AMBI_VERSION_NUMBER);
    return AMBI_OK;
}

/* Each lends `other` the native context of `self`, one of its queues and one of its buffers. */
static ambi_status lend_opencl(scene *self, ambi_queue *queue, ambi_buffer *buffer, scene *other) {
    cl_context context;
    cl_device_id device;
    cl_mem memory;
    size_t offset;
    cl_command_queue native_queue;
    TRY(ambi_opencl_get_context(self->context, &context, &device));
    TRY(ambi_opencl_get_buffer(buffer, &memory, &offset));
    TRY(ambi_opencl_get_queue(queue, &native_queue));
    TRY(ambi_opencl_adopt_context(context, device, NULL, &other->context));
    TRY(ambi_opencl_adopt_queue(other->context, native_queue, &other->queue));
    return ambi_opencl_adopt_buffer(other->context, memory, &other->buffers[0]);
}

static ambi_status lend_level_zero(scene *self, ambi_queue *queue, ambi_buffer *buffer, scene *other) {
    ze_context_handle_t context;
    ze_device_handle_t device;
    void *memory;
    ze_command_list_handle_t list;
    TRY(ambi_level_zero_get_context(self->context, NULL, &device, &context));
    TRY(ambi_level_zero_get_buffer(buffer, &memory));
    TRY(ambi_level_zero_get_queue(queue, &list));
    TRY(ambi_level_zero_adopt_context(context, device, NULL, &other->context));
    TRY(ambi_level_zero_adopt_queue(other->context, list, &other->queue));
    return ambi_level_zero_adopt_buffer(other->context, memory, &other->buffers[0]);
}

/* To the first context, what the second one queues is native work. */
static ambi_status visit_native_handles(scene *self) {
    const uint32_t eight = 8;
    ambi_queue *queue;
    ambi_buffer *buffer;
    TRY(scene_own_queue(self, &queue));
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, FEW, &buffer));
    scene other = {0};
    ambi_status status =
        (self->device->backend == AMBI_BACKEND_OPENCL ? lend_opencl : lend_level_zero)(self, queue, buffer, &other);
    if (status == AMBI_OK) status = ambi_fill(other.queue, other.buffers[0], 0, &eight, VALUE, bytes(FEW));
    scene_close(&other);
    TRY(status);
    TRY(ambi_queue_note_native_work(queue, &buffer, 1));
    TRY(ambi_queue_finish(queue));
    return scene_check_buffer(self, buffer, 0, FEW, eight, 0);
}

/* ---- Memory ---- */

static ambi_status visit_fills_and_copies(scene *self) {
    ambi_buffer *first, *second;
    uint32_t pattern[32];
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, FEW, &first));
    TRY(scene_buffer(self, AMBI_MEMORY_HOST, FEW, &second));
    for (uint32_t i = 0; i < COUNT_OF(pattern); i++) pattern[i] = 0x100 + i;
    for (size_t size = 1; size <= sizeof pattern; size *= 2)
        TRY(ambi_fill(self->queue, first, 0, pattern, size, bytes(FEW)));
    TRY(ambi_copy(self->queue, second, 0, first, bytes(32), bytes(32)));
    TRY(scene_check_buffer(self, second, 0, 32, 0x100, 1));

    /* Pairs that start and end in the middle of a value. */
    const uint16_t ends = 0x0102, middle = 0x0304;
    TRY(ambi_fill(self->queue, first, 0, &ends, 2, bytes(4)));
    TRY(ambi_fill(self->queue, first, 2, &middle, 2, bytes(3)));
    TRY(scene_check_buffer(self, first, 0, 1, 0x03040102, 0));
    TRY(scene_check_buffer(self, first, bytes(1), 2, 0x03040304, 0));
    TRY(scene_check_buffer(self, first, bytes(3), 1, 0x01020304, 0));

    TRY(ambi_copy(self->queue, second, VALUE, second, 0, bytes(32))); /* the two overlap */
    return scene_check_buffer(self, second, VALUE, 32, 0x100, 1);
}

static ambi_status visit_large_transfers(scene *self) {
    ambi_buffer *device, *host;
    const uint32_t seven = 7;
    uint32_t *source = scene_ramp(self, MANY, 5), *result = scene_ramp(self, MANY, 0);
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, MANY, &device));
    TRY(scene_buffer(self, AMBI_MEMORY_HOST, MANY, &host));
    TRY(ambi_fill(self->queue, device, 0, &seven, VALUE, bytes(MANY / 2)));
    TRY(ambi_copy(self->queue, host, 0, device, 0, bytes(MANY)));
    TRY(ambi_write_async(self->queue, device, 0, source, bytes(MANY)));
    TRY(ambi_read_async(self->queue, device, 0, result, bytes(MANY)));
    TRY(ambi_queue_finish(self->queue));
    scene_check(result, MANY, 5, 1);
    TRY(scene_check_buffer(self, host, 0, MANY / 2, seven, 0));
    return scene_check_buffer(self, host, bytes(MANY / 2), MANY / 2, MANY / 2, 1);
}

/* Large enough for another thread to stage them, behind events that it signals. */
ambi_status visit_background_transfers(scene *self) {
    enum { HUGE = 8 << 20 };
    ambi_buffer *buffer;
    uint32_t *values = scene_ramp(self, HUGE + 1, 0);
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, HUGE, &buffer));
    TRY(ambi_write_async(self->queue, buffer, 0, values + 1, bytes(HUGE)));
    TRY(ambi_read_async(self->queue, buffer, 0, values, bytes(HUGE)));
    TRY(ambi_queue_finish(self->queue));
    scene_check(values, HUGE, 1, 1);
    return AMBI_OK;
}

static ambi_status visit_boxes(scene *self) {
    const ambi_extent extent = {bytes(4), 3, 2};
    const ambi_layout packed = {0}, wide = {bytes(1), bytes(5), bytes(20)}, wider = {bytes(2), bytes(7), bytes(28)};
    ambi_buffer *first, *second;
    uint32_t *source = scene_ramp(self, 24, 9), *spread = scene_ramp(self, FEW, 0), *result = scene_ramp(self, 24, 0);
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, FEW, &first));
    TRY(scene_buffer(self, AMBI_MEMORY_SHARED, FEW, &second));
    TRY(ambi_write_box(self->queue, first, wide, source, packed, extent));
    TRY(ambi_copy_box(self->queue, second, wider, first, wide, extent));
    TRY(ambi_read_box(self->queue, second, wider, spread, wide, extent));
    TRY(ambi_write_box(self->queue, first, packed, spread, wide, extent));
    TRY(scene_check_buffer(self, first, 0, 24, 9, 1));

    const ambi_extent rectangle = {bytes(12), 2, 1};
    const ambi_layout apart = {.row_pitch = bytes(20)};
    TRY(ambi_write_rows(self->queue, second, apart, (const void *[]){source + 12, source}, rectangle));
    TRY(ambi_read_rows(self->queue, second, apart, (void *[]){result + 12, result}, rectangle));
    scene_check(result, 24, 9, 1);
    return AMBI_OK;
}

static ambi_status visit_maps(scene *self) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        ambi_buffer *buffer;
        void *address;
        TRY(scene_ramp_buffer(self, kinds[i], FEW, &buffer));
        TRY(ambi_map(self->queue, buffer, bytes(8), bytes(8), AMBI_ACCESS_READ_WRITE, &address));
        scene_check(address, 8, 8, 1);
        memset(address, 0, bytes(8));
        TRY(ambi_unmap(self->queue, buffer, address));
        TRY(ambi_map_async(self->queue, buffer, bytes(8), bytes(8), AMBI_ACCESS_READ, &address));
        TRY(ambi_queue_finish(self->queue));
        scene_check(address, 8, 0, 0);
        if (kinds[i] != AMBI_MEMORY_SHARED) TRY(ambi_unmap(self->queue, buffer, address)); /* or its release does */
    }
    return AMBI_OK;
}

static ambi_status visit_views_and_the_pool(scene *self) {
    ambi_buffer **wrapped = &self->buffers[self->buffer_count++], **view = &self->buffers[self->buffer_count++];
    TRY(ambi_buffer_wrap(self->context, scene_ramp(self, FEW, 3), bytes(FEW), wrapped));
    TRY(ambi_buffer_view(*wrapped, bytes(5), bytes(10), view));
    size_t size;
    RETAIN_AND_RELEASE(buffer, *view);
    TRY(ambi_buffer_get_size(*view, &size));
    TRY(scene_check_buffer(self, *view, 0, size / VALUE, 8, 1));

    ambi_buffer *brief;
    TRY(ambi_buffer_create(self->context, AMBI_MEMORY_DEVICE, bytes(MANY), &brief));
    ambi_status copied = ambi_copy(self->queue, brief, 0, *view, 0, bytes(10));
    REQUIRE_OK(ambi_buffer_release(brief));
    TRY(copied);
    ambi_memory_stats stats = {.size = sizeof stats};
    TRY(ambi_memory_trim(self->context));
    return ambi_memory_get_stats(self->context, &stats);
}

static ambi_status copy_to_scene(scene *self, scene *other) {
    ambi_buffer *here, *there;
    TRY(scene_open(other));
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, FEW, &here));
    TRY(scene_buffer(other, AMBI_MEMORY_DEVICE, FEW, &there));
    TRY(ambi_copy_between(other->queue, there, 0, self->queue, here, 0, bytes(FEW)));
    TRY(scene_check_buffer(other, there, 0, FEW, 0, 1));
    TRY(ambi_copy_between(self->timing_queue, here, 0, self->queue, here, bytes(32), bytes(32)));
    return scene_check_buffer(self, here, 0, 32, 32, 1);
}

static ambi_status visit_another_context(scene *self) {
    scene other;
    ambi_status status = copy_to_scene(self, &other);
    scene_close(&other);
    return status;
}

/* ---- Kernels ---- */

static ambi_status inspect(const ambi_module *module, const ambi_device_info *device) {
    const ambi_module_info *info;
    const ambi_kernel_info *first, *found;
    const ambi_arg_info *arg;
    const ambi_constant_info *constant;
    char *text;
    TRY(ambi_module_get_info(module, &info));
    TRY(ambi_module_get_kernel(module, 0, &first));
    TRY(ambi_module_find_kernel(module, "specialised", &found));
    TRY(ambi_module_get_arg(module, 0, 0, &arg));
    TRY(ambi_module_get_constant(module, 0, &constant));
    REQUIRE_THAT(info->kernel_count == 1 && first == found && arg->kind == AMBI_ARG_BUFFER && constant->id == 7);
    TRY(ambi_module_translate(module, device, &text));
    REQUIRE_THAT(strstr(text, "kernel"));
    ambi_free(text);
    return AMBI_OK;
}

static ambi_status visit_a_specialised_file(scene *self) {
    const uint32_t factor = 50;
    ambi_module_desc desc = {sizeof desc, .constants = &(ambi_constant){7, sizeof factor, &factor},
                             .constant_count = 1};
    ambi_kernel *specialised;
    ambi_buffer *out;
    size_t group_size;
    const ambi_kernel_build_info *build;
    TRY(ambi_module_load_file(self->context, CONSTANTS_MODULE, &desc, &self->other_module));
    TRY(inspect(self->other_module, self->device));
    TRY(scene_other_kernel(self, "specialised", &specialised));
    TRY(ambi_kernel_prepare(specialised));
    TRY(ambi_kernel_get_max_group_size(specialised, &group_size));
    TRY(ambi_kernel_get_build_info(specialised, &build));
    REQUIRE_THAT(group_size > 0 && build->max_group_size == group_size);
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, 1, &out));
    TRY(AMBI_LAUNCH(self->queue, specialised, ambi_range_1d(1), out));
    return scene_check_buffer(self, out, 0, 1, 2 * factor, 0);
}

static ambi_status visit_a_linked_module(scene *self) {
    ambi_module *parts[2] = {NULL, NULL};
    ambi_kernel *specialised;
    ambi_buffer *out;
    const uint32_t factor = 21;
    ambi_module_desc desc = {sizeof desc, .constants = &(ambi_constant){7, sizeof factor, &factor},
                             .constant_count = 1};
    ambi_status status = ambi_module_load(NULL, state_spv, state_spv_size, NULL, &parts[0]);
    if (status == AMBI_OK) status = ambi_module_load_file(NULL, CONSTANTS_MODULE, NULL, &parts[1]);
    if (status == AMBI_OK) status = ambi_module_link(self->context, parts, 2, &desc, &self->other_module);
    ambi_module_release(parts[0]);
    ambi_module_release(parts[1]);
    TRY(status);
    TRY(scene_other_kernel(self, "specialised", &specialised));
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, 1, &out));
    TRY(AMBI_LAUNCH(self->queue, specialised, ambi_range_1d(1), out));
    return scene_check_buffer(self, out, 0, 1, 2 * factor, 0);
}

static ambi_status visit_program_variables(scene *self) {
    ambi_kernel *accumulate;
    ambi_buffer *out;
    TRY(ambi_module_load(self->context, state_spv, state_spv_size, NULL, &self->other_module));
    TRY(scene_other_kernel(self, "accumulate", &accumulate));
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, 1, &out));
    for (uint32_t amount = 1; amount <= 3; amount++)
        TRY(AMBI_LAUNCH(self->queue, accumulate, ambi_range_1d(1), out, amount));
    TRY(scene_check_buffer(self, out, 0, 1, 46, 0));

    const ambi_variable_info *total;
    TRY(ambi_module_get_variable(self->other_module, 0, &total));
    TRY(ambi_module_get_variable_buffer(self->other_module, total->name, &self->buffers[self->buffer_count]));
    return scene_check_buffer(self, self->buffers[self->buffer_count++], 0, 1, 46, 0);
}

static ambi_status visit_launches(scene *self) {
    enum { PRIME = 1031 };
    ambi_buffer *values;
    ambi_kernel *add, *reverse;
    TRY(scene_kernel(self, "add", &add));
    TRY(scene_kernel(self, "reverse", &reverse));
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, PRIME, &values));

    /* The second launch shows that the offset of the first does not stay. */
    ambi_range last_half = ambi_range_1d(FEW), one_group = ambi_range_grouped(ambi_range_1d(FEW), FEW, 1, 1);
    last_half.offset[0] = FEW;
    TRY(AMBI_LAUNCH(self->queue, add, last_half, values, 100u));
    TRY(AMBI_LAUNCH(self->queue, add, ambi_range_1d(FEW), values, 10u));
    TRY(AMBI_LAUNCH(self->queue, add, ambi_range_1d(PRIME), values, 1u));
    TRY(AMBI_LAUNCH(self->queue, reverse, one_group, ambi_arg_buffer(NULL), values, ambi_arg_local(bytes(FEW))));
    TRY(scene_check_buffer(self, values, 0, FEW, FEW + 10, UINT32_MAX));
    return scene_check_buffer(self, values, bytes(FEW), FEW, FEW + 101, 1);
}

static ambi_status visit_stored_addresses(scene *self) {
    if (!self->device->has_addresses) return AMBI_OK;
    ambi_buffer *table, *targets[COUNT_OF(kinds)];
    uint64_t addresses[COUNT_OF(kinds)];
    ambi_kernel *add_through;
    TRY(scene_kernel(self, "add_through", &add_through));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        TRY(scene_ramp_buffer(self, kinds[i], FEW, &targets[i]));
        TRY(ambi_buffer_get_address(targets[i], &addresses[i]));
    }
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, sizeof addresses / VALUE, &table));
    TRY(ambi_write(self->queue, table, 0, addresses, sizeof addresses));
    TRY(AMBI_LAUNCH(self->queue, add_through, ambi_range_2d(FEW, COUNT_OF(kinds)), table, 40u));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) TRY(scene_check_buffer(self, targets[i], 0, FEW, 40, 1));
    ambi_kernel *add;
    TRY(scene_kernel(self, "add", &add));
    TRY(AMBI_LAUNCH(self->queue, add, ambi_range_1d(FEW), ambi_arg_address(addresses[0]), 2u));
    return scene_check_buffer(self, targets[0], 0, FEW, 42, 1);
}

static ambi_status visit_images(scene *self) {
    if (!self->device->has_images) return AMBI_OK;
    ambi_image_desc image = {.size = sizeof image, .width = 8, .height = 8, .channels = 1, .type = AMBI_CHANNEL_UINT32};
    ambi_sampler_desc sampler = {.size = sizeof sampler, .address_mode = AMBI_ADDRESS_CLAMP_TO_EDGE};
    ambi_image_region second_row = {{0, 1, 0}, {8, 1, 1}};
    uint32_t *row = scene_ramp(self, 8, 0);
    ambi_buffer *values;
    ambi_kernel *sample_row;
    TRY(ambi_module_load(self->context, images_spv, images_spv_size, NULL, &self->other_module));
    TRY(scene_other_kernel(self, "sample_row", &sample_row));
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, 16, &values));
    TRY(ambi_image_create(self->context, &image, &self->image));
    TRY(ambi_sampler_create(self->context, &sampler, &self->sampler));
    RETAIN_AND_RELEASE(image, self->image);
    RETAIN_AND_RELEASE(sampler, self->sampler);
    TRY(ambi_image_write(self->queue, self->image, NULL, scene_ramp(self, FEW, 20), bytes(FEW)));
    TRY(AMBI_LAUNCH(self->queue, sample_row, ambi_range_1d(16), self->image, self->sampler, values));
    TRY(ambi_image_read(self->queue, self->image, &second_row, row, bytes(8)));
    scene_check(row, 8, 28, 1);
    TRY(scene_check_buffer(self, values, 0, 8, 20, 1));
    return scene_check_buffer(self, values, bytes(8), 8, 27, 0);
}

static ambi_status visit_expressions(scene *self) {
    ambi_buffer *values;
    uint32_t *total = scene_ramp(self, 1, 0);
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, FEW, &values));
    ambi_operand x = ambi_operand_buffer("x", AMBI_TYPE_UINT32, values);
    TRY(AMBI_EVALUATE(self->queue, "x = x * a + 1", FEW, x, AMBI_OPERAND("a", 2u)));
    TRY(AMBI_EVALUATE(self->queue, "total = sum(x)", FEW, x, AMBI_NAMED(total)));
    scene_check(total, 1, FEW * FEW, 0);
    return AMBI_OK;
}

/* ---- Order ---- */

static ambi_status visit_events(scene *self) {
    ambi_buffer *first, *second;
    ambi_event *written, *start, *end;
    bool done;
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, MANY, &first));
    TRY(scene_buffer(self, AMBI_MEMORY_HOST, MANY, &second));
    TRY(scene_event(self, self->queue, &written));
    RETAIN_AND_RELEASE(event, written);
    TRY(ambi_queue_wait_event(self->timing_queue, written));
    TRY(scene_event(self, self->timing_queue, &start));
    TRY(ambi_copy(self->timing_queue, second, 0, first, 0, bytes(MANY)));
    TRY(ambi_queue_flush(self->timing_queue));
    TRY(scene_event(self, self->timing_queue, &end));
    TRY(ambi_event_query(end, &done));
    TRY(ambi_queue_wait_event(self->queue, end));
    TRY(scene_check_buffer(self, second, 0, MANY, 0, 1));
    TRY(ambi_event_wait(end));

    uint64_t nanoseconds;
    ambi_status timed = ambi_event_elapsed(start, end, &nanoseconds);
    /* In capture mode nothing runs, so the driver has no times to give. */
    bool has_no_times = scene_is_captured() && strstr(ambi_error_message(), "ZE_RESULT_NOT_READY");
    return timed == AMBI_ERROR_DRIVER && has_no_times ? AMBI_OK : timed;
}

/* On a queue of its own, since any thread that waits for the queue could hear of the fault. */
static ambi_status visit_a_kernel_fault(scene *self) {
    ambi_queue *queue;
    ambi_kernel *trap;
    TRY(scene_own_queue(self, &queue));
    TRY(scene_kernel(self, "trap", &trap));
    TRY(AMBI_LAUNCH(queue, trap, ambi_range_1d(FEW)));
    ambi_status status = ambi_queue_finish(queue);
    REQUIRE_THAT(status != AMBI_OK || scene_is_captured());
    return status == AMBI_ERROR_KERNEL_FAULT ? ambi_queue_finish(queue) : status;
}

/* A queue that nobody waits for is marked and swept every so many commands. These cost no driver call of their own. */
static ambi_status visit_a_long_queue(scene *self) {
    ambi_buffer *values;
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, FEW, &values));
    for (int i = 0; i < 10000; i++) TRY(ambi_queue_note_native_work(self->queue, &values, 1));
    return scene_check_buffer(self, values, 0, FEW, 0, 1);
}

static ambi_status visit_graphs(scene *self) {
    ambi_buffer *values, *copy;
    ambi_kernel *add;
    ambi_queue *queue;
    const uint32_t zero = 0;
    uint32_t *result = scene_ramp(self, FEW, 0);
    TRY(scene_kernel(self, "add", &add));
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, FEW, &values));
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, FEW, &copy));
    TRY(ambi_queue_finish(self->queue));
    TRY(scene_own_queue(self, &queue));
    TRY(ambi_graph_begin(queue));
    TRY(ambi_fill(queue, copy, 0, &zero, VALUE, bytes(FEW)));
    TRY(AMBI_LAUNCH(queue, add, ambi_range_1d(FEW), values, 1u));
    TRY(AMBI_LAUNCH(queue, add, ambi_range_1d(FEW), values, 100u)); /* fused with the last */
    TRY(ambi_copy(queue, copy, 0, values, 0, bytes(FEW)));
    TRY(ambi_read_async(queue, copy, 0, result, bytes(FEW)));
    TRY(ambi_graph_end(queue, NULL, &self->graph));

    size_t launches;
    RETAIN_AND_RELEASE(graph, self->graph);
    TRY(ambi_graph_get_launch_count(self->graph, &launches));
    REQUIRE_THAT(launches == 1 || launches == 2); /* a fusion that fails is no error */

    ambi_arg thousand = AMBI_ARG(1000u);
    TRY(ambi_graph_launch(queue, self->graph));
    TRY(AMBI_LAUNCH(queue, add, ambi_range_1d(FEW), values, 10u));
    TRY(ambi_graph_launch(queue, self->graph));
    TRY(ambi_graph_set_arg(self->graph, 0, 1, &thousand));
    TRY(ambi_queue_finish(queue));
    TRY(ambi_graph_launch(self->timing_queue, self->graph));
    TRY(ambi_queue_finish(self->timing_queue));
    scene_check(result, FEW, 1312, 1);

    for (uint32_t amount = 1; amount <= 2; amount++) { /* where lists are mutable, one is made and then changed */
        ambi_arg arg = AMBI_ARG(amount);
        TRY(ambi_graph_set_arg(self->graph, 0, 1, &arg));
        TRY(ambi_graph_launch(queue, self->graph));
        TRY(ambi_queue_finish(queue));
    }
    scene_check(result, FEW, 1515, 1);
    return AMBI_OK;
}

static ambi_status visit_parameters(scene *self) {
    ambi_parameter **amount = &self->parameters[0], **given = &self->parameters[1], **derived = &self->parameters[2];
    ambi_range none = ambi_range_1d(0), all = ambi_range_1d(FEW), half = ambi_range_1d(FEW / 2);
    ambi_buffer *values, *temporary;
    ambi_kernel *add;
    ambi_queue *queue;
    TRY(scene_kernel(self, "add", &add));
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, FEW, &values));
    TRY(ambi_queue_finish(self->queue));
    TRY(scene_own_queue(self, &queue));
    TRY(AMBI_PARAMETER_CREATE(self->context, 0u, amount));
    TRY(ambi_parameter_create_range(self->context, &none, given));
    TRY(ambi_parameter_derive_range(*amount, &none, &half, derived));
    RETAIN_AND_RELEASE(parameter, *amount);

    TRY(ambi_graph_begin(queue));
    TRY(AMBI_LAUNCH(queue, add, ambi_range_of(*given), values, *amount));
    TRY(AMBI_LAUNCH(queue, add, ambi_range_of(*derived), values, 10u));
    TRY(ambi_buffer_create(self->context, AMBI_MEMORY_DEVICE, bytes(FEW), &temporary));
    ambi_status copied = ambi_copy(queue, temporary, 0, values, 0, bytes(FEW));
    if (copied == AMBI_OK) copied = ambi_copy(queue, values, 0, temporary, 0, bytes(FEW));
    REQUIRE_OK(ambi_buffer_release(temporary));
    TRY(copied);
    TRY(ambi_graph_end(queue, NULL, &self->graph));

    TRY(AMBI_PARAMETER_SET(*amount, 2u));
    TRY(ambi_parameter_set_range(*given, &all));
    TRY(ambi_graph_launch(queue, self->graph));
    TRY(AMBI_LAUNCH(queue, add, all, values, *amount));
    TRY(ambi_queue_finish(queue));
    return scene_check_buffer(self, values, 0, FEW, 14, 1);
}

static ambi_status visit_loops(scene *self) {
    enum { TURNS = 12 }; /* enough for the host to ask whether it has ended */
    ambi_buffer *values, *left;
    ambi_kernel *add;
    ambi_queue *queue;
    TRY(scene_kernel(self, "add", &add));
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, FEW, &values));
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, 1, &left));
    TRY(ambi_queue_finish(self->queue));
    TRY(scene_own_queue(self, &queue));
    TRY(ambi_graph_begin(queue));
    TRY(AMBI_LAUNCH(queue, add, ambi_range_1d(1), left, UINT32_MAX));
    TRY(AMBI_LAUNCH(queue, add, ambi_range_1d(FEW), values, 1u));
    ambi_graph_desc loop = {.size = sizeof loop, .repeat_while = left, .max_turns = TURNS + 1};
    TRY(ambi_graph_end(queue, &loop, &self->other_graph));
    TRY(ambi_graph_begin(queue));
    TRY(ambi_fill(queue, left, 0, &(uint32_t){TURNS}, VALUE, VALUE));
    TRY(ambi_graph_launch(queue, self->other_graph));
    TRY(ambi_graph_end(queue, NULL, &self->graph));
    TRY(ambi_graph_launch(queue, self->graph));
    TRY(ambi_queue_finish(queue));
    return scene_check_buffer(self, values, 0, FEW, TURNS, 1);
}

static void note_call(ambi_status status, void *heard) {
    atomic_store((atomic_int *)heard, (int)status);
}

/* The callback must come whatever fails. */
static ambi_status visit_callbacks(scene *self) {
    ambi_buffer *values;
    ambi_event *written;
    atomic_int heard = -1;
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, FEW, &values));
    TRY(scene_event(self, self->queue, &written));
    TRY(ambi_event_on_done(written, note_call, &heard));
    while (atomic_load(&heard) < 0) sched_yield();
    TRY(ambi_event_wait(written));
    REQUIRE_THAT(heard == AMBI_OK);
    return AMBI_OK;
}

const tour_stop tour[] = {
    {"devices", visit_devices},
    {"native handles", visit_native_handles},
    {"fills and copies", visit_fills_and_copies},
    {"large transfers", visit_large_transfers},
    {"boxes", visit_boxes},
    {"maps", visit_maps},
    {"views and the pool", visit_views_and_the_pool},
    {"another context", visit_another_context},
    {"a specialised file", visit_a_specialised_file},
    {"a linked module", visit_a_linked_module},
    {"program variables", visit_program_variables},
    {"launches", visit_launches},
    {"stored addresses", visit_stored_addresses},
    {"images", visit_images},
    {"expressions", visit_expressions},
    {"events", visit_events},
    {"a kernel fault", visit_a_kernel_fault},
    {"a long queue", visit_a_long_queue},
    {"graphs", visit_graphs},
    {"parameters", visit_parameters},
    {"loops", visit_loops},
    {"callbacks", visit_callbacks},
};
const size_t tour_length = COUNT_OF(tour);

/* ---- Over 4 GiB: it touches only a little on each side of the boundary ---- */

ambi_status visit_large_buffer(scene *self) {
    const size_t boundary = (size_t)1 << 32, before = boundary - bytes(FEW), span = (size_t)FEW * 2;
    ambi_buffer *small, *large;
    ambi_kernel *add_at;
    TRY(scene_kernel(self, "add_at", &add_at));
    TRY(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, span, &small));
    TRY(AMBI_LAUNCH(self->queue, add_at, ambi_range_1d(span), small, (uint64_t)0, 1u));

    /* The module was built, and has run, before this buffer existed. */
    TRY(scene_buffer(self, AMBI_MEMORY_DEVICE, boundary / VALUE + (size_t)MANY * 8, &large));
    TRY(ambi_write(self->queue, large, 0, scene_ramp(self, FEW, 500), bytes(FEW)));
    TRY(ambi_copy(self->queue, large, before, small, 0, bytes(span)));
    TRY(AMBI_LAUNCH(self->queue, add_at, ambi_range_1d(span), large, (uint64_t)(before / VALUE), 10u));
    TRY(scene_check_buffer(self, large, before, span, 11, 1));
    TRY(scene_check_buffer(self, large, boundary + VALUE, 3, FEW + 12, 1));

    const uint32_t pattern = 0xa1b2c3d4;
    const size_t filled = MANY / 8 + 3, written = (size_t)MANY * 5 + 1;
    TRY(ambi_fill(self->queue, large, before + VALUE, &pattern, VALUE, bytes(filled)));
    TRY(scene_check_buffer(self, large, before, 1, 11, 0));
    TRY(scene_check_buffer(self, large, before + VALUE, filled, pattern, 0));
    TRY(ambi_write(self->queue, large, before, scene_ramp(self, written, 7), bytes(written)));
    TRY(scene_check_buffer(self, large, before, written, 7, 1));

    /* Two rows, further apart than a driver's 32-bit pitch can say. */
    const ambi_layout far_apart = {.row_pitch = boundary}, packed = {0};
    TRY(ambi_copy_box(self->queue, small, packed, large, far_apart, (ambi_extent){bytes(FEW), 2, 1}));
    TRY(scene_check_buffer(self, small, 0, FEW, 500, 1));
    return scene_check_buffer(self, small, bytes(FEW), FEW, FEW + 7, 1);
}
