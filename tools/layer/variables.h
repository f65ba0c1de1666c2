/* Program-scope variables where the driver has none: a buffer for each device, which every kernel takes as a hidden
 * last argument. */
#ifndef AMBI_TOOLS_LAYER_VARIABLES_H
#define AMBI_TOOLS_LAYER_VARIABLES_H

#include "tools/layer/program.h"

/* For these two the program's lock is held. The devices' variables get their initial values, if there are any. */
cl_int reset_variables(layer_program *program, device_list devices);
void drop_variables(program_build *build);

/* Makes the device's variables the kernel's argument `index`. NULL stands for any device that has some. */
cl_int bind_variables(const layer_program *program, cl_kernel kernel, cl_uint index, cl_device_id device);

/* The kernel that gives the variables their first values, where bytes alone cannot. It is run as the last step of a
 * build for these devices, with the program's lock held. */
bool has_setup(const layer_program *program);
cl_int run_setup(const layer_program *program, device_list devices);

#endif
