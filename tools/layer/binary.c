/* Program binaries, which applications store and load again.
 *
 * An executable's binary is normally the driver's own. That will not do for compiled objects and libraries, which the
 * driver has not seen, nor where a kernel has another name, a hidden argument or provided sub-groups, nor where globals
 * have constructors, nor for a part of a context's devices. Those travel as an envelope: a header, the specialisation
 * constants, the build's options without a terminator, and the code.
 */
#include "tools/layer/bundle.h"
#include "tools/layer/variables.h"

#include <stdlib.h>
#include <string.h>

#define ENVELOPE_MAGIC "AmbiSPV"

/* The version tells what the code is. */
enum { VERSION_WITH_MODULE = 1, VERSION_WITH_BUNDLE = 2 };

typedef struct {
    char magic[sizeof ENVELOPE_MAGIC];
    uint32_t version;
    uint16_t binary_type;
    uint16_t divides_exactly;
    uint32_t constant_count;
    uint32_t options_size;
    uint64_t code_size;
} envelope_header;

static bool kernels_need_the_layer(const layer_program *program) {
    if (program->build.variables || has_setup(program)) return true;
    const spirv_reflection *reflection = spirv_reflect(program->module);
    for (uint32_t i = 0; i < reflection->kernel_count; i++) {
        const spirv_emitted_kernel *emitted = &program->build.output->kernels[i];
        if (emitted->entry && strcmp(emitted->entry, reflection->kernels[i].name) != 0) return true;
        if (emitted->sub_group_size && reflection->kernels[i].uses_sub_groups) return true;
    }
    return false;
}

static bool takes_drivers_binaries(const layer_program *program) {
    for (cl_uint i = 0; i < program->devices.count; i++)
        if (!program->build.covers[i]) return false;
    if (!program->has_every_device || !program->build.translated || kernels_need_the_layer(program)) return false;
    /* PoCL answers only for the devices of the latest build. */
    size_t size = 0;
    driver.clGetProgramInfo(program->build.translated, CL_PROGRAM_BINARY_SIZES, 0, NULL, &size);
    return size == program->devices.count * sizeof(size_t);
}

static const char *options_to_store(const layer_program *program) {
    return program->build.options ? program->build.options : program->stored_options;
}

static size_t envelope_size(const layer_program *program) {
    if (program->build.binary_type == CL_PROGRAM_BINARY_TYPE_NONE) return 0;
    return sizeof(envelope_header) + program->build.constants.count * sizeof(stored_constant) +
           strlen(options_to_store(program)) + program->code_size;
}

static void write_envelope(const layer_program *program, unsigned char *to) {
    const constant_list *constants = &program->build.constants;
    envelope_header header = {
        .magic = ENVELOPE_MAGIC,
        .version = program->is_bundle ? VERSION_WITH_BUNDLE : VERSION_WITH_MODULE,
        .binary_type = (uint16_t)program->build.binary_type,
        .divides_exactly = program->build.divides_exactly,
        .constant_count = constants->count,
        .options_size = (uint32_t)strlen(options_to_store(program)),
        .code_size = program->code_size,
    };
    to = mempcpy(to, &header, sizeof header);
    to = store_constants(to, constants);
    to = mempcpy(to, options_to_store(program), header.options_size);
    memcpy(to, program->code, program->code_size);
}

cl_int program_reply_binaries(const layer_program *program, cl_program_info name, query_reply reply) {
    if (takes_drivers_binaries(program))
        return driver.clGetProgramInfo(program->build.translated, name, reply.capacity, reply.value, reply.size);

    cl_uint device_count = program->devices.count;
    size_t reply_size = device_count * (name == CL_PROGRAM_BINARIES ? sizeof(unsigned char *) : sizeof(size_t));
    if (reply.value && reply.capacity < reply_size) return CL_INVALID_VALUE;
    if (reply.size) *reply.size = reply_size;

    for (cl_uint i = 0; reply.value && i < device_count; i++) {
        size_t size = program->build.covers[i] ? envelope_size(program) : 0;
        if (name == CL_PROGRAM_BINARY_SIZES)
            ((size_t *)reply.value)[i] = size;
        else if (size && ((unsigned char **)reply.value)[i])
            write_envelope(program, ((unsigned char **)reply.value)[i]);
    }
    return CL_SUCCESS;
}

