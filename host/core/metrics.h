/* Statistics and error rates, from histograms alone. */
#ifndef IRB_CORE_METRICS_H
#define IRB_CORE_METRICS_H

#include "core/tally.h"

/* `bins` is [IRB_BINS], and must outlive the result. */
irb_distribution irb_distribution_of(const uint64_t *bins);

/* The grid step at or below a threshold in [0, 1]. */
int irb_threshold_step(double threshold);

irb_operating_point irb_point_at(const irb_evaluation *evaluation, int step);

/* Fills every figure of `result` from its tally. It must already say whether it is labelled. */
irb_status irb_result_evaluate(irb_match_result *result, const double *thresholds,
                               size_t threshold_count, irb_error *error);

#endif
