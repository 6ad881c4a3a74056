/* A batch being reconstructed, and the methods that can do it. */
#ifndef IRB_RECONSTRUCT_WORK_H
#define IRB_RECONSTRUCT_WORK_H

#include "reconstruct/plan.h"

/* Once the batch is drawn, a method fills in its codes and any probabilities. */
typedef struct irb_ising_work {
    const irb_ising_plan *plan;
    const irb_ising_batch *batch;
    size_t lattices;
    int threads;
    uint64_t memory; /* the cap, in bytes; with 0, one thread sweeps */
    const irb_observer *observer;
    uint64_t done, total;    /* items, for the observer, before this batch */
    _Atomic size_t finished; /* lattices */
    _Atomic bool stopped;
} irb_ising_work;

/* Draws the batch's seeds and starts, and sets `lattices`. */
void irb_ising_draw_batch(irb_ising_work *work);

/* Counts lattices as finished, and returns false once the work is to stop. Any thread may call it,
 * and each should, if only with 0, every few milliseconds. */
bool irb_ising_advance(irb_ising_work *work, size_t lattices);

/* IRB_CANCELLED if the work has been stopped. */
irb_status irb_ising_status(const irb_ising_work *work, irb_error *error);

/* Does one task. `scratch` is the thread's own, aligned for any vector. */
typedef void irb_ising_task(irb_ising_work *work, const void *context, size_t task, void *scratch);

/* Shares tasks between the work's threads. */
irb_status irb_ising_spread(irb_ising_work *work, irb_ising_task *run, const void *context,
                            size_t tasks, size_t scratch_bytes, irb_error *error);

irb_status irb_ising_random_site(irb_ising_work *work, irb_error *error);
irb_status irb_ising_exact(irb_ising_work *work, irb_error *error);

#endif
