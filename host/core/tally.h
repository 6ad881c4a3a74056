/* A run's counts. Tallies of disjoint pairs add, in any order. */
#ifndef IRB_CORE_TALLY_H
#define IRB_CORE_TALLY_H

#include "core/plan.h"

enum { IRB_IMPOSTOR, IRB_GENUINE, IRB_CLASSES }; /* without labels, every pair is in the first */

typedef struct irb_tally {
    int comparators, shifts;
    size_t length;
    /* [IRB_CLASSES][comparators + 1][IRB_BINS], the last histogram of each being HD(0)'s; then
     * [2K + 1] genuine pairs by best shift. */
    uint64_t counts[];
} irb_tally;

/* NULL if out of memory. Release it with free(). */
irb_tally *irb_tally_create(const irb_plan *plan);

static inline size_t irb_tally_bins_at(const irb_tally *tally, int class, int histogram) {
    return ((size_t) class * (tally->comparators + 1) + histogram) * IRB_BINS;
}

static inline size_t irb_tally_shifts_at(const irb_tally *tally) {
    return irb_tally_bins_at(tally, IRB_CLASSES, 0);
}

/* Adds a worker's ordinary pairs, laid out as irb_sink.bins. */
void irb_tally_add_bins(irb_tally *tally, const uint32_t *bins);

void irb_tally_add_pairs(irb_tally *tally, const irb_plan *plan, const irb_scored_pair *pairs,
                         size_t count);

bool irb_pair_genuine(const irb_plan *plan, const irb_scored_pair *pair);

/* The step of the pair's score under the plan's comparator-th comparator, or IRB_NO_STEP. */
int irb_pair_step(const irb_scored_pair *pair, int comparator);

#endif
