/* One method, ready to score one query on one device: its program, the resident templates, and a
 * scorer for each worker. */
#ifndef IRB_OPENCL_MATCH_PIPELINE_H
#define IRB_OPENCL_MATCH_PIPELINE_H

#include "backends/opencl/match/scorer.h"

typedef struct irb_cl_pipeline {
    irb_cl_program program;
    irb_cl_panels panels;
    irb_cl_scorer scorers[IRB_CL_WORKERS];
} irb_cl_pipeline;

/* The pipeline is neither tuned nor tested. Free it even after a failure. */
irb_status irb_cl_pipeline_create(const irb_cl *cl, const irb_cl_method *method,
                                  const irb_query *query, irb_cl_pipeline **pipeline,
                                  irb_error *error);
void irb_cl_pipeline_free(irb_cl_pipeline *pipeline);

/* Scores a few made-up templates of the query's shape by its rules, and fails unless the device
 * agrees with the CPU on all of it. */
irb_status irb_cl_self_test(irb_cl_pipeline *pipeline, irb_error *error);

/* What an earlier irb_cl_tune left in the cache; its rate is 0 if there is nothing. */
irb_cl_tuning irb_cl_cached_tuning(const irb_cl *cl, const irb_cl_method *method,
                                   const irb_query *query);

/* Hears of each setting that is tried. */
typedef void irb_cl_trial_report(void *context, const irb_cl_tuning *tried);

/* Times the method's choices of sizes on a corner of the query, takes the best and caches them.
 * `report` may be NULL. */
irb_status irb_cl_tune(irb_cl_pipeline *pipeline, irb_cl_trial_report *report, void *context,
                       irb_error *error);

/* Takes the cached tuning or, for a run that is long enough to repay it, tunes. */
irb_status irb_cl_tune_if_worthwhile(irb_cl_pipeline *pipeline, irb_error *error);

#endif
