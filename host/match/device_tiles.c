#include "match/device_tiles.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/mix.h"
#include "base/util.h"
#include "match/tally.h"
#include "rules/lanes.h"
#include "rules/profile.h"

/* Stands between a worker and a sink. */
typedef struct {
    const irb_query *query;
    const irb_tile *tile;
    const int *fixed_cutoffs;
    const irb_sink *sink;
    uint64_t *digest; /* a sum, so that the order of the pairs does not matter */
    bool garbled;
} forwarder;

/* The host uses these numbers as indices. */
static bool is_possible(const irb_rules *rules, const irb_tile *tile, const irb_scored_pair *pair) {
    size_t a = pair->a, b = pair->b;
    if (a < tile->a_begin || a >= tile->a_end || b < tile->b_begin || b >= tile->b_end)
        return false;
    if (!pair->valid) return true;
    for (int c = 0; c < rules->comparator_count; c++)
        if ((unsigned)pair->score[c] > IRB_ONE) return false;
    return pair->shift >= -rules->shifts && pair->shift <= rules->shifts &&
           (unsigned)pair->unshifted_step < IRB_BINS;
}

static uint64_t digest_bin(size_t bin) {
    return irb_mix(0, bin) | 1;
}

uint64_t irb_pair_digest(const irb_rules *rules, const irb_scored_pair *pair) {
    uint64_t digest = irb_mix(irb_mix(1, pair->a), pair->b);
    if (!pair->valid) return digest;
    const int counts[] = {pair->shift, pair->differing, pair->valid, pair->unshifted_step};
    for (size_t i = 0; i < IRB_LENGTH(counts); i++) digest = irb_mix(digest, counts[i]);
    for (int c = 0; c < rules->comparator_count; c++) digest = irb_mix(digest, pair->score[c]);
    return digest;
}

/* A pair that lower cutoffs would have left in the bins is hashed just as it would be there. */
static uint64_t digest_pair(const forwarder *f, const irb_scored_pair *pair) {
    int comparators = f->query->rules.comparator_count;
    bool always_returned =
        !pair->valid || tags_genuine(f->query->a.tags[pair->a], f->query->b.tags[pair->b].eye);
    uint64_t binned = digest_bin((size_t)comparators * IRB_BINS + pair->unshifted_step);
    for (int c = 0; c < comparators; c++) {
        always_returned |= irb_pair_step(pair, c) < f->fixed_cutoffs[c];
        binned += digest_bin((size_t)c * IRB_BINS + irb_pair_step(pair, c));
    }
    return always_returned ? irb_pair_digest(&f->query->rules, pair) : binned;
}

static void forward(void *context, const irb_scored_pair *pairs, size_t count) {
    forwarder *f = context;
    for (size_t i = 0; i < count; i++)
        f->garbled |= !is_possible(&f->query->rules, f->tile, &pairs[i]);
    if (f->garbled) return;
    for (size_t i = 0; f->digest && i < count; i++) *f->digest += digest_pair(f, &pairs[i]);
    if (f->sink) f->sink->take(f->sink->context, pairs, count);
}

irb_status irb_tile_score_warily(const irb_query *query, const irb_worker *worker,
                                 const irb_tile *tile, const int *fixed_cutoffs,
                                 const irb_sink *sink, uint64_t *digest, irb_error *error) {
    size_t bin_count = irb_bin_count(query);
    IRB_AUTOFREE uint32_t *own_bins = digest ? irb_alloc_zeros(bin_count, sizeof *own_bins) : NULL;
    if (digest && !own_bins) return IRB_OUT_OF_MEMORY(error);
    if (digest) *digest = 0;
    irb_matcher *matcher = (irb_matcher *)worker->processor;
    forwarder f = {query, tile, fixed_cutoffs, sink, digest, false};
    irb_sink through = {digest ? own_bins : sink->bins, forward, &f};
    irb_status status = matcher->score(matcher, worker->number, tile, &through, error);
    if (digest && status == IRB_OK) {
        IRB_FOR_NONZERO (i, own_bins, bin_count) {
            *digest += own_bins[i] * digest_bin(i);
            if (sink) sink->bins[i] += own_bins[i];
        }
    }
    if (!f.garbled) return status;
    return IRB_FAIL(error, IRB_UNTRUSTED, "%s gave an impossible pair", worker->processor->device);
}
