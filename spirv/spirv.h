/* What the rest of Ambi sees of SPIR-V: read a module, describe it, and emit it for one device.
 *
 * Everything here is pure: no driver, no I/O, no globals. A module never changes once it is read, so any number of
 * threads may reflect and emit it at once.
 */
#ifndef AMBI_SPIRV_SPIRV_H
#define AMBI_SPIRV_SPIRV_H

#include "spirv/kernel_fault.h"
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

/* ---- Math modes ---- */

/* The values are those of ambi_math_flag, which describes them. All but the last only allow something. */
typedef enum {
    SPIRV_MATH_CONTRACT = 1 << 0,
    SPIRV_MATH_MAD = 1 << 1,
    SPIRV_MATH_NO_SIGNED_ZEROS = 1 << 2,
    SPIRV_MATH_FINITE = 1 << 3,
    SPIRV_MATH_UNSAFE = 1 << 4,
    SPIRV_MATH_FLUSH_DENORMALS = 1 << 5,
    SPIRV_MATH_ROUNDED_DIVISION = 1 << 6,
    SPIRV_MATH_ALL = (1 << 7) - 1,
} spirv_math;

/* The flags that some build options stand for. Other options are passed over. */
uint32_t spirv_parse_math(const char *text);

/* The fewest options that say the same, each followed by a space. */
typedef struct {
    char text[160];
} spirv_math_options;
spirv_math_options spirv_spell_math(uint32_t math);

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

/* Makes a copy whose reflection follows these values of specialisation constants instead of the defaults. */
spirv_status spirv_specialize(const spirv_module *module, const spirv_constant_value *constants,
                              uint32_t constant_count, spirv_module **copy, spirv_error *error);

/* ---- Linking ---- */

typedef struct {
    const spirv_module *module;
    const char *name;                      /* for messages; NULL to use its place in the list */
    const spirv_constant_value *constants; /* fixed in this input's code; its other constants stay settable */
    uint32_t constant_count;
    uint32_t math; /* added to what this input's code says */
} spirv_link_input;

/* Makes one module of several, which it does not refer to afterwards. An import that no input exports is no error: it
 * refuses the kernels that use it, and a later link may supply it. */
spirv_status spirv_link(const spirv_link_input *inputs, size_t count, spirv_module **linked, spirv_error *error);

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
    uint32_t math;                    /* what all of its code agrees on; never SPIRV_MATH_CONTRACT */
    bool computes_with_floats;        /* if not, it gives the same in any mode */
    bool sees_groups;                 /* its result may depend on how the range is cut into groups or sub-groups */
    bool follows_pointers;            /* it may reach buffers through addresses that are not its arguments */
    bool prints;
    bool may_fault; /* see spirv_kernel_fault */
    bool uses_sub_groups;
    bool needs_whole_sub_groups; /* of the required size, since each lane holds a part of its matrices */
    bool is_constructor;         /* of C++ globals; the setup calls these in order */
} spirv_kernel;

typedef struct {
    const char *name; /* "" if the module has none */
    uint32_t id;
    spirv_number number;
    size_t size; /* of a value for it: 1 for a Boolean */
    uint64_t default_bits;
} spirv_constant;

/* One of program scope that has a name in the source. */
typedef struct {
    const char *name;
    const char *type_name;
    uint64_t size;
    uint32_t alignment;
    bool is_fixed; /* its value is a part of the code */
} spirv_variable;

typedef struct {
    uint32_t version; /* SPIRV_VERSION() */
    uint32_t address_bits;
    const char *producer;
    const spirv_kernel *kernels;
    uint32_t kernel_count;
    const spirv_constant *constants;
    uint32_t constant_count;
    const spirv_variable *variables;
    uint32_t variable_count;
    uint32_t instruction_count; /* of all that its kernels run, each counted once */
    bool mixes_math;            /* its kernels differ in `math`, so one build cannot give each its own */
    const char *unresolved;     /* the name of an import that is used and that nothing exports; NULL if there is none */
} spirv_reflection;

const spirv_reflection *spirv_reflect(const spirv_module *module);

/* ---- Emitting ---- */

typedef enum { SPIRV_FORMAT_BINARY, SPIRV_FORMAT_OPENCL_C } spirv_format;

/* Lets a caller see and check the IR between passes. */
typedef struct {
    /* Gets the IR as text after each pass that runs. It may be NULL. */
    void (*show)(void *context, const char *pass, const char *text);
    void *context;
    bool checks; /* fails the call, naming the pass, as soon as one leaves a function broken */
} spirv_watcher;

