/* The ARGs of `ambi run`. The first letter picks a parameter, and the rest is the word that is given for it. */
#include "tests/stress/fuzz/failure.h"
#include "tests/stress/fuzz/fuzz.h"
#include "tools/cli/arguments.h"
#include "tools/cli/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PARAMETER(its_kind, its_number, its_size, count)                                                               \
    {                                                                                                                  \
        .name = "p", .type_name = "t", .kind = AMBI_ARG_##its_kind, .number = AMBI_NUMBER_##its_number,                \
        .size = (its_size), .components = (count), .access = AMBI_ACCESS_WRITE                                         \
    }

/* From `a` on. A struct is left out, since its word is a file to read. */
static const ambi_arg_info parameters[] = {
    PARAMETER(BUFFER, FLOAT, 4, 1), PARAMETER(LOCAL, FLOAT, 4, 1),  PARAMETER(VALUE, INT, 1, 1),
    PARAMETER(VALUE, INT, 8, 1),    PARAMETER(VALUE, INT, 16, 3),   PARAMETER(VALUE, FLOAT, 2, 1),
    PARAMETER(VALUE, FLOAT, 4, 1),  PARAMETER(VALUE, FLOAT, 16, 2), PARAMETER(VALUE, INT, 32, 16),
};

static void add_seeds(void) {
    static const char *const texts[] = {"ain:a b.bin",
                                        "ainout:\xc3\xa9",
                                        "aout:c:d:0x100",
                                        "blocal:4096",
                                        "c-128",
                                        "d18446744073709551615",
                                        "e+1,0xff,-010",
                                        "f6.1e-5",
                                        "f65504",
                                        "aout:r.npy:3,0x4,float32",
                                        "g2.5f",
                                        "h-inf,0x1p-1074",
                                        "i1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,65535"};
    fuzz_seed_texts(texts, LENGTH(texts));
}

static const char *const words[] = {"in:", "out:", "local:", ":",     ",",    "-",     "+",   "0x",  "0",
                                    "9",   "f",    "e",      "e-45",  "p",    ".",     "inf", "nan", "nan(1)",
                                    " ",   "255",  "256",    "65520", "1e39", "1e400", NULL};

/* A long double holds every integer of 64 bits. */
static void check_integer(const char *text, uint64_t bits, size_t size) {
    long double wanted = strtold(text, NULL), modulus = ldexpl(1, 8 * (int)size);
    REQUIRE_THAT(wanted >= -modulus / 2 && (wanted < 0 ? wanted + modulus : wanted) == (long double)bits,
                 "%s became %llu", text, (unsigned long long)bits);
}

/* Neither neighbour is nearer. */
static void check_float(const char *text, uint64_t bits, size_t size) {
    long double wanted = strtold(text, NULL), stored = scalar_as_double(bits, size), error = fabsl(stored - wanted);
    bool is_nearest = !(fabsl(scalar_as_double(bits - 1, size) - wanted) < error) &&
                      !(fabsl(scalar_as_double(bits + 1, size) - wanted) < error);
    REQUIRE_THAT(is_nearest && fpclassify(stored) == fpclassify(wanted), "%s became %Lg", text, stored);
}

static void check_value(const argument *parsed, const char *word) {
    const ambi_arg_info *parameter = parsed->parameter;
    size_t size = parameter->size / (parameter->components == 3 ? 4 : parameter->components);
    for (size_t i = 0; i < parameter->components; i++) {
        uint64_t bits = 0;
        memcpy(&bits, parsed->bytes.data + i * size, size);
        (parameter->number == AMBI_NUMBER_INT ? check_integer : check_float)(word, bits, size);
        word = strchrnul(word, ',') + 1;
    }
}

static void check_memory(const argument *parsed, const char *word) {
    const char *start = strchr(word, ':') + 1, *end = parsed->is_input ? strchr(word, '\0') : strrchr(word, ':');
    if (!parsed->is_input && !parsed->array.type.size) check_integer(end + 1, parsed->bytes.size, sizeof(size_t));
    if (parsed->parameter->kind == AMBI_ARG_LOCAL) return;
    size_t length = (size_t)(end - start);
    REQUIRE_THAT(strlen(parsed->path) == length && memcmp(parsed->path, start, length) == 0, "%s is not the file of %s",
                 parsed->path, word);
}

static void parse(void *input) {
    const char *word = (const char *)input + 1;
    const ambi_arg_info *parameter = &parameters[(unsigned char)(word[-1] - 'a') % LENGTH(parameters)];
    argument parsed = argument_parse(parameter, 0, word);
    (parameter->kind == AMBI_ARG_VALUE ? check_value : check_memory)(&parsed, word);
    argument_free(&parsed);
}

static bool try_input(const char *text, size_t size) {
    if (size == 0) return false;
    fuzz_catch warnings;
    fuzz_hold(&warnings, &stderr);
    const char *message = catch_failure(parse, (void *)text);
    free(fuzz_release(&warnings));
    REQUIRE_THAT(!message || strstr(message, "argument 0 (t p)"), "this does not name the argument: %s", message);
    return !message;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .words = words, .quick_runs = 20000};
