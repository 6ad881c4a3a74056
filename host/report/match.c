/* A match's document and JSON. docs/json.md describes the keys. */
#include <inttypes.h>
#include <math.h>

#include "match/settings.h"
#include "report/match.h"
#include "stats/result.h"

/* SHA-256 of all the tally's histograms, in hexadecimal, for the caller to g_free(). */
static char *digest_of(const irb_match_result *result) {
    const irb_tally *tally = irb_result_of(result)->tally;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    IRB_FOR_NONZERO (i, tally->counts, tally->length) {
        uint64_t entry[] = {GUINT64_TO_LE(i), GUINT64_TO_LE(tally->counts[i])};
        g_checksum_update(sum, (const guchar *)entry, sizeof entry);
    }
    return g_strdup(g_checksum_get_string(sum));
}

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

static void put_distributions(irb_document *doc, const irb_match_result *result,
                              const irb_model *model) {
    if (irb_result_pairs(result) == irb_result_failed(result)) return;
    irb_doc_section(doc, "Distributions");
    irb_doc_moments(doc, result->evaluations, result->comparator_count, result->labelled);
    irb_doc_moments_row(doc, "Unshifted HD", &result->unshifted_genuine,
                        &result->unshifted_impostor, NAN);
    if (doc->for_page) irb_score_plots(doc, result);
    if (!isnan(result->degrees_of_freedom))
        irb_doc_text(
            doc, "Unshifted impostors have %s degrees of freedom, in a template of %s bits.",
            DECIMAL(result->degrees_of_freedom, 0), COUNT(irb_shape_bits(result->settings.shape)));
    if (!doc->for_page) return;
    irb_binomial fit = {.impostors = irb_histogram_of(&result->unshifted_impostor),
                        .freedom = result->degrees_of_freedom};
    if (fit.freedom > 0) irb_binomial_plots(doc, &fit, 1);

    irb_doc_section(doc, "Shifts");
    doc->formats = IRB_FORMAT_HTML;
    if (result->settings.shifts && !isnan(result->genuine_at_shift_limit))
        irb_doc_text(doc, "%s of genuine pairs align best at the limit.",
                     PERCENT(result->genuine_at_shift_limit));
    irb_shift_plots(doc, result, model);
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
    if (!doc->for_page) return;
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
    g_autofree char *digest = digest_of(result);
    irb_doc_setting(doc, "Digest", "%s", digest);
}

irb_document *irb_match_document(const irb_match_result *result, const irb_model *model,
                                 bool for_page) {
    irb_document *doc = irb_doc_new("Iris matching report", irb_match_advice(result), &result->run);
    doc->for_page = for_page;
    put_headlines(doc, result);
    if (result->labelled)
        irb_doc_rates(doc, result->evaluations, result->comparator_count);
    else
        put_matches(doc, result);
    irb_doc_groups(doc, result);
    irb_doc_clusters(doc, result);
    irb_doc_identification(doc, result);
    put_distributions(doc, result, model);
    irb_doc_audit(doc, result);
    put_settings(doc, result);
    return doc;
}

static json_t *evaluation_json(const irb_match_result *result, const irb_evaluation *e,
                               const char *from) {
    bool labelled = result->labelled;
    json_t *unshifted = irb_scores_json(labelled, &result->unshifted_impostor);
    json_object_set_new(unshifted, "dof", irb_json_figure(result->degrees_of_freedom));
    if (!from && e != result->evaluations) from = result->evaluations[0].comparator;
    json_t *own = json_pack("{so so so so*}", "unshifted_genuine",
                            irb_scores_json(labelled, &result->unshifted_genuine),
                            "unshifted_impostor", unshifted, "genuine_at_shift_limit",
                            irb_json_figure(result->genuine_at_shift_limit), "difference",
                            from ? irb_differences_json(e, from) : NULL);
    return irb_json_join(irb_rates_json(e, labelled), own);
}

static json_t *value_json(irb_setting_value value) {
    switch (value.type) {
    case IRB_YES_OR_NO: return json_boolean(value.whole);
    case IRB_WHOLE: return irb_json_seed(value.whole);
    case IRB_REAL: return json_real(value.real);
    case IRB_CHOICE: return json_string(value.choice);
    default: return json_null();
    }
}

static json_t *settings_json(const irb_match_result *result) {
    json_t *root = json_object(), *names = json_array();
    json_t *model = result->settings.has_model ? json_object() : json_null();
    const irb_setting *setting;
    for (int i = 0; (setting = irb_setting_at(i)); i++)
        if (setting->key && (!setting->of_model || result->settings.has_model))
            json_object_set_new(setting->of_model ? model : root, setting->key,
                                value_json(irb_setting_read(setting, &result->settings)));
    for (int c = 0; c < result->comparator_count; c++)
        irb_json_append(&names, json_string(result->evaluations[c].comparator));
    json_object_set_new(root, "comparators", names);
    json_object_set_new(root, "model", model);
    return root;
}

json_t *irb_match_tree(const irb_match_result *result, const char *from) {
    json_t *root = json_pack(
        "{so so so so so so so}", "advice", irb_json_advice(irb_match_advice(result)), "templates",
        json_integer(result->templates), "probes", irb_count_if(result->probes, result->probes),
        "left_out", json_integer(result->left_out), "self_pairs", json_integer(result->self_pairs),
        "eyes", irb_count_if(result->labelled, result->eyes), "settings", settings_json(result));
    json_object_update_new(root, evaluation_json(result, &result->evaluations[0], from));
    if (result->comparator_count > 1) {
        json_t *each = json_object();
        for (const irb_evaluation *e = result->evaluations;
             e < result->evaluations + result->comparator_count; e++)
            json_object_set_new(each, e->comparator, evaluation_json(result, e, from));
        json_object_set_new(root, "comparators", each);
    }

    irb_groups_json(root, result);
    irb_clusters_json(root, result);
    g_autofree char *digest = digest_of(result);
    json_t *run = irb_json_run(&result->run);
    json_object_set_new(run, "pairs_per_second",
                        irb_json_figure(irb_result_pairs(result) / result->run.seconds));
    return irb_json_join(root, json_pack("{so so ss so}", "audit", irb_audit_json(result),
                                         "identification", irb_identification_json(result),
                                         "digest", digest, "run", run));
}

static bool print_searches(const irb_match_result *result, FILE *file) {
    const irb_identification *found = &result->identification;
    for (size_t i = 0; i < found->search_count && !ferror(file); i++) {
        g_autofree char *line =
            irb_json_finish(irb_search_json(result, &found->searches[i]), false);
        if (!line) return false;
        fprintf(file, "\n      %s%s", line, i + 1 < found->search_count ? "," : "\n    ");
    }
    return true;
}

bool irb_match_json_print(const irb_match_result *result, FILE *file) {
    /* No name can pass for this, as the quotes in a name are escaped. */
    static const char opening[] = "\"searches\": [";
    g_autofree char *text = irb_json_finish(irb_match_tree(result, NULL), true);
    if (!text) return false;
    const char *gap = strstr(text, opening);
    size_t before = gap ? gap - text + strlen(opening) : 0;
    fwrite(text, 1, before, file);
    if (gap && !print_searches(result, file)) return false;
    fputs(text + before, file);
    return true;
}
