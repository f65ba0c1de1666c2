/* Builds types, constants and globals. One that Ambi does not support gets a stand-in and a refusal, which passes to
 * whatever uses it; the rest of the module is unharmed. */
#include "spirv/ir/fold.h"
#include "spirv/ir/limits.h"
#include "spirv/read/reader.h"

#include <inttypes.h>
#include <string.h>

static definition *read_defined(reader *in, cursor *at) {
    definition *found = read_id(in, at);
    if (!found->definition) read_fail(in, at, "uses id %u, which is never defined", at->at[-1]);
    if (found->is_local ? !in->function || found->owner != in->function || in->nesting : found->about->is_open)
        read_fail(in, at, "uses id %u, which is not available there", at->at[-1]);
    if (!found->is_local) read_declaration(in, found);
    if (!in->refusal) in->refusal = found->about->refusal;
    if (in->declaring && (found->value || found->about->function))
        IR_PUSH(&in->module->arena, found->about->users, in->declaring);
    if (read_is_unresolved(found) && !(found->value && (found->value->flags & IR_DYNAMIC)))
        in->reading->unresolved = found->about->link_name;
    return found;
}

const ir_type *read_type(reader *in, cursor *at) {
    const ir_type *type = read_defined(in, at)->about->type;
    if (!type) read_fail(in, at, "uses id %u as a type, which it is not", at->at[-1]);
    return type;
}

ir_value *read_value(reader *in, cursor *at) {
    definition *found = read_defined(in, at);
    if (found->about->function)
        read_refuse(in, "takes the address of a function without OpConstantFunctionPointerINTEL");
    if (in->refusal) return ir_constant_u32(in->module, 1);
    if (!found->value) read_fail(in, at, "uses id %u as a value, which it is not", at->at[-1]);
    return found->about->specializable && !in->takes_defaults ? found->about->specializable : found->value;
}

/* ---- Types ---- */

static SpvStorageClass read_storage(reader *in, cursor *at) {
    uint32_t storage = read_word(in, at);
    switch (storage) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassGeneric: return (SpvStorageClass)storage;
    case SpvStorageClassDeviceOnlyINTEL:
    case SpvStorageClassHostOnlyINTEL: return SpvStorageClassCrossWorkgroup;
    case SpvStorageClassCodeSectionINTEL: return SpvStorageClassGeneric;
    case SpvStorageClassFunction: return in->is_plain_c ? SpvStorageClassGeneric : SpvStorageClassFunction;
    case SpvStorageClassPrivate:
    case SpvStorageClassInput: break;
    default: read_refuse(in, "uses storage class %u, which is not part of OpenCL", storage); break;
    }
    return SpvStorageClassFunction;
}

/* A pointer that is declared later may lead back to this type, so it becomes a pointer to bytes. */
static const ir_type *read_part_type(reader *in, cursor *at) {
    cursor ahead = *at;
    const uint32_t *words = read_id(in, &ahead)->definition;
    if (words && words > at->start && read_instruction(words).op == SpvOpTypePointer) {
        cursor pointer = read_instruction(words);
        read_word(in, &pointer);
        *at = ahead;
        return ir_byte_pointer_type(in->module, read_storage(in, &pointer));
    }
    const ir_type *type = read_type(in, at);
    if (type->kind == IR_FUNCTION && at->op != SpvOpTypePointer) read_fail(in, at, "has a part that is a function");
    bool is_void = type->kind == IR_VOID && at->op != SpvOpTypeFunction;
    if (is_void && at->op != SpvOpTypePointer) read_fail(in, at, "has a part of type void");
    return is_void || type->kind == IR_FUNCTION ? ir_int_type(in->module, 8) : type;
}

