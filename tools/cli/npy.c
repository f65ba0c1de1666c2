/* A file is the magic, two bytes of version, the length of a Python dictionary, that dictionary, and the elements. */
#include "tools/cli/npy.h"

#include "tools/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = sizeof MAGIC - 1, LENGTH_AT = MAGIC_SIZE + 2, HEADER_ALIGNMENT = 64 };

static const char damaged[] = "has a damaged NumPy header";
static const char cut_short[] = "is cut short";
static const char has_objects[] = "holds Python objects, not numbers";

/* ---- Types ---- */

static const struct {
    const char *name;
    npy_type type;
} named_types[] = {
    {"bool", {'b', 1}},      {"int8", {'i', 1}},        {"int16", {'i', 2}},   {"int32", {'i', 4}},
    {"int64", {'i', 8}},     {"uint8", {'u', 1}},       {"uint16", {'u', 2}},  {"uint32", {'u', 4}},
    {"uint64", {'u', 8}},    {"float16", {'f', 2}},     {"float32", {'f', 4}}, {"float64", {'f', 8}},
    {"complex64", {'c', 8}}, {"complex128", {'c', 16}},
};
enum { NAMED_TYPE_COUNT = sizeof named_types / sizeof *named_types };

npy_type npy_type_named(const char *name) {
    for (size_t i = 0; i < NAMED_TYPE_COUNT; i++)
        if (strcmp(named_types[i].name, name) == 0) return named_types[i].type;
    return (npy_type){0};
}

char *npy_type_name(npy_type type) {
    for (size_t i = 0; i < NAMED_TYPE_COUNT; i++)
        if (named_types[i].type.kind == type.kind && named_types[i].type.size == type.size)
            return format_text("%s", named_types[i].name);
    if (type.kind == 'S' || type.kind == 'U') return format_text("strings");
    return format_text("%s of %zu bytes", type.kind == 'V' ? "records" : "elements", type.size);
}

size_t npy_count(const npy_array *array) {
    size_t count = 1;
    for (size_t i = 0; i < array->dimensions; i++)
        if (__builtin_mul_overflow(count, array->shape[i], &count)) count = SIZE_MAX;
    return count;
}

/* ---- Reading the dictionary, which ends in a NUL here. Each step moves `at` past what it takes. ---- */

static bool take(const char **at, const char *word) {
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, word, strlen(word)) != 0) return false;
    *at += strlen(word);
    return true;
}

/* Returns where its text starts, or NULL. */
static const char *take_string(const char **at) {
    if (!take(at, "'") && !take(at, "\"")) return NULL;
    const char *start = *at;
    for (char quote = start[-1]; **at != quote; ++*at) {
        if (**at == '\\') ++*at;
        if (**at == '\0') return NULL;
    }
    ++*at;
    return start;
}

static bool take_key(const char **at, const char *key) {
    const char *next = *at, *text = take_string(&next);
    bool matches = text && next == text + strlen(key) + 1 && strncmp(text, key, strlen(key)) == 0 && take(&next, ":");
    if (matches) *at = next;
    return matches;
}

static bool take_number(const char **at, size_t *number) {
    take(at, "");
    if (!isdigit((unsigned char)**at)) return false;
    char *end;
    errno = 0;
    *number = strtoull(*at, &end, 10);
    *at = end + (*end == 'L'); /* as Python 2 wrote them */
    return errno == 0;
}

static bool take_shape(const char **at, npy_array *array) {
    if (!take(at, "(")) return false;
    for (array->dimensions = 0; !take(at, ")");) {
        if (array->dimensions == NPY_MOST_DIMENSIONS || !take_number(at, &array->shape[array->dimensions++]))
            return false;
        if (!take(at, ",")) return take(at, ")");
    }
    return true;
}

/* "<f4", for example. */
static const char *read_type(const char *text, npy_array *array) {
    array->is_big_endian = *text == '>';
    if (strchr("<>|=", *text)) text++;
    array->type.kind = *text++;
    if (array->type.kind == 'O') return has_objects;
    if (!isalpha((unsigned char)array->type.kind) || !take_number(&text, &array->type.size)) return damaged;
    bool overflows = array->type.kind == 'U' && __builtin_mul_overflow(array->type.size, 4, &array->type.size);
    return overflows ? damaged : NULL;
}

static const char *take_type(const char **at, npy_array *array, unsigned depth);

/* (name, type) or (name, type, shape). A name may be (title, name). */
static const char *take_field(const char **at, size_t *record_size, unsigned depth) {
    if (!take(at, "(")) return damaged;
    bool has_title = take(at, "(");
    if (!take_string(at) || (has_title && !(take(at, ",") && take_string(at) && take(at, ")"))) || !take(at, ","))
        return damaged;
    npy_array field = {0};
    const char *problem = take_type(at, &field, depth);
    if (problem) return problem;
    if (field.is_big_endian) return "holds records with big-endian fields; save them as little-endian";
    size_t size;
    bool is_whole = (!take(at, ",") || take_shape(at, &field)) && take(at, ")") &&
                    !__builtin_mul_overflow(npy_count(&field), field.type.size, &size) &&
                    !__builtin_add_overflow(*record_size, size, record_size);
    return is_whole ? NULL : damaged;
}

