/* Start-up, the profiles, handles, and the end of the process. */
#include "rig.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static ze_device_properties_t properties_of(ze_device_handle_t device, ze_structure_type_t stype) {
    ze_device_properties_t properties = {.stype = stype};
    OK(zeDeviceGetProperties(device, &properties));
    return properties;
}

static void check_profile(ze_device_property_flags_t flags, uint32_t group_count) {
    ze_device_properties_t first = properties_of(rig.devices[0], ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
    ze_device_properties_t second = properties_of(rig.devices[1], ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
    CHECK(strstr(first.name, "simulated") && strstr(second.name, "simulated"));
    CHECK(memcmp(first.uuid.id, second.uuid.id, sizeof first.uuid.id) != 0);
    CHECK(first.flags == flags);
    CHECK(first.timerResolution == 83 && second.timerResolution == 12000048);
    uint32_t count = 0;
    OK(zeDeviceGetCommandQueueGroupProperties(rig.device, &count, NULL));
    CHECK(count == group_count);
}

SCENARIO(devices, discrete_profile, DEFAULTS) {
    check_profile(0, 2);
    CHECK(rig.group == COMPUTE_GROUP);
}

SCENARIO(devices, integrated_profile, INTEGRATED) {
    check_profile(ZE_DEVICE_PROPERTY_FLAG_INTEGRATED, 1);
}

static void check_driver(uint32_t version, uint32_t count_after_asking_for_eight) {
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    OK(zeDriverGetProperties(rig.driver, &properties));
    CHECK(properties.driverVersion == version);
    uint32_t count = 8;
    ze_device_handle_t devices[8] = {0};
    OK(zeDeviceGet(rig.driver, &count, devices));
    CHECK(count == count_after_asking_for_eight);
}

SCENARIO(devices, old_driver_keeps_an_oversized_count, DEFAULTS) {
    check_driver(0x01030000 + 24595, 8);
}

SCENARIO(devices, recent_driver_lowers_an_oversized_count, RECENT_DRIVER) {
    check_driver(0x01060000 + 32149, 2);
}

/* This also shows that each run of the suite has the loader that it is meant to have. */
SCENARIO(devices, recent_driver_has_init_drivers, RECENT_DRIVER) {
    struct {
        uint32_t stype;
        const void *next;
        uint32_t flags;
    } gpus = {0x00020021, NULL, 1};
    ze_result_t (*init_drivers)(uint32_t *, ze_driver_handle_t *, void *);
    *(void **)&init_drivers = dlsym(RTLD_DEFAULT, "zeInitDrivers");
    CHECK(init_drivers || !getenv("AMBI_TEST_NEW_LOADER"));
    if (!init_drivers) return;
    uint32_t count = 0;
    OK(init_drivers(&count, NULL, &gpus));
    CHECK(count == 1);
}

SCENARIO(devices, handles_may_be_wrapped_by_the_loader, "ZE_ENABLE_LOADER_INTERCEPT=1") {
    int *memory = device_memory(4);
    fill(rig.list, memory, 7, 4, NULL);
    CHECK(read_int(memory) == 7);
}

static void do_nothing(bool wrong) {
    (void)wrong;
}

Test(devices, a_bad_setting_is_named) {
    static const char *const settings[] = {"AMBI_SIM_SEED=-1",           "AMBI_SIM_SEED=1x",     "AMBI_SIM_PROFILE=big",
                                           "AMBI_SIM_FAIL=oom:0",        "AMBI_SIM_FAIL=fire:1", "AMBI_SIM_LEAKS=1",
                                           "AMBI_SIM_DRIVER_VERSION=1.6"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        outcome result = run_child(do_nothing, false, settings[i]);
        cr_expect_eq(result.exit_status, -SIGABRT, "%s", settings[i]);
        cr_expect(memmem(result.output, strlen(result.output), settings[i], strcspn(settings[i], "=")), "%s",
                  result.output);
    }
}

TWINS(devices, structure_type, DEFAULTS, "argument: *ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES") {
    ze_device_compute_properties_t properties = {.stype = wrong ? 0 : ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    OK(zeDeviceGetComputeProperties(rig.device, &properties));
}

TWINS(devices, unknown_flag, DEFAULTS, "argument: unknown flags") {
    make_immediate_list(wrong ? 64 : 0);
}

TWINS(devices, destroyed_handle, DEFAULTS, "handle: *has been destroyed") {
    ze_event_handle_t event = make_event();
    if (wrong) destroy(event);
    make_event();
    OK(zeEventHostReset(event));
}

TWINS(devices, handle_of_another_type, DEFAULTS, "handle: expected a handle of type event") {
    OK(zeEventHostReset(wrong ? (void *)rig.list : make_event()));
}

TWINS(devices, parent_destroyed_first, DEFAULTS, "leak: the context is destroyed before its command list") {
    if (!wrong) destroy(rig.list);
    destroy(rig.context);
}

static void leave_a_context(void) {
    ze_context_handle_t context;
    OK(zeContextCreate(rig.driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
}

TWINS(devices, leak_at_exit, DEFAULTS, "leak: *context: 1") {
    leave_a_context();
    if (!wrong) rig.simulator->allow_leaks();
}

SCENARIO(devices, leak_allowed_by_setting, "AMBI_SIM_LEAKS=allow") {
    leave_a_context();
    CHECK(rig.simulator->counts().live[AMBI_SIM_CONTEXT] == 2);
}

TWINS(devices, leak_check_on_request, DEFAULTS, "leak: *context: 1, command list: 1") {
    if (!wrong) rig_take_down();
    rig.simulator->check_leaks();
}

/* The legal child exits with its parent's objects alive, which is no leak. */
TWINS(devices, use_after_fork, DEFAULTS, "fork: ") {
    pid_t child = fork();
    if (child == 0) {
        if (wrong) make_event();
        exit(EXIT_SUCCESS);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status)) raise(WTERMSIG(status));
}
