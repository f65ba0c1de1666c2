/* Command lists. */
#ifndef AMBI_SIM_LIST_H
#define AMBI_SIM_LIST_H

#include "stream.h"

typedef struct {
    sim_object object;
    const sim_engine *engine;
    bool is_in_order;
    bool is_immediate;
    sim_stream stream; /* if immediate */
    uint64_t patterns; /* likewise: those of its fills that it keeps */
    uint64_t appends;  /* likewise */
    bool is_closed;    /* if not, with the commands */
    bool is_mutable, next_is_mutable;
    sim_command **commands;
    size_t command_count;
} sim_list;

/* An append call claims its list, makes a command, fills that in and appends it, which takes it over. */
sim_list *list_claim_open(ze_command_list_handle_t handle);
sim_command *list_make_command(const sim_list *list, sim_dependencies dependencies);
sim_command *list_make_transfer(const sim_list *list, sim_dependencies dependencies); /* a copy or a fill */
ze_result_t list_append(sim_list *list, sim_command *command);

/* Submits the commands of a regular list. */
void list_submit(ze_command_list_handle_t handle, sim_stream *stream);

void launch_set_value(sim_command *command, uint32_t index, const void *value, size_t size);

/* The append calls of the other files. */
void transfer_fill_table(ze_command_list_dditable_t *table);
void image_copy_fill_table(ze_command_list_dditable_t *table);
void launch_fill_table(ze_command_list_dditable_t *table);

#endif
