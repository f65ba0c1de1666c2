/* Writes functions. An instruction's operands are laid out by its signature in ops.def. */
#include "spirv/ir/order.h"
#include "spirv/write/writer.h"

#include <string.h>

typedef struct {
    writer *out;
    uint32_t first_label; /* blocks have consecutive ids */
    uint32_t merge_mark;
    words unreached; /* the labels of blocks that only loop hints name */
} function_writer;

static uint32_t label(const function_writer *state, const ir_block *block) {
    return state->first_label + block->index;
}

static void require_for_groups(writer *out, ir_uses uses) {
    static const struct {
        ir_uses use;
        SpvCapability capabilities[2];
    } families[] = {
        {IR_USES_VOTE, {SpvCapabilityGroupNonUniformVote, SpvCapabilityGroupNonUniform}},
        {IR_USES_BALLOT, {SpvCapabilityGroupNonUniformBallot, SpvCapabilityGroupNonUniform}},
        {IR_USES_SHUFFLE, {SpvCapabilityGroupNonUniformShuffle, SpvCapabilityGroupNonUniform}},
        {IR_USES_GROUP_ARITHMETIC, {SpvCapabilityGroupNonUniformArithmetic, SpvCapabilityGroupNonUniformClustered}},
    };
    for (size_t i = 0; i < IR_LENGTH(families); i++) {
        if (!(uses & families[i].use)) continue;
        write_needs_version(out, SPIRV_VERSION(1, 3));
        write_capability(out, families[i].capabilities[0]);
        write_capability(out, families[i].capabilities[1]);
    }
    if (uses & IR_USES_INTEL_SUB_GROUPS) {
        write_extension(out, "SPV_INTEL_subgroups");
        write_capability(out, SpvCapabilitySubgroupShuffleINTEL);
        write_capability(out, SpvCapabilitySubgroupBufferBlockIOINTEL);
    }
}

static void require_for_instruction(writer *out, const ir_value *instruction) {
    ir_op op = instruction->op;
    bool is_wide = instruction->type->bits == 64;
    if (ir_op_has(op, IR_OP_COLLECTIVE) && ir_describe_op(op)->uses == IR_USES_GROUPS)
        write_capability(out, SpvCapabilityGroups);
    if (op == SpvOpAssumeTrueKHR) {
        write_extension(out, "SPV_KHR_expect_assume");
        write_capability(out, SpvCapabilityExpectAssumeKHR);
    }
    if (op == SpvOpAtomicFAddEXT) {
        write_extension(out, "SPV_EXT_shader_atomic_float_add");
        write_capability(out, is_wide ? SpvCapabilityAtomicFloat64AddEXT : SpvCapabilityAtomicFloat32AddEXT);
    }
    if (op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT) {
        write_extension(out, "SPV_EXT_shader_atomic_float_min_max");
        write_capability(out, is_wide ? SpvCapabilityAtomicFloat64MinMaxEXT : SpvCapabilityAtomicFloat32MinMaxEXT);
    }
}

static void write_built_in(writer *out, const ir_value *instruction) {
    const ir_built_in_info *info = ir_describe_built_in(instruction->literal);
    const ir_type *type = ir_vector_type(out->module, instruction->type, info->components);
    uint32_t variable = write_built_in_variable(out, info, type), result = write_value(out, instruction);
    uint32_t loaded = info->components == 1 ? result : write_new_id(out);
    WRITE(out, CODE, SpvOpLoad, write_type(out, type), loaded, variable);
    if (loaded != result)
        WRITE(out, CODE, SpvOpCompositeExtract, write_type(out, instruction->type), result, loaded,
              (uint32_t)instruction->operands[0]->literal);
}

static void add_memory_operands(writer *out, words *list, const ir_value *access) {
    uint32_t mask = (access->flags & IR_VOLATILE ? SpvMemoryAccessVolatileMask : 0) |
                    (access->alignment ? SpvMemoryAccessAlignedMask : 0);
    if (mask) write_add(out, list, mask);
    if (access->alignment) write_add(out, list, access->alignment);
}

/* Whether texels are signed can be said only from SPIR-V 1.4 on; the other bits after Lod's are hints. */
static uint32_t image_operands(writer *out, const ir_value *access) {
    uint32_t mask = (uint32_t)access->literal & ~(uint32_t)SpvImageOperandsNontemporalMask;
    uint32_t signs = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask;
    if (out->target->spirv_version < SPIRV_VERSION(1, 4)) return mask & ~signs;
    if (mask & signs) write_needs_version(out, SPIRV_VERSION(1, 4));
    return mask;
}

