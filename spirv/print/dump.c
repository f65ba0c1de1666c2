/* Values are %id, functions @id and blocks b<index>. A constant stands where it is used, after its type. */
#include "spirv/print/dump.h"
#include "spirv/ir/type_names.h"

#include <inttypes.h>

enum { MOST_PARTS = 16, MOST_DEPTH = 3 }; /* of a constant or a type; the rest is "..." */

typedef struct {
    ir_arena *arena;
    ir_buffer text;
} dump;

#define PUT(out, ...) ir_append_format((out)->arena, &(out)->text, __VA_ARGS__)

/* Names are any bytes, and must not break a line or reach a terminal as commands. */
static void put_quoted(dump *out, const char *text) {
    if (!text) return;
    PUT(out, " \"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        PUT(out, *at < ' ' || *at > '~' || *at == '"' || *at == '\\' ? "\\x%02x" : "%c", *at);
    PUT(out, "\"");
}

static void put_type(dump *out, const ir_type *type, uint32_t depth) {
    switch (type->kind) {
    case IR_VOID: PUT(out, "void"); break;
    case IR_BOOL: PUT(out, "bool"); break;
    case IR_INT:
    case IR_FLOAT: PUT(out, "%c%u", type->kind == IR_INT ? 'i' : 'f', type->bits); break;
    case IR_VECTOR:
    case IR_ARRAY:
        put_type(out, type->element, depth);
        PUT(out, type->kind == IR_VECTOR ? "x%" PRIu64 : "[%" PRIu64 "]", type->length);
        break;
    case IR_MATRIX:
        put_type(out, type->element, depth);
        PUT(out, "[%u x %" PRIu64 " as %c]", type->rows, type->length / type->rows, "ABC"[type->matrix_use]);
        break;
    case IR_POINTER:
        PUT(out, "%s<", ir_address_space_name(type->storage));
        put_type(out, type->element, depth);
        PUT(out, ">");
        break;
    case IR_STRUCT:
        PUT(out, type->is_packed ? "packed{" : "{");
        for (uint64_t i = 0; i < type->length; i++) {
            bool is_cut = i == MOST_PARTS || depth == MOST_DEPTH;
            PUT(out, "%s%s", i ? ", " : "", is_cut ? "..." : "");
            if (is_cut) break;
            put_type(out, type->members[i], depth + 1);
        }
        PUT(out, "}");
        break;
    case IR_SAMPLED_IMAGE: PUT(out, "sampled_image"); break;
    default: PUT(out, "%s", ir_plain_type_name(out->arena, type, true)); break;
    }
}

static void put_operand(dump *out, const ir_value *value, uint32_t depth) {
    if (!ir_is_constant(value)) {
        PUT(out, "%%%u", value->id);
        return;
    }
    if (!depth) put_type(out, value->type, 0);
    if (!depth) PUT(out, " ");
    switch (value->op) {
    case SpvOpConstant: PUT(out, value->type->kind == IR_FLOAT ? "0x%" PRIx64 : "%" PRIu64, value->literal); break;
    case SpvOpUndef: PUT(out, "undefined"); break;
    case SpvOpConstantNull: PUT(out, "null"); break;
    case IR_OP_ADDRESS:
        if (value->operand_count) PUT(out, "%%%u", value->operands[0]->id);
        PUT(out, "+%" PRIu64, value->literal);
        break;
    default:
        PUT(out, "(");
        for (uint32_t i = 0; i < value->index_count; i++) PUT(out, "%s%" PRIu64, i ? ", " : "", value->indices[i]);
        for (uint32_t i = 0; i < value->operand_count; i++) {
            bool is_cut = i == MOST_PARTS || depth == MOST_DEPTH;
            PUT(out, "%s%s", i ? ", " : "", is_cut ? "..." : "");
            if (is_cut) break;
            put_operand(out, value->operands[i], depth + 1);
        }
        PUT(out, ")");
    }
}

static void put_attributes(dump *out, const ir_value *value) {
    static const struct {
        uint32_t flag;
        const char *word;
    } words[] = {
        {IR_VOLATILE, "volatile"},
        {IR_NO_SIGNED_WRAP, "no-signed-wrap"},
        {IR_NO_UNSIGNED_WRAP, "no-unsigned-wrap"},
        {IR_NO_CONTRACTION, "no-contraction"},
        {IR_NOT_NAN, "not-nan"},
        {IR_NOT_INFINITE, "not-infinite"},
        {IR_NO_SIGNED_ZEROS, "no-signed-zeros"},
        {IR_MAY_INVERT, "may-invert"},
        {IR_MAY_TRANSFORM, "may-transform"},
        {IR_MAY_CONTRACT, "may-contract"},
        {IR_SATURATED, "saturated"},
        {IR_ROUNDED, "rounded"},
        {IR_BY_VALUE, "by-value"},
        {IR_RESTRICT, "restrict"},
        {IR_READ_ONLY, "read-only"},
        {IR_BUILT_IN, "built-in"},
    };
    for (size_t i = 0; i < IR_LENGTH(words); i++) {
        if (value->flags & words[i].flag) PUT(out, " %s", words[i].word);
    }
    if (value->alignment) PUT(out, " align %u", value->alignment);
    if (value->op == IR_OP_BUILT_IN)
        PUT(out, " %s", ir_describe_built_in(value->literal)->name);
    else if (value->literal)
        PUT(out, " #%" PRIu64, value->literal);
}

static void put_declaration(dump *out, const char *kind, const ir_value *value) {
    PUT(out, "%s %%%u", kind, value->id);
    put_quoted(out, value->name);
    PUT(out, ": ");
    put_type(out, value->type, 0);
    put_attributes(out, value);
    if (value->operand_count) PUT(out, " = ");
    if (value->operand_count) put_operand(out, value->operands[0], 1);
    PUT(out, "\n");
}

static void put_instruction(dump *out, const ir_value *instruction) {
    ir_op op = instruction->op;
    PUT(out, "    ");
    if (instruction->type->kind != IR_VOID) {
        PUT(out, "%%%u: ", instruction->id);
        put_type(out, instruction->type, 0);
        PUT(out, " = ");
    }
    bool is_intrinsic = op == IR_OP_INTRINSIC || op == IR_OP_INTRINSIC_EFFECT;
    PUT(out, "%s",
        is_intrinsic           ? instruction->intrinsic->name
        : op == IR_OP_BUILT_IN ? "BuiltIn"
                               : ir_describe_op(op)->name);
    if (op == SpvOpFunctionCall) PUT(out, " @%u", instruction->callee->id);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        PUT(out, i ? ", " : " ");
        put_operand(out, instruction->operands[i], 0);
        if (op == SpvOpPhi) PUT(out, " from b%u", instruction->targets[i]->index);
    }
    for (uint32_t i = 0; i < instruction->index_count; i++) PUT(out, " [%" PRIu64 "]", instruction->indices[i]);
    for (uint32_t i = 0; op != SpvOpPhi && i < instruction->target_count; i++)
        PUT(out, "%s b%u", i ? "," : " ->", instruction->targets[i]->index);
    put_attributes(out, instruction);
    PUT(out, "\n");
}

