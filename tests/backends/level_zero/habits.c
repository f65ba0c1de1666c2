/* The habits of Intel's drivers and the finer rules of the specification, as far as the simulator has them. */
#include "tests/backends/level_zero/simulator.h"
#include "tests/support/tour/scene.h"

#include <ambi/level_zero.h>
#include <criterion/criterion.h>
#include <string.h>

#define GIB ((size_t)1 << 30)

enum { COUNT = 4096, SIZE = COUNT * sizeof(uint32_t) };

static scene self;

static void open_on_recent_driver(void) {
    setenv("AMBI_SIM_DRIVER_VERSION", "1.3.39122", 1);
    REQUIRE_OK(scene_open(&self));
}

static void close_scene(void) {
    scene_close(&self);
}

TestSuite(habits, .init = open_on_recent_driver, .fini = close_scene);

Test(habits, a_write_sees_what_an_earlier_read_brings_to_its_source) {
    ambi_buffer *first, *second;
    uint32_t *values = scene_ramp(&self, COUNT, 1000000);
    REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &first));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &second));
    REQUIRE_OK(ambi_read_async(self.queue, first, 0, values, SIZE));
    REQUIRE_OK(ambi_write_async(self.queue, second, 0, values, SIZE));
    REQUIRE_OK(scene_check_buffer(&self, second, 0, COUNT, 0, 1));
}

Test(habits, a_long_fill_goes_in_parts) {
    const uint32_t pattern[] = {5, 6};
    ambi_buffer *buffer;
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, GIB / sizeof(uint32_t) + 4, &buffer));
    ambi_sim_counts before = simulator()->counts();
    REQUIRE_OK(ambi_fill(self.queue, buffer, 0, pattern, sizeof pattern, GIB + 16));
    REQUIRE_OK(ambi_queue_finish(self.queue));
    ambi_sim_counts after = simulator()->counts();
    cr_expect_eq((after.commands - after.barriers) - (before.commands - before.barriers), 2);
    for (size_t at = GIB - 8; at < GIB + 16; at += 8) REQUIRE_OK(scene_check_buffer(&self, buffer, at, 2, 5, 1));
}

/* Recorded, so that nothing has to run. */
Test(habits, a_range_past_32_bits_tells_the_kernel_its_size_or_is_refused) {
    ambi_kernel *add, *reverse;
    ambi_buffer *buffer;
    ambi_range range = ambi_range_grouped(ambi_range_1d(4 * GIB), 256, 1, 1);
    REQUIRE_OK(scene_kernel(&self, "add", &add));
    REQUIRE_OK(scene_kernel(&self, "reverse", &reverse));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &buffer));
    REQUIRE_OK(ambi_graph_begin(self.queue));
    uint64_t modules = simulator()->counts().created[AMBI_SIM_MODULE];
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add, ambi_range_1d(4 * GIB - 256), buffer, 1u));
    cr_expect_eq(simulator()->counts().created[AMBI_SIM_MODULE], modules);
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add, range, buffer, 1u));
    cr_expect_eq(simulator()->counts().created[AMBI_SIM_MODULE], modules + 1, "the build that takes its size");
    cr_expect_eq(AMBI_LAUNCH(self.queue, reverse, range, buffer, buffer, ambi_arg_local(SIZE)), AMBI_ERROR_UNSUPPORTED);
    cr_expect(strstr(ambi_error_message(), "4294967296 work-items along x"), "%s", ambi_error_message());
}

