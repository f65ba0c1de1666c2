/* The control interface, and the check for leaks at exit. */
#include "failure.h"
#include "list.h"
#include "object.h"
#include "settings.h"

static bool test_allows_leaks;

static void fail(ambi_sim_failure failure, uint64_t nth) {
    lock_simulator();
    failure_arm(failure, nth);
    unlock_simulator();
}

static bool is_armed(void) {
    lock_simulator();
    bool armed = failure_is_armed();
    unlock_simulator();
    return armed;
}

static ambi_sim_counts read_counts(void) {
    lock_simulator();
    ambi_sim_counts copy = counts;
    unlock_simulator();
    return copy;
}

static uint64_t appends_to(const void *handle) {
    lock_simulator();
    uint64_t appends = ((const sim_list *)object_find(AMBI_SIM_LIST, handle))->appends;
    unlock_simulator();
    return appends;
}

static void check_leaks(void) {
    lock_simulator();
    object_require_none_live();
    unlock_simulator();
}

static void allow_leaks(void) {
    lock_simulator();
    test_allows_leaks = true;
    unlock_simulator();
}

/* The library is never unloaded, so this runs at exit, after the program's atexit handlers. */
__attribute__((destructor)) static void check_leaks_at_exit(void) {
    if (!is_forked_child() && !settings.allows_leaks && !test_allows_leaks) check_leaks();
}

__attribute__((visibility("default"))) const ambi_sim_controls ambi_sim_control = {
    .fail = fail,
    .is_armed = is_armed,
    .interrupt = call_interrupt,
    .counts = read_counts,
    .appends_to = appends_to,
    .check_leaks = check_leaks,
    .allow_leaks = allow_leaks,
};
