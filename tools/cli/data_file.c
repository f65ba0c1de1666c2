#include "tools/cli/data_file.h"

#include "tools/cli/recognise.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>

/* Enough for a NumPy header, and to tell what a file is. */
enum { START_SIZE = 1 << 20 };

/* ---- Arrays and parameters ---- */

static size_t last_dimension(const npy_array *array) {
    return array->dimensions ? array->shape[array->dimensions - 1] : 1;
}

static size_t component_size(const ambi_arg_info *parameter) {
    return parameter->size / (parameter->components == 3 ? 4 : parameter->components);
}

/* Of one of the numbers in an element. */
static size_t number_size(npy_type type) {
    return type.kind == 'c' ? type.size / 2 : type.kind == 'S' ? 1 : type.size;
}

/* A 3-vector is as large as a 4-vector, so rows of three are padded. */
static size_t row_gap(const argument *given) {
    const npy_array *array = &given->array;
    return given->parameter->components == 3 && array->type.kind != 'V' && last_dimension(array) == 3;
}

static size_t buffer_size(const argument *given) {
    size_t count = npy_count(&given->array);
    return (count + row_gap(given) * count / 3) * given->array.type.size;
}

static bool suits(const npy_array *array, const ambi_arg_info *parameter) {
    npy_type type = array->type;
    if (parameter->number == AMBI_NUMBER_NONE) /* a struct is a record, a row or so many bytes */
        return type.size == parameter->size || last_dimension(array) * type.size == parameter->size ||
               (type.kind == 'u' && type.size == 1) || parameter->size == 0;
    if (type.kind == 'V') return parameter->components > 1 && type.size == parameter->size;
    size_t size = component_size(parameter);
    return strchr(parameter->number == AMBI_NUMBER_FLOAT ? "fc" : "iubSmM", type.kind) && number_size(type) == size &&
           type.size % size == 0;
}

/* SPIR-V does not tell whether an integer has a sign. */
static npy_type type_of(const ambi_arg_info *parameter) {
    if (parameter->number == AMBI_NUMBER_NONE) return (npy_type){'V', parameter->size ? parameter->size : 1};
    return (npy_type){parameter->number == AMBI_NUMBER_FLOAT ? 'f' : 'i', component_size(parameter)};
}

static void check_array(const argument *given) {
    const ambi_arg_info *parameter = given->parameter;
    const npy_array *array = &given->array;
    if (!suits(array, parameter) && parameter->number == AMBI_NUMBER_NONE)
        fail("%s: %s is an array of %s, but the kernel takes structs of %zu bytes. Give records or rows of that size; "
             "a dtype with align=True has C's padding.",
             given->subject, given->path, npy_type_name(array->type), parameter->size);
    if (!suits(array, parameter))
        fail("%s: %s is an array of %s, but the kernel takes %s. Convert it with NumPy's astype().", given->subject,
             given->path, npy_type_name(array->type), npy_type_name(type_of(parameter)));
    bool has_rows = last_dimension(array) == 3 || last_dimension(array) == 4;
    if (parameter->components == 3 && array->type.kind != 'V' && (!has_rows || array->type.size * 4 != parameter->size))
        fail("%s: %s needs a last dimension of 3, or of 4 with the padding, to hold 3-vectors", given->subject,
             given->path);
    if (parameter->size && buffer_size(given) % parameter->size != 0)
        fail("%s: the %zu bytes of %s are not a whole number of the parameter's elements, which have %zu",
             given->subject, buffer_size(given), given->path, parameter->size);
}

/* ---- Reading ---- */

static void check_overwriting(const argument *result, const byte_string *start) {
    const char *format = npy_has_magic(start) ? NULL : recognise_format(result->path, start);
    if (format)
        fail("%s: %s looks like %s, so raw bytes are not written over it. Use a .npy or .bin file, or give --raw if "
             "that is what you want.",
             result->subject, result->path, format);
}

/* A kernel may well work on the characters of a text. */
static void check_is_raw(const argument *input) {
    if (has_extension(input->path, ".npy"))
        fail("%s: %s does not start as a NumPy file does. Save it with numpy.save(), or give --raw to pass its bytes.",
             input->subject, input->path);
    const char *format = recognise_format(input->path, &input->bytes);
    if (format && input->parameter->bits == 8)
        complain("%s: %s looks like %s, and the kernel gets its bytes as they are. --raw says that this is meant.",
                 input->subject, input->path, format);
    else if (format)
        fail("%s: %s looks like %s, not raw numbers. Save the numbers with numpy.save() or tofile(), or give --raw to "
             "pass its bytes.",
             input->subject, input->path, format);
}

static void decode_array(argument *input) {
    byte_string file = input->bytes;
    size_t header_size;
    const char *problem = npy_parse(&file, &input->array, &header_size);
    if (problem) fail("%s: %s %s", input->subject, input->path, problem);
    check_array(input);
    input->bytes = (byte_string){allocate(buffer_size(input) + 1), buffer_size(input)};
    npy_unpack(&input->array, row_gap(input), file.data + header_size, input->bytes.data);
    input->header = (byte_string){allocated(realloc(file.data, header_size + 1)), header_size};
    input->header.data[header_size] = '\0';
}

bool data_file_read(argument *input, size_t limit, bool replaces) {
    int error = read_file(input->path, limit < SIZE_MAX - START_SIZE ? limit + START_SIZE : limit, &input->bytes);
    if (error == EFBIG) return false;
    if (error) fail("%s: cannot read %s: %s", input->subject, input->path, strerror(error));
    if (!input->is_raw && input->bytes.size > 0) {
        if (replaces) check_overwriting(input, &input->bytes);
        if (npy_has_magic(&input->bytes))
            decode_array(input);
        else
            check_is_raw(input);
    }
    return input->bytes.size <= limit;
}

/* ---- Writing ---- */

/* So many bytes make a list of the parameter's elements, in which a vector is a row. */
static npy_array array_of_bytes(const argument *result) {
    const ambi_arg_info *parameter = result->parameter;
    npy_type type = type_of(parameter);
    size_t size = parameter->size ? parameter->size : 1;
    if (result->bytes.size % size != 0)
        fail_usage("%s: the %zu bytes of %s are not a whole number of the parameter's elements, which have %zu",
                   result->subject, result->bytes.size, result->path, size);
    return (npy_array){.type = type,
                       .dimensions = parameter->components > 1 ? 2 : 1,
                       .shape = {result->bytes.size / size, parameter->components}};
}

void data_file_plan(argument *result, const output_file *output) {
    if (result->array.type.size) {
        check_array(result);
        result->bytes.size = buffer_size(result);
    }
    if (result->is_raw) return;
    byte_string start = {0};
    int error = output->target ? read_file_start(output->target, START_SIZE, &start) : 0;
    if (error && error != ENOENT)
        fail("%s: cannot read %s to see what would be lost: %s", result->subject, result->path, strerror(error));
    if (output->target) check_overwriting(result, &start);
    bool is_array = has_extension(result->path, ".npy") || npy_has_magic(&start);
    free(start.data);
    if (!is_array) return;
    if (result->array.type.size == 0) result->array = array_of_bytes(result);
    result->header = npy_header(&result->array);
}

void data_file_encode(argument *result) {
    if (result->header.size == 0) return;
    size_t size = result->header.size + npy_count(&result->array) * result->array.type.size;
    char *file = allocate(size + 1);
    npy_pack(&result->array, row_gap(result), result->bytes.data,
             mempcpy(file, result->header.data, result->header.size));
    free(result->bytes.data);
    result->bytes = (byte_string){file, size};
}
