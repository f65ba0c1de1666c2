/* The compiler gives a work-item as many registers as it likes, and a group whose work-items need more than a
 * multiprocessor has cannot be launched. OpenCL C has no __launch_bounds__ to tell it of the groups. */
#include "spirv/drivers/nvidia/nvidia.h"

/* Registers are in four banks, each of which serves whole warps, and are handed out eight at a time. */
const char *nvidia_fit_registers(ir_arena *arena, uint32_t group_size) {
    enum { REGISTERS = 65536, WARP_IN_EACH_BANK = 4 * 32, UNIT = 8 };
    uint32_t charged = (group_size + WARP_IN_EACH_BANK - 1) / WARP_IN_EACH_BANK * WARP_IN_EACH_BANK;
    return ir_format(arena, "-cl-nv-maxrregcount=%u ", REGISTERS / charged / UNIT * UNIT);
}
