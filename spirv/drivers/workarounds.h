/* How the pipeline reaches what is particular to a driver. */
#ifndef AMBI_SPIRV_DRIVERS_WORKAROUNDS_H
#define AMBI_SPIRV_DRIVERS_WORKAROUNDS_H

#include "spirv/drivers/teams.h"
#include "spirv/passes/groups/groups.h"
#include "spirv/passes/matrices/matrices.h"
#include "spirv/print/print.h"

typedef struct {
    const c_hooks *hooks;       /* never NULL */
    ir_warp warp;               /* all zeros unless Ambi can build sub-groups on the hardware's own */
    bool exits_free_barriers;   /* a barrier does not wait for a work-item that has left the kernel */
    ir_rewriter *float_atomics; /* for those that the hardware has, with the target as its context; may be NULL */
    const ir_matrix_unit *matrix_unit; /* never NULL */
    const ir_teams *teams;             /* NULL unless the hardware has barriers for parts of a group */
} ir_dialect;

ir_dialect ir_choose_dialect(const spirv_options *options);

/* Those of the target, less any that its compiler would get wrong in this module. */
uint32_t ir_usable_features(const ir_module *module, const spirv_target *target);

/* What spirv_options.fitted_group adds to the build options; it may be "". */
const char *ir_fit_to_group(ir_arena *arena, const spirv_options *options);

/* These run the passes for the target's faults. The second comes after the last simplification, which would undo it. */
void ir_avoid_compiler_faults(ir_module *module, const spirv_options *options);
void ir_avoid_reader_faults(ir_module *module, const spirv_target *target);

#endif
