/* Builds sub-group operations on a run of `width` consecutive work-items. A lane is a work-item's place in that run. A
 * width above 1 needs a warp; with a width of 1, each work-item is a sub-group, and needs nothing from the target. */
#ifndef AMBI_SPIRV_PASSES_LOWER_LANES_H
#define AMBI_SPIRV_PASSES_LOWER_LANES_H

#include "spirv/ir/builder.h"

/* The hardware's own group of work-items, where a dialect can reach it. Masks have a bit for each lane. */
typedef struct {
    uint32_t size;        /* at most 32 */
    ir_intrinsic active;  /* gives the mask of the lanes that are here */
    ir_intrinsic shuffle; /* mask, value, source lane */
    ir_intrinsic ballot;  /* mask, vote */
    ir_intrinsic barrier; /* mask */
} ir_warp;

/* All values are 32-bit integers. Bit 0 of a mask is the sub-group's first work-item. */
typedef struct {
    ir_builder *builder;
    const ir_warp *warp;
    uint32_t width;
    ir_value *index, *total; /* in the work-group */
    ir_value *id, *count;    /* of sub-groups in the work-group */
    ir_value *lane, *size;   /* in the sub-group */
    ir_value *present;       /* the lanes that exist */
    ir_value *active;        /* the lanes that take part: all that are present, unless `is_uniform` is false */
    ir_value *first;         /* the sub-group's first lane in its warp */
    bool is_uniform;
} ir_lanes;

ir_lanes ir_find_lanes(ir_builder *builder, const ir_warp *warp, uint32_t width, bool is_uniform);
ir_value *ir_group_total(ir_builder *builder, SpvBuiltIn size); /* the product of a size's three components */

ir_value *ir_lanes_below(const ir_lanes *lanes, bool with_own); /* a mask */
ir_value *ir_lanes_highest(const ir_lanes *lanes, ir_value *mask);
ir_value *ir_lanes_ballot(const ir_lanes *lanes, ir_value *predicate);
ir_value *ir_lanes_shuffle(const ir_lanes *lanes, ir_value *value, ir_value *from_lane);
void ir_lanes_synchronize(const ir_lanes *lanes);

/* A reduction or a scan, by the group instruction `op`, over the active lanes of each cluster. */
ir_value *ir_lanes_combine(const ir_lanes *lanes, ir_op op, SpvGroupOperation how, uint32_t cluster, ir_value *value);

/* What a group instruction does to two values, and the value that changes nothing. */
ir_value *ir_build_combination(ir_builder *builder, ir_op op, ir_value *left, ir_value *right);
ir_value *ir_identity_of(ir_module *module, ir_op op, const ir_type *type);

#endif
