/* A CPU's compiler turns a kernel into loops over a group's work-items, which one thread runs. That has two costs.
 *
 * The compiler may put those loops inside a loop of the kernel. If that loop can be skipped, it then generates all the
 * later code twice, so twelve such loops make 4,096 copies.
 *
 * The thread's stack holds the variables of every work-item in the group, and in a kernel with loops their values too.
 */
#include "spirv/fusion/demands.h"

#include "spirv/analysis/analysis.h"
#include "spirv/fusion/summary.h"

enum {
    MAX_INSTRUCTIONS = 16384,
    MAX_PRIVATE_BYTES = 4096,
    REGISTER_BYTES = 16,
    MAX_STACK_BYTES = 512 << 10, /* threads commonly have 1 to 8 MiB */
    LEAST_GROUP = 64,            /* in smaller ones, a CPU would lose more than fusion gains */
    MAX_DOUBLINGS = 16,          /* past every limit, and far from overflow */
};

/* A compiler's time grows faster than these counts. */
typedef struct {
    uint64_t branches, routine_words;
} compiler_limits;

static const compiler_limits cpu_limits = {.branches = 64, .routine_words = 128};
static const compiler_limits other_limits = {.branches = 128, .routine_words = 512};

/* ---- One kernel ---- */

/* Whether the driver may have a long piece of code for it, with branches of its own. */
static bool is_routine(const ir_value *instruction) {
    if (fusion_is_approximation(instruction) || (instruction->flags & (IR_SATURATED | IR_ROUNDED))) return true;
    return instruction->op >= IR_OP_FIRST_STD && ir_is(instruction->type, IR_INT);
}

/* Blocks are in reverse postorder, so a loop is innermost if no other starts between its header and its back edge. */
static uint64_t count_innermost_loops(const ir_function *function) {
    uint64_t count = 0;
    const ir_block *open = NULL; /* the latest header, until its back edge */
    const ir_loop *loops = ir_find_loops(function);
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const ir_block *block = function->blocks.items[b];
        if (loops[b].is_loop) open = block;
        for (uint32_t i = 0; i < block->last->target_count; i++) {
            if (block->last->targets[i] != open) continue;
            count++;
            open = NULL;
        }
    }
    return count;
}

kernel_demands demands_measure(ir_function *flat) {
    kernel_demands demands = {.loops = count_innermost_loops(flat)};
    demands.branches = demands.loops;
    IR_FOR_INSTRUCTIONS (instruction, flat) {
        uint64_t size = instruction->type->size;
        demands.instructions++;
        if (instruction->op != SpvOpPhi && instruction->target_count > 1)
            demands.branches += instruction->target_count - 1;
        if (is_routine(instruction)) demands.routine_words += (size + 3) / 4;
        *(size > REGISTER_BYTES ? &demands.wide_bytes : &demands.narrow_bytes) += size;
    }
    for (uint32_t i = 0; i < flat->variables.count; i++)
        demands.private_bytes += flat->variables.items[i]->type->element->size;
    for (uint32_t i = 0; i < flat->parameters.count; i++) {
        const ir_value *parameter = flat->parameters.items[i];
        if (parameter->flags & IR_BY_VALUE) demands.private_bytes += parameter->type->element->size;
    }
    return demands;
}

/* ---- Several kernels ---- */

void demands_append(kernel_demands *sum, const kernel_demands *added, bool is_cpu) {
    sum->loops += added->loops;
    uint64_t copies = is_cpu ? UINT64_C(1) << (sum->loops < MAX_DOUBLINGS ? sum->loops : MAX_DOUBLINGS) : 1;
    sum->instructions += copies * added->instructions;
    sum->branches += copies * added->branches;
    sum->routine_words += copies * added->routine_words;
    sum->private_bytes += added->private_bytes;
    sum->wide_bytes += copies * added->wide_bytes;
    sum->narrow_bytes += copies * added->narrow_bytes;
}

size_t demands_largest_group(const kernel_demands *sum, bool is_cpu) {
    uint64_t each = sum->private_bytes + sum->wide_bytes + (sum->loops ? sum->narrow_bytes : 0);
    return is_cpu && each ? (size_t)(MAX_STACK_BYTES / each) : SIZE_MAX;
}

const char *demands_find_excess(const kernel_demands *sum, bool is_cpu) {
    const compiler_limits *limits = is_cpu ? &cpu_limits : &other_limits;
    if (sum->instructions > MAX_INSTRUCTIONS) return "the fused kernel would be too long";
    if (sum->branches > limits->branches) return "the fused kernel would have too many loops and branches";
    if (sum->routine_words > limits->routine_words) return "the fused kernel would call too many functions";
    bool fits = sum->private_bytes <= MAX_PRIVATE_BYTES && demands_largest_group(sum, is_cpu) >= LEAST_GROUP;
    return fits ? NULL : "the fused kernel would need too much private memory";
}
