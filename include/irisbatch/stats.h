/* Error rates and their confidence intervals. A figure that is undefined is NaN. */
#ifndef IRISBATCH_STATS_H
#define IRISBATCH_STATS_H

#include "base.h"

enum { IRB_SCORE_STEPS = 100000, IRB_MAX_COMPARATORS = 16, IRB_MAX_TARGETS = 18 };

/* The scores of one kind of pair. Failed pairs are in `count` but not in the mean and deviation. */
typedef struct irb_distribution {
    uint64_t count, failed;
    double mean, std;
    const uint64_t *bins; /* [IRB_SCORE_STEPS + 1]: bin i holds scores in (i - 1, i] steps */
} irb_distribution;

/* A 95% confidence interval, from resampling eyes. */
typedef struct irb_interval {
    double low, high;
} irb_interval;

/* A comparator's rate less the first comparator's, both judged on the same resamples. */
typedef struct irb_difference {
    double value;
    irb_interval interval;
} irb_difference;

/* The errors at one threshold. Where the threshold is NaN, the counts mean nothing. */
typedef struct irb_operating_point {
    double threshold, fmr, fnmr;
    uint64_t false_matches, false_non_matches;
    irb_interval fnmr_interval; /* at a target FMR, it allows for the threshold's own uncertainty */
    irb_interval fmr_interval;  /* of the FMR that this threshold would give on other eyes */
    double target;              /* the FMR that the threshold was chosen for, if it was */
} irb_operating_point;

/* One comparator's figures. Without labels, `impostor` describes all pairs and rates are NaN. */
typedef struct irb_evaluation {
    const char *comparator;
    irb_distribution genuine, impostor;
    /* NULL for a comparator. Another matcher's bins are uneven: bin i ends at its scores[i]. */
    const double *scores;
    size_t failed_to_enrol; /* images that gave no template, and so are in no pair */
    double d_prime;         /* negative if impostors are closer than genuine pairs */
    double eer;
    irb_interval eer_interval;
    irb_operating_point at_eer;

    /* The targets that were asked for; or else 1%, 0.1%, 0.01%, and on while the data allows. */
    bool targets_given;
    int target_count;
    irb_operating_point at_fmr[IRB_MAX_TARGETS];
    size_t threshold_count;
    irb_operating_point *at_threshold;

    irb_difference eer_difference, fnmr_difference[IRB_MAX_TARGETS]; /* NaN for the first */
} irb_evaluation;

#endif
