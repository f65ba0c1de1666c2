/* Which bytes a recorded command is certain to write, in every replay until one of its arguments is set. */
#ifndef AMBI_RUNTIME_QUEUE_OVERWRITTEN_H
#define AMBI_RUNTIME_QUEUE_OVERWRITTEN_H

#include "runtime/queue/graph_command.h"
#include "spirv/fusion/coverage.h"

/* A module is summarised when that is first needed. */
ambi_status fusion_find_summary(const ambi_kernel *kernel, const spirv_summary **summary);

/* In the root of the buffer that is the argument of a launch, or else the destination. Empty if nothing is proved. */
spirv_span graph_command_overwritten(const graph_command *self, size_t argument);

static inline bool span_holds(spirv_span outer, spirv_span inner) {
    return inner.start == inner.end || (outer.start <= inner.start && inner.end <= outer.end);
}

#endif
