/* Reads functions. A body takes two passes, as an instruction may use one that comes later in the binary. */
#include "spirv/ir/builder.h"
#include "spirv/read/reader.h"

#include <string.h>

typedef struct {
    reader *in;
    ir_block *block;    /* NULL between blocks */
    uint32_t latest_id; /* that the producer gave out for an instruction */
    const ir_line *line;
} body;

static bool means_nothing(ir_op op) {
    switch (op) {
    case SpvOpNop:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpSelectionMerge:
    case SpvOpLifetimeStop:
    case SpvOpLoopControlINTEL:
    case SpvOpControlBarrierArriveINTEL:
    case IR_NEWER(SubgroupBlockPrefetchINTEL):
    case IR_NEWER(Subgroup2DBlockPrefetchINTEL):
    case IR_NEWER(CooperativeMatrixPrefetchINTEL):
    case SpvOpFunctionParameter: return true;
    default: return false;
    }
}

/* A split barrier needs only a whole one in place of its second half. */
static ir_op equivalent_of(ir_op op) {
    switch (op) {
    case SpvOpExpectKHR:
    case SpvOpCopyLogical:
    case IR_NEWER(FreezeKHR): return SpvOpCopyObject;
    case IR_NEWER(PoisonKHR): return SpvOpUndef;
    case IR_NEWER(FmaKHR): return IR_STD(Fma);
    case SpvOpMatrixTimesScalar: return SpvOpFMul; /* kernels have only cooperative matrices */
    case SpvOpControlBarrierWaitINTEL: return SpvOpControlBarrier;
    case SpvOpFunctionPointerCallINTEL: return SpvOpFunctionCall;
    default: return op;
    }
}

/* In plain C, a pointer that is read as generic may be known to be private or global. */
static const ir_type *in_space(const reader *in, const ir_type *type, SpvStorageClass storage) {
    bool is_unknown = in->is_plain_c && ir_points_to(type, SpvStorageClassGeneric);
    return is_unknown ? ir_pointer_type(in->module, storage, type->element) : type;
}

void read_function_header(reader *in, definition *declared) {
    cursor at = read_instruction(declared->definition);
    const ir_type *result = read_type(in, &at);
    if (result->kind == IR_FUNCTION) read_fail(in, &at, "has the wrong type");
    ir_function *function = declared->about->function = ir_new_function(in->module, result);
    function->name = declared->about->link_name ? declared->about->link_name : declared->about->name;
    function->scratch = declared;
    declared->about->home = in;
    read_word(in, &at); /* its result */
    uint32_t control = read_word(in, &at);
    if (control & SpvFunctionControlDontInlineMask) function->inlining = IR_INLINE_NEVER;
    if (control & SpvFunctionControlInlineMask) function->inlining = IR_INLINE_ALWAYS;
    in->is_optimised |= declared->about->is_entry_point && function->inlining != IR_INLINE_NEVER;
    function->math = in->binary.math | in->reading->math;

    for (at = read_instruction(at.end); means_nothing(at.op); at = read_instruction(at.end)) {
        if (at.op != SpvOpFunctionParameter) continue;
        const ir_type *type = read_type(in, &at);
        if (type->kind == IR_VOID || type->kind == IR_FUNCTION) read_fail(in, &at, "has the wrong type");
        definition *parameter = read_id(in, &at);
        parameter->owner = function;
        if (parameter->about->flags & IR_BY_VALUE)
            type = in_space(in, type, SpvStorageClassFunction);
        else if (declared->about->is_entry_point)
            type = in_space(in, type, SpvStorageClassCrossWorkgroup);
        parameter->value = ir_add_parameter(function, type);
        parameter->value->name = parameter->about->name;
        read_apply_decorations(in, &at, parameter, parameter->value);
        if ((parameter->value->flags & IR_BY_VALUE) && type->storage != SpvStorageClassFunction)
            read_refuse(in, "passes a value through a pointer that is not private, which Ambi does not support");
    }
    declared->about->lacks_body = at.op == SpvOpFunctionEnd;
    read_symbol(in, declared);
}

