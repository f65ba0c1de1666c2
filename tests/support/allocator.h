/* Stands between libambi.a and the C library's allocator. It sees the test's own calls too, but no driver's. */
#ifndef AMBI_TESTS_SUPPORT_ALLOCATOR_H
#define AMBI_TESTS_SUPPORT_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

/* Those that have been asked for, and those that have not been freed. */
uint64_t library_allocations(void);
int64_t live_library_allocations(void);

/* The nth from now fails, or if it `lasts`, every one from then on. 0 means none. */
void fail_library_allocation(uint64_t nth, bool lasts);
bool allocation_failure_is_pending(void);

#endif
