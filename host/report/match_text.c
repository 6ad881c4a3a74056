/* A match's result as a summary for people. */
#include <math.h>

#include "gallery/gallery.h"
#include "report/match_findings.h"
#include "report/text.h"

#define COUNT(value) irb_count_figure(value).text
#define PERCENT(value) irb_percent_figure(value).text
#define DECIMAL(value, decimals) irb_decimal_figure(value, decimals).text

enum { PAPER_TARGET = 2 }; /* an FMR of 0.01% */

static void describe_run(GString *out, const irb_match_result *result) {
    const irb_match_settings *s = &result->settings;
    const irb_evaluation *first = &result->evaluations[0];
    if (result->probes) g_string_append_printf(out, "Probes     %s\n", COUNT(result->probes));
    g_string_append_printf(out, "Templates  %s of " IRB_SHAPE_FORMAT, COUNT(result->templates),
                           IRB_SHAPE_VALUES(s->shape));
    if (result->labelled) g_string_append_printf(out, "\nEyes       %s", COUNT(result->eyes));
    if (result->left_out)
        g_string_append_printf(out, ", leaving out %s templates of the model's training eyes",
                               COUNT(result->left_out));

    g_string_append_printf(out, "\nPairs      %s", COUNT(irb_result_pairs(result)));
    if (result->labelled)
        g_string_append_printf(out, ": %s genuine and %s impostor", COUNT(first->genuine.count),
                               COUNT(first->impostor.count));
    g_string_append_printf(out, "; %s failed%s%s%s\n", COUNT(irb_result_failed(result)),
                           s->listed ? "; as listed" : "", s->same_side ? "; same side only" : "",
                           s->cross_session ? "; across sessions only" : "");

    g_string_append_printf(out, "Shifts     %d each way (%s degrees)%s", s->shifts,
                           DECIMAL(360.0 * s->shifts / s->shape.angles, 1),
                           s->rotation == IRB_ROTATE_WHOLE ? ", of the whole template" : "");
    if (!isnan(result->genuine_at_shift_limit))
        g_string_append_printf(out, "; %s of genuine pairs align best at the limit",
                               PERCENT(result->genuine_at_shift_limit));
    g_string_append_c(out, '\n');
}

static void describe_scores(GString *out, const char *name, const irb_distribution *scores) {
    if (scores->count > scores->failed)
        g_string_append_printf(out, "  %-22s %9s %9s\n", name, DECIMAL(scores->mean, 5),
                               DECIMAL(scores->std, 5));
}

static void describe_distributions(GString *out, const irb_match_result *result, const char *title,
                                   const irb_distribution *genuine,
                                   const irb_distribution *impostor) {
    g_string_append_printf(out, "\n%-24s %9s %9s\n", title, "mean", "std");
    describe_scores(out, "genuine", genuine);
    describe_scores(out, result->labelled ? "impostor" : "all pairs", impostor);
}

/* Ends a line. */
static void put_interval(GString *out, irb_interval interval) {
    if (!isnan(interval.low))
        g_string_append_printf(out, "  %s to %s", PERCENT(interval.low), PERCENT(interval.high));
    g_string_append_c(out, '\n');
}

static void describe_point(GString *out, const char *name, const irb_operating_point *point,
                           irb_interval interval) {
    if (isnan(point->threshold)) return;
    g_string_append_printf(out, "  %-22s %9s %13s %9s %14s %18s", name,
                           DECIMAL(point->threshold, 5), PERCENT(point->fmr), PERCENT(point->fnmr),
                           COUNT(point->false_matches), COUNT(point->false_non_matches));
    put_interval(out, interval);
}

static void describe_rates(GString *out, const irb_match_result *result, const irb_evaluation *e) {
    if (isnan(e->eer) && isnan(e->at_fmr[0].threshold) && !result->threshold_count) return;
    g_string_append_printf(out, "\n  %-22s %9s %13s %9s %14s %18s%s\n", "", "threshold", "FMR",
                           "FNMR", "false matches", "false non-matches",
                           isnan(e->eer_interval.low) ? "" : "  95% interval of EER or FNMR");
    char name[64];
    g_snprintf(name, sizeof name, "EER %s", PERCENT(e->eer));
    describe_point(out, name, &e->at_eer, e->eer_interval);
    for (int i = 0; i < e->target_count; i++) {
        g_snprintf(name, sizeof name, "at FMR %s%%", DECIMAL(100 * irb_target_fmr(i), i));
        describe_point(out, name, &e->at_fmr[i], e->at_fmr[i].fnmr_interval);
    }
    for (size_t i = 0; i < result->threshold_count; i++)
        describe_point(out, "as given", &e->at_threshold[i], e->at_threshold[i].fnmr_interval);
}

