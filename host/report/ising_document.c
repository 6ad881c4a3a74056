/* The documents of a reconstruction and of its studies, and their advice. */
#include <inttypes.h>
#include <math.h>

#include "gallery/gallery.h"
#include "irisbatch/html.h"
#include "report/advice.h"
#include "report/document/document.h"
#include "report/plot/results.h"

static void put_settings(irb_document *doc, size_t templates, const irb_ising_settings *settings) {
    irb_doc_section(doc, "Settings");
    irb_doc_setting(doc, "Templates", "%s of " IRB_SHAPE_FORMAT " (planes, rings, angles)",
                    COUNT(templates), IRB_SHAPE_VALUES(settings->shape));
    irb_doc_setting(doc, "Reconstructions", "%s of each", COUNT(settings->repeats));
    irb_doc_setting(doc, "Method", "%s", irb_ising_method_name(settings->method));
    if (settings->method != IRB_ISING_EXACT)
        irb_doc_setting(doc, "Snapshots", "%s, at intervals of %s proposals",
                        COUNT(settings->snapshots), COUNT(settings->interval));
    irb_doc_setting(doc, "Random seed", "%" PRIu64, settings->seed);
}

static void put_seeds(irb_document *doc, const irb_ising_settings *settings) {
    irb_doc_setting(doc, "Seeds", "%s of %s bits (%s), %s, less any that are masked",
                    COUNT(settings->seed_bits), COUNT(irb_shape_bits(settings->shape)),
                    PERCENT(settings->fraction), settings->from_mask ? "from a mask" : "at random");
}

static void put_couplings(irb_document *doc, const irb_ising_settings *settings) {
    irb_doc_setting(doc, "Couplings", "Jv %s, Jh %s", SHORT(settings->jv), SHORT(settings->jh));
}

static void put_distance(irb_document *doc, const char *name, irb_ising_moments moments) {
    irb_doc_headline(doc, name, DECIMAL(moments.mean, 4), "mean distance to the original; SD %s",
                     DECIMAL(moments.std, 4));
}

GStrv irb_ising_result_advice(const irb_ising_result *result) {
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();
    if (result->failed)
        IRB_ADVISE(advice,
                   "The distances leave out %s reconstruction%s of wholly masked templates.",
                   COUNT(result->failed), irb_plural(result->failed));
    return g_strv_builder_end(advice);
}

irb_document *irb_ising_result_document(const irb_ising_result *result) {
    irb_document *doc =
        irb_doc_new("Reconstruction", irb_ising_result_advice(result), NULL, &result->run);
    put_distance(doc, "Reconstructed", result->reconstructed);
    put_distance(doc, "Initial", result->initial);
    put_settings(doc, result->templates, &result->settings);
    put_couplings(doc, &result->settings);
    put_seeds(doc, &result->settings);
    return doc;
}

static void advise_on_edge(GStrvBuilder *advice, const char *option, double best,
                           const double *tried, size_t count) {
    size_t below = 0, above = 0;
    for (size_t i = 0; i < count; i++) below += tried[i]<best, above += tried[i]> best;
    if (!below != !above)
        IRB_ADVISE(advice,
                   "The best %s, %s, is the %s that was tried. A better one may lie beyond.",
                   option, SHORT(best), below ? "highest" : "lowest");
}

GStrv irb_coupling_study_advice(const irb_coupling_study *study) {
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();
    advise_on_edge(advice, "--jv", study->settings.jv, study->jv, study->jv_count);
    advise_on_edge(advice, "--jh", study->settings.jh, study->jh, study->jh_count);
    return g_strv_builder_end(advice);
}

static void put_grid(irb_document *doc, const irb_coupling_study *study) {
    g_autofree char *columns = g_strnfill(study->jh_count + 1, 'r');
    irb_doc_table(doc, "Mean distance, by Jv (down) and Jh (across)", columns);
    IRB_DOC_ROW(doc, "Jv");
    for (size_t h = 0; h < study->jh_count; h++) IRB_DOC_ROW(doc, SHORT(study->jh[h]));
    for (size_t i = 0; i < study->jv_count * study->jh_count; i++) {
        if (i % study->jh_count == 0) IRB_DOC_ROW(doc, SHORT(study->jv[i / study->jh_count]));
        IRB_DOC_ROW(doc, DECIMAL(study->distance[i].mean, 4));
    }
}

irb_document *irb_coupling_study_document(const irb_coupling_study *study) {
    const irb_ising_settings *best = &study->settings;
    irb_document *doc = irb_doc_new("Ising coupling study", irb_coupling_study_advice(study),
                                    irb_coupling_plots(study), &study->run);
    irb_doc_headline(doc, "Best Jv", SHORT(best->jv), "between rings");
    irb_doc_headline(doc, "Best Jh", SHORT(best->jh), "between angles");
    put_distance(doc, "Reconstructed there", study->best);
    put_distance(doc, "Initial", study->initial);

    irb_doc_section(doc, "Distance to the original");
    irb_doc_plots(doc, "coupling", NULL);
    put_grid(doc, study);

    put_settings(doc, study->templates, best);
    put_seeds(doc, best);
    return doc;
}

GStrv irb_seeds_study_advice(const irb_seeds_study *study) {
    if (study->genuine.count) return irb_match_advice(study->match);
    return g_strdupv((char *[]){"The genuine curve and the effective degrees of freedom need two "
                                "templates of one eye. Give --labels, --eye-pattern or --naming.",
                                NULL});
}

