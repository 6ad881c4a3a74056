/* Statistics and error rates, from histograms alone. */
#ifndef IRB_CORE_METRICS_H
#define IRB_CORE_METRICS_H

#include "match/tally.h"

/* `bins` is [IRB_BINS], and must outlive the result. */
irb_distribution irb_distribution_of(const uint64_t *bins);

/* The most parts of `whole` that make up no more than `fraction` of it. */
uint64_t irb_whole_part(double fraction, uint64_t whole);

/* The FMR that irb_evaluation.at_fmr[index] aims at. */
double irb_target_fmr(int index);

/* The grid step at or below a threshold in [0, 1]. */
int irb_threshold_step(double threshold);

irb_operating_point irb_point_at(const irb_evaluation *evaluation, int step);

/* The highest threshold with at most `allowed` false matches; undefined if those are too few. */
irb_operating_point irb_point_allowing(const irb_evaluation *evaluation, uint64_t allowed);

#endif
