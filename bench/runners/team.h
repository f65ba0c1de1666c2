/* Threads that share a memcpy(): as many as Ambi's own transfers may use. */
#ifndef AMBI_BENCH_RUNNERS_TEAM_H
#define AMBI_BENCH_RUNNERS_TEAM_H

#include <stddef.h>

typedef struct team team;

team *team_start(void);
void team_stop(team *self);

/* The caller copies too. */
void team_copy(team *self, void *destination, const void *source, size_t size);

#endif
