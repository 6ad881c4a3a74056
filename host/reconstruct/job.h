/* A job is a plan with the open devices that carry it out. It is reconstruction's counterpart of an
 * index: a study keeps one job, and gives it a new plan for each pass over its templates. */
#ifndef IRB_RECONSTRUCT_JOB_H
#define IRB_RECONSTRUCT_JOB_H

#include "device/pool.h"
#include "reconstruct/batch.h"
#include "reconstruct/kriging.h"

typedef struct irb_ising_job {
    irb_ising_plan plan;
    irb_pool pool;
    int threads;          /* for all work but the pool's */
    irb_kriging *kriging; /* NULL for the other methods */
    irb_observer observer;
    uint64_t items_before, items_in_all; /* for progress: in the passes done, and in all expected */
    uint64_t memory;                     /* the cap, in bytes */
    double started;
    irb_ising_tally *tally; /* of the last pass */
} irb_ising_job;

/* Checks the options and starts the devices, for about `passes` passes by the options' method. The
 * job must be zeros but for its plan's gallery, templates and `chosen`, which is the job's to free.
 * The gallery must outlive it. Closing is safe after a failure, and on zeros. */
irb_status irb_ising_job_open(irb_ising_job *job, const irb_ising_options *options, uint64_t passes,
                              const irb_run_options *run, irb_error *error);
void irb_ising_job_close(irb_ising_job *job);

/* The items for one batch: enough to keep a device busy in some tens of megabytes, or in an eighth
 * of irb_run_options.memory if that is less. */
size_t irb_ising_job_capacity(const irb_ising_job *job);

/* Fills the batch with the items from `first`, as many as it holds or as are left, which may be
 * none. If that succeeds, they are added to the job's tally. */
irb_status irb_ising_job_run(irb_ising_job *job, uint64_t first, irb_ising_batch *batch,
                             irb_error *error);

/* The tally's figures. The time is that since the job was opened. */
irb_ising_result irb_ising_job_result(const irb_ising_job *job);

/* Takes each batch of a pass, in order. */
typedef irb_status irb_ising_sink(void *context, const irb_ising_batch *batch, irb_error *error);

/* Reconstructs all the job's templates under `options`, whose method must be the one that it was
 * opened for. `sink` may be NULL. */
irb_status irb_ising_job_pass(irb_ising_job *job, const irb_ising_options *options,
                              irb_ising_sink *sink, void *context, irb_error *error);

#endif
