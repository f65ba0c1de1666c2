/* Intel's real driver in capture mode, behind the loader's validation layer. It checks calls and compiles kernels, but
 * runs nothing, so these tests assert statuses only. CMakeLists.txt chooses the family and the loader. */
#include "tests/support/sanitizers/heap.h"
#include "tests/support/tour/tour.h"

#include "kernels.spv.h"

#include <ambi/level_zero.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXITED_CLEANLY = 42 };

static scene the_scene;

static void open_scene(void) {
    REQUIRE_OK(scene_open(&the_scene));
    cr_assert_eq(the_scene.device->vendor_id, 0x8086);
    cr_assert_not(the_scene.device->is_simulated);
}

static void close_scene(void) {
    scene_close(&the_scene);
}

TestSuite(capture, .init = open_scene, .fini = close_scene);

Test(capture, the_device_is_described_as_its_family_is) {
    static const struct {
        const char *name;
        ambi_device_type type;
        bool has_fp64;
        bool has_images;
    } families[] = {
        {"tgllp", AMBI_DEVICE_INTEGRATED_GPU, false, true},
        {"skl", AMBI_DEVICE_INTEGRATED_GPU, true, true},
        {"dg2", AMBI_DEVICE_DISCRETE_GPU, false, true},
        {"pvc", AMBI_DEVICE_DISCRETE_GPU, true, false},
    };
    const char *chosen = getenv("ProductFamilyOverride");
    size_t i = 0;
    while (i < COUNT_OF(families) && (!chosen || strcmp(families[i].name, chosen) != 0)) i++;
    if (i == COUNT_OF(families)) cr_assert_fail("run this through ctest, which sets ProductFamilyOverride");

    const ambi_device_info *device = the_scene.device;
    cr_expect_eq(device->type, families[i].type);
    cr_expect_eq(device->has_fp64, families[i].has_fp64);
    cr_expect_eq(device->has_images, families[i].has_images);
    cr_expect_geq(device->max_group_size, 256);
    cr_expect_geq(device->local_memory_size, 64 << 10);
    cr_expect_geq(device->spirv_version, 0x10200);
}

Test(capture, every_operation_is_accepted) {
    for (size_t i = 0; i < tour_length; i++) {
        scene stop;
        REQUIRE_OK(scene_open(&stop));
        cr_expect_eq(tour[i].visit(&stop), AMBI_OK, "%s: %s", tour[i].name, ambi_error_message());
        scene_close(&stop);
    }
}

Test(capture, every_image_format_and_sampler_is_accepted) {
    static char pixels[4 * 4 * 4 * 16];
    static const size_t channel_sizes[] = {4, 2, 1, 2, 1, 2, 1, 2, 4, 1, 2, 4};
    bool has_images = the_scene.device->has_images;
    for (size_t shape = 0; shape < COUNT_OF(channel_sizes) * 6; shape++) {
        ambi_image_desc desc = {sizeof desc, 4, 4, shape % 2 * 4, 1u << shape / 2 % 3, (ambi_channel_type)(shape / 6)};
        size_t size = (desc.depth ? 64 : 16) * channel_sizes[desc.type] * desc.channels;
        ambi_image *image;
        cr_assert_eq(ambi_image_create(the_scene.context, &desc, &image),
                     has_images ? AMBI_OK : AMBI_ERROR_UNSUPPORTED);
        if (!has_images) return;
        REQUIRE_OK(ambi_image_write(the_scene.queue, image, NULL, pixels, size));
        REQUIRE_OK(ambi_image_read(the_scene.queue, image, NULL, pixels, size));
        REQUIRE_OK(ambi_image_release(image));
    }
    for (ambi_address_mode mode = AMBI_ADDRESS_CLAMP_TO_EDGE; mode <= AMBI_ADDRESS_MIRROR; mode++) {
        ambi_sampler_desc desc = {sizeof desc, AMBI_SAMPLER_LINEAR | AMBI_SAMPLER_NORMALIZED, mode};
        ambi_sampler *sampler;
        REQUIRE_OK(ambi_sampler_create(the_scene.context, &desc, &sampler));
        REQUIRE_OK(ambi_sampler_release(sampler));
    }
}

Test(capture, background_transfers_are_accepted) {
    REQUIRE_OK(visit_background_transfers(&the_scene));
}

Test(capture, a_buffer_over_4_gib_is_accepted) {
    REQUIRE_OK(visit_large_buffer(&the_scene));
}

Test(capture, more_fills_than_the_driver_is_given_are_accepted) {
    ambi_buffer *buffer;
    REQUIRE_OK(scene_buffer(&the_scene, AMBI_MEMORY_DEVICE, 64, &buffer));
    for (uint32_t i = 1; i < 1030; i++) REQUIRE_OK(ambi_fill(the_scene.queue, buffer, 4, &i, sizeof i, 16));
}

