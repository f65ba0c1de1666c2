/* A write's footprint holds every work-item that may pass its guards. The write is certain if all of them also meet
 * conditions that are enough to reach it. Such footprints are then joined into spans without gaps. */
#include "spirv/fusion/coverage.h"

#include "spirv/analysis/analysis.h"
#include "spirv/fusion/footprint.h"
#include "spirv/fusion/formulas.h"

#include <stdlib.h>
#include <string.h>

enum { AXES = 3, MAX_PIECES = 256 };

/* ---- Before the arguments are known ---- */

/* A work-item gets to the block if `is_known` and it meets all the conditions. */
typedef struct {
    bool has_been_sought, is_known;
    const guard *conditions;
} way_in;

typedef struct {
    analyzer *kernel;
    const ir_loop *loops;
    way_in *ways;               /* by a block's index */
    const ir_block **last_goal; /* by a block's index: that of the last search which got there */
    const ir_block **pending;
} way_finder;

/* Whether a work-item can go from the goal's dominator to the kernel's end, or to the next iteration of the loop around
 * the goal, without passing it. One that fails an assertion, or loops for ever, leaves no result to protect. */
static bool may_be_avoided(const way_finder *self, const ir_block *goal) {
    size_t count = 0;
    self->pending[count++] = goal->dominator;
    self->last_goal[goal->index] = self->last_goal[goal->dominator->index] = goal;
    while (count > 0) {
        const ir_value *last = self->pending[--count]->last;
        if (last->target_count == 0 && last->op != SpvOpUnreachable) return true;
        for (uint32_t i = 0; i < last->target_count; i++) {
            const ir_block *next = last->targets[i];
            if (next == self->loops[goal->index].outer) return true;
            if (self->last_goal[next->index] != goal) self->pending[count++] = next;
            self->last_goal[next->index] = goal;
        }
    }
    return false;
}

/* What makes the block's dominator branch to it; NULL if that is not known. */
static const formula *condition_of_entry(analyzer *kernel, const ir_block *block) {
    const ir_value *branch = block->dominator->last;
    if (branch->op != SpvOpBranchConditional || (branch->targets[0] != block && branch->targets[1] != block))
        return NULL;
    return condition_of_arrival(kernel, block->dominator, block, 0);
}

static way_in find_way_in(const way_finder *self, const ir_block *block) {
    way_in *way = &self->ways[block->index];
    if (way->has_been_sought) return *way;
    *way = block->dominator ? find_way_in(self, block->dominator) : (way_in){true, true, NULL};
    if (!block->dominator || !way->is_known || !may_be_avoided(self, block)) return *way;
    guard further = {condition_of_entry(self->kernel, block), .outer = way->conditions};
    way->is_known = further.condition != NULL;
    way->conditions = ir_duplicate(self->kernel->results, &further, 1, sizeof further);
    return *way;
}

/* Atomics, for one, may leave memory as it is. */
static bool is_plain_write(const ir_value *instruction, const buffer_access *access) {
    ir_op op = instruction->op;
    bool is_store = op == SpvOpStore || (op >= IR_STD(Vstoren) && op <= IR_STD(Vstore_halfn_r));
    bool is_copy = op == SpvOpCopyMemory || op == SpvOpCopyMemorySized;
    return access->writes && (is_store || is_copy) && access->offset;
}

/* Whether a work-item that enters the access's counted loops is certain to get to the iterations that it names. */
static bool are_iterations_certain(const way_finder *self, const ir_block *block, const buffer_access *access) {
    const ir_block *header = self->loops[block->index].is_loop ? block : self->loops[block->index].outer;
    for (uint32_t i = 0; i < FUSION_MAX_NESTING && access->iterations[i].loop; i++) {
        if (!header || header->index != access->iterations[i].loop || !self->loops[header->index].only_exit)
            return false;
        header = self->loops[header->index].outer;
    }
    return true;
}

void list_plain_writes(analyzer *kernel, ir_value *const *instructions) {
    spirv_summary *summary = kernel->summary;
    ir_arena *arena = &kernel->function->module->arena;
    uint32_t blocks = kernel->function->blocks.count;
    way_finder finder = {kernel, ir_find_loops(kernel->function), IR_NEW(arena, way_in, blocks),
                         IR_NEW(arena, const ir_block *, blocks), IR_NEW(arena, const ir_block *, blocks)};
    summary->plain_writes = IR_NEW(kernel->results, plain_write, summary->access_count);
    for (uint32_t i = 0; i < summary->access_count; i++) {
        if (!is_plain_write(instructions[i], &summary->accesses[i])) continue;
        const ir_block *block = instructions[i]->block;
        way_in way = find_way_in(&finder, block);
        if (way.is_known && are_iterations_certain(&finder, block, &summary->accesses[i]))
            summary->plain_writes[summary->plain_write_count++] = (plain_write){&summary->accesses[i], way.conditions};
    }
}

