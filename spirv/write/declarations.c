/* Writes types, constants, globals and decorations, with the capabilities that they need. */
#include "spirv/ir/limits.h"
#include "spirv/write/writer.h"

static void require_for_type(writer *out, const ir_type *type) {
    static const SpvCapability of_integers[] = {SpvCapabilityInt8, SpvCapabilityInt16, SpvCapabilityKernel,
                                                SpvCapabilityInt64};
    bool has_half = out->target->features & SPIRV_FEATURE_FP16;
    if (type->kind == IR_INT) write_capability(out, of_integers[__builtin_ctz(type->bits / 8)]);
    if (type->kind == IR_FLOAT && type->bits == 16)
        write_capability(out, has_half ? SpvCapabilityFloat16 : SpvCapabilityFloat16Buffer);
    if (type->kind == IR_FLOAT && type->bits == 64) write_capability(out, SpvCapabilityFloat64);
    if (type->kind == IR_VECTOR && type->length > 4) write_capability(out, SpvCapabilityVector16);
    if (ir_points_to(type, SpvStorageClassGeneric)) write_capability(out, SpvCapabilityGenericPointer);
    if (type->uses & IR_USES_IMAGES) write_capability(out, SpvCapabilityImageBasic);
    if (type->kind != IR_IMAGE) return;
    if (type->access == SpvAccessQualifierReadWrite) write_capability(out, SpvCapabilityImageReadWrite);
    if (type->dimension == SpvDim1D) write_capability(out, SpvCapabilitySampled1D);
    if (type->dimension == SpvDimBuffer) write_capability(out, SpvCapabilitySampledBuffer);
}

static ir_op describe_type(writer *out, const ir_type *type, words *operands) {
    static const ir_op ops[] = {
        [IR_VOID] = SpvOpTypeVoid,
        [IR_BOOL] = SpvOpTypeBool,
        [IR_INT] = SpvOpTypeInt,
        [IR_FLOAT] = SpvOpTypeFloat,
        [IR_VECTOR] = SpvOpTypeVector,
        [IR_ARRAY] = SpvOpTypeArray,
        [IR_STRUCT] = SpvOpTypeStruct,
        [IR_POINTER] = SpvOpTypePointer,
        [IR_IMAGE] = SpvOpTypeImage,
        [IR_SAMPLER] = SpvOpTypeSampler,
        [IR_SAMPLED_IMAGE] = SpvOpTypeSampledImage,
        [IR_EVENT] = SpvOpTypeEvent,
        [IR_FUNCTION] = SpvOpTypeFunction,
    };
    ir_module *module = out->module;
    if (type->kind == IR_INT || type->kind == IR_FLOAT) write_add(out, operands, type->bits);
    if (type->kind == IR_INT) write_add(out, operands, 0);
    if (type->kind == IR_POINTER) write_add(out, operands, type->storage);
    if (type->element) write_add(out, operands, write_type(out, type->element));
    if (type->kind == IR_VECTOR) write_add(out, operands, ir_components(type));
    if (type->kind == IR_ARRAY)
        write_add(out, operands,
                  write_value(out, type->length_constant ? type->length_constant
                                                         : ir_constant(module, ir_size_type(module), type->length)));
    for (uint64_t i = 0; type->members && i < type->length; i++)
        write_add(out, operands, write_type(out, type->members[i]));
    if (type->kind == IR_IMAGE) {
        uint32_t fields[] = {write_type(out, ir_plain_type(module, IR_VOID)),
                             type->dimension,
                             type->is_depth,
                             type->is_arrayed,
                             0,
                             0,
                             SpvImageFormatUnknown,
                             type->access};
        for (size_t i = 0; i < IR_LENGTH(fields); i++) write_add(out, operands, fields[i]);
    }
    return ops[type->kind];
}

uint32_t write_type(writer *out, const ir_type *type) {
    uint32_t *id = write_slot(out, &type->id, sizeof type->id);
    if (*id) return *id;
    words operands = {0};
    write_add(out, &operands, *id = write_new_id(out));
    ir_op op = describe_type(out, type, &operands);
    write_words(out, DECLARATIONS, op, operands.items, operands.count);
    if (type->is_packed) WRITE(out, DECORATIONS, SpvOpDecorate, *id, SpvDecorationCPacked);
    if (type->name) write_name(out, *id, ir_format(&out->module->arena, "struct.%s", type->name));
    require_for_type(out, type);
    return *id;
}

