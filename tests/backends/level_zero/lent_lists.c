/* A command list is for one thread at a time, so no other thread may append to one that the application has. */
#include "tests/backends/level_zero/simulator.h"
#include "tests/support/tour/scene.h"

#include <ambi/level_zero.h>
#include <criterion/criterion.h>
#include <pthread.h>
#include <unistd.h>

enum { COUNT = 256, SIZE = COUNT * sizeof(uint32_t) };

static scene self;
static ambi_queue *lender;
static ze_command_list_handle_t list;

static void open_scene(void) {
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_own_queue(&self, &lender));
}

static void close_scene(void) {
    scene_close(&self);
}

TestSuite(lent_lists, .init = open_scene, .fini = close_scene);

static pthread_t rival;
static uint64_t submissions_when_lent;

static void *trim_as_rival(void *unused) {
    REQUIRE_OK(ambi_memory_trim(self.context));
    return unused;
}

static void let_a_rival_trim(void) {
    cr_assert_eq(pthread_create(&rival, NULL, trim_as_rival, NULL), 0);
    usleep(50000);
    submissions_when_lent = simulator()->counts().submissions + 1; /* with the marker that is about to be appended */
}

/* The rival has to wait for the fill, finds no marker after it yet, and goes to add one. */
Test(lent_lists, a_thread_that_was_about_to_add_a_marker_adds_none) {
    ambi_buffer *buffer;
    REQUIRE_OK(ambi_buffer_create(self.context, AMBI_MEMORY_DEVICE, SIZE, &buffer));
    REQUIRE_OK(ambi_fill(lender, buffer, 0, &(uint32_t){1}, sizeof(uint32_t), SIZE));
    REQUIRE_OK(ambi_buffer_release(buffer));
    simulator()->interrupt("zeCommandListAppendBarrier", let_a_rival_trim);
    REQUIRE_OK(ambi_level_zero_get_queue(lender, &list));
    cr_assert_neq(submissions_when_lent, 0);
    pthread_join(rival, NULL);
    cr_expect_eq(simulator()->counts().submissions, submissions_when_lent);
}

Test(lent_lists, a_released_queue_leaves_its_list_alone_even_if_its_last_marker_failed) {
    ambi_queue *adopted;
    ambi_buffer *buffer;
    REQUIRE_OK(ambi_level_zero_get_queue(lender, &list));
    REQUIRE_OK(ambi_level_zero_adopt_queue(self.context, list, &adopted));
    REQUIRE_OK(ambi_buffer_create(self.context, AMBI_MEMORY_DEVICE, SIZE, &buffer));
    REQUIRE_OK(ambi_fill(adopted, buffer, 0, &(uint32_t){1}, sizeof(uint32_t), SIZE));
    REQUIRE_OK(ambi_buffer_release(buffer));
    simulator()->fail(AMBI_SIM_FAIL_OOM, 1);
    REQUIRE_OK(ambi_queue_release(adopted));
    cr_assert(!simulator()->is_armed());
    uint64_t appends = simulator()->appends_to(list);
    REQUIRE_OK(ambi_memory_trim(self.context));
    cr_expect_eq(simulator()->appends_to(list), appends);
}

Test(lent_lists, a_fault_is_fetched_without_the_list) {
    ambi_kernel *trap;
    ambi_event *trapped;
    REQUIRE_OK(scene_kernel(&self, "trap", &trap));
    REQUIRE_OK(AMBI_LAUNCH(lender, trap, ambi_range_1d(COUNT)));
    REQUIRE_OK(ambi_event_record(lender, &trapped));
    REQUIRE_OK(ambi_queue_wait_event(self.queue, trapped));
    REQUIRE_OK(ambi_event_release(trapped));
    REQUIRE_OK(ambi_level_zero_get_queue(lender, &list));
    uint64_t appends = simulator()->appends_to(list);
    cr_expect_eq(ambi_queue_finish(self.queue), AMBI_ERROR_KERNEL_FAULT);
    cr_expect_eq(simulator()->appends_to(list), appends);
    REQUIRE_OK(ambi_queue_finish(lender));
}
