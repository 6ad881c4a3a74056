/* A plan with the devices that carry it out. */
#ifndef IRB_RECONSTRUCT_JOB_H
#define IRB_RECONSTRUCT_JOB_H

#include "reconstruct/device.h"
#include "reconstruct/kriging.h"

struct irb_ising_job {
    irb_ising_plan plan;
    irb_ising_devices devices;
    irb_kriging *kriging; /* NULL for the other methods */
    irb_observer observer;
    uint64_t items_before, items_in_all; /* for progress: a study runs one plan after another */
    uint64_t memory;                     /* the cap, in bytes */
    double started;
};

/* A job for `passes` plans in turn, which differ from this first one only in their numbers.
 * `chosen` is as in irb_ising_plan, and must outlive the job. */
irb_status irb_ising_job_open(const irb_gallery *gallery, const size_t *chosen, size_t templates,
                              const irb_ising_options *options, uint64_t passes,
                              const irb_run_options *run, irb_ising_job **job, irb_error *error);

irb_status irb_ising_job_replan(irb_ising_job *job, const irb_ising_options *options,
                                irb_error *error);

/* Takes each batch of a pass, in order. */
typedef irb_status irb_ising_sink(void *context, const irb_ising_batch *batch, irb_error *error);

/* Reconstructs all the plan's items, and makes `tally` theirs. `sink` may be NULL. */
irb_status irb_ising_job_pass(irb_ising_job *job, irb_ising_sink *sink, void *context,
                              irb_ising_tally *tally, irb_error *error);

irb_run_info irb_ising_job_info(const irb_ising_job *job);

#endif
