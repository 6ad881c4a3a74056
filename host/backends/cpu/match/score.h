/* From counts to tallies, a vector of pairs at a time: one probe against LANES templates. */
#ifndef IRB_CPU_MATCH_SCORE_H
#define IRB_CPU_MATCH_SCORE_H

#include <stdatomic.h>
#include <string.h>

#include "backends/cpu/match/kernel.h"
#include "rules/comparators.h"

/* A squad is LANES consecutive members of B, one in each lane. Any lanes left over repeat the last
 * member, with a side of -1, which is compared with nothing. */
typedef struct {
    irb_lanes member, eye, side, session, cutoff;
} lane_squad;

static int cutoff_of(const _Atomic int *cutoffs, size_t member) {
    return cutoffs ? atomic_load_explicit(&cutoffs[member], memory_order_relaxed) : 0;
}

static void describe_squads(const irb_cpu_task *task, size_t first, size_t end, size_t count,
                            lane_squad *squads) {
    const irb_tile *tile = task->tile;
    for (size_t i = 0; i < count * LANES; i++) {
        lane_squad *squad = &squads[i / LANES];
        size_t member = IRB_MIN(first + i, end - 1), lane = i % LANES;
        irb_tags tags = task->query->b.tags[member];
        squad->member[lane] = (int)member;
        squad->eye[lane] = tags.eye;
        squad->side[lane] = first + i < end ? tags.side : -1;
        squad->session[lane] = tags.session;
        squad->cutoff[lane] = cutoff_of(tile->b_cutoffs, member);
    }
}

/* Finds `count` members of a set from `first`. Member end - 1 stands in for any past it. */
static void locate_templates(const irb_set *set, size_t first, size_t end, size_t count,
                             const uint8_t **codes, const uint8_t **masks) {
    for (size_t i = 0; i < count; i++) {
        codes[i] = irb_set_code(set, IRB_MIN(first + i, end - 1));
        masks[i] = irb_set_mask(set, IRB_MIN(first + i, end - 1));
    }
}

static void store_counts(const irb_cpu_task *task, size_t a, const lane_squad *squad,
                         const irb_lanes *counts) {
    const irb_tile *tile = task->tile;
    size_t shifts = 2 * task->query->rules.shifts + 1;
    for (int lane = 0; lane < LANES && squad->side[lane] >= 0; lane++) {
        size_t pair = (a - tile->a_begin) * (tile->b_end - tile->b_begin) + squad->member[lane] -
                      tile->b_begin;
        for (size_t s = 0; s < shifts; s++) {
            task->differing[pair * shifts + s] = counts[2 * s][lane];
            task->valid[pair * shifts + s] = counts[2 * s + 1][lane];
        }
    }
}

typedef struct {
    irb_lanes shift, differing, valid, unshifted_step, score[IRB_COMPARATORS];
} scored_lanes;

static void return_pairs(irb_cpu_task *task, size_t a, const lane_squad *squad,
                         const scored_lanes *scored, unsigned lanes) {
    if (task->returned_count + LANES > IRB_RETURNED_BATCH) irb_task_flush(task);
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        irb_scored_pair *pair = &task->returned[task->returned_count++];
        *pair = (irb_scored_pair){.a = (int)a,
                                  .b = squad->member[lane],
                                  .shift = scored->shift[lane],
                                  .differing = scored->differing[lane],
                                  .valid = scored->valid[lane],
                                  .unshifted_step = scored->unshifted_step[lane]};
        for (int c = 0; c < task->query->rules.comparator_count; c++)
            pair->score[c] = scored->score[c][lane];
    }
}

/* Lanes that are not to be counted go to a bin that has no other use, which spares a branch. */
enum { SPARE_BIN = IRB_NO_STEP };

/* Adds 1 to the bin that each lane names. It is kept apart from the scoring, so that many cache
 * misses can be in flight at once. */
static void count_bins(const irb_cpu_task *task, const irb_lanes *indices, size_t count) {
    if (task->tile->uncounted) return;
    uint32_t *bins = task->sink->bins, spare = bins[SPARE_BIN];
    for (size_t i = 0; i < count; i++) {
        const uint32_t *lanes = (const uint32_t *)&indices[i];
        UNROLL
        for (int lane = 0; lane < LANES; lane++) bins[lanes[lane]]++;
    }
    bins[SPARE_BIN] = spare;
}