void read_want_function(definition *declared) {
    if (declared->about->is_wanted) return;
    declared->about->is_wanted = true;
    const reader *home = declared->about->home;
    IR_PUSH(&home->module->arena, home->reading->wanted, declared);
}

/* OpNop for debug information. */
static ir_op read_extended_op(reader *in, cursor *at) {
    const uint32_t *words = read_id(in, at)->definition;
    if (!words || read_instruction(words).op != SpvOpExtInstImport) read_fail(in, at, "names no instruction set");
    cursor import = read_instruction(words);
    read_word(in, &import);
    const char *set = read_string(in, &import);
    uint32_t number = read_word(in, at);

    if (strstr(set, "DebugInfo") || strcmp(set, "SPIRV.debug") == 0 || read_after_prefix(set, "NonSemantic."))
        return SpvOpNop;
    if (strcmp(set, "OpenCL.std") == 0 && number <= UINT16_MAX && ir_describe_op(IR_OP_FIRST_STD + number))
        return IR_OP_FIRST_STD + number;
    read_refuse(in, "uses instruction %u of the set '%.100s', which Ambi does not support", number, set);
    return SpvOpNop;
}

static uint32_t read_unroll_hint(reader *in, cursor *at) {
    read_word(in, at); /* the merge block */
    read_word(in, at); /* the continue target */
    uint32_t control = read_word(in, at);
    if (control & SpvLoopControlDontUnrollMask) return IR_UNROLL_NEVER;
    if (!(control & SpvLoopControlPartialCountMask)) return control & SpvLoopControlUnrollMask ? IR_UNROLL_FULLY : 0;
    for (uint32_t bit = SpvLoopControlDependencyLengthMask; bit < SpvLoopControlPartialCountMask; bit *= 2) {
        if (control & bit) read_word(in, at);
    }
    uint32_t count = read_word(in, at);
    return count < IR_UNROLL_FULLY ? count : IR_UNROLL_FULLY;
}

/* Until the second pass, an instruction's `scratch` is its first word and its `mark` counts the words already read. */
static void defer(body *state, ir_value *instruction, cursor rest) {
    ir_insert(instruction, state->block, NULL);
    instruction->line = state->line;
    instruction->scratch = (void *)rest.start;
    instruction->mark = (uint32_t)(rest.at - rest.start);
    if (ir_op_has(instruction->op, IR_OP_ENDS_BLOCK)) state->block = NULL;
}

/* The initialiser becomes a store, wherever the variable stands. */
static ir_value *make_variable(body *state, cursor *at, const ir_type *type) {
    reader *in = state->in;
    if (!ir_points_to(in_space(in, type, SpvStorageClassFunction), SpvStorageClassFunction))
        read_fail(in, at, "in a function is not private");
    ir_value *variable = ir_add_variable(in->function, type->element);
    read_word(in, at);
    if (read_has_more(at)) {
        const ir_type *nothing = ir_plain_type(in->module, IR_VOID);
        defer(state, ir_new_value(in->module, SpvOpStore, nothing, 2, (ir_value *[]){variable, NULL}), *at);
    }
    return variable;
}

static ir_value *make_value(body *state, cursor *at, const ir_type *type) {
    reader *in = state->in;
    ir_op op = at->op == SpvOpExtInst ? read_extended_op(in, at) : equivalent_of(at->op);
    if (op == SpvOpNop || in->refusal) return NULL;
    if (op == SpvOpUndef) return ir_new_value(in->module, op, type, 0, NULL);
    if (!state->block) read_fail(in, at, "is outside any block");
    if (op == SpvOpVariable) return make_variable(state, at, type);

    if (!ir_describe_op(op)) {
        read_refuse_op(in, op);
        return NULL;
    }
    ir_value *instruction = ir_new_value(in->module, op, type, 0, NULL);
    defer(state, instruction, *at);
    return instruction;
}

