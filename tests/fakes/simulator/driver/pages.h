/* The pages behind allocations. An allocation has one address for the host and the device, so pointers stored in
 * memory work; page protection decides who may use it at the moment.
 */
#ifndef AMBI_SIM_PAGES_H
#define AMBI_SIM_PAGES_H

#include "object.h"

typedef struct sim_allocation {
    sim_object object;
    ze_memory_type_t type;
    char *base;
    size_t size;
    uint32_t resident_mask; /* devices, by zeContextMakeMemoryResident */
    /* A current driver makes it resident for indirect access only once, at the next launch on a list that has had that.
     */
    enum { INDIRECT_NOT_YET, INDIRECT_RESIDENT, INDIRECT_EVICTED } indirect_state;

    /* The rest belongs to pages.c. */
    char *reserved; /* the pages, with guards on both sides */
    size_t reserved_size;
    char *pages;
    size_t pages_size;
    bool is_accessible;
    uint64_t exposed_to; /* the number of the last command that used it, or 0 once it is hidden again */
    struct sim_allocation *next_exposed;
} sim_allocation;

void pages_start(void);

/* Gives the allocation poisoned pages, which cost nothing until they are written. False if the system refuses. */
bool pages_map(sim_allocation *allocation, size_t alignment);

/* Drops the pages. Their addresses stay out of use for a while, so that a late access is recognised. */
void pages_unmap(sim_allocation *allocation);

/* The allocation, live or lately freed, whose pages or guards hold the address; NULL for ordinary memory. */
sim_allocation *pages_find(const void *address);

/* All of those allocations, in order of address. */
sim_allocation *const *pages_list(size_t *count);

/* A command exposes what it may use, and then hides what earlier commands exposed. */
void pages_begin_command(void);
void pages_expose(sim_allocation *allocation);
void pages_hide_others(void);

/* Before the program's own code runs again. */
void pages_hide_all(void);

/* Names the kernel that a fault is blamed on; NULL between kernels. */
void pages_blame(const char *kernel_name);

#endif
