/* The trained parameters of the Gaussian-fit and learned comparators. */
#ifndef IRISBATCH_MODEL_H
#define IRISBATCH_MODEL_H

#include "gallery.h"

/* What the learned comparator sees of a pair's HD over its eligible shifts. */
typedef enum irb_feature {
    IRB_FEATURE_LEAST,
    IRB_FEATURE_GREATEST,
    IRB_FEATURE_MEAN,
    IRB_FEATURE_SPREAD,   /* mean absolute deviation from the mean */
    IRB_FEATURE_AT_LIMIT, /* 1 if the best shift is -K or K, else 0 */
    IRB_FEATURE_GAUSSFIT, /* the GaussFit score */
    IRB_FEATURES
} irb_feature;

/* The learned score is 1/2 + (log odds of an impostor) / IRB_LOG_ODDS_SPAN, clamped to [0, 1]. A
 * probability would crowd the pairs that matter into the grid's first and last steps. */
enum { IRB_LOG_ODDS_SPAN = 64 };

typedef struct irb_model {
    irb_shape shape;
    int shifts;
    double baseline, sigma, residual_min, residual_max;
    bool has_learned;
    double bias, weights[IRB_FEATURES]; /* log odds of an impostor = bias + weights . features */
    double *profile;      /* genuine pairs' mean 1 - HD at -K..K from the best shift, or NULL */
    char **training_eyes; /* their labels, in bytewise order */
    size_t training_eye_count;
} irb_model;

#endif
