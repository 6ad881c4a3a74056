/* The audit and the searches of a match as JSON. docs/json.md describes the keys. */
#include <math.h>

#include "report/match.h"

/* A caller of the library may have set a name that is not UTF-8. */
static json_t *text_json(const char *text) {
    if (!text) return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static json_t *template_json(const irb_match_result *result, const irb_template *template) {
    json_t *object = json_pack("{so so sI}", "name", text_json(template->name), "eye",
                               text_json(template->label), "index", (json_int_t) template->index);
    if (result->probes) json_object_set_new(object, "is_probe", json_boolean(template->is_probe));
    return object;
}

/* Adds the pair's figures to `object`, and returns it. */
static json_t *with_figures(json_t *object, const irb_named_pair *pair) {
    json_object_update_new(object, json_pack("{sf si sf si si}", "score", pair->score, "shift",
                                             pair->shift, "degrees", pair->degrees, "differing",
                                             pair->differing, "valid", pair->valid));
    return object;
}

static json_t *pairs_json(const irb_named_pair *pairs, size_t count) {
    json_t *list = json_array();
    for (const irb_named_pair *pair = pairs; pair < pairs + count; pair++) {
        json_t *names =
            json_pack("{so so so so}", "a", text_json(pair->a->name), "b", text_json(pair->b->name),
                      "a_eye", text_json(pair->a->label), "b_eye", text_json(pair->b->label));
        json_array_append_new(list, with_figures(names, pair));
    }
    return list;
}

static json_t *identical_json(const irb_match_result *result) {
    json_t *list = json_array();
    for (size_t i = 0; i < result->audit.identical_count; i++) {
        const irb_identical_group *group = &result->audit.identical[i];
        json_t *templates = json_array();
        for (size_t t = 0; t < group->count; t++)
            json_array_append_new(templates, template_json(result, group->templates[t]));
        json_array_append_new(list, json_pack("{so sb}", "templates", templates, "labels_differ",
                                              group->labels_differ));
    }
    return list;
}

static json_t *culprits_json(const irb_match_result *result) {
    json_t *list = json_array();
    for (size_t i = 0; i < result->audit.culprit_count; i++) {
        const irb_culprit *culprit = &result->audit.culprits[i];
        json_t *entry = template_json(result, culprit->source);
        json_object_update_new(entry,
                               json_pack("{si sI}", "valid_bits", culprit->source->valid_bits,
                                         "failed_pairs", (json_int_t)culprit->failed_pairs));
        json_array_append_new(list, entry);
    }
    return list;
}

json_t *irb_audit_json(const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    return json_pack("{so so so so}", "identical", identical_json(result), "closest_impostors",
                     pairs_json(audit->closest_impostors, audit->closest_count), "worst_genuine",
                     pairs_json(audit->worst_genuine, audit->worst_count), "failed_templates",
                     culprits_json(result));
}

json_t *irb_search_json(const irb_match_result *result, const irb_search *search) {
    json_t *candidates = json_array();
    for (int i = 0; i < search->candidate_count; i++) {
        const irb_named_pair *pair = &search->candidates[i];
        json_t *entry =
            json_pack("{so so sI so}", "name", text_json(pair->b->name), "eye",
                      text_json(pair->b->label), "index", (json_int_t)pair->b->index, "genuine",
                      pair->genuine < 0 ? json_null() : json_boolean(pair->genuine));
        json_array_append_new(candidates, with_figures(entry, pair));
    }
    return json_pack("{so so so so so}", "probe", text_json(search->probe->name), "eye",
                     text_json(search->probe->label), "mated",
                     result->labelled ? json_boolean(search->mated) : json_null(), "rank",
                     irb_count_if(search->rank, search->rank), "candidates", candidates);
}

static json_t *open_set_json(const irb_open_set_point *point) {
    bool counted = !isnan(point->threshold);
    return json_pack("{sf so so so so so}", "target", point->target, "threshold",
                     irb_json_figure(point->threshold), "fpir", irb_json_figure(point->fpir),
                     "fnir", irb_json_figure(point->fnir), "false_positives",
                     irb_count_if(counted, point->false_positives), "false_negatives",
                     irb_count_if(counted, point->false_negatives));
}

json_t *irb_identification_json(const irb_match_result *result) {
    const irb_identification *found = &result->identification;
    if (!found->top) return json_null();
    json_t *cmc = json_array(), *points = json_array();
    for (int i = 0; i < found->top; i++) json_array_append_new(cmc, irb_json_figure(found->cmc[i]));
    for (size_t i = 0; i < found->point_count; i++)
        json_array_append_new(points, open_set_json(&found->at_fpir[i]));
    return json_pack("{si so so sb so so s[]}", "top", found->top, "mated",
                     irb_count_if(result->labelled, found->mated), "non_mated",
                     irb_count_if(result->labelled, found->non_mated), "mates_withheld",
                     found->mates_withheld, "cmc", cmc, "at_fpir", points, "searches");
}