static const ir_type *read_scalar_type(reader *in, cursor *at) {
    uint32_t bits = read_word(in, at);
    if (at->op == SpvOpTypeInt && bits >= 1 && bits <= 64) return ir_int_type(in->module, bits);
    if (at->op == SpvOpTypeFloat && (bits == 16 || bits == 32 || bits == 64) && !read_has_more(at))
        return ir_float_type(in->module, bits);
    if (bits == 16 && read_has_more(at) && read_word(in, at) == IR_NEWER(FPEncodingBFloat16KHR)) {
        in->has_bfloat16 = true;
        return ir_int_type(in->module, 16);
    }
    read_refuse(in, "uses a %u-bit %s type, which Ambi does not support", bits,
                at->op == SpvOpTypeInt ? "integer" : "floating-point");
    return NULL;
}

static const ir_type *read_vector_type(reader *in, cursor *at) {
    const ir_type *scalar = read_type(in, at);
    uint32_t count = read_word(in, at);
    if (!scalar->bits) read_refuse(in, "uses a vector of something other than numbers, which OpenCL does not have");
    if (count < 1 || count > 16) read_refuse(in, "uses a vector of %u components, which OpenCL does not have", count);
    return in->refusal ? NULL : ir_vector_type(in->module, scalar, count);
}

static const ir_type *read_image_type(reader *in, cursor *at) {
    ir_type image = {.kind = IR_IMAGE};
    read_word(in, at); /* the sampled type */
    image.dimension = (SpvDim)read_word(in, at);
    image.is_depth = read_word(in, at) == 1;
    image.is_arrayed = read_word(in, at) != 0;
    if (read_word(in, at)) read_refuse(in, "uses a multi-sampled image, which Ambi does not support");
    read_word(in, at); /* whether it is sampled */
    read_word(in, at); /* its format */
    image.access = read_has_more(at) ? (SpvAccessQualifier)read_word(in, at) : SpvAccessQualifierReadOnly;

    bool is_plain = !image.is_depth && !image.is_arrayed;
    bool exists = image.dimension == SpvDim2D || (image.dimension == SpvDim1D && !image.is_depth) ||
                  (is_plain && (image.dimension == SpvDim3D || image.dimension == SpvDimBuffer));
    if (!exists || image.access > SpvAccessQualifierReadWrite)
        read_refuse(in, "uses a kind of image that OpenCL does not have");
    return in->refusal ? NULL : ir_intern_type(in->module, image);
}

static uint64_t read_matrix_parameter(reader *in, cursor *at) {
    const ir_value *specializable;
    uint64_t number = read_constant_number(in, at, &specializable);
    if (specializable) read_cannot_keep(in, "the shape of a cooperative matrix");
    return number;
}

static const ir_type *read_matrix_type(reader *in, cursor *at) {
    ir_type matrix = {.kind = IR_MATRIX, .element = read_type(in, at)};
    matrix.is_bfloat16 = matrix.element->kind == IR_INT &&
                         read_instruction(in->definitions[at->at[-1]]->definition).op == SpvOpTypeFloat;
    uint64_t scope = read_matrix_parameter(in, at), rows = read_matrix_parameter(in, at);
    uint64_t columns = read_matrix_parameter(in, at), use = read_matrix_parameter(in, at);
    if (scope != SpvScopeSubgroup) read_refuse(in, "uses a cooperative matrix that is not a sub-group's");
    if (rows > IR_MAX_MATRIX_SIDE || columns > IR_MAX_MATRIX_SIDE)
        read_refuse(in, "uses a cooperative matrix with a side over the limit of %d", IR_MAX_MATRIX_SIDE);
    if (in->refusal) return NULL;
    if (matrix.element->bits != ir_standard_width(matrix.element->bits) || !rows || !columns ||
        use > IR_MATRIX_ACCUMULATOR)
        read_fail(in, at, "is no matrix of numbers");
    matrix.rows = (uint32_t)rows;
    matrix.length = rows * columns;
    matrix.matrix_use = (ir_matrix_use)use;
    return ir_intern_type(in->module, matrix);
}

