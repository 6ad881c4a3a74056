/* The run method. Iris codes are made of runs, and from one shift to the next a pair's counts
 * change only where a run of the probe ends. With B sliced so that a vector holds one bit of
 * VECTOR_BITS templates, each further shift costs one signed digit per run for all of them at once.
 * The counts are exact, whatever the data.
 *
 *   for a strip of probes              list their terms                     terms.h
 *     for a block of B
 *       for a band of its positions    slice it                             slice.h
 *         for each probe               add its terms to its counters        adding.h
 *           after the last band        read them, sum over shifts, score    score.h */
#ifndef IRB_CPU_MATCH_RUNS_H
#define IRB_CPU_MATCH_RUNS_H

#include "backends/cpu/match/adding.h"
#include "backends/cpu/match/reading.h"

enum {
    MOST_PROBES = 256,     /* in a strip */
    STRIP_BYTES = 3 << 20, /* for its terms, and again for its counters */
    CLASS_DEPTH = 13,
};
_Static_assert(IRB_BAND_POSITIONS < 1 << (CLASS_DEPTH - 1), "a class fits its counter");

typedef struct {
    probe_terms *lists; /* [band] */
    /* At the first shift, which is +K: how far `valid` and `differing` fall short of the block's
     * totals, less masked_digits. */
    counter_bank first;
    int masked_digits;
    counter_bank differing, valid; /* what each of the 2K steps down changes */
    counter_bank gaps; /* VALID under its gaps, at 2K + 2 shifts or, if it has none, at none */
} listed_probe;

typedef struct {
    irb_bands bands;
    int steps;                             /* 2K */
    size_t term_capacity, vector_capacity; /* past either of these, a strip takes no more probes */

    sliced_block *block;
    listed_probe *probes;     /* [MOST_PROBES] */
    listed_probe *masked;     /* a wholly masked probe, whose counters find the block's totals */
    probe_terms *probe_lists; /* [1 + MOST_PROBES][bands] */
    party_terms *party_lists; /* [MOST_PROBES / PARTY][bands] */
    irb_bits (*classes)[CLASS_DEPTH]; /* [CLASSES], for the party and band at hand */
    uint16_t *terms;
    irb_bits *counters;
    uint8_t *zeros;    /* a template of them */
    probe_word *words; /* [PARTY][most_words] */
    irb_bits *numbers; /* one probe's counters, transposed */
    irb_lanes *totals; /* [BLOCK_GROUPS][valid, one] */
    irb_lanes *counts; /* [2K + 1][differing, valid] */
} runs_scratch;

/* The places that a sum of so many digits needs: its magnitude's bits, and a sign. */
static int depth_for(size_t digits) {
    return IRB_MAX(LEAST_DEPTH, 65 - __builtin_clzll(digits | 1));
}

static runs_scratch runs_scratch_in(const irb_query *query, irb_arena *arena) {
    runs_scratch s = {.bands = irb_bands_of(query),
                      .steps = 2 * query->rules.shifts,
                      .term_capacity = STRIP_BYTES / sizeof *s.terms,
                      .vector_capacity = STRIP_BYTES / VECTOR_BYTES};
    size_t terms = most_terms(query, &s.bands), shifts = s.steps + 1;
    size_t vectors = (3 * shifts + 1) * counter_width(depth_for(terms));

    s.block = irb_arena_take(arena, 1, sizeof *s.block);
    s.probes = irb_arena_take(arena, MOST_PROBES, sizeof *s.probes);
    s.masked = irb_arena_take(arena, 1, sizeof *s.masked);
    s.probe_lists =
        irb_arena_take(arena, (size_t)(1 + MOST_PROBES) * s.bands.count, sizeof *s.probe_lists);
    s.party_lists =
        irb_arena_take(arena, (size_t)MOST_PROBES / PARTY * s.bands.count, sizeof *s.party_lists);
    s.classes = irb_arena_take(arena, CLASSES, sizeof *s.classes);
    s.terms = irb_arena_take(arena, s.term_capacity + 2 * terms, sizeof *s.terms);
    s.counters = irb_arena_take(arena, s.vector_capacity + (1 + PARTY) * vectors, VECTOR_BYTES);
    s.zeros = irb_arena_take(arena, query->a.gallery->template_bytes, 1);
    s.words = irb_arena_take(arena, PARTY * most_words(&s.bands), sizeof *s.words);
    s.numbers = irb_arena_take(arena, vectors, VECTOR_BYTES);
    s.totals = irb_arena_take(arena, BLOCK_GROUPS * 2, VECTOR_BYTES);
    s.counts = irb_arena_take(arena, 2 * shifts, VECTOR_BYTES);
    return s;
}

