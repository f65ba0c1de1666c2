/* Allocations: who may touch them, and for how long. */
#include "rig.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define POISON ((int)0xDBDBDBDB)
#define MIB ((size_t)1 << 20)

static int touch(const void *address) {
    return *(const volatile int *)address;
}

SCENARIO(memory, new_memory_is_poisoned, DEFAULTS) {
    CHECK(touch(host_memory(4)) == POISON && touch(shared_memory(4)) == POISON);
    char *large = device_memory(9 * MIB);
    CHECK(read_int(large) == POISON && read_int(large + 9 * MIB - 4) == POISON);
}

TWINS(memory, host_reads_device_memory, DEFAULTS, "host-access: ") {
    int *memory = wrong ? device_memory(4) : shared_memory(4);
    fill(rig.list, memory, 7, 4, NULL);
    finish(rig.list);
    CHECK(touch(memory) == 7);
}

TWINS(memory, host_reads_integrated_device_memory, INTEGRATED, "host-access: ") {
    touch(wrong ? device_memory(4) : host_memory(4));
}

TWINS(memory, host_reads_freed_memory, DEFAULTS, "lifetime: the host touched freed memory") {
    int *memory = host_memory(4);
    if (wrong) destroy(memory);
    host_memory(4);
    touch(memory);
}

TWINS(memory, host_reads_past_the_end, DEFAULTS, "bounds: the host touched byte 256 of 256") {
    touch((char *)host_memory(256) + (wrong ? 256 : 252));
}

static void touch_unrelated_page(bool wrong) {
    (void)wrong;
    touch(mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

Test(memory, other_faults_stay_faults) {
    signal(SIGSEGV, SIG_DFL); /* and not a sanitizer's handler */
    outcome result = run_child(touch_unrelated_page, true, DEFAULTS);
    cr_expect(result.exit_status != 0 && !strstr(result.output, "breach"), "%s", result.output);
}

TWINS(memory, freed_in_flight, DEFAULTS, "lifetime: the allocation from zeMemAllocDevice is freed") {
    int *memory = device_memory(4);
    fill(rig.list, memory, 7, 4, NULL);
    if (!wrong) finish(rig.list);
    destroy(memory);
}

/* The fill has run, as the value shows, but no event has told the host so. */
TWINS(memory, freed_after_finishing_by_luck, DEFAULTS, "lifetime: the allocation * is freed") {
    int *memory = host_memory(4);
    fill(rig.list, memory, 7, 4, NULL);
    CHECK(zeEventHostSynchronize(make_event(), 1) == ZE_RESULT_NOT_READY);
    CHECK(touch(memory) == 7);
    if (!wrong) finish(rig.list);
    destroy(memory);
}

TWINS(memory, freed_twice, DEFAULTS, "lifetime: *has been freed") {
    int *memory = device_memory(4);
    destroy(memory);
    if (wrong) zeMemFree(rig.context, memory);
}

TWINS(memory, freed_by_an_interior_pointer, DEFAULTS, "argument: *not the start of an allocation") {
    int *memory = device_memory(8);
    if (wrong) zeMemFree(rig.context, memory + 1);
    destroy(memory);
}

TWINS(memory, used_on_another_device, DEFAULTS, "ownership: *another device") {
    rig.device = rig.devices[1];
    fill(rig.list, wrong ? device_memory(4) : host_memory(4), 7, 4, NULL);
    finish(rig.list);
}

TWINS(memory, host_memory_copied_in_another_context, DEFAULTS, "ownership: *another context") {
    int *foreign = host_memory(4);
    rig.context = make_context();
    rig.list = make_immediate_list(0);
    copy(rig.list, device_memory(4), wrong ? foreign : host_memory(4), 4);
    finish(rig.list);
}

TWINS(memory, used_in_another_context, DEFAULTS, "ownership: *another context") {
    int *foreign = device_memory(4);
    rig.context = make_context();
    rig.list = make_immediate_list(0);
    CHECK(read_int(wrong ? foreign : device_memory(4)) == POISON);
}

SCENARIO(memory, a_system_call_fails_on_migrated_shared_memory, DEFAULTS) {
    int *memory = shared_memory(4), ends[2];
    CHECK(pipe(ends) == 0);
    fill(rig.list, memory, 7, 4, NULL);
    finish(rig.list);
    CHECK(write(ends[1], memory, 4) == -1 && errno == EFAULT);
    CHECK(touch(memory) == 7);
    CHECK(write(ends[1], memory, 4) == 4);
}

static uintptr_t address_aligned_to(size_t alignment) {
    void *address;
    OK(try_device_memory(4, alignment, false, &address));
    return (uintptr_t)address;
}

SCENARIO(memory, the_old_driver_ignores_large_alignments, DEFAULTS) {
    CHECK(address_aligned_to(0) % 256 == 128);
    CHECK(address_aligned_to(65536) % 65536 == 0);
    CHECK(address_aligned_to(2 * MIB) % (2 * MIB) != 0);
}

SCENARIO(memory, a_recent_driver_honours_large_alignments, RECENT_DRIVER) {
    CHECK(address_aligned_to(2 * MIB) % (2 * MIB) == 0);
}

SCENARIO(memory, over_4_gib_needs_the_relaxed_limit_and_costs_little, DEFAULTS) {
    void *memory;
    CHECK(try_device_memory(5 * GIB, 0, false, &memory) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    OK(try_device_memory(5 * GIB, 0, true, &memory));
    char *boundary = (char *)memory + 4 * GIB;
    rig.group = COPY_GROUP;
    rig.list = make_immediate_list(0);
    fill(rig.list, boundary - 4, 7, 8, NULL);
    CHECK(read_int(boundary - 4) == 7 && read_int(boundary) == 7 && read_int(boundary + 4) == POISON);
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0 && (size_t)usage.ru_maxrss * 1024 < GIB);
}

SCENARIO(memory, a_device_can_be_full, "AMBI_SIM_MEMORY_MIB=8") {
    void *first = device_memory(6 * MIB), *second;
    CHECK(try_device_memory(3 * MIB, 0, false, &second) == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    destroy(first);
    device_memory(3 * MIB);
    CHECK(rig.simulator->counts().allocated_bytes == 3 * MIB);
}

SCENARIO(memory, an_address_can_be_looked_up, DEFAULTS) {
    char *memory = shared_memory(100);
    ze_memory_allocation_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t device;
    OK(zeMemGetAllocProperties(rig.context, memory + 99, &properties, &device));
    CHECK(properties.type == ZE_MEMORY_TYPE_SHARED && device == rig.device);
    OK(zeMemGetAllocProperties(rig.context, memory + 100, &properties, NULL));
    CHECK(properties.type == ZE_MEMORY_TYPE_UNKNOWN);
    void *base;
    size_t size;
    OK(zeMemGetAddressRange(rig.context, memory + 50, &base, &size));
    CHECK(base == memory && size == 100);
}
