#include "match/guard.h"

#include <string.h>

#include "base/error.h"
#include "base/mix.h"
#include "base/util.h"

/* Of every so many tiles, from the first, the top IRB_TILE_HEIGHT rows are checked. */
enum { CHECKED_TILES = 16 };

/* Passes a worker's notable pairs on, and remembers what it needs to of them. */
typedef struct {
    const irb_plan *plan;
    const irb_tile *tile;
    const irb_sink *sink; /* NULL to drop them */
    uint64_t digest;
    uint8_t *delivered; /* a bit for each of the tile's pairs, once some may have come early */
    bool garbled;       /* some were impossible, and were not passed on */
    bool forgot;        /* there was no memory for `delivered` */
} relay;

/* Digests are sums, so that order does not matter and a tile's is the difference of two. */
static uint64_t digest_bins(const irb_plan *plan, const uint32_t *bins) {
    uint64_t digest = 0;
    for (size_t i = 0; i < irb_bin_count(plan); i++)
        if (bins[i]) digest += bins[i] * (irb_mix(0, i) | 1);
    return digest;
}

static uint64_t digest_pair(const irb_plan *plan, const irb_scored_pair *pair) {
    uint64_t digest = irb_mix(irb_mix(1, pair->a), pair->b);
    if (!pair->valid) return digest;
    const int counts[] = {pair->shift, pair->differing, pair->valid, pair->unshifted_step};
    for (size_t i = 0; i < IRB_LENGTH(counts); i++) digest = irb_mix(digest, counts[i]);
    for (int c = 0; c < plan->rules.comparator_count; c++) digest = irb_mix(digest, pair->score[c]);
    return digest;
}

static size_t place_in(const irb_tile *tile, size_t a, size_t b) {
    return (a - tile->a_begin) * (tile->b_end - tile->b_begin) + b - tile->b_begin;
}

/* The core uses these numbers as indices. */
static bool is_possible(const relay *r, const irb_scored_pair *pair) {
    const irb_tile *tile = r->tile;
    const irb_rules *rules = &r->plan->rules;
    size_t a = pair->a, b = pair->b;
    if (a < tile->a_begin || a >= tile->a_end || b < tile->b_begin || b >= tile->b_end)
        return false;
    if (!pair->valid) return true;
    for (int c = 0; c < rules->comparator_count; c++)
        if ((unsigned)pair->score[c] > IRB_ONE) return false;
    return pair->shift >= -rules->shifts && pair->shift <= rules->shifts &&
           (unsigned)pair->unshifted_step < IRB_BINS;
}

static void relay_pairs(void *context, const irb_scored_pair *pairs, size_t count) {
    relay *r = context;
    for (size_t i = 0; i < count; i++) r->garbled |= !is_possible(r, &pairs[i]);
    if (r->garbled) return;
    if (count >= IRB_EARLY_PAIRS && !r->delivered) {
        r->delivered = calloc(place_in(r->tile, r->tile->a_end, r->tile->b_begin) / 8 + 1, 1);
        r->forgot |= !r->delivered;
    }
    for (const irb_scored_pair *pair = pairs; r->delivered && pair < pairs + count; pair++) {
        size_t place = place_in(r->tile, pair->a, pair->b);
        r->delivered[place / 8] |= 1 << place % 8;
    }
    r->sink->take(r->sink->context, pairs, count);
}

static void digest_and_relay(void *context, const irb_scored_pair *pairs, size_t count) {
    relay *r = context;
    for (size_t i = 0; i < count; i++) r->digest += digest_pair(r->plan, &pairs[i]);
    if (r->sink) relay_pairs(r, pairs, count);
}

static void relay_undelivered(void *context, const irb_scored_pair *pairs, size_t count) {
    const relay *r = context;
    size_t first = 0;
    for (size_t i = 0; i <= count; i++) {
        size_t place = i < count ? place_in(r->tile, pairs[i].a, pairs[i].b) : 0;
        if (i < count && !(r->delivered[place / 8] >> place % 8 & 1)) continue;
        if (i > first) r->sink->take(r->sink->context, pairs + first, i - first);
        first = i + 1;
    }
}

