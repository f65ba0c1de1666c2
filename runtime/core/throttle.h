/* A stream that nobody waits for gets a marker every COMMANDS_PER_MARKER commands. The host then waits for the markers
 * that are more than MAX_COMMANDS_AHEAD behind, so it is at most two more intervals ahead. Otherwise retired objects
 * and the driver's own queue would grow without bound. The interval is long because a marker costs several launches. */
#ifndef AMBI_RUNTIME_CORE_THROTTLE_H
#define AMBI_RUNTIME_CORE_THROTTLE_H

enum { COMMANDS_PER_MARKER = 4096, MAX_COMMANDS_AHEAD = 2 * COMMANDS_PER_MARKER };

#endif
