/* The DET and ROC curves: two views of the same exact points. */
#include <math.h>

#include "report/plot/results.h"

/* In log odds. Points that are closer than this fall within about a pixel of each other. */
static const double resolution = 0.04;

static double log_odds(uint64_t errors, uint64_t pairs) {
    return log((errors + 0.5) / (pairs - errors + 0.5));
}

static bool is_reported(const irb_evaluation *e, double threshold) {
    for (int i = 0; i < e->target_count; i++)
        if (e->at_fmr[i].threshold == threshold) return true;
    return e->at_eer.threshold == threshold;
}

/* FNMR over FMR. It keeps the points that the tables give, and both ends of every visible move, so
 * their number grows only with the logarithm of the pairs. */
static void trace(irb_series *curve, const irb_evaluation *e) {
    uint64_t false_matches = 0, false_non_matches = e->genuine.count;
    double kept_at = 0;
    irb_point passed = {.detail = NAN};
    for (int step = 0; step <= IRB_SCORE_STEPS; step++) {
        double threshold = (double)step / IRB_SCORE_STEPS;
        bool wanted = step == 0 || step == IRB_SCORE_STEPS || is_reported(e, threshold);
        if (!wanted && !e->impostor.bins[step] && !e->genuine.bins[step]) continue;
        false_matches += e->impostor.bins[step];
        false_non_matches -= e->genuine.bins[step];
        irb_point point = {(double)false_matches / e->impostor.count,
                           (double)false_non_matches / e->genuine.count, threshold};
        double along = log_odds(false_matches, e->impostor.count) -
                       log_odds(false_non_matches, e->genuine.count);
        if (!wanted && along - kept_at < resolution) {
            passed = point;
            continue;
        }
        if (!isnan(passed.detail) && along - kept_at > 2 * resolution)
            g_array_append_val(curve->points, passed);
        g_array_append_val(curve->points, point);
        passed.detail = NAN;
        kept_at = along;
    }
}

/* Far enough below one error in so many pairs to show it clear of the frame. */
static double lowest_rate(uint64_t pairs) {
    return fmin(0.01, 0.5 / pairs);
}

static irb_axis rate_axis(const char *label, const char *column, irb_scale scale, double low,
                          double high) {
    irb_axis axis = {.column = column,
                     .scale = scale,
                     .percent = true,
                     .has_range = true,
                     .low = low,
                     .high = high};
    g_snprintf(axis.label, sizeof axis.label, "%s (%%)", label);
    return axis;
}

static irb_plot *add_det(GPtrArray *plots, const irb_match_result *result) {
    irb_plot *det = irb_plot_add(plots, "det", "Detection error trade-off",
                                 "Both scales are probit, on which normal scores give a straight "
                                 "line. A rate of zero lies outside the frame.");
    double worst = 0;
    for (int c = 0; c < result->comparator_count; c++) {
        const irb_evaluation *e = &result->evaluations[c];
        irb_series *curve = irb_series_add(det, e->comparator, IRB_LINE, c);
        g_snprintf(curve->remark, sizeof curve->remark, "EER %s", irb_percent_figure(e->eer).text);
        trace(curve, e);
        worst = fmax(worst, fmax(e->at_eer.fmr, e->at_eer.fnmr));
    }
    irb_series *dots = irb_series_add(det, "equal error", IRB_DOTS, IRB_BLACK_PEN);
    for (int c = 0; c < result->comparator_count; c++) {
        const irb_operating_point *point = &result->evaluations[c].at_eer;
        irb_point_add(dots, point->fmr, point->fnmr, point->threshold);
    }
    const irb_evaluation *first = &result->evaluations[0];
    double high = worst < 0.3 ? 0.5 : 0.99;
    det->x =
        rate_axis("False match rate", "fmr", IRB_PROBIT, lowest_rate(first->impostor.count), high);
    det->y = rate_axis("False non-match rate", "fnmr", IRB_PROBIT,
                       lowest_rate(first->genuine.count), high);
    det->detail.column = "threshold";
    if (worst == 0) det->note = "Genuine and impostor scores do not overlap";
    if (first->genuine.failed == first->genuine.count) det->note = "Every genuine pair failed";
    return det;
}

static void add_roc(GPtrArray *plots, const irb_plot *det, int comparators) {
    irb_plot *roc = irb_plot_add(plots, "roc", "Receiver operating characteristic",
                                 "The same points, as the share of genuine pairs that match.");
    roc->x = rate_axis("False match rate", "fmr", IRB_LOG, det->x.low, 1);
    roc->y = rate_axis("Genuine accept rate", "gar", IRB_LINEAR, 0.99, 1);
    roc->detail = det->detail;
    for (int c = 0; c < comparators; c++) {
        const irb_series *errors = det->series->pdata[c];
        irb_series *curve = irb_series_add(roc, errors->name, IRB_LINE, c);
        for (guint i = 0; i < errors->points->len; i++) {
            const irb_point *point = irb_series_point(errors, i);
            irb_point_add(curve, point->x, 1 - point->y, point->detail);
            if (point->x > 0) irb_axis_include(&roc->y, 1 - point->y);
        }
    }
    irb_axis_round(&roc->y);
}

void irb_error_plots(GPtrArray *plots, const irb_match_result *result) {
    const irb_evaluation *first = &result->evaluations[0];
    if (isnan(first->eer) || first->impostor.failed == first->impostor.count) return;
    if (isnan(first->d_prime) && first->genuine.mean == first->impostor.mean) return; /* all tied */
    add_roc(plots, add_det(plots, result), result->comparator_count);
}
