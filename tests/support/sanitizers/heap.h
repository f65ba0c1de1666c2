/* The bytes that the process has allocated and not freed. Under AddressSanitizer, the C library's count stays at 0. */
#ifndef AMBI_TESTS_SUPPORT_SANITIZERS_HEAP_H
#define AMBI_TESTS_SUPPORT_SANITIZERS_HEAP_H

#include <malloc.h>

size_t __sanitizer_get_current_allocated_bytes(void); /* GCC has no header for it */

static inline size_t heap_in_use(void) {
#ifdef __SANITIZE_ADDRESS__
    return __sanitizer_get_current_allocated_bytes();
#else
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#endif
}

#endif
