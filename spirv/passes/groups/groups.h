/* Passes that provide sub-groups and the functions of groups. Sub-group instructions first become the IR's few
 * operations on warps. Those then go to the hardware's own warps, or through local memory. */
#ifndef AMBI_SPIRV_PASSES_GROUPS_GROUPS_H
#define AMBI_SPIRV_PASSES_GROUPS_GROUPS_H

#include "spirv/passes/opt/opt.h"

enum { IR_WARP_SIZE = 32, IR_LARGEST_SUB_GROUP = 64 };

/* The hardware's own groups of IR_WARP_SIZE work-items. */
typedef struct {
    ir_rewriter *lower; /* of the operations on warps */
    /* Its lanes wait for those that a mask names, wherever they are, and a barrier for none that has returned. Others
     * keep all lanes in step. */
    bool has_free_lanes;
    bool has_shuffle_modes, has_match, has_reductions; /* what it lacks is made of plain shuffles and ballots */
} ir_warp;

/* What these passes know of a device. */
typedef struct {
    const spirv_options *options;
    ir_warp warp; /* of the dialect; without `lower` if that has none */
} ir_group_target;

/* While a module is prepared. The first takes one instruction, and gives its replacement or NULL. */
ir_value *ir_expand_group_instruction(ir_builder *builder, ir_value *instruction);
void ir_require_warps(ir_module *module);

/* In this order. The last comes once it is known which memory is local, and where work-items can leave a kernel. */
void ir_choose_sub_groups(ir_module *module, const ir_group_target *target);
void ir_provide_copies(ir_module *module, const ir_group_target *target); /* asynchronous ones */
void ir_provide_sub_groups(ir_module *module, const ir_group_target *target);
void ir_provide_work_group_functions(ir_module *module, const ir_group_target *target);
void ir_provide_warps(ir_module *module, const ir_group_target *target);

/* ---- Between these passes ---- */

/* The dialect's warp, or else one made of the driver's sub-groups, or else NULL. */
const ir_warp *ir_find_warp(const ir_group_target *target);

/* Whether it has all these uses, with that size unless the size is 0. */
bool ir_driver_has_sub_groups(const spirv_options *options, ir_uses uses, uint32_t size);

/* The most work-items that a group of the kernel can have, rounded up to whole sub-groups of any size. */
uint32_t ir_group_capacity(const ir_kernel *kernel, const spirv_target *target);

/* Inlines the callees that have any of these uses, or refuses the kernel. */
void ir_flatten_kernel(ir_function *kernel, ir_uses uses, uint32_t *budget);

/* A collective of Booleans, as the instruction `op` on integers. */
ir_value *ir_build_on_integers(ir_builder *builder, const ir_value *collective, ir_op op);

void ir_emulate_warps(ir_function *kernel, uint32_t capacity);

#endif
