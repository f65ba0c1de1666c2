/* Program-scope variables where the driver has none: a buffer for each device, which every kernel takes as a hidden
 * last argument. */
#ifndef AMBI_TOOLS_LAYER_STATE_H
#define AMBI_TOOLS_LAYER_STATE_H

#include "tools/layer/program.h"

/* For these two the program's lock is held. The devices' variables get their initial values, if there are any. */
cl_int reset_states(layer_program *program, device_list devices);
void drop_states(program_build *build);

/* Makes the device's variables the kernel's argument `index`. NULL stands for any device that has some. */
cl_int bind_state(const layer_program *program, cl_kernel kernel, cl_uint index, cl_device_id device);

#endif