static const char *struct_name(const definition *declared) {
    const char *dot = declared->about->name ? strchr(declared->about->name, '.') : NULL; /* LLVM's "struct.point" */
    return dot ? dot + 1 : declared->about->name;
}

static const ir_type *read_type_with_members(reader *in, cursor *at, const definition *declared) {
    ir_type whole = {.kind = at->op == SpvOpTypeStruct ? IR_STRUCT : IR_FUNCTION, .name = struct_name(declared)};
    whole.is_packed = declared->about->is_packed;
    if (whole.kind == IR_FUNCTION) whole.element = read_part_type(in, at);
    whole.members = IR_NEW(&in->module->arena, const ir_type *, (size_t)(at->end - at->at));
    while (read_has_more(at)) whole.members[whole.length++] = read_part_type(in, at);

    ir_type *type = ir_intern_type(in->module, whole);
    if (type->name && whole.name && strcmp(type->name, whole.name) != 0) type->name = NULL;
    return type;
}

/* NULL goes with a refusal. */
static const ir_type *read_type_declaration(reader *in, cursor *at, const definition *declared) {
    ir_module *module = in->module;
    const ir_type *element;
    switch (at->op) {
    case SpvOpTypeVoid: return ir_plain_type(module, IR_VOID);
    case SpvOpTypeBool: return ir_plain_type(module, IR_BOOL);
    case SpvOpTypeSampler: return ir_plain_type(module, IR_SAMPLER);
    case SpvOpTypeEvent: return ir_plain_type(module, IR_EVENT);
    case SpvOpTypeOpaque: return ir_int_type(module, 8);
    case SpvOpTypeInt:
    case SpvOpTypeFloat: return read_scalar_type(in, at);
    case SpvOpTypeVector: return read_vector_type(in, at);
    case SpvOpTypeImage: return read_image_type(in, at);
    case IR_NEWER(TypeCooperativeMatrixKHR): return read_matrix_type(in, at);
    case SpvOpTypeStruct:
    case SpvOpTypeFunction: return read_type_with_members(in, at, declared);
    case SpvOpTypeRuntimeArray: return ir_array_type(module, read_part_type(in, at), 1);
    case SpvOpTypeSampledImage:
        element = read_type(in, at);
        if (element->kind != IR_IMAGE && !in->refusal) read_fail(in, at, "needs an image type");
        return ir_intern_type(module, (ir_type){.kind = IR_SAMPLED_IMAGE, .element = element});
    case SpvOpTypeArray: {
        ir_type array = {.kind = IR_ARRAY, .element = read_part_type(in, at)};
        array.length = read_constant_number(in, at, &array.length_constant);
        if (!array.length && !array.length_constant) read_refuse(in, "uses an array of length 0");
        if (!array.length) array.length = 1;
        return ir_intern_type(module, array);
    }
    case SpvOpTypePointer: {
        SpvStorageClass storage = read_storage(in, at);
        cursor ahead = *at;
        const uint32_t *pointee = read_id(in, &ahead)->definition;
        /* Producers give a function pointer any address space, and mix them without casts. */
        if (pointee && read_instruction(pointee).op == SpvOpTypeFunction) storage = SpvStorageClassGeneric;
        return ir_pointer_type(module, storage, read_part_type(in, at));
    }
    default: read_refuse_op(in, at->op); return NULL;
    }
}

/* ---- Constants and globals ---- */

static ir_value *read_scalar(reader *in, cursor *at, const definition *declared, const ir_type *type) {
    bool is_number = at->op == SpvOpConstant || at->op == SpvOpSpecConstant;
    if (!type->bits || is_number == (type->kind == IR_BOOL)) read_fail(in, at, "has the wrong type");
    uint64_t bits =
        is_number ? read_number(in, at, type->bits) : at->op == SpvOpConstantTrue || at->op == SpvOpSpecConstantTrue;
    if (at->op >= SpvOpSpecConstantTrue) bits = read_specialized_bits(in, declared, type, bits);
    return ir_constant(in->module, type, bits);
}

