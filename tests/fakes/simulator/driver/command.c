/* Records what a command uses. */
#include "command.h"

#include "device.h"

void command_use(sim_command *command, sim_object *object) {
    object_require_usable(object, command->context, command->device);
    command->uses = grow(command->uses, command->use_count, sizeof *command->uses);
    command->uses[command->use_count++] = object_retain(object);
}

sim_event *command_use_event(sim_command *command, ze_event_handle_t handle) {
    sim_event *event = object_find(AMBI_SIM_EVENT, handle);
    command_use(command, &event->object);
    REQUIRE(event->device_mask & device_bit(command->device), RULE_OWNERSHIP,
            "the event's pool was created for another device");
    return event;
}

bool command_use_memory(sim_command *command, const void *address, size_t size, bool writes) {
    REQUIRE(address, RULE_ARGUMENT, "a null address");
    sim_allocation *allocation = memory_find(address, size);
    bool host_can_read = !allocation || allocation->type != ZE_MEMORY_TYPE_DEVICE;
    bool is_pageable = !allocation;
    if (allocation) command_use(command, &allocation->object);

    command->writes_for_host |= writes && host_can_read;
    *(writes ? &command->writes_pageable : &command->reads_pageable) |= is_pageable;
    return is_pageable;
}

sim_command *command_create(sim_context *context, const sim_device *device, sim_dependencies dependencies) {
    REQUIRE(dependencies.wait_count == 0 || dependencies.waits, RULE_ARGUMENT, "a count of events without a list");
    sim_command *command = allocate_zeroed(sizeof *command);
    *command = (sim_command){
        .appended_in = call_name(), .context = context, .device = device, .references = 1, .has_duration = true};
    if (dependencies.signal) command->signals = command_use_event(command, dependencies.signal);
    if (dependencies.wait_count > 0) command->waits = allocate_zeroed(dependencies.wait_count * sizeof *command->waits);
    for (uint32_t i = 0; i < dependencies.wait_count; i++) {
        command->waits[command->wait_count++] = command_use_event(command, dependencies.waits[i]);
        REQUIRE(command->waits[i] != command->signals, RULE_DEADLOCK, "a command waits for the event that it signals");
    }
    return command;
}

void command_release(sim_command *command) {
    if (--command->references > 0) return;
    for (size_t i = 0; i < command->use_count; i++) object_release(command->uses[i]);
    free(command->uses);
    free(command->waits);
    free(command->operands);
    free(command);
}

void command_execute(const sim_command *command) {
    if (!command->execute) return;
    pages_begin_command();
    for (size_t i = 0; i < command->use_count; i++) {
        if (command->uses[i]->kind == AMBI_SIM_ALLOCATION) pages_expose((sim_allocation *)command->uses[i]);
    }
    command->execute(command);
}
