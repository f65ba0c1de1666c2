/* Describes kernels and their arguments, and works out which buffers they may read and write. */
#include "spirv/analysis/reflect.h"
#include "spirv/analysis/analysis.h"
#include "spirv/ir/clone.h"
#include "spirv/ir/type_names.h"

#include <string.h>

enum { READ = 1, WRITTEN = 2, ESCAPED = READ | WRITTEN };

/* A function's `scratch`. */
typedef struct {
    uint8_t *access;         /* to what each parameter points to */
    const ir_type **used_as; /* what each parameter points to, going by its uses; NULL if they do not tell */
    bool follows_pointers;
} pointer_uses;

/* The `scratch` of a pointer, or of a plain variable that holds one. An access counts for the pointer's sources too. */
typedef struct {
    uint8_t access;
    bool is_plain_variable;
    ir_values sources;
    const ir_type *used_as;
} flow;

typedef struct {
    ir_module *module;
    uint32_t mark;
    ir_values changed;
} search;

static flow *flow_of(search *self, ir_value *value) {
    if (value->mark != self->mark) {
        value->mark = self->mark;
        value->scratch = IR_NEW(&self->module->arena, flow, 1);
    }
    return value->scratch;
}

static void add_access(search *self, ir_value *pointer, uint8_t access) {
    flow *known = flow_of(self, pointer);
    if ((known->access | access) == known->access) return;
    known->access |= access;
    IR_PUSH(&self->module->arena, self->changed, pointer);
}

static void add_source(search *self, ir_value *pointer, ir_value *source) {
    flow *known = flow_of(self, pointer);
    IR_PUSH(&self->module->arena, known->sources, source);
}

static uint8_t access_by(const ir_value *instruction, uint32_t index) {
    ir_op op = instruction->op;
    if (op == SpvOpFunctionCall) return ((const pointer_uses *)instruction->callee->scratch)->access[index];
    if (op == SpvOpPtrEqual || op == SpvOpPtrNotEqual) return 0;
    if (op == SpvOpStore && index == 1) return ESCAPED;
    if (op == SpvOpCopyMemory || op == SpvOpCopyMemorySized || op == IR_OP_COPY_START || op == IR_OP_MATRIX_LOAD)
        return index == 0 ? WRITTEN : READ;
    if (op == IR_OP_MATRIX_STORE) return index == 0 ? READ : WRITTEN;
    if (op == SpvOpGroupAsyncCopy) return index == 1 ? WRITTEN : READ;
    uint8_t access = (ir_op_has(op, IR_OP_READS) ? READ : 0) | (ir_op_has(op, IR_OP_WRITES) ? WRITTEN : 0);
    return access ? access : ESCAPED;
}

static bool may_be_buffer(const ir_type *type) {
    if (type->kind != IR_POINTER) return type->holds_pointer;
    return type->storage != SpvStorageClassFunction && type->storage != SpvStorageClassWorkgroup;
}

/* Unless it optimises, LLVM's own backend declares pointers to bytes and casts them where they are used. Only their
 * alignment is the source's, so the first cast to a type of that alignment is taken for the declaration. */
static void note_use(search *self, const ir_value *instruction, uint32_t index) {
    ir_value *pointer = instruction->operands[index];
    if (pointer->op != SpvOpFunctionParameter || pointer->type->element->size != 1) return;
    const ir_type *type = instruction->op == SpvOpBitcast ? instruction->type : NULL;
    type = type && type->kind == IR_POINTER ? type->element : NULL;
    if (instruction->op == SpvOpFunctionCall)
        type = ((const pointer_uses *)instruction->callee->scratch)->used_as[index];
    if (!type || type->size <= 1 || (pointer->alignment && pointer->alignment != type->alignment)) return;
    if (!flow_of(self, pointer)->used_as) flow_of(self, pointer)->used_as = type;
}

/* Returns whether the instruction makes a buffer's address out of something other than a parameter. */
static bool follow_instruction(search *self, ir_value *instruction) {
    ir_op op = instruction->op;
    ir_value **operands = instruction->operands;
    if ((op == SpvOpLoad || op == SpvOpStore) && flow_of(self, operands[0])->is_plain_variable) {
        add_source(self, op == SpvOpLoad ? instruction : operands[0], operands[op == SpvOpStore]);
        return false;
    }
    bool derives = op == SpvOpPhi || op == SpvOpSelect || ir_op_is_access_chain(op) || ir_op_is_pointer_cast(op) ||
                   op == SpvOpGenericCastToPtrExplicit;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (operands[i]->type->kind != IR_POINTER) continue;
        note_use(self, instruction, i);
        if (derives)
            add_source(self, instruction, operands[i]);
        else
            add_access(self, operands[i], access_by(instruction, i));
    }
    if (op == SpvOpFunctionCall) return ((const pointer_uses *)instruction->callee->scratch)->follows_pointers;
    bool from_bits = op == SpvOpConvertUToPtr || (op == SpvOpBitcast && operands[0]->type->kind != IR_POINTER);
    return (from_bits || op == SpvOpCompositeExtract || ir_op_has(op, IR_OP_READS)) && may_be_buffer(instruction->type);
}

