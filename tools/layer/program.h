/* A program that the layer translates.
 *
 * The application's handle is a real, empty program of the driver, so every call that the layer ignores stays safe.
 * Specialisation constants arrive after creation, so the OpenCL C is printed at build time and goes into a second
 * program of the driver, from which the kernels come.
 */
#ifndef AMBI_TOOLS_LAYER_PROGRAM_H
#define AMBI_TOOLS_LAYER_PROGRAM_H

#include "spirv/spirv.h"
#include "tools/layer/device.h"

#include <pthread.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct {
    spirv_constant_value *values; /* room for each constant of the module */
    uint32_t count;
} constant_list;

/* The outcome of the latest build, compilation or link. */
typedef struct {
    cl_build_status status;
    cl_program_binary_type binary_type;
    bool *covers;  /* for each device of the program: whether this is its outcome, or it has none */
    char *options; /* as the application gave them, or NULL */
    char *log;     /* the layer's part, or NULL */
    constant_list constants;
    bool divides_exactly;
    spirv_output *output;  /* NULL until the module is translated */
    cl_program translated; /* likewise */
    cl_mem *variables; /* see state.h; NULL if there are none, and so is the entry of a device that was not built for */
    cl_uint variables_count;
} program_build;

typedef struct {
    cl_program handle;
    cl_context context;
    device_list devices;   /* owns its ids */
    bool has_every_device; /* of the context and in its order, as the driver's programs have */
    bool from_il;          /* not made by a link or from a binary */
    bool is_bundle;        /* `code` is not one module: see bundle.h */
    char *stored_options;  /* those of its binary or its link, or NULL */
    bool has_source;       /* linked with programs of the driver, so `code` is only a part of it */
    bool failed_to_link;   /* so it serves only for its log */
    bool divides_exactly;  /* whatever a build's options are, as its binary or an input of its link did */

    /* Fixed once the application has the handle. Both may be NULL if it failed to link, or has source. */
    void *code;
    size_t code_size;
    spirv_module *module;

    pthread_mutex_t lock; /* guards the next three */
    constant_list constants;
    program_build build;
    cl_uint kernel_count; /* while it has kernels, `build` does not change */

    cl_uint references; /* the application's and the kernels'; guarded by the table's lock */
    UT_hash_handle hh;
} layer_program;

/* An empty program with one reference, or NULL. It checks `devices`, which is as a call has it. */
layer_program *program_create(cl_context context, device_list devices, cl_int *status);

/* Gives a new program a copy of `code`, which is what `is_bundle` says. `error` says why that failed. */
cl_int program_load(layer_program *program, const void *code, size_t size, spirv_error *error);

/* NULL if the handle is not one of the layer's. The caller's own reference keeps the result alive. */
layer_program *program_find(cl_program handle);

void program_retain(layer_program *program);
void program_release(layer_program *program);
cl_uint program_references(layer_program *program);

cl_int program_set_constant(layer_program *program, cl_uint id, size_t size, const void *value);

/* Releases what translation added to a build. */
void drop_translation(program_build *build);

void copy_constants(constant_list *to, const constant_list *from);

/* Both are about the latest build, so the program's lock is held. */
bool program_is_executable(const layer_program *program);
bool program_covers(const layer_program *program, cl_device_id device);

/* The kernel of the module that the driver knows as `entry`, or NULL. The program is built and its lock held. */
const spirv_kernel *program_kernel_of_entry(const layer_program *program, const char *entry);
cl_uint program_kernel_count(const layer_program *program); /* of a built module, without those left out */

/* Answers CL_PROGRAM_BINARY_SIZES and CL_PROGRAM_BINARIES. The program's lock is held. */
cl_int program_reply_binaries(const layer_program *program, cl_program_info name, query_reply reply);

#endif
