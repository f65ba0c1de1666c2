/* A stream that nobody waits for is marked this often. The host then waits for the markers that are more than this far
 * behind, so it may be two more intervals ahead. Without them, retired objects and the driver's own queue would grow
 * without bound. A marker costs NVIDIA's driver ten launches. */
#ifndef AMBI_RUNTIME_CORE_THROTTLE_H
#define AMBI_RUNTIME_CORE_THROTTLE_H

enum { COMMANDS_PER_MARKER = 4096, MAX_COMMANDS_AHEAD = 2 * COMMANDS_PER_MARKER };

#endif
