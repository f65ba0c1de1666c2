/* What a suite names and Wine's OpenCL.dll does not export. */
#include <CL/cl.h>

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *errcode_ret) {
    (void)context, (void)il, (void)length;
    if (errcode_ret) *errcode_ret = CL_INVALID_OPERATION;
    return NULL;
}
