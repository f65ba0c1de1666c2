/* Builds instructions, and rewrites functions one instruction at a time. */
#ifndef AMBI_SPIRV_IR_BUILDER_H
#define AMBI_SPIRV_IR_BUILDER_H

#include "spirv/ir/ir.h"

typedef struct {
    ir_module *module;
    ir_block *block;
    ir_value *before; /* NULL: at the end of the block */
} ir_builder;

ir_builder ir_at_end(ir_block *block);
ir_builder ir_before(ir_value *instruction);

/* A NULL type is void. */
ir_value *ir_build(ir_builder *builder, ir_op op, const ir_type *type, uint32_t count, ir_value *const *operands);
#define IR_BUILD(builder, op, type, ...)                                                                               \
    ir_build(builder, op, type, sizeof((ir_value *[]){__VA_ARGS__}) / sizeof(ir_value *), (ir_value *[]){__VA_ARGS__})

ir_value *ir_build_copy(ir_builder *builder, const ir_value *instruction);
ir_value *ir_build_binary(ir_builder *builder, ir_op op, ir_value *left, ir_value *right); /* of the left's type */
ir_value *ir_build_with_constant(ir_builder *builder, ir_op op, ir_value *left, uint64_t right);
ir_value *ir_build_compare(ir_builder *builder, ir_op op, ir_value *left, ir_value *right);
ir_value *ir_build_select(ir_builder *builder, ir_value *condition, ir_value *if_true, ir_value *if_false);
ir_value *ir_build_extract(ir_builder *builder, ir_value *composite, uint64_t index);
ir_value *ir_build_insert(ir_builder *builder, ir_value *composite, uint64_t index, ir_value *part);
ir_value *ir_build_load(ir_builder *builder, ir_value *pointer);
ir_value *ir_build_store(ir_builder *builder, ir_value *pointer, ir_value *value);
ir_value *ir_build_call(ir_builder *builder, ir_function *callee, ir_value *const *arguments);
ir_value *ir_build_intrinsic(ir_builder *builder, const ir_intrinsic *intrinsic, const ir_type *type, uint32_t count,
                             ir_value *const *operands);

enum {
    IR_FULL_FENCE = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask |
                    SpvMemorySemanticsCrossWorkgroupMemoryMask
};
void ir_build_barrier(ir_builder *builder, uint32_t semantics); /* of the whole work-group */

/* These take a scalar for a vector of one component, so that one loop serves both. */
ir_value *ir_build_component(ir_builder *builder, ir_value *whole, uint32_t index);
ir_value *ir_build_vector(ir_builder *builder, const ir_type *type, ir_value *const *components);

/* What an OpCompositeConstruct gives, made by inserting its parts into `whole` one at a time. */
ir_value *ir_build_by_inserting(ir_builder *builder, const ir_value *construct, ir_value *whole);
/* Applies an integer operation to the bits of each of a number's components, and to a scalar integer. */
ir_value *ir_build_on_bits(ir_builder *builder, ir_op op, ir_value *number, ir_value *integer);

/* `index` is NULL for a scalar built-in. */
ir_value *ir_build_built_in(ir_builder *builder, SpvBuiltIn built_in, ir_value *index);

/* These give back the value itself where it already has the type. */
ir_value *ir_build_bitcast(ir_builder *builder, const ir_type *type, ir_value *value);
ir_value *ir_build_resize(ir_builder *builder, const ir_type *type, ir_value *integer, bool is_signed);
ir_value *ir_build_splat(ir_builder *builder, const ir_type *type, ir_value *scalar);
ir_value *ir_build_pointer_to(ir_builder *builder, const ir_type *pointee, ir_value *pointer); /* in the same space */

/* A pointer to `pointee` that lies `bytes` after `pointer`. */
ir_value *ir_build_offset(ir_builder *builder, const ir_type *pointee, ir_value *pointer, ir_value *bytes);

/* Call ir_order_blocks() once a function's branches are all there. */
ir_value *ir_build_branch(ir_builder *builder, ir_block *target);
ir_value *ir_build_branch_if(ir_builder *builder, ir_value *condition, ir_block *if_true, ir_block *if_false);
/* The first of `count` targets is the default, and `cases` has a number for each of the others. */
ir_value *ir_build_switch(ir_builder *builder, ir_value *selector, uint32_t count, ir_block *const *targets,
                          uint64_t *cases);
/* Moves the builder into a new block that runs if the condition holds, and returns the new block for the other case. */
ir_block *ir_begin_if(ir_builder *builder, ir_value *condition);
void ir_continue_in(ir_builder *builder, ir_block *block); /* branches there, and moves the builder there */
/* Moves the builder into a loop, and gives its counter, which starts at 0. */
ir_value *ir_begin_loop(ir_builder *builder, const ir_type *type);
void ir_end_loop(ir_builder *builder, ir_value *counter,
                 ir_block *next); /* moves the builder there, unless it is NULL */
void ir_build_store_if(ir_builder *builder, ir_value *condition, ir_value *pointer, ir_value *value);

/* Lets a builder that stands before an instruction add blocks. Closing the gap takes it back to that instruction. */
ir_block *ir_open_gap(ir_builder *builder);
void ir_close_gap(ir_builder *builder, ir_block *rest);

/* `for (value = start; value != end; value = next)`, whose body is what is built between the two calls. */
typedef struct {
    ir_value *value;
    ir_block *after;
} ir_for;
ir_for ir_begin_for(ir_builder *builder, ir_value *start, ir_value *end);
void ir_end_for(ir_builder *builder, ir_for loop, ir_value *next);                  /* NULL to count up */
ir_for ir_begin_while_below(ir_builder *builder, ir_value *start, ir_value *limit); /* the same, with an unsigned < */

ir_value *ir_build_return(ir_builder *builder, ir_value *value); /* NULL or a void value: nothing */
ir_value *ir_build_phi(ir_builder *builder, uint32_t count, ir_value *const *values, ir_block *const *from);

ir_value *ir_build_string_length(ir_builder *builder, ir_value *text, uint64_t most); /* a loop */

/* One that has no place in the source. */
void ir_build_kernel_fault(ir_builder *builder, spirv_kernel_fault_kind kind, const char *subject);

/* Gets each instruction, with current operands and a builder just before it; what it builds is not visited. It returns
 * what replaces the instruction, or NULL to leave it; it may also remove the instruction. If it replaces any other
 * value, call ir_update_function() afterwards. */
typedef ir_value *ir_rewriter(ir_builder *builder, ir_value *instruction, void *context);
void ir_rewrite_function(ir_function *function, ir_rewriter *rewriter, void *context);
void ir_rewrite(ir_module *module, ir_rewriter *rewriter, void *context); /* not the functions that it adds */

#endif
