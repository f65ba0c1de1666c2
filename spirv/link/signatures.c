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

static const char *contrast(ir_arena *arena, const char *what, const ir_type *first, const ir_type *second) {
    return ir_format(arena, "%s is %s in the first and %s in the second", what, describe(arena, first),
                     describe(arena, second));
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

/* clang shapes an aggregate's type after its initialiser, and `extern int table[]` has no length. So of aggregates only
 * the size counts, and a declaration may be the smaller. */
static const char *compare_variables(ir_arena *arena, const ir_type *declared, const ir_type *defined) {
    if (declared->storage != defined->storage) return contrast(arena, "its address", declared, defined);
    const ir_type *expected = declared->element, *held = defined->element;
    bool agree = ir_is_aggregate(expected) || ir_is_aggregate(held)
                     ? expected->size <= held->size
                     : can_pass(expected, held) && can_pass(held, expected);
    return agree ? NULL : contrast(arena, "it", expected, held);
}

const char *link_find_mismatch(ir_arena *arena, const ir_symbol *user, const ir_symbol *definition) {
    if (!user->function != !definition->function) return "it is a function in one and a variable in the other";
    if (user->is_refused || definition->is_refused) return NULL; /* so is whatever uses it */
    return user->function ? compare_functions(arena, user->function, definition->function)
                          : compare_variables(arena, user->variable->type, definition->variable->type);
}