/* llvm-spirv numbers instructions in order. One that a phi has named already takes over the phi's earlier id, but its
 * decorations stay with the id that it was given first, which nothing then defines. A conversion would lose its
 * saturation and rounding, so that id is looked for: it is the next one without a definition. */
static const definition *abandoned_id(body *state, uint32_t id) {
    enum { SEARCH_LIMIT = 256 }; /* only the instruction's own types and constants lie between */
    const reader *in = state->in;
    uint32_t latest = state->latest_id;
    state->latest_id = id;
    for (uint32_t next = latest + 1; id < latest && next < in->binary.words[3] && next - latest < SEARCH_LIMIT;
         next++) {
        const definition *candidate = in->definitions[next];
        if (candidate && candidate->definition) continue;
        state->latest_id = next;
        return candidate;
    }
    return NULL;
}

/* LLVM's own backend copies lists such as llvm.global_ctors into functions, as variables that nothing uses. It does the
 * same with the variables of plain C. */
static bool is_copied_global(reader *in, cursor at) {
    if (at.op != SpvOpVariable) return false;
    read_word(in, &at);
    const details *about = read_id(in, &at)->about;
    return about->is_shared || (about->link_name && read_after_prefix(about->link_name, "llvm."));
}

static void make_instruction(body *state, cursor at) {
    reader *in = state->in;
    bool has_type, has_result = ir_opcode_has_result(at.op, &has_type);
    const ir_type *type = has_type ? read_type(in, &at) : ir_plain_type(in->module, IR_VOID);
    definition *result = has_result ? read_id(in, &at) : NULL;
    if (result) result->owner = in->function;
    const definition *abandoned = result && at.op != SpvOpLabel ? abandoned_id(state, at.at[-1]) : NULL;

    if (at.op == SpvOpLabel && result) {
        if (state->block) read_fail(in, &at, "follows a block that has no end");
        state->block = result->block = ir_add_block(in->function);
        const char *name = result->about->name;
        if (name && strcmp(name, IR_LITERAL_DOUBLES) == 0) in->function->has_literal_doubles = true;
        if (name && strcmp(name, IR_CUDA) == 0) in->function->is_cuda = true;
        in->function->math |= result->about->math;
    } else if (at.op == SpvOpLoopMerge && state->block) {
        state->block->unroll = read_unroll_hint(in, &at);
    } else {
        ir_value *value = make_value(state, &at, type);
        if (!value || !result) return;
        result->value = value;
        if (value->op == SpvOpVariable) value->name = result->about->name;
        read_apply_decorations(in, &at, result, value);
        if (abandoned && ir_op_has(value->op, IR_OP_CONVERTS)) read_apply_decorations(in, &at, abandoned, value);
    }
}

static cursor resume(ir_value *instruction) {
    cursor rest = read_instruction(instruction->scratch);
    rest.at = rest.start + instruction->mark;
    if (rest.op == SpvOpExpectKHR && read_has_more(&rest)) rest.end = rest.at + 1;
    instruction->scratch = NULL;
    instruction->mark = 0;
    return rest;
}

/* Such numbers can be moved and converted to floats. */
static void read_bfloat16(reader *in, ir_value *instruction) {
    const char *signature = ir_describe_op(instruction->op)->signature;
    bool gives = strchr("fFG", signature[0]) && ir_is(instruction->type, IR_INT);
    bool takes =
        instruction->operand_count && strchr("fFG", signature[2]) && ir_is(instruction->operands[0]->type, IR_INT);
    if (!gives && !takes) return;
    bool rounds_to_nearest = !(instruction->flags & IR_ROUNDED) || instruction->literal == SpvFPRoundingModeRTE;
    if (instruction->op != SpvOpFConvert || !rounds_to_nearest)
        read_refuse(in, "computes in bfloat16, which Ambi only converts to and from floats, rounding to nearest");
    instruction->op = gives ? IR_NEWER(ConvertFToBF16INTEL) : IR_NEWER(ConvertBF16ToFINTEL);
}

