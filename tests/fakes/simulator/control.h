/* Lets a test steer the Level Zero simulator and look inside it:
 *
 *     void *library = dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW);
 *     const ambi_sim_controls *simulator = dlsym(library, "ambi_sim_control");
 *
 * Every function may be called from any thread, before or after zeInit.
 */
#ifndef AMBI_TESTS_FAKES_SIMULATOR_CONTROL_H
#define AMBI_TESTS_FAKES_SIMULATOR_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    AMBI_SIM_FAIL_NEVER,
    AMBI_SIM_FAIL_OOM,  /* one call that creates, allocates, appends or submits runs out of memory */
    AMBI_SIM_FAIL_LOST, /* one of those calls, or a blocking wait, finds every context lost */
    AMBI_SIM_FAIL_HANG, /* from one of those calls on, work is accepted but never runs; a blocking wait finds it lost */
    AMBI_SIM_FAIL_ANY,  /* one call of any kind but those that destroy or free runs out of host memory */
} ambi_sim_failure;

typedef enum {
    AMBI_SIM_CONTEXT,
    AMBI_SIM_QUEUE,
    AMBI_SIM_LIST,
    AMBI_SIM_FENCE,
    AMBI_SIM_EVENT_POOL,
    AMBI_SIM_EVENT,
    AMBI_SIM_ALLOCATION,
    AMBI_SIM_IMAGE,
    AMBI_SIM_SAMPLER,
    AMBI_SIM_MODULE,
    AMBI_SIM_BUILD_LOG,
    AMBI_SIM_KERNEL,
    AMBI_SIM_KIND_COUNT,
} ambi_sim_kind;

typedef struct {
    uint64_t live[AMBI_SIM_KIND_COUNT];
    uint64_t created[AMBI_SIM_KIND_COUNT];
    uint64_t allocated_bytes;      /* live, of all three memory types */
    uint64_t native_modules;       /* those among the modules created that came from a native binary */
    uint64_t barriers;             /* appended */
    uint64_t launches;             /* executed */
    uint64_t commands;             /* executed */
    uint64_t copy_engine_commands; /* executed */
    uint64_t submissions;          /* appends to immediate lists, and submissions to queues */
    uint64_t stalls;               /* calls that wait for unfinished commands, or would on Intel's drivers */
    uint64_t delayed_transfers;    /* of ordinary memory, which those pin behind another queue's kernels */
    uint64_t kept_patterns;        /* of fills, which the driver has not freed */
} ambi_sim_counts;

typedef struct {
    /* Arms one failure for the nth call from now that can have it; 1 is the next. It replaces any armed before. */
    void (*fail)(ambi_sim_failure failure, uint64_t nth);
    /* True until the armed failure has happened: a sweep over n ends when this stays true. */
    bool (*is_armed)(void);
    /* Calls `run` just before this thread's next call of that name, as another thread might get in. */
    void (*interrupt)(const char *call, void (*run)(void));
    ambi_sim_counts (*counts)(void);
    /* How many commands an immediate list has been given. */
    uint64_t (*appends_to)(const void *list);
    /* Does now what the simulator does at exit: any live object is a breach. */
    void (*check_leaks)(void);
    /* As AMBI_SIM_LEAKS=allow. */
    void (*allow_leaks)(void);
} ambi_sim_controls;

#endif
