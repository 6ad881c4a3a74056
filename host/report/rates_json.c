#include <math.h>

#include "report/rates.h"

static json_t *interval_json(irb_interval interval) {
    return isnan(interval.low) ? json_null() : json_pack("[ff]", interval.low, interval.high);
}

json_t *irb_moments_json(bool defined, const irb_distribution *scores) {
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
    json_object_set_new(object, "fmr_interval", interval_json(point->fmr_interval));
    json_object_set_new(object, "fnmr_interval", interval_json(point->fnmr_interval));
    return object;
}

static json_t *targets_json(const irb_evaluation *e, bool labelled) {
    json_t *list = json_array();
    for (int i = 0; i < e->target_count; i++)
        json_array_append_new(list, with_point(json_pack("{sf}", "target", e->at_fmr[i].target),
                                               &e->at_fmr[i], labelled));
    return list;
}

static json_t *thresholds_json(const irb_evaluation *e, bool labelled) {
    json_t *list = json_array();
    for (size_t i = 0; i < e->threshold_count; i++) {
        const irb_operating_point *point = &e->at_threshold[i];
        uint64_t matches = point->false_matches + e->genuine.count - point->false_non_matches;
        json_t *entry = with_point(json_object(), point, labelled);
        json_object_set_new(entry, "matches", irb_count_if(true, matches));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *difference_json(const irb_difference *difference) {
    return json_pack("{so so}", "value", irb_json_figure(difference->value), "interval",
                     interval_json(difference->interval));
}

json_t *irb_differences_json(const irb_evaluation *e, const char *from) {
    json_t *targets = json_array();
    for (int i = 0; i < e->target_count; i++) {
        json_t *entry = json_pack("{sf}", "target", e->at_fmr[i].target);
        json_object_update_new(entry, difference_json(&e->fnmr_difference[i]));
        json_array_append_new(targets, entry);
    }
    return json_pack("{ss so so}", "from", from, "eer", difference_json(&e->eer_difference),
                     "fnmr_at_fmr", targets);
}

json_t *irb_rates_json(const irb_evaluation *e, bool labelled) {
    json_t *eer = json_pack("{so so}", "rate", irb_json_figure(e->eer), "interval",
                            interval_json(e->eer_interval));
    json_t *root = json_pack(
        "{s{so so so} so so so so so so so}", "pairs", "genuine",
        irb_count_if(labelled, e->genuine.count), "impostor",
        irb_count_if(labelled, e->impostor.count), "failed",
        irb_count_if(true, e->genuine.failed + e->impostor.failed), "failed_to_enrol",
        irb_count_if(true, e->failed_to_enrol), "eer", with_point(eer, &e->at_eer, labelled),
        "at_fmr", targets_json(e, labelled), "at_threshold", thresholds_json(e, labelled),
        "genuine", irb_moments_json(labelled, &e->genuine), "impostor",
        irb_moments_json(labelled, &e->impostor), "d_prime", irb_json_figure(e->d_prime));
    if (labelled) return root;
    json_t *all = json_pack("{so}", "count", irb_count_if(true, e->impostor.count));
    json_object_update_new(all, irb_moments_json(true, &e->impostor));
    json_object_set_new(root, "all", all);
    return root;
}