static void add_operands(const function_writer *state, words *list, const ir_value *instruction) {
    writer *out = state->out;
    bool is_image_access = instruction->op >= SpvOpImageSampleExplicitLod && instruction->op <= SpvOpImageWrite;
    uint32_t value = 0, target = 0,
             literal = is_image_access ? image_operands(out, instruction) : (uint32_t)instruction->literal;
    for (const char *code = ir_describe_op(instruction->op)->signature + 2; *code; code++) {
        switch (*code) {
        case '[':
            if (value == instruction->operand_count && (code[1] != '#' || !literal)) return;
            break;
        case 'L': write_add(out, list, label(state, instruction->targets[target++])); break;
        case '#': write_add(out, list, literal); break;
        case 'n': write_add(out, list, ir_components(instruction->type)); break;
        case 'm': add_memory_operands(out, list, instruction); break;
        case '%':
            for (uint32_t i = 0; i < instruction->index_count; i++)
                write_add(out, list, (uint32_t)instruction->indices[i]);
            break;
        case '.':
            for (; value < instruction->operand_count; value++) {
                write_add(out, list, write_value(out, instruction->operands[value]));
                if (instruction->op == SpvOpPhi) write_add(out, list, label(state, instruction->targets[value]));
            }
            break;
        default: write_add(out, list, write_value(out, instruction->operands[value++])); break;
        }
    }
}

/* An export that asks for inlining would be read as link-once. */
static SpvFunctionControlMask control_of(const ir_function *function) {
    ir_inlining hint = ir_inlining_hint(function);
    if (hint == IR_INLINE_NEVER) return SpvFunctionControlDontInlineMask;
    bool inlines = hint == IR_INLINE_ALWAYS && function->linkage != IR_EXPORTED;
    return inlines ? SpvFunctionControlInlineMask : SpvFunctionControlMaskNone;
}

static void write_header(writer *out, section place, const ir_function *function) {
    ir_type type = {.kind = IR_FUNCTION, .element = function->result, .length = function->parameters.count};
    type.members = IR_NEW(&out->module->arena, const ir_type *, type.length);
    for (uint32_t i = 0; i < function->parameters.count; i++) type.members[i] = function->parameters.items[i]->type;
    uint32_t type_id = write_type(out, ir_intern_type(out->module, type));
    uint32_t id = write_id_for(out, function->id);
    WRITE(out, place, SpvOpFunction, write_type(out, function->result), id, control_of(function), type_id);
    (function->keeps_name ? write_kept_name : write_name)(out, id, function->name);
    write_linkage(out, id, function->name, place == IMPORTS ? IR_IMPORTED : function->linkage);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const ir_value *parameter = function->parameters.items[i];
        WRITE(out, place, SpvOpFunctionParameter, write_type(out, parameter->type), write_value(out, parameter));
        write_decorations(out, parameter);
    }
}

static uint32_t write_callee(writer *out, ir_function *callee) {
    if (callee->mark != out->present) {
        callee->mark = out->present;
        write_header(out, IMPORTS, callee);
        write_words(out, IMPORTS, SpvOpFunctionEnd, NULL, 0);
    }
    return write_id_for(out, callee->id);
}

static void write_instruction(const function_writer *state, words *list, const ir_value *instruction) {
    writer *out = state->out;
    ir_op op = instruction->op;
    if (op == IR_OP_BUILT_IN) {
        write_built_in(out, instruction);
        return;
    }
    list->count = 0;
    if (op >= IR_OP_FIRST_STD || ir_describe_op(op)->signature[0] != '-') {
        write_add(out, list, write_type(out, instruction->type));
        write_add(out, list, write_value(out, instruction));
        write_decorations(out, instruction);
    }
    if (op >= IR_OP_FIRST_STD) {
        write_add(out, list, out->std_set);
        write_add(out, list, op - IR_OP_FIRST_STD);
    }
    if (op == SpvOpFunctionCall) write_add(out, list, write_callee(out, instruction->callee));
    add_operands(state, list, instruction);
    for (uint32_t i = 0; op == SpvOpSwitch && i < instruction->index_count; i++) {
        write_add_number(out, list, instruction->indices[i], instruction->operands[0]->type->bits);
        write_add(out, list, label(state, instruction->targets[i + 1]));
    }
    write_words(out, CODE, op >= IR_OP_FIRST_STD ? SpvOpExtInst : op, list->items, list->count);
    require_for_instruction(out, instruction);
}

/* The block that a loop plainly leaves to, if no other loop has claimed it; or NULL. */
static ir_block *claim_exit(const function_writer *state, const ir_block *header, const ir_block *latch) {
    const ir_value *test = latch->last->op == SpvOpBranchConditional ? latch->last : header->last;
    if (!ir_dominates(header, latch) || test->op != SpvOpBranchConditional) return NULL;
    ir_block *exit = test->targets[test->targets[1]->index > test->targets[0]->index];
    if (exit->index <= latch->index || exit->mark == state->merge_mark) return NULL;
    exit->mark = state->merge_mark;
    return exit;
}

