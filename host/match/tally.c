#include "match/tally.h"

#include "base/mix.h"
#include "base/util.h"
#include "match/group_tally.h"
#include "rules/lanes.h"
#include "rules/profile.h"

enum { LEAST_MATCHES = 1 << 18, MATCHES_A_TEMPLATE = 16 }; /* room for matching pairs */
enum { WIDE = sizeof(uint64_t), NARROW = sizeof(int32_t), FIELDS = sizeof(irb_ranked) / NARROW };

/* These arrays stay mostly zero, so huge pages would waste memory. Each has a spare item, because
 * `held->count` is read even when no matches are kept. */
static void *add_array(irb_tally_array **next, const char *name, size_t count, size_t item_bytes) {
    **next = (irb_tally_array){name, calloc(count + 1, item_bytes), count, item_bytes};
    return (*next)++->data;
}

/* The order is that of a part file. The last loop checks every allocation, the searches' too. */
static bool add_arrays(irb_tally *t, const irb_manifest *manifest) {
    irb_tally_array *next = t->arrays;
    t->counts = add_array(&next, "counts", t->length, WIDE);
    t->by_bundle = add_array(&next, "by_group", t->bundle_length, WIDE); /* as 0.1.0 named it */
    t->mates = add_array(&next, "mates", t->entries, WIDE);
    t->blame = add_array(&next, "blame", t->entries, WIDE);
    t->closest = add_array(&next, "closest", t->audit_length * FIELDS, NARROW);
    t->worst = add_array(&next, "worst", t->audit_length * FIELDS, NARROW);
    irb_searches *s = &t->searches;
    irb_searches_init(s, irb_manifest_searches(manifest), manifest->settings.top);
    *next++ = (irb_tally_array){"candidates", s->candidates, s->count * s->top * FIELDS, NARROW};
    *next++ = (irb_tally_array){"nearest", s->nearest, s->count, NARROW};
    t->by_value = add_array(&next, "by_value", t->value_length, WIDE);
    t->value_cells = add_array(&next, "value_cells", t->value_cell_length, WIDE);
    irb_matches *m = &t->matches;
    size_t held_bytes = m->entries ? sizeof *m->held + m->room * sizeof *m->held->pairs : 0;
    m->links = add_array(&next, "links", m->entries, NARROW);
    m->degrees = add_array(&next, "degrees", m->entries, WIDE);
    m->held = add_array(&next, "matches", held_bytes / WIDE, WIDE);
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++)
        if (!t->arrays[i].data) return false;
    return true;
}

irb_tally *irb_tally_create(const irb_manifest *manifest) {
    irb_tally *tally = malloc(sizeof *tally);
    if (!tally) return NULL;
    *tally = (irb_tally){.comparators = manifest->comparator_count,
                         .shifts = manifest->settings.shifts,
                         .entries = irb_manifest_entries(manifest),
                         .audit_length = manifest->settings.audit_length,
                         .match_step = -1};
    tally->length = irb_tally_shifts_at(tally) + 2 * tally->shifts + 1;
    const irb_columns *columns = &manifest->columns;
    tally->value_length =
        irb_rejection_bins_at(columns, columns->rejects ? IRB_REJECTION_STEPS : 0);
    if (irb_manifest_has_intervals(manifest)) {
        tally->bundle_length = tally->comparators * IRB_CLASSES * IRB_CELLS * IRB_BUNDLES;
        tally->value_cell_length = irb_value_cells_at(columns, columns->by_count, 0);
    }
    if (manifest->settings.keep_matches) {
        tally->match_step = irb_threshold_step(manifest->thresholds[0]);
        tally->matches.entries = tally->entries;
        tally->matches.room = LEAST_MATCHES + MATCHES_A_TEMPLATE * tally->entries;
    }
    if (add_arrays(tally, manifest)) return tally;
    irb_tally_free(tally);
    return NULL;
}

void irb_tally_free(irb_tally *tally) {
    for (int i = 0; tally && i < IRB_TALLY_ARRAYS; i++) free(tally->arrays[i].data);
    free(tally);
}

static void add_counts(uint64_t *counts, const uint64_t *more, size_t length) {
    IRB_FOR_NONZERO (i, more, length) counts[i] += more[i]; /* most pages are never written */
}

