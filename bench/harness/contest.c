/* How a figure is taken. Every entry does the same number of repeats for a sample. Samples are taken in rounds, each
 * of which starts with a different entry, so that drift in clocks or load falls on all alike. */
#include "bench/harness/contest.h"

#include "bench/harness/statistics.h"
#include "bench/harness/verify.h"

#include <math.h>

enum { MIN_ROUNDS = 7, QUICK_ROUNDS = 3, SLOW_ROUNDS = 3, STYLE_TRIALS = 5, MAX_REPEATS = 1 << 16 };
static const double SAMPLE_SECONDS = 5e-3;

static const struct {
    const char *name;
    double scale;
    bool is_rate;
} units[] = {
    [UNIT_MICROSECONDS] = {"us", 1e6, false},
    [UNIT_MILLISECONDS] = {"ms", 1e3, false},
    [UNIT_GIGABYTES] = {"GB/s", 1e-9, true},
    [UNIT_GIGAFLOPS] = {"GFLOP/s", 1e-9, true},
};

/* ---- Entering ---- */

void contest_describe(contest *self, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(self->size, sizeof self->size, format, args);
    va_end(args);
}

static entry *add_entry(contest *self, runner *user, const job *task) {
    entry *added = &self->entries[self->entry_count++];
    *added = (entry){.runner = user, .job = task, .shared = self->shared};
    return added;
}

void contest_add_ambi(contest *self, session *place, const job *task) {
    for (size_t producer = 0; producer < producer_count; producer++) {
        if (!place->wants_producer[producer]) continue;
        entry *added = add_entry(self, session_runner(place, RUNNER_AMBI), task);
        added->producer = producer;
        runner *cuda = producer >= opencl_producer_count ? session_runner(place, RUNNER_CUDA) : NULL;
        if (!cuda) continue;
        entry *rival = add_entry(self, cuda, task);
        rival->baseline_name = cuda->ops->name;
        rival->league = added->league = producer;
    }
}

void contest_add_baseline(contest *self, session *place, runner_role role, const job *task, const char *name) {
    runner *user = session_runner(place, role);
    if (user) add_entry(self, user, task)->baseline_name = name ? name : user->ops->name;
}

entry *contest_add_variant(contest *self, session *place, runner_role role, const job *task, const char *way) {
    enum { NAME_SIZE = 64 };
    entry *added = add_entry(self, session_runner(place, role), task);
    char *name = arena_allocate(&place->arena, NAME_SIZE);
    snprintf(name, NAME_SIZE, "%s, %s", added->runner->ops->name, way);
    added->baseline_name = name;
    return added;
}

void contest_add_graph_baselines(contest *self, session *place, const job *task) {
    job *unfused = arena_allocate(&place->arena, sizeof *unfused);
    *unfused = *task;
    unfused->is_unfused = true;
    contest_add_baseline(self, place, RUNNER_CUDA, task, "CUDA graph");
    contest_add_baseline(self, place, RUNNER_AMBI, unfused, "fusion off");
}

/* ---- Timing ---- */

static double seconds_to_sample(const session *place) {
    return place->scale == SCALE_SMALL ? 0 : place->settings.seconds_per_case;
}

/* Seconds for each repeat. */
static double time_repeats(const contest *self, entry *timed, size_t repeats) {
    if (!entry_is_sound(timed)) return 0;
    timed->runner->style = timed->style;
    double start = seconds_now();
    (self->run ? self->run : entry_run_calls)(timed, repeats);
    double seconds = seconds_now() - start;
    timed->runs += repeats;
    entry_is_sound(timed);
    return seconds / (double)repeats;
}

/* A short sample follows an untimed run, which pays for waking the device and for the switch of context. */
static double take_sample(const contest *self, entry *timed, size_t repeats) {
    if (self->sample) {
        double seconds = timed->error[0] ? 0 : self->sample(timed);
        entry_is_sound(timed);
        return seconds;
    }
    if (repeats > 1) time_repeats(self, timed, 1);
    return time_repeats(self, timed, repeats);
}

/* Enough repeats for a sample to last SAMPLE_SECONDS on average, or longer if the rounds would run out too soon. */
static size_t choose_repeats(contest *self, const session *place) {
    double round_seconds = fmax(SAMPLE_SECONDS * (double)self->entry_count, 2 * seconds_to_sample(place) / MAX_ROUNDS);
    for (size_t i = 0; i < self->entry_count; i++) time_repeats(self, &self->entries[i], 1); /* drivers compile */
    size_t repeats = 1;
    for (;;) {
        double seconds = 0;
        for (size_t i = 0; i < self->entry_count; i++) seconds += time_repeats(self, &self->entries[i], repeats);
        double wanted = fmin(ceil(round_seconds / seconds), MAX_REPEATS);
        if (wanted <= 2 * (double)repeats) return (size_t)fmax(wanted, (double)repeats);
        repeats = (size_t)wanted;
    }
}

static void choose_style(const contest *self, entry *baseline, size_t repeats) {
    double samples[STYLE_COUNT][STYLE_TRIALS];
    for (size_t trial = 0; trial < STYLE_TRIALS; trial++) {
        for (runner_style style = STYLE_PLAIN; style < STYLE_COUNT; style++) {
            baseline->style = style;
            samples[style][trial] = take_sample(self, baseline, repeats);
        }
    }
    double plain = summarise(samples[STYLE_PLAIN], STYLE_TRIALS).median;
    baseline->style = summarise(samples[STYLE_TUNED], STYLE_TRIALS).median < plain ? STYLE_TUNED : STYLE_PLAIN;
}

