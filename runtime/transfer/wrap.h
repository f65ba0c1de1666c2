/* Buffers over the caller's memory. Where the device cannot use it in place it gets a copy, and what commands change
 * there goes back when it is mapped, and when its last handle is released. */
#ifndef AMBI_RUNTIME_TRANSFER_WRAP_H
#define AMBI_RUNTIME_TRANSFER_WRAP_H

#include "runtime/queue/command.h"
#include "runtime/queue/queue.h"

/* After a replay of the command. A graph may outlive a buffer's handles, and then each replay has to bring its own
 * changes back. */
ambi_status wrap_after_replay(ambi_queue *queue, const command *replayed);

/* For exit(), once the work is done. A later exit handler may release a mirror when the driver has gone. */
void wrap_save_changes(ambi_context *context);

#endif
