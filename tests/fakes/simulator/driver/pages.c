/* Maps, poisons and protects the pages of allocations, and explains faults in them. */
#include "pages.h"

#include "settings.h"
#include "system.h"

#include <pthread.h>

#define MIN_ALIGNMENT ((size_t)128) /* of the widest built-in type */
#define MAX_ALIGNMENT (64 * KIB)    /* that driver 22.43 honours */

enum { QUARANTINE_LENGTH = 32 };

/* The fault handler cannot take the simulator's lock, which a thread holds while it waits for a kernel. So whoever
 * changes the table or a protection holds this one too. No fault can happen under it. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static sim_allocation **table;
static size_t table_length;

static sim_allocation *quarantine[QUARANTINE_LENGTH];
static size_t freed_count;

static sim_allocation *exposed;
static uint64_t command_number;
static const char *_Atomic running_kernel;

static size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* The index of the first allocation that starts above the address. */
static size_t position_after(const void *address) {
    size_t low = 0, high = table_length;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)table[middle]->reserved <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sim_allocation *pages_find(const void *address) {
    size_t position = position_after(address);
    if (position == 0) return NULL;
    sim_allocation *allocation = table[position - 1];
    return (uintptr_t)address - (uintptr_t)allocation->reserved < allocation->reserved_size ? allocation : NULL;
}

sim_allocation *const *pages_list(size_t *count) {
    *count = table_length;
    return table;
}

static void set_accessible(sim_allocation *allocation, bool accessible) {
    pthread_mutex_lock(&table_lock);
    if (allocation->is_accessible != accessible) system_protect(allocation->pages, allocation->pages_size, accessible);
    allocation->is_accessible = accessible;
    pthread_mutex_unlock(&table_lock);
}

/* ---- Faults ---- */

static _Noreturn void report_fault(const sim_allocation *allocation, const char *address) {
    const char *kernel = running_kernel;
    const char *who = kernel ? "the kernel " : "the host", *name = kernel ? kernel : "";
    const char *origin = allocation->object.created_in;
    REQUIRE(!allocation->object.is_destroyed, RULE_LIFETIME, "%s%s touched freed memory from ze%s", who, name, origin);
    REQUIRE(address >= allocation->base && address < allocation->base + allocation->size, RULE_BOUNDS,
            "%s%s touched byte %td of %zu bytes from ze%s", who, name, address - allocation->base, allocation->size,
            origin);
    REQUIRE(kernel, RULE_HOST_ACCESS, "the host touched device memory at %p", (const void *)address);
    breach(RULE_RESIDENCY, "the kernel %s touched device memory that is neither an argument nor resident", kernel);
}

static bool handle_fault(const char *address) {
    pthread_mutex_lock(&table_lock);
    sim_allocation *allocation = pages_find(address);
    pthread_mutex_unlock(&table_lock);
    if (!allocation) return false;

    bool is_in_pages = address >= allocation->pages && address < allocation->pages + allocation->pages_size;
    if (allocation->type != ZE_MEMORY_TYPE_SHARED || allocation->object.is_destroyed || !is_in_pages)
        report_fault(allocation, address);
    set_accessible(allocation, true); /* it migrates back to the host */
    return true;
}

void pages_start(void) {
    system_catch_faults(handle_fault);
}

void pages_blame(const char *kernel_name) {
    running_kernel = kernel_name;
}

/* ---- Mapping ---- */

static void add_to_table(sim_allocation *allocation) {
    pthread_mutex_lock(&table_lock);
    table = grow(table, table_length, sizeof *table);
    size_t position = position_after(allocation->reserved);
    memmove(table + position + 1, table + position, (table_length - position) * sizeof *table);
    table[position] = allocation;
    table_length++;
    pthread_mutex_unlock(&table_lock);
}

static void remove_from_table(const sim_allocation *allocation) {
    pthread_mutex_lock(&table_lock);
    size_t after = position_after(allocation->reserved);
    memmove(table + after - 1, table + after, (table_length - after) * sizeof *table);
    table_length--;
    pthread_mutex_unlock(&table_lock);
}

/* The allocation ends as close to the guard as its alignment allows, so that an overrun faults. */
bool pages_map(sim_allocation *allocation, size_t alignment) {
    bool ignores_alignment = alignment > MAX_ALIGNMENT && !settings.is_recent_driver;
    if (ignores_alignment) alignment = MAX_ALIGNMENT;
    if (alignment < MIN_ALIGNMENT) alignment = MIN_ALIGNMENT;
    size_t page_size = system_page_size();
    size_t guard = alignment > MAX_ALIGNMENT ? alignment : MAX_ALIGNMENT;
    size_t padded_size = round_up(allocation->size, alignment);

    allocation->pages_size = round_up(padded_size, page_size);
    allocation->reserved_size = allocation->pages_size + 4 * guard;
    allocation->reserved = system_reserve(allocation->reserved_size);
    if (!allocation->reserved) return false;

    /* An odd multiple of the guard size, so that no larger alignment is met by luck. */
    uintptr_t start = (uintptr_t)allocation->reserved;
    allocation->pages = allocation->reserved + (round_up(start, 2 * guard) + guard - start);
    allocation->base = allocation->pages + (allocation->pages_size - padded_size);
    allocation->is_accessible = allocation->type != ZE_MEMORY_TYPE_DEVICE;
    if (!system_map_poison(allocation->pages, allocation->pages_size, allocation->is_accessible)) {
        system_release(allocation->reserved, allocation->reserved_size);
        return false;
    }
    object_retain(&allocation->object);
    add_to_table(allocation);
    return true;
}

void pages_unmap(sim_allocation *allocation) {
    system_unmap(allocation->pages, allocation->pages_size);
    sim_allocation **slot = &quarantine[freed_count++ % QUARANTINE_LENGTH];
    if (*slot) {
        remove_from_table(*slot);
        system_release((*slot)->reserved, (*slot)->reserved_size);
        object_release(&(*slot)->object);
    }
    *slot = allocation;
}

/* ---- Access by commands ---- */

void pages_begin_command(void) {
    command_number++;
}

/* Once a discrete device has used shared memory, it stays there until the host touches it. */
void pages_expose(sim_allocation *allocation) {
    bool is_ever_hidden = allocation->type == ZE_MEMORY_TYPE_DEVICE ||
                          (allocation->type == ZE_MEMORY_TYPE_SHARED && settings.is_discrete);
    if (!is_ever_hidden) return;
    if (allocation->exposed_to == 0) {
        set_accessible(allocation, true);
        allocation->next_exposed = exposed;
        exposed = allocation;
    }
    allocation->exposed_to = command_number;
}

void pages_hide_others(void) {
    sim_allocation **link = &exposed;
    while (*link) {
        sim_allocation *allocation = *link;
        if (allocation->exposed_to == command_number) {
            link = &allocation->next_exposed;
            continue;
        }
        set_accessible(allocation, false);
        allocation->exposed_to = 0;
        *link = allocation->next_exposed;
    }
}

void pages_hide_all(void) {
    pages_begin_command();
    pages_hide_others();
}