/* A composite too long for one instruction goes on in those that follow. */
ir_values read_parts(reader *in, cursor *at) {
    ir_values parts = {0};
    for (cursor part = *at;; part = read_instruction(part.end)) {
        while (read_has_more(&part)) {
            ir_value *value = read_value(in, &part);
            IR_PUSH(&in->module->arena, parts, value);
        }
        ir_op next = part.end < in->binary.words + in->binary.count ? read_instruction(part.end).op : SpvOpNop;
        if (next != SpvOpConstantCompositeContinuedINTEL && next != SpvOpSpecConstantCompositeContinuedINTEL) break;
    }
    return parts;
}

static ir_value *read_composite(reader *in, cursor *at, const ir_type *type) {
    ir_values parts = read_parts(in, at);
    while (type->kind == IR_MATRIX && parts.count && parts.count < type->length) { /* one part stands for all */
        ir_value *part = parts.items[0];
        IR_PUSH(&in->module->arena, parts, part);
    }
    ir_value *composite = ir_composite_constant(in->module, type, parts.count, parts.items);
    if (!composite && !in->refusal) read_fail(in, at, "has parts that do not fit its type");

    /* llvm-spirv spells out the undefined start of a struct in local memory. */
    uint32_t undefined = 0;
    while (undefined < parts.count && parts.items[undefined]->op == SpvOpUndef) undefined++;
    return composite && undefined && undefined == parts.count ? ir_new_value(in->module, SpvOpUndef, type, 0, NULL)
                                                              : composite;
}

static ir_value *read_sampler(reader *in, cursor *at, const ir_type *type) {
    uint32_t addressing = read_word(in, at), is_normalized = read_word(in, at), filter = read_word(in, at);
    if (type->kind != IR_SAMPLER || addressing > SpvSamplerAddressingModeRepeatMirrored || is_normalized > 1 ||
        filter > SpvSamplerFilterModeLinear)
        read_fail(in, at, "is not a sampler that OpenCL has");
    ir_value *sampler = ir_new_value(in->module, SpvOpConstantSampler, type, 0, NULL);
    sampler->indices = ir_duplicate(&in->module->arena, (uint64_t[]){addressing, is_normalized, filter}, 3, 8);
    sampler->index_count = 3;
    return sampler;
}

/* LLVM's own backend writes "so many bytes into a global" as a chain on the global's own type, with a byte pointer or
 * the global's as its result. Read by the book, that would step over elements, or name a member that is not there. */
static void mend_byte_offset(ir_module *module, ir_value *chain) {
    if (!ir_op_is_pointer_chain(chain->op)) return;
    ir_value *base = chain->operands[0], *bytes = chain->operands[chain->operand_count - 1];
    bool has_leading_zero = chain->operand_count == 3 && ir_is_zero(chain->operands[1]);
    if (chain->type->element != ir_int_type(module, 8) && !(has_leading_zero && chain->type == base->type)) return;
    if (base->type->kind != IR_POINTER || (chain->operand_count != 2 && !has_leading_zero)) return;
    const ir_type *whole = base->type->element;
    bool names_byte_member = has_leading_zero && whole->kind == IR_STRUCT && bytes->type->bits == 32 &&
                             bytes->literal < whole->length && whole->members[bytes->literal] == chain->type->element;
    if (names_byte_member) return;
    chain->operands[0] = ir_retype_constant(module, base, ir_byte_pointer_type(module, base->type->storage));
    chain->operands[1] = bytes;
    chain->operand_count = 2;
}

static ir_value *read_operation(reader *in, cursor *at, const ir_type *type) {
    ir_value *operation = ir_new_value(in->module, read_word(in, at) & SpvOpCodeMask, type, 0, NULL);
    if (!ir_describe_op(operation->op) || ir_op_has(operation->op, IR_OP_EFFECT) || operation->op == SpvOpPhi) {
        read_refuse_op(in, operation->op);
        return NULL;
    }
    read_operands(in, at, operation);
    if (!in->refusal) mend_byte_offset(in->module, operation);
    ir_value *result = in->refusal ? NULL : ir_fold(in->module, operation);
    if (!result)
        read_refuse(in, "uses an OpSpecConstantOp (opcode %u) that Ambi cannot evaluate", (unsigned)operation->op);
    return result;
}

