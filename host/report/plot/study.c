/* The plots of the Ising studies: Figs. 7 to 11 of Kwon, Choi, Lee and Wee. */
#include <math.h>

#include "report/plot/density.h"
#include "report/plot/results.h"

GPtrArray *irb_coupling_plots(const irb_coupling_study *study) {
    GPtrArray *plots = irb_plots_new();
    irb_plot *plot = irb_plot_add(plots, "coupling", "Couplings",
                                  "The mean distance from a reconstruction to its original.");
    plot->x = (irb_axis){.label = "Jh, the coupling between angles", .column = "jh"};
    plot->y = (irb_axis){.label = "Jv, the coupling between rings", .column = "jv"};
    plot->detail = (irb_axis){.label = "Mean Hamming distance", .column = "mean"};
    irb_axis_set_categories(&plot->x, study->jh, study->jh_count);
    irb_axis_set_categories(&plot->y, study->jv, study->jv_count);

    irb_series *cells = irb_series_add(plot, "grid", IRB_HEAT_MAP, 0);
    for (size_t i = 0; i < study->jv_count * study->jh_count; i++) {
        double mean = study->distance[i].mean;
        irb_point_add(cells, study->jh[i % study->jh_count], study->jv[i / study->jh_count], mean);
        irb_axis_include(&plot->detail, mean);
    }
    irb_axis_round(&plot->detail);

    const irb_ising_settings *best = &study->settings;
    irb_series *box = irb_series_add(plot, "least", IRB_BOXES, IRB_BLACK_PEN);
    g_snprintf(box->remark, sizeof box->remark, "%s at Jv = %s, Jh = %s",
               irb_decimal_figure(study->best.mean, 4).text, irb_short_figure(best->jv, 4).text,
               irb_short_figure(best->jh, 4).text);
    irb_point_add(box, best->jh, best->jv, study->best.mean);
    return plots;
}

/* `bins` is room for the histogram's counts. */
static irb_histogram histogram_of(const irb_curve *curve, uint64_t bins[IRB_CURVE_STEPS + 1]) {
    for (int i = 0; i <= IRB_CURVE_STEPS; i++)
        bins[i] = curve->within[i] - (i ? curve->within[i - 1] : 0);
    return (irb_histogram){bins, IRB_CURVE_STEPS, 0.5, curve->moments.mean, curve->moments.std};
}

static irb_series *add_distances(irb_plot *plot, const char *stage, const irb_seeds_row *row,
                                 int pen, const irb_curve *curve) {
    uint64_t bins[IRB_CURVE_STEPS + 1];
    irb_histogram histogram = histogram_of(curve, bins);
    g_autofree char *name = g_strconcat(stage, " ", irb_fraction_figure(row->fraction).text, NULL);
    return irb_density_add(plot, name, IRB_LINE, pen, &histogram);
}

static void plot_distances(GPtrArray *plots, const irb_seeds_study *study) {
    irb_plot *plot = irb_plot_add(plots, "distances", "Distances to the original",
                                  "For each share of seeds: from the random start (thin) and from "
                                  "the reconstruction (thick).");
    irb_density_axes(plot, "Hamming distance", IRB_LINEAR);
    for (size_t i = 0; i < study->row_count; i++) {
        const irb_seeds_row *row = &study->rows[i];
        add_distances(plot, "reconstructed", row, (int)i, &row->reconstructed);
        add_distances(plot, "initial", row, (int)i, &row->initial)->thin = true;
    }
    irb_density_fit(plot);
}

/* The steps of the curves that a plot shows. */
typedef struct {
    int first, last;
} window;

static void add_rates(irb_plot *plot, const char *name, int pen, const irb_curve *curve,
                      window shown) {
    irb_series *series = irb_series_add(plot, name, IRB_LINE, pen);
    series->thin = pen == IRB_BLACK_PEN;
    for (int i = MAX(shown.first, 0); i <= MIN(shown.last, IRB_CURVE_STEPS); i++)
        irb_point_add(series, (double)i / IRB_CURVE_STEPS, (double)curve->within[i] / curve->count,
                      curve->within[i]);
}

