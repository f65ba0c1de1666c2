#include "backends/backend.h"

ambi_status status_from_spirv(spirv_status status, const spirv_error *error) {
    static const ambi_status statuses[] = {
        [SPIRV_INVALID] = AMBI_ERROR_INVALID_MODULE,
        [SPIRV_UNSUPPORTED] = AMBI_ERROR_UNSUPPORTED,
        [SPIRV_BAD_OPTION] = AMBI_ERROR_INVALID_ARGUMENT,
        [SPIRV_NO_MEMORY] = AMBI_ERROR_OUT_OF_HOST_MEMORY,
    };
    return status == SPIRV_OK ? AMBI_OK : fail(statuses[status], "%s", error->message);
}
