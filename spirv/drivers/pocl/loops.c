/* Across a barrier, PoCL keeps one copy of a loop's variable for the whole group if that starts and steps alike
 * everywhere, even where work-items leave the loop on different iterations. */
#include "spirv/drivers/loop_variables.h"
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/drivers/uniform.h"

typedef struct {
    const ir_block *header;
    uint32_t affected;
} question;

/* The loop in question, or an earlier one that all work-items leave together. */
static bool iterates_together(const ir_block *header, const void *context) {
    const question *asked = context;
    return header->index <= asked->header->index && header->mark != asked->affected;
}

/* Loops that all work-items leave together are left alone, because PoCL can run their iterations for the whole group at
 * once. */
static bool may_end_unevenly(const ir_block *header, const ir_loop *loop, uint32_t affected) {
    const ir_function *function = header->function;
    if (function->is_kernel && !(function->uses & IR_USES_GROUPS)) return false;
    if (!loop->only_exit) return true;
    return !ir_is_surely_uniform(function, loop->only_exit->operands[0], iterates_together,
                                 &(question){header, affected});
}

/* The top bit of the local id. */
ir_value *pocl_build_opaque_zero(ir_builder *builder) {
    const ir_type *word = ir_int_type(builder->module, 32);
    ir_value *id = ir_build_built_in(builder, SpvBuiltInLocalInvocationId, ir_null(builder->module, word));
    return ir_build_with_constant(builder, SpvOpShiftRightLogical, ir_build_resize(builder, word, id, false), 31);
}

void pocl_unshare_loop_variables(ir_module *module) {
    static const ir_sharing_fault fault = {.affects = may_end_unevenly, .build_zero = pocl_build_opaque_zero};
    if (ir_module_uses(module) & IR_USES_GROUPS) ir_unshare_loop_variables(module, &fault);
}
