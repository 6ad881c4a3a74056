/* What the studies share: reconstructing some of a gallery's templates again and again, and finding
 * the couplings and the threshold that suit the gallery. */
#ifndef IRB_RECONSTRUCT_STUDIES_STUDY_H
#define IRB_RECONSTRUCT_STUDIES_STUDY_H

#include "reconstruct/job.h"
#include "reconstruct/studies/results.h"

/* Opens a job of zeros, for at most `templates` of the gallery's that have a valid bit. Close it
 * even after a failure. */
irb_status irb_study_open(const irb_gallery *gallery, size_t templates,
                          const irb_ising_options *options, uint64_t passes,
                          const irb_run_options *run, irb_ising_job *job, irb_error *error);

/* `options` with its seeds drawn at random, and no marginals. */
irb_ising_options irb_at_fraction(irb_ising_options options, double fraction);

/* Checks a study's options at each of its fractions. Couplings may still be NaN. */
irb_status irb_study_check(const irb_ising_options *options, const double *fractions, size_t count,
                           irb_shape shape, irb_error *error);

static inline bool irb_is_papers_shape(irb_shape shape) {
    return irb_shape_equal(shape, (irb_shape){2, IRB_PAPER_RINGS, IRB_PAPER_ANGLES});
}

/* Chooses each coupling that is NaN. Templates of the paper's shape get the paper's, and so does
 * kriging, which ignores it. Otherwise it is `fitted`: it becomes the value that reconstructs a few
 * of the templates best from the seeds of `options`. */
irb_status irb_couplings_choose(const irb_gallery *gallery, irb_ising_options *options,
                                const irb_run_options *run, bool *fitted, irb_error *error);

/* Checks a threshold that may be NaN, for one still to be chosen. */
irb_status irb_threshold_check(double threshold, irb_error *error);

/* All pairs of the gallery by MinHD, without intervals. */
irb_status irb_study_match(const irb_gallery *gallery, int shifts, int min_bits,
                           const irb_run_options *run, irb_match_result **match, irb_error *error);

/* What a forged template has where the seeds are not. The last two are the baselines. */
typedef enum irb_forgery {
    IRB_FORGERY_REBUILT,
    IRB_FORGERY_RANDOM_FILL,
    IRB_FORGERY_MASKED,
    IRB_FORGERIES
} irb_forgery;

/* Makes one pass of the job, and matches its forgeries with the unaltered gallery, as the study's
 * own match did and at its threshold. Fills in the first of `attacks`, or with `baselines` all. */
irb_status irb_attack_pass(irb_ising_job *job, const irb_ising_options *options,
                           const irb_attack_study *study, const irb_run_options *run,
                           bool baselines, irb_attack attacks[IRB_FORGERIES], irb_error *error);

#endif
