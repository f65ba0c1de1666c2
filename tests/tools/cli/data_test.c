/* What `ambi run` makes of NumPy arrays, text and other files that are not raw numbers. */
#include "tests/tools/cli/shell.h"

#include <stdint.h>
#include <stdio.h>

TestSuite(data, .init = enter_folder, .fini = leave_folder);

#define ARRAY(type, order, shape) "{'descr': " type ", 'fortran_order': " order ", 'shape': (" shape "), }"

/* With the padding that NumPy gives a short header. */
static void write_array(const char *path, int version, const char *dictionary, const void *elements, size_t size) {
    enum { HEADER_SIZE = 128 };
    char file[HEADER_SIZE + 128] = "\x93NUMPY";
    int start = version == 1 ? 10 : 12;
    file[6] = (char)version;
    file[8] = (char)(HEADER_SIZE - start);
    snprintf(file + start, sizeof file - (size_t)start, "%-*s\n", HEADER_SIZE - start - 1, dictionary);
    memcpy(file + HEADER_SIZE, elements, size);
    write_file(path, file, HEADER_SIZE + size);
}

static void expect_array(const char *path, int version, const char *dictionary, const void *elements, size_t size) {
    write_array("expected", version, dictionary, elements, size);
    shell(0, "cmp expected %s", path);
}

Test(data, an_array_keeps_its_version_shape_and_orders) {
    /* Both hold the rows 1 2 3 and 4 5 6, the second by columns and big-endian. */
    static const char y[] = ARRAY("'>f4'", "True", "2, 3");
    write_array("x.npy", 1, ARRAY("'<f4'", "False", "2, 3"), (float[]){1, 2, 3, 4, 5, 6}, 24);
    for (int version = 1; version <= 3; version++) {
        write_array("y", version, y, "\x3f\x80\0\0\x40\x80\0\0\x40\0\0\0\x40\xa0\0\0\x40\x40\0\0\x40\xc0\0\0", 24);
        shell(0, "ambi run kernels.spv saxpy --global 6 inout:y in:x.npy 1 4");
        expect_array("y", version, y, "\x40\0\0\0\x41\0\0\0\x40\x80\0\0\x40\xa0\0\0\x40\xc0\0\0\x40\xc0\0\0", 24);
    }
}

Test(data, a_new_array_has_the_parameters_type_or_the_given_one) {
    write_array("x.npy", 1, ARRAY("'<c8'", "False", ""), (float[]){1, 2}, 8);
    shell(0, "ambi run kernels.spv saxpy --global 2 out:y.npy:8 in:x.npy 3 2");
    expect_array("y.npy", 1, ARRAY("'<f4'", "False", "2,"), (float[]){3, 6}, 8);
    shell(0, "ambi run kernels.spv groups --global 2,2 --local 1,1 out:y.npy:2,2,uint8");
    expect_array("y.npy", 1, ARRAY("'|u1'", "False", "2, 2"), (uint8_t[]){0, 1, 10, 11}, 4);
}

Test(data, rows_of_three_are_vectors_and_records_are_structs) {
    static const char rows[] = ARRAY("'<f4'", "False", "2, 3");
    write_array("v.npy", 1, rows, (float[]){1, 2, 3, 4, 5, 6}, 24);
    shell(0, "ambi run kernels.spv turn --global 2 inout:v.npy");
    expect_array("v.npy", 1, rows, (float[]){2, 3, 1, 5, 6, 4}, 24);

    write_array("p.npy", 1, ARRAY("[('small', '<i4'), ('', '|V4'), ('large', '<i8')]", "False", ""), (int64_t[]){5, 7},
                16);
    shell(0, "ambi run kernels.spv add_pair --global 1 out:r:8 in:p.npy");
    expect_file("r", &(int64_t){12}, 8);
}

Test(data, an_array_that_does_not_fit_is_refused_and_kept) {
    static const struct {
        int version;
        const char *dictionary, *message;
    } cases[] = {
        {1, ARRAY("'<f8'", "False", "1,"), "an array of float64, but the kernel takes float32"},
        {1, ARRAY("'<i4'", "False", "2,"), "an array of int32"},
        {1, ARRAY("'|O'", "False", "1,"), "Python objects"},
        {1, ARRAY("'<f4'", "False", "3,"), "cut short"},
        {1, ARRAY("'<f4'", "False", "4294967296, 4294967296"), "cut short"},
        {1, ARRAY("'<f4'", "False", "1,"), "more after its array"},
        {1, ARRAY("'<f4'", "False", "-2,"), "damaged"},
        {1, "{'descr': '<f4', 'shape': (2,)}", "damaged"},
        {4, ARRAY("'<f4'", "False", "2,"), "version"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_array("y.npy", cases[i].version, cases[i].dictionary, "12345678", 8);
        expect_refusal(1, "ambi run kernels.spv saxpy --global 1 inout:y.npy in:y.npy 1 1", cases[i].message);
        expect_array("y.npy", cases[i].version, cases[i].dictionary, "12345678", 8);
    }
    write_array("v.npy", 1, ARRAY("'<f4'", "False", "12,"), (float[12]){0}, 48);
    expect_refusal(1, "ambi run kernels.spv turn --global 1 inout:v.npy", "a last dimension of 3");
    expect_refusal(2, "ambi run kernels.spv turn --global 1 out:new.npy:20", "not a whole number");
    expect_refusal(1, "ambi run kernels.spv turn --global 1 out:new.npy:1,3,int32", "the kernel takes float32");
    write_file("raw.npy", (float[4]){0}, 16);
    expect_refusal(1, "ambi run kernels.spv turn --global 1 inout:raw.npy", "does not start as a NumPy file");
}

Test(data, text_is_neither_read_as_numbers_nor_written_over) {
    shell(0, "printf '1.5,2.5\\n' >x; cp kernels.spv module");
    expect_refusal(1, "ambi run kernels.spv saxpy --global 1 out:y:4 in:x 2 1", "x looks like text");
    expect_refusal(1, "ambi run kernels.spv groups --global 1 inout:x", "not written over");
    expect_refusal(1, "ln -s x link; ambi run kernels.spv groups --global 1 out:link:1", "not written over");
    expect_refusal(1, "ambi run kernels.spv groups --global 1 out:new.CSV:1", "new.CSV looks like text");
    expect_refusal(1, "ambi run kernels.spv groups --global 1 out:module:1", "a SPIR-V module");
    expect_file("x", "1.5,2.5\n", 8);

    outcome characters = shell(0, "ambi run kernels.spv mark --global 1 inout:- out:y:1 0 <x");
    cr_expect_str_eq(characters.out, "a.5,2.5\n");
    expect_text(characters.err, "looks like text");
    cr_expect_str_empty(shell(0, "ambi run kernels.spv mark --raw --global 1 inout:x out:y:1 0").err);
    expect_file("x", "a.5,2.5\n", 8);
}
