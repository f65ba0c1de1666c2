/* Chooses a device from a descriptor or AMBI_DEVICE. */
#include "base/os.h"
#include "base/text.h"
#include "runtime/api/descriptor.h"
#include "runtime/api/require.h"
#include "runtime/device/devices.h"

#include <stdlib.h>
#include <string.h>

typedef bool device_test(const ambi_device_info *info, const char *selector);

static bool is_any(const ambi_device_info *info, const char *selector) {
    (void)info, (void)selector;
    return true;
}

static bool is_of_type(const ambi_device_info *info, const char *selector) {
    if (text_equals(selector, "cpu")) return info->type == AMBI_DEVICE_CPU;
    return info->type == AMBI_DEVICE_DISCRETE_GPU || info->type == AMBI_DEVICE_INTEGRATED_GPU;
}

static bool has_index(const ambi_device_info *info, const char *selector) {
    return info->index == strtoull(selector, NULL, 10);
}

static bool is_named(const ambi_device_info *info, const char *selector) {
    return text_equals(info->id, selector) || text_contains(info->name, selector);
}

static bool is_on_platform(const ambi_device_info *info, const char *selector) {
    return text_contains(info->platform, selector) || text_contains(info->vendor, selector);
}

/* The first of the most preferred type. Level Zero's devices come first, so they win over their OpenCL twins. */
static const ambi_device_info *find_best(device_list list, device_test *test, const char *selector) {
    const ambi_device_info *best = NULL;
    for (uint32_t i = 0; i < list.count; i++) {
        const ambi_device_info *info = &list.devices[i].info;
        if (test(info, selector) && (!best || info->type < best->type)) best = info;
    }
    return best;
}

static bool is_number(const char *text) {
    return *text && text[strspn(text, "0123456789")] == '\0';
}

static ambi_status read_local_rank(uint64_t *rank) {
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID",          "LOCAL_RANK",      "SLURM_LOCALID",
    };
    *rank = 0; /* a program that no launcher started */
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *text = os_variable(variables[i]);
        if (!text) continue;
        if (!is_number(text))
            return fail(AMBI_ERROR_INVALID_ARGUMENT, "%s is \"%s\", which is not a rank", variables[i], text);
        *rank = strtoull(text, NULL, 10);
        break;
    }
    return AMBI_OK;
}

static bool is_peer(const ambi_device_info *info, const ambi_device_info *best) {
    return info == best || (info->type == best->type && !info->same_as);
}

/* Deals the devices of the most preferred type out to the ranks in turn, each GPU once. */
static ambi_status select_by_rank(device_list list, const ambi_device_info **chosen) {
    uint64_t rank;
    TRY(read_local_rank(&rank));
    const ambi_device_info *best = find_best(list, is_any, NULL);
    uint64_t peers = 1;
    for (uint32_t i = best->index + 1; i < list.count; i++) peers += is_peer(&list.devices[i].info, best);
    rank %= peers;
    uint32_t index = best->index;
    while (rank > 0) rank -= is_peer(&list.devices[++index].info, best);
    *chosen = &list.devices[index].info;
    return AMBI_OK;
}

static ambi_status fail_to_match(ambi_backend choice, const char *origin, const char *selector) {
    device_list list;
    TRY(devices_list(choice, &list));
    error_set("%s is \"%s\", which matches no %s device. There are:", origin, selector, list.title);
    for (uint32_t i = 0; i < list.count; i++)
        error_append("\n  %u  %s  %s", i, list.devices[i].info.id, list.devices[i].info.name);
    devices_explain_absences();
    return AMBI_ERROR_NO_DEVICE;
}

static const ambi_device_info *find_selected(device_list list, const char *selector) {
    if (text_equals(selector, "auto")) return find_best(list, is_any, NULL);
    if (text_equals(selector, "gpu") || text_equals(selector, "cpu")) return find_best(list, is_of_type, selector);

    /* A short number is an index and nothing else; "4090" is part of a name. */
    if (is_number(selector) && strlen(selector) <= 2) return find_best(list, has_index, selector);
    const ambi_device_info *named = find_best(list, is_named, selector);
    return named ? named : find_best(list, is_on_platform, selector);
}

ambi_status ambi_device_select(const ambi_context_desc *desc, const ambi_device_info **info) {
    REQUIRE_RESULT(info);
    ambi_context_desc wanted;
    TRY(DESCRIPTOR_READ(ambi_context_desc, &wanted, desc));
    device_list list;
    TRY(devices_list(wanted.backend, &list));

    bool described = wanted.device && *wanted.device;
    const char *selector = described ? wanted.device : os_variable("AMBI_DEVICE");
    if (!selector) selector = "auto";
    if (text_equals(selector, "local-rank")) return select_by_rank(list, info);
    *info = find_selected(list, selector);
    return *info ? AMBI_OK
                 : fail_to_match(wanted.backend, described ? "the descriptor's device" : "AMBI_DEVICE", selector);
}
