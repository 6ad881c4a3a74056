/* A batch being reconstructed, and the methods that can do it. */
#ifndef IRB_RECONSTRUCT_WORK_H
#define IRB_RECONSTRUCT_WORK_H

#include "reconstruct/plan.h"

typedef struct irb_ising_work {
    const irb_ising_plan *plan;
    const irb_ising_batch *batch;
    size_t lattices; /* of the batch: one for each plane of each item */
    int threads;
    uint64_t memory; /* the cap, in bytes */
    const irb_observer *observer;
    uint64_t done, total;    /* for progress: the items before this batch, and in all */
    _Atomic size_t finished; /* lattices */
    _Atomic bool stopped;
} irb_ising_work;

static inline irb_lattice irb_ising_lattice(const irb_ising_work *work, size_t index) {
    const irb_ising_batch *batch = work->batch;
    size_t planes = work->plan->settings.shape.planes, offset = index * work->plan->plane_bytes;
    return (irb_lattice){
        .item = batch->first + index / planes,
        .plane = (int)(index % planes),
        .seeds = batch->seeds + offset,
        .start = batch->starts + offset,
        .code = batch->codes + offset,
        .probability = batch->probability ? batch->probability + index * work->plan->sites : NULL,
    };
}

/* Counts lattices as finished, and returns false once the work is to stop. Any thread may call it,
 * and each should, if only with 0, every few milliseconds. */
bool irb_ising_advance(irb_ising_work *work, size_t lattices);

/* The progress callback for a loop over the work's tasks. A task can stop midway, so it ignores the
 * loop's counts, and reports the work's. */
bool irb_ising_report(void *work, uint64_t done, uint64_t total);

/* IRB_CANCELLED if the work has been stopped. */
irb_status irb_ising_status(const irb_ising_work *work, irb_error *error);

/* How many of `threads` to use, if each needs that much scratch memory; at least 1. */
int irb_ising_threads(size_t threads, uint64_t memory, size_t scratch_bytes);

/* Does one task. `scratch` is the thread's own, aligned for any vector. */
typedef void irb_ising_task(irb_ising_work *work, const void *context, size_t task, void *scratch);

/* Draws the batch's seeds and starts, and then shares the tasks between the work's threads. */
irb_status irb_ising_spread(irb_ising_work *work, irb_ising_task *run, const void *context,
                            size_t tasks, size_t scratch_bytes, irb_error *error);

/* Each method fills in the whole batch. sweeper.h and kriging.h have the other two. */
irb_status irb_ising_random_site(irb_ising_work *work, irb_error *error);
irb_status irb_ising_exact(irb_ising_work *work, irb_error *error);

#endif
