/* What the studies share: reconstructing some of a gallery's templates again and again, and finding
 * the couplings and the threshold that suit the gallery. */
#ifndef IRB_RECONSTRUCT_STUDIES_EXPERIMENT_H
#define IRB_RECONSTRUCT_STUDIES_EXPERIMENT_H

#include "irisbatch/studies.h"
#include "reconstruct/job.h"

typedef struct irb_experiment {
    size_t *chosen, templates;
    irb_ising_job *job;
    irb_ising_tally *tally; /* of the last pass */
} irb_experiment;

/* For about `passes` passes by the method of `first`. `experiment` starts as zeros, and is to be
 * closed whatever happens. */
irb_status irb_experiment_open(irb_experiment *experiment, const irb_gallery *gallery,
                               size_t templates, const irb_ising_options *first, uint64_t passes,
                               const irb_run_options *run, irb_error *error);
void irb_experiment_close(irb_experiment *experiment);

/* Makes one pass. `sink` may be NULL. */
irb_status irb_experiment_run(irb_experiment *experiment, const irb_ising_options *options,
                              irb_ising_sink *sink, void *context, irb_error *error);

/* `options` with its seeds drawn at random, and no marginals. */
irb_ising_options irb_at_fraction(irb_ising_options options, double fraction);

/* Checks a study's options at each of its fractions. Couplings may still be NaN. */
irb_status irb_study_check(const irb_ising_options *options, const double *fractions, size_t count,
                           irb_shape shape, irb_error *error);

static inline bool irb_is_papers_shape(irb_shape shape) {
    return irb_shape_equal(shape, (irb_shape){2, IRB_PAPER_RINGS, IRB_PAPER_ANGLES});
}

/* Replaces each coupling that is NaN: by the paper's at its shape, or if the method has none, and
 * else by the one that reconstructs a few of the templates best from the seeds of `options`. */
irb_status irb_couplings_choose(const irb_gallery *gallery, irb_ising_options *options,
                                const irb_run_options *run, bool *fitted, irb_error *error);

/* Checks a threshold that may be NaN, for one still to be chosen. */
irb_status irb_threshold_check(double threshold, irb_error *error);

/* All pairs of the gallery by MinHD, without intervals. */
irb_status irb_study_match(const irb_gallery *gallery, int shifts, int min_bits,
                           const irb_run_options *run, irb_match_result **match, irb_error *error);

#endif