static size_t runs_scratch_bytes(const irb_query *query) {
    if (query->rules.shifts > IRB_RUNS_MAX_SHIFTS) return 0;
    irb_arena arena = {0};
    runs_scratch_in(query, &arena);
    return arena.used;
}

/* A bank at *room, which is moved past it, for sums of so many digits. */
static counter_bank bank_for(int count, size_t digits, irb_bits **room) {
    counter_bank bank = {*room, count, depth_for(digits)};
    *room += (size_t)bank.depth * count;
    return bank;
}

/* Gives a listed probe its counters from `room` on, and returns the end of them. */
static irb_bits *place_counters(const irb_query *query, const runs_scratch *s, listed_probe *probe,
                                irb_bits *room) {
    int digits[LISTS] = {0};
    for (int band = 0; band < s->bands.count; band++)
        for (int list = 0; list < LISTS; list++)
            digits[list] += probe->lists[band].groups[list] * GROUP_DIGITS;
    /* With one band a probe is scored before the next is counted, so all share their counters. */
    if (s->bands.count == 1) room = s->counters;
    probe->masked_digits = digits[LIST_MASKED];
    probe->first = bank_for(2, irb_shape_bits(query->shape) + digits[LIST_MASKED], &room);
    probe->differing = bank_for(s->steps, digits[LIST_FLIPS] + digits[LIST_CODE_EDGES], &room);
    probe->valid =
        bank_for(s->steps, digits[LIST_MASK_EDGES] + 2 * (size_t)digits[LIST_GAPS], &room);
    probe->gaps = bank_for(digits[LIST_GAPS] ? s->steps + 2 : 0, digits[LIST_GAPS], &room);
    return room;
}

static uint16_t *list_masked(const irb_query *query, const runs_scratch *s, uint16_t *terms) {
    memset(s->zeros, 0, query->a.gallery->template_bytes);
    s->masked->lists = s->probe_lists;
    for (int band = 0; band < s->bands.count; band++) {
        size_t words = load_band(query, &s->bands, band, s->zeros, s->zeros, s->words);
        terms = list_probe(s->words, words, &s->masked->lists[band], terms);
    }
    return terms;
}

/* Lists members of A from `a` on, as the party that starts at probe `first` of the strip. */
static uint16_t *list_members(const irb_query *query, const runs_scratch *s, size_t a, size_t first,
                              int members, uint16_t *terms) {
    const uint8_t *codes[PARTY], *masks[PARTY];
    locate_templates(&query->a, a, a + members, members, codes, masks);
    for (int band = 0; band < s->bands.count; band++) {
        size_t count = 0;
        for (int i = 0; i < members; i++) {
            probe_word *words = s->words + i * count;
            probe_terms *lists = s->probe_lists + (1 + first + i) * s->bands.count;
            count = load_band(query, &s->bands, band, codes[i], masks[i], words);
            terms = list_probe(words, count, &lists[band], terms);
            s->probes[first + i].lists = lists;
        }
        party_terms *lists = s->party_lists + first / PARTY * s->bands.count;
        terms = list_party(s->words, count, members, &lists[band], terms);
    }
    return terms;
}

/* Lists members of A from `a` for as long as they fit, and returns how many did. */
static size_t list_strip(const irb_query *query, const runs_scratch *s, size_t a, size_t end) {
    uint16_t *terms = list_masked(query, s, s->terms);
    irb_bits *counters = place_counters(query, s, s->masked, s->counters);
    size_t count = 0, most = IRB_MIN(end - a, MOST_PROBES);
    do {
        int members = (int)IRB_MIN(most - count, PARTY);
        terms = list_members(query, s, a + count, count, members, terms);
        while (members--) counters = place_counters(query, s, &s->probes[count++], counters);
    } while (count < most && terms <= s->terms + s->term_capacity &&
             counters <= s->counters + s->vector_capacity);
    return count;
}

static counter_bank class_bank(const runs_scratch *s, const party_terms *party, int class) {
    return (counter_bank){s->classes[class], 1,
                          depth_for((size_t)party->groups[class] * GROUP_DIGITS)};
}

static void count_classes(const runs_scratch *s, const party_terms *party) {
    const uint16_t *terms = party->terms;
    memset(s->classes, 0, CLASSES * sizeof *s->classes);
    for (int class = 1; class < CLASSES; terms += party->groups[class ++] * GROUP_DIGITS)
        add_ones(terms, party->groups[class], s->block->planes[0], class_bank(s, party, class));
}

static void take_classes(const runs_scratch *s, const party_terms *party, int member,
                         const listed_probe *probe) {
    for (int class = 1; class < CLASSES; class ++)
        if (class >> member & 1 && party->groups[class])
            counter_merge(probe->first, 1, class_bank(s, party, class), 0, false);
}

