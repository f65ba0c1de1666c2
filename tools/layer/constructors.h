/* The kernels that construct a module's program-scope variables, as C++ for OpenCL has them. */
#ifndef AMBI_TOOLS_LAYER_CONSTRUCTORS_H
#define AMBI_TOOLS_LAYER_CONSTRUCTORS_H

#include "tools/layer/program.h"

bool has_constructors(const layer_program *program);

/* The program has just been built for these devices, and its lock is held. */
cl_int run_constructors(const layer_program *program, device_list devices);

#endif
