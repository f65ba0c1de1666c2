/* Compares two binaries' ideas of one symbol. Compilers with untyped pointers guess what a pointer points to, and two
 * seldom guess alike. So that is no difference: ir_check_function() casts such pointers where they are used. */
#include "spirv/ir/type_names.h"
#include "spirv/link/link.h"

#include <inttypes.h>

/* A plain pointer is private in OpenCL C 1.2 and generic in 2.0. Only the cast to generic is always right. */
static bool can_pass(const ir_type *from, const ir_type *to) {
    if (from->kind != IR_POINTER || to->kind != IR_POINTER) return from == to;
    return from->storage == to->storage ||
           (to->storage == SpvStorageClassGeneric && from->storage != SpvStorageClassUniformConstant);
}

static const char *describe(ir_arena *arena, const ir_type *type) {
    if (type->kind == IR_VOID) return "void";
    if (type->kind == IR_POINTER) return ir_format(arena, "a %s pointer", ir_address_space_name(type->storage));
    if (ir_is_aggregate(type))
        return ir_format(arena, "%s of %" PRIu64 " bytes", type->kind == IR_ARRAY ? "an array" : "a struct",
                         type->size);
    return ir_plain_type_name(arena, type, true);
}

static bool differ_by_version(const ir_type *a, const ir_type *b) {
    return ir_points_to(a, SpvStorageClassGeneric) && ir_points_to(b, SpvStorageClassFunction);
}

static const char *contrast(ir_arena *arena, const char *what, const ir_type *first, const ir_type *second) {
    const char *remedy = differ_by_version(first, second) || differ_by_version(second, first)
                             ? "; a plain pointer is private in OpenCL C 1.2, so compile both with -cl-std=CL3.0"
                             : "";
    return ir_format(arena, "%s is %s in the first and %s in the second%s", what, describe(arena, first),
                     describe(arena, second), remedy);
}

static const char *compare_functions(ir_arena *arena, const ir_function *declared, const ir_function *defined) {
    if (declared->parameters.count != defined->parameters.count)
        return ir_format(arena, "its parameters number %u in the first and %u in the second",
                         declared->parameters.count, defined->parameters.count);
    for (uint32_t i = 0; i < declared->parameters.count; i++) {
        const ir_value *given = declared->parameters.items[i], *taken = defined->parameters.items[i];
        const ir_type *from = given->type, *to = taken->type;
        bool are_copies = given->flags & taken->flags & IR_BY_VALUE;
        if (are_copies && ir_is_aggregate(from->element) && ir_is_aggregate(to->element) &&
            from->element->size != to->element->size) {
            from = from->element;
            to = to->element;
        }
        if (!can_pass(from, to)) return contrast(arena, ir_format(arena, "parameter %u", i + 1), from, to);
    }
    if (can_pass(defined->result, declared->result)) return NULL;
    return contrast(arena, "its result", declared->result, defined->result);
}

static const ir_type *innermost_element(const ir_type *type) {
    while (type->kind == IR_ARRAY) type = type->element;
    return type;
}

/* A part of `whole` that is neither an aggregate nor `number`, or NULL. `seen` has the types already searched. */
static const ir_type *find_other_part(ir_arena *arena, ir_table *seen, const ir_type *whole, const ir_type *number) {
    const ir_type *part = innermost_element(whole);
    if (part->kind != IR_STRUCT) return part == number ? NULL : part;
    void **slot = ir_table_slot(arena, seen, &part->id, sizeof part->id);
    if (*slot) return NULL;
    *slot = (void *)part;
    const ir_type *other = NULL;
    for (uint64_t i = 0; !other && i < part->length; i++)
        other = find_other_part(arena, seen, part->members[i], number);
    return other;
}

/* clang shapes a definition's type after its initialiser: an array may become a struct of its pieces, and a union takes
 * the type of the member that is set. So parts are compared only where one side has no struct, and thus no union. */
static const char *compare_parts(ir_arena *arena, const ir_type *expected, const ir_type *held) {
    const ir_type *first = innermost_element(expected), *second = innermost_element(held);
    if (ir_is_number(first))
        second = find_other_part(arena, &(ir_table){0}, held, first);
    else if (ir_is_number(second))
        first = find_other_part(arena, &(ir_table){0}, expected, second);
    else
        return NULL;
    return first && second ? contrast(arena, "an element", first, second) : NULL;
}

/* `extern int table[]` is declared with one element, and so is a flexible array member. */
static bool has_room(const ir_type *expected, const ir_type *held) {
    if (expected->kind == IR_ARRAY && expected->length == 1) return expected->size <= held->size;
    if (expected->kind != IR_STRUCT) return expected->size == held->size;
    const ir_type *last = expected->length ? expected->members[expected->length - 1] : NULL;
    bool may_be_flexible = last && last->kind == IR_ARRAY && last->length == 1;
    return (may_be_flexible ? expected->offsets[expected->length - 1] : expected->size) <= held->size;
}

/* A struct that is only named is read as a byte, and clang 22 writes a generic pointer for an array of no length. */
static bool may_be_stand_in(const ir_type *declared) {
    return (innermost_element(declared)->kind == IR_INT && declared->size == 1) ||
           ir_points_to(declared, SpvStorageClassGeneric);
}

static const char *compare_variables(ir_arena *arena, const ir_type *declared, const ir_type *defined) {
    if (declared->storage != defined->storage) return contrast(arena, "its address", declared, defined);
    const ir_type *expected = declared->element, *held = defined->element;
    if (!ir_is_aggregate(expected) && !ir_is_aggregate(held))
        return can_pass(expected, held) && can_pass(held, expected) ? NULL : contrast(arena, "it", expected, held);
    if (may_be_stand_in(expected)) return NULL;
    return has_room(expected, held) ? compare_parts(arena, expected, held) : contrast(arena, "it", expected, held);
}

const char *link_find_mismatch(ir_arena *arena, const ir_symbol *user, const ir_symbol *definition) {
    if (!user->function != !definition->function) return "it is a function in one and a variable in the other";
    if (user->is_refused || definition->is_refused) return NULL; /* so is whatever uses it */
    return user->function ? compare_functions(arena, user->function, definition->function)
                          : compare_variables(arena, user->variable->type, definition->variable->type);
}
