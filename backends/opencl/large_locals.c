/* NVIDIA's OpenCL gives a group 48 KiB of local memory. PTX for Hopper alone, whose target ends in "a", may declare all
 * that the chip has. So the driver compiles a kernel with a small block, and then builds its own PTX with two changes.
 */
#include "backends/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

enum {
    HOPPER = 9,
    HOPPERS_LOCAL_MEMORY = 226 << 10, /* a group can have 1 KiB more, of which the driver takes a few bytes */
    FIRST_DRIVER = 525,               /* with PTX 8.0 */
};

void opencl_offer_large_local_memory(backend_device *device, uint32_t driver_version) {
    spirv_target *target = &device->target;
    if (target->dialect != SPIRV_DIALECT_PTX || target->generation != HOPPER || driver_version < FIRST_DRIVER) return;
    device->local_memory_size = target->large_local_memory = HOPPERS_LOCAL_MEMORY;
}

bool opencl_wants_large_locals(const backend_code *code) {
    return code->format == BACKEND_CODE_OPENCL_C && strstr(code->bytes, "ambi_block[" SPIRV_LARGE_LOCAL);
}

ambi_status opencl_enlarge_locals(const char *ptx, size_t size, char **enlarged) {
    static const char target[] = "\n.target sm_90", block[] = "ambi_block[" SPIRV_LARGE_LOCAL;
    char *text = calloc(size + 2, 1);
    if (!text) return fail_host_memory();
    char *end = strstr(memcpy(text, ptx, size), target);
    if (!end) {
        free(text);
        return fail(AMBI_ERROR_BUILD_FAILED, "the driver's PTX is not for sm_90, so it cannot have more local memory");
    }
    end += strlen(target);
    if (*end != 'a') memmove(end + 1, end, strlen(end));
    *end = 'a';
    for (char *at = text; (at = strstr(at, block));) {
        at += strlen(block);
        memset(at - strlen(SPIRV_LARGE_LOCAL), ' ', strlen(SPIRV_LARGE_LOCAL));
        at += strspn(at, "0123456789");
        memset(at, ' ', strspn(at, "*/"));
    }
    *enlarged = text;
    return AMBI_OK;
}
