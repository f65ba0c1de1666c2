/* The devices of the process. Each backend is asked once, and only when it is wanted. */
#ifndef AMBI_RUNTIME_DEVICE_DEVICES_H
#define AMBI_RUNTIME_DEVICE_DEVICES_H

#include "backends/backend.h"

enum { MAX_MATRIX_SHAPES = 16 };

typedef struct {
    ambi_device_info info; /* first, so that the user's pointer leads back here */
    const backend *backend;
    const backend_device *facts;
    char id[32];
    char uuid[40], pci_address[40];
    ambi_matrix_shape matrix_shapes[MAX_MATRIX_SHAPES];
    const ambi_matrix_shape *listed_shapes[MAX_MATRIX_SHAPES];
} device;

typedef struct {
    const device *devices; /* never freed */
    uint32_t count;
    const char *title; /* of the backends that were asked */
} device_list;

/* Fails unless there is at least one. */
ambi_status devices_list(ambi_backend choice, device_list *list);

/* By its id, since the user may have copied the struct. */
ambi_status devices_find(const ambi_device_info *info, const device **found);

/* Adds to the error message why each backend that has been asked offers no device. */
void devices_explain_absences(void);

#endif
