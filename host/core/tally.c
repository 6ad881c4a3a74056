#include "core/tally.h"

#include <stdlib.h>

#include "rules/lanes.h"
#include "rules/profile.h"

irb_tally *irb_tally_create(const irb_plan *plan) {
    irb_tally head = {.comparators = plan->rules.comparator_count, .shifts = plan->rules.shifts};
    head.length = irb_tally_shifts_at(&head) + 2 * head.shifts + 1;
    irb_tally *tally = calloc(1, sizeof head + head.length * sizeof *head.counts);
    if (tally) *tally = head;
    return tally;
}

void irb_tally_add_bins(irb_tally *tally, const uint32_t *bins) {
    uint64_t *counts = tally->counts + irb_tally_bins_at(tally, IRB_IMPOSTOR, 0);
    for (size_t i = 0; i < (size_t)(tally->comparators + 1) * IRB_BINS; i++)
        if (bins[i]) counts[i] += bins[i]; /* most pages of a tally are never touched */
}

bool irb_pair_genuine(const irb_plan *plan, const irb_scored_pair *pair) {
    return tags_genuine(plan->a.tags[pair->a], plan->b.tags[pair->b].eye);
}

int irb_pair_step(const irb_scored_pair *pair, int comparator) {
    return pair->valid ? grid_step(pair->score[comparator]) : IRB_NO_STEP;
}

void irb_tally_add_pairs(irb_tally *tally, const irb_plan *plan, const irb_scored_pair *pairs,
                         size_t count) {
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        bool genuine = irb_pair_genuine(plan, pair);
        uint64_t *bins = tally->counts + irb_tally_bins_at(tally, genuine, 0);
        for (int c = 0; c < tally->comparators; c++, bins += IRB_BINS)
            bins[irb_pair_step(pair, c)]++;
        bins[pair->valid ? pair->unshifted_step : IRB_NO_STEP]++;
        if (genuine && pair->valid)
            tally->counts[irb_tally_shifts_at(tally) + tally->shifts + pair->shift]++;
    }
}
