/* NVIDIA's program binaries are PTX, which every load assembles again unless the driver's own cache has the result.
 * The driver also loads machine code, and its CUDA side can make that. */
#include "backends/opencl/opencl.h"
#include "backends/support/os.h"

#include <stdlib.h>
#include <string.h>

enum { CUDA_INPUT_PTX = 1 };

/* The little that is needed of the CUDA driver API, in which 0 is success. */
typedef struct {
    int (*init)(unsigned flags);
    int (*device_uuid)(uint8_t uuid[16], int device);
    int (*context_create)(void **context, unsigned flags, int device);
    int (*context_destroy)(void *context);
    int (*link_create)(unsigned option_count, int *options, void **values, void **link);
    int (*link_add)(void *link, int type, void *data, size_t size, const char *name, unsigned option_count,
                    int *options, void **values);
    int (*link_complete)(void *link, void **code, size_t *size);
    int (*link_destroy)(void *link);
} cuda_api;

static bool load_cuda(cuda_api *cuda) {
    const char *reason;
    void *library = os_library_open(OS_CUDA_DRIVER, &reason);
    return library && os_library_find(library, "cuInit", &cuda->init) &&
           os_library_find(library, "cuDeviceGetUuid_v2", &cuda->device_uuid) &&
           os_library_find(library, "cuCtxCreate_v2", &cuda->context_create) &&
           os_library_find(library, "cuCtxDestroy_v2", &cuda->context_destroy) &&
           os_library_find(library, "cuLinkCreate_v2", &cuda->link_create) &&
           os_library_find(library, "cuLinkAddData_v2", &cuda->link_add) &&
           os_library_find(library, "cuLinkComplete", &cuda->link_complete) &&
           os_library_find(library, "cuLinkDestroy", &cuda->link_destroy) && cuda->init(0) == 0;
}

/* The context is current on this thread, above any of the application's, until it is destroyed. */
static bool open_context(const cuda_api *cuda, const backend_device *device, void **context) {
    uint8_t uuid[16];
    for (int index = 0; cuda->device_uuid(uuid, index) == 0; index++)
        if (memcmp(uuid, device->uuid, sizeof uuid) == 0) return cuda->context_create(context, 0, index) == 0;
    return false;
}

static void assemble(const cuda_api *cuda, void **bytes, size_t *size) {
    void *link, *code, *copy;
    size_t code_size;
    if (cuda->link_create(0, NULL, NULL, &link) != 0) return;
    if (cuda->link_add(link, CUDA_INPUT_PTX, *bytes, *size + 1, "module", 0, NULL, NULL) == 0 &&
        cuda->link_complete(link, &code, &code_size) == 0 && (copy = malloc(code_size))) {
        free(*bytes);
        *bytes = memcpy(copy, code, code_size);
        *size = code_size;
    }
    cuda->link_destroy(link);
}

void opencl_assemble_ptx(const backend_device *device, void **bytes, size_t *size) {
    /* With the driver's cache on, a load is as quick either way, and a CUDA context takes a while to open. */
    const char *cache_is_off = os_variable("CUDA_CACHE_DISABLE");
    if (device->target.dialect != SPIRV_DIALECT_PTX || !cache_is_off || strcmp(cache_is_off, "1") != 0) return;
    cuda_api cuda;
    void *context;
    if (!load_cuda(&cuda) || !open_context(&cuda, device, &context)) return;
    assemble(&cuda, bytes, size);
    cuda.context_destroy(context);
}
