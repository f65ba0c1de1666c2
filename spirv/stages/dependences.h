/* What a task touches, and what follows from that for a later one. */
#ifndef AMBI_SPIRV_STAGES_DEPENDENCES_H
#define AMBI_SPIRV_STAGES_DEPENDENCES_H

#include "spirv/fusion/footprint.h"
#include "spirv/stages/table.h"

/* The bytes that one access touches. If it has windows, group (x, y, z) stays within `span` bytes from origin +
 * strides . (x, y, z), or within the window of another group of the same worker. */
typedef struct {
    footprint bounds;
    bool writes, has_windows;
    bool is_replicated; /* see replicas.c */
    int64_t origin, span, strides[3];
} touch;

typedef struct {
    IR_LIST(touch) touches;
    uint64_t counts[3]; /* of its groups */
    bool touches_anything;
} task_touches;

/* `workers` is the number that its groups are dealt out to, if it has as many. */
task_touches touches_of_task(ir_arena *arena, const task_shape *shape, bool range_varies, uint32_t workers);
task_touches touches_of_gate(ir_arena *arena, const spirv_bound_arg *gate);

typedef struct {
    bool exists;
    bool is_shared;        /* it is not only through replicas */
    bool stays_on_workers; /* if both are spread from the same worker on, no byte passes between workers */
} dependence;

dependence find_dependence(const task_touches *earlier, const task_touches *later);

#endif
