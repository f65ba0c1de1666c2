/* Checks each instruction against its signature, and that each value is defined wherever it is used. */
#include "spirv/ir/check.h"
#include "spirv/ir/order.h"

#include <string.h>

static _Noreturn void reject(const ir_value *instruction, const char *problem) {
    const ir_function *function = instruction->block->function;
    ir_fail(&function->module->arena, SPIRV_INVALID, "the module is damaged: an Op%s in function '%.100s' %s",
            ir_opcode_name(instruction->op < IR_OP_BUILT_IN ? instruction->op : SpvOpExtInst),
            function->name ? function->name : "", problem);
}

void ir_require(const ir_value *instruction, bool condition, const char *problem) {
    if (!condition) reject(instruction, problem);
}

/* What a phi takes is worked out in the block that it comes from. */
static ir_builder before_use(ir_value *instruction, uint32_t index) {
    return ir_before(instruction->op == SpvOpPhi ? instruction->targets[index]->last : instruction);
}

static ir_value *cast_pointer(ir_builder *builder, ir_value *pointer, const ir_type *type) {
    if (ir_is_zero(pointer) || pointer->op == SpvOpUndef) return ir_null(builder->module, type);
    SpvStorageClass from = pointer->type->storage;
    if (from != type->storage && from != SpvStorageClassGeneric && type->storage != SpvStorageClassGeneric) return NULL;
    pointer = ir_build_pointer_to(builder, type->element, pointer);
    if (from == type->storage) return pointer;
    if (from == SpvStorageClassUniformConstant || type->storage == SpvStorageClassUniformConstant)
        ir_refuse(builder->block->function, "casts between constant and generic pointers, which OpenCL does not allow");
    return IR_BUILD(builder, from == SpvStorageClassGeneric ? SpvOpGenericCastToPtr : SpvOpPtrCastToGeneric, type,
                    pointer);
}

/* NULL if it cannot be done. */
static ir_value *coerce(ir_builder *builder, ir_value *value, const ir_type *type) {
    if (value->type == type) return value;
    if (value->type->kind == IR_POINTER && type->kind == IR_POINTER) return cast_pointer(builder, value, type);
    if (value->type == ir_scalar_of(type)) return ir_build_splat(builder, type, value);
    if (ir_is(value->type, IR_INT) && ir_is(type, IR_INT) && ir_components(value->type) == ir_components(type))
        return ir_build_resize(builder, type, value, false); /* LLVM's own backend leaves out some truncations */
    if (value->op == SpvOpUndef || ir_is_zero(value)) return type->size ? ir_null(builder->module, type) : NULL;
    return NULL;
}

void ir_coerce_operand(ir_value *instruction, uint32_t index, const ir_type *type) {
    ir_builder builder = before_use(instruction, index);
    ir_value *operand = coerce(&builder, instruction->operands[index], type);
    if (!operand) reject(instruction, "has an operand of the wrong type");
    instruction->operands[index] = operand;
}

void ir_coerce_pointee(ir_value *instruction, uint32_t index, const ir_type *pointee) {
    const ir_type *type = instruction->operands[index]->type;
    ir_require(instruction, type->kind == IR_POINTER, "needs a pointer");
    if (type->element != pointee)
        ir_coerce_operand(instruction, index,
                          ir_pointer_type(instruction->block->function->module, type->storage, pointee));
}

void ir_coerce_result(ir_value *instruction, const ir_type *actual) {
    if (instruction->type == actual) return;
    ir_builder builder = ir_before(instruction);
    ir_value *copy = ir_build_copy(&builder, instruction);
    copy->type = actual;
    ir_value *cast = actual->kind == IR_POINTER ? coerce(&builder, copy, instruction->type) : NULL;
    if (!cast) reject(instruction, "has a result of the wrong type");
    ir_morph(builder.module, instruction, SpvOpCopyObject, cast);
}

