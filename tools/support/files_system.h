/* Between files.c and each system's part of it, which also has output_open() and output_replaces_file(). */
#ifndef AMBI_TOOLS_FILES_SYSTEM_H
#define AMBI_TOOLS_FILES_SYSTEM_H

#include "tools/support/files.h"

/* ---- In files.c ---- */

_Noreturn void fail_to_write(const char *path, const char *reason);

/* Returns 0 or an errno value. */
int write_all(int descriptor, const byte_string *contents);

/* ---- In the system's source ---- */

/* A descriptor, or -1 and errno. */
int open_input(const char *path);

/* Both are targets that output_open() has given. */
bool is_same_target(const char *a, const char *b);

/* From now on, a write to a closed pipe or past a limit fails, and so gets a message, instead of ending the process. */
void prepare_to_write(void);

/* A new file, on its way to its target. */
typedef struct draft draft;

/* Fails unless all of it is on the disk. */
draft *draft_write(const output_file *output);

/* Signals are held for these two. The first returns NULL, or why the target is as it was. */
const char *draft_move_into_place(draft *self, const char *target);
void draft_take_back(draft *self, const char *target);

/* Also removes the old file. */
void draft_free(draft *self);

#endif
