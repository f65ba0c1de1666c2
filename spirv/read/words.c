/* The one checked way into a binary's words. */
#include "spirv/read/reader.h"

#include <string.h>

void read_fail(const reader *in, const cursor *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *problem = ir_format_list(&in->module->arena, format, arguments);
    va_end(arguments);
    const char *name = ir_opcode_name(*at->start & SpvOpCodeMask);
    ir_fail(&in->module->arena, SPIRV_INVALID, "the module is damaged: Op%s at byte %zu %s", name ? name : "Unknown",
            (size_t)(at->start - in->binary.words) * 4, problem);
}

void read_refuse(reader *in, const char *format, ...) {
    if (in->refusal) return;
    va_list arguments;
    va_start(arguments, format);
    in->refusal = ir_format_list(&in->module->arena, format, arguments);
    va_end(arguments);
}

void read_refuse_op(reader *in, ir_op op) {
    const char *name = ir_opcode_name(op);
    if (!name)
        read_refuse(in, "uses an unknown instruction (opcode %u)", op);
    else if (strstr(name, "Pipe") || op == SpvOpTypeReserveId)
        read_refuse(in, "uses pipes (Op%s), which Ambi does not support", name);
    else if (strstr(name, "Matrix") || strstr(name, "2DBlock"))
        read_refuse(in, "uses instructions for matrices (Op%s), which Ambi does not support", name);
    else if (op == SpvOpTypeQueue || op == SpvOpTypeDeviceEvent ||
             (op >= SpvOpEnqueueMarker && op <= SpvOpBuildNDRange))
        read_refuse(in, "uses device-side enqueue (Op%s), which Ambi does not support", name);
    else
        read_refuse(in, "uses the instruction Op%s, which Ambi does not support", name);
}

cursor read_instruction(const uint32_t *words) {
    return (cursor){words, words + 1, words + (*words >> SpvWordCountShift), *words & SpvOpCodeMask};
}

bool read_has_more(const cursor *at) {
    return at->at < at->end;
}

uint32_t read_word(const reader *in, cursor *at) {
    if (!read_has_more(at)) read_fail(in, at, "lacks an operand");
    return *at->at++;
}

uint64_t read_number(const reader *in, cursor *at, uint32_t bits) {
    uint64_t number = read_word(in, at);
    if (bits > 32) number |= (uint64_t)read_word(in, at) << 32;
    return number & ir_mask(bits);
}

const char *read_string(const reader *in, cursor *at) {
    char *text = IR_NEW(&in->module->arena, char, 4 * (size_t)(at->end - at->at));
    for (char *letter = text;;) {
        uint32_t word = read_word(in, at);
        for (int shift = 0; shift < 32; shift += 8) {
            if (!(*letter++ = (char)(word >> shift))) return text;
        }
    }
}

definition *read_id(reader *in, cursor *at) {
    uint32_t id = read_word(in, at), bound = in->binary.words[3];
    if (!id || id >= bound) read_fail(in, at, "names id %u, outside the bound of %u", id, bound);
    if (!in->definitions[id]) {
        in->definitions[id] = IR_NEW(&in->module->arena, definition, 1);
        in->definitions[id]->about = &in->blank;
    }
    return in->definitions[id];
}

details *read_details(reader *in, definition *of) {
    if (of->about == &in->blank) of->about = IR_NEW(&in->module->arena, details, 1);
    return of->about;
}
