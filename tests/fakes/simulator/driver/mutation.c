#include "mutation.h"

#include "context.h"
#include "list.h"
#include "settings.h"

enum { TYPE_PROPERTIES = 0x20015, TYPE_LIST, TYPE_COMMAND_ID, TYPE_COMMANDS, TYPE_ARGUMENT };
enum { MUTABLE_ARGUMENTS = 1 };

/* A command's id is its place in the list plus this, so that a program cannot get by with counting. */
enum { FIRST_ID = 1000 };

typedef struct {
    uint32_t stype;
    void *next;
    uint32_t list_flags, command_flags;
} mutation_properties;

typedef struct {
    uint32_t stype;
    const void *next;
    uint64_t id;
    uint32_t index;
    size_t size;
    const void *value;
} argument_desc;

/* Intel's driver has the extension for every GPU, but not every GPU can change arguments. */
static bool can_mutate(void) {
    return settings.is_current_driver && settings.is_discrete;
}

void mutation_describe_device(void *extension) {
    mutation_properties *properties = extension;
    if (!properties || properties->stype != TYPE_PROPERTIES) return;
    REQUIRE(settings.is_current_driver, RULE_ARGUMENT, "the driver has no mutable lists");
    properties->list_flags = 0;
    properties->command_flags = can_mutate() ? MUTABLE_ARGUMENTS : 0;
}

bool mutation_is_requested(const void *extension) {
    bool is_requested = extension && ((const mutation_desc *)extension)->stype == TYPE_LIST;
    REQUIRE(!is_requested || can_mutate(), RULE_ARGUMENT, "the device has no mutable lists");
    return is_requested;
}

ze_result_t simCommandListGetNextCommandIdExp(ze_command_list_handle_t handle, const mutation_desc *desc,
                                              uint64_t *id) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    REQUIRE(list->is_mutable, RULE_LIST_STATE, "the command list is not mutable");
    REQUIRE(desc->stype == TYPE_COMMAND_ID && desc->flags == MUTABLE_ARGUMENTS, RULE_ARGUMENT,
            "expected a request for a command with mutable arguments");
    ze_result_t result = context_admit(list->object.context, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    list->next_is_mutable = result == ZE_RESULT_SUCCESS;
    *id = FIRST_ID + list->command_count;
    return result;
}

ze_result_t simCommandListUpdateMutableCommandsExp(ze_command_list_handle_t handle, const mutation_desc *desc) {
    SIM_CALL();
    sim_list *list = object_claim(AMBI_SIM_LIST, handle);
    REQUIRE(desc->stype == TYPE_COMMANDS, RULE_ARGUMENT, "expected a chain of mutations");
    ze_result_t result = context_admit(list->object.context, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;
    object_require_idle(&list->object, RULE_LIST_STATE, "updated");
    for (const argument_desc *argument = desc->next; argument; argument = argument->next) {
        REQUIRE(argument->stype == TYPE_ARGUMENT, RULE_ARGUMENT, "only arguments can be changed");
        uint64_t place = argument->id - FIRST_ID;
        REQUIRE(place < list->command_count && list->commands[place]->is_mutable, RULE_ARGUMENT,
                "no mutable command has the id %ju", (uintmax_t)argument->id);
        launch_set_value(list->commands[place], argument->index, argument->value, argument->size);
    }
    list->is_closed = false;
    return ZE_RESULT_SUCCESS;
}
