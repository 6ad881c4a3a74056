/* A match's result as JSON. docs/matching.md and docs/protocols.md describe the keys. */
#include <math.h>
#include <string.h>

#include "report/match_findings.h"

static json_t *interval_json(irb_interval interval) {
    return isnan(interval.low) ? json_null() : json_pack("[ff]", interval.low, interval.high);
}

static json_t *moments_json(bool defined, const irb_distribution *scores) {
    return json_pack("{so so}", "mean", irb_json_figure(defined ? scores->mean : NAN), "std",
                     irb_json_figure(defined ? scores->std : NAN));
}

/* Adds the point's figures to `object`, and returns it. */
static json_t *with_point(json_t *object, const irb_operating_point *point, bool labelled) {
    bool counted = labelled && !isnan(point->threshold);
    json_object_update_new(
        object, json_pack("{so so so so so}", "threshold", irb_json_figure(point->threshold), "fmr",
                          irb_json_figure(point->fmr), "fnmr", irb_json_figure(point->fnmr),
                          "false_matches", irb_count_if(counted, point->false_matches),
                          "false_non_matches", irb_count_if(counted, point->false_non_matches)));
    json_object_set_new(object, "fnmr_interval", interval_json(point->fnmr_interval));
    return object;
}

static json_t *targets_json(const irb_match_result *result, const irb_evaluation *e) {
    json_t *list = json_array();
    for (int i = 0; i < e->target_count; i++)
        json_array_append_new(list, with_point(json_pack("{sf}", "target", irb_target_fmr(i)),
                                               &e->at_fmr[i], result->labelled));
    return list;
}

