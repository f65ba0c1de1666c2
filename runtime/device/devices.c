#include "runtime/device/devices.h"

#include "base/log.h"
#include "base/os.h"
#include "base/settings.h"
#include "base/text.h"
#include "runtime/api/process.h"
#include "runtime/api/require.h"
#include "spirv/drivers/compilers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const backend *backend; /* NULL if the build leaves it out */
    const char *title;
    backend_device *devices;
    uint32_t count;
    bool asked;
    char absence[512];
} source;

static os_mutex lock = OS_MUTEX_INITIALIZER; /* guards the two tables below */

static source sources[] = {
#if AMBI_WITH_LEVEL_ZERO
    [AMBI_BACKEND_LEVEL_ZERO] = {.backend = &level_zero_backend, .title = "Level Zero"},
#else
    [AMBI_BACKEND_LEVEL_ZERO] = {.title = "Level Zero"},
#endif
#if AMBI_WITH_OPENCL
    [AMBI_BACKEND_OPENCL] = {.backend = &opencl_backend, .title = "OpenCL"},
#else
    [AMBI_BACKEND_OPENCL] = {.title = "OpenCL"},
#endif
};

/* One list for each choice of backend, because a device's index depends on the list. */
static device_list lists[COUNT_OF(sources)];

static ambi_status ask(source *from) {
    if (from->asked) return AMBI_OK;
    process_watch_forks();
    ambi_status status = from->backend ? from->backend->list_devices(&from->devices, &from->count)
                                       : fail(AMBI_ERROR_NO_DEVICE, "this build of Ambi leaves it out");
    if (status != AMBI_OK) from->count = 0;
    if (status == AMBI_ERROR_OUT_OF_HOST_MEMORY) return status;
    from->asked = true;
    if (status != AMBI_OK) {
        snprintf(from->absence, sizeof from->absence, "%s", ambi_error_message());
        log_line(LOG_DEBUG, "%s: %s", from->title, from->absence);
    }
    return AMBI_OK;
}

/* Each of these two gives the text that it writes, or NULL if the driver has not told. */
static const char *spell_uuid(device *self) {
    static const uint8_t unknown[sizeof self->facts->uuid];
    char *end = self->uuid;
    for (size_t i = 0; i < sizeof unknown; i++)
        end += snprintf(end, sizeof "-00", "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", self->facts->uuid[i]);
    return memcmp(self->facts->uuid, unknown, sizeof unknown) != 0 ? self->uuid : NULL;
}

static const char *spell_pci_address(device *self) {
    backend_pci_address pci = self->facts->pci;
    snprintf(self->pci_address, sizeof self->pci_address, "%04x:%02x:%02x.%x", pci.domain, pci.bus, pci.device,
             pci.function);
    return pci.is_known ? self->pci_address : NULL;
}

static bool are_known_and_equal(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

/* The id of the same GPU under an earlier backend, or NULL. The UUID tells tiles apart, so it goes first. But Intel's
 * driver 22.43 can give each API another one. */
static const char *find_same_gpu(const device *all, const device *self) {
    const char *by_address = NULL;
    for (const device *other = all; other < self; other++) {
        if (other->backend == self->backend) continue;
        if (are_known_and_equal(other->info.uuid, self->info.uuid)) return other->id;
        if (!by_address && other->info.vendor_id == self->info.vendor_id &&
            are_known_and_equal(other->info.pci_address, self->info.pci_address))
            by_address = other->id;
    }
    return by_address;
}

static ambi_matrix_element matrix_element(spirv_element element) {
    switch (element.kind) {
    case SPIRV_FLOAT: return element.size == 2 ? AMBI_MATRIX_HALF : AMBI_MATRIX_FLOAT;
    case SPIRV_BFLOAT: return AMBI_MATRIX_BFLOAT16;
    case SPIRV_TF32: return AMBI_MATRIX_TF32;
    default: return element.size == 1 ? AMBI_MATRIX_INT8 : AMBI_MATRIX_INT32;
    }
}

static void list_matrix_shapes(device *self) {
    spirv_matrix_shape fast;
    uint32_t count = 0;
    for (; count < MAX_MATRIX_SHAPES && spirv_fast_matrix_shape(&self->facts->target, count, &fast); count++) {
        self->matrix_shapes[count] = (ambi_matrix_shape){fast.rows,
                                                         fast.columns,
                                                         fast.depth,
                                                         fast.sub_group_size,
                                                         matrix_element(fast.factors),
                                                         matrix_element(fast.sum)};
        self->listed_shapes[count] = &self->matrix_shapes[count];
    }
    self->info.matrix_shapes = self->listed_shapes;
    self->info.matrix_shape_count = count;
}

static void describe(device *all, uint32_t index, const source *from, uint32_t index_in_source) {
    device *self = &all[index];
    const backend_device *facts = &from->devices[index_in_source];
    self->backend = from->backend;
    self->facts = facts;
    snprintf(self->id, sizeof self->id, "%s:%u", from->backend->name, index_in_source);
    self->info = (ambi_device_info){
        .id = self->id,
        .name = facts->name,
        .vendor = facts->vendor,
        .platform = facts->platform,
        .driver_version = facts->driver_version,
        .backend_name = from->backend->name,
        .index = index,
        .backend = from->backend->id,
        .type = facts->type,
        .vendor_id = facts->vendor_id,
        .compute_units = facts->compute_units,
        .max_group_size = facts->target.max_group_size,
        .spirv_version = facts->target.spirv_version,
        .memory_size = facts->memory_size,
        .max_buffer_size = facts->max_allocation,
        .local_memory_size = facts->local_memory_size,
        .shares_host_memory = facts->shares_host_memory,
        .has_fp16 = facts->target.features & SPIRV_FEATURE_FP16,
        .has_fp64 = facts->target.features & SPIRV_FEATURE_FP64,
        .has_images = facts->target.features & SPIRV_FEATURE_IMAGES,
        .is_simulated = text_contains(facts->name, "simulat"), /* Oclgrind calls itself a simulator too */
        .has_addresses = from->backend->address || facts->addressing != ADDRESSING_NONE,
        .shares_addresses = from->backend->address ? facts->shares_host_memory : facts->addressing == ADDRESSING_SVM,
        .sub_group_sizes = facts->sub_group_sizes,
        .uuid = spell_uuid(self),
        .pci_address = spell_pci_address(self),
    };
    list_matrix_shapes(self);
    self->info.same_as = find_same_gpu(all, self);
}

static ambi_status build_list(ambi_backend choice) {
    size_t first = choice == AMBI_BACKEND_AUTO ? AMBI_BACKEND_LEVEL_ZERO : choice;
    size_t last = choice == AMBI_BACKEND_AUTO ? COUNT_OF(sources) - 1 : choice;
    uint32_t count = 0;
    for (size_t i = first; i <= last; i++) {
        TRY(ask(&sources[i]));
        count += sources[i].count;
    }
    device *all = calloc(count + 1, sizeof *all);
    if (!all) return fail_host_memory();
    uint32_t index = 0;
    for (size_t i = first; i <= last; i++)
        for (uint32_t j = 0; j < sources[i].count; j++) describe(all, index++, &sources[i], j);
    lists[choice] = (device_list){all, count, first == last ? sources[first].title : "Level Zero or OpenCL"};
    return AMBI_OK;
}

/* A tool such as Oclgrind sees only its own device, and would find nothing wrong with a program that used another. */
static ambi_status follow_tool(ambi_backend *choice) {
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const backend *each = sources[i].backend;
        const char *tool = each && each->find_tool ? each->find_tool() : NULL;
        if (!tool) continue;
        if (*choice != AMBI_BACKEND_AUTO && *choice != each->id)
            return fail(AMBI_ERROR_NO_DEVICE,
                        "%s was asked for, but the program runs under %s, whose device is only "
                        "in %s; set AMBI_BACKEND=%s",
                        sources[*choice].title, tool, sources[i].title, each->name);
        *choice = each->id;
    }
    return AMBI_OK;
}

