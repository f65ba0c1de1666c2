#include "tests/support/products.h"

#include <string.h>

enum { SUB_GROUPS = 2, UNTOUCHED = 0x55 };

static const size_t sizes[] = {[HALF] = 2, [BFLOAT16] = 2, [FLOAT] = 4, [INT8] = 1, [UINT8] = 1, [INT32] = 4};

/* A matrix for each sub-group: their numbers, row by row, and their bytes as the kernel has them. */
typedef struct {
    product_matrix form;
    uint32_t rows, columns, gap;
    int64_t *numbers;
    unsigned char *bytes;
} matrices;

static size_t size_of(const matrices *self) {
    return sizes[self->form.element] * SUB_GROUPS * PRODUCT_ROOM;
}

static matrices new_matrices(product_matrix form, uint32_t rows, uint32_t columns, uint32_t gap) {
    matrices made = {form, rows, columns, gap, scratch(sizeof(int64_t) * SUB_GROUPS * rows * columns), NULL};
    made.bytes = memset(scratch(size_of(&made)), UNTOUCHED, size_of(&made));
    return made;
}

static int64_t *number_at(const matrices *self, size_t group, size_t row, size_t column) {
    return &self->numbers[(group * self->rows + row) * self->columns + column];
}

/* Of a whole number that the type holds exactly. */
static uint32_t bits_of(product_element element, int64_t number) {
    float real = (float)number;
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    if (element == HALF) return number ? (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - (112 << 10)) : 0;
    return element == BFLOAT16 ? bits >> 16 : element == FLOAT ? bits : (uint32_t)number;
}

static void set(matrices *self, size_t group, size_t row, size_t column, int64_t number) {
    size_t size = sizes[self->form.element], together = self->form.layout == PACKED ? 4 / size : 1;
    size_t index = self->form.layout == BY_COLUMNS
                       ? column * (self->rows + self->gap) + row
                       : row / together * (self->columns * together + self->gap) + column * together + row % together;
    cr_assert_lt(index, PRODUCT_ROOM);
    uint32_t bits = bits_of(self->form.element, *number_at(self, group, row, column) = number);
    memcpy(self->bytes + (group * PRODUCT_ROOM + index) * size, &bits, size);
}

/* Floats are small, so that even a half holds their sums. Some sums of integers pass their limits. */
static int64_t random_number(product_element element, uint64_t *state) {
    uint64_t bits = next_random(state) >> 8;
    if (element == INT32) return bits & 1 ? INT32_MAX - (int64_t)(bits % 50000) : INT32_MIN + (int64_t)(bits % 50000);
    return element == UINT8  ? (int64_t)(bits % 256)
           : element == INT8 ? (int64_t)(bits % 256) - 128
                             : (int64_t)(bits % 9) - 4;
}

static matrices random_matrices(product_matrix form, uint32_t rows, uint32_t columns, uint32_t gap, uint64_t seed) {
    matrices made = new_matrices(form, rows, columns, gap);
    for (size_t i = 0; i < (size_t)SUB_GROUPS * rows * columns; i++)
        set(&made, i / columns / rows, i / columns % rows, i % columns, random_number(form.element, &seed));
    return made;
}

void check_product(ambi_module *module, const product *what, uint32_t gap) {
    matrices a = random_matrices(what->a, what->rows, what->depth, gap, 1);
    matrices b = random_matrices(what->b, what->depth, what->columns, gap, 2);
    matrices c = random_matrices(what->c, what->rows, what->columns, gap, 3);
    matrices d = new_matrices(what->c, what->rows, what->columns, gap);
    ambi_buffer *result = upload(d.bytes, size_of(&d));
    for (size_t i = 0; i < (size_t)SUB_GROUPS * d.rows * d.columns; i++) {
        size_t group = i / d.columns / d.rows, row = i / d.columns % d.rows, column = i % d.columns;
        int64_t sum = c.numbers[i] + (what->saturates ? 0 : (int64_t)(2 * row + column));
        for (size_t k = 0; k < what->depth; k++)
            sum += *number_at(&a, group, row, k) * *number_at(&b, group, k, column);
        if (what->saturates) sum = sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum;
        set(&d, group, row, column, sum);
    }

    size_t items = (size_t)SUB_GROUPS * what->lanes;
    OK(AMBI_LAUNCH(queue, new_kernel(module, what->kernel), ambi_range_grouped(ambi_range_1d(items), items, 1, 1),
                   result, upload(a.bytes, size_of(&a)), upload(b.bytes, size_of(&b)), upload(c.bytes, size_of(&c)),
                   gap));
    const unsigned char *got = download(result);
    size_t same = 0;
    while (same < size_of(&d) && got[same] == d.bytes[same]) same++;
    cr_expect_eq(same, size_of(&d), "%s with a gap of %u: element %zu is wrong", what->kernel, gap,
                 same / sizes[d.form.element]);
}
