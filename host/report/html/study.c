/* The pages of the Ising studies. */
#include <inttypes.h>
#include <math.h>

#include "gallery/gallery.h"
#include "report/html/page.h"
#include "report/ising.h"

static void put_settings(irb_page *page, size_t templates, const irb_ising_settings *settings) {
    irb_page_section(page, "Settings");
    irb_page_setting(page, "Templates", "%s of " IRB_SHAPE_FORMAT " (planes, rings, angles)",
                     COUNT(templates), IRB_SHAPE_VALUES(settings->shape));
    irb_page_setting(page, "Reconstructions", "%s of each", COUNT(settings->repeats));
    irb_page_setting(page, "Method", "%s", irb_ising_method_name(settings->method));
    if (settings->method != IRB_ISING_EXACT)
        irb_page_setting(page, "Snapshots", "%s, at intervals of %s proposals",
                         COUNT(settings->snapshots), COUNT(settings->interval));
    irb_page_setting(page, "Random seed", "%" PRIu64, settings->seed);
}

static void put_moments_headline(irb_page *page, const char *name, irb_ising_moments moments) {
    irb_page_headline(page, name, DECIMAL(moments.mean, 4), "standard deviation %s",
                      DECIMAL(moments.std, 4));
}

static int by_mean(const void *left, const void *right) {
    const irb_ising_moments *a = *(const irb_ising_moments *const *)left;
    const irb_ising_moments *b = *(const irb_ising_moments *const *)right;
    return a->mean != b->mean ? (a->mean > b->mean) - (a->mean < b->mean) : (a > b) - (a < b);
}

static void put_best_couplings(irb_page *page, const irb_coupling_study *study) {
    enum { MOST_ROWS = 10 };
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t i = 0; i < study->jv_count * study->jh_count; i++)
        g_ptr_array_add(order, &study->distance[i]);
    g_ptr_array_sort(order, by_mean);
    irb_page_table(page, "The best couplings", "rrrr", "Jv", "Jh", "Mean distance", "SD");
    for (guint i = 0; i < MIN(order->len, MOST_ROWS); i++) {
        const irb_ising_moments *distance = order->pdata[i];
        size_t cell = distance - study->distance;
        irb_page_row(page, SHORT(study->jv[cell / study->jh_count]),
                     SHORT(study->jh[cell % study->jh_count]), DECIMAL(distance->mean, 4),
                     DECIMAL(distance->std, 4));
    }
}

char *irb_coupling_study_html(const irb_coupling_study *study, const char *command) {
    const irb_ising_settings *best = &study->settings;
    irb_page page = irb_page_start("Ising coupling study", command, irb_coupling_plots(study));
    irb_page_headline(&page, "Best Jv", SHORT(best->jv), "between rings");
    irb_page_headline(&page, "Best Jh", SHORT(best->jh), "between angles");
    put_moments_headline(&page, "Mean distance there", study->best);
    put_moments_headline(&page, "From a random start", study->initial);

    irb_page_section(&page, "Distance to the original");
    irb_page_plots(&page, "coupling", NULL);
    put_best_couplings(&page, study);

    put_settings(&page, study->templates, best);
    irb_page_setting(&page, "Seeds", "%s bits (%s), %s, less any that are masked",
                     COUNT(best->seed_bits), PERCENT(best->fraction),
                     best->from_mask ? "from a mask" : "at random");
    return irb_page_finish(&page, &study->run);
}

static void put_freedom_headline(irb_page *page, const char *name, double bits, irb_shape shape) {
    irb_page_headline(page, name, DECIMAL(bits, 0), "%s of %s bits",
                      PERCENT(bits / irb_shape_bits(shape)), COUNT(irb_shape_bits(shape)));
}

static void put_seeds_headlines(irb_page *page, const irb_seeds_study *study) {
    irb_shape shape = study->settings.shape;
    if (study->effective_dof >= 0)
        put_freedom_headline(page, "Effective degrees of freedom", study->effective_dof, shape);
    if (isfinite(study->binomial_dof))
        put_freedom_headline(page, "Binomial degrees of freedom", study->binomial_dof, shape);
    if (study->genuine.count)
        irb_page_headline(page, "Genuine match rate", PERCENT(study->genuine.match_rate),
                          "of %s pairs, at %s", COUNT(study->genuine.count),
                          SHORT(study->threshold));
    else
        irb_page_advice(page, "The genuine curve and the effective degrees of freedom need two "
                              "templates of one eye. Give --labels, --eye-pattern or --naming.");
}

static void put_fractions(irb_page *page, const irb_seeds_study *study) {
    g_autofree char *rate = g_strdup_printf("Match rate at %s", SHORT(study->threshold));
    irb_page_table(page, "Distances to the original", "rrrrrrr", "Seeds", "Bits", "Initial mean",
                   "Initial SD", "Reconstructed mean", "Reconstructed SD", rate);
    for (size_t i = 0; i < study->row_count; i++) {
        const irb_seeds_row *row = &study->rows[i];
        irb_ising_moments before = row->initial.moments, after = row->reconstructed.moments;
        irb_page_row(page, irb_fraction_figure(row->fraction).text, COUNT(row->seed_bits),
                     DECIMAL(before.mean, 4), DECIMAL(before.std, 4), DECIMAL(after.mean, 4),
                     DECIMAL(after.std, 4), PERCENT(row->reconstructed.match_rate));
    }
}

static void put_search(irb_page *page, const irb_seeds_study *study) {
    if (study->effective_dof < 0) return;
    irb_page_text(page,
                  "The effective degrees of freedom, %d, are the fewest seed bits whose "
                  "reconstructions match as often as genuine pairs do.",
                  study->effective_dof);
    if (study->trial_count) irb_page_table(page, "The search", "rr", "Seed bits", "Match rate");
    for (size_t i = 0; i < study->trial_count; i++)
        irb_page_row(page, COUNT(study->trials[i].seed_bits), PERCENT(study->trials[i].match_rate));
}

char *irb_seeds_study_html(const irb_seeds_study *study, const char *command) {
    irb_page page = irb_page_start("Ising seeds study", command, irb_seeds_plots(study));
    put_seeds_headlines(&page, study);

    irb_page_section(&page, "Reconstructions");
    put_fractions(&page, study);
    irb_page_plots(&page, "match-rate", "distances", "seed-bits", NULL);

    irb_page_section(&page, "Degrees of freedom");
    irb_page_plots(&page, "binomial", NULL);
    put_search(&page, study);

    put_settings(&page, study->templates, &study->settings);
    irb_page_setting(&page, "Couplings", "Jv %s, Jh %s", SHORT(study->settings.jv),
                     SHORT(study->settings.jh));
    if (study->genuine.count)
        irb_page_setting(&page, "Genuine pairs", "by minhd, with %d shifts each way",
                         study->shifts);
    return irb_page_finish(&page, &study->run);
}