static void merge_top(irb_ranked *list, const irb_ranked *other, size_t length) {
    for (size_t i = 0; i < length && irb_top_offer(list, length, &other[i]);) i++;
}

void irb_tally_merge(irb_tally *tally, const irb_tally *other) {
    add_counts(tally->counts, other->counts, tally->length);
    add_counts(tally->by_bundle, other->by_bundle, tally->bundle_length);
    add_counts(tally->mates, other->mates, tally->entries);
    add_counts(tally->blame, other->blame, tally->entries);
    add_counts(tally->by_value, other->by_value, tally->value_length);
    add_counts(tally->value_cells, other->value_cells, tally->value_cell_length);
    irb_matches_merge(&tally->matches, &other->matches);
    merge_top(tally->closest, other->closest, tally->audit_length);
    merge_top(tally->worst, other->worst, tally->audit_length);
    irb_searches *searches = &tally->searches;
    for (size_t i = 0, top = searches->top; i < searches->count; i++) {
        merge_top(searches->candidates + i * top, other->searches.candidates + i * top, top);
        searches->nearest[i] = IRB_MAX(searches->nearest[i], other->searches.nearest[i]);
    }
}

void irb_tally_drain_bins(irb_tally *tally, uint32_t *bins) {
    uint64_t *counts = tally->counts + irb_tally_bins_at(tally, IRB_IMPOSTOR, 0);
    IRB_FOR_NONZERO (i, bins, (size_t)(tally->comparators + 1) * IRB_BINS) {
        counts[i] += bins[i];
        bins[i] = 0;
    }
}

bool irb_pair_genuine(const irb_query *query, const irb_scored_pair *pair) {
    return query->labelled && tags_genuine(query->a.tags[pair->a], query->b.tags[pair->b].eye);
}

int irb_pair_step(const irb_scored_pair *pair, int comparator) {
    return pair->valid ? grid_step(pair->score[comparator]) : IRB_NO_STEP;
}

static void count_pair(irb_tally *tally, const irb_scored_pair *pair, bool genuine) {
    uint64_t *bins = tally->counts + irb_tally_bins_at(tally, genuine, 0);
    for (int c = 0; c < tally->comparators; c++, bins += IRB_BINS) bins[irb_pair_step(pair, c)]++;
    bins[pair->valid ? pair->unshifted_step : IRB_NO_STEP]++;
    if (genuine && pair->valid)
        tally->counts[irb_tally_shifts_at(tally) + tally->shifts + pair->shift]++;
}

void irb_cells_add(uint64_t *cells, int cutoff_cell, int step, const irb_entry *a,
                   const irb_entry *b) {
    int cell = irb_cell_of(step);
    if (a->eye == b->eye) {
        cells[(IRB_GENUINE * IRB_CELLS + cell) * IRB_BUNDLES + a->bundle]++;
    } else if (cell < cutoff_cell) {
        uint64_t *bundles = cells + (size_t)(IRB_IMPOSTOR * IRB_CELLS + cell) * IRB_BUNDLES;
        bundles[a->bundle]++;
        bundles[b->bundle]++;
    }
}

irb_ranked irb_pair_ranked(const irb_scored_pair *pair, bool genuine) {
    return (irb_ranked){.key = pair->valid ? irb_closeness(irb_pair_step(pair, 0), genuine)
                                           : IRB_ONLY_FAILED,
                        .a = pair->a,
                        .b = pair->b,
                        .shift = pair->shift,
                        .differing = pair->differing,
                        .valid = pair->valid,
                        .score = pair->score[0]};
}

static void audit_pair(irb_tally *tally, const irb_scored_pair *pair, bool genuine) {
    irb_ranked ranked = irb_pair_ranked(pair, genuine);
    if (genuine) ranked.key = irb_pair_step(pair, 0) + 1; /* the farthest first */
    irb_top_offer(genuine ? tally->worst : tally->closest, tally->audit_length, &ranked);
}

static bool is_genuine(const irb_manifest *manifest, const irb_scored_pair *pair) {
    const irb_entry *entries = manifest->entries;
    return manifest->labelled &&
           entries[irb_entry_of_a(manifest, pair->a)].eye == entries[pair->b].eye;
}

enum { AT_ONCE = 512 }; /* pairs */

