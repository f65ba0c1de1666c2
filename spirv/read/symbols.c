/* Tells the linker what a binary imports and exports, and follows what it has decided. */
#include "spirv/ir/fold.h"
#include "spirv/read/reader.h"

#include <string.h>

/* Variables of C++'s run-time library whose addresses are stored, for type information and for destructors, and never
 * followed. */
static bool is_only_named(const char *name) {
    return strcmp(name, "__dso_handle") == 0 || read_after_prefix(name, "_ZTVN10__cxxabiv1");
}

static ir_linkage linkage_of(const details *about) {
    if (about->lacks_body) return IR_IMPORTED;
    if (!about->link_name || is_only_named(about->link_name)) return IR_PRIVATE;
    if (about->linkage == SpvLinkageTypeImport) return about->function ? IR_PRIVATE : IR_IMPORTED;
    /* An `inline` function is in every file that includes its header. */
    bool is_inline = about->function && about->function->inlining == IR_INLINE_ALWAYS;
    return about->linkage == SpvLinkageTypeLinkOnceODR || is_inline ? IR_LINK_ONCE : IR_EXPORTED;
}

void read_symbol(reader *in, definition *declared) {
    details *about = declared->about;
    ir_linkage linkage = linkage_of(about);
    if (linkage == IR_PRIVATE) return;
    if (!about->link_name) about->link_name = about->name ? about->name : "";
    if (read_after_prefix(about->link_name, IR_REFUSAL_PREFIX)) {
        read_refuse(in, "%s", about->link_name + strlen(IR_REFUSAL_PREFIX));
        return;
    }
    about->symbol = IR_NEW(&in->module->arena, ir_symbol, 1);
    *about->symbol = (ir_symbol){.name = about->link_name,
                                 .linkage = linkage,
                                 .binary = &in->binary,
                                 .function = about->function,
                                 .variable = declared->value,
                                 .is_refused = in->refusal != NULL,
                                 .source = declared};
    IR_PUSH(&in->module->arena, in->reading->symbols, about->symbol);
}

definition *read_linked_function(definition *function) {
    const ir_symbol *symbol = function->about->symbol;
    return symbol && symbol->target && !symbol->is_refused ? symbol->target->source : function;
}

bool read_is_unresolved(const definition *declared) {
    const ir_symbol *symbol = declared->about->symbol;
    return symbol && symbol->linkage == IR_IMPORTED && !symbol->target &&
           !(symbol->function && symbol->function->blocks.count);
}

/* The variable becomes the other one, seen through its own type. A refusal of the other's initialiser reaches it. */
static void replace_variable(reader *in, definition *mine, definition *other) {
    if (!mine->about->refusal) mine->about->refusal = other->about->refusal;
    if (mine->about->refusal) return;
    const ir_type *type = mine->value->type;
    mine->value = other->value->type == type ? other->value : ir_retype_constant(in->module, other->value, type);
    IR_PUSH(&in->module->arena, other->about->users, mine);
}

void read_linked_symbol(reader *in, definition *declared) {
    details *about = declared->about;
    read_wrapped_target(in, declared);
    if (about->symbol && about->symbol->target && !about->function)
        replace_variable(in, declared, about->symbol->target->source);
    if (!read_is_unresolved(declared) || about->refusal || in->module->stays_linkable) return;
    if (about->function && read_provide_body(about->function, about->link_name)) return;
    if (!about->function && ir_points_to(declared->value->type, SpvStorageClassWorkgroup))
        declared->value->flags |= IR_DYNAMIC;
    else if (about->function && strstr(about->link_name, "intel_sub_group_") && strstr(about->link_name, "_matrix_"))
        about->refusal =
            ir_format(&in->module->arena, "uses Intel's functions for matrices (%.200s), which Ambi does not support",
                      about->link_name);
    else if (about->function)
        about->refusal =
            ir_format(&in->module->arena,
                      "calls the function '%.200s', an import that no module exports; link the module that "
                      "defines it, or if the source has it as `inline`, write `static inline` or use `ambi compile`",
                      about->link_name);
    else
        about->refusal = ir_format(&in->module->arena, "uses the variable '%.200s', an import that no module exports",
                                   about->link_name);
}
