/* A process lists its devices once, so each failure there needs a process of its own. */
#include "tests/stress/faults/fault.h"
#include "tests/support/tour/scene.h"

#include <criterion/criterion.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STRUCK = 10, SPARED };

/* A device that was not fully described is never offered. */
static int list_devices(fault kind, uint64_t nth) {
    uint32_t count;
    fault_arm(kind, nth);
    ambi_status status = ambi_device_count(AMBI_BACKEND_DEFAULT, &count);
    if (fault_is_armed(kind)) return status == AMBI_OK ? SPARED : 1;
    /* Drivers that cannot start say that they are out of memory, and they are passed over. */
    if (kind == FAULT_CALL && status == AMBI_ERROR_NO_DEVICE) return STRUCK;
    REQUIRE_THAT(status == AMBI_ERROR_OUT_OF_HOST_MEMORY);
    REQUIRE_OK(ambi_device_count(AMBI_BACKEND_DEFAULT, &count));
    return STRUCK;
}

static void fail_listing(fault kind) {
    uint64_t nth = 0;
    int ending;
    do {
        nth++;
        pid_t child = fork();
        if (child == 0) _exit(list_devices(kind, nth));
        cr_assert(waitpid(child, &ending, 0) == child && WIFEXITED(ending), "number %ju failed", nth);
    } while (WEXITSTATUS(ending) == STRUCK);
    cr_assert_eq(WEXITSTATUS(ending), SPARED);
    cr_assert_gt(nth, 2);
}

Test(listing, an_allocation_may_fail) {
    fail_listing(FAULT_ALLOCATION);
}

Test(listing, a_query_may_fail) {
    fail_listing(FAULT_CALL);
}
