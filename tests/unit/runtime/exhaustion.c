/* Running out of memory on a CPU device, whose driver would end the process. */
#include "tests/unit/runtime/support.h"

#include <sys/resource.h>
#include <unistd.h>

enum { MOST = 200 };

static void allow_only(size_t more) {
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(pages, sizeof pages, file));
    fclose(file);
    struct rlimit limit;
    cr_assert_eq(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = strtoul(pages, NULL, 10) * (unsigned)getpagesize() + more;
    cr_assert_eq(setrlimit(RLIMIT_AS, &limit), 0);
}

static void exhaust_with_buffers(ambi_memory_kind kind) {
    ambi_buffer *buffers[MOST];
    size_t count = 0;
    ambi_status status;
    while ((status = ambi_buffer_create(context, kind, 16 * MIB, &buffers[count])) == AMBI_OK) {
        OK(ambi_fill(queue, buffers[count], 0, "x", 1, 64));
        cr_assert_lt(++count, MOST);
    }
    REFUSED(status, AMBI_ERROR_OUT_OF_DEVICE_MEMORY, "cannot allocate");
    cr_assert_gt(count, 0);

    char first[2], second[2]; /* gathering rows needs staging memory */
    OK(ambi_read_rows(queue, buffers[0], (ambi_layout){0}, (void *[]){first, second}, (ambi_extent){2, 2, 1}));
    expect_bytes(second, "xx", 2);
    while (count > 0) OK(ambi_buffer_release(buffers[--count]));
}

static void exhaust_with_images(void) {
    ambi_image_desc desc = {sizeof desc, .width = 1024, .height = 1024};
    ambi_image *images[MOST];
    float pixel[4] = {0};
    size_t count = 0;
    ambi_status status;
    while ((status = ambi_image_create(context, &desc, &images[count])) == AMBI_OK) {
        OK(ambi_image_write(queue, images[count], &(ambi_image_region){.extent = {1, 1, 1}}, pixel, sizeof pixel));
        cr_assert_lt(++count, MOST);
    }
    REFUSED(status, AMBI_ERROR_OUT_OF_DEVICE_MEMORY, "cannot allocate an image");
    cr_assert_gt(count, 0);
    while (count > 0) OK(ambi_image_release(images[--count]));
}

static void exhaust_and_go_on(void) {
    for (ambi_memory_kind kind = AMBI_MEMORY_DEVICE; kind <= AMBI_MEMORY_SHARED; kind++) exhaust_with_buffers(kind);
    exhaust_with_images();
    expect_all(filled(new_buffer(AMBI_MEMORY_DEVICE, MIB), 4), 4);
    fixture_close();
}

Test(exhaustion, of_the_address_space) {
    fixture_open();
    allow_only(1024 * MIB);
    exhaust_and_go_on();
}

Test(exhaustion, of_the_memory_that_the_device_reports) {
    setenv("POCL_MEMORY_LIMIT", "1", 1); /* in GiB */
    fixture_open();
    exhaust_and_go_on();
}