static void finish_instruction(reader *in, ir_value *instruction, cursor *rest) {
    if (rest->op == SpvOpVariable) {
        instruction->operands[1] = read_value(in, rest);
        return;
    }
    definition *callee = rest->op == SpvOpFunctionCall ? read_id(in, rest) : NULL;
    if (callee) {
        if (!callee->about->function) read_fail(in, rest, "calls something that is not a function");
        callee = read_linked_function(callee);
        instruction->callee = callee->about->function;
        read_want_function(callee);
    }
    read_operands(in, rest, instruction);
    if (in->has_bfloat16 && !in->refusal) read_bfloat16(in, instruction);
    if (in->refusal) return;
    bool has_type;
    if (ir_opcode_has_result(rest->op, &has_type))
        read_apply_fast_math(in, in->definitions[rest->start[2]], instruction);
    if (rest->op == SpvOpFunctionPointerCallINTEL || (callee && read_is_dispatcher(callee))) {
        read_indirect_call(in, rest, instruction);
        return;
    }
    if (!callee || !read_is_unresolved(callee)) return;
    const char *name = callee->about->link_name;
    if (!read_library_call(instruction, name) && !read_libc_call(instruction, name) &&
        !read_warp_call(instruction, name) && !read_matrix_call(instruction, name))
        in->reading->unresolved = name;
}

/* A line means nothing to the code, so a broken one is passed over. So is one in Ambi's headers, which leaves that of
 * the user's call. */
static void read_line(body *state, cursor at) {
    reader *in = state->in;
    if (at.end - at.at < 2 || at.at[0] >= in->binary.words[3] || !at.at[1]) return;
    definition *file = in->definitions[at.at[0]];
    if (!file || !file->definition || file->is_local) return;
    cursor text = read_instruction(file->definition);
    if (text.op != SpvOpString) return;
    read_word(in, &text);
    if (!file->about->text) file->about->text = read_string(in, &text);
    if (strstr(file->about->text, "ambi/device/")) return;
    ir_line line = {file->about->text, at.at[1]};
    state->line = ir_duplicate(&in->module->arena, &line, 1, sizeof line);
}

static void read_body(reader *in, definition *declared) {
    declared->about->function->refusal = declared->about->refusal;
    if (declared->about->refusal || declared->about->lacks_body) return;
    body state = {.in = in};
    in->function = declared->about->function;
    if (!in->is_optimised && in->function->inlining == IR_INLINE_NEVER) in->function->inlining = IR_INLINE_FREELY;
    cursor at = read_instruction(read_instruction(declared->definition).end);
    for (; at.op != SpvOpFunctionEnd && !in->refusal; at = read_instruction(at.end)) {
        if (at.op == SpvOpLine) read_line(&state, at);
        if (!means_nothing(at.op) && !is_copied_global(in, at)) make_instruction(&state, at);
    }
    if (!in->refusal && (state.block || !in->function->blocks.count)) read_fail(in, &at, "comes too early");
    for (ir_value *instruction = ir_first_instruction(in->function), *next; instruction && !in->refusal;
         instruction = next) {
        next = ir_next_instruction(instruction);
        cursor rest = resume(instruction);
        finish_instruction(in, instruction, &rest);
    }

    in->function->refusal = in->refusal;
    if (in->refusal) in->function->blocks.count = in->function->variables.count = 0;
    in->function = NULL;
    in->refusal = NULL;
}

void ir_read_bodies(ir_reading *reading, ir_functions functions) {
    for (uint32_t i = 0; i < functions.count; i++) read_want_function(functions.items[i]->scratch);
    for (uint32_t i = 0; i < reading->wanted.count; i++)
        read_body(reading->wanted.items[i]->about->home, reading->wanted.items[i]);
}