static void plot_rates(irb_plot *plot, const irb_seeds_study *study, window shown) {
    plot->x = (irb_axis){.label = "Hamming distance", .column = "distance"};
    plot->y = (irb_axis){"Match rate (%)", "match_rate", .percent = true};
    plot->detail.column = "count_at_most";
    for (size_t i = 0; i < study->row_count; i++) {
        g_autofree char *name =
            g_strconcat("seeds ", irb_fraction_figure(study->rows[i].fraction).text, NULL);
        add_rates(plot, name, (int)i, &study->rows[i].reconstructed, shown);
    }
    if (study->genuine.count) add_rates(plot, "genuine", IRB_BLACK_PEN, &study->genuine, shown);
    if (!isnan(study->threshold)) {
        plot->mark.x = study->threshold;
        g_snprintf(plot->mark.label, sizeof plot->mark.label, "threshold, %s",
                   irb_short_figure(study->threshold, 5).text);
    }
    irb_plot_fit(plot);
}

static void plot_search(GPtrArray *plots, const irb_seeds_study *study) {
    if (study->effective_dof < 0) return;
    irb_plot *plot = irb_plot_add(
        plots, "seed-bits", "Seed bits needed",
        "The match rate at the threshold, for each number of seed bits that was tried.");
    plot->x = (irb_axis){"Seed bits", "seed_bits", .whole = true};
    plot->y = (irb_axis){"Match rate (%)", "match_rate", .percent = true};
    irb_series *tried = irb_series_add(plot, "reconstructed", IRB_DOTS, 0);
    for (size_t i = 0; i < study->row_count; i++)
        irb_point_add(tried, study->rows[i].seed_bits, study->rows[i].reconstructed.match_rate,
                      NAN);
    for (size_t i = 0; i < study->trial_count; i++)
        irb_point_add(tried, study->trials[i].seed_bits, study->trials[i].match_rate, NAN);
    plot->mark.x = study->effective_dof;
    g_snprintf(plot->mark.label, sizeof plot->mark.label, "effective degrees of freedom, %d",
               study->effective_dof);
    irb_axis_include(&plot->y, study->genuine.match_rate);
    irb_plot_fit(plot);

    irb_series *genuine = irb_series_add(plot, "genuine", IRB_LINE, IRB_BLACK_PEN);
    genuine->thin = true;
    irb_point_add(genuine, plot->x.low, study->genuine.match_rate, NAN);
    irb_point_add(genuine, plot->x.high, study->genuine.match_rate, NAN);
}

/* Widens the window to wherever the curve rises. */
static void cover(window *shown, const irb_curve *curve) {
    for (int i = 0; i <= IRB_CURVE_STEPS; i++) {
        if (curve->within[i] == (i ? curve->within[i - 1] : 0)) continue;
        shown->first = MIN(shown->first, (i - 1) / 100 * 100);
        shown->last = MAX(shown->last, (i + 99) / 100 * 100);
    }
}

GPtrArray *irb_seeds_plots(const irb_seeds_study *study) {
    enum { ZOOM = IRB_CURVE_STEPS / 50 };
    GPtrArray *plots = irb_plots_new();
    double centre =
        isnan(study->threshold) ? study->rows->reconstructed.moments.mean : study->threshold;
    int middle = ZOOM / 2 * (int)lround(centre * IRB_CURVE_STEPS * 2 / ZOOM);
    window near = {middle - ZOOM, middle + ZOOM}, whole = near;
    for (size_t i = 0; i < study->row_count; i++) cover(&whole, &study->rows[i].reconstructed);
    cover(&whole, &study->genuine);
    plot_rates(irb_plot_add(plots, "match-rate", "Match rates",
                            "The share of reconstructions within each distance of their original."),
               study, whole);
    if (!isnan(study->threshold))
        plot_rates(irb_plot_add(plots, "match-rate-zoom", "Match rates near the threshold",
                                "The same curves, enlarged."),
                   study, near);
    plot_distances(plots, study);
    plot_search(plots, study);

    uint64_t bins[IRB_CURVE_STEPS + 1];
    irb_histogram impostors = histogram_of(&study->impostor, bins);
    irb_binomial_plots(plots, &impostors, study->binomial_dof);
    return plots;
}
