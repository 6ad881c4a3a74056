/* The keys `groups` and `rejection` of docs/json.md. */
#include "report/groups.h"

static json_t *with_keys(json_t *object, const irb_evaluation *e, bool own) {
    json_t *all = irb_rates_json(e, true);
    json_object_del(all, "failed_to_enrol"); /* an image that failed has no value */
    if (!own) json_object_del(all, "eer");
    json_object_update_new(object, all);
    return object;
}

static json_t *breakdown_json(const irb_breakdown *b) {
    json_t *values = json_object();
    for (int x = 0; x < b->count; x++) {
        json_t *against = json_object();
        for (int y = 0; y < b->count; y++)
            if (y != x)
                json_object_set_new(against, b->values[y],
                                    with_keys(json_object(), irb_rates_between(b, x, y), false));
        json_t *group =
            with_keys(json_pack("{so}", "templates", irb_count_if(true, b->templates[x])),
                      irb_rates_between(b, x, x), true);
        json_object_set_new(group, "against", against);
        json_object_set_new(values, b->values[x], group);
    }
    return values;
}

static json_t *rejection_json(const irb_rejection *r) {
    json_t *steps = json_array();
    for (const irb_rejection_step *s = r->steps; s < r->steps + IRB_REJECTION_STEPS; s++)
        json_array_append_new(
            steps, json_pack("{sf so so so so so}", "target", s->target, "least",
                             irb_json_figure(s->least), "dropped", irb_count_if(true, s->dropped),
                             "genuine", irb_count_if(true, s->genuine), "false_non_matches",
                             irb_count_if(r->threshold >= 0, s->false_non_matches), "fnmr",
                             irb_json_figure(s->fnmr)));
    return json_pack("{ss so so}", "column", r->column, "threshold", irb_json_figure(r->threshold),
                     "steps", steps);
}

void irb_groups_json(json_t *root, const irb_match_result *result) {
    json_t *columns = result->breakdown_count ? json_object() : NULL;
    for (int c = 0; c < result->breakdown_count; c++)
        json_object_set_new(columns, result->breakdowns[c].column,
                            breakdown_json(&result->breakdowns[c]));
    if (columns) json_object_set_new(root, "groups", columns);
    if (result->rejection.column)
        json_object_set_new(root, "rejection", rejection_json(&result->rejection));
}