typedef struct {
    spirv_format format;
    const spirv_target *target;
    const spirv_constant_value *constants; /* the others keep their defaults; none is left open in the output */
    uint32_t constant_count;

    uint32_t math; /* added to what the module says */

    /* Leaves out all kernels but the one with this index. An index equal to their count selects spirv_output.setup. */
    const uint32_t *only_kernel;

    uint32_t fitted_group; /* if not 0, the work-items of a group that the driver's build must leave room for */

    /* Each of these adds hidden parameters, which follow a kernel's own: see spirv_parameter_kind. */
    bool buffer_offsets; /* OpenCL has no other way to pass an address inside a buffer */
    bool range_guard;    /* for a launch that is padded to whole groups; kernels that see groups are left out */
    bool gate;           /* kernels take one more buffer, and do nothing if its first 32 bits are 0 */
    bool dimensions;     /* for a driver that is not told how many a launch has */
    bool variables;      /* for a target without program-scope variables */
    bool kernel_faults;  /* only for kernels that may fault; without it, they print their faults */
    bool checks_bounds;  /* kernels leave out their stray accesses, and report them as faults */

    const char *const *kernel_titles; /* what faults call each kernel; NULL for their names */

    /* For a target with large_local_memory. Unless it is 0, a kernel with local arguments has this many bytes of local
     * memory in all, and takes a SPIRV_PARAMETER_LOCAL_OFFSET for each. */
    uint32_t local_size;

    const spirv_watcher *watcher; /* may be NULL */
} spirv_options;

typedef enum {
    SPIRV_PARAMETER_ARGUMENT,     /* the kernel's own, number `source` */
    SPIRV_PARAMETER_OFFSET,       /* the bytes to add to argument `source` */
    SPIRV_PARAMETER_LOCAL_OFFSET, /* for argument `source`: the local ones before it, in SPIRV_LOCAL_ALIGNMENT */
    SPIRV_PARAMETER_TRUE_SIZE,    /* the global size along axis `source`; work-items beyond it return at once */
    SPIRV_PARAMETER_DIMENSIONS,   /* what get_work_dim() gives */
    SPIRV_PARAMETER_GATE,         /* the buffer of spirv_options.gate; `source` is the count of the arguments */
    SPIRV_PARAMETER_EXTENT,       /* the bytes that argument `source` may reach */
    SPIRV_PARAMETER_LEAD,         /* how many of those lie before it */
    SPIRV_PARAMETER_KERNEL_FAULT, /* a buffer that holds a spirv_kernel_fault */
    SPIRV_PARAMETER_REGIONS,      /* a buffer that holds a table of spirv_region */
    SPIRV_PARAMETER_VARIABLES,    /* the buffer of spirv_output.variables; the other hidden ones are 64-bit integers */
} spirv_parameter_kind;

typedef struct {
    spirv_parameter_kind kind;
    uint32_t source;
} spirv_parameter;

typedef struct {
    const char *entry;                 /* its name in the output; NULL if it was left out */
    const char *refusal;               /* why it was left out: "needs images (capability ImageBasic)" */
    uint32_t sub_group_size;           /* of the sub-groups that Ambi provides; 0 if they are the driver's own */
    const spirv_parameter *parameters; /* all that the driver sees; the kernel's own come first */
    uint32_t parameter_count;
    uint32_t local_size; /* of its own variables, for a target with large_local_memory */
} spirv_emitted_kernel;

/* The buffer for a module's program-scope variables. All outputs of the module that have one can share it. */
typedef struct {
    uint64_t size;       /* 0 if there is none */
    const void *initial; /* its first bytes; the rest are zeros */
    size_t initial_size;
    const uint64_t *offsets; /* of each of spirv_reflection.variables that is not fixed, by its index there */
} spirv_variables;

typedef struct {
    const void *code; /* OpenCL C ends in a NUL, which `size` does not count */
    size_t size;
    const char *build_options;           /* for the driver's compiler; may be "" */
    uint32_t math;                       /* what its kernels agree on. Only those options say it, and not the code. */
    const spirv_emitted_kernel *kernels; /* in the order of spirv_reflection.kernels */
    spirv_variables variables;
    /* Initialises program-scope variables. If it has an entry, it must run once, on one work-item, before any kernel.
     * It takes no arguments. */
    spirv_emitted_kernel setup;
} spirv_output;

/* A kernel that the target cannot run is left out with its reason, and the call still succeeds. The output does not
 * refer to the module. */
spirv_status spirv_emit(const spirv_module *module, const spirv_options *options, spirv_output **output,
                        spirv_error *error);

/* Writes a module, linked or not, as one valid binary for no device in particular. It keeps names, specialisation
 * constants, imports and exports, or fails saying what it cannot keep. A kernel that no device could run has a
 * `refusal`, and the binary holds that in place of its code. */
spirv_status spirv_save(const spirv_module *module, spirv_output **output, spirv_error *error);

void spirv_output_free(spirv_output *output);

/* All the bytes that the buffer starts with, for free(); NULL if memory ran out. */
void *spirv_copy_variables(const spirv_variables *variables);

#endif
