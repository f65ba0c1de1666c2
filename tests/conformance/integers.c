/* The integer functions are exact for operands at the edges of each type, where drivers' libraries go wrong. */
#include "tests/support/fixture.h"

#include "integers.spv.h"

#include <inttypes.h>
#include <stdio.h>

DEVICE_SUITE(integers);

__extension__ typedef __int128 exact;
__extension__ typedef unsigned __int128 exact_bits;

typedef struct {
    const char *name;
    int bits;
    bool is_signed;
} integer_type;

static const integer_type types[] = {{"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
                                     {"int", 32, true}, {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false}};

/* A saturating conversion to each type follows these. */
static const char *const functions[] = {"abs",    "abs_diff", "add_sat", "sub_sat", "hadd", "rhadd",
                                        "mul_hi", "mad_hi",   "mad_sat", "rotate",  "clz",  "popcount"};

enum {
    TYPES = sizeof types / sizeof *types,
    FUNCTIONS = sizeof functions / sizeof *functions,
    ROWS = FUNCTIONS + TYPES,
    EDGES = 16,
    TRIPLES = EDGES * EDGES * EDGES
};

static exact largest(const integer_type *type) {
    return ((exact)1 << (type->bits - type->is_signed)) - 1;
}

static exact saturate(const integer_type *type, exact number) {
    exact most = largest(type), least = type->is_signed ? -most - 1 : 0;
    return number < least ? least : number > most ? most : number;
}

static exact wrap(const integer_type *type, exact_bits bits) {
    exact_bits modulus = (exact_bits)1 << type->bits;
    exact low = (exact)(bits % modulus);
    return low > largest(type) ? low - (exact)modulus : low;
}

static exact edge(const integer_type *type, int index) {
    exact top = (exact)1 << (type->bits - 1), root = (exact)1 << (type->bits / 2);
    const exact edges[EDGES] = {0,       1,       2,       13,   -1,       -2,    top,      top + 1,
                                top - 1, top - 2, top / 2, root, root - 1, -root, root / 2, top / 3};
    return wrap(type, (exact_bits)edges[index]);
}

static void compute(const integer_type *type, exact a, exact b, exact c, exact results[ROWS]) {
    exact_bits product = (exact_bits)a * (exact_bits)b, high = product >> type->bits;
    exact_bits bits = (exact_bits)a % ((exact_bits)1 << type->bits), turned = bits << (b & (type->bits - 1));
    bool is_huge = !type->is_signed && high > 0; /* and perhaps too large for an `exact` */
    const exact of_functions[FUNCTIONS] = {
        a < 0 ? -a : a,
        a < b ? b - a : a - b,
        saturate(type, a + b),
        saturate(type, a - b),
        (a + b) >> 1,
        (a + b + 1) >> 1,
        wrap(type, high),
        wrap(type, high + (exact_bits)c),
        is_huge ? largest(type) : saturate(type, a * b + c),
        wrap(type, turned | turned >> type->bits),
        bits ? __builtin_clzll((uint64_t)bits) - 64 + type->bits : type->bits,
        __builtin_popcountll((uint64_t)bits),
    };
    for (int row = 0; row < ROWS; row++)
        results[row] = row < FUNCTIONS ? of_functions[row] : saturate(&types[row - FUNCTIONS], a);
}

static void check(ambi_module *module, const integer_type *type, bool as_vector) {
    uint64_t(*operands)[TRIPLES] = scratch(sizeof(uint64_t[3][TRIPLES]));
    uint64_t(*wanted)[TRIPLES] = scratch(sizeof(uint64_t[ROWS][TRIPLES]));
    for (int i = 0; i < TRIPLES; i++) {
        exact triple[3] = {edge(type, i % EDGES), edge(type, i / EDGES % EDGES), edge(type, i / EDGES / EDGES)};
        exact results[ROWS];
        compute(type, triple[0], triple[1], triple[2], results);
        for (int row = 0; row < 3; row++) operands[row][i] = (uint64_t)triple[row];
        for (int row = 0; row < ROWS; row++) wanted[row][i] = (uint64_t)results[row];
    }

    char name[16];
    snprintf(name, sizeof name, "of_%s%s", type->name, as_vector ? "4" : "");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, ROWS * sizeof *wanted);
    OK(AMBI_LAUNCH(queue, new_kernel(module, name), ambi_range_1d(as_vector ? TRIPLES / 4 : TRIPLES), out,
                   upload(operands, 3 * sizeof *operands)));
    uint64_t(*got)[TRIPLES] = download(out);
    for (int row = 0; row < ROWS; row++) {
        int i = 0;
        while (i < TRIPLES - 1 && got[row][i] == wanted[row][i]) i++;
        cr_expect_eq(got[row][i], wanted[row][i],
                     "%s %s: %" PRIx64 ", not %" PRIx64 ", for %" PRIx64 ", %" PRIx64 " and %" PRIx64,
                     row < FUNCTIONS ? functions[row] : types[row - FUNCTIONS].name, name, got[row][i], wanted[row][i],
                     operands[0][i], operands[1][i], operands[2][i]);
    }
}

static void check_every_type(bool as_vector) {
    ambi_module *module = new_module(integers_spv, integers_spv_size, NULL);
    for (const integer_type *type = types; type < types + TYPES; type++) check(module, type, as_vector);
}

Test(integers, functions_of_scalars_are_exact) {
    check_every_type(false);
}

Test(integers, functions_of_vectors_are_exact) {
    check_every_type(true);
}
