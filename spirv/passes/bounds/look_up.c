/* Finds the object at an address: among those that the work-item has listed, and the context's buffers.
 *
 * An address may lie in several listed objects, or end one and start the next. Then all of them count as one. */
#include "spirv/passes/bounds/bounds.h"
#include "spirv/passes/generic/generic.h"

/* What the search through the listed objects has found: the span of those that the address is in or ends, ... */
enum {
    LOW,
    HIGH,
    ORIGIN,
    IS_INSIDE,     /* whether it is in one, and does not only end it */
    BUFFER_ORIGIN, /* and the one that is all of the buffer at the address */
    FINDING_COUNT
};

typedef struct {
    ir_value *start, *size, *origin, *is_shared;
} region;

static ir_value *object_part(ir_builder *builder, const ir_checker *self, ir_value *slot, uint32_t part) {
    const ir_type *pointer = ir_pointer_type(self->module, SpvStorageClassFunction, slot->type);
    return IR_BUILD(builder, SpvOpInBoundsAccessChain, pointer, self->objects, slot, ir_number(self->module, part));
}

static ir_value *is_set(ir_builder *builder, ir_value *number) {
    return ir_build_compare(builder, SpvOpINotEqual, number, ir_null(builder->module, number->type));
}

static ir_value *both(ir_builder *builder, ir_value *a, ir_value *b) {
    return ir_build_binary(builder, SpvOpLogicalAnd, a, b);
}

/* ---- The two searches ---- */

static ir_value *load_field(ir_builder *builder, ir_value *table, ir_value *row, size_t offset) {
    ir_value *bytes = ir_build_with_constant(builder, SpvOpIMul, row, sizeof(spirv_region));
    bytes = ir_build_with_constant(builder, SpvOpIAdd, bytes, offset);
    return ir_build_load(builder, ir_build_offset(builder, row->type, table, bytes));
}

#define LOAD_FIELD(row, field) load_field(builder, table, row, offsetof(spirv_region, field))

/* Outside global memory it gives a region that allows everything. */
static region find_region(ir_builder *builder, ir_value *address, ir_value *is_global) {
    ir_module *module = builder->module;
    ir_value *table = ir_hidden_value(module, (spirv_parameter){SPIRV_PARAMETER_REGIONS, 0});
    ir_value *zero = ir_number(module, 0), *one = ir_number(module, 1);
    ir_value *found = ir_add_variable(builder->block->function, zero->type);
    ir_build_store(builder, found, one);
    ir_for left = ir_begin_for(builder, LOAD_FIELD(zero, size), one);
    ir_value *half = ir_build_binary(builder, SpvOpShiftRightLogical, left.value, one);
    ir_value *first = ir_build_load(builder, found), *middle = ir_build_binary(builder, SpvOpIAdd, first, half);
    ir_value *is_reached = ir_build_compare(builder, SpvOpULessThanEqual, LOAD_FIELD(middle, from), address);
    ir_build_store(builder, found, ir_build_select(builder, is_reached, middle, first));
    ir_end_for(builder, left, ir_build_binary(builder, SpvOpISub, left.value, half));

    ir_value *row = ir_build_load(builder, found);
    ir_value *start = LOAD_FIELD(row, start), *size = LOAD_FIELD(row, size), *origin = LOAD_FIELD(row, origin);
    ir_value *is_shared = is_set(builder, LOAD_FIELD(row, is_shared));
    region outside = {zero, ir_number(module, UINT64_MAX), .origin = ir_number(module, SPIRV_ORIGIN_UNKNOWN)};
    region chosen = {.is_shared = both(builder, is_global, is_shared)};
    chosen.start = ir_build_select(builder, is_global, start, outside.start);
    chosen.size = ir_build_select(builder, is_global, size, outside.size);
    chosen.origin = ir_build_select(builder, is_global, origin, outside.origin);
    return chosen;
}

static void search_objects(const ir_checker *self, ir_builder *builder, ir_value *address, region buffer,
                           ir_value *found[FINDING_COUNT]) {
    ir_module *module = builder->module;
    for (uint32_t i = 0; i < FINDING_COUNT; i++) {
        found[i] = ir_add_variable(builder->block->function, address->type);
        ir_build_store(builder, found[i],
                       i == BUFFER_ORIGIN ? buffer.origin : ir_number(module, i == LOW ? UINT64_MAX : 0));
    }
    ir_value *count = ir_number(module, self->objects->type->element->length);
    ir_for slot = ir_begin_for(builder, ir_number(module, 0), count);
    ir_value *start = ir_build_load(builder, object_part(builder, self, slot.value, IR_OFFSET));
    ir_value *size = ir_build_load(builder, object_part(builder, self, slot.value, IR_SIZE));
    ir_value *origin = ir_build_load(builder, object_part(builder, self, slot.value, IR_ORIGIN));
    ir_block *next = ir_begin_if(builder, is_set(builder, size));

    ir_value *starts_alike = ir_build_compare(builder, SpvOpIEqual, start, buffer.start);
    ir_value *is_buffer = both(builder, starts_alike, ir_build_compare(builder, SpvOpIEqual, size, buffer.size));
    ir_build_store_if(builder, is_buffer, found[BUFFER_ORIGIN], origin);

    ir_value *offset = ir_build_binary(builder, SpvOpISub, address, start);
    ir_block *apart = ir_begin_if(builder, ir_build_compare(builder, SpvOpULessThanEqual, offset, size));
    ir_value *end = ir_build_binary(builder, SpvOpIAdd, start, size);
    ir_build_store(builder, found[LOW],
                   ir_build_binary(builder, IR_STD(UMin), ir_build_load(builder, found[LOW]), start));
    ir_build_store(builder, found[HIGH],
                   ir_build_binary(builder, IR_STD(UMax), ir_build_load(builder, found[HIGH]), end));
    ir_value *was_inside = is_set(builder, ir_build_load(builder, found[IS_INSIDE]));
    ir_build_store_if(builder, IR_BUILD(builder, SpvOpLogicalNot, was_inside->type, was_inside), found[ORIGIN], origin);
    ir_build_store_if(builder, ir_build_compare(builder, SpvOpULessThan, offset, size), found[IS_INSIDE], size);
    ir_continue_in(builder, apart);
    ir_continue_in(builder, next);
    ir_end_for(builder, slot, NULL);
    for (uint32_t i = 0; i < FINDING_COUNT; i++) found[i] = ir_build_load(builder, found[i]);
}

