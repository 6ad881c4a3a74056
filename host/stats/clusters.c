/* The clusters and the matching pairs of a result. */
#include "base/memory.h"
#include "base/util.h"
#include "match/matches.h"
#include "stats/metrics.h"
#include "stats/result.h"

static int by_members(const void *left, const void *right) {
    const irb_held_match *x = left, *y = right;
    return x->a != y->a ? (x->a > y->a) - (x->a < y->a) : (x->b > y->b) - (x->b < y->b);
}

static int ascending(const void *left, const void *right) {
    uint64_t x = *(const uint64_t *)left, y = *(const uint64_t *)right;
    return (x > y) - (x < y);
}

static bool count_eyes(irb_clustering *found, const irb_entry *entries) {
    IRB_AUTOFREE uint64_t *keys = irb_alloc_zeros(found->template_count, sizeof *keys);
    if (!keys) return false;
    for (size_t i = 0; i < found->template_count; i++)
        keys[i] = (uint64_t)found->cluster_of[i] << 32 | (uint32_t)entries[i].eye;
    qsort(keys, found->template_count, sizeof *keys, ascending);
    for (size_t i = 0; i < found->template_count; i++)
        found->clusters[keys[i] >> 32].eyes += i == 0 || keys[i] != keys[i - 1];
    return true;
}

bool irb_result_cluster(irb_match_result *result) {
    irb_result *whole = irb_result_of(result);
    irb_matches *matches = &whole->tally->matches;
    if (!matches->entries) return true;
    irb_clustering *found = &result->clustering;
    *found = (irb_clustering){
        .threshold = result->evaluations[0].at_threshold[0].threshold,
        .template_count = matches->entries,
        .templates = whole->roster,
        .cluster_of = irb_result_alloc(result, matches->entries, sizeof *found->cluster_of),
        .clusters = irb_result_alloc(result, matches->entries, sizeof *found->clusters),
        .match_count = matches->held->count,
        .most_held = matches->room};
    if (!found->cluster_of || !found->clusters) return false;
    for (size_t i = 0; i < matches->entries; i++) { /* a parent comes before its children */
        found->cluster_of[i] =
            matches->links[i] ? found->cluster_of[i - matches->links[i]] : found->cluster_count++;
        irb_cluster *cluster = &found->clusters[found->cluster_of[i]];
        if (!cluster->size++) cluster->first = &whole->roster[i];
        cluster->probes += whole->roster[i].is_probe;
        cluster->matches += matches->degrees[i];
    }
    if (found->match_count <= found->most_held)
        qsort(matches->held->pairs, found->match_count, sizeof(irb_held_match), by_members);
    return !result->labelled || count_eyes(found, whole->manifest->entries);
}

irb_named_pair irb_result_match(const irb_match_result *result, size_t index) {
    const irb_held_match *held = &irb_result_of(result)->tally->matches.held->pairs[index];
    return irb_name_pair(result, &(irb_ranked){.a = held->a,
                                               .b = held->b,
                                               .shift = held->shift,
                                               .differing = held->differing,
                                               .valid = held->valid,
                                               .score = held->score});
}
