/* Identification: each probe's candidates, the CMC curve, and FNIR at a given FPIR. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "stats/metrics.h"
#include "stats/result.h"

static irb_named_pair seen_from(const irb_template *probe, irb_named_pair pair) {
    if (pair.a == probe) return pair;
    pair.b = pair.a;
    pair.a = probe;
    pair.shift = -pair.shift;
    pair.degrees = 0 - pair.degrees; /* unlike negation, this never gives -0 */
    return pair;
}

static irb_search describe_search(const irb_match_result *result, size_t number,
                                  irb_named_pair *candidates) {
    irb_result *whole = irb_result_of(result);
    const irb_tally *tally = whole->tally;
    const irb_ranked *ranked = tally->searches.candidates + number * tally->searches.top;
    size_t entry = irb_entry_of_a(whole->manifest, number);
    irb_search search = {.probe = &whole->roster[entry],
                         .mated = tally->mates[entry] > 0,
                         .candidate_count = (int)irb_top_count(ranked, tally->searches.top),
                         .candidates = candidates};
    for (int i = 0; i < search.candidate_count; i++) {
        candidates[i] = seen_from(search.probe, irb_name_pair(result, &ranked[i]));
        if (!search.rank && candidates[i].genuine == 1) search.rank = i + 1;
    }
    return search;
}

static void draw_cmc(irb_identification *found) {
    for (size_t i = 0; i < found->search_count; i++) {
        found->mated += found->searches[i].mated;
        if (found->searches[i].rank) found->cmc[found->searches[i].rank - 1]++;
    }
    double hits = 0;
    for (int i = 0; i < found->top; i++) {
        hits += found->cmc[i];
        found->cmc[i] = found->mated ? hits / found->mated : NAN;
    }
}

static bool has_strangers(const irb_match_result *result) {
    irb_result *whole = irb_result_of(result);
    for (size_t i = 0; result->probes && i < whole->tally->searches.count; i++)
        if (whole->tally->searches.nearest[i] && !result->identification.searches[i].mated)
            return true;
    return false;
}

/* Fills two histograms of IRB_BINS: the best score of each search that has no mate, and the score
 * of the mate in each that has one. FPIR and FNIR are read from them as FMR and FNMR are from
 * pairs'. */
static void tally_searches(const irb_match_result *result, uint64_t *bins) {
    const irb_tally *tally = irb_result_of(result)->tally;
    const irb_identification *found = &result->identification;
    for (size_t i = 0; i < tally->searches.count; i++) {
        const irb_search *search = &found->searches[i];
        if (tally->searches.nearest[i] && (found->mates_withheld || !search->mated))
            bins[irb_closeness_step(tally->searches.nearest[i])]++;
        if (!search->mated) continue;
        int32_t key =
            search->rank
                ? tally->searches.candidates[i * tally->searches.top + search->rank - 1].key
                : IRB_ONLY_FAILED;
        bins[IRB_BINS + irb_closeness_step(key)]++;
    }
}

static bool evaluate_open_set(irb_match_result *result) {
    irb_identification *found = &result->identification;
    IRB_AUTOFREE uint64_t *bins = irb_alloc_zeros(IRB_CLASSES * IRB_BINS, sizeof *bins);
    if (!bins) return false;
    found->mates_withheld = result->labelled && !has_strangers(result);
    if (result->labelled) tally_searches(result, bins);
    irb_evaluation searches = {.impostor = irb_distribution_of(bins),
                               .genuine = irb_distribution_of(bins + IRB_BINS)};
    found->non_mated = searches.impostor.count;
    for (size_t i = 0; i < found->point_count; i++) {
        double target = irb_result_of(result)->manifest->fpirs[i];
        irb_operating_point point =
            irb_point_allowing(&searches, irb_whole_part(target, found->non_mated));
        found->at_fpir[i] = (irb_open_set_point){.target = target,
                                                 .threshold = point.threshold,
                                                 .fpir = point.fmr,
                                                 .fnir = point.fnmr,
                                                 .false_positives = point.false_matches,
                                                 .false_negatives = point.false_non_matches};
    }
    return true;
}

bool irb_result_identify(irb_match_result *result) {
    irb_result *whole = irb_result_of(result);
    size_t count = whole->tally->searches.count, top = whole->tally->searches.top;
    if (!count) return true;
    irb_identification *found = &result->identification;
    *found = (irb_identification){
        .top = (int)top,
        .search_count = count,
        .searches = irb_result_alloc(result, count, sizeof *found->searches),
        .cmc = irb_result_alloc(result, top, sizeof *found->cmc),
        .point_count = whole->manifest->fpir_count,
        .at_fpir = irb_result_alloc(result, whole->manifest->fpir_count, sizeof *found->at_fpir)};
    irb_named_pair *candidates = irb_result_alloc(result, count * top, sizeof *candidates);
    if (!found->searches || !found->cmc || !found->at_fpir || !candidates) return false;
    for (size_t i = 0; i < count; i++)
        found->searches[i] = describe_search(result, i, candidates + i * top);
    draw_cmc(found);
    return evaluate_open_set(result);
}
