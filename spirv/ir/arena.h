/* Memory and failure. Everything that a translation allocates lives in an arena, so a failure may jump straight out. */
#ifndef AMBI_SPIRV_IR_ARENA_H
#define AMBI_SPIRV_IR_ARENA_H

#include "base/compiler.h"
#include "spirv/spirv.h"

#include <setjmp.h>
#include <stdarg.h>

#define IR_LENGTH(array) (sizeof(array) / sizeof *(array))

/* Where ir_fail() jumps to, and what it leaves there. */
typedef struct {
    jmp_buf jump;
    spirv_status status;
    spirv_error *error;
} ir_escape;

typedef struct {
    struct ir_chunk *chunks;
    char *free;
    size_t free_size;
    size_t total, limit;
    ir_escape *escape;
} ir_arena;

_Noreturn void ir_fail(const ir_arena *arena, spirv_status status, const char *format, ...) PRINTF_LIKE(3);

/* Zeroed, and never NULL. */
void *ir_allocate(ir_arena *arena, size_t count, size_t size);
void *ir_duplicate(ir_arena *arena, const void *items, size_t count, size_t size);
void ir_arena_free(ir_arena *arena);
#define IR_NEW(arena, type, count) ((type *)ir_allocate(arena, count, sizeof(type)))

/* Growing arrays; all zeros is an empty one. The pushed item must not itself push to the same list. */
#define IR_LIST(type)                                                                                                  \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        uint32_t count, capacity;                                                                                      \
    }
#define IR_PUSH(arena, list, item)                                                                                     \
    ((list).items = ir_make_room(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items),           \
     (list).items[(list).count] = (item), (list).count++)
void *ir_make_room(ir_arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size);

#endif
