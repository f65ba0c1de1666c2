/* Checks kernels that multiply matrices, whatever wrote them. Such a kernel takes (d, a, b, c, uint gap), and runs as
 * one group of two sub-groups, whose matrices lie PRODUCT_ROOM elements apart. Each line in memory is followed by `gap`
 * elements. It stores a * b + c in d, and adds 2 * row + column unless it saturates. */
#ifndef AMBI_TESTS_SUPPORT_PRODUCTS_H
#define AMBI_TESTS_SUPPORT_PRODUCTS_H

#include "tests/support/fixture.h"

enum { PRODUCT_ROOM = 2048 };

typedef enum { HALF, BFLOAT16, FLOAT, INT8, UINT8, INT32 } product_element;
typedef enum { BY_ROWS, BY_COLUMNS, PACKED } product_layout;

typedef struct {
    product_element element;
    product_layout layout;
} product_matrix;

typedef struct {
    const char *kernel;
    uint32_t rows, columns, depth, lanes;
    product_matrix a, b, c; /* d is as c is */
    bool saturates;
} product;

void check_product(ambi_module *module, const product *what, uint32_t gap);

#endif
