/* SPIR-V modules, what they contain, and their kernels. */
#ifndef AMBI_MODULE_H
#define AMBI_MODULE_H

#include "context.h"
#include "memory.h"

/* ---- Loading ---- */

/* A value for a specialisation constant. `size` must be the constant's: 1 for a Boolean. */
typedef struct ambi_constant {
    uint32_t id;
    size_t size;
    const void *value;
} ambi_constant;

/* What a driver may or must do with floats, and the option of OpenCL C that says the same. */
typedef enum ambi_math_flag {
    AMBI_MATH_CONTRACT = 1 << 0,         /* clang's -ffp-contract=fast: any product may be fused with a sum */
    AMBI_MATH_MAD = 1 << 1,              /* -cl-mad-enable */
    AMBI_MATH_NO_SIGNED_ZEROS = 1 << 2,  /* -cl-no-signed-zeros */
    AMBI_MATH_FINITE = 1 << 3,           /* -cl-finite-math-only */
    AMBI_MATH_UNSAFE = 1 << 4,           /* -cl-unsafe-math-optimizations, with CONTRACT, MAD, NO_SIGNED_ZEROS */
    AMBI_MATH_FLUSH_DENORMALS = 1 << 5,  /* -cl-denorms-are-zero */
    AMBI_MATH_ROUNDED_DIVISION = 1 << 6, /* -cl-fp32-correctly-rounded-divide-sqrt, on any device */
    AMBI_MATH_FAST = AMBI_MATH_UNSAFE | AMBI_MATH_FINITE, /* -cl-fast-relaxed-math */
    AMBI_MATH_FLAG_MAX_ = INT32_MAX
} ambi_math_flag;

typedef struct ambi_module_desc {
    size_t size;
    const ambi_constant *constants;
    size_t constant_count;
    uint64_t math; /* ambi_math_flag, added to what the module says. `ambi compile` records its options itself. */
} ambi_module_desc;

/* Checks the module and builds it for the device, or takes the build from the disk cache. Of a large module, each
 * kernel is built when ambi_kernel_create() asks for it. A kernel that the device cannot run does not fail the load:
 * ambi_kernel_create() refuses it. With a NULL context nothing is built, no driver is loaded, and the module can only
 * be inspected, translated and linked. `bytes` need no alignment, and may be freed on return. */
AMBI_API ambi_status ambi_module_load(ambi_context *context, const void *bytes, size_t size,
                                      const ambi_module_desc *desc, ambi_module **module);
AMBI_API ambi_status ambi_module_load_file(ambi_context *context, const char *path, const ambi_module_desc *desc,
                                           ambi_module **module);

/* Makes one module of several, and builds it as ambi_module_load() does. Its kernels may use the functions and
 * variables that any of them exports. The inputs may have any context, and NULL is the cheapest; they may be released
 * on return, and share no variable with the result. Constants that an input was loaded with are fixed in its code, and
 * `desc` sets the others. Each input keeps its math flags, and gets those of `desc` too. A name that is defined twice,
 * or that has two types, is an error. One that nothing defines is not: ambi_kernel_create() refuses the kernels that
 * use it, and a later link may supply it. */
AMBI_API ambi_status ambi_module_link(ambi_context *context, ambi_module *const *modules, size_t count,
                                      const ambi_module_desc *desc, ambi_module **linked);
AMBI_API ambi_status ambi_module_retain(ambi_module *module);
AMBI_API ambi_status ambi_module_release(ambi_module *module);

/* The module as OpenCL C for a device that Ambi has listed, with the kernels' own parameters, and then a buffer
 * for program-scope variables where the device has none of its own. A kernel that the device cannot run is an error
 * only if no other is left. Pass the text to ambi_free(). */
AMBI_API ambi_status ambi_module_translate(const ambi_module *module, const ambi_device_info *device_info, char **text);

/* ---- Reflection ---- */

typedef enum ambi_arg_kind {
    AMBI_ARG_VALUE = 1,  /* a scalar or a vector */
    AMBI_ARG_STRUCT = 2, /* passed by value */
    AMBI_ARG_BUFFER = 3, /* a pointer to global or constant memory */
    AMBI_ARG_LOCAL = 4,  /* a pointer to local memory; the launch gives its size */
    AMBI_ARG_IMAGE = 5,
    AMBI_ARG_SAMPLER = 6,
    AMBI_ARG_HOST_POINTER = 7, /* what AMBI_LAUNCH makes of a pointer; right only if it is a buffer's address */
    AMBI_ARG_PARAMETER = 8,    /* in a launch, it stands for what an ambi_parameter holds */
    AMBI_ARG_KIND_MAX_ = INT32_MAX
} ambi_arg_kind;

/* SPIR-V integers have no sign, so Ambi cannot tell int from unsigned. */
typedef enum ambi_number_kind {
    AMBI_NUMBER_NONE = 0,
    AMBI_NUMBER_BOOL = 1,
    AMBI_NUMBER_INT = 2,
    AMBI_NUMBER_FLOAT = 3,
    AMBI_NUMBER_KIND_MAX_ = INT32_MAX
} ambi_number_kind;

typedef struct ambi_module_info {
    const char *producer;
    uint32_t spirv_version; /* as in the header: 0x10400 is 1.4 */
    uint32_t address_bits;
    uint32_t kernel_count;
    uint32_t constant_count;
    /* These two describe its first build, which for a large module comes with its first kernel. */
    ambi_spirv_mode built_as; /* AMBI_SPIRV_NATIVE or AMBI_SPIRV_TRANSLATE; 0 without a context */
    bool from_cache;
    uint32_t variable_count;
} ambi_module_info;

