/* A context's lanes: found by number, and lent to queues. */
#include "runtime/lane.h"
#include "runtime/timeline.h"

#include <stdlib.h>

enum { MAX_BUSY_SPARE_LANES = 7 };

/* ---- By number ---- */

/* Each block of the table is twice as long as the one before it, so that none ever moves. */
typedef struct {
    unsigned block;
    size_t length; /* of that block */
    size_t index;
} table_place;

static table_place place_of(uint32_t number) {
    uint64_t position = (uint64_t)number + 1;
    unsigned block = 63 - (unsigned)__builtin_clzll(position);
    size_t length = (size_t)1 << block;
    return (table_place){block, length, position - length};
}

static lane *lane_at(const lane_set *lanes, uint32_t number) {
    if (number >= atomic_load(&lanes->count)) return NULL;
    table_place place = place_of(number);
    return lanes->table[place.block][place.index];
}

lane *usage_next_lane(const ambi_context *context, usage use, uint32_t from) {
    uint64_t own_bits = from < FIRST_SHARING_LANE ? (use.lanes & ~LANE_SHARED_BIT) >> from : 0;
    if (own_bits) return lane_at(&context->lanes, from + (uint32_t)__builtin_ctzll(own_bits));
    if (!(use.lanes & LANE_SHARED_BIT) || from > use.sharing.last) return NULL;
    return lane_at(&context->lanes, from > use.sharing.first ? from : use.sharing.first);
}

/* The context's lock is held. */
static ambi_status give_number(lane_set *lanes, lane *self) {
    self->number = atomic_load(&lanes->count);
    table_place place = place_of(self->number);
    if (place.index == 0) lanes->table[place.block] = calloc(place.length, sizeof(lane *));
    if (!lanes->table[place.block]) return fail_host_memory();
    bool shares = self->number >= FIRST_SHARING_LANE;
    self->bit = shares ? LANE_SHARED_BIT : UINT64_C(1) << self->number;
    if (shares) self->sharing = (lane_span){self->number, self->number};
    lanes->table[place.block][place.index] = self;
    atomic_store(&lanes->count, self->number + 1);
    return AMBI_OK;
}

/* ---- Making and destroying ---- */

static void lane_destroy(lane *self) {
    if (self->queue) self->context->backend->queue_destroy(self->queue);
    timeline_destroy(self->timeline);
    os_mutex_destroy(&self->submit_lock);
    os_mutex_destroy(&self->event_lock);
    free(self);
}

static ambi_status lane_open(lane *self) {
    ambi_context *context = self->context;
    backend_queue *queue;
    TRY(self->adopted ? BACKEND(context, queue_adopt, context->driver, self->adopted, &queue)
                      : BACKEND(context, queue_create, context->driver, self->timing || trace_is_on(), &queue));
    self->queue = queue;
    if (!self->adopted) self->timeline = timeline_create(context, queue);
    os_lock(&context->lock);
    ambi_status status = give_number(&context->lanes, self);
    os_unlock(&context->lock);
    return status;
}

static ambi_status lane_add(ambi_context *context, bool timing, void *native, lane **added) {
    lane *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->context = context;
    self->timing = timing;
    self->adopted = native;
    os_mutex_init(&self->submit_lock);
    os_mutex_init(&self->event_lock);
    ambi_status status = lane_open(self);
    if (status == AMBI_OK)
        *added = self;
    else
        lane_destroy(self);
    return status;
}

void lanes_destroy(ambi_context *context) {
    lane_set *lanes = &context->lanes;
    for (uint32_t number = atomic_load(&lanes->count); number > 0; number--) lane_destroy(lane_at(lanes, number - 1));
    atomic_store(&lanes->count, 0);
    for (size_t block = 0; block < COUNT_OF(lanes->table); block++) free(lanes->table[block]);
}

/* ---- Spare lanes ---- */

static spare_lanes *spares_like(ambi_context *context, bool timing, const void *native) {
    return native ? &context->lanes.adopted : timing ? &context->lanes.timing : &context->lanes.plain;
}

static void add_spare(lane *self, bool at_front) {
    spare_lanes *spares = spares_like(self->context, self->timing, self->adopted);
    os_lock(&self->context->lock);
    lane **link = at_front || !spares->first ? &spares->first : &spares->last->next_spare;
    self->next_spare = *link;
    *link = self;
    if (!self->next_spare) spares->last = self;
    spares->count++;
    os_unlock(&self->context->lock);
}

/* The first that is over `native`, or with NULL the first of all. */
static lane *take_spare(ambi_context *context, spare_lanes *spares, const void *native) {
    os_lock(&context->lock);
    lane *before = NULL, *taken = spares->first;
    for (; taken && native && taken->adopted != native; taken = taken->next_spare) before = taken;
    if (taken) {
        *(before ? &before->next_spare : &spares->first) = taken->next_spare;
        if (spares->last == taken) spares->last = before;
        spares->count--;
    }
    os_unlock(&context->lock);
    return taken;
}

/* Puts an idle lane over another queue of the application's, and lets go of the one that it had. */
static ambi_status readopt(lane *self, void *native, bool *is_done) {
    ambi_context *context = self->context;
    backend_queue *other;
    TRY(BACKEND(context, queue_adopt, context->driver, native, &other));
    os_lock(&self->submit_lock);
    *is_done = lane_is_idle(self);
    backend_queue *unwanted = *is_done ? self->queue : other;
    if (*is_done) {
        self->queue = other;
        self->adopted = native;
    }
    os_unlock(&self->submit_lock);
    context->backend->queue_destroy(unwanted);
    return AMBI_OK;
}

static ambi_status try_spare(lane *spare, void *native, bool may_be_busy, bool *will_do) {
    TRY(lane_poll(spare));
    if (native) return lane_is_idle(spare) ? readopt(spare, native, will_do) : AMBI_OK;
    *will_do = may_be_busy || lane_is_idle(spare);
    return AMBI_OK;
}

/* A few busy lanes are passed over, so that the new queue need not wait for a released one's work. */
ambi_status lane_borrow(ambi_context *context, bool timing, void *native, lane **borrowed) {
    spare_lanes *spares = spares_like(context, timing, native);
    if (native && (*borrowed = take_spare(context, spares, native))) return AMBI_OK;
    size_t tries = smaller(atomic_load(&spares->count), MAX_BUSY_SPARE_LANES + 1);
    lane *spare;
    for (size_t i = 0; i < tries && (spare = take_spare(context, spares, NULL)); i++) {
        bool will_do = false;
        ambi_status status = try_spare(spare, native, i == MAX_BUSY_SPARE_LANES, &will_do);
        if (will_do) {
            *borrowed = spare;
            return AMBI_OK;
        }
        add_spare(spare, false);
        TRY(status);
    }
    return lane_add(context, timing, native, borrowed);
}

void lane_give_back(lane *self) {
    /* Without a last mark, Level Zero's backend would touch the application's list when it lets go of it. */
    bool has_a_list = self->adopted && self->context->backend->id == AMBI_BACKEND_LEVEL_ZERO;
    if ((has_a_list || !lane_is_idle(self)) && context_check(self->context) == AMBI_OK) lane_mark_unpaced(self);
    add_spare(self, !self->adopted && lane_own_bit(self)); /* the pool serves a lane with a bit of its own better */
}