static void count_band(const runs_scratch *s, const listed_probe *probe, int band) {
    const irb_bits *planes = s->block->planes[0];
    const uint16_t *terms = probe->lists[band].terms, *groups = probe->lists[band].groups;
    if (band == 0) {
        bank_clear(probe->first), bank_clear(probe->differing);
        bank_clear(probe->valid), bank_clear(probe->gaps);
    }
    for (int list = 0; list < LISTS; list++) {
        switch (list) {
        case LIST_MASKED: add_masked(terms, groups[list], planes, probe->first); break;
        case LIST_GAPS: add_gaps(terms, groups[list], planes, probe->gaps); break;
        case LIST_FLIPS: add_flips(terms, groups[list], planes, probe->differing); break;
        case LIST_CODE_EDGES: add_edges(terms, groups[list], planes, probe->differing); break;
        default: add_edges(terms, groups[list], planes, probe->valid);
        }
        terms += groups[list] * group_terms(list);
    }
}

static void read_totals(const runs_scratch *s) {
    counter_numbers first = bank_transpose(s->masked->first, &(irb_bits *){s->numbers});
    for (int i = 0; i < 2 * BLOCK_GROUPS; i++)
        s->totals[i] = read_group(first, i % 2, i / 2) + s->masked->masked_digits;
}

static void score_probe(irb_cpu_task *task, const runs_scratch *s, const listed_probe *probe,
                        size_t a) {
    /* At each step, `valid` regains what the gaps hid, and loses what they come to hide. */
    for (int step = 0; probe->gaps.count && step < s->steps; step++) {
        counter_merge(probe->valid, step, probe->gaps, step, false);
        counter_merge(probe->valid, step, probe->gaps, step + 1, true);
    }
    irb_bits *room = s->numbers;
    block_counts counts;
    counter_numbers first = bank_transpose(probe->first, &room);
    counts.steps_differing = bank_transpose(probe->differing, &room);
    counts.steps_valid = bank_transpose(probe->valid, &room);
    for (int group = 0; group < BLOCK_GROUPS; group++) {
        const irb_lanes *totals = s->totals + 2 * group;
        counts.first_valid[group] = totals[0] - read_group(first, 0, group) - probe->masked_digits;
        counts.first_differing[group] =
            totals[1] - read_group(first, 1, group) - probe->masked_digits;
    }
    score_block(task, a, s->block, &counts, s->counts);
}

static void match_block(irb_cpu_task *task, const runs_scratch *s, size_t first_probe,
                        size_t probes) {
    for (int band = 0; band < s->bands.count; band++) {
        slice_band(task->query, &s->bands, band, s->block);
        bool last = band + 1 == s->bands.count;
        count_band(s, s->masked, band);
        if (last) read_totals(s);
        for (size_t i = 0; i < probes; i++) {
            const party_terms *party = &s->party_lists[i / PARTY * s->bands.count + band];
            if (i % PARTY == 0) count_classes(s, party);
            count_band(s, &s->probes[i], band);
            take_classes(s, party, i % PARTY, &s->probes[i]);
            if (last) score_probe(task, s, &s->probes[i], first_probe + i);
        }
    }
}

static void runs_run(irb_cpu_task *task) {
    const irb_tile *tile = task->tile;
    runs_scratch s = runs_scratch_in(task->query, &(irb_arena){.memory = task->scratch});
    for (size_t a = tile->a_begin, probes; a < tile->a_end; a += probes) {
        probes = list_strip(task->query, &s, a, tile->a_end);
        /* Blocks are cut from the far end, so that the one part-filled block is also the one that
         * the diagonal crosses, and the probes beyond it can skip it. */
        size_t begin = tile->triangle ? IRB_MAX(tile->b_begin, a + 1) : tile->b_begin;
        for (size_t end = tile->b_end, width; end > begin; end -= width) {
            width = IRB_MIN(end - begin, VECTOR_BITS);
            open_block(task, &s.bands, end - width, end, s.block);
            match_block(task, &s, a, tile->triangle ? IRB_MIN(probes, end - 1 - a) : probes);
        }
    }
}

/* Fitted on Zen 5, where a block costs about the same at either vector width. */
static double runs_cycles(const irb_workload *work) {
    double blocks = irb_divide_up((size_t)work->width, VECTOR_BITS), steps = work->shifts - 1;
    double listing = 2 * work->bits + 6 * work->runs, slicing = 50 * work->bits;
    double adding = 2 * work->bits + 2.5 * work->runs * steps, scoring = 350 * work->shifts;
    return (work->height + 1) * listing + blocks * (slicing + work->height * (adding + scoring));
}

#endif
