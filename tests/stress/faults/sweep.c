/* Each stop on the tour, with each allocation and each driver call failing in turn. Whatever was half done, the error
 * must be the right one, no result may be wrong, and nothing may be left behind or freed while in use. */
#include "tests/stress/faults/fault.h"
#include "tests/support/allocator.h"
#include "tests/support/tour/tour.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    fault kind;
    tour_stop stop; /* with no function, the fault is in opening the scene */
    bool has_cold_cache;
    uint64_t stride;
} sweep;

/* ---- Saying where it went wrong ---- */

static char whereabouts[128];

static void print_whereabouts(int signal_number) {
    (void)!write(STDERR_FILENO, whereabouts, strlen(whereabouts));
    signal(signal_number, SIG_DFL);
}

/* ---- What must hold afterwards ---- */

static void expect_error(ambi_status status, bool is_right) {
    if (status != AMBI_OK && !is_right) give_up("%s: %s", ambi_status_name(status), ambi_error_message());
}

static void expect_shortage(ambi_status status) {
    expect_error(status, status == AMBI_ERROR_OUT_OF_DEVICE_MEMORY || status == AMBI_ERROR_OUT_OF_HOST_MEMORY);
}

/* The same work, on the same queues and kernels, now succeeds. */
static void expect_recovery(const scene *self, tour_stop stop) {
    scene again;
    REQUIRE_OK(scene_join(&again, self, true));
    REQUIRE_OK(stop.visit(&again));
    scene_close(&again);
}

static void expect_loss(scene *self) {
    /* A loss that only this context's next wait can show: it came in the background, or in another context. */
    ambi_event *event;
    if (scene_event(self, self->timing_queue, &event) == AMBI_OK)
        REQUIRE_THAT(ambi_event_wait(event) == AMBI_ERROR_DEVICE_LOST);

    ambi_buffer *buffer;
    ambi_queue *queue;
    ambi_kernel *kernel;
    REQUIRE_THAT(ambi_queue_finish(self->timing_queue) == AMBI_ERROR_DEVICE_LOST);
    REQUIRE_THAT(scene_buffer(self, AMBI_MEMORY_DEVICE, 16, &buffer) == AMBI_ERROR_DEVICE_LOST);
    REQUIRE_THAT(ambi_queue_create(self->context, NULL, &queue) == AMBI_ERROR_DEVICE_LOST);
    REQUIRE_THAT(scene_kernel(self, "add", &kernel) == AMBI_ERROR_DEVICE_LOST);
}

static void check_outcome(const sweep *plan, scene *self, ambi_status status) {
    if (plan->kind == FAULT_LOSS) {
        expect_error(status, status == AMBI_ERROR_DEVICE_LOST);
        if (self->timing_queue) expect_loss(self);
        return;
    }
    expect_shortage(status);
    /* A famine goes on through the release. */
    if (plan->kind != FAULT_FAMINE && plan->stop.visit) expect_recovery(self, plan->stop);
}

/* ---- Sweeping ---- */

static void empty_cache(void) {
    glob_t entries;
    char pattern[PATH_MAX];
    REQUIRE_THAT(getenv("AMBI_CACHE_DIR"));
    snprintf(pattern, sizeof pattern, "%s/*.bin", getenv("AMBI_CACHE_DIR"));
    if (glob(pattern, 0, NULL, &entries) != 0) return;
    for (size_t i = 0; i < entries.gl_pathc; i++) remove(entries.gl_pathv[i]);
    globfree(&entries);
}

/* False if the stop and the release of its scene are over before the nth chance to fail. 0 is a run with no fault. */
static bool fail_once(const sweep *plan, uint64_t nth) {
    snprintf(whereabouts, sizeof whereabouts, "at \"%s\", with number %ju failing\n", plan->stop.name, nth);
    if (plan->has_cold_cache) empty_cache();
    int64_t allocations = live_library_allocations();
    scene self;
    if (!plan->stop.visit) fault_arm(plan->kind, nth);
    ambi_status status = scene_open(&self);
    if (plan->stop.visit) {
        REQUIRE_OK(status);
        fault_arm(plan->kind, nth);
        status = plan->stop.visit(&self);
    }

    if (nth && !fault_is_armed(plan->kind)) {
        check_outcome(plan, &self, status);
    } else {
        REQUIRE_OK(status);
        /* Leaves work for the release to wait for. The failure may come here or there. */
        if (self.buffers[0]) (void)ambi_read_async(self.queue, self.buffers[0], 0, scene_ramp(&self, 1, 0), 1);
    }
    scene_close(&self);
    bool has_struck = !fault_is_armed(plan->kind);
    fault_arm(plan->kind, 0);
    driver_check_leaks();
    REQUIRE_THAT(!nth || live_library_allocations() == allocations);
    return has_struck;
}

static uint64_t run_sweep(sweep plan) {
    uint64_t failures = 0;
    fail_once(&plan, 0);                /* makes what a process keeps, and fills the caches */
    signal(SIGABRT, print_whereabouts); /* after PoCL's compiler has set its own handler */
    for (uint64_t nth = 1; fail_once(&plan, nth); nth += plan.stride) failures++;
    cr_log_info("%s: %ju failures", plan.stop.name, failures);
    return failures;
}

static tour_stop find_stop(const char *name) {
    size_t i = 0;
    while (strcmp(tour[i].name, name) != 0) REQUIRE_THAT(++i < tour_length);
    return tour[i];
}

/* The slow stops repeat a few calls many times, and a prime stride meets each kind. The long run takes them all. */
static void fail_everywhere(fault kind) {
    uint64_t stride = getenv("AMBI_TEST_LONG") ? 1 : 11, failures = 0;

    cr_assert_gt(run_sweep((sweep){kind, {"opening", NULL}, false, 1}), 2);
    for (size_t i = 0; i < tour_length; i++) failures += run_sweep((sweep){kind, tour[i], false, 1});
    cr_assert_gt(failures, 10 * tour_length);
    run_sweep((sweep){kind, find_stop("program variables"), true, 1});
    run_sweep((sweep){kind, {"background transfers", visit_background_transfers}, false, stride});
    if (!driver_is_opencl()) run_sweep((sweep){kind, {"large buffer", visit_large_buffer}, false, stride});

    setenv("AMBI_TRACE", "/dev/null", 1);
    run_sweep((sweep){kind, {"opening", NULL}, false, 1});
    run_sweep((sweep){kind, find_stop("another context"), false, 1});
}

Test(faults, after_an_allocation_fails_the_context_still_works) {
    fail_everywhere(FAULT_ALLOCATION);
}

Test(faults, when_allocations_keep_failing_release_is_safe) {
    fail_everywhere(FAULT_FAMINE);
}

Test(faults, after_a_driver_runs_out_of_memory_the_context_still_works) {
    fail_everywhere(FAULT_CALL);
}

Test(faults, after_a_device_runs_out_of_memory_the_context_still_works) {
    if (driver_is_opencl()) cr_skip_test();
    fail_everywhere(FAULT_FULL);
}

Test(faults, a_loss_is_reported_from_then_on_and_release_is_safe) {
    fail_everywhere(FAULT_LOSS);
}