static void find_pointer_uses(ir_function *function) {
    ir_module *module = function->module;
    pointer_uses *result = function->scratch = IR_NEW(&module->arena, pointer_uses, 1);
    uint32_t plain = ir_mark_plain_variables(function);
    search self = {.module = module, .mark = ir_new_mark(module)};
    for (uint32_t i = 0; i < function->variables.count; i++) {
        ir_value *variable = function->variables.items[i];
        if (variable->mark == plain && variable->type->element->kind == IR_POINTER)
            flow_of(&self, variable)->is_plain_variable = true;
    }

    IR_FOR_INSTRUCTIONS (instruction, function) result->follows_pointers |= follow_instruction(&self, instruction);
    while (self.changed.count) {
        const flow *known = self.changed.items[--self.changed.count]->scratch;
        for (uint32_t i = 0; i < known->sources.count; i++) add_access(&self, known->sources.items[i], known->access);
    }
    result->access = IR_NEW(&module->arena, uint8_t, function->parameters.count);
    result->used_as = IR_NEW(&module->arena, const ir_type *, function->parameters.count);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const flow *known = flow_of(&self, function->parameters.items[i]);
        result->access[i] = known->access;
        result->used_as[i] = known->used_as;
    }
}

static spirv_number number_of(const ir_type *type) {
    const ir_type *scalar = ir_scalar_of(type);
    if (!scalar->bits) return (spirv_number){SPIRV_NUMBER_NONE, 0, 0};
    spirv_number_kind kind = scalar->kind == IR_FLOAT ? SPIRV_NUMBER_FLOAT : SPIRV_NUMBER_INT;
    return (spirv_number){scalar->kind == IR_BOOL ? SPIRV_NUMBER_BOOL : kind, scalar->bits, ir_components(type)};
}

static const char *describe_type(ir_arena *arena, const ir_type *type) {
    switch (type->kind) {
    case IR_POINTER: return ir_format(arena, "%s*", describe_type(arena, type->element));
    case IR_ARRAY:
        return ir_format(arena, "%s[%llu]", describe_type(arena, type->element), (unsigned long long)type->length);
    case IR_STRUCT: return type->name ? ir_format(arena, "struct %.200s", type->name) : "struct";
    default: return ir_plain_type_name(arena, type, true);
    }
}

static spirv_arg_kind kind_of(const ir_value *parameter) {
    const ir_type *type = parameter->type;
    if (type->kind == IR_IMAGE) return SPIRV_ARG_IMAGE;
    if (type->kind == IR_SAMPLER) return SPIRV_ARG_SAMPLER;
    if (parameter->flags & IR_BY_VALUE) type = type->element;
    if (ir_points_to(parameter->type, SpvStorageClassWorkgroup)) return SPIRV_ARG_LOCAL;
    if (parameter->type->kind == IR_POINTER && !(parameter->flags & IR_BY_VALUE)) return SPIRV_ARG_BUFFER;
    return ir_scalar_of(type)->bits ? SPIRV_ARG_VALUE : SPIRV_ARG_STRUCT;
}

/* clang adds an ending to the name of a parameter whose type it has changed. */
static const char *name_in_source(ir_arena *arena, const ir_value *parameter) {
    const char *name = parameter->name ? parameter->name : "", *ending = strstr(name, ".coerce");
    return ir_format(arena, "%.*s", (int)(ending ? (size_t)(ending - name) : strlen(name)), name);
}

static spirv_arg describe_argument(ir_arena *arena, const ir_value *parameter, uint8_t access, const ir_type *used_as) {
    const ir_type *type = parameter->type, *data = type->kind == IR_POINTER ? type->element : type;
    spirv_arg arg = {.name = name_in_source(arena, parameter), .kind = kind_of(parameter)};
    bool is_pointer = arg.kind == SPIRV_ARG_BUFFER || arg.kind == SPIRV_ARG_LOCAL;
    if (is_pointer && used_as && parameter->alignment) data = used_as;
    arg.type_name = arg.base_type_name = ir_format(arena, "%s%s", describe_type(arena, data), is_pointer ? "*" : "");
    if (arg.kind == SPIRV_ARG_IMAGE) {
        arg.type_name = ir_format(arena, "%s %s", ir_access_name(type->access), arg.base_type_name);
        arg.image_dimensions = ir_image_coordinates(type) - type->is_arrayed;
        arg.may_read = type->access != SpvAccessQualifierWriteOnly;
        arg.may_write = type->access != SpvAccessQualifierReadOnly;
    }
    if (type->holds_handle) return arg;

    arg.number = number_of(data);
    arg.size = (size_t)data->size;
    arg.alignment = parameter->alignment > data->alignment ? parameter->alignment : data->alignment;
    if (!is_pointer) return arg;

    arg.is_constant = type->storage == SpvStorageClassUniformConstant;
    arg.may_read = access & READ;
    arg.may_write = (access & WRITTEN) && !arg.is_constant;
    arg.is_const = arg.is_constant || (parameter->flags & IR_READ_ONLY);
    arg.is_restrict = parameter->flags & IR_RESTRICT;
    arg.is_volatile = parameter->flags & IR_VOLATILE;
    /* Only an optimiser declares a parameter read-only, so the name also goes by what the code does. */
    bool reads_only = arg.is_const || (arg.may_read && !arg.may_write);
    arg.type_name = ir_format(arena, "%s %s%s", ir_address_space_name(type->storage),
                              reads_only && !arg.is_constant ? "const " : "", arg.base_type_name);
    return arg;
}

