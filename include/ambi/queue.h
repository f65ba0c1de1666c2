/* Queues run their commands in order, while the host goes on. Events order work between queues, and time it. */
#ifndef AMBI_QUEUE_H
#define AMBI_QUEUE_H

#include "base.h"

enum ambi_queue_flag {
    AMBI_QUEUE_TIMING = 1 << 0, /* its events carry device times, which costs a little on some drivers */
};

typedef struct ambi_queue_desc {
    size_t size;
    uint64_t flags; /* of enum ambi_queue_flag */
} ambi_queue_desc;

AMBI_API ambi_status ambi_queue_create(ambi_context *context, const ambi_queue_desc *desc, ambi_queue **queue);
AMBI_API ambi_status ambi_queue_retain(ambi_queue *queue);
AMBI_API ambi_status ambi_queue_release(ambi_queue *queue);

/* Starts what a driver may be holding back to submit as a batch. Recording an event or waiting does so too. */
AMBI_API ambi_status ambi_queue_flush(ambi_queue *queue);

/* Returns when everything queued so far is done. Like every call that waits, it fails with AMBI_ERROR_KERNEL_FAULT if a
 * kernel of that work has failed an assertion or trapped, and no call has reported that yet. */
AMBI_API ambi_status ambi_queue_finish(ambi_queue *queue);

/* Holds back the queue's later commands until `event`, of the same context, is done. The host does not wait. */
AMBI_API ambi_status ambi_queue_wait_event(ambi_queue *queue, ambi_event *event);

/* Makes an event that is done when everything queued so far is. */
AMBI_API ambi_status ambi_event_record(ambi_queue *queue, ambi_event **event);

/* The first returns when the event is done, and the second at once. */
AMBI_API ambi_status ambi_event_wait(ambi_event *event);
AMBI_API ambi_status ambi_event_query(ambi_event *event, bool *done);

/* `status` is what a wait for the event would give, and ambi_error_message() says why. A kernel's fault still fails the
 * next such wait too. */
typedef void ambi_event_callback(ambi_status status, void *data);

/* Has `callback` called once, when the event is done or the device is lost, and never inside this call. The event may
 * be released at once. The callback runs on a thread of Ambi's, holds up no queue, and may make any call. Those for one
 * queue's events run one at a time, in the order of the events. The release that ends the context, and exit(), wait for
 * all that are left. */
AMBI_API ambi_status ambi_event_on_done(ambi_event *event, ambi_event_callback *callback, void *data);

/* Waits for both events, and gives the device time from the first to the second. Both must come from queues with
 * AMBI_QUEUE_TIMING, of one context. If `end` came first, that is an error on one queue and 0 between two. A device's
 * counter may wrap (within minutes on most Intel GPUs), and the host's clock then tells how often. If the events were
 * outstanding for so long that it cannot, or if the driver has no timer, the result is AMBI_ERROR_UNSUPPORTED. */
AMBI_API ambi_status ambi_event_elapsed(ambi_event *start, ambi_event *end, uint64_t *nanoseconds);

AMBI_API ambi_status ambi_event_retain(ambi_event *event);
AMBI_API ambi_status ambi_event_release(ambi_event *event);

#endif
