/* The steps that clBuildProgram, clCompileProgram and clLinkProgram share. Each of those calls ends before it returns,
 * and then runs its callback. */
#ifndef AMBI_TOOLS_LAYER_BUILD_H
#define AMBI_TOOLS_LAYER_BUILD_H

#include "tools/layer/program.h"

typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

typedef struct {
    device_list devices;
    const char *options;
    build_callback notify;
    void *user_data;
} build_request;

/* Checks the call's arguments, and leaves `devices` not empty. */
cl_int settle_request(const layer_program *program, build_request *request);

/* For a step that never reaches the driver's compiler, which alone knows its options. */
bool driver_refuses_options(const layer_program *program, const build_request *request);

/* In the rest, the program's lock is held, or nobody else has the program yet. */

cl_int begin_build(layer_program *program, const char *options);
void add_to_log(program_build *build, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Has the driver make an executable or a compiled object of the module. */
cl_int translate_to(cl_program_binary_type type, layer_program *program, const build_request *request);

/* Records the outcome for the request's devices, and returns `status`. */
cl_int end_build(layer_program *program, const build_request *request, cl_int status, cl_program_binary_type type);

#endif
