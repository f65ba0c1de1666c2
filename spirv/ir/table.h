/* A hash table in an arena, from bytes to a pointer. */
#ifndef AMBI_SPIRV_IR_TABLE_H
#define AMBI_SPIRV_IR_TABLE_H

#include "spirv/ir/arena.h"

/* All zeros is an empty one. */
typedef struct {
    struct ir_table_entry *entries;
    size_t count, capacity;
} ir_table;

/* The place of the key's value, NULL in a new entry. It stays where it is as the table grows. */
void **ir_table_slot(ir_arena *arena, ir_table *table, const void *key, size_t size);

uint64_t ir_hash(const void *bytes, size_t size); /* linked files depend on it, so it never changes */

#endif
