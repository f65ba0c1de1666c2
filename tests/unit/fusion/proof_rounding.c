/* No member of a fused kernel shows the driver's compiler where another member's values come from. Only some compilers
 * would round differently if it did, so this looks at the fused module and not at results. */
#include "spirv/module.h"
#include "spirv/pipeline.h"
#include "tests/unit/fusion/proof.h"

#include "chains.spv.h"

#include <criterion/criterion.h>

enum { VISIBLY = 1, OPAQUELY = 2 };

typedef struct {
    spirv_module *fused;
    ir_op user, source;
    unsigned ways; /* in which a `user` takes the value of a `source` */
} search;

static bool is_made_from(const ir_value *value, const ir_value *origin) {
    bool found = value == origin;
    for (uint32_t i = 0; i < value->operand_count; i++) found |= is_made_from(value->operands[i], origin);
    return found;
}

/* Follows a value back through all that leaves its bits as they are. The kernels here have no loops. */
static unsigned find_ways(const ir_value *value, ir_op source, const ir_value *zero, unsigned way) {
    if (value->op == source) return ir_is_zero(value) ? 0 : way;
    if (value->op == SpvOpBitwiseXor)
        return find_ways(value->operands[0], source, zero, is_made_from(value->operands[1], zero) ? OPAQUELY : way);
    unsigned ways = 0;
    for (uint32_t i = 0; (value->op == SpvOpBitcast || value->op == SpvOpPhi) && i < value->operand_count; i++)
        ways |= find_ways(value->operands[i], source, zero, way);
    return ways;
}

static void search_fused(ir_module *ir, void *context) {
    search *self = context;
    ir_load(ir, self->fused, NULL, 0);
    ir_prepare(ir);
    const ir_function *kernel = ir->kernels.items[0]->function;
    const ir_value *zero = kernel->parameters.items[kernel->parameters.count - 1];
    IR_FOR_INSTRUCTIONS(instruction, kernel) {
        if (instruction->op != self->user) continue;
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            self->ways |= find_ways(instruction->operands[i], self->source, zero, VISIBLY);
    }
}

static void expect_opaque(const char *first, const char *second, ir_op source, ir_op user) {
    library chains = library_open(chains_spv, chains_spv_size);
    spirv_bound_arg args[] = {view_at(0, 256), {.value = &(float){1.5f}}};
    spirv_launch launches[] = {library_launch(chains, first, args), library_launch(chains, second, args)};
    spirv_sequence sequence = sequence_of(launches, 2, 64, 1);
    spirv_plan *plan = plan_for(&sequence);
    cr_assert_eq(plan->launch_count, 2);
    search self = {fuse_and_read(plan), user, source, 0};
    with_ir(search_fused, &self);
    cr_expect_eq(self.ways, OPAQUELY, "%s", self.ways ? "the compiler can see the value" : "the value never arrives");
    spirv_module_free(self.fused);
    spirv_plan_free(plan);
    library_close(chains);
}

Test(rounding, a_product_cannot_be_contracted_with_the_next_kernels_sum) {
    expect_opaque("scale", "raise", SpvOpFMul, SpvOpFAdd);
}

Test(rounding, a_function_of_an_earlier_kernels_constant_cannot_be_folded) {
    expect_opaque("set", "sine", SpvOpConstant, IR_STD(Native_sin));
}

Test(rounding, a_function_of_a_loaded_value_cannot_be_shared) {
    expect_opaque("sine", "sine", SpvOpLoad, IR_STD(Native_sin));
}

Test(rounding, a_function_of_the_id_cannot_be_shared) {
    expect_opaque("add_wave", "add_wave", SpvOpConvertUToF, IR_STD(Native_sin));
}
