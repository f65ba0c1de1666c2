/* What the tests' OpenCL loader layers have in common. */
#ifndef AMBI_TESTS_FAKES_OPENCL_LAYER_H
#define AMBI_TESTS_FAKES_OPENCL_LAYER_H

#include <CL/cl_layer.h>

#define EXPORT __attribute__((visibility("default")))

/* Each layer defines this. It is given the functions beneath it, and returns its own; a NULL one is passed through. */
const cl_icd_dispatch *layer_start(const cl_icd_dispatch *target);

/* Answers a query. */
cl_int layer_answer(const void *bytes, size_t size, void *value, size_t *used);

#endif
