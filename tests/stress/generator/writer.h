/* The state of the kernel being generated, shared by expression.c and source.c. */
#ifndef AMBI_TESTS_STRESS_GENERATOR_WRITER_H
#define AMBI_TESTS_STRESS_GENERATOR_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) ((unsigned)(sizeof(array) / sizeof(array)[0]))

/* Each signed integer comes just before its unsigned twin. */
typedef enum { CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE, ELEMENT_COUNT } element_kind;

typedef struct {
    element_kind element;
    unsigned width; /* 1 for a scalar */
} value_type;

/* Something that holds a value: a variable, a field, an array element, or what a pointer points to. */
typedef struct {
    char text[64]; /* a template, so that each use of an array gets an index of its own */
    value_type type;
    bool is_writable;
    bool has_address; /* in private memory, and aligned as its type demands */
} place;

enum { MAX_PLACES = 64 };

typedef struct {
    FILE *out;
    uint64_t random;
    value_type palette[4]; /* a kernel keeps to a few types, so that values flow between its variables */
    place places[MAX_PLACES];
    unsigned place_count;
} writer;

unsigned random_below(writer *w, unsigned limit);
bool one_in(writer *w, unsigned odds);
value_type random_type(writer *w);
value_type favoured_type(writer *w);

bool same_type(value_type a, value_type b);
bool is_float(value_type type);
unsigned element_bits(value_type type);
const char *type_name(value_type type);

/* Writes `text`, with these replaced. Expressions have no side effects and nest at most `depth` deep.
 *
 *   $T  `type`                          $e  an expression of it
 *   $U  its unsigned twin               $u  an expression of that
 *   $S  its signed twin                 $s  an expression of that
 *   $E  its element type                $l  an expression of that
 *   $B  the element's bits, less one    $k  a literal of `type`
 *   $N  a literal below $B              $i  an expression of any integer type of the same width
 *   $R  a rounding suffix               $f  likewise, floating point
 *   $C  a comparison operator           $c  a condition
 *   $W  its width                       $x  a cheap `uint`, for indices
 *   $L  the 64-bit type of its sign     $w  an expression of that
 *                                       $o  an expression of any integer type of the other sign */
void write_template(writer *w, const char *text, value_type type, unsigned depth);

#endif
