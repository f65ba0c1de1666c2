/* Walks a batch as a command streamer would. It carries out what synchronises, and passes over what computes or copies.
 * The layouts are those of Intel's Programmer's Reference Manuals, in 32-bit words. */
#include "tests/fakes/i915/i915.h"

#include <inttypes.h>
#include <stdatomic.h>

/* In the top three bits of a command's first word. */
enum { TYPE_STREAMER = 0, TYPE_BLITTER = 2, TYPE_PIPELINE = 3 };

enum {
    MI_BATCH_BUFFER_END = 0x0a,
    MI_FIRST_WITH_LENGTH = 0x10,
    MI_SEMAPHORE_WAIT = 0x1c,
    MI_STORE_DATA_IMM = 0x20,
    MI_STORE_REGISTER_MEM = 0x24,
    MI_FLUSH_DW = 0x26,
    MI_ATOMIC = 0x2f,
    MI_BATCH_BUFFER_START = 0x31,
};

enum { GPGPU_WALKER = 0x7105, COMPUTE_WALKER = 0x7208, PIPE_CONTROL = 0x7a00 };
enum { WRITES_NOTHING, WRITES_VALUE, WRITES_TIMESTAMP = 3 };
enum { ATOMIC_INCREMENT = 0x05, ATOMIC_INCREMENT_64 = 0x25, ATOMIC_ADD_64 = 0x27 };
enum { MAX_NESTING = 3, POLL_NANOSECONDS = 200000 };

typedef struct {
    const submission *work;
    const uint32_t *next; /* NULL at the end */
    const uint32_t *returns[MAX_NESTING];
    unsigned depth;
} streamer;

static uint32_t bits(uint32_t word, unsigned first, unsigned count) {
    return word >> first & ((1u << count) - 1);
}

static uint64_t pair(const uint32_t *words) {
    return words[0] | (uint64_t)words[1] << 32;
}

static void *locate(const submission *work, uint64_t address) {
    address &= address_mask() & ~UINT64_C(3);
    uint32_t i = 0;
    while (i < work->count && !object_covers(work->objects[i], address)) i++;
    const object *found = i < work->count ? work->objects[i] : object_at(address);
    if (!found) stop("the GPU faults: a command uses the address %#" PRIx64 ", which is in no object", address);
    return found->bytes + (address - found->address);
}

static _Atomic uint32_t *word_at(const streamer *self, const uint32_t *address) {
    return locate(self->work, pair(address));
}

static _Atomic uint64_t *pair_at(const streamer *self, const uint32_t *address) {
    return locate(self->work, pair(address) & ~UINT64_C(7));
}

/* What flushes and kernels do at their end. The value follows the address. */
static void post_sync(const streamer *self, uint32_t operation, const uint32_t *address) {
    if (operation != WRITES_NOTHING) *pair_at(self, address) = operation == WRITES_VALUE ? pair(address + 2) : ticks();
}

/* ---- Kernels ---- */

static uint64_t kernel_nanoseconds, next_long_nanoseconds, long_kernel_end;

void i915_set_kernel_time(unsigned microseconds) {
    lock();
    kernel_nanoseconds = microseconds * UINT64_C(1000);
    unlock();
}

void i915_make_next_kernel_long(unsigned milliseconds) {
    lock();
    next_long_nanoseconds = milliseconds * UINT64_C(1000000);
    unlock();
}

bool i915_end_long_kernel(void) {
    lock();
    bool was_running = nanoseconds() < long_kernel_end;
    long_kernel_end = 0;
    announce_change();
    unlock();
    return was_running;
}

static void run_kernel(void) {
    uint64_t end = nanoseconds() + kernel_nanoseconds;
    counts.kernels++;
    if (next_long_nanoseconds) {
        long_kernel_end = nanoseconds() + next_long_nanoseconds;
        next_long_nanoseconds = 0;
        while (nanoseconds() < long_kernel_end) await_change(long_kernel_end);
    }
    while (nanoseconds() < end) await_change(end);
}

/* Its own post-sync block comes before eight words of inline data. From Xe2 on it is longer, as are its timestamps. */
static void finish_compute_walker(const streamer *self, const uint32_t *words, uint32_t length) {
    enum { BLOCK_FROM_END = 13, XE2_LENGTH = 40, TIMESTAMPS = 4 };
    const uint32_t *block = words + length - BLOCK_FROM_END;
    uint32_t operation = bits(block[0], 0, 2);
    if (operation != WRITES_TIMESTAMP) post_sync(self, operation, block + 1);
    for (int i = 0; operation == WRITES_TIMESTAMP && i < TIMESTAMPS; i++) {
        if (length >= XE2_LENGTH)
            pair_at(self, block + 1)[i] = ticks();
        else
            word_at(self, block + 1)[i] = (uint32_t)ticks();
    }
}

