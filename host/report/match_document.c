/* The document of a match. */
#include <inttypes.h>
#include <math.h>

#include "gallery/gallery.h"
#include "match/settings.h"
#include "report/advice.h"
#include "report/groups.h"
#include "report/match.h"
#include "report/plot/results.h"

static void put_headlines(irb_document *doc, const irb_match_result *result) {
    const irb_evaluation *first = &result->evaluations[0];
    irb_doc_rate_headlines(doc, first);
    if (result->labelled)
        irb_doc_headline(doc, "Templates", COUNT(result->templates), "of %s eye%s%s",
                         COUNT(result->eyes), irb_plural(result->eyes),
                         result->probes ? ", with the probes" : "");
    else
        irb_doc_headline(doc, "Templates", COUNT(result->templates), "without labels");
    if (result->probes) irb_doc_headline(doc, "Probes", COUNT(result->probes), "against those");
    if (result->labelled)
        irb_doc_headline(doc, "Pairs", COUNT(irb_result_pairs(result)),
                         "%s genuine, %s impostor; %s failed", COUNT(first->genuine.count),
                         COUNT(first->impostor.count), COUNT(irb_result_failed(result)));
    else
        irb_doc_headline(doc, "Pairs", COUNT(irb_result_pairs(result)), "%s failed",
                         COUNT(irb_result_failed(result)));
}

/* What stands for the error rates without labels. */
static void put_matches(irb_document *doc, const irb_match_result *result) {
    irb_doc_section(doc, "Matches");
    irb_doc_table(doc, "At the given thresholds", "lrr");
    IRB_DOC_ROW(doc, "Comparator", "Threshold", "Matching pairs");
    for (const irb_evaluation *e = result->evaluations;
         e < result->evaluations + result->comparator_count; e++)
        for (size_t i = 0; i < e->threshold_count; i++)
            IRB_DOC_ROW(doc, e->comparator, DECIMAL(e->at_threshold[i].threshold, 5),
                        COUNT(e->at_threshold[i].false_matches));
}

static void put_distributions(irb_document *doc, const irb_match_result *result) {
    if (irb_result_pairs(result) == irb_result_failed(result)) return;
    irb_doc_section(doc, "Distributions");
    irb_doc_moments(doc, result->evaluations, result->comparator_count, result->labelled);
    irb_doc_moments_row(doc, "Unshifted HD", &result->unshifted_genuine,
                        &result->unshifted_impostor, NAN);
    irb_doc_plots(doc, "scores", NULL);
    if (!isnan(result->degrees_of_freedom))
        irb_doc_text(
            doc, "Unshifted impostors have %s degrees of freedom, in a template of %s bits.",
            DECIMAL(result->degrees_of_freedom, 0), COUNT(irb_shape_bits(result->settings.shape)));
    irb_doc_plots(doc, "binomial", NULL);

    irb_doc_section(doc, "Shifts");
    doc->formats = IRB_FORMAT_HTML;
    if (result->settings.shifts && !isnan(result->genuine_at_shift_limit))
        irb_doc_text(doc, "%s of genuine pairs align best at the limit.",
                     PERCENT(result->genuine_at_shift_limit));
    irb_doc_plots(doc, "unshifted", "best-shifts", "shift-profile", NULL);
}

static void put_main_settings(irb_document *doc, const irb_match_result *result) {
    const irb_match_settings *s = &result->settings;
    irb_doc_setting(doc, "Shape", IRB_SHAPE_FORMAT " (planes, rings, angles)",
                    IRB_SHAPE_VALUES(s->shape));
    irb_doc_setting(doc, "Pairs", "%s%s%s%s", s->listed ? "as listed" : "all",
                    result->probes ? ", of a probe and a template" : ", within one gallery",
                    s->same_side ? "; same side only" : "",
                    s->cross_session ? "; across sessions only" : "");
    g_autofree char *at_limit = g_strdup_printf("; %s of genuine pairs align best at the limit",
                                                PERCENT(result->genuine_at_shift_limit));
    irb_doc_setting(doc, "Shifts", "%d each way (%s degrees)%s%s", s->shifts,
                    DECIMAL(360.0 * s->shifts / s->shape.angles, 1),
                    s->rotation == IRB_ROTATE_WHOLE ? ", of the whole template" : "",
                    !s->shifts || isnan(result->genuine_at_shift_limit) ? "" : at_limit);
    if (s->subjects) irb_doc_setting(doc, "Intervals", "resample %s subjects", COUNT(s->subjects));
    if (s->has_model)
        irb_doc_setting(doc, "Training eyes", "%s; %s templates of theirs are left out",
                        COUNT(s->training_eyes), COUNT(result->left_out));
}

static void put_settings(irb_document *doc, const irb_match_result *result) {
    irb_doc_section(doc, "Settings");
    doc->formats = IRB_FORMAT_TEXT;
    put_main_settings(doc, result);
    doc->formats = IRB_FORMAT_HTML;
    const irb_setting *setting;
    for (int i = 0; (setting = irb_setting_at(i)); i++) {
        irb_setting_value value = irb_setting_read(setting, &result->settings);
        if (!setting->key || value.type == IRB_NONE) continue;
        if (value.type == IRB_WHOLE)
            irb_doc_setting(doc, setting->title, "%" PRIu64, value.whole);
        else
            irb_doc_setting(doc, setting->title, "%s",
                            value.type == IRB_REAL     ? SHORT(value.real)
                            : value.type == IRB_CHOICE ? value.choice
                            : value.whole              ? "yes"
                                                       : "no");
    }
    if (result->left_out)
        irb_doc_setting(doc, "Left out", "%s templates of the training eyes",
                        COUNT(result->left_out));
    irb_doc_setting(doc, "Matching rule", "a pair matches if its score is at most the threshold");
    g_autofree char *digest = irb_result_digest(result);
    irb_doc_setting(doc, "Digest", "%s", digest);
}

irb_document *irb_match_document(const irb_match_result *result, const irb_model *model) {
    irb_document *doc = irb_doc_new("Iris matching report", irb_match_advice(result),
                                    irb_match_plots(result, model), &result->run);
    put_headlines(doc, result);
    if (result->labelled)
        irb_doc_rates(doc, result->evaluations, result->comparator_count);
    else
        put_matches(doc, result);
    irb_doc_groups(doc, result);
    irb_doc_clusters(doc, result);
    irb_doc_identification(doc, result);
    put_distributions(doc, result);
    irb_doc_audit(doc, result);
    put_settings(doc, result);
    return doc;
}
