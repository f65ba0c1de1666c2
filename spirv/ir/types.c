/* Interns types and lays them out. */
#include "spirv/ir/ir.h"
#include "spirv/ir/limits.h"

uint32_t ir_standard_width(uint32_t bits) {
    uint32_t width = 8;
    while (width < bits) width *= 2;
    return width;
}

static uint64_t round_up(uint64_t size, uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static void inherit(ir_type *type, const ir_type *part) {
    type->uses |= part->uses;
    if (part->depth >= type->depth) type->depth = part->depth + 1;
    if (!ir_is_composite(type)) return;
    type->holds_pointer |= part->holds_pointer;
    type->holds_bool |= part->holds_bool;
    type->holds_handle |= part->holds_handle;
    type->holds_struct |= part->holds_struct || part->kind == IR_STRUCT;
}

/* The components that a vector has room for. */
static uint64_t padded_length(uint64_t length) {
    uint64_t padded = 2;
    while (padded < length) padded *= 2;
    return padded;
}

static void derive_properties(ir_type *type) {
    type->holds_pointer = type->kind == IR_POINTER;
    type->holds_bool = type->kind == IR_BOOL;
    type->holds_struct = false;
    type->holds_handle = type->kind >= IR_IMAGE && type->kind <= IR_EVENT;
    if (type->kind == IR_FLOAT && type->bits == 16) type->uses = IR_USES_HALF;
    if (type->kind == IR_FLOAT && type->bits == 64) type->uses = IR_USES_DOUBLE;
    if (type->kind == IR_INT && type->bits != ir_standard_width(type->bits)) type->uses = IR_USES_ODD_WIDTHS;
    if (type->kind == IR_VECTOR && type->length > 4 && type->length != padded_length(type->length))
        type->uses = IR_USES_ODD_LENGTHS;
    if (type->kind == IR_IMAGE || type->kind == IR_SAMPLER) type->uses = IR_USES_IMAGES;
    if (type->kind == IR_IMAGE && type->access == SpvAccessQualifierReadWrite) type->uses |= IR_USES_READ_WRITE_IMAGES;
    if (type->kind == IR_IMAGE && type->is_depth) type->uses |= IR_USES_DEPTH_IMAGES;
    if (ir_points_to(type, SpvStorageClassGeneric)) type->uses = IR_USES_GENERIC;
    if (type->kind == IR_MATRIX) type->uses = IR_USES_MATRICES;
    if (type->length_constant) type->uses = IR_USES_SPECIALIZABLE_LENGTH;

    if (type->element) inherit(type, type->element);
    for (uint64_t i = 0; type->members && i < type->length; i++) inherit(type, type->members[i]);
}

static void lay_out_struct(ir_module *module, ir_type *type) {
    type->offsets = IR_NEW(&module->arena, uint64_t, type->length);
    for (uint64_t i = 0; type->members && i < type->length; i++) {
        uint32_t alignment = type->is_packed ? 1 : type->members[i]->alignment;
        type->offsets[i] = round_up(type->size, alignment);
        type->size = type->offsets[i] + type->members[i]->size;
        if (alignment > type->alignment) type->alignment = alignment;
    }
    type->size = round_up(type->size, type->alignment);
}

static void lay_out(ir_module *module, ir_type *type) {
    type->alignment = 1;
    switch (type->kind) {
    case IR_VOID:
    case IR_FUNCTION: return;
    case IR_STRUCT: lay_out_struct(module, type); return;
    case IR_ARRAY:
        if (__builtin_mul_overflow(type->element->size, type->length, &type->size)) type->size = UINT64_MAX;
        type->alignment = type->element->alignment;
        return;
    case IR_BOOL: type->size = 1; break;
    case IR_INT:
    case IR_FLOAT: type->size = ir_standard_width(type->bits) / 8; break;
    case IR_VECTOR: /* OpenCL C has no vectors of bool, so they are held as vectors of int */
        type->size = (type->holds_bool ? 4 : type->element->size) * padded_length(type->length);
        break;
    default: type->size = module->address_bits / 8; break;
    }
    type->alignment = (uint32_t)type->size;
}

static void **slot_for(ir_module *module, const ir_type *type) {
    uint64_t flags = (uint64_t)type->is_packed | (uint64_t)type->is_arrayed << 1 | (uint64_t)type->is_depth << 2;
    if (type->length_constant) flags |= (uint64_t)type->length_constant->id << 3;
    if (type->rows) flags = type->is_bfloat16 | type->matrix_use << 1 | type->rows << 3;
    uint64_t fields[] = {type->kind,      type->bits,   type->length, type->element ? type->element->id : 0,
                         type->dimension, type->access, flags,        type->storage};
    if (!type->members) return ir_table_slot(&module->arena, &module->type_table, fields, sizeof fields);

    ir_buffer key = {0};
    ir_append(&module->arena, &key, fields, sizeof fields);
    for (uint64_t i = 0; i < type->length; i++)
        ir_append(&module->arena, &key, &type->members[i]->id, sizeof type->members[i]->id);
    return ir_table_slot(&module->arena, &module->type_table, key.data, key.size);
}

ir_type *ir_intern_type(ir_module *module, ir_type description) {
    void **slot = slot_for(module, &description);
    if (*slot) return *slot;

    ir_type *type = IR_NEW(&module->arena, ir_type, 1);
    *type = description;
    type->id = module->types.count;
    type->uses = type->depth = 0;
    type->size = 0;
    if (type->members) type->members = ir_duplicate(&module->arena, type->members, type->length, sizeof(ir_type *));
    derive_properties(type);
    lay_out(module, type);
    if (type->size > UINT64_C(1) << IR_MAX_TYPE_SIZE_LOG2)
        ir_fail(&module->arena, SPIRV_UNSUPPORTED, "a type is larger than the limit of 2^%d bytes",
                IR_MAX_TYPE_SIZE_LOG2);
    IR_PUSH(&module->arena, module->types, type);
    return *slot = type;
}

const ir_type *ir_plain_type(ir_module *module, ir_type_kind kind) {
    return ir_intern_type(module, (ir_type){.kind = kind, .bits = kind == IR_BOOL});
}

const ir_type *ir_int_type(ir_module *module, uint32_t bits) {
    return ir_intern_type(module, (ir_type){.kind = IR_INT, .bits = bits});
}

const ir_type *ir_float_type(ir_module *module, uint32_t bits) {
    return ir_intern_type(module, (ir_type){.kind = IR_FLOAT, .bits = bits});
}

const ir_type *ir_size_type(ir_module *module) {
    return ir_int_type(module, module->address_bits);
}

const ir_type *ir_vector_type(ir_module *module, const ir_type *scalar, uint32_t components) {
    if (components == 1) return scalar;
    return ir_intern_type(module, (ir_type){.kind = IR_VECTOR, .element = scalar, .length = components});
}

const ir_type *ir_array_type(ir_module *module, const ir_type *element, uint64_t length) {
    return ir_intern_type(module, (ir_type){.kind = IR_ARRAY, .element = element, .length = length});
}

const ir_type *ir_pointer_type(ir_module *module, SpvStorageClass storage, const ir_type *pointee) {
    return ir_intern_type(module, (ir_type){.kind = IR_POINTER, .element = pointee, .storage = storage});
}

const ir_type *ir_byte_pointer_type(ir_module *module, SpvStorageClass storage) {
    return ir_pointer_type(module, storage, ir_int_type(module, 8));
}

const ir_type *ir_shaped_like(ir_module *module, const ir_type *scalar, const ir_type *shape) {
    return ir_vector_type(module, scalar, ir_components(shape));
}

const ir_type *ir_part_type(const ir_type *composite, uint64_t index) {
    return composite->kind == IR_STRUCT ? composite->members[index] : composite->element;
}

uint64_t ir_part_offset(const ir_type *composite, uint64_t index) {
    return composite->kind == IR_STRUCT ? composite->offsets[index] : composite->element->size * index;
}

uint32_t ir_image_coordinates(const ir_type *image) {
    uint32_t dimensions = image->dimension == SpvDim3D ? 3 : image->dimension == SpvDim2D ? 2 : 1;
    return dimensions + image->is_arrayed;
}
