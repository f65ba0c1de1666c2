#include "runtime/expression/operands.h"

#include "runtime/expression/error_position.h"
#include "runtime/memory/alias.h"
#include "runtime/queue/parameter.h"

#define WRONG(...) fail(AMBI_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static ambi_status check_parameter(const ambi_context *context, const ambi_operand *operand) {
    const ambi_parameter *parameter = operand->as.pointer;
    if (handle_check_in(context, parameter, &parameter_type) != AMBI_OK)
        return WRONG("`%s`: %s", operand->name, ambi_error_message());
    ambi_number_kind number = expression_types[operand->type].is_float ? AMBI_NUMBER_FLOAT : AMBI_NUMBER_INT;
    if (parameter->type.number == number && parameter->type.size == operand_element_size(operand)) return AMBI_OK;
    error_set("`%s` is to be a number of type %s, but its parameter holds ", operand->name,
              expression_types[operand->type].name);
    parameter_append_type(parameter);
    return AMBI_ERROR_INVALID_ARGUMENT;
}

ambi_status operands_check_list(const ambi_context *context, const ambi_operand *operands, size_t operand_count) {
    if (operand_count > EXPRESSION_MAX_OPERANDS)
        return WRONG("the expression has %zu operands, and the limit is %d; split it over several calls", operand_count,
                     EXPRESSION_MAX_OPERANDS);
    for (size_t i = 0; i < operand_count; i++) {
        const ambi_operand *each = &operands[i];
        if (!each->name) return WRONG("operand %zu of the expression has no name", i);
        if (each->kind < AMBI_OPERAND_SCALAR || each->kind > AMBI_OPERAND_CONST_VARIABLE)
            return WRONG("operand `%s`: %d is not an ambi_operand_kind", each->name, (int)each->kind);
        if (each->type < AMBI_TYPE_BOOL || each->type > AMBI_TYPE_DOUBLE)
            return WRONG("operand `%s`: %d is not an ambi_type", each->name, (int)each->type);
        if (each->kind == AMBI_OPERAND_PARAMETER) TRY(check_parameter(context, each));
    }
    return AMBI_OK;
}

static ambi_status check_buffer(const ambi_context *context, const ambi_operand *operand, size_t size) {
    const ambi_buffer *buffer = operand->as.pointer;
    if (handle_check_in(context, buffer, &buffer_type) != AMBI_OK)
        return WRONG("`%s`: %s", operand->name, ambi_error_message());
    size_t element = operand_element_size(operand);
    const char *type = expression_types[operand->type].name;
    if (size > buffer->size)
        return WRONG("`%s` needs %zu elements of %s, but its buffer of %zu bytes holds %zu", operand->name,
                     size / element, type, buffer->size, buffer->size / element);
    if (buffer->start % element != 0)
        return WRONG("`%s` must be aligned to %zu bytes for %s, but its buffer starts %zu past that", operand->name,
                     element, type, (size_t)(buffer->start % element));
    return AMBI_OK;
}

static ambi_status check_array(const compiled_expression *compiled, const ambi_operand *operand, uint64_t elements,
                               size_t *size) {
    if (__builtin_mul_overflow(elements, operand_element_size(operand), size) || *size > PTRDIFF_MAX)
        return WRONG("`%s` cannot have %llu elements", operand->name, (unsigned long long)elements);
    if (operand->kind == AMBI_OPERAND_BUFFER) return check_buffer(compiled->base.context, operand, *size);
    if (operand_is_variable(operand) && elements > 1)
        return WRONG("`%s` is one variable, but the text needs %llu elements of it; write `%s[0]` for its value",
                     operand->name, (unsigned long long)elements, operand->name);
    return operand->as.pointer || *size == 0 ? AMBI_OK : WRONG("`%s` is a NULL pointer", operand->name);
}

static byte_range bytes_of(const ambi_operand *operand, size_t size) {
    if (operand->kind == AMBI_OPERAND_BUFFER) return buffer_bytes(operand->as.pointer, 0, size);
    return (byte_range){NULL, (uintptr_t)operand->as.pointer, (uintptr_t)operand->as.pointer + size};
}

static overlap overlap_of_operands(const ambi_operand *a, size_t a_size, const ambi_operand *b, size_t b_size) {
    if (a->kind == AMBI_OPERAND_BUFFER && b->kind == AMBI_OPERAND_BUFFER)
        return overlap_of_buffers(a->as.pointer, a_size, b->as.pointer, b_size);
    return overlap_of_bytes(bytes_of(a, a_size), bytes_of(b, b_size));
}

/* An output may be an input under another name: each work-item then reads its elements before it writes them. */
static ambi_status check_pair(const compiled_expression *compiled, const ambi_operand *operands, const size_t *sizes,
                              uint32_t output, uint32_t other) {
    overlap found = overlap_of_operands(&operands[output], sizes[output], &operands[other], sizes[other]);
    if (found == OVERLAP_NONE) return AMBI_OK;
    const expression_use *uses = compiled->summary->uses;
    if (found == OVERLAP_EXACT && !uses[other].is_written && !uses[output].entries && !uses[other].entries)
        return AMBI_OK;
    return WRONG("`%s` is assigned to and overlaps `%s`, so the result would depend on the order of work-items; use "
                 "separate arrays",
                 operands[output].name, operands[other].name);
}

static ambi_status check_overlaps(const compiled_expression *compiled, const ambi_operand *operands,
                                  const size_t *sizes, uint32_t output) {
    for (uint32_t other = 0; other < compiled->operand_count; other++) {
        if (other != output && sizes[other]) TRY(check_pair(compiled, operands, sizes, output, other));
    }
    return AMBI_OK;
}

static ambi_status fail_at_operand(const compiled_expression *compiled, uint32_t operand) {
    error_point_at(compiled->text, compiled->summary->uses[operand].position);
    return AMBI_ERROR_INVALID_ARGUMENT;
}

ambi_status operands_check_arrays(const compiled_expression *compiled, const ambi_operand *operands, size_t count,
                                  size_t *sizes) {
    const expression_use *uses = compiled->summary->uses;
    for (uint32_t i = 0; i < compiled->operand_count; i++) {
        sizes[i] = 0;
        if (!uses[i].is_used || operand_is_scalar(&operands[i])) continue;
        uint64_t elements = uses[i].by_element && count > uses[i].entries ? count : uses[i].entries;
        if (check_array(compiled, &operands[i], elements, &sizes[i]) != AMBI_OK) return fail_at_operand(compiled, i);
    }
    for (uint32_t i = 0; i < compiled->operand_count; i++) {
        if (uses[i].is_written && sizes[i] && check_overlaps(compiled, operands, sizes, i) != AMBI_OK)
            return fail_at_operand(compiled, i);
    }
    return AMBI_OK;
}