/* Writes a constant unless the same one is there already. */
static uint32_t declare(writer *out, ir_op op, const ir_type *type, const uint32_t *operands, size_t count) {
    words all = {0};
    write_add(out, &all, write_type(out, type));
    write_add(out, &all, op);
    write_add(out, &all, 0); /* so that no other kind of key is as long */
    for (size_t i = 0; i < count; i++) write_add(out, &all, operands[i]);
    uint32_t *id = write_slot(out, all.items, all.count * sizeof *all.items);
    if (*id) return *id;
    all.items[1] = all.items[0];
    all.items[2] = *id = write_new_id(out);
    write_words(out, DECLARATIONS, op, all.items + 1, all.count - 1);
    return *id;
}

static uint32_t convert_constant(writer *out, ir_op op, const ir_type *type, uint32_t operand) {
    return declare(out, SpvOpSpecConstantOp, type, (uint32_t[]){op, operand}, 2);
}

static uint32_t declare_address(writer *out, const ir_value *address) {
    ir_module *module = out->module;
    const ir_type *type = address->type;
    uint32_t offset = write_value(out, ir_constant(module, ir_size_type(module), address->literal));
    if (!address->operand_count) return convert_constant(out, SpvOpConvertUToPtr, type, offset);

    const ir_type *current = address->operands[0]->type, *bytes = ir_byte_pointer_type(module, current->storage);
    uint32_t id = write_value(out, address->operands[0]);
    if (address->literal) {
        if (current != bytes) id = convert_constant(out, SpvOpBitcast, bytes, id);
        id = declare(out, SpvOpSpecConstantOp, current = bytes, (uint32_t[]){SpvOpInBoundsPtrAccessChain, id, offset},
                     3);
    }
    if (type->kind != IR_POINTER) return convert_constant(out, SpvOpConvertPtrToU, type, id);
    /* A variable is no constant to the validator, but its cast is. */
    if (current->element != type->element || !address->literal)
        id = convert_constant(out, SpvOpBitcast, ir_pointer_type(module, current->storage, type->element), id);
    return current->storage == type->storage ? id : convert_constant(out, SpvOpPtrCastToGeneric, type, id);
}

static uint32_t declare_constant(writer *out, const ir_value *constant) {
    ir_op op = constant->op;
    if (op == IR_OP_ADDRESS) return declare_address(out, constant);
    if (op == SpvOpConstant && constant->type->kind == IR_BOOL)
        op = constant->literal ? SpvOpConstantTrue : SpvOpConstantFalse;
    if (op == SpvOpConstantSampler) write_capability(out, SpvCapabilityLiteralSampler);
    if (constant->flags & IR_HAS_ADDRESS) op = SpvOpSpecConstantComposite;

    words operands = {0};
    if (op == SpvOpConstant) write_add_number(out, &operands, constant->literal, constant->type->bits);
    for (uint32_t i = 0; i < constant->index_count; i++) write_add(out, &operands, (uint32_t)constant->indices[i]);
    for (uint32_t i = 0; i < constant->operand_count; i++)
        write_add(out, &operands, write_value(out, constant->operands[i]));
    return declare(out, op, constant->type, operands.items, operands.count);
}

uint32_t write_id_for(writer *out, uint32_t ir_id) {
    written_id *known = &out->piece->ids[ir_id];
    if (known->piece != out->piece->number) *known = (written_id){write_new_id(out), out->piece->number};
    return known->id;
}

static uint32_t declare_specializable(writer *out, const ir_value *constant) {
    words operands = {0};
    const ir_value *whole = constant->op == SpvOpSpecConstantOp ? constant->operands[0] : constant;
    if (whole != constant) write_add(out, &operands, whole->op);
    for (uint32_t i = 0; i < whole->operand_count; i++) write_add(out, &operands, write_value(out, whole->operands[i]));
    for (uint32_t i = 0; i < whole->index_count; i++) write_add(out, &operands, (uint32_t)whole->indices[i]);
    if (constant->op != SpvOpSpecConstant)
        return declare(out, constant->op, constant->type, operands.items, operands.count);

    uint32_t id = write_new_id(out), bits = constant->type->bits;
    ir_op op = bits > 1 ? SpvOpSpecConstant : constant->literal ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    write_add(out, &operands, write_type(out, constant->type));
    write_add(out, &operands, id);
    if (bits > 1) write_add_number(out, &operands, constant->literal, bits);
    write_words(out, DECLARATIONS, op, operands.items, operands.count);
    WRITE(out, DECORATIONS, SpvOpDecorate, id, SpvDecorationSpecId, (uint32_t)constant->indices[0]);
    write_name(out, id, constant->name);
    return id;
}

