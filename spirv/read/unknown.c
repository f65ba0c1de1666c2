/* An instruction at module scope that Ambi has no grammar for. Its place tells what it is: SPIR-V puts a result first,
 * or after its type, and an annotation's target first. Only what depends on it is refused. */
#include "spirv/read/reader.h"

static definition *id_at(reader *in, cursor at, size_t place) {
    if (place >= (size_t)(at.end - at.at) || !at.at[place] || at.at[place] >= in->binary.words[3]) return NULL;
    at.at += place;
    return read_id(in, &at);
}

static bool is_type(const definition *candidate) {
    bool has_type;
    ir_opcode_has_result(read_instruction(candidate->definition).op, &has_type);
    return !has_type && !candidate->is_local;
}

void read_unknown(reader *in, cursor at) {
    read_refuse_op(in, at.op);
    /* One that the headers name has no result, and is no annotation that Ambi knows. */
    definition *subject = ir_opcode_name(at.op) ? NULL : id_at(in, at, 0);
    definition *second = id_at(in, at, 1);
    if (subject && subject->definition && is_type(subject) && second && !second->definition) subject = second;
    if (!subject) ir_fail(&in->module->arena, SPIRV_UNSUPPORTED, "the module %s", in->refusal);
    details *about = read_details(in, subject);
    about->refusal = in->refusal;
    if (!subject->definition) {
        subject->definition = at.start;
        about->is_built = true;
        about->type = ir_int_type(in->module, 8);
    }
    in->refusal = NULL;
}
