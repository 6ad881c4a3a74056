#include "stats/metrics.h"

#include <math.h>

#include "base/memory.h"
#include "irisbatch/bindings.h"
#include "stats/result.h"

_Static_assert((int)IRB_SCORE_STEPS == IRB_GRID && (int)IRB_MAX_COMPARATORS >= IRB_COMPARATORS,
               "the public header must agree with the rules");

enum {
    ALWAYS_LISTED_TARGETS = 3,
    LEAST_FALSE_MATCHES = 3, /* the rule of three: fewer say nothing of a rate */
};

typedef unsigned __int128 product; /* of two counts of pairs */

static const irb_operating_point no_point = {.threshold = NAN,
                                             .fmr = NAN,
                                             .fnmr = NAN,
                                             .fnmr_interval = {NAN, NAN},
                                             .fmr_interval = {NAN, NAN},
                                             .target = NAN};
static const irb_difference no_difference = {NAN, {NAN, NAN}};

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

irb_distribution irb_distribution_of(const uint64_t *bins) {
    uint64_t scored = 0;
    product steps = 0;
    int first = IRB_GRID + 1, last = 0;
    irb_will_read(bins, IRB_BINS * sizeof *bins);
    IRB_FOR_NONZERO (step, bins, IRB_GRID + 1) {
        if (!scored) first = (int)step;
        last = (int)step;
        scored += bins[step];
        steps += (product)bins[step] * step;
    }
    /* From the first score, so that a single repeated score has a variance of exactly zero. */
    double offset = ratio((double)(steps - (product)scored * first), scored), squares = 0;
    for (int step = first; step <= last; step++)
        squares += bins[step] * (step - first - offset) * (step - first - offset);
    return (irb_distribution){.count = scored + bins[IRB_NO_STEP],
                              .failed = bins[IRB_NO_STEP],
                              .mean = (first + offset) / IRB_GRID,
                              .std = sqrt(ratio(squares, scored)) / IRB_GRID,
                              .bins = bins};
}

irb_operating_point irb_point_at(const irb_evaluation *e, int step) {
    irb_operating_point point = no_point;
    point.threshold = (double)step / IRB_GRID;
    point.false_non_matches = e->genuine.count;
    for (int i = 0; i <= step; i++) {
        point.false_matches += e->impostor.bins[i];
        point.false_non_matches -= e->genuine.bins[i];
    }
    point.fmr = ratio(point.false_matches, e->impostor.count);
    point.fnmr = ratio(point.false_non_matches, e->genuine.count);
    return point;
}

/* The lowest threshold that brings FMR and FNMR closest. */
static irb_operating_point equal_error_point(const irb_evaluation *e) {
    if (!e->genuine.count || !e->impostor.count) return no_point;
    uint64_t false_matches = 0, false_non_matches = e->genuine.count;
    product least_gap = ~(product)0;
    int best = 0;
    for (int step = 0; step <= IRB_GRID; step++) {
        false_matches += e->impostor.bins[step];
        false_non_matches -= e->genuine.bins[step];
        product fmr = (product)false_matches * e->genuine.count;
        product fnmr = (product)false_non_matches * e->impostor.count;
        product gap = fmr > fnmr ? fmr - fnmr : fnmr - fmr;
        if (gap < least_gap) least_gap = gap, best = step;
        if (fmr >= fnmr) break; /* from here the gap only widens */
    }
    return irb_point_at(e, best);
}

irb_operating_point irb_point_allowing(const irb_evaluation *e, uint64_t allowed) {
    if (allowed < LEAST_FALSE_MATCHES) return no_point;
    int step = 0;
    for (uint64_t seen = 0; step <= IRB_GRID && (seen += e->impostor.bins[step]) <= allowed;)
        step++;
    return step > 0 ? irb_point_at(e, step - 1) : no_point;
}

void irb_set_targets(irb_evaluation *e, const double *fmrs, size_t fmr_count, uint64_t impostors) {
    for (int i = 0; i < IRB_MAX_TARGETS; i++) e->at_fmr[i] = no_point;
    e->targets_given = fmr_count > 0;
    e->target_count = (int)fmr_count;
    for (size_t i = 0; i < fmr_count; i++) e->at_fmr[i].target = fmrs[i];
    if (e->targets_given) return;
    double inverse = 10;
    for (uint64_t allowed = impostors / 100;
         e->target_count < ALWAYS_LISTED_TARGETS || allowed >= LEAST_FALSE_MATCHES; allowed /= 10)
        e->at_fmr[e->target_count++].target = 1 / (inverse *= 10);
}

