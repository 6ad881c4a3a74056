/* From counts to tallies, a vector of pairs at a time: one probe against LANES templates. */
#ifndef IRB_CPU_MATCH_SCORE_H
#define IRB_CPU_MATCH_SCORE_H

#include <stdatomic.h>
#include <string.h>

#include "backends/cpu/match/kernel.h"
#include "rules/comparators.h"

enum { MOST_GROUPS_SCORED = 32 };

/* LANES consecutive members of B. Lanes past the last have a side that matches none. */
typedef struct {
    irb_lanes member, eye, side, session, gate;
} lane_group;

static int gate_of(const _Atomic int *gates, size_t member) {
    return gates ? atomic_load_explicit(&gates[member], memory_order_relaxed) : 0;
}

static void describe_groups(const irb_cpu_task *task, size_t first, size_t end, size_t count,
                            lane_group *groups) {
    const irb_tile *tile = task->tile;
    for (size_t i = 0; i < count * LANES; i++) {
        lane_group *group = &groups[i / LANES];
        size_t member = IRB_MIN(first + i, end - 1), lane = i % LANES;
        irb_tags tags = task->plan->b.tags[member];
        group->member[lane] = (int)member;
        group->eye[lane] = tags.eye;
        group->side[lane] = first + i < end ? tags.side : -1;
        group->session[lane] = tags.session;
        group->gate[lane] = gate_of(tile->b_gates, member);
    }
}

/* Copies `bytes` of one template into one lane of words[0], words[stride], ..., padding with 0. */
INLINE void fill_lane(irb_bits *words, size_t stride, size_t lane, const uint8_t *source,
                      size_t bytes) {
    uint32_t word;
    for (; bytes >= sizeof word; bytes -= sizeof word, source += sizeof word, words += stride) {
        memcpy(&word, source, sizeof word);
        (*words)[lane] = word;
    }
    if (!bytes) return;
    for (word = 0; bytes--;) word = word << 8 | source[bytes];
    (*words)[lane] = word;
}
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte is its lowest");

static void store_counts(const irb_cpu_task *task, size_t a, const lane_group *group,
                         const irb_lanes *counts) {
    const irb_tile *tile = task->tile;
    size_t shifts = 2 * task->plan->rules.shifts + 1;
    for (int lane = 0; lane < LANES && group->side[lane] >= 0; lane++) {
        size_t pair = (a - tile->a_begin) * (tile->b_end - tile->b_begin) + group->member[lane] -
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

static void report_notable(irb_cpu_task *task, size_t a, const lane_group *group,
                           const scored_lanes *scored, unsigned lanes) {
    if (task->notable_count + LANES > IRB_NOTABLE_BATCH) irb_task_flush(task);
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        irb_scored_pair *pair = &task->notable[task->notable_count++];
        *pair = (irb_scored_pair){.a = (int)a,
                                  .b = group->member[lane],
                                  .shift = scored->shift[lane],
                                  .differing = scored->differing[lane],
                                  .valid = scored->valid[lane],
                                  .unshifted_step = scored->unshifted_step[lane]};
        for (int c = 0; c < task->plan->rules.comparator_count; c++)
            pair->score[c] = scored->score[c][lane];
    }
}

/* Lanes that are not to be counted go to a bin that has no other use, which spares a branch. */
enum { SPARE_BIN = IRB_NO_STEP };

/* Apart from the scoring, so that many cache misses can be in flight at once. */
static void count_bins(uint32_t *bins, const irb_lanes *indices, size_t count) {
    uint32_t spare = bins[SPARE_BIN];
    for (size_t i = 0; i < count; i++) {
        const uint32_t *lanes = (const uint32_t *)&indices[i];
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++) bins[lanes[lane]]++;
    }
    bins[SPARE_BIN] = spare;
}

/* Scores member `a` of A against `count` groups, MOST_GROUPS_SCORED at most. `counts` is
 * [count][2K + 1][differing, valid]. */
OUT_OF_LINE void score_groups(irb_cpu_task *task, size_t a, const lane_group *groups, size_t count,
                              const irb_lanes *counts) {
    const irb_rules rules = task->plan->rules; /* a copy, which no store can alias */
    const irb_tile *tile = task->tile;
    irb_tags tags = task->plan->a.tags[a];
    irb_lanes last_skipped = lanes_all(tile->triangle ? (int)a : -1);
    irb_lanes a_gate = lanes_all(gate_of(tile->a_gates, a));
    irb_lanes bins[MOST_GROUPS_SCORED * (IRB_COMPARATORS + 1)], *bin = bins;

    for (const lane_group *group = groups; group < groups + count;
         group++, counts += 2 * (2 * rules.shifts + 1)) {
        irb_truth compared = tags_compared(tags, group->side, group->session) &
                             lanes_less(last_skipped, group->member);
        if (!truth_bits(compared)) continue;

        irb_profile profile = {.rules = &rules,
                               .tables = task->plan->tables,
                               .differing = counts,
                               .valid = counts + 1,
                               .stride = 2};
        profile_align(&profile);
        scored_lanes scored;
        scored.shift = profile.best_shift;
        scored.differing = profile.best_differing;
        scored.valid = profile.best_valid;
        scored.unshifted_step = profile_unshifted_step(&profile);

        irb_truth notable = tags_genuine(tags, group->eye) | profile_failed(&profile);
        for (int c = 0; c < rules.comparator_count; c++) {
            scored.score[c] = profile_score(&profile, rules.comparator[c]);
            irb_lanes gate = lanes_all(tile->gate[c]);
            if (c == 0) gate = lanes_max(gate, lanes_max(a_gate, group->gate));
            notable |= lanes_less(grid_step(scored.score[c]), gate);
        }
        for (int c = 0; c <= rules.comparator_count; c++) {
            irb_lanes step =
                c < rules.comparator_count ? grid_step(scored.score[c]) : scored.unshifted_step;
            *bin++ = lanes_pick(compared & ~notable, step + c * IRB_BINS, lanes_all(SPARE_BIN));
        }
        unsigned reported = truth_bits(compared & notable);
        if (reported) report_notable(task, a, group, &scored, reported);
    }
    count_bins(task->sink->bins, bins, bin - bins);
}

/* Scores the counts, or stores them if that is the task. */
static void use_counts(irb_cpu_task *task, size_t a, const lane_group *groups, size_t count,
                       const irb_lanes *counts) {
    if (task->sink) {
        score_groups(task, a, groups, count, counts);
        return;
    }
    for (size_t g = 0; g < count; g++)
        store_counts(task, a, &groups[g], counts + g * 2 * (2 * task->plan->rules.shifts + 1));
}

#endif
