/* One thread's means of scoring tiles on a device: a queue, kernels and working memory. */
#ifndef IRB_OPENCL_MATCH_SCORER_H
#define IRB_OPENCL_MATCH_SCORER_H

#include "backends/opencl/match/panels.h"
#include "base/util.h"
#include "match/matcher.h"

typedef struct irb_cl_scorer {
    const irb_cl_program *program;
    irb_cl_queue queue;
    irb_cl_kernel kernels[IRB_CL_KERNELS];
    irb_cl_scratch probes; /* those of a batch, once prepared */
    irb_cl_scratch run_counts, changes, a_cutoffs, b_cutoffs, device_bins, returned;
    irb_cl_scratch a_tags, b_tags, lists, kept; /* for sifting */
    uint32_t *bins;                             /* as last read from the device */
    char *records; /* likewise; it is kept, as fresh pages would cost more than the reading */
    size_t records_size;
    size_t wanted_workgroups; /* in a launch, to keep the device busy */

    const irb_tile *tile;   /* the one in hand, */
    irb_cl_panels *panels;  /* where its templates are, */
    irb_cl_tally tally;     /* and how its pairs are counted */
    uint64_t placed_by;     /* the number of pairs from which tally.middle was taken */
    irb_cl_sifting sifting; /* if it is scored in stages */
    irb_cl_panel *a, *b;    /* of the batch in hand */
    uint64_t paced_units;   /* what the device is known to finish in a launch's time */
    uint64_t queued_units;  /* since the last wait */
    double queued_at;
} irb_cl_scorer;

/* Closing is safe after a failure, and on zeros. */
irb_status irb_cl_scorer_open(const irb_cl_program *program, irb_cl_scorer *scorer,
                              irb_error *error);
void irb_cl_scorer_close(irb_cl_scorer *scorer);

/* As irb_matcher.score, for the query that `panels` holds. Without a sink it only takes its time.
 */
irb_status irb_cl_score(irb_cl_scorer *scorer, irb_cl_panels *panels, const irb_tile *tile,
                        const irb_sink *sink, irb_error *error);

static inline size_t irb_cl_record_bytes(const irb_rules *rules) {
    return (IRB_CL_RECORD_HEAD + rules->comparator_count) * sizeof(cl_int);
}

/* Gives the sink some records. They are followed in memory by room for one irb_scored_pair. */
void irb_cl_deliver(const irb_rules *rules, const char *records, size_t count,
                    const irb_sink *sink);

/* ---- Between scorer.c and stages.c, for the tile in hand ---- */

enum { IRB_CL_MOST_TOP = 1024 }; /* for sifting, which takes `top` atomic operations a pair */

/* Queues the scoring of a part of it. */
irb_status irb_cl_queue_pairs(irb_cl_scorer *scorer, const irb_tile *part, irb_error *error);

/* Waits, and reads how many pairs are to be returned so far, and the bins too if `with_bins`.
 * IRB_SPLIT if those pairs found no room. */
irb_status irb_cl_read_counts(irb_cl_scorer *scorer, bool with_bins, int *returned,
                              irb_error *error);

irb_status irb_cl_score_in_stages(irb_cl_scorer *scorer, irb_error *error);

/* ---- For the methods ---- */

static inline size_t irb_cl_slices(const irb_cl_batch *batch) {
    return irb_divide_up(batch->b_end, IRB_CL_SLICE) - batch->b_begin / IRB_CL_SLICE;
}

static inline size_t irb_cl_units(const irb_cl_batch *batch) {
    return batch->a_count * irb_cl_slices(batch);
}

/* A work-group of `items` scores `probes` against `templates` in each round. */
typedef struct irb_cl_workgroup {
    size_t items, probes, templates;
} irb_cl_workgroup;

/* Launches the kernel that scores, with SCORING_PARAMETERS and then up to three buffers of its own.
 */
irb_status irb_cl_launch_scoring(irb_cl_scorer *scorer, irb_cl_batch batch,
                                 irb_cl_workgroup workgroup, const cl_mem *own, size_t own_count,
                                 irb_error *error);

#endif
