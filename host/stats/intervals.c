/* Confidence intervals: around the exact rate, as wide as the resamples' variance demands.
 *
 * Percentiles of the resamples would cover too little, since errors come in clumps, from the odd
 * bad template, and a resample can hold no clump that the data lacks. So a rate is taken to be
 * gamma distributed, and its upper limit allows for one more clump, as in Fay and Feuer's interval
 * for a weighted sum of counts. Only square roots are used, which are the same on every machine. */
#include "stats/intervals.h"

#include <math.h>

#include "base/memory.h"
#include "base/util.h"
#include "stats/bootstrap.h"
#include "stats/metrics.h"
#include "stats/result.h"

typedef struct {
    irb_bootstrap bootstrap;
    double *figures; /* [1 + IRB_MAX_TARGETS][resamples]: the system's EER and FNMRs */
    double *first;   /* the same, of the first system */
    double first_clump;

    /* Of the selected system. */
    int bundles[IRB_CLASSES];  /* that have such pairs */
    double clump[IRB_CLASSES]; /* as a share of those pairs */
} resampling;

/* At 97.5%. */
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
    int bundles = IRB_MAX(s->bundles[IRB_IMPOSTOR], s->bundles[IRB_GENUINE]);
    return variance * bundles / (bundles - 1);
}

/* Wilson and Hilferty's approximation, `deviations` from the middle. */
static double gamma_quantile(double mean, double variance, double deviations) {
    if (mean <= 0) return 0;
    double c = variance / (9 * mean * mean), root = fmax(0, 1 - c + deviations * sqrt(c));
    return mean * root * root * root;
}

irb_interval irb_rate_interval(double rate, double variance, double clump, int bundles) {
    if (rate > 0.5) {
        irb_interval rest = irb_rate_interval(1 - rate, variance, clump, bundles);
        return (irb_interval){1 - rest.high, 1 - rest.low};
    }
    double critical = student_t(bundles - 1);
    double high = gamma_quantile(rate + clump, variance + clump * clump, critical);
    double low = gamma_quantile(rate, variance, -critical);
    /* That far down the approximation gives digits that mean nothing. */
    return (irb_interval){low < rate / 100 ? 0 : low, fmin(1, fmax(high, rate + clump))};
}

/* Of a rate among the pairs of one class. */
static irb_interval rate_interval(const resampling *s, int class, double rate,
                                  const double *figures, double clump) {
    /* Pairs that share eyes are never better evidence than as many independent ones. */
    double independent = rate * (1 - rate) / s->bootstrap.pairs[class];
    return irb_rate_interval(rate, fmax(variance_of(s, figures, NULL), independent), clump,
                             s->bundles[class]);
}

/* Of the FMR or the FNMR at a threshold that is held fixed. */
static void bound_errors(resampling *s, int class, irb_operating_point *point) {
    if (isnan(point->threshold) || s->bundles[class] < 2) return;
    irb_bootstrap_errors_at(&s->bootstrap, class, irb_threshold_step(point->threshold), s->figures);
    if (class == IRB_GENUINE)
        point->fnmr_interval = rate_interval(s, class, point->fnmr, s->figures, s->clump[class]);
    else
        point->fmr_interval = rate_interval(s, class, point->fmr, s->figures, s->clump[class]);
}

/* Returns whether the EER has an interval. If so, s->figures holds the resampled rates. */
static bool bound_rates(resampling *s, irb_evaluation *e) {
    for (int class = 0; class < IRB_CLASSES; class ++) {
        for (size_t i = 0; i < e->threshold_count; i++) bound_errors(s, class, &e->at_threshold[i]);
        bound_errors(s, class, &e->at_eer);
    }
    for (int i = 0; i < e->target_count; i++) bound_errors(s, IRB_IMPOSTOR, &e->at_fmr[i]);
    if (isnan(e->eer) || s->bundles[IRB_GENUINE] < 2) return false;

    irb_bootstrap *b = &s->bootstrap;
    double clump = s->clump[IRB_GENUINE];
    irb_bootstrap_eer(b, irb_threshold_step(e->at_eer.threshold), s->figures);
    e->eer_interval =
        rate_interval(s, IRB_GENUINE, e->eer, s->figures, fmax(clump, 1.0 / e->impostor.count));
    for (int i = 0; i < e->target_count; i++) {
        irb_operating_point *point = &e->at_fmr[i];
        double *figures = s->figures + (size_t)(1 + i) * b->resamples;
        if (isnan(point->threshold)) continue;
        irb_bootstrap_fnmr_at_fmr(b, irb_threshold_step(point->threshold), point->target, figures);
        point->fnmr_interval = rate_interval(s, IRB_GENUINE, point->fnmr, figures, clump);
    }
    return true;
}