/* Returns how many rounds there were. */
static size_t take_rounds(contest *self, const session *place, size_t repeats) {
    bool is_small = place->scale == SCALE_SMALL;
    size_t least = self->sample ? (is_small ? 1 : SLOW_ROUNDS) : (is_small ? QUICK_ROUNDS : MIN_ROUNDS);
    double deadline = seconds_now() + seconds_to_sample(place);
    size_t round = 0;
    for (; round < least || (round < MAX_ROUNDS && seconds_now() < deadline); round++) {
        for (size_t turn = 0; turn < self->entry_count; turn++) {
            entry *timed = &self->entries[(round + turn) % self->entry_count];
            timed->samples[round] = take_sample(self, timed, repeats);
        }
    }
    return round;
}

/* ---- Checking ---- */

static void check_result(const contest *self, entry *checked, void *scratch) {
    size_t size = checked->job->buffers[0].size;
    checked->runner->style = checked->style;
    entry_read_result(checked, scratch);
    if (self->check)
        self->check(checked, scratch);
    else if (self->tolerance > 0)
        verify_floats(checked->runner, scratch, self->expected, size / sizeof(float), self->tolerance);
    else
        verify_words(checked->runner, scratch, self->expected, size / sizeof(uint32_t));
}

/* NULL if the device has no room for the entries. */
static void *allocate_scratch(const contest *self, session *place) {
    size_t largest = 0, total = 0;
    for (size_t i = 0; i < self->entry_count; i++) {
        const job_buffer *buffers = self->entries[i].job->buffers;
        for (size_t j = 0; j < MAX_BUFFERS; j++) {
            total += buffers[j].size;
            if (buffers[j].size > largest) largest = buffers[j].size;
        }
    }
    return session_has_room(place, largest, total) ? arena_allocate(&place->arena, largest) : NULL;
}

static void for_sound_entries(contest *self, void (*step)(entry *, void *), void *scratch) {
    for (size_t i = 0; i < self->entry_count; i++) {
        if (entry_is_sound(&self->entries[i])) step(&self->entries[i], scratch);
        entry_is_sound(&self->entries[i]);
    }
}

/* Results are reset just before the timed rounds, so what is checked is what those computed. Returns the rounds. */
static size_t run_jobs(contest *self, session *place, void *scratch) {
    for_sound_entries(self, entry_prepare, scratch);
    size_t repeats = choose_repeats(self, place);
    for (size_t i = 0; i < self->entry_count; i++) {
        if (self->try_styles && self->entries[i].runner->ops->has_styles && place->scale != SCALE_SMALL)
            choose_style(self, &self->entries[i], repeats);
    }
    for_sound_entries(self, entry_reset_result, scratch);
    size_t rounds = take_rounds(self, place, repeats);
    for (size_t i = 0; i < self->entry_count; i++) {
        entry *finished = &self->entries[i];
        if (entry_is_sound(finished)) check_result(self, finished, scratch);
        entry_dispose(finished);
        entry_is_sound(finished);
    }
    return rounds;
}

/* ---- Reporting ---- */

static double figure_of(const contest *self, double seconds) {
    return units[self->unit].scale * (units[self->unit].is_rate ? self->work / seconds : seconds / self->work);
}

static void report_pair(const contest *self, session *place, entry *subject, entry *baseline, size_t rounds) {
    result_row row = result_without_baseline(self->size, NAN, units[self->unit].name);
    row.higher_is_better = units[self->unit].is_rate;
    row.baseline_name = baseline->baseline_name;
    row.rounds = (int)rounds;

    char error[RUNNER_ERROR_SIZE + 64];
    if (subject->error[0] || baseline->error[0]) {
        snprintf(error, sizeof error, "%s: %s", subject->error[0] ? subject->runner->ops->name : row.baseline_name,
                 subject->error[0] ? subject->error : baseline->error);
        row.verified = false;
        row.error = error;
    } else {
        summary ours = summarise(subject->samples, rounds), theirs = summarise(baseline->samples, rounds);
        row.value = figure_of(self, ours.median);
        row.spread = rounds > 1 ? ours.spread : NAN;
        row.baseline = figure_of(self, theirs.median);
        row.baseline_spread = rounds > 1 ? theirs.spread : NAN;
        row.speedup = theirs.median / ours.median;
    }
    session_report(place, subject->producer, row);
}

void contest_run(contest *self, session *place) {
    size_t rounds;
    if (self->sample) {
        rounds = take_rounds(self, place, 1);
    } else {
        void *scratch = allocate_scratch(self, place);
        if (!scratch) return;
        rounds = run_jobs(self, place, scratch);
    }
    entry *end = self->entries + self->entry_count;
    for (entry *subject = self->entries; subject < end; subject++) {
        for (entry *baseline = self->entries; baseline < end; baseline++) {
            if (!subject->baseline_name && baseline->baseline_name && subject->league == baseline->league)
                report_pair(self, place, subject, baseline, rounds);
        }
    }
}

void contest_run_against_native(contest *self, session *place, const job *task) {
    contest_add_ambi(self, place, task);
    contest_add_baseline(self, place, RUNNER_NATIVE, task, NULL);
    contest_run(self, place);
}

void contest_run_against_graphs(contest *self, session *place, const job *task) {
    contest_add_ambi(self, place, task);
    contest_add_graph_baselines(self, place, task);
    contest_run(self, place);
}
