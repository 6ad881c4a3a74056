/* The page of a match. */
#include <inttypes.h>
#include <math.h>

#include "gallery/gallery.h"
#include "report/html/page.h"
#include "report/match.h"

#define INTERVAL(value) interval_figure(value).text
#define TARGET(index) irb_decimal_figure(100 * irb_target_fmr(index), index).text

static irb_figure interval_figure(irb_interval interval) {
    irb_figure figure = {"-"};
    if (!isnan(interval.low))
        g_snprintf(figure.text, sizeof figure.text, "%s to %s", PERCENT(interval.low),
                   PERCENT(interval.high));
    return figure;
}

/* The EER, and the FNMR at the lowest FMR that the data support. */
static void put_rate_headlines(irb_page *page, const irb_evaluation *e) {
    if (isnan(e->eer)) return;
    g_autofree char *eer = g_strdup_printf("EER of %s", e->comparator);
    if (isnan(e->eer_interval.low))
        irb_page_headline(page, eer, PERCENT(e->eer), "at %s", DECIMAL(e->at_eer.threshold, 5));
    else
        irb_page_headline(page, eer, PERCENT(e->eer), "95%% interval %s",
                          INTERVAL(e->eer_interval));
    int target = e->target_count - 1;
    while (target >= 0 && isnan(e->at_fmr[target].threshold)) target--;
    if (target < 0) return;
    g_autofree char *fnmr = g_strdup_printf("FNMR at FMR %s%%", TARGET(target));
    irb_page_headline(page, fnmr, PERCENT(e->at_fmr[target].fnmr), "at threshold %s",
                      DECIMAL(e->at_fmr[target].threshold, 5));
}

static void put_headlines(irb_page *page, const irb_match_result *result) {
    const irb_evaluation *first = &result->evaluations[0];
    if (result->labelled)
        irb_page_headline(page, "Templates", COUNT(result->templates), "of %s eye%s",
                          COUNT(result->eyes), result->eyes == 1 ? "" : "s");
    else
        irb_page_headline(page, "Templates", COUNT(result->templates), "without labels");
    if (result->probes) irb_page_headline(page, "Probes", COUNT(result->probes), "against those");
    if (result->labelled)
        irb_page_headline(page, "Pairs", COUNT(irb_result_pairs(result)),
                          "%s genuine, %s impostor; %s failed", COUNT(first->genuine.count),
                          COUNT(first->impostor.count), COUNT(irb_result_failed(result)));
    else
        irb_page_headline(page, "Pairs", COUNT(irb_result_pairs(result)), "%s failed",
                          COUNT(irb_result_failed(result)));
    put_rate_headlines(page, first);
}

static void put_point(irb_page *page, const char *name, const irb_operating_point *point,
                      irb_interval interval) {
    if (isnan(point->threshold)) return;
    irb_page_row(page, name, DECIMAL(point->threshold, 5), PERCENT(point->fmr),
                 PERCENT(point->fnmr), COUNT(point->false_matches), COUNT(point->false_non_matches),
                 INTERVAL(interval));
}

static void put_rates(irb_page *page, const irb_match_result *result, const irb_evaluation *e) {
    if (isnan(e->eer) && isnan(e->at_fmr[0].threshold) && !result->threshold_count) return;
    irb_page_table(page, e->comparator, isnan(e->eer_interval.low) ? "lrrrrr-" : "lrrrrrr",
                   "Operating point", "Threshold", "FMR", "FNMR", "False matches",
                   "False non-matches", "95% interval of EER or FNMR");
    char name[64];
    g_snprintf(name, sizeof name, "EER %s", PERCENT(e->eer));
    put_point(page, name, &e->at_eer, e->eer_interval);
    for (int i = 0; i < e->target_count; i++) {
        g_snprintf(name, sizeof name, "FMR %s%%", TARGET(i));
        put_point(page, name, &e->at_fmr[i], e->at_fmr[i].fnmr_interval);
    }
    for (const irb_operating_point *given = e->at_threshold;
         given && given < e->at_threshold + result->threshold_count; given++)
        put_point(page, "As given", given, given->fnmr_interval);
}

static void put_difference(irb_page *page, const irb_evaluation *e, const char *rate,
                           const irb_difference *difference) {
    irb_interval interval = difference->interval;
    const char *verdict = interval.high < 0 ? "better" : interval.low > 0 ? "worse" : "undecided";
    if (!isnan(difference->value))
        irb_page_row(page, e->comparator, rate, PERCENT(difference->value), INTERVAL(interval),
                     verdict);
}

static void put_differences(irb_page *page, const irb_match_result *result) {
    if (result->comparator_count < 2 || isnan(result->evaluations[1].eer_difference.value)) return;
    g_autofree char *caption =
        g_strdup_printf("Differences from %s", result->evaluations[0].comparator);
    irb_page_table(page, caption, "llrrl", "Comparator", "Rate", "Difference",
                   "Paired 95% interval", "Verdict");
    for (int c = 1; c < result->comparator_count; c++) {
        const irb_evaluation *e = &result->evaluations[c];
        put_difference(page, e, "EER", &e->eer_difference);
        for (int i = 0; i < e->target_count; i++) {
            g_autofree char *rate = g_strdup_printf("FNMR at FMR %s%%", TARGET(i));
            put_difference(page, e, rate, &e->fnmr_difference[i]);
        }
    }
}

