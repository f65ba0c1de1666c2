/* The two halves of the way from a reader to a writer. Each pass takes a checked module and leaves one. */
#ifndef AMBI_SPIRV_PIPELINE_H
#define AMBI_SPIRV_PIPELINE_H

#include "spirv/passes/opt/opt.h"

/* From what the reader or a builder made to the form that reflection and all other passes expect. */
void ir_prepare(ir_module *module);

/* From there to what the options' format and target can express. What the result points to is in the module's
 * `results`. */
spirv_output ir_emit(ir_module *module, const spirv_options *options);

/* Only those of its passes that provide sub-groups and the functions of groups. */
void ir_provide_groups(ir_module *module, const spirv_options *options);

#endif
