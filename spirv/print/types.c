/* Names types, and declares them when they are first named. */
#include "spirv/ir/type_names.h"
#include "spirv/print/printer.h"

#include <inttypes.h>
#include <string.h>

const char *c_declaration(printer *out, const char *type, const char *name) {
    return c_format(out, "%s%s%s", type, type[strlen(type) - 1] == '*' ? "" : " ", name);
}

static uint64_t tail_padding(const ir_type *structure) {
    uint64_t count = structure->length;
    return count ? structure->size - structure->offsets[count - 1] - structure->members[count - 1]->size : 0;
}

static void declare_aggregate(printer *out, const ir_type *type, const char *name) {
    if (type->kind == IR_ARRAY) {
        const char *element = c_type(out, type->element);
        if (type->holds_handle) /* OpenCL C allows no event in a struct */
            ir_append_format(out->arena, &out->declarations, "typedef %s %s[%" PRIu64 "];\n", element, name,
                             type->length);
        else
            ir_append_format(out->arena, &out->declarations, "typedef struct { %s[%" PRIu64 "]; } %s;\n",
                             c_declaration(out, element, "e"), type->length, name);
        return;
    }
    ir_buffer members = {0};
    for (uint64_t i = 0; i < type->length; i++) {
        const char *member = c_declaration(out, c_type(out, type->members[i]), c_format(out, "m%" PRIu64, i));
        ir_append_format(out->arena, &members, " %s;", member);
    }
    if (spirv_has_fault(out->target, SPIRV_FAULT_TAIL_PADDING) && tail_padding(type))
        ir_append_format(out->arena, &members, " uchar padding[%" PRIu64 "];", tail_padding(type));
    ir_append_format(out->arena, &out->declarations, "typedef struct %s{%s } %s;\n",
                     type->is_packed ? "__attribute__((packed)) " : "", c_list(&members), name);
}

const char *c_type(printer *out, const ir_type *type) {
    if (type->kind == IR_POINTER) {
        const char *pointee = c_type(out, c_stored_type(out, type->element));
        const char *space = ir_address_space_name(type->storage);
        return type->element->kind == IR_POINTER ? c_format(out, "%s%s *", pointee, space)
                                                 : c_format(out, "%s %s *", space, pointee);
    }
    if (!ir_is_aggregate(type)) return ir_plain_type_name(out->arena, type, false);
    const char *name = c_format(out, "ambi_%s%u", type->kind == IR_ARRAY ? "array" : "struct", type->id);
    if (c_is_new(out, name)) declare_aggregate(out, type, name);
    return name;
}

const char *c_signed_type(printer *out, const ir_type *type) {
    return ir_is(type, IR_INT) ? ir_plain_type_name(out->arena, type, true) : c_type(out, type);
}

const char *c_memory_type(printer *out, const ir_type *type, uint32_t alignment) {
    const char *plain = c_type(out, type);
    if (type->holds_handle) return plain;
    if (!alignment) alignment = type->alignment;
    const char *stem = type->kind == IR_POINTER ? c_format(out, "ambi_pointer%u", type->id)
                       : ir_is_aggregate(type)  ? plain
                                                : c_format(out, "ambi_%s", plain);
    const char *name = c_format(out, "%s_%u", stem, alignment);
    if (c_is_new(out, name))
        ir_append_format(out->arena, &out->declarations, "typedef %s __attribute__((may_alias, aligned(%u)));\n",
                         c_declaration(out, plain, name), alignment);
    return name;
}

const ir_type *c_stored_type(printer *out, const ir_type *type) {
    return out->hooks->stored_type ? out->hooks->stored_type(out, type) : type;
}

static const ir_type *pad(printer *out, const ir_type *type) {
    const ir_type **padded = out->padded.items;
    if (type->kind == IR_VECTOR && type->length == 3) return ir_vector_type(out->module, type->element, 4);
    if (type->kind == IR_ARRAY) return ir_array_type(out->module, padded[type->element->id], type->length);
    if (type->kind != IR_STRUCT) return type;
    const ir_type **members = IR_NEW(out->arena, const ir_type *, type->length);
    for (uint64_t i = 0; i < type->length; i++) members[i] = padded[type->members[i]->id];
    return ir_intern_type(
        out->module,
        (ir_type){.kind = IR_STRUCT, .length = type->length, .members = members, .is_packed = type->is_packed});
}

const ir_type *c_padded_type(printer *out, const ir_type *type) {
    if (!spirv_has_fault(out->target, SPIRV_FAULT_INITIALIZER_GAP)) return type;
    while (out->padded.count <= type->id) {
        const ir_type *next = pad(out, out->module->types.items[out->padded.count]);
        IR_PUSH(out->arena, out->padded, next);
    }
    return out->padded.items[type->id];
}
