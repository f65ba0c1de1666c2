#include "tests/support/fixture.h"

#include "kernels.spv.h"

ambi_context *context;
ambi_queue *queue;
const ambi_device_info *device;

typedef enum { KEPT_MEMORY, KEPT_QUEUE, KEPT_BUFFER, KEPT_MODULE, KEPT_KERNEL } kept_kind;

static struct {
    kept_kind kind;
    void *thing;
} kept[4096];
static size_t kept_count;

static void *keep(kept_kind kind, void *thing) {
    cr_assert(thing && kept_count < sizeof kept / sizeof *kept);
    kept[kept_count].kind = kind;
    return kept[kept_count++].thing = thing;
}

void expect_status(ambi_status got, ambi_status wanted, const char *text, const char *call, const char *file,
                   int line) {
    if (got == wanted && strstr(ambi_error_message(), text)) return;
    cr_assert_fail("%s:%d: %s\ngave %s: %s\nwanted %s with \"%s\"", file, line, call, ambi_status_name(got),
                   ambi_error_message(), ambi_status_name(wanted), text);
}

void fixture_open(void) {
    OK(ambi_context_create(NULL, &context));
    OK(ambi_context_get_device(context, &device));
    queue = new_queue(0);
}

void need_addresses(void) {
    if (device->has_addresses) return;
    cr_assert(getenv("AMBI_TEST_NO_ADDRESSES"), "%s has no addresses", device->name);
    cr_skip_test("the device has no addresses");
}

/* The context goes first and the rest in order of creation, since any order must do. Host memory outlives the work. */
void fixture_close(void) {
    ambi_context_release(context);
    for (size_t i = 0; i < kept_count; i++) {
        if (kept[i].kind == KEPT_QUEUE) ambi_queue_release(kept[i].thing);
        if (kept[i].kind == KEPT_BUFFER) ambi_buffer_release(kept[i].thing);
        if (kept[i].kind == KEPT_MODULE) ambi_module_release(kept[i].thing);
        if (kept[i].kind == KEPT_KERNEL) ambi_kernel_release(kept[i].thing);
    }
    for (size_t i = 0; i < kept_count; i++)
        if (kept[i].kind == KEPT_MEMORY) free(kept[i].thing);
}

void *scratch(size_t size) {
    return keep(KEPT_MEMORY, calloc(size + 1, 1));
}

ambi_queue *new_queue(uint64_t flags) {
    ambi_queue *created;
    OK(ambi_queue_create(context, &(ambi_queue_desc){sizeof(ambi_queue_desc), flags}, &created));
    return keep(KEPT_QUEUE, created);
}

ambi_buffer *new_buffer(ambi_memory_kind kind, size_t size) {
    ambi_buffer *created;
    OK(ambi_buffer_create(context, kind, size, &created));
    return keep(KEPT_BUFFER, created);
}

ambi_buffer *new_view(ambi_buffer *buffer, size_t offset, size_t size) {
    ambi_buffer *created;
    OK(ambi_buffer_view(buffer, offset, size, &created));
    return keep(KEPT_BUFFER, created);
}

ambi_buffer *upload(const void *bytes, size_t size) {
    ambi_buffer *buffer = new_buffer(AMBI_MEMORY_DEVICE, size);
    OK(ambi_write(queue, buffer, 0, bytes, size));
    return buffer;
}

static size_t size_of(const ambi_buffer *buffer) {
    size_t size = 0;
    OK(ambi_buffer_get_size(buffer, &size));
    return size;
}

void *download(ambi_buffer *buffer) {
    void *bytes = scratch(size_of(buffer));
    OK(ambi_read(queue, buffer, 0, bytes, size_of(buffer)));
    return bytes;
}

ambi_module *new_module(const void *bytes, size_t size, const ambi_module_desc *desc) {
    ambi_module *created;
    OK(ambi_module_load(context, bytes, size, desc, &created));
    return keep(KEPT_MODULE, created);
}

ambi_kernel *new_kernel(ambi_module *module, const char *name) {
    ambi_kernel *created;
    OK(ambi_kernel_create(module, name, &created));
    return keep(KEPT_KERNEL, created);
}

ambi_module *test_module(void) {
    static ambi_module *module;
    if (!module) module = new_module(kernels_spv, kernels_spv_size, NULL);
    return module;
}

ambi_kernel *test_kernel(const char *name) {
    return new_kernel(test_module(), name);
}

uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return *state >> 32;
}

void *noise(size_t size, uint64_t seed) {
    uint32_t *words = scratch(size + sizeof *words);
    for (size_t i = 0; i * sizeof *words < size; i++) words[i] = (uint32_t)next_random(&seed);
    return words;
}

void expect_bytes(const void *got, const void *wanted, size_t size) {
    if (memcmp(got, wanted, size) == 0) return;
    const unsigned char *a = got, *b = wanted;
    size_t at = 0;
    while (a[at] == b[at]) at++;
    cr_assert_fail("byte %zu of %zu is 0x%02x, not 0x%02x", at, size, a[at], b[at]);
}

void expect_all(ambi_buffer *buffer, uint32_t value) {
    const uint32_t *words = download(buffer);
    for (size_t i = 0, count = size_of(buffer) / sizeof value; i < count; i++)
        if (words[i] != value) cr_assert_fail("word %zu of %zu is %u, not %u", i, count, words[i], value);
}

void keep_busy(ambi_queue *busy) {
    ambi_buffer *ballast = new_buffer(AMBI_MEMORY_DEVICE, 32 * MIB);
    for (int i = 0; i < 4; i++) OK(ambi_fill(busy, ballast, 0, "x", 1, 32 * MIB));
}

ambi_buffer *filled(ambi_buffer *buffer, uint32_t value) {
    OK(ambi_fill(queue, buffer, 0, &value, sizeof value, size_of(buffer)));
    return buffer;
}
