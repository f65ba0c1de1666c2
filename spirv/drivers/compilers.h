/* What Ambi knows of each driver's compiler beyond what the driver reports. */
#ifndef AMBI_SPIRV_DRIVERS_COMPILERS_H
#define AMBI_SPIRV_DRIVERS_COMPILERS_H

#include "spirv/target.h"

#include <stddef.h>

typedef enum {
    SPIRV_DRIVER_OTHER,
    SPIRV_DRIVER_AMD,
    SPIRV_DRIVER_INTEL,
    SPIRV_DRIVER_INTEL_CPU, /* Intel's runtime for processors, which is given both */
    SPIRV_DRIVER_NVIDIA,
    SPIRV_DRIVER_POCL,
    SPIRV_DRIVER_RUSTICL,
    SPIRV_DRIVER_LLVMPIPE, /* Rusticl's device on the CPU, which is given both */
} spirv_driver;

/* Gives a target its driver's dialect and faults, and corrects its features. `version` is the driver's major one. */
void spirv_set_driver(spirv_target *target, spirv_driver driver, uint32_t version);

/* Typical devices, to translate for where none is installed. The name is NULL past the last. */
const char *spirv_target_name(size_t index);
bool spirv_find_target(const char *name, spirv_target *target);

/* The smallest products that fill an instruction of the hardware. False past the last. */
bool spirv_fast_matrix_shape(const spirv_target *target, uint32_t index, spirv_matrix_shape *shape);

const char *spirv_fault_name(spirv_fault fault);

#endif
