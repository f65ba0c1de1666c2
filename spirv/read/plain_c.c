/* Modules that LLVM's own backend makes from plain C and C++. Those languages have one address space, which it writes
 * as private: it casts any other pointer to that, and copies each variable at file scope into every function. Such a
 * module's private pointers are read as generic ones, and its variables as global ones. */
#include "spirv/read/reader.h"

#include <string.h>

/* An operand of the instruction that defines an id; 0 if that is not an `op`, or is too short. */
static uint32_t operand_of(const reader *in, uint32_t id, ir_op op, size_t place) {
    const definition *found = id < in->binary.words[3] ? in->definitions[id] : NULL;
    if (!found || !found->definition) return 0;
    cursor at = read_instruction(found->definition);
    return (op == at.op || op == SpvOpNop) && place < (size_t)(at.end - at.at) ? at.at[place] : 0;
}

static bool is_pointer_type(const reader *in, uint32_t type, SpvStorageClass storage) {
    return operand_of(in, type, SpvOpTypePointer, 1) == storage;
}

static bool casts_global_to_private(const reader *in, cursor at) {
    size_t count = (size_t)(at.end - at.at);
    bool is_constant = at.op == SpvOpSpecConstantOp && count == 4 && at.at[2] == SpvOpGenericCastToPtr;
    if (!is_constant && (at.op != SpvOpGenericCastToPtr || count != 3)) return false;
    uint32_t generic = at.end[-1];
    uint32_t source = operand_of(in, generic, SpvOpSpecConstantOp, 2) == SpvOpPtrCastToGeneric
                          ? operand_of(in, generic, SpvOpSpecConstantOp, 3)
                          : operand_of(in, generic, SpvOpPtrCastToGeneric, 2);
    return source && is_pointer_type(in, at.at[0], SpvStorageClassFunction) &&
           !is_pointer_type(in, operand_of(in, source, SpvOpNop, 0), SpvStorageClassFunction);
}

static bool keeps_private_pointer_in_global(const reader *in, cursor at) {
    return at.op == SpvOpTypePointer && at.end - at.at == 3 && at.at[1] == SpvStorageClassCrossWorkgroup &&
           is_pointer_type(in, at.at[2], SpvStorageClassFunction);
}

static bool takes_private_pointer(reader *in, cursor at) {
    if (at.op != SpvOpFunctionParameter || !is_pointer_type(in, read_word(in, &at), SpvStorageClassFunction))
        return false;
    return !(read_id(in, &at)->about->flags & IR_BY_VALUE);
}

/* The backend gives a true local variable neither linkage nor an initialiser. A table that is only read may stay a
 * copy. The first copy becomes the variable, and takes the place of the others. */
static bool share_variable(reader *in, cursor at, ir_table *by_name) {
    if (at.op != SpvOpVariable || at.end - at.at < 3) return false;
    definition **own = &in->definitions[at.at[1]];
    const details *about = (*own)->about;
    const char *name = about->link_name ? about->link_name : about->name;
    if (!(*own)->is_local || !name || (!about->link_name && at.end - at.at == 3)) return false;
    if ((about->flags & IR_READ_ONLY) || read_after_prefix(name, "llvm.")) return false;
    void **first = ir_table_slot(&in->module->arena, by_name, name, strlen(name));
    if (!*first) {
        *first = *own;
        (*own)->is_local = false;
        (*own)->about->is_shared = true;
        IR_PUSH(&in->module->arena, in->declarations, *own);
    }
    *own = *first;
    return true;
}

void read_detect_plain_c(reader *in, const uint32_t *first_instruction) {
    if (!read_is_made_by(in, IR_GENERATOR_LLVM_BACKEND)) return;
    ir_table variables = {0};
    bool is_in_kernel = false;
    for (const uint32_t *words = first_instruction; words < in->binary.words + in->binary.count;) {
        cursor at = read_instruction(words);
        if (at.op == SpvOpFunction) is_in_kernel = in->definitions[at.at[1]]->about->is_entry_point;
        in->is_plain_c |= share_variable(in, at, &variables) || casts_global_to_private(in, at) ||
                          keeps_private_pointer_in_global(in, at) || (is_in_kernel && takes_private_pointer(in, at));
        words = at.end;
    }
}
