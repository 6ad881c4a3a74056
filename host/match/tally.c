#include "match/tally.h"

#include "base/util.h"
#include "rules/lanes.h"
#include "rules/profile.h"

static void *zeros(size_t count, size_t size) {
    return calloc(IRB_MAX(count, 1), size);
}

irb_tally *irb_tally_create(const irb_manifest *manifest) {
    irb_tally *tally = malloc(sizeof *tally);
    if (!tally) return NULL;
    *tally = (irb_tally){.comparators = manifest->comparator_count,
                         .shifts = manifest->settings.shifts,
                         .entries = irb_manifest_entries(manifest),
                         .audit_length = manifest->settings.audit_length};
    tally->length = irb_tally_shifts_at(tally) + 2 * tally->shifts + 1;
    if (irb_manifest_has_intervals(manifest))
        tally->group_length = tally->comparators * IRB_CLASSES * IRB_CELLS * IRB_GROUPS;

    if ((tally->counts = zeros(tally->length, sizeof(uint64_t))) &&
        (tally->by_group = zeros(tally->group_length, sizeof(uint64_t))) &&
        (tally->mates = zeros(tally->entries, sizeof(uint64_t))) &&
        (tally->blame = zeros(tally->entries, sizeof(uint64_t))) &&
        (tally->closest = zeros(tally->audit_length, sizeof(irb_ranked))) &&
        (tally->worst = zeros(tally->audit_length, sizeof(irb_ranked))) &&
        irb_searches_init(&tally->searches, irb_manifest_searches(manifest),
                          manifest->settings.top))
        return tally;
    irb_tally_free(tally);
    return NULL;
}

void irb_tally_arrays(const irb_tally *t, irb_tally_array arrays[IRB_TALLY_ARRAYS]) {
    enum {
        WIDE = sizeof(uint64_t),
        NARROW = sizeof(int32_t),
        FIELDS = sizeof(irb_ranked) / NARROW
    };
    const irb_tally_array all[IRB_TALLY_ARRAYS] = {
        {"counts", t->counts, t->length, WIDE},
        {"by_group", t->by_group, t->group_length, WIDE},
        {"mates", t->mates, t->entries, WIDE},
        {"blame", t->blame, t->entries, WIDE},
        {"closest", t->closest, t->audit_length * FIELDS, NARROW},
        {"worst", t->worst, t->audit_length * FIELDS, NARROW},
        {"candidates", t->searches.candidates, t->searches.count * t->searches.top * FIELDS,
         NARROW},
        {"nearest", t->searches.nearest, t->searches.count, NARROW},
    };
    memcpy(arrays, all, sizeof all);
}

void irb_tally_free(irb_tally *tally) {
    if (!tally) return;
    irb_tally_array arrays[IRB_TALLY_ARRAYS];
    irb_tally_arrays(tally, arrays);
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++) free(arrays[i].data);
    free(tally);
}

static void add_counts(uint64_t *counts, const uint64_t *more, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (more[i]) counts[i] += more[i]; /* most pages of a tally are never touched */
}

static void merge_top(irb_ranked *list, const irb_ranked *other, size_t length) {
    for (size_t i = 0; i < length && irb_top_offer(list, length, &other[i]);) i++;
}

void irb_tally_merge(irb_tally *tally, const irb_tally *other) {
    add_counts(tally->counts, other->counts, tally->length);
    add_counts(tally->by_group, other->by_group, tally->group_length);
    add_counts(tally->mates, other->mates, tally->entries);
    add_counts(tally->blame, other->blame, tally->entries);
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
    for (size_t i = 0; i < (size_t)(tally->comparators + 1) * IRB_BINS; i++) {
        if (!bins[i]) continue;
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

static void count_by_group(irb_tally *tally, const irb_manifest *manifest,
                           const irb_scored_pair *pair, const irb_entry *a, const irb_entry *b) {
    for (int c = 0; c < tally->comparators; c++) {
        int cell = irb_cell_of(irb_pair_step(pair, c));
        if (a->eye == b->eye) {
            irb_tally_cell(tally, c, IRB_GENUINE, cell)[a->group]++;
        } else if (cell < manifest->cutoff_cell[c]) {
            uint64_t *groups = irb_tally_cell(tally, c, IRB_IMPOSTOR, cell);
            groups[a->group]++;
            groups[b->group]++;
        }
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

static void rank_pair(irb_tally *tally, const irb_manifest *manifest, const irb_scored_pair *pair,
                      bool genuine) {
    irb_ranked ranked = irb_pair_ranked(pair, genuine);
    irb_searches *searches = &tally->searches;
    if (searches->top) irb_searches_offer(searches, pair->a, &ranked, genuine);
    if (searches->top && !manifest->probes) irb_searches_offer(searches, pair->b, &ranked, genuine);
    if (!pair->valid) return;
    if (genuine) ranked.key = irb_pair_step(pair, 0) + 1; /* the farthest first */
    irb_top_offer(genuine ? tally->worst : tally->closest, tally->audit_length, &ranked);
}

void irb_tally_add_pairs(irb_tally *tally, const irb_manifest *manifest,
                         const irb_scored_pair *pairs, size_t count) {
    const irb_entry *entries = manifest->entries;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        size_t a = irb_entry_of_a(manifest, pair->a), b = pair->b;
        bool genuine = manifest->labelled && entries[a].eye == entries[b].eye;
        count_pair(tally, pair, genuine);
        if (tally->group_length) count_by_group(tally, manifest, pair, &entries[a], &entries[b]);
        rank_pair(tally, manifest, pair, genuine);
        tally->mates[a] += genuine;
        tally->mates[b] += genuine;
        if (!pair->valid) tally->blame[entries[a].valid_bits <= entries[b].valid_bits ? a : b]++;
    }
}
