/* Exit, also from a signal handler, dlclose() and fork() with work still queued. */
#include "tests/unit/runtime/support.h"

static void check_endings(void) {
    static const char *const endings[] = {
        "pending",     "early-atexit",  "late-atexit",   "dlclose",          "wrapped",      "fork",
        "signal-main", "signal-thread", "signal-asleep", "callback-pending", "callback-exit"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        cr_assert_str_eq(output_of(0, "timeout 50 '" ENDING "' '" LIBRARY "' '" KERNELS "' %s", endings[i]), "");
}

Test(process, ends_cleanly_on_opencl) {
    use_spy("mortal");
    check_endings();
}

Test(process, ends_after_a_signal_in_the_first_call_of_a_thread) {
    use_spy("mortal,stopped");
    cr_assert_str_eq(output_of(0, "timeout 50 '" ENDING "' '" LIBRARY "' '" KERNELS "' signal-thread"), "");
}

Test(process, an_exit_handler_gets_the_changes_to_a_copy_of_wrapped_memory) {
    use_spy("mortal,discrete");
    cr_assert_str_eq(output_of(0, "timeout 50 '" ENDING "' '" LIBRARY "' '" KERNELS "' wrapped"), "");
}

/* PoCL's threads are then still inside LLVM when main() returns. */
Test(process, ends_cleanly_while_the_driver_compiles) {
    cr_assert_str_eq(output_of(0, "POCL_KERNEL_CACHE=0 '" ENDING "' '" LIBRARY "' '" KERNELS "' pending"), "");
}

/* LLVM's exit handlers free memory. */
Test(process, ends_after_a_signal_in_the_middle_of_malloc) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("the sanitizer has a heap of its own");
#endif
    cr_assert_str_eq(output_of(0, "timeout 50 '" ENDING "' '" LIBRARY "' '" KERNELS "' locked-heap"), "");
}

Test(process, ends_cleanly_on_level_zero) {
    use_simulator();
    setenv("AMBI_SIM_LEAKS", "allow", 1);
    check_endings();
}