/* Pairs that came early may have lowered their own gates since, and would now be counted in the
 * bins as well. So all pairs are taken as notable, and those are left out. */
static irb_status finish_on_cpu(const irb_guard *guard, relay *r, irb_error *error) {
    if (r->forgot) return IRB_OUT_OF_MEMORY(error);
    if (!r->delivered) return guard->cpu->score(guard->cpu, r->tile, r->sink, error);
    irb_tile open = *r->tile;
    open.gate[0] = IRB_GATE_ALL;
    return guard->cpu->score(guard->cpu, &open, &(irb_sink){r->sink->bins, relay_undelivered, r},
                             error);
}

static irb_status distrust(const irb_guard *guard, const char *what, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_DEVICE,
                    "%s gave %s, so its results cannot be trusted; use another --device",
                    guard->device->device, what);
}

static irb_status deliver(irb_guard *guard, relay *r, bool digest, irb_error *error) {
    irb_sink through = {r->sink->bins, digest ? digest_and_relay : relay_pairs, r};
    if (!guard->lost)
        guard->lost =
            guard->device->score(guard->device, r->tile, &through, &guard->cause) != IRB_OK;
    irb_status status = r->garbled ? distrust(guard, "an impossible pair", error) : IRB_OK;
    if (status == IRB_OK && guard->lost) status = finish_on_cpu(guard, r, error);
    free(r->delivered);
    return status;
}

/* The CPU goes first and delivers nothing, so that both see the same gates. */
static irb_status deliver_checked(irb_guard *guard, const irb_tile *tile, const irb_sink *sink,
                                  irb_error *error) {
    const irb_plan *plan = guard->plan;
    relay expected = {.plan = plan, .tile = tile},
          found = {.plan = plan, .tile = tile, .sink = sink};
    IRB_TRY(guard->cpu->score(guard->cpu, tile,
                              &(irb_sink){guard->bins, digest_and_relay, &expected}, error));
    expected.digest += digest_bins(plan, guard->bins) + digest_bins(plan, sink->bins);
    memset(guard->bins, 0, irb_bin_count(plan) * sizeof *guard->bins);

    IRB_TRY(deliver(guard, &found, true, error));
    if (guard->lost || found.digest + digest_bins(plan, sink->bins) == expected.digest)
        return IRB_OK;
    return distrust(guard, "other scores than the CPU in a spot check", error);
}

irb_status irb_guard_score(irb_guard *guard, const irb_tile *tile, const irb_sink *sink,
                           irb_error *error) {
    irb_tile rest = *tile;
    if (guard->tiles++ % CHECKED_TILES == 0) {
        irb_tile top = *tile;
        top.a_end = rest.a_begin = IRB_MIN(tile->a_end, tile->a_begin + IRB_TILE_HEIGHT);
        IRB_TRY(deliver_checked(guard, &top, sink, error));
    }
    if (rest.a_begin == rest.a_end) return IRB_OK;
    return deliver(guard, &(relay){.plan = guard->plan, .tile = &rest, .sink = sink}, false, error);
}

irb_status irb_guard_create(const irb_plan *plan, irb_worker *device, irb_guard **guard,
                            irb_error *error) {
    irb_guard *made = *guard = calloc(1, sizeof *made);
    if (!made || !(made->bins = calloc(irb_bin_count(plan), sizeof *made->bins)))
        return IRB_OUT_OF_MEMORY(error);
    made->plan = plan;
    made->device = device;
    return irb_cpu_open(plan, NULL, &made->cpu, error);
}

void irb_guard_free(irb_guard *guard) {
    if (!guard) return;
    if (guard->cpu) guard->cpu->close(guard->cpu);
    free(guard->bins);
    free(guard);
}
