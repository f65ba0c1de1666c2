/* Ambi runs precompiled SPIR-V kernels through Level Zero and OpenCL. This header is all that a program needs.
 *
 * What holds everywhere:
 * - A call returns an ambi_status. After a failure, ambi_error_message() says what went wrong, any handle that the
 *   call would have returned is NULL, and the context is still usable, unless the status is AMBI_ERROR_DEVICE_LOST
 *   or AMBI_ERROR_FORKED.
 * - Handles are reference-counted: a new one has a count of 1, _retain() adds one and _release() takes one. Release
 *   them in any order, at any time: queued work keeps what it uses. Releasing NULL does nothing. Only two releases wait
 *   for the device: the one that ends a context, and the last of a wrapped buffer (see ambi_buffer_wrap()).
 * - A descriptor starts with its size, and zero in any other field means the default; so does a NULL descriptor. Ambi
 *   keeps no pointer to it or into it. A field or a flag that the library lacks is AMBI_ERROR_UNSUPPORTED.
 * - An `_info` struct belongs to the object that it describes, and is valid as long as that is.
 * - Every call is thread-safe. No call exits or aborts, and the library prints only when AMBI_LOG asks.
 *
 * Later versions may accept what is refused today. They may add calls, flags and values of enums, and fields to the end
 * of `_desc`, `_info` and `_stats` structs. The other structs never change. Names that end in an underscore are not for
 * callers: an enum's _MAX_ only keeps it 32 bits wide, with room for later values, whatever the compiler's options.
 */
#ifndef AMBI_AMBI_H
#define AMBI_AMBI_H

#include "context.h"
#include "expression.h"
#include "graph.h"
#include "image.h"
#include "launch.h"
#include "memory.h"
#include "module.h"
#include "parameter.h"
#include "queue.h"

#endif
