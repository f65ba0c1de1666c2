/* Ambi's objects as OpenCL's, and the other way round. interop.h says how to mix the two kinds of commands.
 * On a Level Zero context these calls fail with AMBI_ERROR_UNSUPPORTED. */
#ifndef AMBI_OPENCL_H
#define AMBI_OPENCL_H

#include "interop.h"

#include <CL/cl.h>

/* These handles are borrowed: valid while the Ambi object is, and not to be released. Either result of the first call
 * may be NULL, to leave it out. */
AMBI_API ambi_status ambi_opencl_get_context(ambi_context *context, cl_context *native, cl_device_id *native_device);
AMBI_API ambi_status ambi_opencl_get_queue(ambi_queue *queue, cl_command_queue *native);

/* The buffer starts `offset` bytes into `native`, which may be a sub-buffer. Only a view has an offset. */
AMBI_API ambi_status ambi_opencl_get_buffer(ambi_buffer *buffer, cl_mem *native, size_t *offset);

/* Ambi retains what it adopts. The descriptor's backend and device are ignored. */
AMBI_API ambi_status ambi_opencl_adopt_context(cl_context native, cl_device_id native_device,
                                               const ambi_context_desc *desc, ambi_context **context);

/* The queue must be in-order, and of this context and device. After its release, Ambi keeps it until its work is
 * over and another is adopted, or the context ends. */
AMBI_API ambi_status ambi_opencl_adopt_queue(ambi_context *context, cl_command_queue native, ambi_queue **queue);
AMBI_API ambi_status ambi_opencl_adopt_buffer(ambi_context *context, cl_mem native, ambi_buffer **buffer);

#endif
