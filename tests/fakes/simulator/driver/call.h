/* One Level Zero call in progress. A single lock guards the whole simulator; a call holds it from start to end, except
 * while it sleeps or compiles. Every function in the other headers expects the lock unless it says otherwise.
 */
#ifndef AMBI_SIM_CALL_H
#define AMBI_SIM_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sim_object sim_object;

/* Opens the implementation of zeName, which is called simName, and holds the lock until that returns. It
 * returns at once if the call is to fail. */
#define SIM_CALL()                                                                                                     \
    __attribute__((cleanup(call_leave))) bool may_go_on = call_enter(&__func__[sizeof "sim" - 1]);                     \
    if (!may_go_on) return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY

bool call_enter(const char *name);
void call_leave(bool *unused);

/* See ambi_sim_controls.interrupt. Needs no lock. */
void call_interrupt(const char *name, void (*run)(void));

/* The calling thread's call without its "ze", or NULL. Needs no lock. */
const char *call_name(void);

/* A number for the calling thread, never 0. Needs no lock. */
uint64_t call_thread(void);

/* For a handle that takes one thread at a time: it is this thread's until the call returns. May drop the lock. */
void call_claim(sim_object *object);

void lock_simulator(void);
void unlock_simulator(void);

/* Drops the lock until call_wake_sleepers() or the deadline; false at the deadline. */
bool call_sleep_until(uint64_t deadline_nanoseconds);
void call_wake_sleepers(void);

/* True in a child of the process that loaded the simulator. Needs no lock. */
bool is_forked_child(void);

#endif
