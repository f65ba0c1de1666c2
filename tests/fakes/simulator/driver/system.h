/* What the simulator does differently on Linux and under Wine. None of it needs the lock. */
#ifndef AMBI_SIM_SYSTEM_H
#define AMBI_SIM_SYSTEM_H

#include <CL/cl.h>
#include <pthread.h>
#include <stdbool.h>

size_t system_page_size(void);

/* Addresses with no pages behind them, or NULL. */
char *system_reserve(size_t size);
void system_release(char *reserved, size_t size);

/* Each takes whole pages of a reservation. */
bool system_map_poison(char *pages, size_t size, bool is_accessible);
void system_unmap(char *pages, size_t size);
void system_protect(char *pages, size_t size, bool is_accessible);

/* If `handle` returns true the access is made again, and otherwise the fault takes its course. */
void system_catch_faults(bool (*handle)(const char *address));

void system_in_forked_child(void (*run)(void));

/* False once now_in_nanoseconds() has reached that time. */
bool system_wait_until(pthread_cond_t *condition, pthread_mutex_t *held, uint64_t nanoseconds);

/* Gives the kernel any address of the process. One launch at a time sets them, and forgets them when it has run. */
cl_int system_set_pointer_argument(cl_kernel kernel, cl_uint index, void *pointer);
void system_forget_pointer_arguments(void);

#endif