static uint32_t declare_global(writer *out, const ir_value *global) {
    SpvStorageClass storage = global->type->storage;
    if (storage == SpvStorageClassFunction)
        ir_fail(&out->module->arena, SPIRV_UNSUPPORTED,
                "the variable '%.100s' is at module scope but in private memory, which valid SPIR-V cannot hold",
                global->name ? global->name : "");
    ir_linkage linkage = out->module->stays_linkable ? (ir_linkage)global->literal : IR_PRIVATE;
    uint32_t operands[4] = {write_type(out, global->type), 0, storage}, count = 3;
    if (storage != SpvStorageClassWorkgroup && linkage != IR_IMPORTED)
        operands[count++] =
            write_value(out, global->operand_count ? global->operands[0] : ir_null(out->module, global->type->element));
    operands[1] = write_id_for(out, global->id);
    write_words(out, DECLARATIONS, SpvOpVariable, operands, count);
    write_add(out, &out->globals, operands[1]);
    write_decorations(out, global);
    write_linkage(out, operands[1], global->name, linkage);
    return operands[1];
}

static uint32_t declare_value(writer *out, const ir_value *value) {
    if (value->flags & IR_GLOBAL) return declare_global(out, value);
    return value->flags & IR_SPECIALIZABLE ? declare_specializable(out, value) : declare_constant(out, value);
}

uint32_t write_value(writer *out, const ir_value *value) {
    const write_piece *piece = out->piece;
    written_id *known = value->id < piece->id_count ? &piece->ids[value->id] : &(written_id){0};
    if (known->piece == piece->number) return known->id;
    if (!ir_is_constant(value) && !(value->flags & (IR_GLOBAL | IR_SPECIALIZABLE))) return write_id_for(out, value->id);

    /* A table is validated once, however many pieces use it. */
    if (known->piece && value->op == SpvOpConstantComposite) value = ir_null(out->module, value->type);
    if (++out->nesting > IR_MAX_INITIALIZER_DEPTH)
        ir_fail(&out->module->arena, SPIRV_UNSUPPORTED,
                "the initialisers of globals point to each other in a cycle, which valid SPIR-V cannot hold, or "
                "in a chain deeper than the limit of %d",
                IR_MAX_INITIALIZER_DEPTH);
    uint32_t id = declare_value(out, value);
    out->nesting--;
    *known = (written_id){id, piece->number};
    return id;
}

void write_linkage(writer *out, uint32_t id, const char *name, ir_linkage linkage) {
    static const SpvLinkageType types[] = {[IR_EXPORTED] = SpvLinkageTypeExport,
                                           [IR_LINK_ONCE] = SpvLinkageTypeLinkOnceODR,
                                           [IR_IMPORTED] = SpvLinkageTypeImport};
    if (linkage == IR_PRIVATE) return;
    if (linkage == IR_LINK_ONCE) write_extension(out, "SPV_KHR_linkonce_odr");
    words operands = {0};
    write_add(out, &operands, id);
    write_add(out, &operands, SpvDecorationLinkageAttributes);
    write_add_string(out, &operands, name ? name : "");
    write_add(out, &operands, types[linkage]);
    write_words(out, DECORATIONS, SpvOpDecorate, operands.items, operands.count);
}

uint32_t write_built_in_variable(writer *out, const ir_built_in_info *info, const ir_type *type) {
    uint32_t key[] = {SpvOpVariable, info->built_in}, *id = write_slot(out, key, sizeof key);
    if (*id) return *id;
    uint32_t pointer = write_type(out, ir_pointer_type(out->module, SpvStorageClassInput, type));
    *id = write_new_id(out);
    WRITE(out, DECLARATIONS, SpvOpVariable, pointer, *id, SpvStorageClassInput);
    write_add(out, &out->built_ins, *id);
    WRITE(out, DECORATIONS, SpvOpDecorate, *id, SpvDecorationBuiltIn, info->built_in);
    WRITE(out, DECORATIONS, SpvOpDecorate, *id, SpvDecorationConstant);

    /* Drivers that are built on LLVM expect it as an import. */
    write_linkage(out, *id, ir_format(&out->module->arena, "__spirv_BuiltIn%s", info->name), IR_IMPORTED);
    return *id;
}

