#include "tools/layer/bundle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t code_size;
    uint64_t constant_count;
} part_header;

unsigned char *store_constants(unsigned char *to, const constant_list *constants) {
    for (uint32_t i = 0; i < constants->count; i++) {
        const spirv_constant_value *value = &constants->values[i];
        stored_constant constant = {value->id, (uint32_t)value->size, value->bits};
        to = mempcpy(to, &constant, sizeof constant);
    }
    return to;
}

bool bundle_add(bundle *to, const layer_program *input) {
    const constant_list *constants = &input->build.constants;
    part_header header = {input->code_size, constants->count};
    size_t before_code = input->is_bundle ? 0 : sizeof header + constants->count * sizeof(stored_constant);
    unsigned char *bytes = realloc(to->bytes, to->size + before_code + input->code_size);
    if (!bytes) return false;
    if (!input->is_bundle) store_constants(mempcpy(bytes + to->size, &header, sizeof header), constants);
    memcpy(bytes + to->size + before_code, input->code, input->code_size);
    *to = (bundle){bytes, to->size + before_code + input->code_size};
    return true;
}

static spirv_status fail(spirv_status status, spirv_error *error) {
    snprintf(error->message, sizeof error->message,
             status == SPIRV_NO_MEMORY ? "out of memory" : "the binary is damaged");
    return status;
}

/* Moves `*at` past one module. Whatever happens, the caller frees what `input` holds. */
static spirv_status read_part(const unsigned char **at, const unsigned char *end, spirv_link_input *input,
                              spirv_error *error) {
    part_header header;
    if ((size_t)(end - *at) < sizeof header) return fail(SPIRV_INVALID, error);
    memcpy(&header, *at, sizeof header);
    *at += sizeof header;
    size_t room = (size_t)(end - *at);
    if (header.code_size > room || header.constant_count > (room - header.code_size) / sizeof(stored_constant))
        return fail(SPIRV_INVALID, error);

    spirv_constant_value *values = calloc((size_t)header.constant_count + 1, sizeof *values);
    if (!values) return fail(SPIRV_NO_MEMORY, error);
    for (size_t i = 0; i < header.constant_count; i++, *at += sizeof(stored_constant)) {
        stored_constant constant;
        memcpy(&constant, *at, sizeof constant);
        values[i] = (spirv_constant_value){constant.id, constant.size, constant.bits};
    }
    spirv_module *module;
    spirv_status status = spirv_read(*at, (size_t)header.code_size, &module, error);
    *at += header.code_size;
    *input = (spirv_link_input){module, .constants = values, .constant_count = (uint32_t)header.constant_count};
    return status;
}

spirv_status bundle_link(const void *bytes, size_t size, spirv_module **linked, spirv_error *error) {
    const unsigned char *at = bytes, *end = at + size;
    spirv_link_input *inputs = NULL;
    size_t count = 0;
    spirv_status status;
    do {
        spirv_link_input *longer = realloc(inputs, (count + 1) * sizeof *inputs);
        if (!longer) {
            status = fail(SPIRV_NO_MEMORY, error);
            break;
        }
        inputs = longer;
        inputs[count] = (spirv_link_input){0};
        status = read_part(&at, end, &inputs[count++], error);
    } while (status == SPIRV_OK && at < end);

    if (status == SPIRV_OK) status = spirv_link(inputs, count, linked, error);
    for (size_t i = 0; i < count; i++) {
        spirv_module_free((spirv_module *)inputs[i].module);
        free((void *)inputs[i].constants);
    }
    free(inputs);
    return status;
}
