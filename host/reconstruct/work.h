/* A batch being reconstructed, and the methods that can do it. */
#ifndef IRB_CORE_ISING_WORK_H
#define IRB_CORE_ISING_WORK_H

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

/* Checkerboard sweeps on device `index` of irb_device_list, for plans of one shape. */
typedef struct irb_opencl_ising irb_opencl_ising;
irb_status irb_opencl_ising_open(irb_shape shape, int index, irb_opencl_ising **device,
                                 irb_error *error);
void irb_opencl_ising_close(irb_opencl_ising *device);
const char *irb_opencl_ising_label(const irb_opencl_ising *device);
const char *irb_opencl_ising_kernel(const irb_opencl_ising *device);

/* Consecutive lattices of a batch. */
typedef struct irb_ising_share {
    size_t first, count;
} irb_ising_share;

/* What the devices did with one batch. */
typedef struct irb_ising_turn {
    irb_ising_share shares[IRB_MAX_DEVICES]; /* the last that each finished, if any */
    int lost;                                /* the one that failed, or -1 */
} irb_ising_turn;

/* Shares the work between the devices. */
irb_status irb_opencl_ising_sweep(irb_opencl_ising *const *devices, int count, irb_ising_work *work,
                                  irb_ising_turn *turn, irb_error *error);

#endif
