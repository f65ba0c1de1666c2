/* What the rest of Ambi sees of SPIR-V: read a module, describe it, and emit it for one device.
 *
 * Everything here is pure: no driver, no I/O, no globals. A module never changes once it is read, so any number of
 * threads may reflect and emit it at once.
 */
#ifndef AMBI_SPIRV_SPIRV_H
#define AMBI_SPIRV_SPIRV_H

#include "spirv/target.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SPIRV_OK,
    SPIRV_INVALID,     /* not SPIR-V, or damaged */
    SPIRV_UNSUPPORTED, /* well-formed, but beyond Ambi or the target */
    SPIRV_BAD_OPTION,  /* an unknown specialisation constant, or a value of the wrong size */
    SPIRV_NO_MEMORY,
} spirv_status;

typedef struct {
    char message[512];
} spirv_error;

/* ---- Reading ---- */

typedef struct spirv_module spirv_module;

/* Parses, repairs and checks a module. `bytes` need not be aligned, and is not kept. */
spirv_status spirv_read(const void *bytes, size_t size, spirv_module **module, spirv_error *error);
void spirv_module_free(spirv_module *module);

typedef struct {
    uint32_t id;
    size_t size;
    uint64_t bits;
} spirv_constant_value;

/* The same, but reflection follows these values of specialisation constants instead of the defaults. */
spirv_status spirv_read_specialized(const void *bytes, size_t size, const spirv_constant_value *constants,
                                    uint32_t constant_count, spirv_module **module, spirv_error *error);

/* Whether C++ compilers give this name to a function that constructs globals. */
bool spirv_is_constructor_name(const char *name);

/* ---- Reflection: all of it is owned by the module ---- */

typedef enum {
    SPIRV_ARG_VALUE,  /* a scalar or a vector */
    SPIRV_ARG_STRUCT, /* an aggregate passed by value */
    SPIRV_ARG_BUFFER, /* a pointer to global or constant memory */
    SPIRV_ARG_LOCAL,
    SPIRV_ARG_IMAGE,
    SPIRV_ARG_SAMPLER,
} spirv_arg_kind;

typedef enum { SPIRV_NUMBER_NONE, SPIRV_NUMBER_BOOL, SPIRV_NUMBER_INT, SPIRV_NUMBER_FLOAT } spirv_number_kind;

/* SPIR-V integers have no sign. */
typedef struct {
    spirv_number_kind kind;
    uint32_t bits;
    uint32_t components; /* 1 for a scalar */
} spirv_number;

typedef struct {
    const char *name;      /* "" if the module has none */
    const char *type_name; /* as OpenCL C would declare it: "global const float*" */
    spirv_arg_kind kind;
    spirv_number number; /* of the value, or of what a pointer points to */
    size_t size;         /* likewise; 0 for images and samplers */
    size_t alignment;    /* likewise */
    bool is_constant;    /* a buffer in the constant address space */
    bool may_read;       /* buffers and images: false only where that is certain */
    bool may_write;
    uint32_t image_dimensions;
    const char *base_type_name; /* without qualifiers, as clGetKernelArgInfo gives it: "float*" */
    bool is_const, is_restrict, is_volatile;
} spirv_arg;

typedef struct {
    const char *name;
    const spirv_arg *args;
    uint32_t arg_count;
    uint32_t required_group_size[3];  /* zeros if any size will do */
    uint32_t required_sub_group_size; /* 0 if any */
    bool sees_groups;                 /* its result may depend on how the range is cut into groups or sub-groups */
    bool follows_pointers;            /* it may reach buffers through addresses that are not its arguments */
    bool prints;
    bool uses_sub_groups;
    bool is_constructor; /* whoever builds the module runs these first: in order, on one work-item, unless left out */
} spirv_kernel;

typedef struct {
    const char *name; /* "" if the module has none */
    uint32_t id;
    spirv_number number;
    size_t size; /* of a value for it: 1 for a Boolean */
    uint64_t default_bits;
} spirv_constant;

typedef struct {
    uint32_t version; /* SPIRV_VERSION() */
    uint32_t address_bits;
    const char *producer;
    const spirv_kernel *kernels;
    uint32_t kernel_count;
    const spirv_constant *constants;
    uint32_t constant_count;
    bool has_state;         /* it has writable program-scope variables, so two builds of it do not behave as one */
    const char *unresolved; /* the name of an import that is used and that nothing exports; NULL if there is none */
} spirv_reflection;

const spirv_reflection *spirv_reflect(const spirv_module *module);

/* ---- Emitting ---- */

typedef enum { SPIRV_FORMAT_BINARY, SPIRV_FORMAT_OPENCL_C } spirv_format;

/* Hidden parameters follow a kernel's own, in the order of the options that add them. Each is a 64-bit integer. */
typedef struct {
    spirv_format format;
    const spirv_target *target;
    const spirv_constant_value *constants; /* the others keep their defaults; none is left open in the output */
    uint32_t constant_count;

    /* One hidden parameter for each SPIRV_ARG_BUFFER: bytes to add to the pointer. OpenCL has no other way to pass an
     * address inside a buffer. */
    bool buffer_offsets;

    /* Three hidden parameters: the true global size. Work-items beyond it return at once and get_global_size() gives
     * it, so a launch may be padded to whole groups. Kernels that see groups are left out. */
    bool range_guard;

    /* Allows program-scope variables on a target without them. If the output then has a `state`, every kernel takes
     * one last hidden parameter: a buffer that starts with those bytes and lives as long as the program. */
    bool state_buffer;
} spirv_options;

typedef struct {
    const char *entry;       /* its name in the output; NULL if it was left out */
    const char *refusal;     /* why it was left out: "needs 64-bit floating point (capability Float64)" */
    uint32_t sub_group_size; /* of the sub-groups that Ambi provides; 0 if they are the driver's own */
} spirv_emitted_kernel;

typedef struct {
    const void *code; /* OpenCL C ends in a NUL, which `size` does not count */
    size_t size;
    const char *build_options;           /* for the driver's compiler; may be "" */
    const spirv_emitted_kernel *kernels; /* in the order of spirv_reflection.kernels */
    const void *state;                   /* see spirv_options.state_buffer; NULL if there is none */
    size_t state_size;
} spirv_output;

/* A kernel that the target cannot run is left out with its reason, and the call still succeeds. The output does not
 * refer to the module. */
spirv_status spirv_emit(const spirv_module *module, const spirv_options *options, spirv_output **output,
                        spirv_error *error);
void spirv_output_free(spirv_output *output);

#endif