/* `row` says which of the figures. */
static irb_difference difference_of(const resampling *s, double value, size_t row) {
    if (isnan(value)) return (irb_difference){NAN, {NAN, NAN}};
    size_t at = row * s->bootstrap.resamples;
    double variance = variance_of(s, s->figures + at, s->first + at);
    double clump = fmax(s->clump[IRB_GENUINE], s->first_clump);
    double reach = student_t(s->bundles[IRB_GENUINE] - 1) * sqrt(variance + clump * clump);
    return (irb_difference){value, {fmax(-1, value - reach), fmin(1, value + reach)}};
}

static void bound_differences(const resampling *s, irb_evaluation *e, const irb_evaluation *first) {
    e->eer_difference = difference_of(s, e->eer - first->eer, 0);
    for (int i = 0; i < e->target_count; i++)
        e->fnmr_difference[i] = difference_of(s, e->at_fmr[i].fnmr - first->at_fmr[i].fnmr, 1 + i);
}

static void select_system(resampling *s, const irb_bundle_counts *counts, const irb_evaluation *e) {
    irb_bootstrap_select(&s->bootstrap, counts, e);
    for (int class = 0; class < IRB_CLASSES; class ++) {
        uint64_t pairs = s->bootstrap.pairs[class];
        s->clump[class] = counts->clump[class] / IRB_MAX(pairs, 1);
        s->bundles[class] = 0;
        for (int k = 0; pairs && k < IRB_BUNDLES; k++)
            s->bundles[class] += counts->pairs[class][k] > 0;
    }
}

bool irb_add_intervals(irb_evaluation *systems, const irb_bundle_counts *counts, int count,
                       int resamples, uint64_t seed) {
    size_t figures = (size_t)(1 + IRB_MAX_TARGETS) * resamples;
    IRB_AUTOFREE double *room = irb_alloc_zeros(2 * figures, sizeof *room);
    IRB_AUTO(irb_bootstrap_close) irb_bootstrap bootstrap = {0};
    if (!room || !irb_bootstrap_open(&bootstrap, counts, count, resamples, seed)) return false;
    resampling s = {bootstrap, .figures = room, .first = room + figures};
    for (int i = 0; i < count; i++) {
        select_system(&s, &counts[i], &systems[i]);
        if (!bound_rates(&s, &systems[i])) continue;
        if (i == 0) {
            memcpy(s.first, s.figures, figures * sizeof *s.first);
            s.first_clump = s.clump[IRB_GENUINE];
        } else if (counts[i].paired && !isnan(systems->eer_interval.low)) {
            bound_differences(&s, &systems[i], systems);
        }
    }
    return true;
}

irb_bundle_counts irb_result_bundle_counts(const irb_match_result *result, int comparator) {
    const irb_manifest *manifest = irb_result_of(result)->manifest;
    const irb_tally *tally = irb_result_of(result)->tally;
    irb_bundle_counts counts = {.cells = irb_tally_cell(tally, comparator, 0, 0),
                                .cutoff_cell = manifest->cutoff_cell[comparator],
                                .paired = true};
    memcpy(counts.pairs[IRB_IMPOSTOR], manifest->exposure, sizeof manifest->exposure);
    /* A bad template fails all its genuine pairs: twenty, say, for an enrolment and one for a
     * probe. One that resembles another eye matches all the templates of that eye. */
    for (size_t i = 0; i < tally->entries; i++) {
        counts.pairs[IRB_GENUINE][manifest->entries[i].bundle] += tally->mates[i];
        counts.clump[IRB_GENUINE] = fmax(counts.clump[IRB_GENUINE], tally->mates[i]);
    }
    counts.clump[IRB_IMPOSTOR] = (double)tally->entries / IRB_MAX(result->eyes, 1);
    return counts;
}

bool irb_result_resample(irb_match_result *result) {
    if (!result->labelled || !result->settings.resamples) return true;
    irb_bundle_counts counts[IRB_MAX_COMPARATORS];
    for (int c = 0; c < result->comparator_count; c++)
        counts[c] = irb_result_bundle_counts(result, c);
    return irb_add_intervals(result->evaluations, counts, result->comparator_count,
                             result->settings.resamples, result->settings.seed);
}
