/* Puts a binary together from its sections. */
#include "spirv/write/writer.h"

static void write_group_size(writer *out, uint32_t id, const ir_kernel *kernel) {
    const uint32_t *size = kernel->group_size;
    const ir_value *const *constants = kernel->group_size_constants;
    if (constants[0] || constants[1] || constants[2]) {
        uint32_t ids[3];
        for (int i = 0; i < 3; i++)
            ids[i] = write_value(out, constants[i] ? constants[i] : ir_constant_u32(out->module, size[i]));
        write_needs_version(out, SPIRV_VERSION(1, 2));
        WRITE(out, MODES, SpvOpExecutionModeId, id, SpvExecutionModeLocalSizeId, ids[0], ids[1], ids[2]);
    } else if (size[0]) {
        WRITE(out, MODES, SpvOpExecutionMode, id, SpvExecutionModeLocalSize, size[0], size[1], size[2]);
    }
}

static void write_kernel(writer *out, const ir_kernel *kernel) {
    uint32_t id = write_id_for(out, kernel->function->id);
    words entry = {0};
    write_add(out, &entry, SpvExecutionModelKernel);
    write_add(out, &entry, id);
    write_add_string(out, &entry, kernel->entry);
    for (uint32_t i = 0; i < out->built_ins.count; i++) write_add(out, &entry, out->built_ins.items[i]);
    for (uint32_t i = 0; out->version >= SPIRV_VERSION(1, 4) && i < out->globals.count; i++)
        write_add(out, &entry, out->globals.items[i]);
    write_words(out, HEADER, SpvOpEntryPoint, entry.items, entry.count);

    write_group_size(out, id, kernel);
    bool stays_linkable = out->module->stays_linkable;
    if (stays_linkable ? kernel->forbids_contraction : kernel->function->uses & IR_USES_NO_CONTRACTION)
        WRITE(out, MODES, SpvOpExecutionMode, id, SpvExecutionModeContractionOff);
    if (stays_linkable && kernel->flushes_denormals) {
        write_extension(out, "SPV_KHR_float_controls");
        write_capability(out, SpvCapabilityDenormFlushToZero);
        WRITE(out, MODES, SpvOpExecutionMode, id, SpvExecutionModeDenormFlushToZero, 32);
    }
    if (stays_linkable && kernel->is_constructor) {
        write_needs_version(out, SPIRV_VERSION(1, 1));
        WRITE(out, MODES, SpvOpExecutionMode, id, SpvExecutionModeInitializer);
    }
    enum { FOUR_FLOATS = 4 << 16 | 5 };
    if (kernel->claims_vectors) WRITE(out, MODES, SpvOpExecutionMode, id, SpvExecutionModeVecTypeHint, FOUR_FLOATS);
    if (kernel->sub_group_size) {
        write_needs_version(out, SPIRV_VERSION(1, 1));
        write_capability(out, SpvCapabilitySubgroupDispatch);
        WRITE(out, MODES, SpvOpExecutionMode, id, SpvExecutionModeSubgroupSize, kernel->sub_group_size);
    }
}

static void write_preamble(writer *out) {
    write_capability(out, SpvCapabilityAddresses);
    write_capability(out, SpvCapabilityLinkage);
    write_capability(out, SpvCapabilityKernel);
    words import = {0};
    write_add(out, &import, out->std_set = write_new_id(out));
    write_add_string(out, &import, "OpenCL.std");
    write_words(out, HEADER, SpvOpExtInstImport, import.items, import.count);
    bool is_wide = out->module->address_bits == 64;
    WRITE(out, HEADER, SpvOpMemoryModel, is_wide ? SpvAddressingModelPhysical64 : SpvAddressingModelPhysical32,
          SpvMemoryModelOpenCL);

    /* Drivers choose the names of built-in functions by this, and only 2.0 has names for everything. */
    bool is_modern = out->target->features & SPIRV_FEATURE_GENERIC_POINTERS;
    WRITE(out, NAMES, SpvOpSource, SpvSourceLanguageOpenCL_C, is_modern ? 200000 : 102000);
}

ir_buffer write_module(ir_module *module, const spirv_target *target, const write_piece *piece) {
    writer out = {.module = module, .piece = piece, .target = target, .version = SPIRV_VERSION(1, 0), .bound = 1};
    write_preamble(&out);
    for (uint32_t i = 0; piece->number == 1 && i < module->public_values.count; i++)
        write_value(&out, module->public_values.items[i]);

    ir_function **functions = piece->functions.items;
    out.present = ir_new_mark(module);
    for (uint32_t i = 0; i < piece->functions.count; i++) {
        if (functions[i]->blocks.count) functions[i]->mark = out.present;
    }
    for (uint32_t i = 0; i < piece->functions.count; i++) {
        if (functions[i]->blocks.count) write_function(&out, functions[i]);
    }
    for (uint32_t i = 0; i < piece->kernels.count; i++) {
        if (!piece->kernels.items[i]->refusal) write_kernel(&out, piece->kernels.items[i]);
    }

    ir_buffer binary = {0};
    uint32_t header[] = {SpvMagicNumber, out.version, 0, out.bound, 0};
    ir_append(&module->arena, &binary, header, sizeof header);
    for (int i = 0; i < SECTION_COUNT; i++)
        ir_append(&module->arena, &binary, out.sections[i].data, out.sections[i].size);
    return binary;
}