static bool is_envelope(const unsigned char *binary, size_t size) {
    return binary && size >= sizeof(envelope_header) && memcmp(binary, ENVELOPE_MAGIC, sizeof ENVELOPE_MAGIC) == 0;
}

static bool header_fits(const envelope_header *header, size_t payload_size) {
    bool known_type = header->binary_type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                      header->binary_type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
                      header->binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    uint64_t before_code = (uint64_t)header->constant_count * sizeof(stored_constant) + header->options_size;
    bool known_version =
        header->version == VERSION_WITH_MODULE || (header->version == VERSION_WITH_BUNDLE && !header->constant_count);
    return known_version && known_type && header->divides_exactly <= 1 && before_code <= payload_size &&
           header->code_size == payload_size - before_code;
}

static cl_int read_envelope(layer_program *program, const unsigned char *binary, size_t size) {
    envelope_header header;
    memcpy(&header, binary, sizeof header);
    if (!header_fits(&header, size - sizeof header)) return CL_INVALID_BINARY;

    const char *code = (const char *)binary + size - header.code_size;
    program->stored_options = strndup(code - header.options_size, header.options_size);
    if (!program->stored_options) return CL_OUT_OF_HOST_MEMORY;

    spirv_error error;
    program->is_bundle = header.version == VERSION_WITH_BUNDLE;
    cl_int status = program_load(program, code, header.code_size, &error);
    if (status != CL_SUCCESS) {
        layer_log("clCreateProgramWithBinary: %s", error.message);
        return status == CL_OUT_OF_HOST_MEMORY ? status : CL_INVALID_BINARY;
    }
    for (size_t i = 0; i < header.constant_count; i++) {
        stored_constant constant;
        memcpy(&constant, binary + sizeof header + i * sizeof constant, sizeof constant);
        if (program_set_constant(program, constant.id, constant.size, &constant.bits) != CL_SUCCESS)
            return CL_INVALID_BINARY;
    }
    copy_constants(&program->build.constants, &program->constants);
    program->build.binary_type = header.binary_type;
    for (cl_uint i = 0; i < program->devices.count; i++) program->build.covers[i] = true;
    program->divides_exactly = program->build.divides_exactly = header.divides_exactly;
    return CL_SUCCESS;
}

/* One module serves all devices, so each one's envelope has to be the same as the first. */
static cl_int judge_entry(const size_t *sizes, const unsigned char **binaries, cl_uint index, cl_int first) {
    if (!binaries[index] || !sizes[index]) return CL_INVALID_VALUE;
    return sizes[index] == sizes[0] && memcmp(binaries[index], binaries[0], sizes[0]) == 0 ? first : CL_INVALID_BINARY;
}

static cl_program CL_API_CALL create_program_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                                         const size_t *sizes, const unsigned char **binaries,
                                                         cl_int *statuses, cl_int *status_out) {
    if (!count || !sizes || !binaries || !is_envelope(binaries[0], sizes[0]))
        return driver.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status_out);

    cl_int status;
    layer_program *program = program_create(context, (device_list){devices, count}, &status);
    if (!program) return with_status(NULL, status, status_out);

    cl_int first = read_envelope(program, binaries[0], sizes[0]);
    for (cl_uint i = 0; i < count; i++) {
        cl_int own = judge_entry(sizes, binaries, i, first);
        if (statuses) statuses[i] = own;
        if (status == CL_SUCCESS || own == CL_INVALID_VALUE) status = own;
    }
    if (status == CL_SUCCESS) return with_status(program->handle, CL_SUCCESS, status_out);
    program_release(program);
    return with_status(NULL, status, status_out);
}

void intercept_binaries(cl_icd_dispatch *table) {
    table->clCreateProgramWithBinary = create_program_with_binary;
}
