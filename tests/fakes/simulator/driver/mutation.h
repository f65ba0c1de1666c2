/* Mutable command lists, which are newer than the headers. Only the values of launches can change. */
#ifndef AMBI_SIM_MUTATION_H
#define AMBI_SIM_MUTATION_H

#include "support.h"

typedef struct {
    uint32_t stype;
    const void *next;
    uint32_t flags;
} mutation_desc;

/* Each takes a structure's pNext. */
void mutation_describe_device(void *extension);
bool mutation_is_requested(const void *extension);

ze_result_t simCommandListGetNextCommandIdExp(ze_command_list_handle_t handle, const mutation_desc *desc, uint64_t *id);
ze_result_t simCommandListUpdateMutableCommandsExp(ze_command_list_handle_t handle, const mutation_desc *desc);

#endif
