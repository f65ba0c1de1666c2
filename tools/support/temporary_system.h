/* Each system's part of temporary.c, beside hold_signals() and release_signals(). Both are safe in a signal handler. */
#ifndef AMBI_TOOLS_TEMPORARY_SYSTEM_H
#define AMBI_TOOLS_TEMPORARY_SYSTEM_H

#include <sys/types.h>

/* A file, or a folder with all that it holds. Links are removed and not followed. */
void remove_tree(const char *path);

/* Returns when it has ended. */
void end_child(pid_t child);

#endif
