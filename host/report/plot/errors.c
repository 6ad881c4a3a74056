/* The DET and ROC curves: two views of the same exact points. */
#include <math.h>

#include "report/match.h"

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
    irb_plot_point passed = {.detail = NAN};
    for (int step = 0; step <= IRB_SCORE_STEPS; step++) {
        double threshold = e->scores ? e->scores[step] : (double)step / IRB_SCORE_STEPS;
        bool is_end = step == 0 || step == IRB_SCORE_STEPS;
        bool wanted = is_end || is_reported(e, threshold);
        bool empty = !e->impostor.bins[step] && !e->genuine.bins[step];
        if (empty && (e->scores ? !is_end : !wanted)) continue;
        false_matches += e->impostor.bins[step];
        false_non_matches -= e->genuine.bins[step];
        irb_plot_point point = {(double)false_matches / e->impostor.count,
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

static bool has_curve(const irb_evaluation *e) {
    bool all_tied = isnan(e->d_prime) && e->genuine.mean == e->impostor.mean;
    return !isnan(e->eer) && e->impostor.failed < e->impostor.count && !all_tied;
}

irb_plot *irb_det_plot(irb_document *doc, const char *name, const irb_evaluation *systems,
                       int count) {
    bool any = false;
    for (int s = 0; s < count; s++) any |= has_curve(&systems[s]);
    if (!any || !doc->for_page) return NULL;
    irb_plot *det = irb_doc_plot(doc, name, "Detection error trade-off",
                                 "Both scales are probit, on which normal scores give a straight "
                                 "line. A rate of zero lies outside the frame.");
    double worst = 0;
    uint64_t impostors = 0, genuine = 0, scored = 0;
    for (const irb_evaluation *e = systems; e < systems + count; e++) {
        if (!has_curve(e)) continue;
        irb_series *curve = irb_series_add(det, e->comparator, IRB_LINE, (int)(e - systems));
        g_snprintf(curve->remark, sizeof curve->remark, "EER %s", PERCENT(e->eer));
        trace(curve, e);
        worst = fmax(worst, fmax(e->at_eer.fmr, e->at_eer.fnmr));
        impostors = MAX(impostors, e->impostor.count);
        genuine = MAX(genuine, e->genuine.count);
        scored += e->genuine.count - e->genuine.failed;
    }
    irb_series *dots = irb_series_add(det, "equal error", IRB_DOTS, IRB_BLACK_PEN);
    for (const irb_evaluation *e = systems; e < systems + count; e++)
        if (has_curve(e)) irb_point_add(dots, e->at_eer.fmr, e->at_eer.fnmr, e->at_eer.threshold);
    double high = worst < 0.3 ? 0.5 : 0.99;
    det->x = rate_axis("False match rate", "fmr", IRB_PROBIT, lowest_rate(impostors), high);
    det->y = rate_axis("False non-match rate", "fnmr", IRB_PROBIT, lowest_rate(genuine), high);
    det->detail.column = "threshold";
    if (worst == 0) det->note = "Genuine and impostor scores do not overlap";
    if (!scored) det->note = "Every genuine pair failed";
    return det;
}

void irb_error_plots(irb_document *doc, const irb_evaluation *systems, int count) {
    const irb_plot *det = irb_det_plot(doc, "det", systems, count);
    if (!det) return;
    irb_plot *roc = irb_doc_plot(doc, "roc", "Receiver operating characteristic",
                                 "The same points, as the share of genuine pairs that match.");
    roc->x = rate_axis("False match rate", "fmr", IRB_LOG, det->x.low, 1);
    roc->y = rate_axis("Genuine accept rate", "gar", IRB_LINEAR, 0.99, 1);
    roc->detail = det->detail;
    for (guint c = 0; c + 1 < det->series->len; c++) { /* the last series is the dots */
        const irb_series *errors = det->series->pdata[c];
        irb_series *curve = irb_series_add(roc, errors->name, IRB_LINE, errors->pen);
        for (guint i = 0; i < errors->points->len; i++) {
            const irb_plot_point *point = irb_series_point(errors, i);
            irb_point_add(curve, point->x, 1 - point->y, point->detail);
            if (point->x > 0) irb_axis_include(&roc->y, 1 - point->y);
        }
    }
    irb_axis_round(&roc->y);
}