static void decorate_if(writer *out, const ir_value *value, uint32_t flag, SpvDecoration decoration) {
    if (value->flags & flag) WRITE(out, DECORATIONS, SpvOpDecorate, write_id_for(out, value->id), decoration);
}

static void attribute_if(writer *out, const ir_value *value, uint32_t flag, SpvFunctionParameterAttribute attribute) {
    if (value->flags & flag)
        WRITE(out, DECORATIONS, SpvOpDecorate, write_id_for(out, value->id), SpvDecorationFuncParamAttr, attribute);
}

/* What a driver has no use for, but the next reader has. */
static void decorate_for_linking(writer *out, uint32_t id, const ir_value *value) {
    if (value->op == SpvOpFunctionParameter || (value->flags & IR_GLOBAL)) write_name(out, id, value->name);
    if (!value->block) decorate_if(out, value, IR_VOLATILE, SpvDecorationVolatile);
    if (ir_points_to(value->type, SpvStorageClassCrossWorkgroup) && (value->flags & IR_GLOBAL))
        decorate_if(out, value, IR_READ_ONLY, SpvDecorationConstant);
    if (value->flags & IR_NO_CONTRACTION) /* the decoration NoContraction is valid only in shaders */
        WRITE(out, DECORATIONS, SpvOpDecorate, id, SpvDecorationFPFastMathMode, SpvFPFastMathModeMaskNone);
}

/* Before SPIR-V 1.6, only these instructions can have the decoration. */
static void write_fast_math(writer *out, uint32_t id, const ir_value *value) {
    static const ir_op arithmetic[] = {SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFDiv, SpvOpFRem};
    uint32_t mask = value->flags >> IR_FAST_MATH_SHIFT & IR_FAST_MATH_MASK;
    if (mask != IR_FAST_MATH_MASK) mask &= ~(uint32_t)SpvFPFastMathModeFastMask; /* which would include the others */
    for (size_t i = 0; mask && !(value->flags & IR_NO_CONTRACTION) && i < IR_LENGTH(arithmetic); i++)
        if (value->op == arithmetic[i]) WRITE(out, DECORATIONS, SpvOpDecorate, id, SpvDecorationFPFastMathMode, mask);
}

void write_decorations(writer *out, const ir_value *value) {
    uint32_t id = write_id_for(out, value->id);
    if (out->module->stays_linkable) decorate_for_linking(out, id, value);
    if (!value->block && value->alignment)
        WRITE(out, DECORATIONS, SpvOpDecorate, id, SpvDecorationAlignment, value->alignment);
    if (value->op == SpvOpFunctionParameter) {
        attribute_if(out, value, IR_BY_VALUE, SpvFunctionParameterAttributeByVal);
        attribute_if(out, value, IR_RESTRICT, SpvFunctionParameterAttributeNoAlias);
        attribute_if(out, value, IR_READ_ONLY, SpvFunctionParameterAttributeNoWrite);
        return;
    }
    if ((value->flags & IR_GLOBAL) && value->type->storage == SpvStorageClassUniformConstant)
        WRITE(out, DECORATIONS, SpvOpDecorate, id, SpvDecorationConstant);
    write_fast_math(out, id, value);
    if (value->op == IR_STD(Mad) && value->literal) write_kept_name(out, id, IR_CALLED_MAD);
    decorate_if(out, value, IR_SATURATED, SpvDecorationSaturatedConversion);
    if (value->flags & IR_ROUNDED)
        WRITE(out, DECORATIONS, SpvOpDecorate, id, SpvDecorationFPRoundingMode, (uint32_t)value->literal);

    bool takes_wrap_facts =
        (out->target->features & SPIRV_FEATURE_NO_WRAP) || out->target->spirv_version >= SPIRV_VERSION(1, 4);
    if (takes_wrap_facts && (value->flags & (IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP))) {
        write_extension(out, "SPV_KHR_no_integer_wrap_decoration");
        decorate_if(out, value, IR_NO_SIGNED_WRAP, SpvDecorationNoSignedWrap);
        decorate_if(out, value, IR_NO_UNSIGNED_WRAP, SpvDecorationNoUnsignedWrap);
    }
}
