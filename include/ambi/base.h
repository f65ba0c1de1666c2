/* Versions, handles and errors. */
#ifndef AMBI_BASE_H
#define AMBI_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AMBI_VERSION_MAJOR 1
#define AMBI_VERSION_MINOR 1
#define AMBI_VERSION_PATCH 0

/* The version of these headers as one number: 1.2.3 is 1002003. */
#define AMBI_VERSION_NUMBER (AMBI_VERSION_MAJOR * 1000000 + AMBI_VERSION_MINOR * 1000 + AMBI_VERSION_PATCH)

/* A Windows program needs no dllimport to call a function, so one declaration serves the DLL and the static library. */
#ifdef _WIN32
#define AMBI_EXPORT_
#else
#define AMBI_EXPORT_ __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
#define AMBI_API extern "C" AMBI_EXPORT_
#else
#define AMBI_API AMBI_EXPORT_
#endif

typedef struct ambi_buffer ambi_buffer;
typedef struct ambi_context ambi_context;
typedef struct ambi_event ambi_event;
typedef struct ambi_graph ambi_graph;
typedef struct ambi_image ambi_image;
typedef struct ambi_kernel ambi_kernel;
typedef struct ambi_module ambi_module;
typedef struct ambi_parameter ambi_parameter;
typedef struct ambi_queue ambi_queue;
typedef struct ambi_sampler ambi_sampler;

/* Any value but AMBI_OK is a failure, also one that is not listed here yet. */
typedef enum ambi_status {
    AMBI_OK = 0,
    AMBI_ERROR_INVALID_ARGUMENT = 1, /* the call, or an AMBI_ variable, is wrong */
    AMBI_ERROR_NO_DEVICE = 2,        /* no loader, no driver, or no device that fits the choice */
    AMBI_ERROR_NOT_FOUND = 3,        /* no kernel or variable of that name */
    AMBI_ERROR_IO = 4,               /* a file could not be read or written */
    AMBI_ERROR_INVALID_MODULE = 5,   /* not a SPIR-V kernel module, or a damaged one */
    AMBI_ERROR_UNSUPPORTED = 6,      /* valid, but beyond this device or Ambi */
    AMBI_ERROR_BUILD_FAILED = 7,     /* the driver's compiler refused; the message has its log */
    AMBI_ERROR_OUT_OF_HOST_MEMORY = 8,
    AMBI_ERROR_OUT_OF_DEVICE_MEMORY = 9,
    AMBI_ERROR_DEVICE_LOST = 10,  /* no more work runs on the context; release it and make a new one */
    AMBI_ERROR_FORKED = 11,       /* drivers do not survive fork(): the child must exec before it uses a device */
    AMBI_ERROR_DRIVER = 12,       /* any other driver failure; the message has the call and its code */
    AMBI_ERROR_KERNEL_FAULT = 13, /* a kernel that was waited for failed an assertion, say; the context stays usable */
    AMBI_STATUS_MAX_ = INT32_MAX
} ambi_status;

/* The version of the library that is running: "1.1.0". */
AMBI_API const char *ambi_version(void);

/* The same in the form of AMBI_VERSION_NUMBER. An `_info` struct from an older library lacks the later fields. */
AMBI_API uint32_t ambi_version_number(void);

/* "AMBI_ERROR_NO_DEVICE", for example. Never NULL. */
AMBI_API const char *ambi_status_name(ambi_status status);

/* What the calling thread's last failed call ran into, and the remedy. Never NULL, and valid until the thread's next
 * Ambi call. The text is for people, and may change from version to version. */
AMBI_API const char *ambi_error_message(void);

/* Frees what a call has allocated for the caller; NULL is allowed. On Linux free() works too. On Windows it does
 * not, since the program and Ambi may each have a heap of their own. */
AMBI_API void ambi_free(void *memory);

#endif
