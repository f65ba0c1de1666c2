/* Names for the version and the statuses. */
#include "base/error.h"
#include "base/numbers.h"

#define TEXT(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *ambi_version(void) {
    return VERSION_TEXT(AMBI_VERSION_MAJOR, AMBI_VERSION_MINOR, AMBI_VERSION_PATCH);
}

uint32_t ambi_version_number(void) {
    return AMBI_VERSION_NUMBER;
}

const char *ambi_status_name(ambi_status status) {
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(AMBI_OK),
        NAME(AMBI_ERROR_INVALID_ARGUMENT),
        NAME(AMBI_ERROR_NO_DEVICE),
        NAME(AMBI_ERROR_NOT_FOUND),
        NAME(AMBI_ERROR_IO),
        NAME(AMBI_ERROR_INVALID_MODULE),
        NAME(AMBI_ERROR_UNSUPPORTED),
        NAME(AMBI_ERROR_BUILD_FAILED),
        NAME(AMBI_ERROR_OUT_OF_HOST_MEMORY),
        NAME(AMBI_ERROR_OUT_OF_DEVICE_MEMORY),
        NAME(AMBI_ERROR_DEVICE_LOST),
        NAME(AMBI_ERROR_FORKED),
        NAME(AMBI_ERROR_DRIVER),
        NAME(AMBI_ERROR_KERNEL_FAULT),
    };
    return (size_t)status < COUNT_OF(names) ? names[status] : "an unknown status";
}