static json_t *thresholds_json(const irb_match_result *result, const irb_evaluation *e) {
    json_t *list = json_array();
    for (size_t i = 0; i < result->threshold_count; i++) {
        const irb_operating_point *point = &e->at_threshold[i];
        uint64_t matches = point->false_matches + e->genuine.count - point->false_non_matches;
        json_t *entry = with_point(json_object(), point, result->labelled);
        json_object_set_new(entry, "matches", irb_count_if(true, matches));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *difference_json(const irb_difference *difference) {
    return json_pack("{so so}", "value", irb_json_figure(difference->value), "interval",
                     interval_json(difference->interval));
}

static json_t *differences_json(const irb_match_result *result, const irb_evaluation *e) {
    json_t *targets = json_array();
    for (int i = 0; i < e->target_count; i++) {
        json_t *entry = json_pack("{sf}", "target", irb_target_fmr(i));
        json_object_update_new(entry, difference_json(&e->fnmr_difference[i]));
        json_array_append_new(targets, entry);
    }
    return json_pack("{ss so so}", "from", result->evaluations[0].comparator, "eer",
                     difference_json(&e->eer_difference), "fnmr_at_fmr", targets);
}

static json_t *evaluation_json(const irb_match_result *result, const irb_evaluation *e) {
    bool labelled = result->labelled;
    json_t *unshifted = moments_json(labelled, &result->unshifted_impostor);
    json_object_set_new(unshifted, "dof", irb_json_figure(result->degrees_of_freedom));

    json_t *root = json_object();
    json_object_set_new(root, "pairs",
                        json_pack("{so so so}", "genuine", irb_count_if(labelled, e->genuine.count),
                                  "impostor", irb_count_if(labelled, e->impostor.count), "failed",
                                  irb_count_if(true, irb_result_failed(result))));
    if (!labelled) {
        json_t *all = json_pack("{so}", "count", irb_count_if(true, e->impostor.count));
        json_object_update_new(all, moments_json(true, &e->impostor));
        json_object_set_new(root, "all", all);
    }
    json_object_set_new(root, "genuine", moments_json(labelled, &e->genuine));
    json_object_set_new(root, "impostor", moments_json(labelled, &e->impostor));
    json_object_set_new(root, "d_prime", irb_json_figure(e->d_prime));
    json_object_set_new(root, "unshifted_genuine",
                        moments_json(labelled, &result->unshifted_genuine));
    json_object_set_new(root, "unshifted_impostor", unshifted);
    json_object_set_new(root, "genuine_at_shift_limit",
                        irb_json_figure(result->genuine_at_shift_limit));
    json_object_set_new(root, "eer",
                        with_point(json_pack("{so so}", "rate", irb_json_figure(e->eer), "interval",
                                             interval_json(e->eer_interval)),
                                   &e->at_eer, labelled));
    json_object_set_new(root, "at_fmr", targets_json(result, e));
    json_object_set_new(root, "at_threshold", thresholds_json(result, e));
    if (e != result->evaluations)
        json_object_set_new(root, "difference", differences_json(result, e));
    return root;
}

static json_t *settings_json(const irb_match_result *result) {
    const irb_match_settings *s = &result->settings;
    json_t *names = json_array();
    for (int c = 0; c < result->comparator_count; c++)
        json_array_append_new(names, json_string(result->evaluations[c].comparator));
    json_t *model = !s->has_model
                        ? json_null()
                        : json_pack("{sf sf sf sf sI}", "baseline", s->baseline, "sigma", s->sigma,
                                    "residual_min", s->residual_min, "residual_max",
                                    s->residual_max, "training_eyes", (json_int_t)s->training_eyes);
    return json_pack("{si si si si si ss so so sb sb so sb so si si sI}", "planes", s->shape.planes,
                     "rings", s->shape.rings, "angles", s->shape.angles, "shifts", s->shifts,
                     "min_bits", s->min_bits, "rotate",
                     s->rotation == IRB_ROTATE_WHOLE ? "whole" : "rings", "comparators", names,
                     "typical_bits", irb_json_figure(s->typical_bits), "same_side", s->same_side,
                     "cross_session", s->cross_session, "model", model, "listed_pairs", s->listed,
                     "top", irb_count_if(s->top, s->top), "audit", s->audit_length, "resamples",
                     s->resamples, "seed", (json_int_t)s->seed);
}

static json_t *match_json(const irb_match_result *result) {
    json_t *root =
        json_pack("{so so so so so}", "templates", irb_count_if(true, result->templates), "probes",
                  irb_count_if(result->probes, result->probes), "left_out",
                  irb_count_if(true, result->left_out), "eyes",
                  irb_count_if(result->labelled, result->eyes), "settings", settings_json(result));
    json_object_update_new(root, evaluation_json(result, &result->evaluations[0]));
    if (result->comparator_count > 1) {
        json_t *each = json_object();
        for (const irb_evaluation *e = result->evaluations;
             e < result->evaluations + result->comparator_count; e++)
            json_object_set_new(each, e->comparator, evaluation_json(result, e));
        json_object_set_new(root, "comparators", each);
    }

    json_object_set_new(root, "audit", irb_audit_json(result));
    json_object_set_new(root, "identification", irb_identification_json(result));

    g_autofree char *digest = irb_result_digest(result);
    json_object_set_new(root, "digest", json_string(digest));
    json_t *run = irb_json_run(&result->run);
    json_object_set_new(run, "pairs_per_second",
                        irb_json_figure(irb_result_pairs(result) / result->run.seconds));
    json_object_set_new(root, "run", run);
    return root;
}

static bool print_searches(const irb_match_result *result, FILE *file) {
    const irb_identification *found = &result->identification;
    for (size_t i = 0; i < found->search_count && !ferror(file); i++) {
        g_autofree char *line = irb_json_line(irb_search_json(result, &found->searches[i]));
        if (!line) return false;
        fprintf(file, "\n      %s%s", line, i + 1 < found->search_count ? "," : "\n    ");
    }
    return true;
}

bool irb_match_json_print(const irb_match_result *result, FILE *file) {
    /* No name can pass for this, as the quotes in a name are escaped. */
    static const char opening[] = "\"searches\": [";
    g_autofree char *text = irb_json_finish(match_json(result));
    if (!text) return false;
    const char *gap = strstr(text, opening);
    size_t before = gap ? gap - text + strlen(opening) : 0;
    fwrite(text, 1, before, file);
    if (gap && !print_searches(result, file)) return false;
    fputs(text + before, file);
    return true;
}

char *irb_match_json(const irb_match_result *result) {
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file) return NULL;
    bool whole = irb_match_json_print(result, file) && !ferror(file);
    if (fclose(file) == 0 && whole) return text;
    free(text);
    return NULL;
}
