/* Intel's compiler, in capture mode, on every module in the build tree and on damaged ones. */
#include "tests/support/tour/scene.h"

#include "small.spv.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdlib.h>

static scene the_scene;
static unsigned kernels_built;

/* Ambi may refuse a kernel that needs what this GPU lacks. What it lets through, the driver must take. */
static void create_kernels(ambi_module *module, const char *path) {
    const ambi_module_info *info;
    REQUIRE_OK(ambi_module_get_info(module, &info));
    for (uint32_t i = 0; i < info->kernel_count; i++) {
        const ambi_kernel_info *described;
        ambi_kernel *kernel;
        REQUIRE_OK(ambi_module_get_kernel(module, i, &described));
        ambi_status status = ambi_kernel_create(module, described->name, &kernel);
        if (status == AMBI_OK)
            kernels_built++;
        else if (status == AMBI_ERROR_UNSUPPORTED)
            cr_log_info("%s: %s", path, ambi_error_message());
        else
            cr_expect_fail("%s: %s", path, ambi_error_message());
        REQUIRE_OK(ambi_kernel_release(kernel));
    }
}

/* It goes by the file's name, so that a module stays with its family when others are added. */
static bool is_in_chosen_quarter(const char *name) {
    const char *quarter = getenv("AMBI_TEST_QUARTER");
    unsigned sum = 0;
    for (; *name; name++) sum += (unsigned char)*name;
    return !quarter || getenv("AMBI_TEST_LONG") || sum % 4 == strtoul(quarter, NULL, 10);
}

static int build_file(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts;
    const char *extension = strrchr(path + place->base, '.');
    if (type != FTW_F || !extension || strcmp(extension, ".spv") != 0) return 0;
    if (!is_in_chosen_quarter(path + place->base)) return 0;
    static const char *const left_out[] = {
        "/tests/stress/generator/programs/", /* not built, but left by random runs; an empty one says that a producer
                                              * gave up
                                              */
        "/tests/stress/fuzz/seeds/",         /* parts of programs, for linking */
        "/narrow.spv",                       /* written to be refused */
    };
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (strstr(path, left_out[i])) return 0;
    ambi_module *module;
    if (ambi_module_load_file(the_scene.context, path, NULL, &module) == AMBI_OK)
        create_kernels(module, path);
    else
        cr_expect_fail("%s: %s", path, ambi_error_message());
    REQUIRE_OK(ambi_module_release(module));
    return 0;
}

Test(compiler, every_kernel_in_the_build_tree_compiles) {
    REQUIRE_OK(scene_open(&the_scene));
    cr_assert_eq(nftw(AMBI_BUILD_TREE, build_file, 16, FTW_PHYS), 0);
    cr_assert_gt(kernels_built, 0);
    cr_log_info("%u kernels built", kernels_built);
    scene_close(&the_scene);
}

/* Ambi writes these kernels itself, so no file shows what they hold. */
Test(compiler, every_part_of_the_expression_language_compiles) {
    static const char *const texts[] = {
        "x = sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + atan2(x, y) + hypot(x, y) + sinh(x) + cosh(x) + "
        "tanh(x) + asinh(x) + acosh(x) + atanh(x) + exp(x) + exp2(x) + exp10(x) + expm1(x) + log(x) + log2(x) + "
        "log10(x) + log1p(x) + logb(x) + pow(x, y) + sqrt(x) + rsqrt(x) + cbrt(x) + erf(x) + erfc(x) + tgamma(x) + "
        "lgamma(x) + fabs(x) + floor(x) + ceil(x) + trunc(x) + round(x) + rint(x) + fmin(x, y) + fmax(x, y) + "
        "fdim(x, y) + fmod(x, y) + fma(x, y, y) + copysign(x, y) + remainder(x, y) + nextafter(x, y) + ldexp(x, i)",
        "i = !isnan(x) && (isinf(x) || isfinite(y) != isnormal(y)) ? signbit(x) + (char)x + (ulong)y + !i "
        ": (~i << 2 >> i & -i | i % 3 ^ i / (short)y) + (x <= y) + abs(i) + clamp(i, 1, 9) + min(i, 2) + max(x, y)",
        "x = sum(y)",
        "x = max(y)",
        "i = argmin(y)",
    };
    ambi_buffer *x, *y, *i;
    REQUIRE_OK(scene_open(&the_scene));
    REQUIRE_OK(scene_buffer(&the_scene, AMBI_MEMORY_DEVICE, 1 << 16, &x));
    REQUIRE_OK(scene_buffer(&the_scene, AMBI_MEMORY_DEVICE, 1 << 16, &y));
    REQUIRE_OK(scene_buffer(&the_scene, AMBI_MEMORY_DEVICE, 1 << 16, &i));
    for (size_t n = 0; n < COUNT_OF(texts); n++)
        REQUIRE_OK(AMBI_EVALUATE(the_scene.queue, texts[n], 1 << 16, ambi_operand_buffer("x", AMBI_TYPE_FLOAT, x),
                                 ambi_operand_buffer("y", AMBI_TYPE_FLOAT, y),
                                 ambi_operand_buffer("i", AMBI_TYPE_INT32, i)));
    scene_close(&the_scene);
}

/* Some of these are still modules, and reach the compiler. None may end the process. */
Test(damage, a_changed_word_anywhere_is_an_error_or_another_module) {
    REQUIRE_OK(scene_open(&the_scene));
    size_t count = small_spv_size / sizeof(uint32_t), refused = 0;
    uint32_t *words = scene_ramp(&the_scene, count, 0);
    for (size_t i = 0; i < count; i++) {
        ambi_module *module;
        memcpy(words, small_spv, small_spv_size);
        words[i] ^= 1u << i % 3;
        ambi_status status = ambi_module_load(the_scene.context, words, small_spv_size, NULL, &module);
        cr_expect(status == AMBI_OK || status == AMBI_ERROR_INVALID_MODULE || status == AMBI_ERROR_UNSUPPORTED ||
                      status == AMBI_ERROR_BUILD_FAILED,
                  "word %zu: %s", i, ambi_error_message());
        refused += status != AMBI_OK;
        REQUIRE_OK(ambi_module_release(module));
    }
    cr_expect_gt(refused, count / 3);
    scene_close(&the_scene);
}
