/* One thread's means of scoring tiles on a device: a queue, kernels and working memory. */
#ifndef IRB_OPENCL_MATCH_SCORER_H
#define IRB_OPENCL_MATCH_SCORER_H

#include "backends/opencl/match/panels.h"
#include "match/backend.h"

/* A buffer that grows on demand, so that a small job takes little memory. */
typedef struct irb_cl_scratch {
    cl_mem buffer;
    size_t bytes;
} irb_cl_scratch;

typedef struct irb_cl_scorer {
    const irb_cl_matcher *matcher;
    cl_command_queue queue;
    irb_cl_entry list_runs, count_changes, score_pairs;
    irb_cl_scratch runs, run_counts, changes, a_gates, b_gates, bins, records, record_count;
    uint64_t paced_units; /* what the device is known to finish in a launch's time */
} irb_cl_scorer;

/* Closing is safe after a failure, and on zeros. */
irb_status irb_cl_scorer_open(const irb_cl_matcher *matcher, irb_cl_scorer *scorer,
                              irb_error *error);
void irb_cl_scorer_close(irb_cl_scorer *scorer);

/* As irb_worker.score, for the plan that `panels` holds. */
irb_status irb_cl_score(irb_cl_scorer *scorer, irb_cl_panels *panels, const irb_tile *tile,
                        const irb_sink *sink, irb_error *error);

/* Scores a few made-up templates of the plan's shape by its rules, and fails unless the device
 * agrees with the CPU on all of it. */
irb_status irb_cl_self_test(irb_cl_scorer *scorer, const irb_plan *plan, irb_error *error);

/* Sets matcher->sizes from the cache or, for a job long enough to repay it, by a timing run. */
irb_status irb_cl_tune(irb_cl_matcher *matcher, irb_cl_scorer *scorer, irb_cl_panels *panels,
                       irb_error *error);

#endif
