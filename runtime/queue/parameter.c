#include "runtime/queue/parameter.h"

#include "runtime/kernel/arguments.h"

#define WRONG(...) fail(AMBI_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static void parameter_destroy(object *base) {
    ambi_parameter *self = (ambi_parameter *)base;
    arg_drop(&self->value.arg);
    if (self->source != self) object_release(&self->source->base);
    os_mutex_destroy(&self->lock);
}

const object_type parameter_type = {"parameter", sizeof(ambi_parameter), parameter_destroy, NULL};

static ambi_parameter *parameter_create(ambi_context *context, bool is_range) {
    ambi_parameter *self = object_create(&parameter_type, context);
    if (!self) return NULL;
    self->source = self;
    self->is_range = is_range;
    os_mutex_init(&self->lock);
    return self;
}

/* Takes over the value's argument. */
static void store(ambi_parameter *self, parameter_value value) {
    os_lock(&self->lock);
    ambi_arg old = self->value.arg;
    value.version = self->value.version + 1;
    self->value = value;
    atomic_store(&self->version, value.version);
    os_unlock(&self->lock);
    arg_drop(&old);
}

ambi_status parameter_read(const ambi_parameter *self, parameter_value *value) {
    ambi_parameter *source = self->source;
    os_lock(&source->lock);
    *value = (parameter_value){.range = source->value.range, .version = source->value.version};
    ambi_status status = arg_keep(&value->arg, &source->value.arg);
    os_unlock(&source->lock);
    return status;
}

/* ---- Arguments ---- */

static ambi_arg type_of(const ambi_arg *value) {
    if (value->kind != AMBI_ARG_VALUE && value->kind != AMBI_ARG_STRUCT) return (ambi_arg){.kind = value->kind};
    return (ambi_arg){.kind = AMBI_ARG_VALUE, .number = value->number, .size = value->size};
}

static void append_type(ambi_arg type) {
    if (type.kind != AMBI_ARG_VALUE)
        error_append("%s", arg_kind_name(type.kind));
    else if (type.number == AMBI_NUMBER_NONE)
        error_append("%zu bytes", type.size);
    else
        error_append("a %zu-bit %s", type.size * 8, type.number == AMBI_NUMBER_FLOAT ? "float" : "integer");
}

void parameter_append_type(const ambi_parameter *self) {
    if (self->is_range)
        error_append("a range");
    else
        append_type(self->type);
}

static ambi_status check_value(const ambi_context *context, const ambi_arg *value) {
    if (value->kind < AMBI_ARG_VALUE || value->kind > AMBI_ARG_HOST_POINTER)
        return WRONG("a parameter cannot hold %s", arg_kind_name(value->kind));
    if (arg_points_to_value(value))
        return value->as.pointer && value->size ? AMBI_OK : WRONG("a parameter's value has no bytes");
    if (type_of(value).kind == AMBI_ARG_VALUE && (value->size == 0 || value->size > sizeof value->as.bits))
        return WRONG("a parameter cannot hold a number of %zu bytes", value->size);
    return arg_check_handle(context, value);
}

static ambi_status set_value(ambi_parameter *self, const ambi_arg *given) {
    parameter_value value = {0};
    TRY(arg_keep(&value.arg, given));
    store(self, value);
    return AMBI_OK;
}

ambi_status ambi_parameter_create(ambi_context *context, const ambi_arg *value, ambi_parameter **parameter) {
    REQUIRE_RESULT(parameter);
    TRY(handle_enter(context, &context_type));
    REQUIRE(value);
    TRY(check_value(context, value));
    ambi_parameter *self = parameter_create(context, false);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->type = type_of(value);
    ambi_status status = set_value(self, value);
    *parameter = object_publish(&self->base, status);
    return status;
}

