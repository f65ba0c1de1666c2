#include "tests/stress/generator/strays.h"

#include "tests/stress/generator/source.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NO_ITEM = WORK_ITEMS, TEXT_SIZE = 1024 };

static void require(ambi_status status) {
    if (status != AMBI_OK) errx(EXIT_FAILURE, "%s", ambi_error_message());
}

static void open_side(stray_side *side, uint64_t flags) {
    require(ambi_context_create(&(ambi_context_desc){sizeof(ambi_context_desc), .flags = flags}, &side->context));
    require(ambi_queue_create(side->context, NULL, &side->queue));
}

const char *strays_open(stray_rig *self) {
    open_side(&self->plain, 0);
    open_side(&self->checked, AMBI_CONTEXT_CHECK_BOUNDS);
    const ambi_device_info *device;
    require(ambi_context_get_device(self->plain.context, &device));
    return device->name;
}

void strays_load(stray_rig *self, const produced_module *module) {
    stray_side *sides[] = {&self->plain, &self->checked};
    for (size_t i = 0; i < 2; i++) {
        ambi_module_release(sides[i]->module);
        require(ambi_module_load(sides[i]->context, module->code, module->size, NULL, &sides[i]->module));
    }
}

void strays_close(stray_rig *self) {
    stray_side *sides[] = {&self->plain, &self->checked};
    for (size_t i = 0; i < 2; i++) {
        ambi_module_release(sides[i]->module);
        ambi_queue_release(sides[i]->queue);
        ambi_context_release(sides[i]->context);
    }
}

/* Only the work-item `item` makes the planted access. The message is empty unless the kernel has faulted. */
static void run(const stray_side *side, uint32_t seed, uint32_t item, unsigned char *output, char message[TEXT_SIZE]) {
    unsigned char input[INPUT_BYTES];
    char name[16];
    generate_input(seed, input);
    snprintf(name, sizeof name, "k%" PRIu32, seed);
    ambi_kernel *kernel;
    ambi_buffer *in, *out;
    require(ambi_kernel_create(side->module, name, &kernel));
    require(ambi_buffer_create(side->context, AMBI_MEMORY_DEVICE, INPUT_BYTES, &in));
    require(ambi_buffer_create(side->context, AMBI_MEMORY_DEVICE, OUTPUT_BYTES, &out));
    require(ambi_write(side->queue, in, 0, input, INPUT_BYTES));
    require(ambi_fill(side->queue, out, 0, &(uint32_t){0}, sizeof(uint32_t), OUTPUT_BYTES));
    ambi_range range = ambi_range_grouped(ambi_range_1d(WORK_ITEMS), GROUP_SIZE, 1, 1);
    require(AMBI_LAUNCH(side->queue, kernel, range, in, out, item, generate_plant(seed).distance));
    ambi_status status = ambi_queue_finish(side->queue);
    snprintf(message, TEXT_SIZE, "%s", status == AMBI_OK ? "" : ambi_error_message());
    if (status != AMBI_ERROR_KERNEL_FAULT) require(status);
    require(ambi_read(side->queue, out, 0, output, OUTPUT_BYTES));
    ambi_buffer_release(in);
    ambi_buffer_release(out);
    ambi_kernel_release(kernel);
}

const char *strays_try(const stray_rig *self, uint32_t seed) {
    static unsigned char expected[OUTPUT_BYTES], got[OUTPUT_BYTES];
    static char message[TEXT_SIZE];
    run(&self->plain, seed, NO_ITEM, expected, message);
    run(&self->checked, seed, NO_ITEM, got, message);
    if (*message) return message;
    if (memcmp(got, expected, OUTPUT_BYTES) != 0) return "checking changes its result";

    plant planted = generate_plant(seed);
    char wanted[TEXT_SIZE];
    snprintf(wanted, sizeof wanted, "kernel \"k%" PRIu32 "\" %s %u byte%s at offset %" PRId64 " of argument %u (", seed,
             planted.writes ? "wrote" : "read", planted.length, planted.length == 1 ? "" : "s", planted.offset,
             planted.argument);
    run(&self->checked, seed, planted.item, got, message);
    if (!*message) return "its stray access is not reported";
    if (strncmp(message, wanted, strlen(wanted)) != 0) return message;
    snprintf(wanted, sizeof wanted, " bytes), in work-item (%u)", planted.item);
    if (!strstr(message, wanted) || strchr(message, ';')) return message;
    return memcmp(got, expected, OUTPUT_BYTES) == 0 ? NULL : "its stray access changes its result";
}
