/* Makes a flat copy of a kernel: one function with no calls, and with its variables turned into values where possible.
 * Summarising and fusing each make their own copy, and must find the same accesses in it. */
#include "spirv/fusion/summary.h"
#include "spirv/ir/clone.h"
#include "spirv/passes/opt/opt.h"

enum { MAX_ROUNDS = 8 }; /* each follows pointers through one more struct */

/* Three components are left alone: as a type, they take the room of four. */
static ir_value *make_vector_access_plain(ir_builder *builder, ir_value *access, void *context) {
    (void)context;
    if (access->op != IR_STD(Vloadn) && access->op != IR_STD(Vstoren)) return NULL;
    ir_value *stored = access->op == IR_STD(Vstoren) ? access->operands[0] : NULL;
    const ir_type *type = stored ? stored->type : access->type;
    if (ir_components(type) == 3) return NULL;

    ir_value *const *place = access->operands + access->operand_count - 2;
    ir_value *index = ir_build_resize(builder, ir_size_type(builder->module), place[0], false);
    ir_value *first = ir_build_pointer_to(builder, type, place[1]);
    ir_value *pointer = IR_BUILD(builder, SpvOpInBoundsPtrAccessChain, first->type, first, index);
    ir_value *plain = stored ? ir_build_store(builder, pointer, stored) : ir_build_load(builder, pointer);
    plain->alignment = ir_scalar_of(type)->alignment;
    return plain;
}

/* The only target that leads anywhere, or NULL. */
static ir_block *find_only_target(const ir_value *branch) {
    ir_block *found = NULL;
    for (uint32_t i = 0; i < branch->target_count; i++) {
        if (branch->targets[i]->first->op == SpvOpUnreachable) continue;
        if (found && found != branch->targets[i]) return NULL;
        found = branch->targets[i];
    }
    return found;
}

/* Where a `return` leaves the scope of a variable, clang ends the scope with a switch that often has one way to go. */
static void straighten_switches(ir_function *flat) {
    for (uint32_t b = 0; b < flat->blocks.count; b++) {
        ir_value *branch = flat->blocks.items[b]->last;
        ir_block *target = branch->op == SpvOpSwitch ? find_only_target(branch) : NULL;
        if (!target) continue;
        ir_builder builder = ir_before(branch);
        ir_build_branch(&builder, target);
        ir_remove(branch);
    }
    ir_order_blocks(flat);
}

ir_function *fusion_flatten(const ir_kernel *kernel) {
    uint32_t own = ir_count_instructions(kernel->function);
    if (own > FUSION_MAX_KERNEL_INSTRUCTIONS) return NULL;
    ir_function *flat = ir_clone_function(kernel->function);
    if (!ir_inline_calls(flat, FUSION_MAX_KERNEL_INSTRUCTIONS - own)) return NULL;
    ir_rewrite_function(flat, ir_drop_assumption, NULL);
    straighten_switches(flat);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        ir_simplify(flat);
        ir_promote_variables(flat);
        if (!fusion_forward_values(flat)) break;
    }
    ir_rewrite_function(flat, make_vector_access_plain, NULL);
    ir_simplify(flat);
    return flat;
}