/* What is the same for all of a probe's pairs, in every lane. */
typedef struct {
    irb_tags tags;
    irb_lanes last_skipped; /* the last member of B that the triangle leaves out */
    irb_lanes cutoff;       /* on the first comparator */
} lane_probe;

INLINE lane_probe describe_probe(const irb_cpu_task *task, size_t a) {
    const irb_tile *tile = task->tile;
    int own_cutoff = cutoff_of(tile->a_cutoffs, a);
    return (lane_probe){.tags = task->query->a.tags[a],
                        .last_skipped = lanes_all(tile->triangle ? (int)a : -1),
                        .cutoff = lanes_all(IRB_MAX(tile->cutoff[0], own_cutoff))};
}

INLINE irb_truth lanes_compared(const lane_probe *probe, const lane_squad *squad) {
    return tags_compared(probe->tags, squad->side, squad->session) &
           lanes_less(probe->last_skipped, squad->member);
}

/* The pairs that are returned for any reason but a later comparator's score. */
INLINE irb_truth lanes_returned(const lane_probe *probe, const lane_squad *squad,
                                const irb_profile *profile, irb_lanes first_score) {
    return tags_genuine(probe->tags, squad->eye) | profile_failed(profile) |
           lanes_less(grid_step(first_score), lanes_max(probe->cutoff, squad->cutoff));
}

INLINE irb_lanes bin_of(irb_truth counted, int histogram, irb_lanes step) {
    return lanes_pick(counted, step + histogram * IRB_BINS, lanes_all(SPARE_BIN));
}

/* Scores member `a` of A against a squad. `counts` is [2K + 1][differing, valid], followed by the
 * same for the high half if the rules need that. */
OUT_OF_LINE void score_squad(irb_cpu_task *task, size_t a, const lane_squad *squad,
                             const irb_lanes *counts) {
    const irb_rules rules = task->query->rules; /* a copy, which no store can alias */
    const lane_probe probe = describe_probe(task, a);
    irb_lanes bins[IRB_COMPARATORS + 1], *bin = bins;

    irb_truth compared = lanes_compared(&probe, squad);
    if (!truth_bits(compared)) return;

    const irb_lanes *high = counts + (rules.halves ? 2 * (2 * rules.shifts + 1) : 0);
    irb_profile profile = {.rules = &rules,
                           .tables = task->query->tables,
                           .differing = counts,
                           .valid = counts + 1,
                           .stride = 2,
                           .high_differing = high,
                           .high_valid = high + 1};
    profile_align(&profile);
    scored_lanes scored;
    scored.shift = profile.best_shift;
    scored.differing = profile.best_differing;
    scored.valid = profile.best_valid;
    scored.unshifted_step = profile_unshifted_step(&profile);

    irb_truth returned = {0};
    for (int c = 0; c < rules.comparator_count; c++) {
        irb_lanes score = scored.score[c] = profile_score(&profile, rules.comparator[c]);
        returned |= c == 0 ? lanes_returned(&probe, squad, &profile, score)
                           : lanes_less(grid_step(score), lanes_all(task->tile->cutoff[c]));
    }
    for (int c = 0; c < rules.comparator_count; c++)
        *bin++ = bin_of(compared & ~returned, c, grid_step(scored.score[c]));
    *bin++ = bin_of(compared & ~returned, rules.comparator_count, scored.unshifted_step);
    unsigned lanes = truth_bits(compared & returned);
    if (lanes) return_pairs(task, a, squad, &scored, lanes);
    count_bins(task, bins, bin - bins);
}

/* Scores the counts, or stores them if that is the task. They are [sector][2K + 1][differing,
 * valid], and the first sector's become those of the whole. */
static void use_counts(irb_cpu_task *task, size_t a, const lane_squad *squad, irb_lanes *counts) {
    const irb_rules *rules = &task->query->rules;
    for (int i = 0, high = 2 * (2 * rules->shifts + 1); rules->halves && i < high; i++)
        counts[i] += counts[high + i];
    if (task->sink)
        score_squad(task, a, squad, counts);
    else
        store_counts(task, a, squad, counts);
}

#endif