static const char *take_type(const char **at, npy_array *array, unsigned depth) {
    enum { DEEPEST_RECORD = 32 };
    if (!take(at, "[")) {
        const char *text = take_string(at);
        return text ? read_type(text, array) : damaged;
    }
    if (depth == DEEPEST_RECORD) return "has records that nest more than 32 deep";
    array->type = (npy_type){'V', 0};
    while (!take(at, "]")) {
        const char *problem = take_field(at, &array->type.size, depth + 1);
        if (problem) return problem;
        take(at, ",");
    }
    return NULL;
}

static const char *read_dictionary(const char *at, npy_array *array) {
    bool has_type = false, has_order = false, has_shape = false;
    if (!take(&at, "{")) return damaged;
    while (!take(&at, "}")) {
        if (!has_type && take_key(&at, "descr")) {
            const char *problem = take_type(&at, array, 0);
            if (problem) return problem;
            has_type = true;
        } else if (!has_order && take_key(&at, "fortran_order")) {
            array->is_fortran = take(&at, "True");
            has_order = array->is_fortran || take(&at, "False");
        } else if (!has_shape && take_key(&at, "shape") && take_shape(&at, array)) {
            has_shape = true;
        } else {
            return damaged;
        }
        take(&at, ",");
    }
    return has_type && has_order && has_shape ? NULL : damaged;
}

bool npy_has_magic(const byte_string *file) {
    return file->size >= MAGIC_SIZE && memcmp(file->data, MAGIC, MAGIC_SIZE) == 0;
}

const char *npy_parse(const byte_string *file, npy_array *array, size_t *header_size) {
    if (file->size < LENGTH_AT) return cut_short;
    char version = file->data[MAGIC_SIZE];
    if (version < 1 || version > 3) return "is in a version of NumPy's format other than 1, 2 and 3";
    size_t start = LENGTH_AT + (version == 1 ? 2 : 4), length = 0, size;
    if (file->size < start) return cut_short;
    memcpy(&length, file->data + LENGTH_AT, start - LENGTH_AT);
    if (file->size - start < length) return cut_short;
    *header_size = start + length;

    *array = (npy_array){0};
    char *dictionary = memcpy(allocate(length + 1), file->data + start, length);
    const char *problem = read_dictionary(dictionary, array);
    free(dictionary);
    if (problem) return problem;
    if (__builtin_mul_overflow(npy_count(array), array->type.size, &size) || size > file->size - *header_size)
        return cut_short;
    return size < file->size - *header_size ? "has more after its array; save each array to a file of its own" : NULL;
}

/* ---- Writing it ---- */

byte_string npy_header(const npy_array *array) {
    npy_type type = array->type;
    char *dictionary = format_text("{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                                   type.size == 1 || type.kind == 'V' ? '|' : '<', type.kind, type.size);
    for (size_t i = 0; i < array->dimensions; i++) append_text(&dictionary, "%s%zu", i ? ", " : "", array->shape[i]);
    append_text(&dictionary, "%s), }", array->dimensions == 1 ? "," : "");

    size_t start = LENGTH_AT + sizeof(uint16_t);
    size_t size = ((start + strlen(dictionary)) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT;
    byte_string header = {allocate(size + 1), size};
    memcpy(header.data, MAGIC "\1", LENGTH_AT);
    memcpy(header.data + LENGTH_AT, &(uint16_t){(uint16_t)(size - start)}, sizeof(uint16_t));
    snprintf(header.data + start, size - start + 1, "%-*s\n", (int)(size - start - 1), dictionary);
    free(dictionary);
    return header;
}

/* ---- Elements ---- */

static void copy_element(const npy_array *array, const char *from, char *to) {
    size_t size = array->type.size;
    if (!array->is_big_endian || !strchr("iufcmM", array->type.kind)) {
        memcpy(to, from, size);
        return;
    }
    size_t part = array->type.kind == 'c' && size % 2 == 0 ? size / 2 : size;
    for (size_t start = 0; start < size; start += part)
        for (size_t i = 0; i < part; i++) to[start + i] = from[start + part - 1 - i];
}

static void copy_elements(const npy_array *array, size_t gap, const char *from, char *to, bool is_to_buffer) {
    size_t count = npy_count(array), size = array->type.size, dimensions = array->dimensions;
    if (size == 0 || (!array->is_big_endian && !array->is_fortran && !gap)) {
        memcpy(to, from, count * size);
        return;
    }
    size_t strides[NPY_MOST_DIMENSIONS], index[NPY_MOST_DIMENSIONS] = {0}; /* the file's, in elements */
    for (size_t i = 0, stride = 1; i < dimensions; i++) {
        size_t axis = array->is_fortran ? i : dimensions - 1 - i;
        strides[axis] = stride;
        stride *= array->shape[axis];
    }
    for (size_t done = 0, in_file = 0, in_buffer = 0; done < count; done++, in_buffer++) {
        copy_element(array, from + (is_to_buffer ? in_file : in_buffer) * size,
                     to + (is_to_buffer ? in_buffer : in_file) * size);
        for (size_t axis = dimensions; axis-- > 0;) {
            in_file += strides[axis];
            if (++index[axis] < array->shape[axis]) break;
            in_file -= index[axis] * strides[axis];
            index[axis] = 0;
            if (axis == dimensions - 1) in_buffer += gap;
        }
    }
}

void npy_unpack(const npy_array *array, size_t gap, const char *elements, char *buffer) {
    copy_elements(array, gap, elements, buffer, true);
}

void npy_pack(const npy_array *array, size_t gap, const char *buffer, char *elements) {
    copy_elements(array, gap, buffer, elements, false);
}
