/* Prints functions: signatures, variables and control flow. Blocks are labels and branches are gotos, so any graph
 * comes through as it is. A phi has a second variable, which each parent sets before it leaves; that makes the
 * assignments of a block's phis parallel. */
#include "spirv/analysis/analysis.h"
#include "spirv/ir/type_names.h"
#include "spirv/print/printer.h"

#include <inttypes.h>

typedef struct {
    const ir_value *phi, *value;
} phi_input;

/* A block's `scratch`. */
typedef struct {
    IR_LIST(phi_input) inputs; /* that it hands to its successors */
    bool heads_loop;
    uint32_t unroll;
} block_plan;

const char *c_function_name(printer *out, const ir_function *function) {
    if (function->keeps_name) return function->name;
    return c_format(out, "ambi_function%u", function->id);
}

const char *c_variable_type(printer *out, const ir_value *variable) {
    uint32_t least = variable->type->element->alignment;
    return c_memory_type(out, c_declared_type(out, variable),
                         variable->alignment > least ? variable->alignment : least);
}

/* A kernel may not take a pointer to a pointer, or a struct with a pointer or a bool in it. Such a parameter arrives
 * under another name and type, and `prologue` copies it. */
static const char *parameter(printer *out, const ir_value *value, bool is_kernel, ir_buffer *prologue) {
    const ir_type *type = value->flags & IR_BY_VALUE ? value->type->element : value->type;
    const char *name = c_name(out, value), *incoming = c_format(out, "%s_in", name), *own = c_type(out, type);
    if (type->kind == IR_IMAGE) return c_format(out, "%s %s %s", ir_access_name(type->access), own, name);

    if (type->kind == IR_POINTER && !(value->flags & IR_BY_VALUE)) {
        /* Only a kernel keeps `restrict`: an inliner may apply a function's to its caller too, and lose stores. */
        const char *promise = is_kernel && (value->flags & IR_RESTRICT) ? "restrict " : "";
        bool is_const = (value->flags & IR_READ_ONLY) && type->storage == SpvStorageClassCrossWorkgroup;
        bool is_awkward = type->element->kind == IR_POINTER;
        if (!is_kernel || (!is_const && !is_awkward)) return c_format(out, "%s%s%s", own, promise, name);
        ir_append_format(out->arena, prologue, "    %s%s = (%s)%s;\n", own, name, own, incoming);
        return c_format(out, "%s %s%s *%s%s", ir_address_space_name(type->storage), is_const ? "const " : "",
                        is_awkward ? "void" : c_type(out, c_stored_type(out, type->element)), promise, incoming);
    }
    bool is_awkward = is_kernel && (type->holds_pointer || type->holds_bool);
    if (!is_awkward && !(value->flags & IR_BY_VALUE)) return c_declaration(out, own, name);

    const char *local = value->flags & IR_BY_VALUE ? c_variable_type(out, value) : own;
    const ir_type *kept = value->flags & IR_BY_VALUE ? c_declared_type(out, value) : type;
    if (!is_awkward && kept == type) {
        ir_append_format(out->arena, prologue, "    %s %s = %s;\n", local, name, incoming);
        return c_declaration(out, own, incoming);
    }
    uint32_t unit = type->alignment < 8 ? type->alignment : 8;
    ir_append_format(out->arena, prologue, "    %s %s = *(private %s *)&%s;\n", local, name,
                     c_memory_type(out, kept, unit), incoming);
    if (!is_awkward) return c_declaration(out, own, incoming);
    const ir_type *words = ir_array_type(out->module, ir_int_type(out->module, 8 * unit), type->size / unit);
    return c_declaration(out, c_type(out, words), incoming);
}

static void print_signature(printer *out, const ir_function *function, const ir_kernel *kernel) {
    ir_buffer parameters = {0}, prologue = {0};
    for (uint32_t i = 0; i < function->parameters.count; i++)
        c_add_item(out, &parameters, parameter(out, function->parameters.items[i], kernel != NULL, &prologue));

    static const char *const hints[] = {[IR_INLINE_FREELY] = "",
                                        [IR_INLINE_ALWAYS] = "__attribute__((always_inline)) ",
                                        [IR_INLINE_NEVER] = "__attribute__((noinline)) "};
    ir_append_format(out->arena, &out->body, "\n%s %s", kernel ? "kernel" : "static",
                     hints[ir_inlining_hint(function)]);
    if (kernel && kernel->group_size[0])
        ir_append_format(out->arena, &out->body, "__attribute__((reqd_work_group_size(%u, %u, %u))) ",
                         kernel->group_size[0], kernel->group_size[1], kernel->group_size[2]);
    if (kernel && kernel->sub_group_size)
        ir_append_format(out->arena, &out->body, "__attribute__((intel_reqd_sub_group_size(%u))) ",
                         kernel->sub_group_size);
    if (kernel && kernel->claims_vectors)
        ir_append_format(out->arena, &out->body, "__attribute__((vec_type_hint(float4))) ");
    bool is_strict =
        (function->uses & IR_USES_NO_CONTRACTION) && !spirv_has_fault(out->target, SPIRV_FAULT_CONTRACTS_ANYWAY);
    const char *name = kernel ? kernel->entry : c_function_name(out, function);
    ir_append_format(out->arena, &out->body, "%s(%s) {\n%s%s", c_declaration(out, c_type(out, function->result), name),
                     parameters.size ? parameters.data : "void", is_strict ? "#pragma OPENCL FP_CONTRACT OFF\n" : "",
                     c_list(&prologue));
}

