/* The run method. Iris codes are made of runs, and from one shift to the next a pair's counts
 * change only where a run of the probe ends. With B sliced so that a vector holds one bit of
 * VECTOR_BITS templates, each further shift costs one signed digit per run for all of them at once.
 * The counts are exact, whatever the data.
 *
 *   for a strip of probes              list their terms                     terms.h
 *     for a block of B
 *       for a band of its positions    slice it                             slice.h
 *         for each probe               add its terms to its counters        counter.h
 *           after the last band        read them, sum over shifts, score    score.h */
#ifndef IRB_CPU_MATCH_RUNS_H
#define IRB_CPU_MATCH_RUNS_H

#include "backends/cpu/match/slice.h"

enum {
    GROUP_PLACES = 4, /* a group of digits settles this many places and carries one digit */
    SHIFTS_AT_ONCE = VECTOR_REGISTERS / 16, /* each holds some 14 vectors; it must divide 2K */
    STRIP_TERMS = 2 << 20,
    STRIP_COUNTER_BYTES = 3 << 20,
    MOST_GROUPS = IRB_BAND_POSITIONS / IRB_GROUP_DIGITS + 1, /* in one list of one band */
};
_Static_assert(IRB_GROUP_DIGITS == 1 << GROUP_PLACES, "a group is a full binary tree");
_Static_assert(sizeof((sliced_block *)0)->differing / IRB_TERM_UNIT <= UINT16_MAX,
               "terms are 16-bit");

typedef struct {
    irb_terms *lists;              /* [band] */
    int digits[IRB_LISTS];         /* over all bands */
    int depth[IRB_LISTS];          /* places that a sum of that many needs */
    irb_bits *counters[IRB_LISTS]; /* [depth] for the first shift, [2K][depth] for the steps */
} listed_probe;

typedef struct {
    irb_bands bands;
    size_t most_probes, term_capacity, probe_vectors;

    sliced_block *block;
    listed_probe *probes; /* [most_probes] */
    irb_terms *lists;     /* [most_probes][bands] */
    uint16_t *terms;
    irb_bits *counters; /* [most_probes][probe_vectors] */
    digit *carries;     /* [MOST_GROUPS][2K] */
    irb_lanes *counts;  /* [BLOCK_GROUPS][2K + 1][differing, valid] */
} runs_scratch;

static int depth_for(size_t digits) {
    return 65 - __builtin_clzll(digits | IRB_GROUP_DIGITS); /* the magnitude's bits, and a sign */
}

static runs_scratch runs_carve(const irb_plan *plan, irb_carver *carver) {
    size_t shifts = 2 * plan->rules.shifts + 1;
    runs_scratch s = {.bands = irb_bands_of(plan)};
    size_t most_terms = irb_terms_bound(plan, &s.bands);
    s.term_capacity = STRIP_TERMS + most_terms;
    s.probe_vectors = 2 * shifts * depth_for(most_terms / 2);
    /* With one band a probe is scored before the next is counted, so all share their counters. */
    size_t fitting = IRB_MAX(16, STRIP_COUNTER_BYTES / (s.probe_vectors * VECTOR_BYTES));
    s.most_probes = s.bands.count == 1 ? IRB_TILE_HEIGHT : IRB_MIN(fitting, IRB_TILE_HEIGHT);

    s.block = irb_carve(carver, 1, sizeof *s.block);
    s.probes = irb_carve(carver, s.most_probes, sizeof *s.probes);
    s.lists = irb_carve(carver, s.most_probes * s.bands.count, sizeof *s.lists);
    s.terms = irb_carve(carver, s.term_capacity, sizeof *s.terms);
    s.counters =
        irb_carve(carver, (s.bands.count == 1 ? 1 : s.most_probes) * s.probe_vectors, VECTOR_BYTES);
    s.carries = irb_carve(carver, MOST_GROUPS * shifts, sizeof *s.carries);
    s.counts = irb_carve(carver, BLOCK_GROUPS * shifts * 2, VECTOR_BYTES);
    return s;
}

static size_t runs_scratch_bytes(const irb_plan *plan) {
    if (plan->rules.shifts > IRB_RUNS_MAX_SHIFTS) return 0;
    irb_carver carver = {0};
    runs_carve(plan, &carver);
    return carver.used;
}

static int counters_in(int list, int limit) {
    return list < IRB_STEP_DIFFERING ? 1 : 2 * limit;
}

