/* The kernels of idioms.cl that keep to their own words, and how they are launched. */
#ifndef AMBI_TESTS_UNIT_FUSION_IDIOMS_H
#define AMBI_TESTS_UNIT_FUSION_IDIOMS_H

enum { IDIOM_ITEMS = 64, IDIOM_BOUND = 48 };

static const char *const own_words[] = {
    "early_return",        "return_from_a_scope", "either_way",      "kept_in_a_bool",    "kept_in_an_int",
    "asks_a_helper",       "several_returns",     "switches",        "structs_by_value",  "results_by_address",
    "pointer_in_a_struct", "small_array",         "vector_of_ids",   "vector_arithmetic", "row_and_column",
    "high_and_low_bits",   "bytes_to_words",      "first_values",    "tests_last",        "four_each",
    "bound_in_the_loop",   "two_by_two",          "walks_a_pointer",
};

#endif