ambi_status ambi_parameter_set(ambi_parameter *parameter, const ambi_arg *value) {
    TRY(handle_enter(parameter, &parameter_type));
    REQUIRE(value);
    if (parameter->is_range) return WRONG("the parameter is a range; call ambi_parameter_set_range()");
    TRY(check_value(parameter->base.context, value));
    ambi_arg held = parameter->type, given = type_of(value);
    if (given.kind == held.kind && given.number == held.number && given.size == held.size)
        return set_value(parameter, value);
    error_set("the parameter holds ");
    append_type(held);
    error_append(", but got ");
    append_type(given);
    return AMBI_ERROR_INVALID_ARGUMENT;
}

/* ---- Ranges ---- */

static ambi_status check_range(const ambi_range *range) {
    if (range->dimensions == AMBI_RANGE_OF_PARAMETER_) return WRONG("a parameter cannot hold a parameter");
    return grid_check_dimensions(range);
}

ambi_status ambi_parameter_create_range(ambi_context *context, const ambi_range *range, ambi_parameter **parameter) {
    REQUIRE_RESULT(parameter);
    TRY(handle_enter(context, &context_type));
    REQUIRE(range);
    TRY(check_range(range));
    ambi_parameter *self = parameter_create(context, true);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    store(self, (parameter_value){.range = *range});
    *parameter = object_publish(&self->base, AMBI_OK);
    return AMBI_OK;
}

ambi_status ambi_parameter_set_range(ambi_parameter *parameter, const ambi_range *range) {
    TRY(handle_enter(parameter, &parameter_type));
    REQUIRE(range);
    if (!parameter->is_range) return WRONG("the parameter is not a range; call ambi_parameter_set()");
    if (parameter->source != parameter) return WRONG("the range is derived from another parameter; set that one");
    TRY(check_range(range));
    store(parameter, (parameter_value){.range = *range});
    return AMBI_OK;
}

ambi_status ambi_parameter_derive_range(ambi_parameter *count, const ambi_range *base, const ambi_range *step,
                                        ambi_parameter **parameter) {
    REQUIRE_RESULT(parameter);
    TRY(handle_enter(count, &parameter_type));
    REQUIRE(base);
    REQUIRE(step);
    if (count->type.number != AMBI_NUMBER_INT) return WRONG("a range can only be derived from an integer parameter");
    TRY(check_range(base));
    if (step->dimensions != base->dimensions)
        return WRONG("the range's base has %u dimensions, and its step has %u", base->dimensions, step->dimensions);
    ambi_parameter *self = parameter_create(count->base.context, true);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->source = count;
    object_retain(&count->base);
    self->base_range = *base;
    self->step = *step;
    *parameter = object_publish(&self->base, AMBI_OK);
    return AMBI_OK;
}

/* False if the sum overflows. */
static bool add_steps(size_t *sum, size_t step, uint64_t count) {
    return !__builtin_mul_overflow(step, count, &step) && !__builtin_add_overflow(*sum, step, sum);
}

ambi_status parameter_range(const ambi_parameter *self, const parameter_value *value, ambi_range *range) {
    *range = self->source == self ? value->range : self->base_range;
    if (self->source == self) return AMBI_OK;
    size_t bits = value->arg.size * 8;
    uint64_t count = value->arg.as.bits & UINT64_MAX >> (64 - bits);
    /* Integers have no sign here, but billions of steps are more likely a mistake than a wish. */
    bool fits = bits < 32 || !(count >> (bits - 1));
    for (uint32_t axis = 0; fits && axis < range->dimensions; axis++) {
        size_t *size = &range->global[axis], group = range->group[axis];
        fits = add_steps(size, self->step.global[axis], count) &&
               add_steps(&range->offset[axis], self->step.offset[axis], count) &&
               (!group || add_steps(size, (group - *size % group) % group, 1));
    }
    if (fits) return AMBI_OK;
    return WRONG("a range follows a parameter that is %llu, which is too large; is it negative?",
                 (unsigned long long)count);
}

ambi_status ambi_parameter_retain(ambi_parameter *parameter) {
    return handle_retain(parameter, &parameter_type);
}

ambi_status ambi_parameter_release(ambi_parameter *parameter) {
    return handle_release(parameter, &parameter_type);
}