static void put_seeds_headlines(irb_document *doc, const irb_seeds_study *study) {
    int bits = irb_shape_bits(study->settings.shape);
    if (study->effective_dof >= 0)
        irb_doc_headline(doc, "Effective degrees of freedom", COUNT(study->effective_dof),
                         "of %s bits: the fewest seeds that match as often as genuine pairs",
                         COUNT(bits));
    if (isfinite(study->binomial_dof))
        irb_doc_headline(doc, "Binomial degrees of freedom", DECIMAL(study->binomial_dof, 0),
                         "from %s unshifted impostor pairs, of mean %s",
                         COUNT(study->impostor.count), DECIMAL(study->impostor.moments.mean, 4));
    if (study->genuine.count)
        irb_doc_headline(doc, "Genuine match rate", PERCENT(study->genuine.match_rate),
                         "of %s pairs at %s, by minhd with %d shifts each way",
                         COUNT(study->genuine.count), SHORT(study->threshold), study->shifts);
}

static void put_fractions(irb_document *doc, const irb_seeds_study *study) {
    g_autofree char *rate = g_strdup_printf("Match rate at %s", SHORT(study->threshold));
    irb_doc_table(doc, "Distances to the original", "rrrrrrr");
    IRB_DOC_ROW(doc, "Seeds", "Bits", "Initial mean", "Initial SD", "Reconstructed mean",
                "Reconstructed SD", rate);
    for (const irb_seeds_row *row = study->rows; row < study->rows + study->row_count; row++) {
        irb_ising_moments before = row->initial.moments, after = row->reconstructed.moments;
        IRB_DOC_ROW(doc, irb_fraction_figure(row->fraction).text, COUNT(row->seed_bits),
                    DECIMAL(before.mean, 4), DECIMAL(before.std, 4), DECIMAL(after.mean, 4),
                    DECIMAL(after.std, 4), PERCENT(row->reconstructed.match_rate));
    }
}

static irb_figure rate_within(const irb_curve *curve, int step) {
    return irb_percent_figure((double)curve->within[step] / (double)curve->count);
}

/* The summary's stand-in for the plot: the curves where they rise, at steps of 0.02. */
static void put_curves(irb_document *doc, const irb_seeds_study *study) {
    const irb_seeds_row *row, *end = study->rows + study->row_count;
    g_autofree char *columns = g_strnfill(study->row_count + 2, 'r');
    if (!study->genuine.count) columns[study->row_count + 1] = '-';
    irb_doc_table(doc, "Match rate, by share of seeds", columns)->formats = IRB_FORMAT_TEXT;
    IRB_DOC_ROW(doc, "Distance");
    for (row = study->rows; row < end; row++)
        IRB_DOC_ROW(doc, irb_fraction_figure(row->fraction).text);
    IRB_DOC_ROW(doc, "Genuine");
    for (int step = 0; step <= IRB_CURVE_STEPS; step += IRB_CURVE_STEPS / 50) {
        bool begun = false, ended = step >= study->threshold * IRB_CURVE_STEPS;
        for (row = study->rows; row < end; row++) {
            begun |= row->reconstructed.within[step] > 0;
            ended &= row->reconstructed.within[step] == row->reconstructed.count;
        }
        if (!begun) continue;
        IRB_DOC_ROW(doc, DECIMAL((double)step / IRB_CURVE_STEPS, 2));
        for (row = study->rows; row < end; row++)
            IRB_DOC_ROW(doc, rate_within(&row->reconstructed, step).text);
        IRB_DOC_ROW(doc, rate_within(&study->genuine, step).text);
        if (ended) break;
    }
}

irb_document *irb_seeds_study_document(const irb_seeds_study *study) {
    irb_document *doc = irb_doc_new("Ising seeds study", irb_seeds_study_advice(study),
                                    irb_seeds_plots(study), &study->run);
    put_seeds_headlines(doc, study);

    irb_doc_section(doc, "Reconstructions");
    put_fractions(doc, study);
    put_curves(doc, study);
    irb_doc_plots(doc, "match-rate", "distances", "seed-bits", NULL);

    irb_doc_section(doc, "Degrees of freedom");
    irb_doc_plots(doc, "binomial", NULL);
    irb_doc_table(doc, "The search for the fewest seeds", "rr")->formats = IRB_FORMAT_HTML;
    IRB_DOC_ROW(doc, "Seed bits", "Match rate");
    for (size_t i = 0; i < study->trial_count; i++)
        IRB_DOC_ROW(doc, COUNT(study->trials[i].seed_bits), PERCENT(study->trials[i].match_rate));

    put_settings(doc, study->templates, &study->settings);
    put_couplings(doc, &study->settings);
    return doc;
}

char *irb_ising_result_text(const irb_ising_result *result) {
    return irb_render_once(irb_ising_result_document(result), IRB_FORMAT_TEXT, NULL);
}

char *irb_coupling_study_text(const irb_coupling_study *study) {
    return irb_render_once(irb_coupling_study_document(study), IRB_FORMAT_TEXT, NULL);
}

char *irb_seeds_study_text(const irb_seeds_study *study) {
    return irb_render_once(irb_seeds_study_document(study), IRB_FORMAT_TEXT, NULL);
}
