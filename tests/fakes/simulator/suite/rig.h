/* A context on the simulator, reached through the real loader, and short ways to make things in it. Whatever they
 * make is destroyed after the scenario, newest first, unless destroy() came earlier.
 */
#ifndef AMBI_SIM_SUITE_RIG_H
#define AMBI_SIM_SUITE_RIG_H

#include "child.h"
#include "tests/fakes/simulator/control.h"

#include <level_zero/ze_api.h>

#include <stdlib.h>
#include <string.h>

#define OK(call) CHECK((call) == ZE_RESULT_SUCCESS)
#define FOREVER UINT64_MAX
#define NO_EVENTS NULL, 0, NULL
#define GIB ((size_t)1 << 30)

enum { QUEUE_FLAG_IN_ORDER = 2, LIST_FLAG_IN_ORDER = 8 };

/* The queue groups of the discrete profile. */
enum { COPY_GROUP = 0, COMPUTE_GROUP = 1 };

typedef struct {
    ze_driver_handle_t driver;
    ze_device_handle_t devices[2];
    ze_device_handle_t device; /* on which things are made; at first, devices[0] */
    ze_context_handle_t context;
    uint32_t group;                /* for which lists and queues are made; at first, the one that computes */
    ze_command_list_handle_t list; /* immediate */
    const ambi_sim_controls *simulator;
} test_rig;

extern test_rig rig;

void rig_set_up(void);
void rig_take_down(void);

/* Hands the rig something that the scenario created. */
void *adopt(ambi_sim_kind kind, void *handle);
void destroy(void *handle);

ze_context_handle_t make_context(void);
ze_command_list_handle_t make_immediate_list(ze_command_queue_flags_t flags);
ze_command_list_handle_t make_list(ze_command_list_flags_t flags);
ze_command_queue_handle_t make_queue(void);
ze_fence_handle_t make_fence(ze_command_queue_handle_t queue);

ze_event_pool_handle_t make_event_pool(ze_event_pool_flags_t flags, uint32_t count);
ze_event_handle_t make_event_with(ze_event_pool_flags_t flags, ze_event_scope_flags_t signal_scope);
ze_event_handle_t make_event(void); /* that the host can wait for */

void *device_memory(size_t size);
void *host_memory(size_t size);
void *shared_memory(size_t size);
ze_result_t try_device_memory(size_t size, size_t alignment, bool relaxes_limit, void **address);

ze_module_desc_t desc_of_compiled(const void *bytes, size_t size);
ze_result_t try_module(ze_module_desc_t desc, ze_module_handle_t *module);
ze_kernel_handle_t make_kernel_of(ze_module_handle_t module, const char *name); /* with groups of one, if it may */
ze_kernel_handle_t make_kernel(const char *name);

/* For a buffer, an image or a sampler. */
void set_pointer(ze_kernel_handle_t kernel, uint32_t index, const void *pointer);
void set_int(ze_kernel_handle_t kernel, uint32_t index, int value);

void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, uint32_t group_count);
void fill(ze_command_list_handle_t list, void *address, int value, size_t size, ze_event_handle_t signal);
void copy(ze_command_list_handle_t list, void *destination, const void *source, size_t size);
void barrier(ze_command_list_handle_t list);
void submit(ze_command_queue_handle_t queue, ze_command_list_handle_t list, ze_fence_handle_t fence);

/* Waits for all that an immediate list has been given. */
void finish(ze_command_list_handle_t list);

/* Reads device memory after all that rig.list has been given. */
int read_int(const void *address);

#endif
