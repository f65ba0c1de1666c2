/* Running a kernel: its range, its arguments, and AMBI_LAUNCH. */
#ifndef AMBI_LAUNCH_H
#define AMBI_LAUNCH_H

#include "module.h"

#include <string.h>

/* ---- Ranges ---- */

/* Entries past `dimensions` are ignored. A range with no work-items does nothing. */
typedef struct ambi_range {
    uint32_t dimensions;
    size_t global[3];
    size_t group[3];  /* must divide `global`; zeros let Ambi choose, and then any global size runs well */
    size_t offset[3]; /* added to get_global_id() */
} ambi_range;

static inline ambi_range ambi_range_1d(size_t x) {
    ambi_range range = {1, {x, 1, 1}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

static inline ambi_range ambi_range_2d(size_t x, size_t y) {
    ambi_range range = {2, {x, y, 1}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

static inline ambi_range ambi_range_3d(size_t x, size_t y, size_t z) {
    ambi_range range = {3, {x, y, z}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

/* `range`, in groups of x by y by z work-items. */
static inline ambi_range ambi_range_grouped(ambi_range range, size_t x, size_t y, size_t z) {
    range.group[0] = x;
    range.group[1] = y;
    range.group[2] = z;
    return range;
}

/* ---- Arguments ---- */

typedef struct ambi_arg {
    ambi_arg_kind kind;
    ambi_number_kind number; /* of a scalar in `as.bits`; AMBI_NUMBER_NONE for anything else */
    size_t size;             /* of the value, or of the local memory */
    union {
        const void *pointer; /* a handle, or the bytes of a vector or struct */
        uint64_t bits;       /* a scalar, in the low bits */
    } as;
} ambi_arg;

static inline ambi_arg ambi_arg_make_(ambi_arg_kind kind, ambi_number_kind number, size_t size, const void *pointer) {
    ambi_arg arg = {kind, number, size, {pointer}};
    return arg;
}

static inline ambi_arg ambi_arg_scalar_(ambi_number_kind number, size_t size, uint64_t bits) {
    ambi_arg arg = ambi_arg_make_(AMBI_ARG_VALUE, number, size, NULL);
    arg.as.bits = bits;
    return arg;
}

/* NULL gives the kernel a null pointer. */
static inline ambi_arg ambi_arg_buffer(ambi_buffer *buffer) {
    return ambi_arg_make_(AMBI_ARG_BUFFER, AMBI_NUMBER_NONE, 0, buffer);
}

static inline ambi_arg ambi_arg_image(ambi_image *image) {
    return ambi_arg_make_(AMBI_ARG_IMAGE, AMBI_NUMBER_NONE, 0, image);
}

static inline ambi_arg ambi_arg_sampler(ambi_sampler *sampler) {
    return ambi_arg_make_(AMBI_ARG_SAMPLER, AMBI_NUMBER_NONE, 0, sampler);
}

/* What the parameter holds when the launch, or a replay of it, is queued. */
static inline ambi_arg ambi_arg_parameter(ambi_parameter *parameter) {
    return ambi_arg_make_(AMBI_ARG_PARAMETER, AMBI_NUMBER_NONE, 0, parameter);
}

/* `size` bytes of local memory for each group. */
static inline ambi_arg ambi_arg_local(size_t size) {
    return ambi_arg_make_(AMBI_ARG_LOCAL, AMBI_NUMBER_NONE, size, NULL);
}

/* A struct, a vector, a half or any other value. Only its size is checked. The launch copies the bytes. */
static inline ambi_arg ambi_arg_bytes(const void *bytes, size_t size) {
    return ambi_arg_make_(AMBI_ARG_VALUE, AMBI_NUMBER_NONE, size, bytes);
}

/* An integer of `size` bytes. */
static inline ambi_arg ambi_arg_int(uint64_t value, size_t size) {
    return ambi_arg_scalar_(AMBI_NUMBER_INT, size, value);
}

/* For a pointer parameter: 0, or an address in a buffer for which ambi_buffer_get_address() has been called. The launch
 * uses that buffer, and a graph keeps it. AMBI_LAUNCH takes any 64-bit integer or pointer for one too. */
static inline ambi_arg ambi_arg_address(uint64_t address) {
    return ambi_arg_int(address, sizeof address);
}

static inline ambi_arg ambi_arg_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ambi_arg_scalar_(AMBI_NUMBER_FLOAT, sizeof value, bits);
}

static inline ambi_arg ambi_arg_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ambi_arg_scalar_(AMBI_NUMBER_FLOAT, sizeof value, bits);
}

/* ---- Launching ---- */

/* Checks the arguments against the kernel's signature (count, kind, type and size) and queues it. No argument may
 * be mapped. The range and the arguments may be reused on return. */
AMBI_API ambi_status ambi_launch(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args,
                                 size_t arg_count);

/* AMBI_LAUNCH(queue, kernel, range, argument...): ambi_launch() with up to 32 arguments, each a handle, a number or an
 * ambi_arg. Numbers are not converted: a `float` parameter takes 2.0f, not 2.0 or 2. AMBI_ARG(value) makes one
 * ambi_arg the same way. In C, put a compound literal in parentheses; in C++, write nullptr and not NULL. */
#define AMBI_LAUNCH(queue, kernel, ...) AMBI_LAUNCH_(queue, kernel, __VA_ARGS__)

#include "sugar.h"

#endif
