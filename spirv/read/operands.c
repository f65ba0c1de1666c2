/* Reads an instruction's operands as its signature in ops.def lays them out. */
#include "spirv/read/reader.h"

static ir_block *read_label(reader *in, cursor *at) {
    const definition *label = read_id(in, at);
    if (!label->block || label->owner != in->function) read_fail(in, at, "names a block that is not in its function");
    return label->block;
}

/* A copy may have two sets, for its target and its source; the IR keeps what holds for both. */
static void read_memory_operands(reader *in, cursor *at, ir_value *instruction) {
    bool is_from_cuda = in->function && in->function->is_cuda;
    bool may_ignore_source =
        instruction->op == SpvOpCopyMemorySized && !is_from_cuda && read_is_made_by(in, IR_GENERATOR_LLVM_BACKEND);
    for (int sets = 1; read_has_more(at); sets++) {
        if (may_ignore_source && sets <= 2)
            instruction->flags ^= IR_ALIGNS_TARGET_ONLY; /* on after one, off after two */
        uint32_t mask = read_word(in, at), alignment = mask & SpvMemoryAccessAlignedMask ? read_word(in, at) : 0;
        alignment &= ~alignment + 1;
        if (mask & SpvMemoryAccessVolatileMask) instruction->flags |= IR_VOLATILE;
        if (alignment && (!instruction->alignment || alignment < instruction->alignment))
            instruction->alignment = alignment;

        /* Each of the other bits that OpenCL producers set is a hint; these have an id. */
        if (mask & SpvMemoryAccessAliasScopeINTELMaskMask) read_word(in, at);
        if (mask & SpvMemoryAccessNoAliasINTELMaskMask) read_word(in, at);
    }
}

static void add_value(reader *in, cursor *at, ir_value *instruction) {
    ir_value *value = read_value(in, at);
    instruction->operands[instruction->operand_count++] = value;
}

static void add_label(reader *in, cursor *at, ir_value *instruction) {
    if (!instruction->targets)
        instruction->targets = IR_NEW(&in->module->arena, ir_block *, (size_t)(at->end - at->at));
    ir_block *block = read_label(in, at);
    instruction->targets[instruction->target_count++] = block;
}

static void read_indices(reader *in, cursor *at, ir_value *instruction) {
    instruction->indices = IR_NEW(&in->module->arena, uint64_t, (size_t)(at->end - at->at));
    while (read_has_more(at) && !in->refusal) {
        bool is_case = instruction->op == SpvOpSwitch;
        uint64_t index = read_number(in, at, is_case ? instruction->operands[0]->type->bits : 32);
        instruction->indices[instruction->index_count++] = index;
        if (is_case) add_label(in, at, instruction);
    }
}

static void read_by_signature(reader *in, cursor *at, ir_value *instruction) {
    bool is_optional = false;
    for (const char *code = ir_describe_op(instruction->op)->signature + 2; *code; code++) {
        if (is_optional && !read_has_more(at)) return;
        switch (*code) {
        case '[': is_optional = true; break;
        case 'L': add_label(in, at, instruction); break;
        case '#': instruction->literal = read_word(in, at); break;
        case '%': read_indices(in, at, instruction); break;
        case 'm': read_memory_operands(in, at, instruction); break;
        case 'n':
            if (read_word(in, at) != ir_components(instruction->type)) read_fail(in, at, "has the wrong length");
            break;
        case 'k':
            add_value(in, at, instruction);
            if (instruction->operands[instruction->operand_count - 1]->flags & IR_SPECIALIZABLE)
                read_cannot_keep(in, "a scope, a memory order or the size of a cluster");
            break;
        case '.':
            while (read_has_more(at)) {
                add_value(in, at, instruction);
                if (instruction->op == SpvOpPhi) add_label(in, at, instruction);
            }
            break;
        default: add_value(in, at, instruction); break;
        }
    }
}

/* The specification has a type there, and DPC++ a value. Gives false for the value. */
static bool read_measured_type(reader *in, cursor *at, ir_value *length) {
    cursor ahead = *at;
    if (!read_id(in, &ahead)->about->type) return false;
    length->operands[length->operand_count++] = ir_null(in->module, read_type(in, at));
    return true;
}

/* A matrix's stride counts what its pointer points to, whose size goes in `literal`. llvm-spirv only guesses that
 * type, and means the matrix's own elements. */
static void note_unit_of_stride(const reader *in, ir_value *access) {
    if (access->op != IR_NEWER(CooperativeMatrixLoadKHR) && access->op != IR_NEWER(CooperativeMatrixStoreKHR)) return;
    const ir_type *pointer = access->operands[0]->type;
    if (pointer->kind == IR_POINTER && !read_is_made_by(in, IR_GENERATOR_LLVM_SPIRV))
        access->literal = pointer->element->size;
}

void read_operands(reader *in, cursor *at, ir_value *instruction) {
    instruction->operands = IR_NEW(&in->module->arena, ir_value *, (size_t)(at->end - at->at));
    if (instruction->op == IR_NEWER(CooperativeMatrixLengthKHR) && read_measured_type(in, at, instruction)) return;
    read_by_signature(in, at, instruction);
    note_unit_of_stride(in, instruction);
    if (instruction->op == SpvOpSwitch) read_indices(in, at, instruction);
    bool measures = instruction->op == SpvOpSizeOf || instruction->op == SpvOpPtrDiff;
    if (measures && (instruction->operands[0]->type->uses & IR_USES_SPECIALIZABLE_LENGTH))
        read_cannot_keep(in, "the size of a type that OpSizeOf or OpPtrDiff measures");
    if (instruction->op == SpvOpBranchConditional) return; /* weights may follow */
    if (read_has_more(at) && !in->refusal) read_fail(in, at, "has too many operands");
}