static ir_value *read_global(reader *in, cursor *at, definition *declared, const ir_type *type) {
    if (type->kind != IR_POINTER) read_fail(in, at, "has the wrong type");
    if (type->uses & IR_USES_MATRICES) read_refuse(in, "keeps a cooperative matrix outside private memory");
    SpvStorageClass storage = type->storage;
    if (storage == SpvStorageClassGeneric) { /* in plain C */
        uint32_t stated = read_word(in, at);
        if (stated == SpvStorageClassGeneric) read_fail(in, at, "has the wrong type");
        bool is_private = stated == SpvStorageClassFunction && !declared->about->is_shared;
        storage = is_private ? SpvStorageClassFunction : SpvStorageClassCrossWorkgroup;
    }
    ir_value *global = ir_add_global(in->module, storage, type->element);
    global->name = declared->about->link_name ? declared->about->link_name : declared->about->name;
    read_apply_decorations(in, at, declared, global);
    if (global->name && read_after_prefix(global->name, "llvm."))
        read_refuse(in, "uses '%.100s', which is a list of the compiler's own", global->name);
    if ((global->flags & IR_BUILT_IN) && !ir_describe_built_in(global->literal))
        read_refuse(in, "uses built-in variable %" PRIu64 ", which is not part of OpenCL", global->literal);
    return global;
}

/* NULL goes with a refusal. */
static ir_value *read_value_declaration(reader *in, cursor *at, definition *declared, const ir_type *type) {
    if (at->op == SpvOpExtInst) return NULL; /* debug information */
    if (type->kind == IR_VOID || type->kind == IR_FUNCTION) read_fail(in, at, "has the wrong type");
    switch (at->op) {
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: return read_scalar(in, at, declared, type);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: return read_composite(in, at, type);
    case SpvOpConstantNull: return ir_null(in->module, type);
    case IR_NEWER(PoisonKHR):
    case SpvOpUndef: return ir_new_value(in->module, SpvOpUndef, type, 0, NULL);
    case SpvOpConstantSampler: return read_sampler(in, at, type);
    case SpvOpSpecConstantOp: return read_operation(in, at, type);
    case SpvOpConstantFunctionPointerINTEL: return read_function_address(in, at, type);
    case SpvOpVariable: return read_global(in, at, declared, type);
    default: read_refuse_op(in, at->op); return NULL;
    }
}

static void build(reader *in, definition *declared) {
    cursor at = read_instruction(declared->definition);
    bool has_type;
    ir_opcode_has_result(at.op, &has_type);
    if (at.op == SpvOpFunction) {
        read_function_header(in, declared);
    } else if (has_type) {
        const ir_type *type = read_type(in, &at);
        read_word(in, &at);
        if (!in->refusal) declared->value = read_value_declaration(in, &at, declared, type);
        if (!in->refusal) declared->about->specializable = read_specializable(in, declared);
        if (at.op == SpvOpVariable && !(declared->about->flags & IR_BUILT_IN)) read_symbol(in, declared);
    } else if (at.op != SpvOpString && at.op != SpvOpExtInstImport && at.op != SpvOpDecorationGroup) {
        read_word(in, &at);
        declared->about->type = read_type_declaration(in, &at, declared);
        if (!declared->about->type) declared->about->type = ir_int_type(in->module, 8);
        read_check_layout(in, declared);
    }
}