static void describe_evaluation(GString *out, const irb_match_result *result,
                                const irb_evaluation *e) {
    describe_distributions(out, result, e->comparator, &e->genuine, &e->impostor);
    if (!isnan(e->d_prime))
        g_string_append_printf(out, "  %-22s %9s\n", "d'", DECIMAL(e->d_prime, 2));
    if (result->labelled) describe_rates(out, result, e);
    for (size_t i = 0; !result->labelled && i < result->threshold_count; i++)
        g_string_append_printf(out, "  %s pairs match at %s\n",
                               COUNT(e->at_threshold[i].false_matches),
                               DECIMAL(e->at_threshold[i].threshold, 5));
}

/* Errors as "false matches / false non-matches". */
static void describe_errors(GString *out, double rate, const irb_operating_point *point) {
    g_autofree char *errors = isnan(rate) ? g_strdup("-")
                                          : g_strdup_printf("%s / %s", COUNT(point->false_matches),
                                                            COUNT(point->false_non_matches));
    g_string_append_printf(out, " %16s %20s", PERCENT(rate), errors);
}

static void describe_side_by_side(GString *out, const irb_match_result *result) {
    g_string_append_printf(out, "\n%-18s %16s %20s %16s %20s\n", "Side by side", "EER",
                           "errors, FM / FNM", "GAR at FMR 0.01%", "errors, FM / FNM");
    for (int c = 0; c < result->comparator_count; c++) {
        const irb_evaluation *e = &result->evaluations[c];
        g_string_append_printf(out, "  %-16s", e->comparator);
        describe_errors(out, e->eer, &e->at_eer);
        describe_errors(out, 1 - e->at_fmr[PAPER_TARGET].fnmr, &e->at_fmr[PAPER_TARGET]);
        g_string_append_c(out, '\n');
    }
}

static void describe_difference(GString *out, const char *name, const irb_difference *difference) {
    if (isnan(difference->value)) return;
    g_string_append_printf(out, "  %-26s %9s", name, PERCENT(difference->value));
    put_interval(out, difference->interval);
}

static void describe_differences(GString *out, const irb_match_result *result,
                                 const irb_evaluation *e) {
    if (isnan(e->eer_difference.value)) return;
    g_string_append_printf(out, "\n%s less %s, with paired 95%% intervals\n", e->comparator,
                           result->evaluations[0].comparator);
    describe_difference(out, "EER", &e->eer_difference);
    for (int i = 0; i < e->target_count; i++) {
        char name[64];
        g_snprintf(name, sizeof name, "FNMR at FMR %s%%", DECIMAL(100 * irb_target_fmr(i), i));
        describe_difference(out, name, &e->fnmr_difference[i]);
    }
}

char *irb_match_text(const irb_match_result *result) {
    GString *out = g_string_new(NULL);
    describe_run(out, result);
    if (irb_result_pairs(result) > irb_result_failed(result)) {
        describe_distributions(out, result, "Unshifted HD", &result->unshifted_genuine,
                               &result->unshifted_impostor);
        if (!isnan(result->degrees_of_freedom))
            g_string_append_printf(out, "  %-22s %9s\n", "degrees of freedom",
                                   DECIMAL(result->degrees_of_freedom, 0));
        for (int c = 0; c < result->comparator_count; c++)
            describe_evaluation(out, result, &result->evaluations[c]);
        if (result->comparator_count > 1 && !isnan(result->evaluations[0].eer))
            describe_side_by_side(out, result);
        for (int c = 1; c < result->comparator_count; c++)
            describe_differences(out, result, &result->evaluations[c]);
        irb_identification_describe(out, result);
    }
    if (irb_result_pairs(result)) irb_audit_describe(out, result);

    g_auto(GStrv) advice = irb_result_advice(result);
    for (char **line = advice; *line; line++) g_string_append_printf(out, "\n%s\n", *line);
    g_string_append_printf(out, "\n%s s on %s (%s), %s million pairs/s",
                           DECIMAL(result->run.seconds, 3), result->run.device, result->run.kernel,
                           DECIMAL(irb_result_pairs(result) / result->run.seconds / 1e6, 1));
    return irb_text_finish(out);
}