static spirv_kernel describe_kernel(ir_arena *arena, const ir_kernel *kernel) {
    const ir_function *function = kernel->function;
    const pointer_uses *known = kernel->refusal ? NULL : function->scratch;
    spirv_arg *args = IR_NEW(arena, spirv_arg, function->parameters.count);
    for (uint32_t i = 0; i < function->parameters.count; i++)
        args[i] = describe_argument(arena, function->parameters.items[i], known ? known->access[i] : ESCAPED,
                                    known ? known->used_as[i] : NULL);

    spirv_kernel result = {
        .name = ir_format(arena, "%s", kernel->name),
        .args = args,
        .arg_count = function->parameters.count,
        .required_sub_group_size = kernel->sub_group_size,
        .math = known ? ir_kernel_math(kernel) & SPIRV_MATH_ALL : 0,
        .computes_with_floats = known && ir_kernel_math(kernel),
        .sees_groups = !known || (function->uses & IR_USES_GROUPS),
        .follows_pointers = !known || known->follows_pointers,
        .prints = function->uses & IR_USES_PRINTF,
        .may_fault = function->uses & IR_USES_KERNEL_FAULTS,
        .is_constructor = kernel->is_constructor,
        .uses_sub_groups = function->uses & IR_USES_SUB_GROUPS,
        .needs_whole_sub_groups = kernel->needs_whole_sub_groups,
    };
    memcpy(result.required_group_size, kernel->group_size, sizeof kernel->group_size);
    return result;
}

/* A string's has a dot, and C++ mangles guards and virtual tables with a prefix of their own. */
static bool is_compilers_name(const char *name) {
    return !*name || strchr(name, '.') || strncmp(name, "_ZG", 3) == 0 || strncmp(name, "_ZT", 3) == 0;
}

bool ir_is_named_variable(const ir_value *global) {
    bool is_in_buffer = ir_points_to(global->type, SpvStorageClassCrossWorkgroup) ||
                        ir_points_to(global->type, SpvStorageClassUniformConstant);
    return global->op == SpvOpVariable && is_in_buffer && !global->type->element->holds_handle && global->name &&
           !is_compilers_name(global->name);
}

/* A producer may have folded the value of such a constant already. One that has no value is for the host to set. */
bool ir_is_fixed_variable(const ir_value *global) {
    return global->type->storage == SpvStorageClassUniformConstant && global->operand_count &&
           global->operands[0]->op != SpvOpUndef;
}

static void describe_variables(ir_module *module, spirv_reflection *reflection) {
    spirv_variable *variables = IR_NEW(module->results, spirv_variable, module->declared_globals.count);
    for (uint32_t i = 0; i < module->declared_globals.count; i++) {
        const ir_value *global = module->declared_globals.items[i];
        if (!ir_is_named_variable(global)) continue;
        const ir_type *type = global->type->element;
        variables[reflection->variable_count++] = (spirv_variable){
            .name = ir_format(module->results, "%s", global->name),
            .type_name = ir_format(module->results, "%s", describe_type(&module->arena, type)),
            .size = type->size,
            .alignment = global->alignment > type->alignment ? global->alignment : type->alignment,
            .is_fixed = ir_is_fixed_variable(global),
        };
    }
    reflection->variables = variables;
}

static bool differ_in_math(const spirv_kernel *kernels, uint32_t count) {
    const spirv_kernel *last = NULL;
    for (const spirv_kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        if (!kernel->computes_with_floats) continue;
        if (last && last->math != kernel->math) return true;
        last = kernel;
    }
    return false;
}

static uint32_t count_for_driver(const ir_function *function) {
    enum { FOR_A_MATRIX_OPERATION = 200 }; /* about what one becomes */
    uint32_t operations =
        function->uses & IR_USES_MATRICES ? ir_list_instructions(function, IR_USES_MATRICES).count : 0;
    return ir_count_instructions(function) + FOR_A_MATRIX_OPERATION * operations;
}

void ir_reflect(ir_module *module, spirv_reflection *reflection) {
    for (uint32_t i = 0; i < module->functions.count; i++) find_pointer_uses(module->functions.items[i]);
    spirv_kernel *kernels = IR_NEW(module->results, spirv_kernel, module->kernels.count);
    for (uint32_t i = 0; i < module->kernels.count; i++)
        kernels[i] = describe_kernel(module->results, module->kernels.items[i]);
    describe_variables(module, reflection);
    reflection->kernels = kernels;
    reflection->kernel_count = module->kernels.count;
    reflection->mixes_math = differ_in_math(kernels, module->kernels.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        reflection->instruction_count += count_for_driver(module->functions.items[i]);
}