/* Most pairs are of no use to either of their searches, and the lists are far apart in memory. So
 * the useful offers are first picked out without a branch, and their lists then fetched ahead. */
static void offer_to_searches(irb_searches *searches, const irb_manifest *manifest,
                              const irb_scored_pair *pairs, size_t count) {
    enum { AHEAD = 6, LINES = 5 }; /* which hold a list of ten */
    struct offer {
        int32_t search, pair;
    } offers[2 * AT_ONCE];
    size_t useful = 0;
    for (int32_t i = 0; i < (int32_t)count; i++) {
        int32_t key = irb_pair_ranked(&pairs[i], false).key;
        offers[useful] = (struct offer){pairs[i].a, i};
        useful += key >= searches->least_key[pairs[i].a];
        if (manifest->probes) continue;
        offers[useful] = (struct offer){pairs[i].b, i};
        useful += key >= searches->least_key[pairs[i].b];
    }
    for (size_t i = 0; i < useful + AHEAD; i++) {
        /* NOLINTNEXTLINE(*CallAndMessage): it cannot see that the first `useful` are set */
        if (i < useful) irb_searches_prefetch(searches, offers[i].search, LINES);
        if (i < AHEAD) continue;
        const irb_scored_pair *pair = &pairs[offers[i - AHEAD].pair];
        bool genuine = is_genuine(manifest, pair);
        irb_ranked ranked = irb_pair_ranked(pair, genuine);
        irb_searches_offer(searches, offers[i - AHEAD].search, &ranked, genuine);
    }
}

static bool has_place(const irb_ranked *list, size_t length, const irb_ranked *pair) {
    return length && irb_ranked_before(pair, &list[length - 1]);
}

bool irb_tally_needs_shift(const irb_tally *tally, const irb_manifest *manifest,
                           const irb_scored_pair *pair) {
    if (is_genuine(manifest, pair)) return true;
    const irb_matches *matches = &tally->matches;
    if (irb_pair_step(pair, 0) <= tally->match_step && matches->held->count < matches->room)
        return true;
    irb_ranked ranked = irb_pair_ranked(pair, false);
    const irb_searches *s = &tally->searches;
    return has_place(tally->closest, tally->audit_length, &ranked) ||
           has_place(s->candidates + pair->a * s->top, s->top, &ranked) ||
           (!manifest->probes && has_place(s->candidates + pair->b * s->top, s->top, &ranked));
}

static void add_pair(irb_tally *tally, const irb_manifest *manifest, const irb_scored_pair *pair) {
    const irb_entry *entries = manifest->entries;
    size_t a = irb_entry_of_a(manifest, pair->a), b = pair->b;
    bool genuine = is_genuine(manifest, pair);
    count_pair(tally, pair, genuine);
    for (int c = 0; tally->bundle_length && c < tally->comparators; c++)
        irb_cells_add(irb_tally_cell(tally, c, 0, 0), manifest->cutoff_cell[c],
                      irb_pair_step(pair, c), &entries[a], &entries[b]);
    int step = irb_pair_step(pair, 0);
    if (tally->value_length) irb_tally_add_value_pair(tally, manifest, a, b, step, genuine);
    if (step <= tally->match_step) irb_matches_add(&tally->matches, a, pair);
    if (genuine) tally->mates[a]++, tally->mates[b]++;
    if (pair->valid)
        audit_pair(tally, pair, genuine);
    else
        tally->blame[entries[a].valid_bits <= entries[b].valid_bits ? a : b]++;
}

void irb_tally_add_pairs(irb_tally *tally, const irb_manifest *manifest,
                         const irb_scored_pair *pairs, size_t count) {
    for (size_t first = 0; first < count; first += AT_ONCE) {
        size_t length = IRB_MIN(count - first, AT_ONCE);
        for (size_t i = first; i < first + length; i++) {
            const irb_scored_pair *soon = &pairs[IRB_MIN(i + IRB_LOOK_AHEAD, count - 1)];
            __builtin_prefetch(&manifest->entries[irb_entry_of_a(manifest, soon->a)].eye);
            __builtin_prefetch(&manifest->entries[soon->b].eye);
            add_pair(tally, manifest, &pairs[i]);
        }
        if (tally->searches.count)
            offer_to_searches(&tally->searches, manifest, pairs + first, length);
    }
}