static void put_matches(irb_page *page, const irb_match_result *result) {
    if (!result->threshold_count) return;
    irb_page_section(page, "Matches");
    irb_page_table(page, "At the given thresholds", "lrr", "Comparator", "Threshold",
                   "Matching pairs");
    for (const irb_evaluation *e = result->evaluations;
         e < result->evaluations + result->comparator_count; e++)
        for (size_t i = 0; i < result->threshold_count; i++)
            irb_page_row(page, e->comparator, DECIMAL(e->at_threshold[i].threshold, 5),
                         COUNT(e->at_threshold[i].false_matches));
}

static void put_errors(irb_page *page, const irb_match_result *result) {
    irb_page_section(page, "Error rates");
    irb_page_plots(page, "det", "roc", NULL);
    for (int c = 0; c < result->comparator_count; c++)
        put_rates(page, result, &result->evaluations[c]);
    put_differences(page, result);
}

static void put_moments(irb_page *page, const char *name, const irb_distribution *genuine,
                        const irb_distribution *impostor, double d_prime) {
    irb_page_row(page, name, DECIMAL(genuine->mean, 5), DECIMAL(genuine->std, 5),
                 DECIMAL(impostor->mean, 5), DECIMAL(impostor->std, 5), DECIMAL(d_prime, 2));
}

static void put_distributions(irb_page *page, const irb_match_result *result) {
    if (irb_result_pairs(result) == irb_result_failed(result)) return;
    bool labelled = result->labelled;
    irb_page_section(page, "Distributions");
    irb_page_table(page, "Means and standard deviations", labelled ? "lrrrrr" : "l--rr-", "Score",
                   "Genuine mean", "Genuine SD", labelled ? "Impostor mean" : "Mean",
                   labelled ? "Impostor SD" : "SD", "d\u2032");
    for (const irb_evaluation *e = result->evaluations;
         e < result->evaluations + result->comparator_count; e++)
        put_moments(page, e->comparator, &e->genuine, &e->impostor, e->d_prime);
    put_moments(page, "Unshifted HD", &result->unshifted_genuine, &result->unshifted_impostor, NAN);
    irb_page_plots(page, "scores", NULL);

    irb_page_section(page, "Degrees of freedom");
    if (!isnan(result->degrees_of_freedom))
        irb_page_text(
            page, "Unshifted impostors vary like %s independent bits, of a template's %s.",
            DECIMAL(result->degrees_of_freedom, 0), COUNT(irb_shape_bits(result->settings.shape)));
    irb_page_plots(page, "binomial", NULL);

    irb_page_section(page, "Shifts");
    if (!isnan(result->genuine_at_shift_limit) && result->settings.shifts)
        irb_page_text(page, "%s of genuine pairs align best at the limit of %d shifts.",
                      PERCENT(result->genuine_at_shift_limit), result->settings.shifts);
    irb_page_plots(page, "unshifted", "best-shifts", "shift-profile", NULL);
}

static void put_settings(irb_page *page, const irb_match_result *result) {
    const irb_match_settings *s = &result->settings;
    irb_page_section(page, "Settings");
    irb_page_setting(page, "Templates", IRB_SHAPE_FORMAT " (planes, rings, angles)",
                     IRB_SHAPE_VALUES(s->shape));
    irb_page_setting(page, "Pairs", "%s%s%s%s", s->listed ? "as listed" : "all",
                     result->probes ? ", of a probe and a template" : ", within one gallery",
                     s->same_side ? "; same side only" : "",
                     s->cross_session ? "; across sessions only" : "");
    irb_page_setting(page, "Shifts", "%d each way (%s\u00b0), of %s", s->shifts,
                     DECIMAL(360.0 * s->shifts / s->shape.angles, 1),
                     s->rotation == IRB_ROTATE_WHOLE ? "the whole template" : "each ring");
    irb_page_setting(page, "Least overlap", "%s valid bits", COUNT(s->min_bits));
    if (!isnan(s->typical_bits))
        irb_page_setting(page, "Typical overlap", "%s valid bits", SHORT(s->typical_bits));
    if (s->has_model) {
        irb_page_setting(page, "Model", "baseline %s, sigma %s, residuals from %s to %s",
                         SHORT(s->baseline), SHORT(s->sigma), SHORT(s->residual_min),
                         SHORT(s->residual_max));
        irb_page_setting(page, "Training eyes", "%s; %s templates of theirs are left out",
                         COUNT(s->training_eyes), COUNT(result->left_out));
    }
    if (!isnan(result->evaluations[0].eer_interval.low))
        irb_page_setting(page, "Intervals", "from %s resamples of the eyes, with seed %" PRIu64,
                         COUNT(s->resamples), s->seed);
    irb_page_setting(page, "Matching rule", "a pair matches if its score is at most the threshold");
    g_autofree char *digest = irb_result_digest(result);
    irb_page_setting(page, "Digest", "%s", digest);
}

char *irb_match_html(const irb_match_result *result, const irb_model *model, const char *command) {
    irb_page page = irb_page_start("Iris matching report", command, irb_match_plots(result, model));
    put_headlines(&page, result);
    g_auto(GStrv) advice = irb_result_advice(result);
    for (char **line = advice; *line; line++) irb_page_advice(&page, *line);
    (result->labelled ? put_errors : put_matches)(&page, result);
    put_distributions(&page, result);
    irb_page_identification(&page, result);
    irb_page_audit(&page, result);
    put_settings(&page, result);
    return irb_page_finish(&page, &result->run);
}
