/* Confidence intervals: around the exact rate, as wide as the resamples' variance demands.
 *
 * Percentiles of the resamples would cover too little, since errors come in clumps, from the odd
 * bad template, and a resample can hold no clump that the data lacks. So a rate is taken to be
 * gamma distributed, and its upper limit allows for one more clump, as in Fay and Feuer's interval
 * for a weighted sum of counts. Only square roots are used, which are the same on every machine. */
#include <math.h>
#include <stdlib.h>

#include "match/result.h"
#include "stats/bootstrap.h"
#include "stats/metrics.h"

typedef struct {
    irb_bootstrap bootstrap;
    double critical; /* Student's t at 97.5% */
    double clump;    /* the share of the genuine pairs that one template is part of */
    double *first;   /* [1 + IRB_MAX_TARGETS][resamples]: the first comparator's EER and FNMRs */
    double *figures; /* the same, of the comparator in hand */
} resampling;

static double student_t(int degrees) {
    static const double few[] = {12.706, 4.303, 3.182, 2.776};
    if (degrees <= 4) return few[degrees - 1];
    return 1.96 + (2.372 + (2.823 + 2.556 / degrees) / degrees) / degrees; /* Fisher's expansion */
}

/* Of the figures or, given `less`, of their differences from those. */
static double variance_of(const resampling *s, const double *figures, const double *less) {
    const irb_bootstrap *b = &s->bootstrap;
    double sum = 0, squares = 0;
    for (int r = 0; r < b->resamples; r++) {
        double value = figures[r] - (less ? less[r] : 0);
        sum += value;
        squares += value * value;
    }
    double variance = fmax(0, squares - sum * sum / b->resamples) / (b->resamples - 1);
    return variance * b->groups / (b->groups - 1);
}

/* Wilson and Hilferty's approximation, `deviations` from the middle. */
static double gamma_quantile(double mean, double variance, double deviations) {
    if (mean <= 0) return 0;
    double c = variance / (9 * mean * mean), root = fmax(0, 1 - c + deviations * sqrt(c));
    return mean * root * root * root;
}

static irb_interval interval_around(const resampling *s, double rate, double variance,
                                    double clump) {
    if (rate > 0.5) {
        irb_interval rest = interval_around(s, 1 - rate, variance, clump);
        return (irb_interval){1 - rest.high, 1 - rest.low};
    }
    double high = gamma_quantile(rate + clump, variance + clump * clump, s->critical);
    double low = gamma_quantile(rate, variance, -s->critical);
    /* That far down the approximation gives digits that mean nothing. */
    return (irb_interval){low < rate / 100 ? 0 : low, fmin(1, fmax(high, rate + clump))};
}

static irb_interval rate_interval(const resampling *s, double rate, const double *figures,
                                  double clump) {
    /* Pairs that share eyes are never better evidence than as many independent ones. */
    double independent = rate * (1 - rate) / s->bootstrap.pairs[IRB_GENUINE];
    return interval_around(s, rate, fmax(variance_of(s, figures, NULL), independent), clump);
}

/* `row` says which of the figures. */
static irb_difference difference_of(const resampling *s, double value, size_t row) {
    size_t at = row * s->bootstrap.resamples;
    double variance = variance_of(s, s->figures + at, s->first + at);
    double reach = s->critical * sqrt(variance + s->clump * s->clump);
    if (isnan(value)) return (irb_difference){NAN, {NAN, NAN}};
    return (irb_difference){value, {fmax(-1, value - reach), fmin(1, value + reach)}};
}

static void bound_at_threshold(resampling *s, irb_operating_point *point) {
    if (isnan(point->threshold)) return;
    irb_bootstrap_fnmr_at_step(&s->bootstrap, irb_threshold_step(point->threshold), s->figures);
    point->fnmr_interval = rate_interval(s, point->fnmr, s->figures, s->clump);
}

static void bound_rates(resampling *s, irb_evaluation *e, size_t threshold_count) {
    irb_bootstrap *b = &s->bootstrap;
    for (size_t i = 0; i < threshold_count; i++) bound_at_threshold(s, &e->at_threshold[i]);
    bound_at_threshold(s, &e->at_eer);
    if (isnan(e->eer)) return;

    irb_bootstrap_eer(b, irb_threshold_step(e->at_eer.threshold), s->figures);
    e->eer_interval = rate_interval(s, e->eer, s->figures, fmax(s->clump, 1.0 / e->impostor.count));
    for (int i = 0; i < e->target_count; i++) {
        irb_operating_point *point = &e->at_fmr[i];
        double *figures = s->figures + (size_t)(1 + i) * b->resamples;
        if (isnan(point->threshold)) continue;
        irb_bootstrap_fnmr_at_fmr(b, irb_threshold_step(point->threshold), irb_target_fmr(i),
                                  figures);
        point->fnmr_interval = rate_interval(s, point->fnmr, figures, s->clump);
    }
}

static void bound_differences(const resampling *s, irb_evaluation *e, const irb_evaluation *first) {
    e->eer_difference = difference_of(s, e->eer - first->eer, 0);
    for (int i = 0; i < e->target_count; i++)
        e->fnmr_difference[i] = difference_of(s, e->at_fmr[i].fnmr - first->at_fmr[i].fnmr, 1 + i);
}

static void bound_all(resampling *s, irb_match_result *result, size_t figure_count) {
    const irb_tally *tally = result->tally;
    size_t mated = 0;
    for (size_t i = 0; i < tally->entries; i++) mated += tally->mates[i] > 0;
    s->clump = 2.0 / mated;
    s->critical = student_t(s->bootstrap.genuine_groups - 1);
    for (int c = 0; c < result->comparator_count; c++) {
        irb_evaluation *e = &result->evaluations[c];
        irb_bootstrap_select(&s->bootstrap, c, e);
        bound_rates(s, e, result->threshold_count);
        if (c == 0)
            memcpy(s->first, s->figures, figure_count * sizeof *s->first);
        else
            bound_differences(s, e, &result->evaluations[0]);
    }
}

bool irb_result_resample(irb_match_result *result) {
    if (!irb_outline_has_intervals(result->outline)) return true;
    size_t count = (size_t)(1 + result->evaluations[0].target_count) * result->settings.resamples;
    resampling s = {.first = calloc(count, sizeof(double)),
                    .figures = calloc(count, sizeof(double))};
    bool ready =
        irb_bootstrap_open(&s.bootstrap, result->outline, result->tally) && s.first && s.figures;
    if (ready && s.bootstrap.genuine_groups > 1) bound_all(&s, result, count);
    irb_bootstrap_close(&s.bootstrap);
    free(s.first);
    free(s.figures);
    return ready;
}
