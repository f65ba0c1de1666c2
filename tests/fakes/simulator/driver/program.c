/* A native binary is a header, the specialisation constants and the SPIR-V. Building from SPIR-V makes one and then
 * loads it, so the two ways cannot differ. */
#include "program.h"

#include "settings.h"
#include "spirv/ir/spirv_tools.h"

#include <spirv/unified1/spirv.h>
#include <xxhash.h>

#define LARGE_OFFSETS_OPTION "-ze-opt-greater-than-4GB-buffer-required"
#define NATIVE_FORMAT "ambisim1"

enum { HEADER_WORDS = 5 };

typedef struct {
    uint64_t checksum; /* of all that follows it */
    char format[sizeof NATIVE_FORMAT - 1];
    uint32_t device_id;
    uint32_t driver_version;
    uint16_t has_large_offsets;
    uint16_t math;
    uint32_t constant_count;
    spirv_constant_value constants[];
} native_header;

static uint64_t checksum_of(const native_header *header, size_t size) {
    return XXH3_64bits(header->format, size - sizeof header->checksum);
}

static size_t spirv_offset(uint32_t constant_count) {
    return sizeof(native_header) + constant_count * sizeof(spirv_constant_value);
}

static ze_result_t fail_build(char **log, const char *message) {
    *log = checked(strdup(message));
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

/* Intel's compiler ends the process on some damaged modules, so handing one over is a breach and not an error. */
static void require_valid_spirv(const uint32_t *words, size_t size) {
    REQUIRE(size % sizeof *words == 0 && size >= HEADER_WORDS * sizeof *words && words[0] == SpvMagicNumber,
            RULE_MODULE, "the %zu bytes are not a SPIR-V module in the host's byte order", size);
    uint32_t newest = driver_spirv_version();
    REQUIRE(words[1] <= SPIRV_VERSION(ZE_MAJOR_VERSION(newest), ZE_MINOR_VERSION(newest)), RULE_MODULE,
            "the module is SPIR-V %u.%u, and the device reports %u.%u", words[1] >> 16, words[1] >> 8 & 0xFF,
            ZE_MAJOR_VERSION(newest), ZE_MINOR_VERSION(newest));

    spv_context context = checked(spvContextCreate(SPV_ENV_UNIVERSAL_1_4));
    spv_diagnostic diagnostic = NULL;
    spv_result_t verdict = spvValidateBinary(context, words, size / sizeof *words, &diagnostic);
    REQUIRE(verdict == SPV_SUCCESS, RULE_MODULE, "the SPIR-V is not valid: %s", diagnostic ? diagnostic->error : "");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
}

/* Capabilities come first in a valid module, two words each. */
static bool declares_capability(const uint32_t *words, size_t size, SpvCapability capability) {
    const uint32_t *end = words + size / sizeof *words;
    for (words += HEADER_WORDS; words < end && (*words & SpvOpCodeMask) == SpvOpCapability; words += 2) {
        if (words[1] == (uint32_t)capability) return true;
    }
    return false;
}

static bool has_option(const char *options, const char *option) {
    size_t length = strlen(option);
    for (const char *at = options; at && (at = strstr(at, option)); at += length) {
        if ((at == options || at[-1] == ' ') && (at[length] == '\0' || at[length] == ' ')) return true;
    }
    return false;
}

/* The API gives no size for a value, so it is the size of the module's constant. */
static bool bake_constant(const spirv_reflection *reflection, uint32_t id, const void *bytes,
                          spirv_constant_value *value) {
    for (uint32_t i = 0; i < reflection->constant_count; i++) {
        if (reflection->constants[i].id != id) continue;
        value->id = id;
        value->size = reflection->constants[i].size;
        memcpy(&value->bits, bytes, value->size);
        return true;
    }
    return false;
}

static ze_result_t read_module(sim_program *program, char **log) {
    const native_header *header = program->native_binary;
    size_t offset = spirv_offset(header->constant_count);
    spirv_error error;
    if (spirv_read((const char *)header + offset, program->native_size - offset, &program->module, &error) != SPIRV_OK)
        return fail_build(log, error.message);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t compile_spirv(sim_program *program, const sim_device *device, const ze_module_desc_t *desc,
                                 char **log) {
    const ze_module_constants_t *constants = desc->pConstants;
    uint32_t constant_count = constants ? constants->numConstants : 0;
    program->native_size = spirv_offset(constant_count) + desc->inputSize;
    native_header *header = program->native_binary = allocate_zeroed(program->native_size);
    memcpy(header->format, NATIVE_FORMAT, sizeof header->format);
    header->device_id = device->id;
    header->driver_version = settings.driver_version;
    header->has_large_offsets = has_option(desc->pBuildFlags, LARGE_OFFSETS_OPTION);
    header->math = (uint16_t)spirv_parse_math(desc->pBuildFlags ? desc->pBuildFlags : "");
    header->constant_count = constant_count;
    const uint32_t *words = memcpy((char *)header + spirv_offset(constant_count), desc->pInputModule, desc->inputSize);

    require_valid_spirv(words, desc->inputSize);
    if (!device->has_fp64 && declares_capability(words, desc->inputSize, SpvCapabilityFloat64))
        return fail_build(log, "error: double type is not supported on this platform");
    ze_result_t result = read_module(program, log);
    if (result != ZE_RESULT_SUCCESS) return result;
    for (uint32_t i = 0; i < constant_count; i++) {
        if (!bake_constant(spirv_reflect(program->module), constants->pConstantIds[i], constants->pConstantValues[i],
                           &header->constants[i]))
            return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE; /* with an empty log, as from Intel's driver */
    }
    header->checksum = checksum_of(header, program->native_size);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t accept_native(sim_program *program, const sim_device *device, const ze_module_desc_t *desc,
                                 char **log) {
    REQUIRE(!desc->pConstants, RULE_MODULE, "specialisation constants are given for a native binary");
    program->native_size = desc->inputSize;
    const native_header *header = program->native_binary = duplicate(desc->pInputModule, desc->inputSize);
    bool fits = desc->inputSize >= sizeof *header && header->checksum == checksum_of(header, desc->inputSize) &&
                memcmp(header->format, NATIVE_FORMAT, sizeof header->format) == 0 && header->device_id == device->id &&
                header->driver_version == settings.driver_version;
    return fits ? read_module(program, log) : ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
}

static ze_result_t load(sim_program *program, char **log) {
    const native_header *header = program->native_binary;
    program->has_large_offsets = header->has_large_offsets;
    spirv_options options = {.format = SPIRV_FORMAT_OPENCL_C,
                             .target = &opencl()->target,
                             .constants = header->constants,
                             .constant_count = header->constant_count,
                             .math = header->math,
                             .variables = true};
    spirv_error error;
    if (spirv_emit(program->module, &options, &program->output, &error) != SPIRV_OK)
        return fail_build(log, error.message);

    cl_int status;
    const spirv_variables *variables = &program->output->variables;
    if (variables->size) {
        void *bytes = spirv_copy_variables(variables);
        program->variables = clCreateBuffer(opencl()->context, CL_MEM_COPY_HOST_PTR, variables->size, bytes, &status);
        free(bytes);
        opencl_check(status, "clCreateBuffer");
    }
    program->built = opencl_build(program->output->code, program->output->build_options, log);
    return program->built ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

ze_result_t program_build(sim_program *program, const sim_device *device, const ze_module_desc_t *desc, char **log) {
    *program = (sim_program){0};
    *log = NULL;
    ze_result_t result = desc->format == ZE_MODULE_FORMAT_NATIVE ? accept_native(program, device, desc, log)
                                                                 : compile_spirv(program, device, desc, log);
    if (result == ZE_RESULT_SUCCESS) result = load(program, log);
    if (result != ZE_RESULT_SUCCESS) program_free(program);
    return result;
}

void program_free(sim_program *program) {
    if (program->variables) clReleaseMemObject(program->variables);
    if (program->built) clReleaseProgram(program->built);
    if (program->output) spirv_output_free(program->output);
    if (program->module) spirv_module_free(program->module);
    free(program->native_binary);
}
