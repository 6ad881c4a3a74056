/* All that a run learns from its pairs. Tallies of disjoint pairs merge, in any order. */
#ifndef IRB_MATCH_TALLY_H
#define IRB_MATCH_TALLY_H

#include "match/manifest.h"
#include "match/matches.h"

enum { IRB_IMPOSTOR, IRB_GENUINE, IRB_CLASSES }; /* without labels, every pair is in the first */

typedef struct irb_tally_array {
    const char *name;
    void *data;
    size_t count, item_bytes; /* uint64_t or int32_t */
} irb_tally_array;

/* Those past the first IRB_USUAL_ARRAYS are empty in most runs, and are then not stored. */
enum { IRB_USUAL_ARRAYS = 8, IRB_TALLY_ARRAYS = 13 };

typedef struct irb_tally {
    int comparators, shifts;
    size_t length, bundle_length, entries, audit_length;

    /* [length]: first [IRB_CLASSES][comparators + 1][IRB_BINS], the last histogram of each being
     * HD(0)'s; then [2K + 1] genuine pairs by best shift. */
    uint64_t *counts;
    /* [bundle_length]: [comparators][IRB_CLASSES][IRB_CELLS][IRB_BUNDLES], or empty without
     * intervals. An impostor pair counts for both its eyes, and only below the manifest's cutoff.
     */
    uint64_t *by_bundle;
    uint64_t *mates, *blame; /* [entries]: genuine pairs, and the failed pairs blamed on it */

    irb_ranked *closest, *worst; /* [audit_length] impostors, and genuine pairs */
    irb_searches searches;

    /* As `counts` and `by_bundle`, for --by and --reject-by. group_tally.h has their layout. */
    size_t value_length, value_cell_length;
    uint64_t *by_value, *value_cells;
    irb_matches matches;
    int match_step; /* the last step at which a pair is one of those; -1 if none is kept */

    /* All those arrays again: to save, send, or load into an empty tally of the same manifest. */
    irb_tally_array arrays[IRB_TALLY_ARRAYS];
} irb_tally;

/* An empty tally, or NULL if out of memory. */
irb_tally *irb_tally_create(const irb_manifest *manifest);
void irb_tally_free(irb_tally *tally);

/* Adds a tally of other pairs under the same manifest. */
void irb_tally_merge(irb_tally *tally, const irb_tally *other);

/* Moves a worker's ordinary pairs, laid out as irb_sink.bins, to the tally. */
void irb_tally_drain_bins(irb_tally *tally, uint32_t *bins);

void irb_tally_add_pairs(irb_tally *tally, const irb_manifest *manifest,
                         const irb_scored_pair *pairs, size_t count);

/* Whether adding the pair would use its shift and counts, and not only its scores. */
bool irb_tally_needs_shift(const irb_tally *tally, const irb_manifest *manifest,
                           const irb_scored_pair *pair);

/* Counts a pair of the entries `a` and `b` in [IRB_CLASSES][IRB_CELLS][IRB_BUNDLES]. */
void irb_cells_add(uint64_t *cells, int cutoff_cell, int step, const irb_entry *a,
                   const irb_entry *b);

static inline size_t irb_tally_bins_at(const irb_tally *tally, int class, int histogram) {
    return ((size_t) class * (tally->comparators + 1) + histogram) * IRB_BINS;
}

static inline size_t irb_tally_shifts_at(const irb_tally *tally) {
    return irb_tally_bins_at(tally, IRB_CLASSES, 0);
}

/* [IRB_BUNDLES] */
static inline uint64_t *irb_tally_cell(const irb_tally *tally, int comparator, int class,
                                       int cell) {
    return tally->by_bundle + ((comparator * IRB_CLASSES + class) * IRB_CELLS + cell) * IRB_BUNDLES;
}

bool irb_pair_genuine(const irb_query *query, const irb_scored_pair *pair);

/* The step of the pair's score under the query's comparator-th comparator, or IRB_NO_STEP. */
int irb_pair_step(const irb_scored_pair *pair, int comparator);

/* The pair with the key by which close pairs come first. */
irb_ranked irb_pair_ranked(const irb_scored_pair *pair, bool genuine);

/* A score as it is shown. MinHD is exact, rather than rounded up to the kernels' unit. */
static inline double irb_shown_score(int comparator, int score, int differing, int valid) {
    return comparator == IRB_MINHD ? (double)differing / valid : (double)score / IRB_ONE;
}

#endif
