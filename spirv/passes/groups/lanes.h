/* Builds sub-group operations on a run of `width` consecutive work-items. A lane is a work-item's place in that run. */
#ifndef AMBI_SPIRV_PASSES_GROUPS_LANES_H
#define AMBI_SPIRV_PASSES_GROUPS_LANES_H

#include "spirv/passes/groups/groups.h"

/* A mask has a bit for each lane: 32 bits, or 64 for a width of 64. All other values have 32. */
typedef struct {
    ir_builder *builder;
    const ir_warp *warp; /* NULL if each sub-group is a warp that Ambi emulates */
    ir_value *slots; /* for the reductions and scans of such a warp: a local array with a place for each work-item */
    uint32_t width;
    ir_value *index, *total; /* in the work-group */
    ir_value *id, *count;    /* of sub-groups in the work-group */
    ir_value *lane, *size;   /* in the sub-group */
    ir_value *start;         /* the index of lane 0 */
    ir_value *present;       /* the lanes that exist */
    ir_value *active;        /* the lanes that take part; `present` unless the caller changes it */
    ir_value *first;         /* the sub-group's first lane in its warp */
} ir_lanes;

ir_lanes ir_find_lanes(ir_builder *builder, const ir_warp *warp, uint32_t width);
ir_value *ir_group_total(ir_builder *builder, SpvBuiltIn size); /* the product of a size's three components */

ir_value *ir_add_local_array(ir_module *module, const ir_type *type, uint32_t length);
/* These give a pointer into an array. The first takes its elements to be of another type. */
ir_value *ir_build_slot(ir_builder *builder, const ir_type *type, ir_value *array, ir_value *index);
ir_value *ir_build_element(ir_builder *builder, ir_value *array, ir_value *index);

/* ---- Masks ---- */

const ir_type *ir_mask_type(ir_module *module, uint32_t width);
ir_value *ir_lanes_mask(const ir_lanes *lanes, uint64_t bits, ir_value *from_lane); /* NULL for lane 0 */
ir_value *ir_lanes_below(const ir_lanes *lanes, bool with_own);
ir_value *ir_lanes_has(const ir_lanes *lanes, ir_value *mask, ir_value *lane);
ir_value *ir_lanes_without(const ir_lanes *lanes, ir_value *mask, ir_value *others);
ir_value *ir_lanes_without_lowest(const ir_lanes *lanes, ir_value *mask);
ir_value *ir_lanes_lowest(const ir_lanes *lanes, ir_value *mask); /* this and the next give -1 for an empty mask */
ir_value *ir_lanes_highest(const ir_lanes *lanes, ir_value *mask);

/* ---- Operations of the active lanes ---- */

ir_value *ir_lanes_here(const ir_lanes *lanes); /* the mask of those that have come this way together */
ir_value *ir_lanes_ballot(const ir_lanes *lanes, ir_value *predicate);
ir_value *ir_lanes_remaining(const ir_lanes *lanes); /* waits for them, and leaves out those that have returned */
ir_value *ir_lanes_shuffle(const ir_lanes *lanes, ir_value *value, ir_value *from_lane);
void ir_lanes_synchronize(const ir_lanes *lanes);

/* ---- combine.c ---- */

/* A reduction or a scan, by the group instruction `op`, over the active lanes of each cluster. Except for a scan on the
 * hardware's warp, it adds blocks and variables. */
ir_value *ir_lanes_combine(const ir_lanes *lanes, ir_op op, SpvGroupOperation how, uint32_t cluster, ir_value *value);

/* What a group instruction does to two values, and the value that changes nothing. */
ir_value *ir_build_combination(ir_builder *builder, ir_op op, ir_value *left, ir_value *right);
ir_value *ir_identity_of(ir_module *module, ir_op op, const ir_type *type);

/* ---- warps.c ---- */

/* Writes an operation on warps that came from the module in terms that its warp has. NULL if it needs no change. */
ir_value *ir_lanes_expand(ir_lanes *lanes, ir_value *operation);

#endif
