/* Calls the user's functions when a stream has reached their times. Each stream that has any gets a thread, which waits
 * for the stream's markers as any caller could. So the device never waits for the host, and a callback holds no lock.
 */
#ifndef AMBI_RUNTIME_CORE_CALLBACKS_H
#define AMBI_RUNTIME_CORE_CALLBACKS_H

#include "runtime/core/stream.h"

ambi_status callback_add(const ambi_event *marker, ambi_event_callback *function, void *data);

/* For a context that is ending, which a callback may have caused. Runs those that are left, and ends the threads. */
void callbacks_finish(ambi_context *context);

/* For exit(), once queued work is done. Refuses new callbacks, and waits while the others make progress. Says whether
 * there were any, since they may have queued more. */
bool callbacks_finish_at_exit(void);

/* Lets no more start. A signal handler may call it. */
void callbacks_abandon(void);

#endif