static void run_pipeline_command(const streamer *self, const uint32_t *words, uint32_t length) {
    uint32_t opcode = words[0] >> 16;
    if (opcode == PIPE_CONTROL) post_sync(self, bits(words[1], 14, 2), words + 2);
    if (opcode == GPGPU_WALKER || opcode == COMPUTE_WALKER) run_kernel();
    if (opcode == COMPUTE_WALKER) finish_compute_walker(self, words, length);
}

/* ---- The streamer's own commands ---- */

static bool holds(uint32_t comparison, uint32_t found, uint32_t wanted) {
    const bool outcomes[8] = {(found > wanted),  (found >= wanted), (found < wanted),
                              (found <= wanted), (found == wanted), (found != wanted)};
    return outcomes[comparison];
}

/* It polls, since the host writes to memory without telling anybody. */
static void wait_for_semaphore(const streamer *self, const uint32_t *words) {
    bool polls_register = bits(words[0], 16, 1);
    while (!polls_register && !holds(bits(words[0], 12, 3), *word_at(self, words + 2), words[1]))
        await_change(nanoseconds() + POLL_NANOSECONDS);
}

static void store_value(const streamer *self, const uint32_t *words) {
    if (bits(words[0], 21, 1))
        *pair_at(self, words + 1) = pair(words + 3);
    else
        *word_at(self, words + 1) = words[3];
}

/* The driver stores only the two clocks, each in two halves. */
static void store_register(const streamer *self, const uint32_t *words) {
    enum { GLOBAL_CLOCK_HIGH = 0x35c, CONTEXT_CLOCK_HIGH = 0x3ac };
    uint32_t offset = bits(words[1], 0, 12);
    *word_at(self, words + 2) = offset == GLOBAL_CLOCK_HIGH || offset == CONTEXT_CLOCK_HIGH ? 0 : (uint32_t)ticks();
}

static void run_atomic(const streamer *self, const uint32_t *words) {
    switch (bits(words[0], 8, 8)) {
    case ATOMIC_INCREMENT: ++*word_at(self, words + 1); break;
    case ATOMIC_INCREMENT_64: ++*pair_at(self, words + 1); break;
    case ATOMIC_ADD_64: *pair_at(self, words + 1) += words[3]; break;
    default: stop("the atomic command %#x is not known", words[0]);
    }
}

/* There are no registers, so a conditional jump is never taken. */
static void jump(streamer *self, const uint32_t *words) {
    bool is_conditional = bits(words[0], 15, 1), returns = bits(words[0], 22, 1);
    if (is_conditional) return;
    if (returns && self->depth == MAX_NESTING) stop("batches are nested too deeply");
    if (returns) self->returns[self->depth++] = self->next;
    self->next = locate(self->work, pair(words + 1));
}

static void run_streamer_command(streamer *self, const uint32_t *words) {
    switch (bits(words[0], 23, 6)) {
    case MI_BATCH_BUFFER_START: jump(self, words); break;
    case MI_BATCH_BUFFER_END: self->next = self->depth > 0 ? self->returns[--self->depth] : NULL; break;
    case MI_SEMAPHORE_WAIT: wait_for_semaphore(self, words); break;
    case MI_STORE_DATA_IMM: store_value(self, words); break;
    case MI_STORE_REGISTER_MEM: store_register(self, words); break;
    case MI_FLUSH_DW: post_sync(self, bits(words[0], 14, 2), words + 1); break;
    case MI_ATOMIC: run_atomic(self, words); break;
    default: break;
    }
}

/* ---- Batches ---- */

static uint32_t length_of(uint32_t header) {
    enum { SUBTYPE_ONE_WORD = 1 };
    uint32_t type = header >> 29, opcode = bits(header, 23, 6);
    if (type != TYPE_STREAMER && type != TYPE_BLITTER && type != TYPE_PIPELINE) stop("%#x is not a command", header);
    if (type == TYPE_STREAMER && opcode < MI_FIRST_WITH_LENGTH) return 1;
    if (type == TYPE_PIPELINE && bits(header, 27, 2) == SUBTYPE_ONE_WORD) return 1;
    return 2 + bits(header, 0, type == TYPE_STREAMER && opcode == MI_FLUSH_DW ? 6 : 8);
}

void run_commands(const submission *work) {
    streamer self = {.work = work, .next = locate(work, work->start)};
    while (self.next) {
        const uint32_t *words = self.next;
        uint32_t length = length_of(words[0]);
        self.next += length;
        if (words[0] >> 29 == TYPE_STREAMER) run_streamer_command(&self, words);
        if (words[0] >> 29 == TYPE_PIPELINE) run_pipeline_command(&self, words, length);
    }
}
