/* Prints built-in variables, and the collectives that the driver has itself. */
#include "spirv/print/printer.h"

const char *c_built_in(printer *out, const ir_value *built_in) {
    const ir_built_in_info *info = ir_describe_built_in(built_in->literal);
    if (info->components == 1) return c_format(out, "%s()", info->function);
    unsigned index = (unsigned)built_in->operands[0]->literal;
    if (info->components == 4) return c_format(out, "%s().s%u", info->function, index);
    /* Before OpenCL C 2.0, all groups are whole. */
    bool is_uniform = info->built_in == SpvBuiltInEnqueuedWorkgroupSize && !out->target->opencl_c_version;
    return c_format(out, "%s(%u)", is_uniform ? "get_local_size" : info->function, index);
}

static const char *function_name(printer *out, const ir_value *collective) {
    static const char *const forms[] = {"reduce", "scan_inclusive", "scan_exclusive", "clustered_reduce"};
    static const char *const counts[] = {"bit_count", "inclusive_scan", "exclusive_scan"};
    const ir_op_info *info = ir_describe_op(collective->op);
    if (info->uses & IR_USES_INTEL_SUB_GROUPS) return info->spelling;
    const char *scope = collective->operands[0]->literal == SpvScopeSubgroup ? "sub_group" : "work_group";
    if (info->signature[3] != '#') return c_format(out, "%s_%s", scope, info->spelling);
    if (collective->op == SpvOpGroupNonUniformBallotBitCount)
        return c_format(out, "sub_group_ballot_%s", counts[collective->literal]);
    bool is_non_uniform =
        (info->uses & IR_USES_GROUP_ARITHMETIC) && collective->literal != SpvGroupOperationClusteredReduce;
    return c_format(out, "%s_%s%s_%s", scope, is_non_uniform ? "non_uniform_" : "", forms[collective->literal],
                    info->spelling);
}

static const char *block_access(printer *out, const ir_value *access) {
    const ir_value *pointer = access->operands[0], *data = access->operand_count > 1 ? access->operands[1] : NULL;
    const ir_type *type = data ? data->type : access->type;
    uint32_t bits = ir_scalar_of(type)->bits;
    const char *suffix = c_format(out, "%s%s",
                                  bits == 8    ? "_uc"
                                  : bits == 16 ? "_us"
                                  : bits == 64 ? "_ul"
                                               : "",
                                  type->kind == IR_VECTOR ? c_format(out, "%u", ir_components(type)) : "");
    if (!data) return c_format(out, "intel_sub_group_block_read%s(%s)", suffix, c_value(out, pointer));
    return c_format(out, "intel_sub_group_block_write%s(%s, %s)", suffix, c_value(out, pointer), c_value(out, data));
}

/* One call, on one component of the operands that have the result's type. */
static const char *call_on_component(printer *out, const ir_value *collective, uint32_t component) {
    const char *signature = ir_describe_op(collective->op)->signature + 2;
    ir_buffer arguments = {0};
    for (uint32_t i = 0; i < collective->operand_count; i++, signature++) {
        while (*signature == '#' || *signature == '[') signature++;
        const ir_value *operand = collective->operands[i];
        bool is_signed = ir_op_has(collective->op, IR_OP_SIGNED) || operand->type->holds_bool;
        const char *scalar =
            operand->type->holds_bool ? "int" : (is_signed ? c_signed_type : c_type)(out, ir_scalar_of(operand->type));
        if (*signature == 'R' || *signature == 'B' || *signature == 'x')
            c_add_item(out, &arguments, c_format(out, "(%s)%s", scalar, c_component(out, operand, component)));
        else if (collective->op == SpvOpGroupBroadcast && i == 2)
            for (uint32_t d = 0; d < ir_components(operand->type); d++)
                c_add_item(out, &arguments, c_component(out, operand, d));
        else if (i > 0)
            c_add_item(out, &arguments, c_value(out, operand));
    }
    return c_format(out, "%s(%s)", function_name(out, collective), c_list(&arguments));
}

/* Few of these functions take vectors on every driver, so a vector goes through them a component at a time. */
const char *c_collective(printer *out, const ir_value *collective) {
    const ir_type *type = collective->type;
    if (!ir_describe_op(collective->op)->spelling) return block_access(out, collective);
    if (collective->op == SpvOpGroupNonUniformAllEqual) {
        c_line(out, "%s = true;", c_name(out, collective));
        for (uint32_t i = 0; i < ir_components(collective->operands[1]->type); i++)
            c_line(out, "%s &= %s != 0;", c_name(out, collective), call_on_component(out, collective, i));
        return NULL;
    }
    if (type->kind != IR_VECTOR || collective->op == SpvOpGroupNonUniformBallot)
        return call_on_component(out, collective, 0);
    for (uint32_t i = 0; i < ir_components(type); i++)
        c_line(out, "%s.s%x = %s%s;", c_name(out, collective), i, type->holds_bool ? "-!!" : "",
               call_on_component(out, collective, i));
    return NULL;
}
