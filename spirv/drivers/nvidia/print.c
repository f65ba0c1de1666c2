/* Where OpenCL C for NVIDIA is printed its own way. */
#include "spirv/analysis/analysis.h"
#include "spirv/drivers/nvidia/nvidia.h"
#include "spirv/print/printer.h"

/* The compiler joins the accesses to the end of one struct and to the start of the next, and then concludes from the
 * types that the next is untouched. So whatever holds a struct is bytes in memory. */
static const ir_type *stored_type(printer *out, const ir_type *type) {
    if (!spirv_has_fault(out->target, SPIRV_FAULT_NESTED_STRUCT_STORES)) return type;
    if (!type->holds_struct || type->holds_handle || !type->size) return type;
    return ir_array_type(out->module, ir_int_type(out->module, 8), type->size);
}

static void define_access(printer *out, const char *name, const ir_type *type, bool is_store) {
    const char *spelled = c_type(out, type);
    const char *loop =
        c_format(out, "for (int i = 0; i < %d; i++)", (int)(ir_scalar_of(type)->size * ir_components(type)));
    if (is_store)
        ir_append_format(out->arena, &out->declarations,
                         "static __attribute__((noinline)) void %s(volatile private uchar *at, %s value) {\n"
                         "    %s at[i] = ((private uchar *)&value)[i];\n"
                         "}\n",
                         name, spelled, loop);
    else
        ir_append_format(out->arena, &out->declarations,
                         "static __attribute__((noinline)) %s %s(volatile private uchar *at) {\n"
                         "    %s value;\n"
                         "    %s ((private uchar *)&value)[i] = at[i];\n"
                         "    return value;\n"
                         "}\n",
                         spelled, name, spelled, loop);
}

/* The assembler moves private memory into registers, and gets the bytes of a packed struct's members wrong or faults on
 * them. It cannot do that across a call. */
static const char *access_by_call(printer *out, c_place where, const ir_value *stored) {
    bool is_packed =
        ir_is_number(where.type) && where.alignment && where.alignment < ir_scalar_of(where.type)->alignment;
    if (!is_packed || !ir_points_to(where.pointer->type, SpvStorageClassFunction) ||
        !spirv_has_fault(out->target, SPIRV_FAULT_PACKED_PRIVATE))
        return NULL;
    const char *name = c_format(out, "ambi_%s_%s", stored ? "put" : "get", c_type(out, where.type));
    if (c_is_new(out, name)) define_access(out, name, where.type, stored != NULL);
    return c_format(out, "%s((private uchar *)%s%s%s)", name, where.address, stored ? ", " : "",
                    stored ? c_value(out, stored) : "");
}

static bool starts_from_constant(const ir_block *header) {
    for (const ir_value *phi = header->first; phi->op == SpvOpPhi; phi = phi->next) {
        bool is_set = true;
        for (uint32_t i = 0; i < phi->operand_count && is_set; i++)
            is_set = phi->operands[i]->op == SpvOpConstant || ir_dominates(header, phi->targets[i]);
        if (is_set) return true;
    }
    return false;
}

/* With no instruction on the way into a loop, the assembler may merge it with the loop around it. Work-items that leave
 * the inner one at different times then each advance the outer one's counter, which the warp shares. A counter of the
 * loop's own is such an instruction; other loops get one that only profilers notice. */
static void keep_loop_apart(printer *out, const ir_block *header) {
    if (spirv_has_fault(out->target, SPIRV_FAULT_MERGED_LOOPS) && !starts_from_constant(header))
        c_line(out, "__asm__ volatile(\"pmevent 0;\");");
}

const c_hooks nvidia_hooks = {
    .device_fence = "__asm__ volatile(\"membar.gl;\" ::: \"memory\");",
    .volatile_loads_are_atomic = true,
    .stored_type = stored_type,
    .access = access_by_call,
    .enter_loop = keep_loop_apart,
};
