/* A lane that nobody waits for is marked this often, and the host may run this far ahead of it. Without them, retired
 * objects and the driver's own queue would grow without bound. A mark costs NVIDIA's driver ten launches. */
#ifndef AMBI_RUNTIME_PACE_H
#define AMBI_RUNTIME_PACE_H

enum { COMMANDS_PER_MARK = 4096, MAX_COMMANDS_AHEAD = 2 * COMMANDS_PER_MARK };

#endif
