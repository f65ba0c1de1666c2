/* Brings a kernel's fault, such as a failed assertion, from the device to the call that next waits.
 *
 * A stream gets a spirv_kernel_fault in device memory when it first launches a kernel that can fault. Its start is
 * copied to the host before a wait or an event, if there has been such a launch since the last copy. A stream that
 * launches no such kernel has no record, and makes no copies.
 */
#ifndef AMBI_RUNTIME_CORE_KERNEL_FAULTS_H
#define AMBI_RUNTIME_CORE_KERNEL_FAULTS_H

#include "runtime/core/stream.h"

typedef struct fault_watch {
    atomic_bool is_in_use;  /* there is a record, or the stream has followed one that has */
    atomic_bool has_record; /* the next two fields are set, and stay as they are */
    backend_memory *record;
    backend_pinned count;     /* the latest copy of the record's */
    atomic_bool is_outdated;  /* that copy; it changes under the submit lock */
    usage_log followed;       /* the streams with a record whose events this one has waited for since its last check */
    _Atomic uint64_t lent_at; /* the stream's commands up to this time are those of earlier queues */

    /* The table that checked kernels look addresses up in, under the submit lock: see live_buffers.h. */
    backend_memory *regions;
    size_t regions_size;
    uint64_t regions_serial, regions_version;
} fault_watch;

/* For a launch that has been begun on the stream. */
ambi_status kernel_faults_watch(const stream *runner, backend_memory **record);

/* Needs the stream's work to be over. */
void kernel_faults_destroy(stream *self);

/* Before a marker that the user may wait for. */
ambi_status kernel_faults_fetch(stream *self);

/* After `self` has been made to wait for the event, so that a wait for `self` covers the event's stream too. */
void kernel_faults_follow(stream *self, const ambi_event *event);

/* After a wait for the stream's event at that time. Fails with AMBI_ERROR_KERNEL_FAULT if the copies so far show one,
 * which is then forgotten. Only in that case does it wait. */
ambi_status kernel_faults_report(stream *self, uint64_t time);
ambi_status kernel_faults_peek(stream *self, uint64_t time); /* the same, but the fault stays to be reported */

ambi_status kernel_faults_check_fully(stream *self) COLD;

/* kernel_faults_report() for a call that waits for all of the stream's work. It does that wait itself if need be. */
static inline ambi_status kernel_faults_check(stream *self) {
    return UNLIKELY(atomic_load(&self->faults->is_in_use)) ? kernel_faults_check_fully(self) : AMBI_OK;
}

/* kernel_faults_check() where no caller is left to be told. A fault is logged, and is then no failure. */
ambi_status kernel_faults_log(stream *self);

/* Of a spare stream: whether an event of the queue that had it may yet have a fault to report. */
bool kernel_faults_may_be_owed(const stream *self);

/* Before a spare stream is lent, so that its new queue and the earlier ones do not get each other's faults. If one may
 * be owed, this waits for the stream and logs it. */
ambi_status kernel_faults_start_afresh(stream *self);

#endif
