/* What our programs ask of the system, beside files. */
#ifndef AMBI_TOOLS_SYSTEM_H
#define AMBI_TOOLS_SYSTEM_H

#include <stdbool.h>

/* Without its folder, and without .exe. */
const char *program_name(void);

/* For this process, its libraries and its children. NULL unsets it. */
void set_variable(const char *name, const char *value);

/* Whether a person sees standard error, on something that knows ANSI's escape codes. */
bool messages_go_to_terminal(void);

/* Unlike exit(), it runs none of a driver's exit handlers, which after a failure may hang or crash, and hide the
 * status. Nothing is flushed. */
_Noreturn void end_process(int status);

/* Until the next call, a bad access on any thread prints this to standard error, and ends the process with a failure.
 * NULL puts back what happened before. */
void explain_crashes(const char *message);

#endif