/* Lists probes from `first` for as long as they fit, and returns how many did. */
static size_t list_strip(const irb_plan *plan, const runs_scratch *s, size_t first, size_t end) {
    uint16_t *terms = s->terms;
    irb_bits *counters = s->counters;
    size_t count = 0;
    for (; first + count < end && count < s->most_probes && terms <= s->terms + STRIP_TERMS;
         count++) {
        listed_probe *probe = &s->probes[count];
        *probe = (listed_probe){.lists = s->lists + count * s->bands.count};
        terms = irb_terms_list(plan, &s->bands, first + count, VECTOR_BYTES, probe->lists, terms);
        if (s->bands.count == 1) counters = s->counters;
        for (int list = 0; list < IRB_LISTS; list++) {
            for (int band = 0; band < s->bands.count; band++)
                probe->digits[list] += probe->lists[band].groups[list] * IRB_GROUP_DIGITS;
            probe->depth[list] = depth_for(probe->digits[list]);
            probe->counters[list] = counters;
            counters += counters_in(list, plan->rules.shifts) * probe->depth[list];
        }
    }
    return count;
}

INLINE const irb_bits *term_at(const irb_bits *vectors, uint16_t term, int ways) {
    const irb_bits *vector =
        (const irb_bits *)((const char *)vectors + (size_t)term * IRB_TERM_UNIT);
    if (ways > 1) __asm__("" : "+r"(vector)); /* one register then serves every way */
    return vector;
}

/* The hot loop: adds one group of terms to the low places of `ways` consecutive counters, each
 * reading its vectors `step` before the last, and leaves each one's carry. With `all_gain` a digit
 * is a + b - 1 rather than a - b. `ways` and `all_gain` are constants. */
INLINE void add_group(const uint16_t *terms, const irb_bits *vectors, ptrdiff_t step, int ways,
                      bool all_gain, irb_bits *counters, int depth, digit *carries) {
    /* Left alone, a compiler hoists all the terms' addresses out of the caller's loop, and spills.
     */
    __asm__ volatile("" : "+r"(terms), "+r"(vectors));
    irb_bits places[SHIFTS_AT_ONCE][GROUP_PLACES];
    digit waiting[SHIFTS_AT_ONCE][GROUP_PLACES + 1];
#pragma GCC unroll 16
    for (int i = 0; i < ways * GROUP_PLACES; i++)
        places[i % ways][i / ways] = counters[i % ways * depth + i / ways];

#pragma GCC unroll 16
    for (int i = 0; i < IRB_GROUP_DIGITS; i++) {
        const irb_bits *a = term_at(vectors, terms[2 * i], ways),
                       *b = term_at(vectors, terms[2 * i + 1], ways);
#pragma GCC unroll 4
        for (int way = 0; way < ways; way++) {
            digit carry = digit_of(a[-way * step], all_gain ? ~b[-way * step] : b[-way * step]);
            /* As in counting in binary, digit i completes a pair at each of its trailing ones. */
            int pairs = __builtin_ctz(~i);
#pragma GCC unroll 4
            for (int place = 0; place < pairs; place++) {
                carry = digits_add(&places[way][place], waiting[way][place], carry);
                settle(&places[way][place], &carry);
            }
            waiting[way][pairs] = carry;
        }
    }

#pragma GCC unroll 16
    for (int i = 0; i < ways * GROUP_PLACES; i++)
        counters[i % ways * depth + i / ways] = places[i % ways][i / ways];
#pragma GCC unroll 4
    for (int way = 0; way < ways; way++) carries[way] = waiting[way][GROUP_PLACES];
}

OUT_OF_LINE void add_first_shift(const uint16_t *terms, int groups, const irb_bits *vectors,
                                 irb_bits *counter, int depth, digit *carries) {
    for (int group = 0; group < groups; group++, terms += IRB_GROUP_TERMS)
        add_group(terms, vectors, 0, 1, true, counter, depth, carries + group);
    counter_add(counter, GROUP_PLACES, depth, carries, groups, 1);
}

/* A group is taken through all shifts while its vectors are in the first-level cache. */
INLINE void add_steps_of(int kinds, const uint16_t *terms, int groups, const irb_bits *vectors,
                         int limit, irb_bits *counters, int depth, digit *carries) {
    int steps = 2 * limit;
    for (int group = 0; group < groups; group++, terms += IRB_GROUP_TERMS)
        for (int i = 0; i < steps; i += SHIFTS_AT_ONCE)
            add_group(terms, vectors + (limit - i) * kinds, kinds, SHIFTS_AT_ONCE, false,
                      counters + i * depth, depth, carries + group * steps + i);
    for (int i = 0; i < steps; i++)
        counter_add(counters + i * depth, GROUP_PLACES, depth, carries + i, groups, steps);
}

