/* ambi devices */
#include "tools/cli/devices.h"

#include "tools/cli/commands.h"
#include "tools/support/text.h"

#include <stdlib.h>

const char *device_type_name(ambi_device_type type) {
    switch (type) {
    case AMBI_DEVICE_DISCRETE_GPU: return "discrete GPU";
    case AMBI_DEVICE_INTEGRATED_GPU: return "integrated GPU";
    case AMBI_DEVICE_CPU: return "CPU";
    default: return "other";
    }
}

static json_t *json_size(uint64_t size) {
    return json_integer(size > INT64_MAX ? INT64_MAX : (json_int_t)size);
}

static json_t *describe_sub_group_sizes(uint32_t all) {
    json_t *sizes = json_array();
    for (; all; all &= all - 1) json_array_append_new(sizes, json_integer(all & ~(all - 1)));
    return sizes;
}

static json_t *describe_free_memory(const ambi_device_info *device) {
    uint64_t size;
    return ambi_device_get_free_memory(device, &size) == AMBI_OK ? json_size(size) : json_null();
}

static json_t *describe_matrix_shapes(const ambi_device_info *device) {
    static const char *const names[] = {
        [AMBI_MATRIX_HALF] = "half",   [AMBI_MATRIX_BFLOAT16] = "bfloat16", [AMBI_MATRIX_TF32] = "tf32",
        [AMBI_MATRIX_FLOAT] = "float", [AMBI_MATRIX_INT8] = "int8",         [AMBI_MATRIX_INT32] = "int32"};
    json_t *shapes = json_array();
    for (uint32_t i = 0; i < device->matrix_shape_count; i++) {
        const ambi_matrix_shape *shape = device->matrix_shapes[i];
        json_array_append_new(shapes,
                              json_pack("{si si si si ss ss}", "rows", (int)shape->rows, "columns", (int)shape->columns,
                                        "depth", (int)shape->depth, "sub_group_size", (int)shape->sub_group_size,
                                        "factors", names[shape->factors], "sum", names[shape->sum]));
    }
    return shapes;
}

json_t *describe_device(const ambi_device_info *device) {
    json_t *object = json_object();
    json_object_set_new(object, "index", json_integer(device->index));
    json_object_set_new(object, "id", json_text(device->id));
    json_object_set_new(object, "name", json_text(device->name));
    json_object_set_new(object, "type", json_string(device_type_name(device->type)));
    json_object_set_new(object, "backend", json_text(device->backend_name));
    json_object_set_new(object, "platform", json_text(device->platform));
    json_object_set_new(object, "vendor", json_text(device->vendor));
    json_object_set_new(object, "vendor_id", json_integer(device->vendor_id));
    json_object_set_new(object, "driver_version", json_text(device->driver_version));
    json_object_set_new(object, "same_as", json_text(device->same_as));
    json_object_set_new(object, "uuid", json_text(device->uuid));
    json_object_set_new(object, "pci_address", json_text(device->pci_address));
    json_object_set_new(object, "spirv_version", json_spirv_version(device->spirv_version));
    json_object_set_new(object, "compute_units", json_integer(device->compute_units));
    json_object_set_new(object, "max_group_size", json_integer(device->max_group_size));
    json_object_set_new(object, "sub_group_sizes", describe_sub_group_sizes(device->sub_group_sizes));
    json_object_set_new(object, "memory_size", json_size(device->memory_size));
    json_object_set_new(object, "free_memory_size", describe_free_memory(device));
    json_object_set_new(object, "max_buffer_size", json_size(device->max_buffer_size));
    json_object_set_new(object, "local_memory_size", json_size(device->local_memory_size));
    json_object_set_new(object, "shares_host_memory", json_boolean(device->shares_host_memory));
    json_object_set_new(object, "addresses", json_boolean(device->has_addresses));
    json_object_set_new(object, "shares_addresses", json_boolean(device->shares_addresses));
    json_object_set_new(object, "fp16", json_boolean(device->has_fp16));
    json_object_set_new(object, "fp64", json_boolean(device->has_fp64));
    json_object_set_new(object, "images", json_boolean(device->has_images));
    json_object_set_new(object, "matrix_shapes", describe_matrix_shapes(device));
    json_object_set_new(object, "simulated", json_boolean(device->is_simulated));
    return object;
}

ambi_status describe_devices(ambi_backend backend, json_t *array) {
    uint32_t count = 0;
    ambi_status status = ambi_device_count(backend, &count);
    for (uint32_t i = 0; status == AMBI_OK && i < count; i++) {
        const ambi_device_info *device = NULL;
        status = ambi_device_get_info(backend, i, &device);
        if (status == AMBI_OK) json_array_append_new(array, describe_device(device));
    }
    return status;
}

static void mark_selected(json_t *devices) {
    const ambi_device_info *selected = NULL;
    if (ambi_device_select(NULL, &selected) != AMBI_OK) complain("no device is selected: %s", ambi_error_message());
    size_t index;
    json_t *device;
    json_array_foreach(devices, index, device) {
        bool is_selected = selected && strcmp(selected->id, json_get_text(device, "id")) == 0;
        json_object_set_new(device, "selected", json_boolean(is_selected));
    }
}

static void print_table(const json_t *devices) {
    printf("  #  %-13s %-15s %10s  %-10s  %s\n", "Id", "Type", "Memory", "SPIR-V", "Name");
    size_t index;
    json_t *device;
    json_array_foreach(devices, index, device) {
        double gibibytes = json_number_value(json_object_get(device, "memory_size")) / (1 << 30);
        const char *spirv = json_get_text(device, "spirv_version");
        const char *same_as = json_get_text(device, "same_as");
        printf("%c%2zu  %-13s %-15s %6.1f GiB  %-10s  ", json_is_true(json_object_get(device, "selected")) ? '*' : ' ',
               index, json_get_text(device, "id"), json_get_text(device, "type"), gibibytes,
               spirv ? spirv : "translated");
        print_text(stdout, json_get_text(device, "name"));
        if (json_get_text(device, "pci_address")) printf(" at %s", json_get_text(device, "pci_address"));
        if (same_as) printf(" (the same GPU as %s)", same_as);
        putchar('\n');
    }
}

int command_devices(const command_line *line) {
    json_t *devices = json_array();
    ambi_status status = describe_devices(AMBI_BACKEND_DEFAULT, devices);
    if (status == AMBI_OK)
        mark_selected(devices);
    else
        complain("%s", ambi_error_message());

    if (line->json)
        print_json(devices);
    else if (status == AMBI_OK)
        print_table(devices);
    json_decref(devices);
    return status == AMBI_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