static ir_value *materialize(ir_builder *builder, ir_value *constant) {
    if (!(constant->flags & IR_HAS_ADDRESS)) return constant;
    const ir_type *type = constant->type;
    if (constant->op == SpvOpConstantComposite) {
        ir_value **parts = IR_NEW(&builder->module->arena, ir_value *, constant->operand_count);
        for (uint32_t i = 0; i < constant->operand_count; i++) parts[i] = materialize(builder, constant->operands[i]);
        return ir_build(builder, SpvOpCompositeConstruct, type, constant->operand_count, parts);
    }
    ir_value *offset = ir_constant(builder->module, ir_size_type(builder->module), constant->literal);
    if (!constant->operand_count) return IR_BUILD(builder, SpvOpConvertUToPtr, type, offset);

    const ir_type *pointee = type->kind == IR_POINTER ? type->element : ir_int_type(builder->module, 8);
    ir_value *pointer = ir_build_offset(builder, pointee, constant->operands[0], offset);
    return type->kind == IR_POINTER ? cast_pointer(builder, pointer, type)
                                    : IR_BUILD(builder, SpvOpConvertPtrToU, type, pointer);
}

static bool fits(char code, const ir_type *type) {
    switch (code) {
    case 'i':
    case 'I': return ir_is(type, IR_INT);
    case 'f':
    case 'G': return ir_is(type, IR_FLOAT);
    case 'b': return ir_is(type, IR_BOOL);
    case 'N': return ir_is_number(type);
    case 'k':
    case 's': return type->kind == IR_INT;
    case 'F': return type->kind == IR_FLOAT;
    case 'B': return type->kind == IR_BOOL;
    case 'x': return ir_scalar_of(type)->bits != 0;
    case 'p': return type->kind == IR_POINTER;
    case 'g': return type->kind == IR_IMAGE;
    case 'e': return type->kind == IR_EVENT;
    case '-': return type->kind == IR_VOID;
    case '?': return type->kind != IR_FUNCTION;
    default: return type->kind != IR_VOID && type->kind != IR_FUNCTION;
    }
}

static void check_operand(ir_module *module, ir_value *instruction, uint32_t index, char code) {
    const ir_value *operand = instruction->operands[index];
    if (code == 'e' && ir_is_zero(operand)) code = 'R';
    ir_require(instruction, fits(code, operand->type), "has an operand of the wrong type");
    switch (code) {
    case 'R': ir_coerce_operand(instruction, index, instruction->type); break;
    case '0': ir_coerce_operand(instruction, index, instruction->operands[0]->type); break;
    case 'P': ir_coerce_pointee(instruction, index, instruction->type); break;
    case 'k': ir_require(instruction, operand->op == SpvOpConstant, "needs a constant operand"); break;
    case 'i':
    case 'f':
    case 'b':
        if (ir_components(operand->type) != ir_components(instruction->type))
            ir_coerce_operand(instruction, index,
                              ir_shaped_like(module, ir_scalar_of(operand->type), instruction->type));
        break;
    default: break;
    }
}

static void check_signature(ir_module *module, ir_value *instruction) {
    const char *signature = ir_describe_op(instruction->op)->signature;
    ir_require(instruction, fits(signature[0], instruction->type), "has a result of the wrong type");
    const char *code = signature + 2;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        code += strspn(code, "[L#%nm");
        ir_require(instruction, *code, "has too many operands");
        check_operand(module, instruction, i, *code);
        if (*code != '.') code++;
    }
}

/* The instructions before this one have the mark `seen`. */
static const char *find_misplacement(const ir_value *instruction, uint32_t seen) {
    bool is_phi = instruction->op == SpvOpPhi;
    if (is_phi && instruction->previous && instruction->previous->op != SpvOpPhi)
        return "is not at the start of its block";
    if (is_phi && !instruction->operand_count) return "is in the entry block";
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        if (!operand->block) continue;
        bool is_available = is_phi ? ir_dominates(operand->block, instruction->targets[i])
                                   : operand->mark == seen && ir_dominates(operand->block, instruction->block);
        if (!is_available) return "uses a value that is not defined on every path to it";
    }
    return NULL;
}

