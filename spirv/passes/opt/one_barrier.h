/* The steps of ir_use_one_barrier(), which turns a kernel into one loop. In each turn of it, a work-item runs from
 * where it last paused to its next barrier, and pauses there. All work-items then meet in one block, whichever barriers
 * they came to. */
#ifndef AMBI_SPIRV_PASSES_OPT_ONE_BARRIER_H
#define AMBI_SPIRV_PASSES_OPT_ONE_BARRIER_H

#include "spirv/ir/builder.h"

typedef struct {
    /* A variable for where the work-item has paused: i + 1 for barrier i, and `finished` for the kernel's end. */
    ir_value *place;
    uint32_t finished;
    ir_block *entry, *meeting; /* the first ends in a branch, and the second is empty */
    ir_value *next;            /* a variable for the place to go on from */
    ir_block *dispatch;
    uint32_t first_value, value_end; /* the kernel's variables that stand for its values */
} ir_one_loop;

ir_values ir_list_barriers(const ir_function *kernel); /* those of the whole work-group */

/* Takes out the barriers, which are all of the kernel's in any order. The caller builds the meeting. */
ir_one_loop ir_open_one_loop(ir_function *kernel, ir_values barriers);

/* Ends the meeting. `is_over` must be the same for all work-items. One whose `next` is `finished` sits a turn out. Call
 * ir_promote_variables() afterwards. */
void ir_close_one_loop(const ir_one_loop *loop, ir_builder *builder, ir_value *is_over, ir_value *next);

/* For a closed loop with many barriers: keeps the values that outlive one in private memory. */
void ir_save_values(const ir_one_loop *loop);

/* Opens and closes the loop, with a plain barrier for its meeting. */
ir_one_loop ir_make_one_loop(ir_function *kernel);

void ir_build_full_barrier(ir_builder *builder); /* with a fence for all memory */

#endif
