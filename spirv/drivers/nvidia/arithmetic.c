/* Arithmetic that NVIDIA's compiler gets wrong, in terms that it gets right. */
#include "spirv/drivers/nvidia/nvidia.h"

/* When a quotient of vectors is shuffled, the compiler may make the unused components of its divisor undefined, and
 * then takes the whole quotient for undefined. */
ir_value *nvidia_divide_by_component(ir_builder *builder, ir_value *division, void *context) {
    (void)context;
    ir_op op = division->op;
    bool divides = op == SpvOpUDiv || op == SpvOpSDiv || op == SpvOpUMod || op == SpvOpSRem;
    if (!divides || division->type->kind != IR_VECTOR) return NULL;
    ir_value *parts[16];
    for (uint32_t i = 0; i < ir_components(division->type); i++) {
        ir_value *dividend = ir_build_extract(builder, division->operands[0], i);
        parts[i] = ir_build_binary(builder, op, dividend, ir_build_extract(builder, division->operands[1], i));
    }
    return ir_build_vector(builder, division->type, parts);
}

/* The assembler folds this conversion into one from a float before it, and so loses that one's lower limit of 0. */
ir_value *nvidia_saturate_by_minimum(ir_builder *builder, ir_value *conversion, void *context) {
    (void)context;
    if (conversion->op != SpvOpSatConvertUToS) return NULL;
    ir_value *operand = conversion->operands[0];
    uint32_t bits = ir_scalar_of(conversion->type)->bits;
    if (bits <= ir_scalar_of(operand->type)->bits)
        operand = ir_build_with_constant(builder, IR_STD(UMin), operand, ir_mask(bits - 1));
    return ir_build_resize(builder, conversion->type, operand, false);
}

/* Producers narrow a vector's component to a byte by seeing the vector as bytes. The compiler then takes that byte with
 * its neighbour still attached, and may leave out a later extension of the sign. */
ir_value *nvidia_shift_byte_out(ir_builder *builder, ir_value *extract, void *context) {
    (void)context;
    if (extract->op != SpvOpCompositeExtract || extract->type != ir_int_type(builder->module, 8)) return NULL;
    const ir_value *bytes = extract->operands[0];
    if (bytes->op != SpvOpBitcast || bytes->operands[0]->type->kind != IR_VECTOR) return NULL;
    ir_value *whole = bytes->operands[0];
    uint32_t bits = whole->type->element->bits;
    uint64_t first_bit = 8 * extract->indices[0];
    ir_value *part = ir_build_extract(builder, whole, first_bit / bits);
    part = ir_build_bitcast(builder, ir_int_type(builder->module, bits), part);
    part = ir_build_with_constant(builder, SpvOpShiftRightLogical, part, first_bit % bits);
    return ir_build_resize(builder, extract->type, part, false);
}

/* These give the low 16 bits in a way that the optimiser cannot see through. There is one for each width: where a long
 * is narrowed in two steps, the assembler may overwrite a part of it. */
static const ir_intrinsic narrow_int = {
    "ambi_narrow_int", .definition = "ushort ambi_narrow_int(uint value) {\n"
                                     "    ushort low;\n"
                                     "    __asm__(\"cvt.u16.u32 %0, %1;\" : \"=h\"(low) : \"r\"(value));\n"
                                     "    return low;\n"
                                     "}\n"};
static const ir_intrinsic narrow_long = {
    "ambi_narrow_long", .definition = "ushort ambi_narrow_long(ulong value) {\n"
                                      "    ushort low;\n"
                                      "    __asm__(\"cvt.u16.u64 %0, %1;\" : \"=h\"(low) : \"l\"(value));\n"
                                      "    return low;\n"
                                      "}\n"};

static bool may_become_negation(const ir_value *instruction) {
    if (!ir_is(instruction->type, IR_INT) || ir_scalar_of(instruction->type)->bits != 16) return false;
    switch (instruction->op) {
    case SpvOpSNegate:
    case SpvOpIMul:
    case SpvOpNot:        /* ~x + 1 */
    case SpvOpBitwiseXor: /* the same, and (x + sign) ^ sign */
    case IR_STD(SAbs): return true;
    case SpvOpISub: return !ir_is_constant(instruction->operands[1]);
    case SpvOpUConvert:
    case SpvOpSConvert:
        return ir_scalar_of(instruction->operands[0]->type)->bits > 16 && !(instruction->flags & IR_SATURATED);
    default: return false;
    }
}

