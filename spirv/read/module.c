/* Reads a whole binary: its index of ids, its kernels, and then everything that it declares. */
#include "spirv/read/reader.h"

enum { HEADER_WORDS = 5 };

static _Noreturn void refuse_shader(const reader *in) {
    ir_fail(&in->module->arena, SPIRV_UNSUPPORTED,
            "the module is a Vulkan or OpenGL shader, not an OpenCL kernel; write the kernel in OpenCL C and compile "
            "it with `ambi compile kernel.cl -o kernel.spv`");
}

static void read_memory_model(reader *in, cursor at) {
    uint32_t addressing = read_word(in, &at);
    if (addressing != SpvAddressingModelPhysical32 && addressing != SpvAddressingModelPhysical64) refuse_shader(in);
    uint32_t bits = addressing == SpvAddressingModelPhysical32 ? 32 : 64;
    if (in->module->address_bits && in->module->address_bits != bits)
        ir_fail(&in->module->arena, SPIRV_UNSUPPORTED, "a 32-bit module cannot be joined to a 64-bit one");
    in->module->address_bits = bits;
}

static void index_result(reader *in, cursor at, bool is_local) {
    bool has_type;
    if (!ir_opcode_has_result(at.op, &has_type)) return;
    if (has_type) read_word(in, &at);
    definition *result = read_id(in, &at);
    if (result->definition) read_fail(in, &at, "defines id %u a second time", at.at[-1]);
    result->definition = at.start;
    result->is_local = is_local;
    if (is_local) return;
    read_details(in, result);
    IR_PUSH(&in->module->arena, in->declarations, result);
}

/* Nothing at module scope may be skipped unless it is known to have no bearing on results. */
static void index_module_scope(reader *in, cursor at) {
    bool has_type;
    switch (at.op) {
    case SpvOpMemoryModel:
        read_memory_model(in, at);
        in->has_memory_model = true;
        break;
    case SpvOpEntryPoint:
        IR_PUSH(&in->module->arena, in->entry_points, at.start);
        read_word(in, &at); /* its execution model */
        read_details(in, read_id(in, &at))->is_entry_point = true;
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: IR_PUSH(&in->module->arena, in->modes, at.start); break;
    case SpvOpName:
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SpvOpGroupMemberDecorate:
    case SpvOpGroupDecorate: read_annotation(in, at); break;
    case SpvOpNop:
    case SpvOpCapability:
    case SpvOpExtension:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpMemberName:
    case SpvOpTypeForwardPointer:
    case SpvOpConstantCompositeContinuedINTEL:
    case SpvOpSpecConstantCompositeContinuedINTEL: break;
    default:
        if (ir_describe_op(at.op) || at.op == SpvOpLabel || at.op == SpvOpFunctionEnd)
            read_fail(in, &at, "is outside any function");
        if (ir_opcode_has_result(at.op, &has_type)) break;
        if (!in->has_memory_model) read_fail(in, &at, "stands among the capabilities and extensions");
        IR_PUSH(&in->module->arena, in->unknown, at.start);
    }
}

static void note_call(reader *in, cursor at) {
    read_word(in, &at); /* its type */
    read_word(in, &at); /* its result */
    read_details(in, read_id(in, &at))->is_called = true;
}

static void index_binary(reader *in) {
    bool is_in_function = false;
    for (const uint32_t *words = in->binary.words + HEADER_WORDS; words < in->binary.words + in->binary.count;) {
        cursor at = read_instruction(words);
        if (!is_in_function) index_module_scope(in, at);
        index_result(in, at, is_in_function);
        if (at.op == SpvOpFunctionCall) note_call(in, at);
        if (at.op == SpvOpFunction && is_in_function) read_fail(in, &at, "is inside another function");
        if (at.op == SpvOpFunction || at.op == SpvOpFunctionEnd) is_in_function = at.op == SpvOpFunction;
        words = at.end;
    }
    if (is_in_function || !in->has_memory_model)
        ir_fail(&in->module->arena, SPIRV_INVALID, "the module is cut short: it ends %s; copy or build it again",
                is_in_function ? "inside a function" : "before its memory model");
}

static void read_entry_point(reader *in, cursor at) {
    if (read_word(in, &at) != SpvExecutionModelKernel) refuse_shader(in);
    definition *entry = read_id(in, &at);
    const char *name = read_string(in, &at);
    if (!entry->about->function)
        ir_fail(&in->module->arena, SPIRV_INVALID,
                "the module is cut short or damaged: kernel '%.100s' has no function", name);
    if (entry->about->function->result->kind != IR_VOID) read_fail(in, &at, "names a function that returns a value");
    ir_add_kernel(entry->about->function, name);
    if (!entry->about->modes) entry->about->modes = IR_NEW(&in->module->arena, ir_kernel, 1);
}

/* Hints, promises of the caller's, and what OpenCL does anyway. */
static bool is_harmless_mode(uint32_t mode) {
    static const uint32_t modes[] = {
        SpvExecutionModeLocalSizeHint,
        SpvExecutionModeLocalSizeHintId,
        SpvExecutionModeVecTypeHint,
        SpvExecutionModeDenormPreserve,
        SpvExecutionModeSignedZeroInfNanPreserve,
        SpvExecutionModeRoundingModeRTE,
        SpvExecutionModeFloatingPointModeIEEEINTEL,
        SpvExecutionModeMaxWorkgroupSizeINTEL,
        SpvExecutionModeMaxWorkDimINTEL,
        SpvExecutionModeNoGlobalOffsetINTEL,
        SpvExecutionModeNumSIMDWorkitemsINTEL,
        SpvExecutionModeSchedulerTargetFmaxMhzINTEL,
        SpvExecutionModeStreamingInterfaceINTEL,
        6160, /* RegisterMapInterfaceINTEL */
        6461, /* MaximumRegistersINTEL */
        6462, /* MaximumRegistersIdINTEL */
        6463, /* NamedMaximumRegistersINTEL */
    };
    for (size_t i = 0; i < IR_LENGTH(modes); i++) {
        if (modes[i] == mode) return true;
    }
    return false;
}

