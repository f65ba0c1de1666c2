/* The ARGs of `ambi run`, read against the kernel's signature. */
#include "tools/cli/arguments.h"

#include "tools/cli/numbers.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum { MOST_COMPONENTS = 16 };

/* What follows `prefix`, or NULL if `word` does not start with it. */
static const char *after(const char *prefix, const char *word) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static size_t parse_byte_count(const argument *parsed, const char *text) {
    size_t size = parse_size(parsed->subject, text);
    if (size == 0) fail_usage("%s: the size must be at least 1 byte", parsed->subject);
    return size;
}

/* "480,640,uint8" */
static void parse_shape(argument *parsed, const char *text) {
    npy_array *array = &parsed->array;
    char *list = format_text("%s", text), *parts[NPY_MOST_DIMENSIONS + 1];
    array->dimensions = split_at_commas(list, parts, NPY_MOST_DIMENSIONS + 1) - 1;
    if (array->dimensions > NPY_MOST_DIMENSIONS)
        fail_usage("%s: a shape has at most %d sizes", parsed->subject, NPY_MOST_DIMENSIONS);
    array->type = npy_type_named(parts[array->dimensions]);
    if (array->type.size == 0)
        fail_usage("%s: '%s' is neither a count of bytes, such as 4096, nor a shape and a type, such as 32,32,float32",
                   parsed->subject, text);
    for (size_t i = 0; i < array->dimensions; i++) array->shape[i] = parse_dimension(parsed->subject, text, parts, i);
    if (npy_count(array) > PTRDIFF_MAX / array->type.size) fail_usage("%s: %s is too large", parsed->subject, text);
    free(list);
}

/* A file's name may hold colons, so the size is what follows the last, unless that is a drive's. */
static void parse_output(argument *parsed, const char *text) {
    const char *colon = strrchr(text, ':');
    if (!colon || strpbrk(colon, "/\\"))
        fail_usage("%s: 'out:%s' lacks a size; write out:%s:BYTES", parsed->subject, text, text);
    parsed->path = format_text("%.*s", (int)(colon - text), text);
    if (strchr(colon, ','))
        parse_shape(parsed, colon + 1);
    else
        parsed->bytes.size = parse_byte_count(parsed, colon + 1);
    if (parsed->parameter->access == AMBI_ACCESS_READ)
        fail_usage("%s: the kernel only reads this buffer, so out: would fill %s with zeros. Use in:FILE, or check the "
                   "order of the arguments.",
                   parsed->subject, parsed->path);
}

static void parse_buffer(argument *parsed, const char *word) {
    const char *in = after("in:", word), *inout = after("inout:", word), *out = after("out:", word);
    parsed->is_input = in || inout;
    parsed->is_output = inout || out;
    if (out)
        parse_output(parsed, out);
    else if (in || inout)
        parsed->path = format_text("%s", in ? in : inout);
    else
        fail_usage("%s is a buffer: give in:FILE, inout:FILE or out:FILE:BYTES, not '%s'", parsed->subject, word);
    if (!*parsed->path) fail_usage("%s: '%s' names no file", parsed->subject, word);
    if (in && parsed->parameter->access == AMBI_ACCESS_WRITE)
        complain("%s: the kernel only writes this buffer, and in: keeps nothing of that; inout: or out: would",
                 parsed->subject);
}

static void parse_local(argument *parsed, const char *word) {
    const char *size = after("local:", word);
    if (!size) fail_usage("%s is local memory: give local:BYTES, not '%s'", parsed->subject, word);
    parsed->bytes.size = parse_byte_count(parsed, size);
}

static void parse_struct(argument *parsed, const char *word) {
    size_t size = parsed->parameter->size;
    const char *path = after("in:", word);
    if (!path) fail_usage("%s is a struct: give in:FILE with its %zu bytes, not '%s'", parsed->subject, size, word);
    parsed->path = format_text("%s", path);
    parsed->is_input = true;
}

static void parse_value(argument *parsed, const char *word) {
    const ambi_arg_info *parameter = parsed->parameter;
    if (strchr(word, ':')) fail_usage("%s is passed by value: give a number, not '%s'", parsed->subject, word);

    char *list = format_text("%s", word), *parts[MOST_COMPONENTS];
    size_t count = split_at_commas(list, parts, MOST_COMPONENTS);
    if (count != parameter->components || count > MOST_COMPONENTS)
        fail_usage("%s takes %u number%s, but '%s' is %zu", parsed->subject, parameter->components,
                   parameter->components == 1 ? "" : "s with commas between them", word, count);

    /* A 3-vector is as large as a 4-vector. */
    size_t component_size = parameter->size / (count == 3 ? 4 : count);
    parsed->bytes = (byte_string){allocate(parameter->size), parameter->size};
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = parse_scalar(parsed->subject, parts[i], parameter->number, component_size);
        memcpy(parsed->bytes.data + i * component_size, &bits, component_size);
    }
    free(list);
}

argument argument_parse(const ambi_arg_info *parameter, uint32_t index, const char *word) {
    argument parsed = {.parameter = parameter};
    parsed.subject =
        format_text("argument %u (%s%s%s)", index, parameter->type_name, *parameter->name ? " " : "", parameter->name);
    switch (parameter->kind) {
    case AMBI_ARG_BUFFER: parse_buffer(&parsed, word); break;
    case AMBI_ARG_LOCAL: parse_local(&parsed, word); break;
    case AMBI_ARG_STRUCT: parse_struct(&parsed, word); break;
    case AMBI_ARG_VALUE: parse_value(&parsed, word); break;
    default: fail("%s: ambi run cannot pass images or samplers; launch this kernel from a program", parsed.subject);
    }
    return parsed;
}

void argument_free(argument *parsed) {
    free(parsed->subject);
    free(parsed->path);
    free(parsed->bytes.data);
    free(parsed->header.data);
}
