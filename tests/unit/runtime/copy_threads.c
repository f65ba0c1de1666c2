/* AMBI_COPY_THREADS, on PoCL dressed as a discrete GPU. */
#include "base/os.h"
#include "tests/unit/runtime/support.h"

#include <glob.h>

static size_t count_threads(void) {
    glob_t found;
    cr_assert_eq(glob("/proc/self/task/*", 0, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* How many threads, with the caller's, move a large array to the device and back. */
static size_t threads_used_with(const char *setting) {
    static uint64_t sent[512 * KIB], received[512 * KIB];
    uint64_t random = 1;
    for (size_t i = 0; i < 512 * KIB; i++) sent[i] = next_random(&random);
    use_spy("discrete");
    setenv("AMBI_COPY_THREADS", setting, 1);
    fixture_open();
    ambi_buffer *buffer = new_buffer(AMBI_MEMORY_DEVICE, sizeof sent);
    OK(ambi_read(queue, buffer, 0, received, 4)); /* the driver starts its own */

    size_t before = count_threads();
    OK(ambi_write(queue, buffer, 0, sent, sizeof sent));
    OK(ambi_read(queue, buffer, 0, received, sizeof received));
    cr_assert_eq(memcmp(sent, received, sizeof sent), 0);
    return count_threads() - before + 1;
}

static size_t processors_up_to(size_t limit) {
    return os_processor_count() < limit ? os_processor_count() : limit;
}

TestSuite(copy_threads, .fini = fixture_close);

Test(copy_threads, a_limit_of_one_leaves_the_caller_alone) {
    cr_assert_eq(threads_used_with("1"), 1);
}

Test(copy_threads, a_limit_of_two_allows_a_second) {
    cr_assert_eq(threads_used_with("2"), processors_up_to(2));
}

Test(copy_threads, a_high_limit_is_the_default) {
    cr_assert_eq(threads_used_with("4294967297"), processors_up_to(14));
}

Test(copy_threads, the_default_is_one_for_each_processor) {
    cr_assert_eq(threads_used_with("Auto"), processors_up_to(14));
}