/* SPV_KHR_float_controls2 has this in place of ContractionOff. */
static void read_default_fast_math(reader *in, cursor *at, ir_kernel *modes) {
    const ir_type *type = read_type(in, at);
    uint32_t flags = read_fast_math(read_constant_number(in, at, NULL));
    if (type->kind == IR_FLOAT) modes->default_fast_math[type->bits / 32] = flags;
    if (!(flags & IR_MAY_CONTRACT)) modes->forbids_contraction = true;
}

/* Drivers have a switch only for floats. */
static void read_flushing(reader *in, uint32_t bits, ir_kernel *modes) {
    if (bits == 32)
        modes->flushes_denormals = true;
    else
        read_refuse(in, "flushes denormals of %u bits to zero, which Ambi can do only for those of 32", bits);
}

static void read_execution_mode(reader *in, cursor at) {
    ir_kernel *modes = read_id(in, &at)->about->modes;
    if (!modes) read_fail(in, &at, "names no entry point");
    uint32_t mode = read_word(in, &at);
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        for (int i = 0; i < 3; i++) {
            const ir_value **constant = &modes->group_size_constants[i];
            uint64_t size =
                mode == SpvExecutionModeLocalSize ? read_word(in, &at) : read_constant_number(in, &at, constant);
            if ((!size || size > UINT32_MAX) && !*constant)
                read_refuse(in, "requires a work-group size that no device has");
            modes->group_size[i] = (uint32_t)size;
        }
        break;
    case SpvExecutionModeSubgroupSize: modes->sub_group_size = read_word(in, &at); break;
    case SpvExecutionModeContractionOff: modes->forbids_contraction = true; break;
    case IR_NEWER(ExecutionModeFPFastMathDefault): read_default_fast_math(in, &at, modes); break;
    case SpvExecutionModeDenormFlushToZero: read_flushing(in, read_word(in, &at), modes); break;
    case SpvExecutionModeInitializer: modes->is_constructor = true; break;
    default:
        if (!is_harmless_mode(mode))
            read_refuse(in, "has execution mode %u, which could change its results and which Ambi does not support",
                        mode);
        break;
    }
    if (in->refusal) modes->refusal = in->refusal;
    in->refusal = NULL;
}

/* Modes belong to a function, which may be the entry point of several kernels. */
static void read_entry_points(reader *in) {
    uint32_t first = in->module->kernels.count;
    for (uint32_t i = 0; i < in->entry_points.count; i++)
        read_entry_point(in, read_instruction(in->entry_points.items[i]));
    for (uint32_t i = 0; i < in->modes.count; i++) read_execution_mode(in, read_instruction(in->modes.items[i]));
    for (uint32_t i = 0; i < in->entry_points.count; i++) {
        ir_kernel *kernel = in->module->kernels.items[first + i];
        ir_kernel complete = *in->definitions[in->entry_points.items[i][2]]->about->modes;
        complete.name = kernel->name;
        complete.function = kernel->function;
        *kernel = complete;
        for (size_t t = 0; t < IR_LENGTH(in->default_fast_math); t++) /* kernels share functions */
            in->default_fast_math[t] = (i ? in->default_fast_math[t] : IR_FAST_MATH) & kernel->default_fast_math[t];
    }
}

/* These may mention an import, so they have to wait for the linker. */
static bool may_hold_address(ir_op op) {
    return op == SpvOpConstantComposite || op == SpvOpSpecConstantComposite || op == SpvOpSpecConstantOp ||
           op == SpvOpConstantFunctionPointerINTEL;
}

ir_reader *ir_read_symbols(ir_module *module, const ir_binary *binary, ir_reading *reading) {
    reader *in = IR_NEW(&module->arena, reader, 1);
    *in = (reader){.module = module, .reading = reading, .binary = *binary};
    in->definitions = IR_NEW(&module->arena, definition *, binary->words[3]);
    index_binary(in);
    read_detect_plain_c(in, binary->words + HEADER_WORDS);
    for (uint32_t i = 0; i < in->unknown.count; i++) read_unknown(in, read_instruction(in->unknown.items[i]));
    for (uint32_t i = 0; i < in->declarations.count; i++) {
        definition *declared = in->declarations.items[i];
        if (!may_hold_address(read_instruction(declared->definition).op)) read_declaration(in, declared);
    }
    return in;
}

void ir_read_kernels(ir_reader *in) {
    definition **declarations = in->declarations.items;
    for (uint32_t i = 0; i < in->declarations.count; i++) read_linked_symbol(in, declarations[i]);
    for (uint32_t i = 0; i < in->declarations.count; i++) read_declaration(in, declarations[i]);
    for (uint32_t i = 0; i < in->declarations.count; i++) {
        if (read_instruction(declarations[i]->definition).op == SpvOpVariable) read_initializer(in, declarations[i]);
    }
    uint32_t first_kernel = in->module->kernels.count;
    read_entry_points(in);
    read_constructors(in, first_kernel);
}
