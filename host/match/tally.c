#include "match/tally.h"

#include "base/util.h"
#include "rules/lanes.h"
#include "rules/profile.h"

static void *zeros(size_t count, size_t size) {
    return calloc(IRB_MAX(count, 1), size);
}

irb_tally *irb_tally_create(const irb_outline *outline) {
    irb_tally *tally = malloc(sizeof *tally);
    if (!tally) return NULL;
    *tally = (irb_tally){.comparators = outline->comparator_count,
                         .shifts = outline->settings.shifts,
                         .entries = irb_outline_entries(outline),
                         .audit_length = outline->settings.audit_length,
                         .searches = irb_outline_searches(outline),
                         .top = outline->settings.top};
    tally->length = irb_tally_shifts_at(tally) + 2 * tally->shifts + 1;
    if (irb_outline_has_intervals(outline))
        tally->group_length = tally->comparators * IRB_CLASSES * IRB_CELLS * IRB_GROUPS;

    if ((tally->counts = zeros(tally->length, sizeof(uint64_t))) &&
        (tally->by_group = zeros(tally->group_length, sizeof(uint64_t))) &&
        (tally->mates = zeros(tally->entries, sizeof(uint64_t))) &&
        (tally->blame = zeros(tally->entries, sizeof(uint64_t))) &&
        (tally->closest = zeros(tally->audit_length, sizeof(irb_kept))) &&
        (tally->worst = zeros(tally->audit_length, sizeof(irb_kept))) &&
        (tally->candidates = zeros(tally->searches * tally->top, sizeof(irb_kept))) &&
        (tally->nearest = zeros(tally->searches, sizeof(int32_t))))
        return tally;
    irb_tally_free(tally);
    return NULL;
}

void irb_tally_arrays(const irb_tally *t, irb_tally_array arrays[IRB_TALLY_ARRAYS]) {
    enum { WIDE = sizeof(uint64_t), NARROW = sizeof(int32_t), FIELDS = sizeof(irb_kept) / NARROW };
    const irb_tally_array all[IRB_TALLY_ARRAYS] = {
        {"counts", t->counts, t->length, WIDE},
        {"by_group", t->by_group, t->group_length, WIDE},
        {"mates", t->mates, t->entries, WIDE},
        {"blame", t->blame, t->entries, WIDE},
        {"closest", t->closest, t->audit_length * FIELDS, NARROW},
        {"worst", t->worst, t->audit_length * FIELDS, NARROW},
        {"candidates", t->candidates, t->searches * t->top * FIELDS, NARROW},
        {"nearest", t->nearest, t->searches, NARROW},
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

static void merge_shortlist(irb_kept *list, const irb_kept *other, size_t length) {
    for (size_t i = 0; i < length && irb_shortlist_offer(list, length, &other[i]);) i++;
}

void irb_tally_merge(irb_tally *tally, const irb_tally *other) {
    add_counts(tally->counts, other->counts, tally->length);
    add_counts(tally->by_group, other->by_group, tally->group_length);
    add_counts(tally->mates, other->mates, tally->entries);
    add_counts(tally->blame, other->blame, tally->entries);
    merge_shortlist(tally->closest, other->closest, tally->audit_length);
    merge_shortlist(tally->worst, other->worst, tally->audit_length);
    for (size_t i = 0, top = tally->top; i < tally->searches; i++) {
        merge_shortlist(tally->candidates + i * top, other->candidates + i * top, top);
        tally->nearest[i] = IRB_MAX(tally->nearest[i], other->nearest[i]);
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

bool irb_pair_genuine(const irb_plan *plan, const irb_scored_pair *pair) {
    return tags_genuine(plan->a.tags[pair->a], plan->b.tags[pair->b].eye);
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

static void count_by_group(irb_tally *tally, const irb_outline *outline,
                           const irb_scored_pair *pair, const irb_entry *a, const irb_entry *b) {
    for (int c = 0; c < tally->comparators; c++) {
        int cell = irb_cell_of(irb_pair_step(pair, c));
        if (a->eye == b->eye) {
            irb_tally_cell(tally, c, IRB_GENUINE, cell)[a->group]++;
        } else if (cell < outline->gate_cell[c]) {
            uint64_t *groups = irb_tally_cell(tally, c, IRB_IMPOSTOR, cell);
            groups[a->group]++;
            groups[b->group]++;
        }
    }
}

static void offer_candidate(irb_tally *tally, size_t search, const irb_kept *kept, bool genuine) {
    if (kept->valid) irb_shortlist_offer(tally->candidates + search * tally->top, tally->top, kept);
    if (!genuine) tally->nearest[search] = IRB_MAX(tally->nearest[search], kept->merit);
}

static void shortlist_pair(irb_tally *tally, const irb_outline *outline,
                           const irb_scored_pair *pair, bool genuine) {
    int step = irb_pair_step(pair, 0);
    irb_kept kept = {.merit = pair->valid ? irb_closeness(step, genuine) : IRB_ONLY_FAILED,
                     .a = pair->a,
                     .b = pair->b,
                     .shift = pair->shift,
                     .differing = pair->differing,
                     .valid = pair->valid,
                     .score = pair->score[0]};
    if (tally->top) offer_candidate(tally, pair->a, &kept, genuine);
    if (tally->top && !outline->probes) offer_candidate(tally, pair->b, &kept, genuine);
    if (!pair->valid) return;
    if (genuine) kept.merit = step + 1;
    irb_shortlist_offer(genuine ? tally->worst : tally->closest, tally->audit_length, &kept);
}

void irb_tally_add_pairs(irb_tally *tally, const irb_outline *outline, const irb_scored_pair *pairs,
                         size_t count) {
    const irb_entry *entries = outline->entries;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        size_t a = irb_entry_of_a(outline, pair->a), b = pair->b;
        bool genuine = outline->labelled && entries[a].eye == entries[b].eye;
        count_pair(tally, pair, genuine);
        if (tally->group_length) count_by_group(tally, outline, pair, &entries[a], &entries[b]);
        shortlist_pair(tally, outline, pair, genuine);
        tally->mates[a] += genuine;
        tally->mates[b] += genuine;
        if (!pair->valid) tally->blame[entries[a].valid_bits <= entries[b].valid_bits ? a : b]++;
    }
}
