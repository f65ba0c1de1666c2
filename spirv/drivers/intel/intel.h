/* What Intel's compilers need: that for its GPUs (IGC 1.0.12504), which crashes on some valid SPIR-V or cannot link it,
 * and that of its CPU runtime. */
#ifndef AMBI_SPIRV_DRIVERS_INTEL_INTEL_H
#define AMBI_SPIRV_DRIVERS_INTEL_INTEL_H

#include "spirv/passes/matrices/matrices.h"

/* matrices.c */
extern const ir_matrix_unit intel_matrix_engines;

/* instructions.c */
ir_rewriter intel_construct_by_inserting, intel_index_by_steps, intel_split_logic, intel_split_collective,
    intel_query_byte_pointer, intel_give_copy_size;

/* edges.c */
void intel_join_parallel_edges(ir_module *module);

/* library.c */
ir_rewriter intel_mend_half_fraction, intel_shuffle_bits;

/* vectoriser.c */
void intel_keep_from_vectoriser(ir_module *module);

#endif
