/* What a program has set up, or what has changed around it, before it calls Ambi. */
#include "tests/support/fixture.h"

#include "meaning.spv.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>

Test(surroundings, the_variable_that_asks_for_level_zero_keeps_opencl_unloaded) {
    setenv("ZE_ENABLE_ALT_DRIVERS", "absent.so", 1); /* the simulator would load OpenCL for its own use */
    setenv("AMBI_BACKEND", "level_zero", 1);
    REFUSED(ambi_context_create(NULL, &context), AMBI_ERROR_NO_DEVICE, "Level Zero");
    cr_assert_null(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
    setenv("AMBI_BACKEND", "", 1);
    fixture_open();
    cr_assert_not_null(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
    fixture_close();
}

static const char *version = "1.0.0";

/* The library's own calls come here too. */
const char *ambi_version(void) {
    return version;
}

static bool is_cached(void) {
    const ambi_module_info *info;
    OK(ambi_module_get_info(new_module(meaning_spv, meaning_spv_size, NULL), &info));
    return info->from_cache;
}

Test(surroundings, a_new_version_of_ambi_builds_afresh, .fini = fixture_close) {
    cr_assert_eq(system("rm -rf '" FOLDER "/cache'"), 0);
    setenv("AMBI_CACHE", "on", 1);
    setenv("AMBI_CACHE_DIR", FOLDER "/cache", 1);
    fixture_open();
    cr_expect(!is_cached());
    cr_expect(is_cached());
    version = "1.0.1";
    cr_expect(!is_cached());
}

static void use_decimal_commas(void) {
    cr_assert(setlocale(LC_NUMERIC, "comma") && strtod("0,5", NULL) == 0.5);
}

static char *translate(void) {
    char *text;
    OK(ambi_module_translate(new_module(meaning_spv, meaning_spv_size, NULL), device, &text));
    return text;
}

Test(surroundings, decimal_commas_change_no_printed_code, .init = fixture_open, .fini = fixture_close) {
    char *plain = translate();
    use_decimal_commas();
    char *with_commas = translate();
    cr_expect_str_eq(with_commas, plain);
    free(plain);
    free(with_commas);
}

Test(surroundings, decimal_commas_stay_out_of_a_trace) {
    use_decimal_commas();
    setenv("AMBI_TRACE", FOLDER "/commas.json", 1);
    fixture_open();
    ambi_buffer *value = upload(&(float){3}, sizeof(float));
    OK(AMBI_LAUNCH(queue, new_kernel(new_module(meaning_spv, meaning_spv_size, NULL), "halve"), ambi_range_1d(1),
                   value));
    cr_expect_float_eq(*(float *)download(value), 1.50125, 1e-6);
    fixture_close();

    FILE *file = fopen(FOLDER "/commas.json", "r");
    cr_assert(file);
    char line[1024], after;
    int times = 0;
    while (fgets(line, sizeof line, file)) {
        const char *time = strstr(line, "\"ts\":");
        if (!time) continue;
        cr_expect(sscanf(time, "\"ts\":%*[0-9]%c", &after) == 1 && after == '.', "%s", line);
        times++;
    }
    fclose(file);
    cr_expect_gt(times, 0);
}

static size_t count_mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    cr_assert(maps);
    size_t count = 0;
    for (int letter; (letter = fgetc(maps)) != EOF;) count += letter == '\n';
    fclose(maps);
    return count;
}

static void launch_with_events(ambi_kernel *kernel, ambi_queue *waiting, int count) {
    for (int i = 0; i < count; i++) {
        OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(1)));
        if (i % 64) continue;
        ambi_event *event;
        OK(ambi_event_record(queue, &event));
        OK(ambi_queue_wait_event(waiting, event));
        OK(ambi_event_release(event));
    }
}

/* A process may have only some 65,000, so a leak of them ends it long before memory runs out. */
Test(surroundings, a_million_launches_add_no_mappings, .init = fixture_open, .fini = fixture_close) {
    enum { SLACK = 16 }; /* for the heap's own */
    ambi_kernel *nothing = test_kernel("nothing");
    ambi_queue *waiting = new_queue(0);
    launch_with_events(nothing, waiting, 10000);
    size_t before = count_mappings();
    launch_with_events(nothing, waiting, 1000000);
    cr_expect_leq(count_mappings(), before + SLACK);
}