static void declare_values(printer *out, const ir_function *function) {
    uint32_t declared = ir_new_mark(out->module);
    for (uint32_t i = 0; i < function->variables.count; i++)
        c_line(out, "%s %s;", c_variable_type(out, function->variables.items[i]),
               c_name(out, function->variables.items[i]));
    IR_FOR_INSTRUCTIONS (instruction, function) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value *operand = instruction->operands[i];
            if (operand->op != SpvOpVariable || operand->type->storage != SpvStorageClassWorkgroup ||
                operand->mark == declared)
                continue;
            operand->mark = declared;
            c_line(out, "local %s %s;", c_variable_type(out, operand), c_name(out, operand));
        }
        if (instruction->type->kind == IR_VOID || instruction->op == SpvOpSampledImage) continue;
        const char *declaration = c_declaration(out, c_type(out, instruction->type), c_name(out, instruction));
        c_line(out, "%s;", declaration);
        if (instruction->op == SpvOpPhi) c_line(out, "%s_next;", declaration);
    }
}

static void plan_blocks(printer *out, const ir_function *function) {
    block_plan *plans = IR_NEW(out->arena, block_plan, function->blocks.count);
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        ir_block *block = function->blocks.items[b];
        block->scratch = &plans[b];
        for (const ir_value *phi = block->first; phi->op == SpvOpPhi; phi = phi->next) {
            for (uint32_t i = 0; i < phi->operand_count; i++)
                IR_PUSH(out->arena, plans[phi->targets[i]->index].inputs, ((phi_input){phi, phi->operands[i]}));
        }
        /* A hint may stand on the loop's header or on the block that branches back to it. */
        for (uint32_t i = 0; i < block->last->target_count; i++) {
            const ir_block *header = block->last->targets[i];
            if (!ir_dominates(header, block)) continue;
            block_plan *loop = &plans[header->index];
            loop->heads_loop = true;
            if (!loop->unroll) loop->unroll = header->unroll ? header->unroll : block->unroll;
        }
    }
}

static const char *jump(printer *out, const ir_block *from, const ir_block *to) {
    return c_format(out, "goto block%u%s;", to->index, ir_dominates(to, from) ? "_again" : "");
}

/* Hints, and a driver's own settings for loops, apply only to loop statements: a compiler may unroll a loop of gotos
 * that it would have left alone as a `for`. Only the back edge to the header has to be inside the statement. */
static void print_label(printer *out, const ir_block *block) {
    const block_plan *plan = block->scratch;
    uint32_t index = block->index;
    if (index) ir_append_format(out->arena, &out->body, "block%u:;\n", index);
    if (!plan->heads_loop) return;
    if (out->hooks->enter_loop) out->hooks->enter_loop(out, block);
    if (plan->unroll)
        ir_append_format(out->arena, &out->body, "#pragma unroll%s\n",
                         plan->unroll == IR_UNROLL_FULLY ? "" : c_format(out, " %u", plan->unroll));
    c_line(out, "for (;;) { goto block%u_body; block%u_again:; }", index, index);
    ir_append_format(out->arena, &out->body, "block%u_body:;\n", index);
}

static void print_terminator(printer *out, const ir_value *last) {
    const ir_block *block = last->block;
    const ir_type *result = block->function->result;
    switch (last->op) {
    case SpvOpBranch: c_line(out, "%s", jump(out, block, last->targets[0])); break;
    case SpvOpBranchConditional:
        c_line(out, "if (%s) %s else %s", c_value(out, last->operands[0]), jump(out, block, last->targets[0]),
               jump(out, block, last->targets[1]));
        break;
    case SpvOpSwitch:
        c_line(out, "switch (%s) {", c_value(out, last->operands[0]));
        for (uint32_t i = 0; i < last->index_count; i++)
            c_line(out, "case %" PRIu64 "%s: %s", last->indices[i], last->indices[i] > INT32_MAX ? "ul" : "",
                   jump(out, block, last->targets[i + 1]));
        c_line(out, "default: %s", jump(out, block, last->targets[0]));
        c_line(out, "}");
        break;
    case SpvOpReturnValue: c_line(out, "return %s;", c_value(out, last->operands[0])); break;
    default: /* an unreachable end returns too, or compilers for CPUs cannot loop over the work-items */
        c_line(out, "return%s;",
               result->kind == IR_VOID ? "" : c_format(out, " %s", c_value(out, ir_null(out->module, result))));
    }
}

static void print_block(printer *out, const ir_block *block) {
    const block_plan *plan = block->scratch;
    print_label(out, block);
    for (const ir_value *instruction = block->first; instruction != block->last; instruction = instruction->next) {
        const char *name = c_name(out, instruction);
        const char *text =
            instruction->op == SpvOpPhi ? c_format(out, "%s_next", name) : c_instruction(out, instruction);
        if (text && instruction->type->kind == IR_VOID)
            c_line(out, "%s;", text);
        else if (text)
            c_line(out, "%s = %s;", name, text);
    }
    for (uint32_t i = 0; i < plan->inputs.count; i++)
        c_line(out, "%s_next = %s;", c_name(out, plan->inputs.items[i].phi), c_value(out, plan->inputs.items[i].value));
    print_terminator(out, block->last);
}

void c_function(printer *out, const ir_function *function, const ir_kernel *kernel) {
    print_signature(out, function, kernel);
    declare_values(out, function);
    plan_blocks(out, function);
    for (uint32_t i = 0; i < function->blocks.count; i++) print_block(out, function->blocks.items[i]);
    ir_append(out->arena, &out->body, "}\n", 2);
}
