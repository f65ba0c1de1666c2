/* The user's parameters. One knows nothing of what follows it: a launch reads it, and a graph compares its version. */
#ifndef AMBI_RUNTIME_QUEUE_PARAMETER_H
#define AMBI_RUNTIME_QUEUE_PARAMETER_H

#include "runtime/core/context.h"

typedef struct {
    ambi_arg arg; /* as arg_keep() gives it; zeros for a range */
    ambi_range range;
    uint64_t version; /* never 0 */
} parameter_value;

struct ambi_parameter {
    object base;
    ambi_parameter *source; /* that has the value: itself, or with a reference the count of a derived range */
    ambi_range base_range, step;
    bool is_range;
    ambi_arg type; /* the first value, without its contents */

    os_mutex lock; /* for `value` */
    parameter_value value;
    _Atomic uint64_t version; /* that of `value`, to be read without the lock */
};

extern const object_type parameter_type;

/* A copy of the present value of its source, for arg_drop(). */
ambi_status parameter_read(const ambi_parameter *self, parameter_value *value);

/* Adds what it holds to the error message: "a 32-bit float". */
void parameter_append_type(const ambi_parameter *self);

/* The range that it stands for when its source has that value. */
ambi_status parameter_range(const ambi_parameter *self, const parameter_value *value, ambi_range *range);

#endif
