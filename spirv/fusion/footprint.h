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

/* ---- evaluate.c ---- */

footprint fusion_evaluate(const spirv_sequence *sequence, const spirv_launch *launch, const buffer_access *access);

/* ---- overlap.c: each is true only where that is proved ---- */

bool footprints_are_disjoint(const footprint *a, const footprint *b);

/* Each byte that is in both is touched by one work-item only, the same in both. */
bool footprints_meet_within_items(const footprint *a, const footprint *b);

/* Whether each work-item's own bytes in the two are the same ones, or have none in common. */
bool footprints_coincide(const footprint *a, const footprint *b);
bool footprints_are_apart(const footprint *a, const footprint *b);

#endif