const irb_operating_point *irb_main_point(const irb_evaluation *whole, const irb_evaluation *e) {
    if (whole->threshold_count) return e->at_threshold;
    /* The usual targets begin with 1% and 0.1%. */
    for (int i = whole->targets_given ? 0 : 1; i >= 0; i--)
        if (!isnan(whole->at_fmr[i].threshold)) return &e->at_fmr[i];
    return NULL;
}

static double d_prime(const irb_distribution *genuine, const irb_distribution *impostor) {
    double spread = sqrt((genuine->std * genuine->std + impostor->std * impostor->std) / 2);
    return ratio(impostor->mean - genuine->mean, spread);
}

void irb_count_rates(irb_evaluation *e, bool labelled) {
    e->d_prime = d_prime(&e->genuine, &e->impostor);
    e->at_eer = equal_error_point(e);
    e->eer = (e->at_eer.fmr + e->at_eer.fnmr) / 2;
    for (irb_operating_point *p = e->at_fmr; labelled && p < e->at_fmr + e->target_count; p++) {
        double target = p->target;
        *p = irb_point_allowing(e, irb_whole_part(target, e->impostor.count));
        p->target = target;
    }
    e->eer_interval = no_difference.interval;
    e->eer_difference = no_difference;
    for (int i = 0; i < IRB_MAX_TARGETS; i++) e->fnmr_difference[i] = no_difference;
}

static irb_distribution tallied(const irb_tally *tally, int class, int histogram) {
    return irb_distribution_of(tally->counts + irb_tally_bins_at(tally, class, histogram));
}

static void evaluate_shifts(irb_match_result *result) {
    const irb_tally *tally = irb_result_of(result)->tally;
    result->unshifted_genuine = tallied(tally, IRB_GENUINE, tally->comparators);
    result->unshifted_impostor = tallied(tally, IRB_IMPOSTOR, tally->comparators);
    double p = result->unshifted_impostor.mean, std = result->unshifted_impostor.std;
    result->degrees_of_freedom = result->labelled ? ratio(p * (1 - p), std * std) : NAN;

    const uint64_t *shifts = result->genuine_shifts = tally->counts + irb_tally_shifts_at(tally);
    const irb_distribution *genuine = &result->evaluations[0].genuine;
    uint64_t at_limit = shifts[0] + (tally->shifts ? shifts[2 * tally->shifts] : 0);
    result->genuine_at_shift_limit = ratio(at_limit, genuine->count - genuine->failed);
}

bool irb_result_evaluate(irb_match_result *result) {
    const irb_manifest *manifest = irb_result_of(result)->manifest;
    size_t threshold_count = result->threshold_count = manifest->threshold_count;
    for (int c = 0; c < result->comparator_count; c++) {
        irb_evaluation *e = &result->evaluations[c];
        e->genuine = tallied(irb_result_of(result)->tally, IRB_GENUINE, c);
        e->impostor = tallied(irb_result_of(result)->tally, IRB_IMPOSTOR, c);
        e->threshold_count = threshold_count;
        e->failed_to_enrol = result->failed_to_enrol;
        irb_set_targets(e, manifest->fmrs, manifest->fmr_count,
                        result->labelled ? e->impostor.count : 0);
        irb_count_rates(e, result->labelled);
        if (!threshold_count) continue;
        e->at_threshold = irb_result_alloc(result, threshold_count, sizeof *e->at_threshold);
        if (!e->at_threshold) return false;
        for (size_t i = 0; i < threshold_count; i++) {
            e->at_threshold[i] = irb_point_at(e, irb_threshold_step(manifest->thresholds[i]));
            if (!result->labelled) e->at_threshold[i].fmr = NAN;
        }
    }
    evaluate_shifts(result);
    return true;
}

void irb_match_curves(const irb_match_result *result, int comparator, uint64_t *genuine,
                      uint64_t *impostor, double *fmr, double *fnmr) {
    const irb_evaluation *e = &result->evaluations[comparator];
    uint64_t false_matches = 0, false_non_matches = e->genuine.count;
    for (int step = 0; step <= IRB_SCORE_STEPS; step++) {
        genuine[step] = e->genuine.bins[step];
        impostor[step] = e->impostor.bins[step];
        false_matches += impostor[step];
        false_non_matches -= genuine[step];
        fmr[step] = result->labelled ? ratio(false_matches, e->impostor.count) : NAN;
        fnmr[step] = ratio(false_non_matches, e->genuine.count);
    }
}
