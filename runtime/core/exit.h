/* Finishes queued work when the process exits, also from a signal handler. */
#ifndef AMBI_RUNTIME_CORE_EXIT_H
#define AMBI_RUNTIME_CORE_EXIT_H

#include <ambi/base.h>

/* Called by each thread before it takes a lock or uses a driver. If it then calls exit() from a signal handler, Ambi
 * learns of that before any of the program's exit handlers can call Ambi. */
void exit_watch_thread(void);

/* Queued work of a registered context is finished at exit(), before the driver's own exit handlers run. */
void exit_register(ambi_context *context);
void exit_unregister(ambi_context *context);

#endif
