/* Small things that every part of the simulator uses. */
#ifndef AMBI_SIM_SUPPORT_H
#define AMBI_SIM_SUPPORT_H

#include "breach.h"

#include <level_zero/ze_ddi.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

/* Fills new memory. As a float or a double it is a huge negative number, and as an address it cannot be mapped. */
enum { POISON = 0xDB };

/* Defines the function by which the loader asks for one table of entry points, `pDdiTable`. Any version will do. */
#define DEFINE_TABLE(name, type, ...)                                                                                  \
    ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t version, type *pDdiTable) {                                \
        (void)version;                                                                                                 \
        *pDdiTable = (type){__VA_ARGS__};                                                                              \
        return ZE_RESULT_SUCCESS;                                                                                      \
    }

static inline void *checked(void *memory) {
    if (!memory) give_up("out of memory");
    return memory;
}

static inline void *allocate_zeroed(size_t size) {
    return checked(calloc(1, size ? size : 1));
}

static inline void *duplicate(const void *bytes, size_t size) {
    return memcpy(allocate_zeroed(size), bytes, size);
}

/* Makes room for one more element in an array that only this function has ever sized. */
static inline void *grow(void *array, size_t count, size_t element_size) {
    enum { FIRST_CAPACITY = 4 };
    if (array && (count < FIRST_CAPACITY || (count & (count - 1)) != 0)) return array;
    return checked(realloc(array, (count < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * count) * element_size));
}

static inline bool is_power_of_two(size_t value) {
    return value != 0 && (value & (value - 1)) == 0;
}

static inline uint64_t now_in_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t nanoseconds) {
    return (struct timespec){(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                             (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
}

/* Level Zero's way to list things: a count of 0 asks how many there are. Returns how many the caller is to write. */
static inline uint32_t settle_count(uint32_t *count, uint32_t available, const void *items) {
    bool only_asks = *count == 0 || !items;
    if (only_asks || *count > available) *count = available;
    return only_asks ? 0 : *count;
}

/* The same for bytes. The specification promises no truncation, so the caller's buffer must hold them all. */
static inline ze_result_t copy_out(const void *bytes, size_t available, size_t *size, void *destination) {
    REQUIRE(!destination || *size >= available, RULE_ARGUMENT, "room for %zu of %zu bytes", *size, available);
    if (destination) memcpy(destination, bytes, available);
    *size = available;
    return ZE_RESULT_SUCCESS;
}

#endif
