/* Every call that takes a descriptor, as a program built for an earlier or a later Ambi would make it. */
#include "tests/support/fixture.h"

#include "kernels.spv.h"

#include <stdio.h>

DEVICE_SUITE(descriptors);

/* Each makes an object from the descriptor, and releases it. */
static ambi_status try_context(const void *desc) {
    ambi_context *made;
    ambi_status status = ambi_context_create(desc, &made);
    return status ? status : ambi_context_release(made);
}

static ambi_status try_queue(const void *desc) {
    ambi_queue *made;
    ambi_status status = ambi_queue_create(context, desc, &made);
    return status ? status : ambi_queue_release(made);
}

static ambi_status try_graph(const void *desc) {
    ambi_queue *recording = new_queue(0);
    ambi_graph *made;
    OK(ambi_graph_begin(recording));
    ambi_status status = ambi_graph_end(recording, desc, &made);
    return status ? status : ambi_graph_release(made);
}

static ambi_status try_module(const void *desc) {
    ambi_module *made;
    ambi_status status = ambi_module_load(NULL, kernels_spv, kernels_spv_size, desc, &made);
    return status ? status : ambi_module_release(made);
}

static ambi_status try_image(const void *desc) {
    ambi_image *made;
    ambi_status status = ambi_image_create(context, desc, &made);
    return status ? status : ambi_image_release(made);
}

static ambi_status try_sampler(const void *desc) {
    ambi_sampler *made;
    ambi_status status = ambi_sampler_create(context, desc, &made);
    return status ? status : ambi_sampler_release(made);
}

enum { MOST_WORDS = 64 };

/* Descriptors are spelt as 64-bit words, so that these tests do not follow the headers. */
typedef struct {
    ambi_status (*attempt)(const void *desc);
    const char *name;
    uint64_t words[MOST_WORDS]; /* the size is that of version 1.0 */
    size_t fewest_words;
    bool second_word_has_flags;
} descriptor;

static const descriptor descriptors[] = {
    {try_context, "ambi_context_desc", {32}, 1, false},   {try_queue, "ambi_queue_desc", {16}, 1, true},
    {try_graph, "ambi_graph_desc", {16}, 1, true},        {try_module, "ambi_module_desc", {24}, 1, false},
    {try_image, "ambi_image_desc", {40, 4, 4}, 3, false}, {try_sampler, "ambi_sampler_desc", {16}, 1, true},
};
static const descriptor *const descriptors_end = descriptors + sizeof descriptors / sizeof *descriptors;

Test(descriptors, nothing_past_the_size_is_read) {
    for (const descriptor *each = descriptors; each < descriptors_end; each++) {
        for (size_t count = each->fewest_words; count * 8 <= each->words[0]; count++) {
            descriptor earlier = *each;
            earlier.words[0] = count * 8;
            memset(&earlier.words[count], 0xff, (MOST_WORDS - count) * 8);
            OK(each->attempt(earlier.words));
        }
    }
}

Test(descriptors, a_later_field_or_flag_is_unsupported_unless_it_is_zero) {
    for (const descriptor *each = descriptors; each < descriptors_end; each++) {
        descriptor later = *each;
        later.words[0] = sizeof later.words;
        OK(each->attempt(later.words));
        later.words[MOST_WORDS - 1] = UINT64_C(1) << 63;
        REFUSED(each->attempt(later.words), AMBI_ERROR_UNSUPPORTED, each->name);

        later = *each;
        later.words[1] = 1U << 30;
        if (each->second_word_has_flags)
            REFUSED(each->attempt(later.words), AMBI_ERROR_UNSUPPORTED, "flags 0x40000000");
    }
}

Test(descriptors, a_size_that_was_never_set_is_refused) {
    static const uint64_t sizes[] = {0, 12, UINT64_MAX - 7};
    for (const descriptor *each = descriptors; each < descriptors_end; each++)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) INVALID(each->attempt(&sizes[i]), each->name);
}

Test(descriptors, statistics_fill_exactly_the_callers_size) {
    new_buffer(AMBI_MEMORY_DEVICE, 100);
    for (size_t count = 2; count < MOST_WORDS; count++) {
        uint64_t words[MOST_WORDS];
        memset(words, 0xff, sizeof words);
        words[0] = count * 8;
        OK(ambi_memory_get_stats(context, (ambi_memory_stats *)words));
        cr_expect(words[0] == count * 8 && words[1] == 100 && words[count] == UINT64_MAX);
        cr_expect(count * 8 <= sizeof(ambi_memory_stats) || words[count - 1] == 0);
    }
}

Test(descriptors, a_later_kind_of_number_is_not_taken_for_an_integer) {
    ambi_arg later = ambi_arg_int(1, 4);
    later.number = (ambi_number_kind)1000;
    INVALID(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(1), new_buffer(AMBI_MEMORY_DEVICE, 4), later),
            "1000 is not an ambi_number_kind");
}

Test(version, is_that_of_the_headers_in_both_forms) {
    char *text;
    uint32_t number = ambi_version_number();
    cr_assert_eq(number, AMBI_VERSION_NUMBER);
    cr_assert(asprintf(&text, "%u.%u.%u", number / 1000000, number / 1000 % 1000, number % 1000) > 0);
    cr_assert_str_eq(ambi_version(), text);
    free(text);
}
