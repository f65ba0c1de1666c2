/* What the layer in impostor.c has seen. */
#ifndef AMBI_TESTS_FAKES_OPENCL_IMPOSTOR_H
#define AMBI_TESTS_FAKES_OPENCL_IMPOSTOR_H

#include <stddef.h>

/* The library's symbol "impostor_seen". */
typedef struct {
    char options[128];   /* of the latest build */
    const void *written; /* the source of the latest write */
    unsigned launches, barriers;
    unsigned list_kind; /* these two are of the latest clSetKernelExecInfo() */
    size_t list_length;
} impostor_record;

#endif
