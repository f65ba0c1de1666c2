/* Finds the bytes that buffers have in common although their handles and addresses differ: a file that is mapped twice,
 * or adopted memory that is part of other memory. */
#ifndef AMBI_RUNTIME_MEMORY_ALIAS_H
#define AMBI_RUNTIME_MEMORY_ALIAS_H

#include "runtime/memory/buffer.h"

/* For a root that is the caller's host memory, in place. The system is asked once. */
os_pages alias_find_pages(ambi_buffer *root);

typedef enum { OVERLAP_NONE, OVERLAP_EXACT, OVERLAP_PARTIAL } overlap;

overlap overlap_of_bytes(byte_range a, byte_range b);

/* Compares the first `a_size` bytes of `a` with the first `b_size` of `b`. */
overlap overlap_of_buffers(const ambi_buffer *a, size_t a_size, const ambi_buffer *b, size_t b_size);

#endif
