/* For tests of limits: whatever runs away ends the test's process, and takes nothing else with it. */
#ifndef AMBI_TESTS_UNIT_SPIRV_PURE_CAPS_H
#define AMBI_TESTS_UNIT_SPIRV_PURE_CAPS_H

#include <criterion/criterion.h>
#include <sys/resource.h>

/* A sanitizer reserves terabytes of addresses, and its frames are larger. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAPS_MEMORY false
#else
#define CAPS_MEMORY true
#endif

static inline void cap(int resource, rlim_t most) {
    cr_assert_eq(setrlimit(resource, &(struct rlimit){most, most}), 0);
}

static inline void cap_resources(void) {
    cap(RLIMIT_CPU, 30);
    if (CAPS_MEMORY) cap(RLIMIT_DATA, (rlim_t)1 << 30);
    if (CAPS_MEMORY) cap(RLIMIT_STACK, 512 << 10);
}

#endif