/* The scene plays the application, whose objects a second context adopts. */
Test(capture, native_objects_are_given_out_and_adopted) {
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_command_list_handle_t list;
    void *pointer;
    ambi_buffer *buffer;
    REQUIRE_OK(scene_buffer(&the_scene, AMBI_MEMORY_DEVICE, 64, &buffer));
    REQUIRE_OK(ambi_level_zero_get_context(the_scene.context, &driver, &device, &context));
    REQUIRE_OK(ambi_level_zero_get_buffer(buffer, &pointer));
    REQUIRE_OK(ambi_level_zero_get_queue(the_scene.queue, &list));

    scene guest = {.device = the_scene.device};
    REQUIRE_OK(ambi_level_zero_adopt_context(context, device, NULL, &guest.context));
    REQUIRE_OK(ambi_level_zero_adopt_queue(guest.context, list, &guest.queue));
    REQUIRE_OK(ambi_level_zero_adopt_buffer(guest.context, pointer, &guest.buffers[0]));
    REQUIRE_OK(ambi_fill(guest.queue, guest.buffers[0], 0, "ambi", 4, 256));
    scene_close(&guest);
    REQUIRE_OK(ambi_queue_note_native_work(the_scene.queue, &buffer, 1));
}

Test(capture, a_saved_binary_is_accepted) {
    cr_assert_eq(setenv("AMBI_CACHE", "", 1), 0);
    const ambi_module_info *info = NULL;
    for (int load = 0; load < 2; load++) {
        scene fresh;
        ambi_kernel *kernel;
        REQUIRE_OK(scene_open(&fresh));
        REQUIRE_OK(scene_kernel(&fresh, "add", &kernel));
        REQUIRE_OK(ambi_module_get_info(fresh.module, &info));
        if (load > 0) cr_expect(info->from_cache);
        scene_close(&fresh);
    }
}

static void release_late(void) {
    ambi_buffer_release(the_scene.buffers[0]);
    ambi_queue_release(the_scene.queue);
    ambi_queue_release(the_scene.timing_queue);
    ambi_context_release(the_scene.context);
    _exit(EXITED_CLEANLY);
}

/* Registered before the loader is opened, the handler runs after the loader's and the driver's own. */
Test(capture_exit, releasing_from_atexit_with_work_pending_is_safe, .exit_code = EXITED_CLEANLY) {
    ambi_buffer *buffer;
    cr_assert_eq(atexit(release_late), 0);
    open_scene();
    REQUIRE_OK(scene_buffer(&the_scene, AMBI_MEMORY_DEVICE, 64, &buffer));
    REQUIRE_OK(ambi_fill(the_scene.queue, buffer, 0, "ambi", 4, 256));
    exit(EXIT_FAILURE);
}

static void fill_often(ambi_buffer *buffer, uint32_t count) {
    for (uint32_t pattern = 1; pattern <= count; pattern++)
        REQUIRE_OK(ambi_fill(the_scene.queue, buffer, 0, &pattern, sizeof pattern, 256));
    REQUIRE_OK(ambi_queue_finish(the_scene.queue));
}

/* The driver keeps about 10 KiB for each fill until the list is destroyed. */
Test(capture_memory, fills_do_not_pile_up_in_the_driver, .init = open_scene, .fini = close_scene) {
    ambi_buffer *buffer;
    REQUIRE_OK(scene_buffer(&the_scene, AMBI_MEMORY_DEVICE, 64, &buffer));
    fill_often(buffer, 1100);
    size_t before = heap_in_use();
    fill_often(buffer, 1100);
    cr_expect_lt(heap_in_use(), before + (2 << 20), "from %zu to %zu bytes", before, heap_in_use());
}

/* Given any of these, Intel's compiler would call exit(), which Criterion reports as a failure. */
Test(capture, a_damaged_module_is_an_error_and_the_process_goes_on) {
    enum { MAGIC, VERSION, BOUND = 3, FIRST_INSTRUCTION = 5 };
    static const struct {
        size_t word;
        uint32_t value;
    } changes[] = {{MAGIC, 0x07230204},    {VERSION, 0x20000},           {BOUND, 1},
                   {FIRST_INSTRUCTION, 0}, {FIRST_INSTRUCTION, 0x2fff0}, {FIRST_INSTRUCTION, 0xffff0011}};
    uint32_t *words = scene_ramp(&the_scene, kernels_spv_size / sizeof *words, 0);
    ambi_module *module;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        memcpy(words, kernels_spv, kernels_spv_size);
        words[changes[i].word] = changes[i].value;
        cr_expect_neq(ambi_module_load(the_scene.context, words, kernels_spv_size, NULL, &module), AMBI_OK, "%zu", i);
    }
    for (size_t size = 1; size < kernels_spv_size; size += size < 32 ? 1 : 20)
        cr_expect_eq(ambi_module_load(the_scene.context, kernels_spv, size, NULL, &module), AMBI_ERROR_INVALID_MODULE,
                     "cut to %zu bytes", size);

    /* Not damage, but fatal to this driver all the same unless the module is written anew. */
    memcpy(words, kernels_spv, kernels_spv_size);
    words[VERSION] = 0x10600;
    REQUIRE_OK(ambi_module_load(the_scene.context, words, kernels_spv_size, NULL, &the_scene.module));
}