/* ---- For one launch ---- */

static formula compare(ir_op op, const formula *a, const formula *b) {
    return (formula){op, 1, .operands = {a, b}};
}

/* Whether no work-item of the footprint fails one of the conditions, that is, whether an access which only such a
 * work-item would make never happens. */
static bool all_meet(const spirv_sequence *sequence, const footprint *items, const plain_write *write) {
    formula ids[AXES], ends[2 * AXES], tests[2 * AXES];
    guard bounds[2 * AXES];
    for (uint32_t i = 0; i < 2 * AXES; i++) {
        uint32_t axis = i / 2;
        uint64_t end = sequence->offset[axis] + (uint64_t)(i % 2 ? items->last[axis] : items->first[axis]);
        ids[axis] = (formula){IR_OP_BUILT_IN, 64, .index = axis, .literal = SpvBuiltInGlobalInvocationId};
        ends[i] = (formula){SpvOpConstant, 64, .literal = end};
        tests[i] = compare(i % 2 ? SpvOpULessThanEqual : SpvOpUGreaterThanEqual, &ids[axis], &ends[i]);
        bounds[i] = (guard){&tests[i], .outer = i ? &bounds[i - 1] : NULL};
    }
    for (const guard *each = write->conditions; each; each = each->outer) {
        formula failure = {SpvOpLogicalNot, 1, .operands = {each->condition}};
        buffer_access access = *write->access;
        access.guard = &(guard){&failure, .outer = &bounds[2 * AXES - 1]};
        if (fusion_evaluate(sequence, sequence->launches, &access).memory) return false;
    }
    return true;
}

/* `size` bytes at `start`, and again at each of the further steps along each axis. An axis without any has zeros. */
typedef struct {
    struct {
        int64_t stride, count;
    } steps[AXES];
    int64_t start, size;
} piece;

static piece piece_of(const footprint *bytes) {
    piece made = {.start = bytes->low, .size = bytes->size};
    for (int axis = 0; axis < AXES; axis++) {
        if (bytes->first[axis] == bytes->last[axis]) continue;
        made.steps[axis].stride = llabs(bytes->strides[axis]);
        made.steps[axis].count = bytes->last[axis] - bytes->first[axis];
    }
    return made;
}

/* Makes the steps that leave no gap a part of the size. */
static bool close_up(piece *self) {
    bool has_changed = false;
    for (int axis = 0; axis < AXES; axis++) {
        if (!self->steps[axis].count || self->steps[axis].stride > self->size) continue;
        self->size += self->steps[axis].stride * self->steps[axis].count;
        self->steps[axis].stride = self->steps[axis].count = 0;
        has_changed = true;
    }
    return has_changed;
}

static int compare_pieces(const void *left, const void *right) {
    const piece *a = left, *b = right;
    int order = memcmp(a->steps, b->steps, sizeof a->steps);
    return order ? order : (a->start > b->start) - (a->start < b->start);
}

/* Joins the pieces that touch and take the same steps, as the fields of a struct do. Gives the number that is left. */
static size_t join_neighbours(piece *pieces, size_t count) {
    qsort(pieces, count, sizeof *pieces, compare_pieces);
    piece *last = pieces;
    for (const piece *next = pieces + 1; next < pieces + count; next++) {
        int64_t gap = next->start - (last->start + last->size);
        if (gap > 0 || memcmp(last->steps, next->steps, sizeof last->steps) != 0)
            *++last = *next;
        else if (gap + next->size > 0)
            last->size += gap + next->size;
    }
    return (size_t)(last + 1 - pieces);
}

spirv_span spirv_find_overwritten(const spirv_sequence *sequence, uint32_t argument) {
    const spirv_summary *summary = sequence->launches->summary;
    piece pieces[MAX_PIECES];
    size_t count = 0;
    for (uint32_t i = 0; i < summary->plain_write_count && count < MAX_PIECES; i++) {
        const plain_write *write = &summary->plain_writes[i];
        if (write->access->argument != argument) continue;
        footprint bytes = fusion_evaluate(sequence, sequence->launches, write->access);
        if (bytes.is_linear && bytes.low >= 0 && all_meet(sequence, &bytes, write)) pieces[count++] = piece_of(&bytes);
    }
    for (bool has_changed = count > 0; has_changed;) {
        size_t before = count;
        count = join_neighbours(pieces, count);
        has_changed = count < before;
        for (size_t i = 0; i < count; i++) has_changed |= close_up(&pieces[i]);
    }
    piece longest = {0};
    for (size_t i = 0; i < count; i++)
        if (pieces[i].size > longest.size) longest = pieces[i];
    return (spirv_span){(uint64_t)longest.start, (uint64_t)(longest.start + longest.size)};
}
