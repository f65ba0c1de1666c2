/* Threads that share one large host copy. One core cannot fill a PCIe link. They start when they are first needed. */
#ifndef AMBI_RUNTIME_TRANSFER_COPY_THREADS_H
#define AMBI_RUNTIME_TRANSFER_COPY_THREADS_H

#include "base/error.h"

typedef struct copy_threads copy_threads;

/* Does the part [start, end) of a job. */
typedef void copy_job_part(const void *job, size_t start, size_t end);

/* Reads AMBI_COPY_THREADS. */
ambi_status copy_threads_create(copy_threads **created);
void copy_threads_destroy(copy_threads *self);

/* Does all `size` bytes of the job. The caller works too, and alone if the job is small or the threads are busy. */
void copy_threads_run(copy_threads *self, copy_job_part *work, const void *job, size_t size);

#endif
