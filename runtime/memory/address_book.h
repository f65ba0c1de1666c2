/* What a context knows of addresses: the buffers whose address has been given out, and the allocations that the driver
 * has to be told of before a kernel follows pointers. It stays empty in a program that needs neither. */
#ifndef AMBI_RUNTIME_MEMORY_ADDRESS_BOOK_H
#define AMBI_RUNTIME_MEMORY_ADDRESS_BOOK_H

#include "runtime/core/stream.h"
#include "runtime/memory/range_tree.h"

typedef struct address_book address_book;

ambi_status address_book_create(address_book **created);
void address_book_destroy(address_book *self);

/* ---- Buffers. A node's owner is a root, which takes it out when its last reference goes ---- */

/* `inherited` is the work of the memory's earlier owners. */
void address_book_add_buffer(ambi_context *context, range_node *node, usage inherited);
void address_book_remove_buffer(ambi_context *context, range_node *node);

typedef struct {
    ambi_buffer *root; /* that holds the address, or else ends there, with a reference; or NULL */
    size_t offset;
    bool has_others; /* they end there, or hold it too */
} address_match;

address_match address_book_find(ambi_context *context, uint64_t address);

/* Before a kernel that follows pointers: makes the stream wait for the earlier owners of all those buffers. */
ambi_status address_book_order(stream *runner);

/* ---- Allocations, where the driver needs_allocations_named ---- */

void address_book_add_allocation(ambi_context *context, range_node *node, uint64_t address);

/* Returns the work that the allocation has been named to, which has to be over before it is freed. */
usage address_book_remove_allocation(ambi_context *context, range_node *node);

/* Tells the kernel of them all, unless they are those of `*version`. Its launch is in `indirect_usage` already. */
ambi_status address_book_name_allocations(ambi_context *context, backend_kernel *kernel, uint64_t *version);

#endif
