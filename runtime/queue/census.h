/* How an open graph uses each of its buffers, to find the temporaries among them.
 *
 * A temporary is a buffer whose contents matter to nobody before its first use in a replay, or after its last: only the
 * graph refers to it, nothing else has touched it, and every byte that a command may read is certain to have been
 * written by an earlier one. It gives its memory back soon after its release, so that a recording never holds them all,
 * and graph/temporaries.c finds it a place. */
#ifndef AMBI_RUNTIME_QUEUE_CENSUS_H
#define AMBI_RUNTIME_QUEUE_CENSUS_H

#include "runtime/queue/overwritten.h"

/* A command's level is the length of the longest chain of commands that ends in it, each of which must follow the one
 * before because of a buffer. */
typedef struct {
    size_t command, level;
} census_moment;

typedef struct census_entry {
    range_node node; /* by the address of the buffer */
    ambi_buffer *buffer;
    unsigned references;            /* to the buffer: the commands', and those of the views in the census */
    struct census_entry *next_view; /* from a root, through its views */

    /* Only for a root. */
    struct census_entry *next;           /* in the order of first use */
    struct census_entry *next_candidate; /* while it may yet turn out to be a temporary */
    bool is_lasting, is_temporary;
    census_moment first, last; /* the latter has the highest level of any use */
    size_t written_level;
    spirv_span overwritten; /* by the commands so far; of several such spans, the longest */
} census_entry;

typedef struct buffer_census {
    range_node *entries;
    census_entry *first_root, *last_root, *candidates;
    size_t temporaries;
    size_t candidate_bytes, new_bytes; /* at the last sweep, and since */
    census_moment last_indirect;       /* of the kernels that follow pointers */
} buffer_census;

/* Counts the graph's commands from number `first` on. If they come from another graph, their buffers are lasting. So is
 * a buffer whose use could not be counted for want of memory. */
void census_count(ambi_graph *graph, size_t first, bool are_copies);

/* Finds the candidates that have become temporaries, and frees their memory. */
void census_sweep(buffer_census *self);

void census_destroy(buffer_census *self);

#endif
