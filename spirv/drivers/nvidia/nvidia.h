/* NVIDIA's OpenCL C (NVVM 7.0.1, in driver 580): its warps, its hooks for the printer, and cures for its faults. */
#ifndef AMBI_SPIRV_DRIVERS_NVIDIA_NVIDIA_H
#define AMBI_SPIRV_DRIVERS_NVIDIA_NVIDIA_H

#include "spirv/drivers/teams.h"
#include "spirv/passes/groups/groups.h"
#include "spirv/passes/matrices/matrices.h"
#include "spirv/print/print.h"

ir_warp nvidia_warp(const spirv_target *target);
extern const ir_teams nvidia_teams;
extern const c_hooks nvidia_hooks;
extern const ir_matrix_unit nvidia_tensor_cores;

/* arithmetic.c */
ir_rewriter nvidia_divide_by_component, nvidia_saturate_by_minimum, nvidia_shift_byte_out, nvidia_negate_in_32_bits;
void nvidia_round_products(ir_module *module);

/* atomics.c */
ir_rewriter nvidia_add_atomically;

/* locals.c */
void nvidia_enlarge_local_memory(ir_module *module, const spirv_options *options);

/* loops.c */
void nvidia_hint_unrolling(ir_module *module);
void nvidia_unshare_loop_variables(ir_module *module);

/* registers.c. A build option, and a space. */
const char *nvidia_fit_registers(ir_arena *arena, uint32_t group_size);

/* tiles.c */
void nvidia_align_tiles(ir_module *module);

#endif
