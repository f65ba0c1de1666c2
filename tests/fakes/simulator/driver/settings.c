/* Reads the settings. */
#include "settings.h"

#include "support.h"

#include <ctype.h>
#include <errno.h>

#define DRIVER_VERSION(major, minor, build) ((uint32_t)(major) << 24 | (uint32_t)(minor) << 16 | (uint32_t)(build))

/* The build number alone says how old an Intel driver is. */
enum { FIRST_RECENT_BUILD = 32149, FIRST_CURRENT_BUILD = 34303 };

sim_settings settings;

static const char *text_setting(const char *name, const char *fallback) {
    const char *text = getenv(name);
    return text && *text ? text : fallback;
}

/* Reads a number that `end` follows, and moves `text` past both. */
static bool take_number(const char **text, char end, uint64_t limit, uint64_t *number) {
    if (!isdigit((unsigned char)**text)) return false;
    char *rest;
    errno = 0;
    *number = strtoull(*text, &rest, 10);
    *text = rest + 1;
    return errno == 0 && *rest == end && *number <= limit;
}

static uint64_t number_setting(const char *name, const char *fallback, uint64_t limit) {
    const char *text = text_setting(name, fallback);
    uint64_t number;
    if (!take_number(&text, '\0', limit, &number)) give_up("%s must be a number from 0 to %ju", name, limit);
    return number;
}

static bool choice_setting(const char *name, const char *usual, const char *other) {
    const char *text = text_setting(name, usual);
    if (strcmp(text, usual) != 0 && strcmp(text, other) != 0) give_up("%s must be %s or %s", name, usual, other);
    return strcmp(text, other) == 0;
}

static uint32_t version_setting(void) {
    const char *text = text_setting("AMBI_SIM_DRIVER_VERSION", "1.3.24595");
    uint64_t major, minor, build;
    if (!take_number(&text, '.', UINT8_MAX, &major) || !take_number(&text, '.', UINT8_MAX, &minor) ||
        !take_number(&text, '\0', UINT16_MAX, &build))
        give_up("AMBI_SIM_DRIVER_VERSION must be MAJOR.MINOR.BUILD, such as 1.6.32149");
    return DRIVER_VERSION(major, minor, build);
}

static ambi_sim_failure failure_setting(uint64_t *failing_call) {
    static const char *const prefixes[] = {
        [AMBI_SIM_FAIL_OOM] = "oom:", [AMBI_SIM_FAIL_LOST] = "lost:", [AMBI_SIM_FAIL_HANG] = "hang:"};
    const char *text = text_setting("AMBI_SIM_FAIL", NULL);
    if (!text) return AMBI_SIM_FAIL_NEVER;
    for (ambi_sim_failure failure = AMBI_SIM_FAIL_OOM; failure < COUNT_OF(prefixes); failure++) {
        size_t length = strlen(prefixes[failure]);
        if (strncmp(text, prefixes[failure], length) != 0) continue;
        const char *number = text + length;
        if (take_number(&number, '\0', UINT64_MAX, failing_call) && *failing_call > 0) return failure;
    }
    give_up("AMBI_SIM_FAIL must be oom:N, lost:N or hang:N, where N counts from 1");
}

sim_settings settings_from_environment(void) {
    sim_settings read = {
        .seed = number_setting("AMBI_SIM_SEED", "1", UINT64_MAX),
        .is_discrete = !choice_setting("AMBI_SIM_PROFILE", "discrete", "integrated"),
        .driver_version = version_setting(),
        .device_id = (uint32_t)number_setting("AMBI_SIM_DEVICE_ID", "0", UINT16_MAX),
        .drops_barriers = choice_setting("AMBI_SIM_DROP_BARRIERS", "0", "1"),
        .allows_leaks = choice_setting("AMBI_SIM_LEAKS", "fail", "allow"),
        .memory_bytes = number_setting("AMBI_SIM_MEMORY_MIB", "16384", UINT32_MAX) * MIB,
        .deadlock_nanoseconds = number_setting("AMBI_SIM_DEADLOCK_MS", "30000", UINT32_MAX) * 1000000,
    };
    read.is_recent_driver = (read.driver_version & UINT16_MAX) >= FIRST_RECENT_BUILD;
    read.is_current_driver = (read.driver_version & UINT16_MAX) >= FIRST_CURRENT_BUILD;
    read.failure = failure_setting(&read.failing_call);
    return read;
}
