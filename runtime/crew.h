/* Threads that share one large host copy. One core cannot fill a PCIe link. They start when they are first needed. */
#ifndef AMBI_RUNTIME_CREW_H
#define AMBI_RUNTIME_CREW_H

#include "backends/support/error.h"

typedef struct crew crew;

/* Does the part [start, end) of a job. */
typedef void crew_work(const void *job, size_t start, size_t end);

/* Reads AMBI_COPY_THREADS. */
ambi_status crew_create(crew **created);
void crew_destroy(crew *self);

/* Does all `size` bytes of the job. The caller works too, and alone if the job is small or the crew is taken. */
void crew_run(crew *self, crew_work *work, const void *job, size_t size);

#endif
