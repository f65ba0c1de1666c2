/* A kernel remembers its last launch. Most launches repeat it, with at most new values, and what was checked and
 * planned for it then holds for them too. That saves most of the work between the caller and the driver. */
#ifndef AMBI_RUNTIME_QUEUE_REPEAT_H
#define AMBI_RUNTIME_QUEUE_REPEAT_H

#include "runtime/queue/command.h"

typedef struct repeat repeat;

/* For free(). NULL if memory is short. */
repeat *repeat_create(uint32_t arg_count);

/* Runs the launch, untraced, if it repeats the kernel's last; the handles of the stream's queue and of the kernel have
 * been checked. Otherwise, and if another thread is in here, returns false and has done nothing. */
bool repeat_launch(stream *runner, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args, size_t arg_count,
                   ambi_status *status);

/* `launch` has passed every check. */
void repeat_remember(const launch_command *launch, const ambi_range *range);

#endif
