/* The run method's last stage: from one probe's counters to its pairs' counts and scores. */
#ifndef IRB_CPU_MATCH_READING_H
#define IRB_CPU_MATCH_READING_H

#include "backends/cpu/match/counter.h"
#include "backends/cpu/match/sectors.h"
#include "backends/cpu/match/slice.h"

/* One probe's counts against a block. Step i leads from shift K - i to the one below it. */
typedef struct {
    irb_lanes first_differing[BLOCK_SQUADS], first_valid[BLOCK_SQUADS]; /* at shift K */
    counter_numbers steps_differing, steps_valid;
    int mask_copies; /* what the valid counts are to be multiplied by */
} block_counts;

INLINE irb_lanes read_squad(counter_numbers read, int counter, int squad) {
    return counter_lanes(read.numbers + counter * read.width, counter_field_at(read.width, squad));
}

/* Gives a squad's counts at every shift, as [2K + 1][differing, valid]. */
static void read_profile(const block_counts *from, int squad, int steps, irb_lanes *counts) {
    const counter_numbers differing_steps = from->steps_differing, valid_steps = from->steps_valid;
    const irb_lanes copies = lanes_all(from->mask_copies);
    irb_lanes differing = from->first_differing[squad], valid = from->first_valid[squad];
    for (int step = 0; step < steps; step++) {
        counts[2 * (steps - step)] = differing, counts[2 * (steps - step) + 1] = valid * copies;
        differing += read_squad(differing_steps, step, squad);
        valid += read_squad(valid_steps, step, squad);
    }
    counts[0] = differing, counts[1] = valid * copies;
}

/* Each step of find_least waits for the one before, so several squads take turns at it. */
enum { SQUADS_AT_ONCE = VECTOR_REGISTERS / 8 };

typedef struct {
    irb_lanes differing, valid;
} lane_counts;

/* Finds the counts at the least fraction and at shift 0, for SQUADS_AT_ONCE squads from `squad`,
 * without storing any others. Of shifts that tie it may take any, and it ignores --min-bits. */
INLINE void find_least(const block_counts *from, int squad, int shifts, lane_counts *least,
                       lane_counts *unshifted) {
    const counter_numbers differing_steps = from->steps_differing, valid_steps = from->steps_valid;
    const counter_field differing_field = counter_field_at(differing_steps.width, squad);
    const counter_field valid_field = counter_field_at(valid_steps.width, squad);
    const irb_bits *differing = differing_steps.numbers, *valid = valid_steps.numbers;
    lane_counts now[SQUADS_AT_ONCE], best[SQUADS_AT_ONCE];
    UNROLL
    for (int i = 0; i < SQUADS_AT_ONCE; i++)
        best[i] = now[i] = unshifted[i] =
            (lane_counts){from->first_differing[squad + i], from->first_valid[squad + i]};
    for (int shift = shifts - 1; shift >= -shifts; shift--) {
        UNROLL
        for (int i = 0; i < SQUADS_AT_ONCE; i++) {
            now[i].differing += counter_lanes(differing + i, differing_field);
            now[i].valid += counter_lanes(valid + i, valid_field);
            irb_truth less = lanes_fraction_less(now[i].differing, now[i].valid, best[i].differing,
                                                 best[i].valid, 1);
            best[i].differing = lanes_pick(less, now[i].differing, best[i].differing);
            best[i].valid = lanes_pick(less, now[i].valid, best[i].valid);
        }
        if (shift == 0) memcpy(unshifted, now, sizeof now);
        differing += differing_steps.width, valid += valid_steps.width;
    }
    memcpy(least, best, sizeof best);
}

/* Whether count_ordinary serves the task, and is likely to save it work. */
static bool minhd_is_enough(const irb_cpu_task *task) {
    const irb_rules *rules = &task->query->rules;
    return task->sink && rules->narrow && rules->comparator_count == 1 &&
           rules->comparator[0] == IRB_MINHD && task->tile->cutoff[0] < IRB_CUTOFF_ALL;
}

/* The short way for MinHD. An ordinary pair is only counted, and that needs neither its best shift
 * nor its whole profile. Counts each squad whose pairs are all ordinary, and returns a bit for each
 * of the other squads. */
OUT_OF_LINE uint32_t count_ordinary(const irb_cpu_task *task, size_t a, const sliced_block *block,
                                    const block_counts *from) {
    const irb_rules rules = {.shifts = task->query->rules.shifts,
                             .min_bits = task->query->rules.min_bits};
    lane_counts least[BLOCK_SQUADS], unshifted[BLOCK_SQUADS];
    for (int squad = 0; squad < block->squad_count; squad += SQUADS_AT_ONCE)
        find_least(from, squad, rules.shifts, least + squad, unshifted + squad);

    const lane_probe probe = describe_probe(task, a);
    irb_lanes bins[2 * BLOCK_SQUADS], *bin = bins;
    uint32_t left = 0;
    for (int i = 0; i < block->squad_count; i++) {
        least[i].valid *= from->mask_copies, unshifted[i].valid *= from->mask_copies;
        irb_profile profile = {.rules = &rules,
                               .differing = &unshifted[i].differing,
                               .valid = &unshifted[i].valid,
                               .best_differing = least[i].differing,
                               .best_valid = least[i].valid};
        irb_lanes score = score_minhd(&profile);
        irb_truth compared = lanes_compared(&probe, &block->squads[i]);
        irb_truth too_few = lanes_less(least[i].valid, lanes_all(rules.min_bits));
        if (truth_bits(compared &
                       (too_few | lanes_returned(&probe, &block->squads[i], &profile, score)))) {
            left |= 1u << i;
        } else if (truth_bits(compared)) {
            *bin++ = bin_of(compared, 0, grid_step(score));
            *bin++ = bin_of(compared, 1, profile_unshifted_step(&profile));
        }
    }
    count_bins(task, bins, bin - bins);
    return left;
}

/* Scores member `a` of A against the block. `from` is [sector], and `counts` is scratch for one
 * squad's profile. */
static void score_block(irb_cpu_task *task, size_t a, const sliced_block *block,
                        const block_counts *from, irb_lanes *counts) {
    uint32_t left = minhd_is_enough(task) ? count_ordinary(task, a, block, from)
                                          : UINT32_MAX >> (BLOCK_SQUADS - block->squad_count);
    int steps = 2 * task->query->rules.shifts;
    for (; left; left &= left - 1) {
        int squad = __builtin_ctz(left);
        for (int sector = 0; sector < irb_sector_count(task->query); sector++)
            read_profile(&from[sector], squad, steps, counts + sector * 2 * (steps + 1));
        use_counts(task, a, &block->squads[squad], counts);
    }
}

#endif