typedef struct ambi_kernel_info {
    const char *name;
    uint32_t index;
    uint32_t arg_count;
    uint32_t required_group_size[3];  /* zeros if any size will do */
    uint32_t required_sub_group_size; /* 0 if any */
    const char *source_name; /* "ns::scale<float>(float*, int)" if `name` is a C++ symbol, and otherwise the same */
    uint64_t math;           /* the ambi_math_flag bits that it is built with; AMBI_MATH_CONTRACT is not shown */
} ambi_kernel_info;

/* For a pointer, the number and the sizes describe what it points to. */
typedef struct ambi_arg_info {
    const char *name;      /* "" if the module has none */
    const char *type_name; /* "global const float*" */
    ambi_arg_kind kind;
    ambi_access access; /* of a buffer or an image; 0 if it is not touched, and for other kinds */
    ambi_number_kind number;
    uint32_t bits;       /* of one component */
    uint32_t components; /* 1 for a scalar */
    size_t size;
    size_t alignment;
} ambi_arg_info;

typedef struct ambi_constant_info {
    const char *name; /* "" if the module has none */
    uint32_t id;
    ambi_number_kind number;
    size_t size;
    uint64_t default_bits; /* the module's own value, in the low bits */
} ambi_constant_info;

/* A global variable that has a name in the source. */
typedef struct ambi_variable_info {
    const char *name;
    const char *source_name; /* "ns::table" if `name` is a C++ symbol, and otherwise the same */
    const char *type_name;   /* "float[16]" */
    size_t size;
    size_t alignment;
    bool is_fixed; /* OpenCL C's `constant`: compilers fold its value into the code, so it has no buffer */
} ambi_variable_info;

/* An index runs from 0 to the count in the module's or the kernel's info. A C++ kernel is also found by its source
 * name, from which parameters, template arguments and outer scopes may be left out. A name that fits no kernel, or
 * several, is AMBI_ERROR_NOT_FOUND. */
AMBI_API ambi_status ambi_module_get_info(const ambi_module *module, const ambi_module_info **info);
AMBI_API ambi_status ambi_module_get_kernel(const ambi_module *module, uint32_t index, const ambi_kernel_info **info);
AMBI_API ambi_status ambi_module_find_kernel(const ambi_module *module, const char *name,
                                             const ambi_kernel_info **info);
AMBI_API ambi_status ambi_module_get_arg(const ambi_module *module, uint32_t kernel_index, uint32_t index,
                                         const ambi_arg_info **info);
AMBI_API ambi_status ambi_module_get_constant(const ambi_module *module, uint32_t index,
                                              const ambi_constant_info **info);

AMBI_API ambi_status ambi_module_get_variable(const ambi_module *module, uint32_t index,
                                              const ambi_variable_info **info);

/* ---- Variables ---- */

/* A buffer over the bytes of a global variable, such as CUDA's __device__ and __constant__ ones, to be released like
 * any other. Write, read, copy, record or map it, or take its address. All kernels of the module share the variable,
 * and count as using it. The buffer may outlive the module. The name is matched as a kernel's is. */
AMBI_API ambi_status ambi_module_get_variable_buffer(ambi_module *module, const char *name, ambi_buffer **buffer);

/* ---- Kernels ---- */

/* Builds the kernel if the load has not, and fails with the reason if the device cannot run it. A kernel keeps its
 * module. It holds no arguments, so any threads and queues of its context may launch it at once. */
AMBI_API ambi_status ambi_kernel_create(ambi_module *module, const char *name, ambi_kernel **kernel);
AMBI_API ambi_status ambi_kernel_get_info(const ambi_kernel *kernel, const ambi_kernel_info **info);

/* The first launch with a view, with a range that has to be padded, or with a buffer over 4 GiB may need another build
 * of the kernel. This makes all of those now, so that no launch waits for one. On NVIDIA, a launch whose local
 * arguments bring it past 48 KiB still does. */
AMBI_API ambi_status ambi_kernel_prepare(ambi_kernel *kernel);

/* The largest group, in work-items, that the driver promises to run this kernel in. A build for views or very large
 * buffers may allow less. Ambi then makes the groups smaller, unless they were given and the kernel depends on them. */
AMBI_API ambi_status ambi_kernel_get_max_group_size(const ambi_kernel *kernel, size_t *size);

/* What the driver has made of a kernel, in its first build. */
typedef struct ambi_kernel_build_info {
    size_t max_group_size;
    size_t group_size_multiple; /* groups of a multiple of this leave no lane of the hardware idle */
    size_t local_memory_size;   /* bytes for each group, without local arguments */
    size_t private_memory_size; /* bytes for each work-item that did not fit in registers, if the driver tells */
    uint32_t sub_group_size;    /* that the kernel sees; 0 if the driver chooses it at each launch */
} ambi_kernel_build_info;

AMBI_API ambi_status ambi_kernel_get_build_info(const ambi_kernel *kernel, const ambi_kernel_build_info **info);
AMBI_API ambi_status ambi_kernel_retain(ambi_kernel *kernel);
AMBI_API ambi_status ambi_kernel_release(ambi_kernel *kernel);

#endif
