/* An OpenCL application that knows nothing of Ambi. Criterion gives each test a process, and so a fresh loader. */
#ifndef AMBI_TESTS_TOOLS_LAYER_FIXTURE_H
#define AMBI_TESTS_TOOLS_LAYER_FIXTURE_H

#include <CL/cl.h>
#include <criterion/criterion.h>

#define assert_cl(call) cr_assert_eq((call), CL_SUCCESS)

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

/* Opens the first device of a folder under VENDORS, through the layer. */
void open_driver(const char *vendors);
void open_pocl(void);

/* For a program that the case never releases, so that it does not count as a leak. */
cl_program kept(cl_program program);

cl_program load(const void *code, size_t size);
cl_program load_source(const char *source);

/* `declarations` and `functions` follow a header that has %void, %bool, %int, %long, %out_type and %kernel_type. */
cl_program load_assembly(const char *preamble, const char *declarations, const char *functions);

/* A kernel `name` that stores its specialisation constants: 1, an int that starts as 5, and 2, a Boolean. */
cl_program load_specialisable(const char *name);

cl_program built(cl_program program);
cl_program compiled(cl_program program);
cl_program reloaded_from_binary(cl_program program);
cl_kernel kernel_of(cl_program program, const char *name);

/* The texts last until the next of these calls. */
const char *device_text(cl_device_info name);
const char *build_text(cl_program program, cl_program_build_info name);

cl_program_binary_type binary_type(cl_program program);

/* Asks the driver directly, past the layer, how it built the printed code of that kernel. */
bool driver_was_given(cl_program program, const char *name, const char *option);

typedef struct {
    cl_int at[4];
} results;

/* Runs one group of `items` with a zeroed buffer as argument 0, and returns the buffer. */
results run(cl_kernel kernel, size_t items);

#endif
