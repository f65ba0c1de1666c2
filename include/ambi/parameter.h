/* Parameters: a value or a range that many launches use, recorded or not, and that one call changes for all of them.
 *
 *     AMBI_PARAMETER_CREATE(context, 0u, &position);
 *     AMBI_LAUNCH(queue, attend, range, out, cache, position);     while the queue records `step`
 *     ...
 *     AMBI_PARAMETER_SET(position, token);
 *     ambi_graph_launch(queue, step);
 *
 * Work takes the value that a parameter has when the work is queued, by ambi_launch(), ambi_evaluate() or
 * ambi_graph_launch(). That call also checks the value against the kernels, and queues nothing if one refuses it. */
#ifndef AMBI_PARAMETER_H
#define AMBI_PARAMETER_H

#include "launch.h"

/* ---- Arguments ---- */

/* `value` is any argument of a launch but another parameter. The parameter copies its bytes, or retains its object. */
AMBI_API ambi_status ambi_parameter_create(ambi_context *context, const ambi_arg *value, ambi_parameter **parameter);

/* The new value has the kind and the type of the first. A new number, vector or struct causes no new analysis or
 * build in a graph, unless it makes a merged loop's turns much longer. A new buffer costs the same as with
 * ambi_graph_set_arg(). */
AMBI_API ambi_status ambi_parameter_set(ambi_parameter *parameter, const ambi_arg *value);

/* The same two, with the value as AMBI_LAUNCH takes one. */
#define AMBI_PARAMETER_CREATE(context, value, parameter) ambi_parameter_create_(context, AMBI_ARG(value), parameter)
#define AMBI_PARAMETER_SET(parameter, value) ambi_parameter_set_(parameter, AMBI_ARG(value))

static inline ambi_status ambi_parameter_create_(ambi_context *context, ambi_arg value, ambi_parameter **parameter) {
    return ambi_parameter_create(context, &value, parameter);
}

static inline ambi_status ambi_parameter_set_(ambi_parameter *parameter, ambi_arg value) {
    return ambi_parameter_set(parameter, &value);
}

/* ---- Ranges ---- */

AMBI_API ambi_status ambi_parameter_create_range(ambi_context *context, const ambi_range *range,
                                                 ambi_parameter **parameter);
AMBI_API ambi_status ambi_parameter_set_range(ambi_parameter *parameter, const ambi_range *range);

/* A range that follows an integer parameter. Each of its global sizes and offsets is that of `base`, plus `count` times
 * that of `step`. Its dimensions and groups are those of `base`, and its sizes are rounded up to whole groups. */
AMBI_API ambi_status ambi_parameter_derive_range(ambi_parameter *count, const ambi_range *base, const ambi_range *step,
                                                 ambi_parameter **parameter);

#define AMBI_RANGE_OF_PARAMETER_ 0x50415241u

/* Stands for the parameter's range in a launch. Its fields are not to be read or changed. */
static inline ambi_range ambi_range_of(ambi_parameter *parameter) {
    ambi_range range = {AMBI_RANGE_OF_PARAMETER_, {(uintptr_t)parameter, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

AMBI_API ambi_status ambi_parameter_retain(ambi_parameter *parameter);
AMBI_API ambi_status ambi_parameter_release(ambi_parameter *parameter);

#endif
