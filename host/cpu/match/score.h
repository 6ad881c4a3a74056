/* From counts to tallies, a vector of pairs at a time: one probe against LANES templates. */
#ifndef IRB_CPU_MATCH_SCORE_H
#define IRB_CPU_MATCH_SCORE_H

#include <stdatomic.h>
#include <string.h>

#include "cpu/match/kernel.h"
#include "rules/comparators.h"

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

INLINE void count_steps(uint32_t *bins, irb_lanes steps, unsigned lanes) {
    if (lanes == (1u << LANES) - 1) {
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++) bins[(uint32_t)steps[lane]]++;
    } else {
        for (; lanes; lanes &= lanes - 1) bins[steps[__builtin_ctz(lanes)]]++;
    }
}

/* Scores member `a` of A against `count` groups. `counts` is [count][2K + 1][differing, valid]. */
static void score_groups(irb_cpu_task *task, size_t a, const lane_group *groups, size_t count,
                         const irb_lanes *counts) {
    const irb_rules rules = task->plan->rules; /* a copy, which stores to the bins cannot alias */
    const irb_tile *tile = task->tile;
    irb_tags tags = task->plan->a.tags[a];
    irb_lanes last_skipped = lanes_all(tile->triangle ? (int)a : -1);
    irb_lanes a_gate = lanes_all(gate_of(tile->a_gates, a));

    for (const lane_group *group = groups; group < groups + count;
         group++, counts += 2 * (2 * rules.shifts + 1)) {
        if (!task->sink) {
            store_counts(task, a, group, counts);
            continue;
        }
        unsigned compared = truth_bits(tags_compared(tags, group->side, group->session) &
                                       lanes_less(last_skipped, group->member));
        if (!compared) continue;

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

        unsigned ordinary = compared & ~truth_bits(notable);
        uint32_t *bins = task->sink->bins;
        for (int c = 0; c < rules.comparator_count; c++, bins += IRB_BINS)
            count_steps(bins, grid_step(scored.score[c]), ordinary);
        count_steps(bins, scored.unshifted_step, ordinary);
        if (ordinary != compared) report_notable(task, a, group, &scored, compared & ~ordinary);
    }
}

#endif
