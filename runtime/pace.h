/* A lane that nobody waits for is marked this often. The host then waits for the marks that are more than this far
 * behind, so it may be two more intervals ahead. Without them, retired objects and the driver's own queue would grow
 * without bound. A mark costs NVIDIA's driver ten launches. */
#ifndef AMBI_RUNTIME_PACE_H
#define AMBI_RUNTIME_PACE_H

enum { COMMANDS_PER_MARK = 4096, MAX_COMMANDS_AHEAD = 2 * COMMANDS_PER_MARK };

#endif