/* A component of the result, before it is cut to 16 bits. */
static ir_value *build_wide_component(ir_builder *builder, const ir_value *instruction, uint32_t index) {
    if (ir_op_has(instruction->op, IR_OP_CONVERTS)) return ir_build_component(builder, instruction->operands[0], index);
    const ir_type *word = ir_int_type(builder->module, 32);
    ir_value *operands[2] = {NULL};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] =
            ir_build_resize(builder, word, ir_build_component(builder, instruction->operands[i], index), true);
    return ir_build(builder, instruction->op, word, instruction->operand_count, operands);
}

/* The assembler takes the 16-bit negation or magnitude of -32768 for +32768. So whatever the optimiser could turn into
 * one is done in 32 bits, and is narrowed where the optimiser cannot follow. */
ir_value *nvidia_negate_in_32_bits(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    if (!may_become_negation(instruction)) return NULL;
    const ir_type *type = instruction->type;
    ir_value *parts[16];
    for (uint32_t i = 0; i < ir_components(type); i++) {
        ir_value *wide = build_wide_component(builder, instruction, i);
        const ir_intrinsic *narrow = wide->type->bits == 32 ? &narrow_int : &narrow_long;
        parts[i] = ir_build_intrinsic(builder, narrow, ir_scalar_of(type), 1, &wide);
    }
    return ir_build_vector(builder, type, parts);
}

static const ir_intrinsic multiply_float = {
    "ambi_multiply_float", .definition =
                               "float ambi_multiply_float(float a, float b) {\n"
                               "    float product;\n"
                               "    __asm__(\"mul.rn.f32 %0, %1, %2;\" : \"=f\"(product) : \"f\"(a), \"f\"(b));\n"
                               "    return product;\n"
                               "}\n"};
static const ir_intrinsic multiply_double = {
    "ambi_multiply_double", .definition =
                                "double ambi_multiply_double(double a, double b) {\n"
                                "    double product;\n"
                                "    __asm__(\"mul.rn.f64 %0, %1, %2;\" : \"=d\"(product) : \"d\"(a), \"d\"(b));\n"
                                "    return product;\n"
                                "}\n"};

/* Whether an operand could end up in a sum, or in one that the optimiser makes. mad() and an ordinary quotient may
 * round as they please. */
static bool may_add(const ir_module *module, const ir_value *user) {
    switch (user->op) {
    case SpvOpFDiv: return (module->math & SPIRV_MATH_ROUNDED_DIVISION) || ir_scalar_of(user->type)->bits != 32;
    case SpvOpFMul:
    case IR_STD(Mad):
    case IR_STD(Sqrt):
    case IR_STD(Rsqrt): return false;
    default: return true;
    }
}

static ir_value *round_product(ir_builder *builder, ir_value *product, void *exposed) {
    if (product->mark != *(const uint32_t *)exposed) return NULL;
    const ir_type *type = product->type, *scalar = ir_scalar_of(type);
    if (product->op != SpvOpFMul || scalar->bits == 16 || (product->flags & IR_WAS_CONTRACTIBLE)) return NULL;
    ir_value *parts[16];
    for (uint32_t i = 0; i < ir_components(type); i++) {
        ir_value *a = ir_build_component(builder, product->operands[0], i);
        ir_value *b = ir_build_component(builder, product->operands[1], i);
        parts[i] = ir_build_intrinsic(builder, scalar->bits == 32 ? &multiply_float : &multiply_double, scalar, 2,
                                      (ir_value *[]){a, b});
    }
    return ir_build_vector(builder, type, parts);
}

/* The assembler fuses any product with a sum, unless the product names its rounding. FP_CONTRACT OFF has all scalar
 * products do so and no others, and the optimiser cannot fold such a product. So this takes the pragma's place. */
void nvidia_round_products(ir_module *module) {
    uint32_t exposed = ir_new_mark(module);
    for (uint32_t f = 0; f < module->functions.count; f++) {
        ir_function *function = module->functions.items[f];
        if (!(function->uses & IR_USES_NO_CONTRACTION)) continue;
        IR_FOR_INSTRUCTIONS (user, function) {
            for (uint32_t i = 0; i < user->operand_count && may_add(module, user); i++)
                user->operands[i]->mark = exposed;
        }
        ir_rewrite_function(function, round_product, &exposed);
    }
}
