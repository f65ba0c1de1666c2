/* A footprint is the set of bytes that an access touches in one launch, over all work-items. */
#ifndef AMBI_SPIRV_FUSION_FOOTPRINT_H
#define AMBI_SPIRV_FUSION_FOOTPRINT_H

#include "spirv/fusion/summary.h"

/* Work-items are numbered from 0 along each axis, whatever the range's offset. Addresses and their differences stay
 * far from overflow. */
typedef struct {
    const void *memory; /* NULL if the access never happens */
    spirv_memory_kind kind;
    int64_t low, high; /* every byte is in [low, high) */

    /* If it is linear, the work-items from `first` to `last` may touch `size` bytes at origin + strides . item. */
    bool is_linear;
    int64_t origin, size;
    int64_t strides[3], first[3], last[3];
} footprint;

/* The same bytes, told by the group that touches them. The ids are a work-item's in its group, the group's, and the
 * iterations of two loops around the access. */
enum { FIRST_GROUP_ID = 3, FIRST_LOOP_ID = 6, FOOTPRINT_IDS = 8 };

typedef struct {
    footprint bounds; /* never linear */

    /* If it is linear, it is `size` bytes at origin + strides . ids, for each id from `first` to `last`. */
    bool is_linear;
    int64_t origin, size;
    int64_t strides[FOOTPRINT_IDS], first[FOOTPRINT_IDS], last[FOOTPRINT_IDS];
} group_footprint;

/* ---- evaluate.c ---- */

footprint footprint_of_buffer(const spirv_bound_arg *buffer); /* all that a kernel may touch through it */
footprint fusion_evaluate(const spirv_sequence *sequence, const spirv_launch *launch, const buffer_access *access);
group_footprint fusion_evaluate_by_group(const spirv_ranged_launch *launch, const buffer_access *access);

/* The most iterations that any work-item starts each time it comes to the loop; 0 if that is not known. It goes by
 * the present values, even of arguments that may change. */
uint64_t fusion_count_iterations(const spirv_ranged_launch *launch, const kernel_loop *loop);

/* ---- overlap.c: each is true only where that is proved ---- */

bool footprints_are_disjoint(const footprint *a, const footprint *b);

/* No two windows of `span` bytes overlap, if each axis moves them by its stride so many times. It uses up `steps`. */
bool windows_are_separate(int64_t span, const int64_t strides[3], int64_t steps[3]);

/* Each byte that is in both is touched by one work-item only, the same in both. */
bool footprints_meet_within_items(const footprint *a, const footprint *b);

/* Whether each work-item's own bytes in the two are the same ones, or have none in common. */
bool footprints_coincide(const footprint *a, const footprint *b);
bool footprints_are_apart(const footprint *a, const footprint *b);

#endif