/* With `kinds` a constant, the next shift's vector is a fixed displacement away. */
OUT_OF_LINE void add_steps(const uint16_t *terms, int groups, const irb_bits *vectors, int kinds,
                           int limit, irb_bits *counters, int depth, digit *carries) {
    if (kinds == 2)
        add_steps_of(2, terms, groups, vectors, limit, counters, depth, carries);
    else
        add_steps_of(1, terms, groups, vectors, limit, counters, depth, carries);
}

static void count_band(const runs_scratch *s, const listed_probe *probe, int band, int limit) {
    const uint16_t *terms = probe->lists[band].terms;
    for (int list = 0; list < IRB_LISTS; list++) {
        int groups = probe->lists[band].groups[list], depth = probe->depth[list];
        irb_bits *counters = probe->counters[list];
        if (band == 0) memset(counters, 0, counters_in(list, limit) * depth * sizeof *counters);
        if (!groups) continue;

        bool differing = list == IRB_FIRST_DIFFERING || list == IRB_STEP_DIFFERING;
        const irb_bits *vectors =
            differing ? (const irb_bits *)s->block->differing : s->block->valid;
        if (list < IRB_STEP_DIFFERING)
            add_first_shift(terms, groups, vectors, counters, depth, s->carries);
        else
            add_steps(terms, groups, vectors, differing ? 2 : 1, limit, counters, depth,
                      s->carries);
        terms += groups * IRB_GROUP_TERMS;
    }
}

static void read_counts(const runs_scratch *s, const listed_probe *probe, int limit) {
    size_t stride = 2 * (2 * limit + 1);
    irb_lanes *counts = s->counts;
    for (int j = 0; j < BLOCK_GROUPS; j++) {
        /* Each digit of the first two lists was 1 short. */
        counts[j * stride] = lanes_all(probe->digits[IRB_FIRST_DIFFERING]);
        counts[j * stride + 1] = lanes_all(probe->digits[IRB_FIRST_HIDDEN]);
    }
    for (int kind = 0; kind < 2; kind++) {
        int list = IRB_FIRST_DIFFERING + kind;
        counter_read(probe->counters[list], probe->depth[list], counts + kind, counts + kind,
                     stride);
    }
    for (int j = 0; j < BLOCK_GROUPS; j++)
        counts[j * stride + 1] = s->block->valid_bits[j] - counts[j * stride + 1];

    for (int i = 0; i < 2 * limit; i++, counts += 2)
        for (int kind = 0; kind < 2; kind++) {
            int list = IRB_STEP_DIFFERING + kind, depth = probe->depth[list];
            counter_read(probe->counters[list] + i * depth, depth, counts + kind, counts + 2 + kind,
                         stride);
        }
}

static void match_block(irb_cpu_task *task, const runs_scratch *s, size_t first_probe,
                        size_t probes) {
    int limit = task->plan->rules.shifts;
    for (int band = 0; band < s->bands.count; band++) {
        slice_band(task->plan, &s->bands, band, s->block);
        for (size_t i = 0; i < probes; i++) {
            count_band(s, &s->probes[i], band, limit);
            if (band + 1 < s->bands.count) continue;
            read_counts(s, &s->probes[i], limit);
            use_counts(task, first_probe + i, s->block->groups, BLOCK_GROUPS, s->counts);
        }
    }
}

static void runs_run(irb_cpu_task *task) {
    const irb_tile *tile = task->tile;
    runs_scratch s = runs_carve(task->plan, &(irb_carver){.memory = task->scratch});
    for (size_t a = tile->a_begin, probes; a < tile->a_end; a += probes) {
        probes = list_strip(task->plan, &s, a, tile->a_end);
        /* Blocks are cut from the far end, so that the one part-filled block is also the one that
         * the diagonal crosses, and the probes beyond it can skip it. */
        size_t begin = tile->triangle ? IRB_MAX(tile->b_begin, a + 1) : tile->b_begin;
        for (size_t end = tile->b_end, width; end > begin; end -= width) {
            width = IRB_MIN(end - begin, VECTOR_BITS);
            open_block(task, end - width, end, s.block);
            match_block(task, &s, a, tile->triangle ? IRB_MIN(probes, end - 1 - a) : probes);
        }
    }
}

static double runs_cycles(const irb_workload *work) {
    const double per_digit = 3, per_counter = 150, per_term = 6, per_sliced_bit = 55;
    double blocks = irb_divide_up((size_t)work->width, VECTOR_BITS);
    double digits = work->bits / 2 + work->runs * (work->shifts - 1);
    double listing = (work->bits + 2 * work->runs) * per_term;
    return work->height *
               (listing + blocks * (digits * per_digit + 2 * work->shifts * per_counter)) +
           blocks * work->bits * per_sliced_bit * VECTOR_BYTES / 32;
}

#endif
