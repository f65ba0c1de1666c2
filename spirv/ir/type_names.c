#include "spirv/ir/type_names.h"

static const char *scalar_name(const ir_type *scalar, bool is_signed) {
    static const char *const integers[] = {"uchar", "ushort", "uint", "ulong"};
    if (scalar->kind == IR_FLOAT) return scalar->bits == 16 ? "half" : scalar->bits == 32 ? "float" : "double";
    return integers[__builtin_ctz(ir_standard_width(scalar->bits) / 8)] + is_signed;
}

const char *ir_plain_type_name(ir_arena *arena, const ir_type *type, bool is_signed) {
    switch (type->kind) {
    case IR_BOOL: return "bool";
    case IR_INT:
    case IR_FLOAT: return scalar_name(type, is_signed);
    case IR_VECTOR:
        return ir_format(arena, "%s%u", type->holds_bool ? "int" : scalar_name(type->element, is_signed),
                         ir_components(type));
    case IR_IMAGE:
        return ir_format(arena, "image%ud%s%s%s_t", ir_image_coordinates(type) - type->is_arrayed,
                         type->dimension == SpvDimBuffer ? "_buffer" : "", type->is_arrayed ? "_array" : "",
                         type->is_depth ? "_depth" : "");
    case IR_SAMPLER: return "sampler_t";
    case IR_EVENT: return "event_t";
    default: return "void";
    }
}

const char *ir_address_space_name(SpvStorageClass storage) {
    switch (storage) {
    case SpvStorageClassUniformConstant: return "constant";
    case SpvStorageClassWorkgroup: return "local";
    case SpvStorageClassCrossWorkgroup: return "global";
    case SpvStorageClassGeneric: return "generic";
    default: return "private";
    }
}

const char *ir_access_name(SpvAccessQualifier access) {
    return access == SpvAccessQualifierReadOnly    ? "read_only"
           : access == SpvAccessQualifierWriteOnly ? "write_only"
                                                   : "read_write";
}
