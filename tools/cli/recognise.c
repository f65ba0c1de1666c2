#include "tools/cli/recognise.h"

#include "base/numbers.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"
#define LINE_ENDS "\r\n"
#define SEPARATORS " \t,;" LINE_ENDS

static const char *const text_extensions[] = {".csv", ".tsv", ".txt", ".json", ".xml", ".yaml", ".yml", ".md", ".cl"};

static const struct {
    const char *start, *format;
} signatures[] = {
    {"PK\3\4", "a ZIP archive, as .npz and .xlsx files are"},
    {"\x1f\x8b\x08", "a gzip file"},
    {"\x89HDF\r\n", "an HDF5 file"},
    {"\x89PNG\r\n", "a PNG image"},
    {"\x03\x02\x23\x07", "a SPIR-V module"},
};

/* Those of UTF-32, UTF-16 and UTF-8. `low` is where a unit has its lowest byte. */
typedef struct {
    const char *mark;
    size_t mark_size, unit_size, low;
} encoding;

static const encoding encodings[] = {
    {"\xff\xfe\0\0", 4, 4, 0}, {"\0\0\xfe\xff", 4, 4, 3}, {"\xff\xfe", 2, 2, 0},
    {"\xfe\xff", 2, 2, 1},     {"\xef\xbb\xbf", 3, 1, 0}, {"", 0, 1, 0},
};

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool starts_with(const byte_string *contents, const char *start, size_t size) {
    return contents->size > size && memcmp(contents->data, start, size) == 0;
}

/* One byte for each unit after the byte-order mark, or NULL at the first control character. The caller frees it. */
static char *narrow(const byte_string *contents) {
    const encoding *found = encodings;
    while (!starts_with(contents, found->mark, found->mark_size)) found++;
    size_t length = (contents->size - found->mark_size) / found->unit_size;
    char *text = allocate(length + 1);
    for (size_t i = 0; i < length; i++) {
        const unsigned char *unit = (const unsigned char *)contents->data + found->mark_size + i * found->unit_size;
        unsigned char letter = unit[found->low];
        for (size_t at = 0; at < found->unit_size; at++)
            if (at != found->low && unit[at]) letter = 0xff;
        if (letter == 0x1a && i == length - 1) break; /* DOS's end of file */
        bool is_colour_code = letter == 0x1b && i + 1 < length && unit[found->unit_size + found->low] == '[';
        if (is_colour_code) letter = ' ';
        if (letter == 0x7f || letter == '\0' || (letter < ' ' && !strchr("\t\f" LINE_ENDS, letter))) {
            free(text);
            return NULL;
        }
        text[i] = (char)letter;
    }
    return text;
}

/* As in a buffer that is filled with one value. */
static bool repeats(const char *text, size_t length, size_t period) {
    return length >= 2 * period && memcmp(text, text + period, length - period) == 0;
}

/* Numbers alone, or a line of them after a heading in any encoding. */
static bool ends_in_numbers(const char *text, size_t length) {
    const char *tail = text + length;
    while (tail > text && strchr(DIGITS "+-.eE" SEPARATORS, tail[-1])) tail--;
    if (!strpbrk(tail, DIGITS)) return false;
    return tail == text ? length > 1 && !repeats(text, length, 1) : strlen(tail) >= 4 && strpbrk(tail, LINE_ENDS);
}

static bool is_utf_8(const char *text) {
    json_t *string = json_string(text);
    json_decref(string);
    return string != NULL;
}

static bool is_prose(const char *text, size_t length, bool is_named_raw) {
    enum { LONG_ENOUGH = 16 }; /* to be printable by design and not by chance */
    size_t foreign = 0;
    for (size_t i = 0; i < length; i++) foreign += (unsigned char)text[i] >> 7;
    bool has_lines = strpbrk(text, LINE_ENDS) != NULL;
    /* Equal lines repeat too, but hardly any number has white space as its highest byte. */
    if (repeats(text, length, 1)) return false;
    if (repeats(text, length, sizeof(double)) && !strchr(SEPARATORS, text[length - 1])) return false;
    if (foreign && !(has_lines && foreign <= length / 8) && !is_utf_8(text)) return false;
    if (length < LONG_ENOUGH) return length > 2 && text[length - 1] == '\n';
    return has_lines || (!is_named_raw && strpbrk(text, SEPARATORS));
}

const char *recognise_format(const char *path, const byte_string *contents) {
    for (size_t i = 0; i < COUNT_OF(text_extensions); i++)
        if (has_extension(path, text_extensions[i])) return "text";
    if (contents->size == 0) return NULL;
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (starts_with(contents, signatures[i].start, strlen(signatures[i].start))) return signatures[i].format;

    char *text = narrow(contents);
    bool is_named_raw = has_extension(path, ".bin") || has_extension(path, ".raw");
    bool is_text = text && (ends_in_numbers(text, strlen(text)) || is_prose(text, strlen(text), is_named_raw));
    free(text);
    return is_text ? "text" : NULL;
}