/* The simulator refuses a large allocation to a kernel that was built without the option. */
Test(habits, a_padded_range_on_a_buffer_over_4_gib_gets_a_build_for_both) {
    enum { PRIME = 4093 };
    const size_t far = 4 * GIB;
    ambi_kernel *add_at;
    ambi_buffer *small, *large;
    REQUIRE_OK(scene_kernel(&self, "add_at", &add_at));
    REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &small));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, far / sizeof(uint32_t) + COUNT, &large));
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add_at, ambi_range_1d(COUNT), large, (uint64_t)0, 0u));
    uint64_t modules = simulator()->counts().created[AMBI_SIM_MODULE];
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add_at, ambi_range_1d(PRIME), small, (uint64_t)0, 1u));
    cr_assert_gt(simulator()->counts().created[AMBI_SIM_MODULE], modules, "the range is padded");
    REQUIRE_OK(ambi_copy(self.queue, large, far, small, 0, SIZE));
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add_at, ambi_range_1d(PRIME), large, (uint64_t)(far / sizeof(uint32_t)), 10u));
    REQUIRE_OK(scene_check_buffer(&self, large, far, PRIME, 11, 1));
    REQUIRE_OK(scene_check_buffer(&self, large, far + PRIME * sizeof(uint32_t), COUNT - PRIME, PRIME, 1));
}

/* An application's own pointer, `shift` bytes into an allocation of that size. */
static void fill_and_copy_adopted(size_t allocation_size, size_t shift) {
    unsigned char pattern[32], bytes[2 * sizeof pattern];
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = (unsigned char)(i + 1);
    ambi_buffer *whole, *adopted;
    void *start;
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, allocation_size / sizeof(uint32_t), &whole));
    REQUIRE_OK(ambi_level_zero_get_buffer(whole, &start));
    REQUIRE_OK(ambi_level_zero_adopt_buffer(self.context, (char *)start + shift, &adopted));
    for (size_t period = 2; period <= sizeof pattern; period *= 4) {
        REQUIRE_OK(ambi_fill(self.queue, adopted, 0, pattern, period, sizeof pattern));
        REQUIRE_OK(ambi_copy(self.queue, adopted, sizeof pattern, adopted, 0, sizeof pattern));
        REQUIRE_OK(ambi_read(self.queue, whole, shift, bytes, sizeof bytes));
        for (size_t i = 0; i < sizeof bytes; i++) cr_assert_eq(bytes[i], pattern[i % period], "byte %zu", i);
    }
    REQUIRE_OK(ambi_buffer_release(adopted));
}

Test(habits, an_adopted_pointer_needs_no_alignment) {
    fill_and_copy_adopted(SIZE, 1);
    fill_and_copy_adopted(SIZE, 4);
    fill_and_copy_adopted(5 * GIB, 4);
}

/* The second device's first queue group runs kernels, but neither copies nor fills. */
Test(habits, an_engine_that_cannot_copy_is_passed_over) {
    scene second;
    ambi_buffer *buffer;
    setenv("AMBI_DEVICE", "level_zero:1", 1);
    REQUIRE_OK(scene_open(&second));
    cr_assert_str_eq(second.device->id, "level_zero:1");
    REQUIRE_OK(scene_ramp_buffer(&second, AMBI_MEMORY_DEVICE, COUNT, &buffer));
    REQUIRE_OK(ambi_fill(second.queue, buffer, 0, &(uint32_t){7}, sizeof(uint32_t), sizeof(uint32_t)));
    REQUIRE_OK(scene_check_buffer(&second, buffer, 0, 1, 7, 0));
    REQUIRE_OK(scene_check_buffer(&second, buffer, sizeof(uint32_t), COUNT - 1, 1, 1));
    scene_close(&second);
}

Test(habits, a_copy_between_contexts_names_no_memory_of_the_other) {
    scene other;
    ambi_buffer *from, *to;
    REQUIRE_OK(scene_open(&other));
    REQUIRE_OK(scene_ramp_buffer(&other, AMBI_MEMORY_HOST, COUNT, &from));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &to));
    REQUIRE_OK(ambi_copy_between(self.queue, to, 4, other.queue, from, 8, SIZE - 8));
    REQUIRE_OK(scene_check_buffer(&self, to, 4, COUNT - 2, 2, 1));
    scene_close(&other);
}
