/* Reconstructions and their studies, for people. */
#include <glib.h>
#include <inttypes.h>
#include <math.h>

#include "gallery/gallery.h"
#include "irisbatch/ising.h"
#include "report/ising.h"

#define SAY(...) g_string_append_printf(text, __VA_ARGS__)

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static GString *start_text(uint64_t templates, const irb_ising_settings *settings) {
    GString *text = g_string_new(NULL);
    SAY("Templates      %" PRIu64 " of " IRB_SHAPE_FORMAT ", %d reconstruction%s of each\n",
        templates, IRB_SHAPE_VALUES(settings->shape), settings->repeats, plural(settings->repeats));
    SAY("Method         %s", irb_ising_method_name(settings->method));
    if (settings->method != IRB_ISING_EXACT)
        SAY(", %d snapshot%s at intervals of %d", settings->snapshots, plural(settings->snapshots),
            settings->interval);
    SAY("\n");
    return text;
}

static void say_couplings(GString *text, const irb_ising_settings *settings) {
    SAY("Couplings      Jv %g, Jh %g\n", settings->jv, settings->jh);
}

/* "342 of 2048 bits (16.70%)" */
static void say_bits(GString *text, double bits, irb_shape shape) {
    SAY("%.0f of %d bits (%.2f%%)", bits, irb_shape_bits(shape),
        100 * bits / irb_shape_bits(shape));
}

static void say_seeds(GString *text, const irb_ising_settings *settings) {
    SAY("Seeds          ");
    say_bits(text, settings->seed_bits, settings->shape);
    SAY(", %s, less any that are masked\n", settings->from_mask ? "from a mask" : "at random");
}

static void say_moments(GString *text, const char *name, irb_ising_moments moments) {
    if (isnan(moments.mean))
        SAY("%-14s no distance\n", name);
    else
        SAY("%-14s mean distance %.4f, std %.4f\n", name, moments.mean, moments.std);
}

static char *finish_text(GString *text, const irb_run_info *run) {
    SAY("\nRan on %s (%s) in %.2f s\n", run->device, run->kernel, run->seconds);
    return irb_text_finish(text);
}

char *irb_ising_result_text(const irb_ising_result *result) {
    GString *text = start_text(result->templates, &result->settings);
    say_couplings(text, &result->settings);
    say_seeds(text, &result->settings);
    SAY("\n");
    say_moments(text, "Initial", result->initial);
    say_moments(text, "Reconstructed", result->reconstructed);
    if (result->failed)
        SAY("Left out       %" PRIu64 " reconstruction%s of wholly masked templates\n",
            result->failed, plural(result->failed));
    return finish_text(text, &result->run);
}

char *irb_coupling_study_text(const irb_coupling_study *study) {
    GString *text = start_text(study->templates, &study->settings);
    say_seeds(text, &study->settings);
    SAY("\nMean distance to the original\n Jv \\ Jh");
    for (size_t h = 0; h < study->jh_count; h++) SAY(" %7g", study->jh[h]);
    const irb_ising_moments *distance = study->distance;
    for (size_t v = 0; v < study->jv_count; v++) {
        SAY("\n%8g", study->jv[v]);
        for (size_t h = 0; h < study->jh_count; h++) SAY(" %7.4f", distance++->mean);
    }
    SAY("\n\n");
    say_moments(text, "Initial", study->initial);
    say_moments(text, "Least", study->best);
    say_couplings(text, &study->settings);
    return finish_text(text, &study->run);
}

irb_figure irb_fraction_figure(double fraction) {
    double whole = fraction > 1e-4 ? round(1 / fraction) : 0;
    irb_figure figure;
    if (whole > 1 && fabs(whole * fraction - 1) < 1e-12) {
        g_snprintf(figure.text, sizeof figure.text, "1/%d", (int)whole);
    } else {
        g_ascii_formatd(figure.text, sizeof figure.text, "%.4g", 100 * fraction);
        g_strlcat(figure.text, "%", sizeof figure.text);
    }
    return figure;
}

static void say_fraction(GString *text, double fraction) {
    SAY(" %8s", irb_fraction_figure(fraction).text);
}

static void say_distances(GString *text, const irb_seeds_study *study) {
    SAY("\n%9s %7s  %15s  %15s  %10s\n", "", "", "Initial", "Reconstructed", "Match rate");
    SAY("%9s %7s  %7s %7s  %7s %7s  at %7g\n", "Seeds", "Bits", "mean", "std", "mean", "std",
        study->threshold);
    for (const irb_seeds_row *row = study->rows; row < study->rows + study->row_count; row++) {
        irb_ising_moments initial = row->initial.moments, result = row->reconstructed.moments;
        say_fraction(text, row->fraction);
        SAY(" %7d  %7.4f %7.4f  %7.4f %7.4f  %9.2f%%\n", row->seed_bits, initial.mean, initial.std,
            result.mean, result.std, 100 * row->reconstructed.match_rate);
    }
}

/* The curves where they rise, at steps of 0.02. */
static void say_curves(GString *text, const irb_seeds_study *study) {
    const irb_curve *genuine = &study->genuine;
    SAY("\nMatch rate\n%9s", "Distance");
    for (size_t i = 0; i < study->row_count; i++) say_fraction(text, study->rows[i].fraction);
    SAY("%s\n", genuine->count ? "  Genuine" : "");
    for (int step = 0; step <= IRB_CURVE_STEPS; step += IRB_CURVE_STEPS / 50) {
        bool begun = false, ended = step >= study->threshold * IRB_CURVE_STEPS;
        for (size_t i = 0; i < study->row_count; i++) {
            const irb_curve *curve = &study->rows[i].reconstructed;
            begun |= curve->within[step] > 0;
            ended &= curve->within[step] == curve->count;
        }
        if (!begun) continue;
        SAY("%9.2f", (double)step / IRB_CURVE_STEPS);
        for (size_t i = 0; i < study->row_count; i++) {
            const irb_curve *curve = &study->rows[i].reconstructed;
            SAY(" %7.2f%%", 100.0 * (double)curve->within[step] / (double)curve->count);
        }
        if (genuine->count)
            SAY(" %7.2f%%", 100.0 * (double)genuine->within[step] / (double)genuine->count);
        SAY("\n");
        if (ended) break;
    }
}

static void say_freedom(GString *text, const irb_seeds_study *study) {
    irb_shape shape = study->settings.shape;
    if (study->genuine.count == 0)
        SAY("\nThe genuine curve and the effective degrees of freedom need two templates of one "
            "eye.\nLabels come from the gallery, --labels, --eye-pattern or --naming.\n");
    else
        SAY("\nGenuine pairs  %s, of which %.2f%% match at %g (MinHD, shifts up to %d)\n",
            irb_count_figure(study->genuine.count).text, 100 * study->genuine.match_rate,
            study->threshold, study->shifts);
    if (study->effective_dof >= 0) {
        SAY("Effective DoF  ");
        say_bits(text, study->effective_dof, shape);
        SAY(": the fewest seeds that match as often\n");
    }
    if (isfinite(study->binomial_dof)) {
        SAY("Binomial DoF   ");
        say_bits(text, study->binomial_dof, shape);
        SAY(": from %s unshifted impostor pairs, p = %.4f\n",
            irb_count_figure(study->impostor.count).text, study->impostor.moments.mean);
    }
}

char *irb_seeds_study_text(const irb_seeds_study *study) {
    GString *text = start_text(study->templates, &study->settings);
    say_couplings(text, &study->settings);
    say_distances(text, study);
    say_curves(text, study);
    say_freedom(text, study);
    return finish_text(text, &study->run);
}