void read_declaration(reader *in, definition *declared) {
    if (declared->about->is_built) return;
    const char *outer_refusal = in->refusal;
    definition *outer = in->declaring;
    bool outer_takes_defaults = in->takes_defaults;
    in->takes_defaults = true;
    in->refusal = declared->about->refusal;
    in->declaring = declared;
    declared->about->is_open = true;
    bool is_too_deep = ++in->nesting > IR_MAX_NESTING;
    if (!is_too_deep) build(in, declared);

    if (is_too_deep || (declared->about->type && declared->about->type->depth > IR_MAX_NESTING))
        ir_fail(&in->module->arena, SPIRV_UNSUPPORTED, "types or constants are nested deeper than the limit of %d",
                IR_MAX_NESTING);
    in->nesting--;
    declared->about->is_open = false;
    declared->about->is_built = true;
    declared->about->refusal = in->refusal;
    in->refusal = outer_refusal;
    in->declaring = outer;
    in->takes_defaults = outer_takes_defaults;
}

static void spread_refusal(reader *in, definition *first) {
    definitions pending = {0};
    IR_PUSH(&in->module->arena, pending, first);
    while (pending.count) {
        details *about = pending.items[--pending.count]->about;
        if (about->refusal) continue;
        about->refusal = in->refusal;
        if (about->symbol && !about->function) about->symbol->is_refused = true;
        for (uint32_t i = 0; i < about->users.count; i++) IR_PUSH(&in->module->arena, pending, about->users.items[i]);
    }
    in->refusal = NULL;
}

/* LLVM's own backend gives a variable that is one pointer the type of some access to it, which may be a smaller one.
 * Its initial value, or else its alignment, still has a pointer's size. Gives the type that it must have, or NULL. */
static const ir_type *find_lost_pointer(const reader *in, const definition *declared, const ir_value *initializer) {
    if (!read_is_made_by(in, IR_GENERATOR_LLVM_BACKEND) || read_is_unresolved(declared)) return NULL;
    const ir_value *global = declared->value;
    const ir_type *guess = global->type->element, *word = ir_size_type(in->module);
    if (!initializer) {
        bool is_local = ir_points_to(global->type, SpvStorageClassWorkgroup);
        return is_local && guess->size < word->size && global->alignment == word->size ? word : NULL;
    }
    if (initializer->type->kind == IR_POINTER) return guess->kind == IR_POINTER ? NULL : initializer->type;
    return initializer->type == word && guess != word ? word : NULL; /* a null pointer may be written as a number */
}

/* Its users go on seeing it as it was declared. */
static void retype_global(reader *in, definition *declared, const ir_type *pointee) {
    ir_value *global = declared->value;
    const ir_type *seen = global->type;
    global->type = ir_pointer_type(in->module, seen->storage, pointee);
    declared->value = ir_retype_constant(in->module, global, seen);
}

/* Apart from the global itself, because globals may point to each other. */
void read_initializer(reader *in, definition *declared) {
    cursor at = read_instruction(declared->definition);
    for (int i = 0; i < 3; i++) read_word(in, &at);
    const ir_symbol *symbol = declared->about->symbol;
    if (!declared->value || (symbol && symbol->target)) return;
    ir_value *global = declared->value;
    if (!declared->about->refusal && !(global->flags & IR_BUILT_IN))
        IR_PUSH(&in->module->arena, in->module->declared_globals, global);

    in->declaring = declared;
    ir_value *initializer = read_has_more(&at) ? read_value(in, &at) : NULL;
    in->declaring = NULL;
    const ir_type *lost = find_lost_pointer(in, declared, initializer);
    if (lost) retype_global(in, declared, lost);
    if (!initializer || initializer->op == SpvOpUndef) return;
    if (global->type->storage == SpvStorageClassWorkgroup)
        read_refuse(in, "uses a local variable with an initialiser, which OpenCL does not allow");
    if (in->refusal) {
        spread_refusal(in, declared);
        return;
    }
    initializer = ir_retype_constant(in->module, initializer, global->type->element);
    if (!initializer) read_fail(in, &at, "has an initialiser of the wrong type");
    ir_add_operands(in->module, global, 1, &initializer);
}