/* No buffer is there, or the device has no addresses, and one row stands for all of global memory. */
static ir_value *lacks_buffer(ir_builder *builder, region buffer, ir_value *is_global) {
    ir_value *is_empty = ir_build_compare(builder, SpvOpIEqual, buffer.size, ir_number(builder->module, 0));
    ir_value *is_all = ir_build_compare(builder, SpvOpIEqual, buffer.size, ir_number(builder->module, UINT64_MAX));
    return ir_build_binary(builder, SpvOpLogicalOr, is_empty, both(builder, is_global, is_all));
}

/* A listed view is the better guess, unless the pointer may just as well have come from the buffer around it. */
static ir_value *prefers_objects(ir_builder *builder, region buffer, ir_value *is_global,
                                 ir_value *const found[FINDING_COUNT]) {
    ir_value *is_private_to_launch = IR_BUILD(builder, SpvOpLogicalNot, buffer.is_shared->type, buffer.is_shared);
    ir_value *is_likely = both(builder, is_set(builder, found[IS_INSIDE]), is_private_to_launch);
    ir_value *is_all_that_is_known =
        both(builder, lacks_buffer(builder, buffer, is_global), is_set(builder, found[HIGH]));
    return ir_build_binary(builder, SpvOpLogicalOr, is_likely, is_all_that_is_known);
}

void ir_add_look_up(ir_checker *self, uint32_t object_count) {
    ir_module *module = self->module;
    const ir_type *word = ir_int_type(module, 64);
    const ir_type *slot = ir_array_type(module, word, IR_BOUNDS_PARTS);
    ir_value *empty = ir_null(module, ir_array_type(module, slot, object_count ? object_count : 1));
    self->objects = ir_add_global(module, SpvStorageClassFunction, empty->type);
    ir_add_operands(module, self->objects, 1, &empty);

    self->look_up = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_value *address = ir_add_parameter(self->look_up, word), *found[FINDING_COUNT];
    ir_value *is_global = ir_add_parameter(self->look_up, ir_plain_type(module, IR_BOOL));
    ir_builder here = ir_at_end(ir_add_block(self->look_up)), *builder = &here;
    region buffer = find_region(builder, address, is_global);
    search_objects(self, builder, address, buffer, found);

    ir_value *is_listed = prefers_objects(builder, buffer, is_global, found);
    ir_value *start = ir_build_select(builder, is_listed, found[LOW], buffer.start);
    ir_value *span = ir_build_binary(builder, SpvOpISub, found[HIGH], found[LOW]);
    ir_build_store(builder, self->returned[IR_OFFSET], ir_build_binary(builder, SpvOpISub, address, start));
    ir_build_store(builder, self->returned[IR_SIZE], ir_build_select(builder, is_listed, span, buffer.size));
    ir_build_store(builder, self->returned[IR_ORIGIN],
                   ir_build_select(builder, is_listed, found[ORIGIN], found[BUFFER_ORIGIN]));
    ir_build_return(builder, NULL);
    ir_order_blocks(self->look_up);
}

/* ---- Addresses, with the tags of generic pointers to keep the spaces apart ---- */

static ir_value *address_of(ir_builder *builder, ir_value *pointer) {
    ir_value *address = IR_BUILD(builder, SpvOpConvertPtrToU, ir_size_type(builder->module), pointer);
    address = ir_build_resize(builder, ir_int_type(builder->module, 64), address, false);
    return ir_build_with_constant(builder, SpvOpBitwiseOr, address, ir_tag_for(pointer->type->storage) << IR_TAG_SHIFT);
}

/* A slot has the object's address in place of an offset. */
void ir_build_listing(ir_checker *self, ir_builder *builder, uint32_t slot, ir_value *object, ir_bounds bounds) {
    bounds.parts[IR_OFFSET] = ir_build_binary(builder, SpvOpISub, address_of(builder, object), bounds.parts[IR_OFFSET]);
    for (uint32_t i = 0; i < IR_BOUNDS_PARTS; i++)
        ir_build_store(builder, object_part(builder, self, ir_number(self->module, slot), i), bounds.parts[i]);
}

void ir_build_look_up(ir_checker *self, ir_builder *builder, ir_value *pointer) {
    ir_value *address = address_of(builder, pointer);
    ir_value *is_global = ir_is_generic(pointer->type)
                              ? ir_build_tag_test(builder, pointer, SpvStorageClassCrossWorkgroup)
                              : ir_constant(self->module, ir_plain_type(self->module, IR_BOOL),
                                            ir_points_to(pointer->type, SpvStorageClassCrossWorkgroup));
    ir_build_call(builder, self->look_up, (ir_value *[]){address, is_global});
}