static const char *find_broken_link(const ir_value *instruction) {
    const ir_function *function = instruction->block->function;
    if (ir_op_has(instruction->op, IR_OP_ENDS_BLOCK) == (instruction->next != NULL))
        return instruction->next ? "ends its block too early" : "is last in a block that has no end";
    if (instruction->op == SpvOpPhi && instruction->operand_count != instruction->block->predecessors.count)
        return "does not have one value for each predecessor";
    for (uint32_t i = 0; i < instruction->target_count; i++) {
        const ir_block *target = instruction->targets[i];
        if (target->index >= function->blocks.count || function->blocks.items[target->index] != target)
            return "names a block that is not in its function";
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        bool is_here = operand->block ? operand->block->function == function : !ir_describe_op(operand->op);
        if (!is_here) return "uses an instruction that is not in its function";
    }
    return NULL;
}

const char *ir_find_broken_structure(const ir_function *function) {
    uint32_t seen = ir_new_mark(function->module);
    IR_FOR_INSTRUCTIONS (instruction, function) {
        const char *problem = find_broken_link(instruction);
        if (!problem) problem = find_misplacement(instruction, seen);
        if (problem)
            return ir_format(&function->module->arena, "%s %%%u %s", ir_describe_op(instruction->op)->name,
                             instruction->id, problem);
        instruction->mark = seen;
    }
    return NULL;
}

/* LLVM's own backend tests whether floats were exchanged with OpIEqual. It is their bits that count. */
static void mend_exchange_test(ir_value *test) {
    if (test->op != SpvOpIEqual) return;
    ir_op source = test->operands[0]->op;
    const ir_type *type = test->operands[0]->type;
    if (source != SpvOpAtomicCompareExchange && source != SpvOpAtomicCompareExchangeWeak) return;
    if (type->kind != IR_FLOAT || test->operands[1]->type != type) return;
    ir_builder builder = ir_before(test);
    const ir_type *bits = ir_int_type(builder.module, type->bits);
    for (uint32_t i = 0; i < 2; i++) test->operands[i] = ir_build_bitcast(&builder, bits, test->operands[i]);
}

/* llvm-spirv writes get_global_size(3) as the fourth component of a vector of three. */
static void mend_fourth_dimension(ir_value *extract) {
    if (extract->op != SpvOpCompositeExtract || extract->index_count != 1) return;
    const ir_value *vector = extract->operands[0];
    if (vector->op != SpvOpLoad || !(vector->operands[0]->flags & IR_BUILT_IN)) return;
    if (extract->indices[0] < ir_components(vector->type)) return;
    ir_module *module = extract->block->function->module;
    ir_value *index = ir_constant_u32(module, (uint32_t)extract->indices[0]);
    ir_morph(module, extract, SpvOpVectorExtractDynamic, extract->operands[0]);
    ir_add_operands(module, extract, 1, &index);
}

/* Unless it is allowed the extension for integers, LLVM's own backend writes the instruction for floats. */
static void refuse_signless_dot(ir_value *dot) {
    if (dot->op != SpvOpDot || dot->type->kind != IR_INT) return;
    ir_refuse(dot->block->function, "has a dot product of integers whose signs its compiler has lost; build the "
                                    "source with `ambi compile`");
    dot->op = SpvOpUDot;
}

void ir_check_function(ir_function *function) {
    uint32_t seen = ir_new_mark(function->module);
    IR_FOR_INSTRUCTIONS (instruction, function) {
        const char *problem = find_misplacement(instruction, seen);
        if (problem) reject(instruction, problem);
        instruction->mark = seen;
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            if (!(instruction->operands[i]->flags & IR_HAS_ADDRESS)) continue;
            ir_builder builder = before_use(instruction, i);
            instruction->operands[i] = materialize(&builder, instruction->operands[i]);
        }
        mend_exchange_test(instruction);
        mend_fourth_dimension(instruction);
        refuse_signless_dot(instruction);
        check_signature(function->module, instruction);
        ir_check_operands(instruction);
    }
}