/* A hint has to name such a block, and a count needs SPIR-V 1.4. A driver does without those hints. A module that stays
 * linkable keeps them, if need be with a block that nothing reaches. */
static void write_loop_hint(function_writer *state, const ir_block *header) {
    writer *out = state->out;
    bool keeps_all = out->module->stays_linkable;
    bool is_count = header->unroll != IR_UNROLL_NEVER && header->unroll != IR_UNROLL_FULLY;
    if (!header->unroll || (is_count && !keeps_all) || header->last->op == SpvOpSwitch) return;
    if (!header->predecessors.count || !header->last->target_count) return;
    const ir_block *latch = header->predecessors.items[header->predecessors.count - 1];
    const ir_block *exit = claim_exit(state, header, latch);
    if (!exit && !keeps_all) return;
    uint32_t merge = exit ? label(state, exit) : write_new_id(out);
    if (!exit) write_add(out, &state->unreached, merge);

    uint32_t control = header->unroll == IR_UNROLL_NEVER ? SpvLoopControlDontUnrollMask : SpvLoopControlUnrollMask;
    uint32_t operands[] = {merge, label(state, latch), is_count ? SpvLoopControlPartialCountMask : control,
                           header->unroll};
    if (is_count) write_needs_version(out, SPIRV_VERSION(1, 4));
    write_words(out, CODE, SpvOpLoopMerge, operands, is_count ? 4 : 3);
}

/* Drivers get no lines. One lasts until the next, or the end of its block. */
static void write_line(writer *out, const ir_value *instruction) {
    const ir_line *line = instruction->line;
    if (!out->module->stays_linkable || !line || instruction == instruction->block->last) return;
    if (instruction->previous && instruction->previous->line == line) return;
    const char *key = ir_format(&out->module->arena, "file %s", line->file);
    uint32_t *file = write_slot(out, key, strlen(key));
    if (!*file) {
        words operands = {0};
        write_add(out, &operands, *file = write_new_id(out));
        write_add_string(out, &operands, line->file);
        write_words(out, FILES, SpvOpString, operands.items, operands.count);
    }
    WRITE(out, CODE, SpvOpLine, *file, line->number, 0);
}

static void write_variables(writer *out, const ir_function *function) {
    for (uint32_t i = 0; i < function->variables.count; i++) {
        const ir_value *variable = function->variables.items[i];
        uint32_t type = write_type(out, variable->type);
        WRITE(out, CODE, SpvOpVariable, type, write_value(out, variable), SpvStorageClassFunction);
        write_decorations(out, variable);
    }
}

/* What Ambi knows of a function and SPIR-V cannot say is in the names of its first block. */
static void write_marks(writer *out, uint32_t first_block, const ir_function *function) {
    if (function->has_literal_doubles) write_name(out, first_block, IR_LITERAL_DOUBLES);
    if (!out->module->stays_linkable) return;
    if (function->is_cuda) write_name(out, first_block, IR_CUDA);
    if (function->math & SPIRV_MATH_ALL)
        write_name(out, first_block,
                   ir_format(&out->module->arena, IR_MATH_PREFIX "%s", spirv_spell_math(function->math).text));
}

void write_function(writer *out, const ir_function *function) {
    write_header(out, CODE, function);
    require_for_groups(out, function->uses);
    if (function->uses & IR_USES_MIPMAPS) write_capability(out, SpvCapabilityImageMipmap);
    if (function->uses & IR_USES_INT64_ATOMICS) write_capability(out, SpvCapabilityInt64Atomics);

    function_writer state = {out, out->bound, .merge_mark = ir_new_mark(out->module)};
    out->bound += function->blocks.count;
    words list = {0};
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const ir_block *block = function->blocks.items[i];
        WRITE(out, CODE, SpvOpLabel, label(&state, block));
        if (i == 0) write_marks(out, label(&state, block), function);
        if (i == 0) write_variables(out, function);
        for (const ir_value *instruction = block->first; instruction; instruction = instruction->next) {
            if (instruction == block->last) write_loop_hint(&state, block);
            write_line(out, instruction);
            write_instruction(&state, &list, instruction);
        }
    }
    for (uint32_t i = 0; i < state.unreached.count; i++) {
        WRITE(out, CODE, SpvOpLabel, state.unreached.items[i]);
        write_words(out, CODE, SpvOpUnreachable, NULL, 0);
    }
    write_words(out, CODE, SpvOpFunctionEnd, NULL, 0);
}
