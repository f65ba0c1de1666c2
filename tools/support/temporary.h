/* Files and folders that are removed if the process fails, or a signal or Ctrl-C ends it. For the main thread only. */
#ifndef AMBI_TOOLS_TEMPORARY_H
#define AMBI_TOOLS_TEMPORARY_H

#include <sys/types.h>

/* Between these, a signal that would end the process waits, whichever thread it reaches. They nest. */
void hold_signals(void);
void release_signals(void);

/* Hold signals from before making the file until it is added. `path` must last until it is removed or kept. */
void temporary_add(const char *path);

/* Removes it now, with all that it holds. */
void temporary_remove(const char *path);
void temporary_keep(const char *path);

/* A child that writes to them, and so has to end before they are removed; or 0. */
void temporary_set_writer(pid_t child);

/* For a process that is about to end. Safe in a signal handler. */
void temporary_remove_all(void);

#endif
