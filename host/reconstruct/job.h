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
    irb_ising_tally tally; /* of the last pass */
} irb_ising_job;

/* Checks the options and starts the device. The gallery must outlive the job. */
irb_status irb_ising_job_create(const irb_gallery *gallery, const irb_ising_options *options,
                                const irb_run_options *run, irb_ising_job **job, irb_error *error);
void irb_ising_job_free(irb_ising_job *job);

/* Room for `capacity` items. With 0, for enough to keep a device busy in some tens of megabytes,
 * or an eighth of irb_run_options.memory if that is less. */
irb_status irb_ising_batch_create(const irb_ising_job *job, size_t capacity,
                                  irb_ising_batch **batch, irb_error *error);

/* Fills the batch with the items from `first`, as many as it holds or as are left, which may be
 * none. If that succeeds, they are added to the job's tally. */
irb_status irb_ising_job_run(irb_ising_job *job, uint64_t first, irb_ising_batch *batch,
                             irb_error *error);

/* The tally's figures. The time is that since the job was created. */
irb_ising_result irb_ising_job_result(const irb_ising_job *job);

/* A job for about `passes` passes by the method of `options`. `chosen` is as in irb_ising_plan, and
 * is the job's to free, even if this fails. */
irb_status irb_ising_job_open(const irb_gallery *gallery, size_t *chosen, size_t templates,
                              const irb_ising_options *options, uint64_t passes,
                              const irb_run_options *run, irb_ising_job **job, irb_error *error);

/* Takes each batch of a pass, in order. */
typedef irb_status irb_ising_sink(void *context, const irb_ising_batch *batch, irb_error *error);

/* Reconstructs all the job's templates under `options`, whose method must be the one that it was
 * opened for. `sink` may be NULL. */
irb_status irb_ising_job_pass(irb_ising_job *job, const irb_ising_options *options,
                              irb_ising_sink *sink, void *context, irb_error *error);

#endif
