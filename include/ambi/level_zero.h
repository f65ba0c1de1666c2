/* Ambi's objects as Level Zero's, and the other way round. interop.h says how to mix the two kinds of commands.
 * On an OpenCL context these calls fail with AMBI_ERROR_UNSUPPORTED. */
#ifndef AMBI_LEVEL_ZERO_H
#define AMBI_LEVEL_ZERO_H

#include "interop.h"

#include <level_zero/ze_api.h>

/* These handles are borrowed: valid while the context is, and not to be destroyed. Any may be NULL, to leave it out. */
AMBI_API ambi_status ambi_level_zero_get_context(ambi_context *context, ze_driver_handle_t *driver,
                                                 ze_device_handle_t *native_device, ze_context_handle_t *native);

/* An immediate compute list, valid until the next call on the queue. What you append comes after the queue's earlier
 * commands and before its later ones; barriers between your own commands are up to you. */
AMBI_API ambi_status ambi_level_zero_get_queue(ambi_queue *queue, ze_command_list_handle_t *native);

/* The address of the buffer's first byte. */
AMBI_API ambi_status ambi_level_zero_get_buffer(ambi_buffer *buffer, void **native);

/* What Ambi adopts stays yours, to destroy after the Ambi context has ended. The device is a root device. The
 * descriptor's backend and device are ignored. */
AMBI_API ambi_status ambi_level_zero_adopt_context(ze_context_handle_t native, ze_device_handle_t native_device,
                                                   const ambi_context_desc *desc, ambi_context **context);

/* An immediate list on a compute engine of this context's device. */
AMBI_API ambi_status ambi_level_zero_adopt_queue(ambi_context *context, ze_command_list_handle_t native,
                                                 ambi_queue **queue);

/* From `native` to the end of its allocation, which may be freed once the buffer is released and its work is done. */
AMBI_API ambi_status ambi_level_zero_adopt_buffer(ambi_context *context, void *native, ambi_buffer **buffer);

#endif
