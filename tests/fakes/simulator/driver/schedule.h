/* Decides when submitted commands run: as late as possible, and in the seed's order. */
#ifndef AMBI_SIM_SCHEDULE_H
#define AMBI_SIM_SCHEDULE_H

#include "stream.h"

/* API 1.7, which is newer than the headers. */
enum { QUEUE_FLAG_IN_ORDER = 2, LIST_FLAG_IN_ORDER = 8 };

/* For a new queue or immediate list. */
void schedule_check_queue_desc(const sim_device *device, const ze_command_queue_desc_t *desc);
void schedule_open_stream(sim_stream *stream, sim_object *owner, const ze_command_queue_desc_t *desc);

/* Ends every call that submits. May block, if the stream is synchronous. */
ze_result_t schedule_after_submission(sim_stream *stream);

/* The host's waits. A timeout of 0 is a poll. They may drop the lock. */
ze_result_t schedule_wait_for_event(sim_event *event, uint64_t timeout);
ze_result_t schedule_wait_for_stream(sim_stream *stream, uint64_t timeout);

/* What some drivers do unasked, so the program learns nothing from them: block until an event is signalled, and run
 * what has been submitted if nothing stands in the way. */
ze_result_t schedule_stall_on(sim_event *event);
void schedule_run_early(sim_stream *stream);

void schedule_signal_from_host(sim_event *event);

/* Drops the work of a lost context. */
void schedule_abandon(const sim_context *context);

/* The next of the seed's choices, below `bound`. */
uint64_t random_below(uint64_t bound);

/* How many polls of unfinished work to turn away before one makes progress. */
uint32_t schedule_idle_polls(void);

#endif