static ambi_status resolve_choice(ambi_backend *choice) {
    static const setting_word words[] = {
        {"auto", AMBI_BACKEND_AUTO},     {"level_zero", AMBI_BACKEND_LEVEL_ZERO},
        {"opencl", AMBI_BACKEND_OPENCL}, {"level-zero", AMBI_BACKEND_LEVEL_ZERO},
        {"l0", AMBI_BACKEND_LEVEL_ZERO}, {"ze", AMBI_BACKEND_LEVEL_ZERO},
        {"cl", AMBI_BACKEND_OPENCL},     {NULL, 0},
    };
    int value = (int)*choice;
    if (value == AMBI_BACKEND_DEFAULT) TRY(setting_read("AMBI_BACKEND", words, &value));
    if (value < AMBI_BACKEND_AUTO || value >= (int)COUNT_OF(sources))
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%d is not an ambi_backend", value);
    *choice = (ambi_backend)value;
    return follow_tool(choice);
}

void devices_explain_absences(void) {
    os_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (*sources[i].absence) error_append("\n  %s: %s", sources[i].title, sources[i].absence);
    os_unlock(&lock);
}

ambi_status devices_list(ambi_backend choice, device_list *list) {
    TRY(process_check());
    TRY(log_configure());
    TRY(resolve_choice(&choice));
    os_lock(&lock);
    ambi_status status = lists[choice].devices ? AMBI_OK : build_list(choice);
    *list = lists[choice];
    os_unlock(&lock);
    if (status != AMBI_OK || list->count > 0) return status;

    error_set("there is no %s device", list->title);
    devices_explain_absences();
    if (choice != AMBI_BACKEND_AUTO)
        error_append("\nOnly %s was asked; AMBI_BACKEND=auto tries both backends.", list->title);
    error_append("\nRun `ambi doctor` to find out more.");
    return AMBI_ERROR_NO_DEVICE;
}

ambi_status devices_find(const ambi_device_info *info, const device **found) {
    device_list list;
    TRY(devices_list(info->backend, &list));
    for (*found = list.devices; info->id && *found < list.devices + list.count; ++*found)
        if (strcmp((*found)->id, info->id) == 0) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "the ambi_device_info does not describe a device that Ambi has listed");
}

ambi_status ambi_device_count(ambi_backend choice, uint32_t *count) {
    REQUIRE(count);
    *count = 0;
    device_list list;
    TRY(devices_list(choice, &list));
    *count = list.count;
    return AMBI_OK;
}

ambi_status ambi_device_get_info(ambi_backend choice, uint32_t index, const ambi_device_info **info) {
    REQUIRE_RESULT(info);
    device_list list;
    TRY(devices_list(choice, &list));
    if (index >= list.count)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "there is no device %u; the last is %u", index, list.count - 1);
    *info = &list.devices[index].info;
    return AMBI_OK;
}

ambi_status ambi_device_get_free_memory(const ambi_device_info *info, uint64_t *size) {
    REQUIRE(size);
    *size = 0;
    REQUIRE(info);
    const device *found;
    TRY(devices_find(info, &found));
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every listed device has its facts */
    if (!found->facts->tells_free_memory)
        return fail(AMBI_ERROR_UNSUPPORTED, "the driver of %s does not tell how much memory is free", found->info.name);
    return found->backend->free_memory(found->facts, size);
}