static void put_refusal(dump *out, const char *refusal) {
    if (refusal) PUT(out, " refused");
    put_quoted(out, refusal);
    PUT(out, "\n");
}

static void put_function(dump *out, const ir_function *function) {
    PUT(out, "\nfunction @%u", function->id);
    put_quoted(out, function->name);
    PUT(out, ": ");
    put_type(out, function->result, 0);
    put_refusal(out, function->refusal);
    for (uint32_t i = 0; i < function->parameters.count; i++)
        put_declaration(out, "  parameter", function->parameters.items[i]);
    for (uint32_t i = 0; i < function->variables.count; i++)
        put_declaration(out, "  variable", function->variables.items[i]);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        PUT(out, "  b%u:\n", i);
        for (const ir_value *at = function->blocks.items[i]->first; at; at = at->next) put_instruction(out, at);
    }
}

const char *ir_dump(ir_module *module) {
    dump out = {.arena = &module->arena};
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        PUT(&out, kernel->is_constructor ? "constructor" : "kernel");
        put_quoted(&out, kernel->name);
        PUT(&out, " = @%u", kernel->function->id);
        put_refusal(&out, kernel->refusal);
    }
    for (uint32_t i = 0; i < module->globals.count; i++) put_declaration(&out, "global", module->globals.items[i]);
    for (uint32_t i = 0; i < module->functions.count; i++) put_function(&out, module->functions.items[i]);
    return out.text.data ? out.text.data : "";
}
