/* The submitted commands of one command queue or immediate list. A task is one submission of a command, and goes
 * through four stages:
 *
 *   queued     Tasks start in order, each when its events and the barriers before it allow.
 *   started    Any started task may be the next to take effect.
 *   finished   It has taken effect, but the program cannot know that yet.
 *   retired    The host has seen a signal that proves it finished. Only now are its objects free to be destroyed.
 *
 * Lifetimes depend on the last stage alone, so a lucky order of execution never hides a missing wait.
 */
#ifndef AMBI_SIM_STREAM_H
#define AMBI_SIM_STREAM_H

#include "command.h"
#include "device.h"

enum { MAX_STARTED = 32 };

struct sim_stream {
    sim_object *owner;
    const sim_engine *engine;
    bool is_synchronous;
    bool names_all_memory; /* as a current driver's list does, from its first kernel with indirect access on */

    sim_task *tasks; /* all that are not retired, oldest first */
    size_t task_count;
    uint64_t submitted; /* the number of the newest task */
    sim_task *first_queued;
    sim_task *started[MAX_STARTED]; /* oldest first */
    uint32_t started_count;

    bool has_cached_writes; /* to memory that the host can read */
    uint32_t polls_left;    /* as an event's */

    sim_stream *prev, *next;
    sim_stream *prev_running, *next_running; /* while it has started tasks */
};

/* Every stream that has tasks. */
extern sim_stream *active_streams;
extern size_t active_stream_count;

/* `list` is the regular list that the command comes from, or NULL. */
void stream_submit(sim_stream *stream, sim_command *command, sim_object *list);

/* Starts every task that may start. */
void stream_start_tasks(sim_stream *stream);

/* Lets `started[index]` take effect. */
void stream_finish_task(sim_stream *stream, uint32_t index);

/* The event that keeps the next task from starting, or NULL. */
const sim_event *stream_awaited_event(const sim_stream *stream);

/* Whether a stream other than `except`, which may be NULL, has unfinished tasks on an engine that computes. */
bool any_stream_computes(const sim_stream *except);
bool any_stream_names_all_memory(void); /* and has not finished */

bool stream_has_finished(const sim_stream *stream, uint64_t last_number);
uint64_t stream_oldest_number(const sim_stream *stream);

/* The host has learnt that these tasks have finished: retires them, and all that this proves. */
void stream_observe(sim_stream *stream, uint64_t last_number);
void task_observe(sim_task *task);

/* Retires every task, finished or not. */
void stream_abandon(sim_stream *stream);

void task_release(sim_task *task);

/* Something has happened after which pageable memory may rightly differ from what it was when a copy was submitted. */
void excuse_pageable_changes(void);

#endif
