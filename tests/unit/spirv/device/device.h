/* Runs modules on an OpenCL device, through the translator and nothing else of Ambi.
 *
 * The device is the first GPU, or else the first device. AMBI_SPIRV=native hands the driver the writer's SPIR-V, not
 * OpenCL C. AMBI_TEST_BARE=1 hides the driver's optional features, so that the emulations run on it.
 * AMBI_TEST_OUTPUT=FILE keeps the last code that went to the driver. */
#ifndef AMBI_TESTS_UNIT_SPIRV_DEVICE_DEVICE_H
#define AMBI_TESTS_UNIT_SPIRV_DEVICE_DEVICE_H

#include "tests/unit/spirv/assemble.h"

#include <CL/cl.h>
#include <criterion/criterion.h>

typedef struct {
    spirv_module *module;
    spirv_output *output;
    cl_program program;
    cl_mem variables;
} test_program;

typedef struct {
    enum { TEST_BUFFER, TEST_VALUE } kind;
    void *data; /* a buffer's is copied there and back; NULL for local memory */
    size_t size;
} test_argument;

#define BUFFER(array) ((test_argument){TEST_BUFFER, array, sizeof(array)})
#define VALUE(object) ((test_argument){TEST_VALUE, &(object), sizeof(object)})
#define LOCAL(bytes) ((test_argument){TEST_VALUE, NULL, bytes})

typedef struct {
    size_t global[2], local[2];
} test_range;
#define RANGE(global, local) ((test_range){{global, 1}, {local, 1}})

const spirv_target *device_target(void);
bool device_is_native(void);
cl_context device_context(void);
cl_command_queue device_queue(void);

test_program build_exactly(test_binary binary, spirv_options options);
test_program build_with(test_binary binary, spirv_options options); /* which needs no format or target */
test_program build(test_binary binary);
void release(test_program *program);

const spirv_emitted_kernel *emitted(const test_program *program, const char *kernel);
void run_with(const test_program *program, const char *name, test_range range, const test_argument *arguments,
              size_t count);
#define RUN(program, kernel, range, ...)                                                                               \
    run_with(program, kernel, range, (test_argument[]){__VA_ARGS__}, LENGTH(((test_argument[]){__VA_ARGS__})))

#endif
