/* The run method. Iris codes are made of runs, and from one shift to the next a pair's counts
 * change only where a run of the probe ends. With B sliced so that a vector holds one bit of
 * VECTOR_BITS templates, each further shift costs one signed digit per run for all of them at once.
 * The counts are exact, whatever the data.
 *
 *   for a strip of probes              list their terms                     strip.h, terms.h
 *     for a block of B
 *       for a band of each sector      slice it                             slice.h, bands.h
 *         for each probe               add its terms to its counters        adding.h, counter.h
 *           after the last band        read them, sum over shifts, score    reading.h, score.h */
#ifndef IRB_CPU_MATCH_RUNS_H
#define IRB_CPU_MATCH_RUNS_H

#include "backends/cpu/match/reading.h"
#include "backends/cpu/match/strip.h"

enum { PATTERN_DEPTH = 13 };
_Static_assert(IRB_BAND_POSITIONS + GROUP_DIGITS < 1 << (PATTERN_DEPTH - 1), "a band's sum fits");

typedef struct {
    int sectors;
    probe_strip strips[IRB_MOST_SECTORS];
    sliced_block *block;
    irb_bits (*patterns)[PATTERN_DEPTH]; /* [PATTERNS] counters, for the party and band at hand */
    irb_bits *numbers;                   /* one probe's counters, transposed */
    irb_lanes *totals; /* [sector][BLOCK_GROUPS][valid, one]: such bits in each template of B */
    irb_lanes *counts; /* [sector][2K + 1][differing, valid] */
} runs_scratch;

static runs_scratch runs_scratch_in(const irb_query *query, irb_arena *arena) {
    runs_scratch s = {.sectors = irb_sector_count(query)};
    for (int i = 0; i < s.sectors; i++) s.strips[i] = strip_in(query, i, arena);
    s.block = irb_arena_take(arena, 1, sizeof *s.block);
    s.patterns = irb_arena_take(arena, PATTERNS, sizeof *s.patterns);
    s.numbers = irb_arena_take(arena, s.sectors * s.strips->probe_vectors, VECTOR_BYTES);
    s.totals = irb_arena_take(arena, (size_t)s.sectors * BLOCK_GROUPS * 2, VECTOR_BYTES);
    s.counts = irb_arena_take(arena, (size_t)s.sectors * 2 * (s.strips->steps + 1), VECTOR_BYTES);
    return s;
}

static size_t runs_scratch_bytes(const irb_query *query) {
    if (query->rules.shifts > IRB_RUNS_MAX_SHIFTS) return 0;
    irb_arena arena = {0};
    runs_scratch_in(query, &arena);
    return arena.used;
}

static counter_bank pattern_bank(const runs_scratch *s, const party_terms *party, int pattern) {
    return (counter_bank){s->patterns[pattern], 1,
                          depth_for((size_t)party->groups[pattern] * GROUP_DIGITS)};
}

static void count_patterns(const runs_scratch *s, const party_terms *party) {
    const uint16_t *terms = party->terms;
    memset(s->patterns, 0, PATTERNS * sizeof *s->patterns);
    for (int pattern = 1; pattern < PATTERNS; pattern++) {
        add_ones(terms, party->groups[pattern], s->block->planes[0],
                 pattern_bank(s, party, pattern));
        terms += party->groups[pattern] * GROUP_DIGITS;
    }
}

static void take_patterns(const runs_scratch *s, const party_terms *party, int member,
                          const listed_probe *probe) {
    for (int pattern = 1; pattern < PATTERNS; pattern++)
        if (pattern >> member & 1 && party->groups[pattern])
            counter_merge(probe->first, 1, pattern_bank(s, party, pattern), 0, false);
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

static void read_totals(const runs_scratch *s, int sector) {
    const listed_probe *masked = s->strips[sector].masked;
    irb_lanes *totals = s->totals + sector * 2 * BLOCK_GROUPS;
    counter_numbers first = bank_transpose(masked->first, &(irb_bits *){s->numbers});
    for (int i = 0; i < 2 * BLOCK_GROUPS; i++)
        totals[i] = read_group(first, i % 2, i / 2) + masked->masked_digits;
}

/* The counts refer to numbers at *room, which is moved past them. */
static void read_probe(const listed_probe *probe, const irb_lanes *totals, irb_bits **room,
                       block_counts *counts) {
    /* At each step, `valid` regains what the gaps hid, and loses what they come to hide. */
    for (int step = 0; probe->gaps.count && step < (int)probe->valid.count; step++) {
        counter_merge(probe->valid, step, probe->gaps, step, false);
        counter_merge(probe->valid, step, probe->gaps, step + 1, true);
    }
    counter_numbers first = bank_transpose(probe->first, room);
    counts->steps_differing = bank_transpose(probe->differing, room);
    counts->steps_valid = bank_transpose(probe->valid, room);
    for (int group = 0; group < BLOCK_GROUPS; group++, totals += 2) {
        counts->first_valid[group] = totals[0] - read_group(first, 0, group) - probe->masked_digits;
        counts->first_differing[group] =
            totals[1] - read_group(first, 1, group) - probe->masked_digits;
    }
}

/* Scores a probe of the strips, which is member `a` of A. */
static void score_probe(irb_cpu_task *task, const runs_scratch *s, size_t probe, size_t a) {
    irb_bits *room = s->numbers;
    block_counts counts[IRB_MOST_SECTORS];
    for (int i = 0; i < s->sectors; i++)
        read_probe(&s->strips[i].probes[probe], s->totals + i * 2 * BLOCK_GROUPS, &room,
                   &counts[i]);
    score_block(task, a, s->block, counts, s->counts);
}

/* Counts one sector of the block, and scores it if that is the last. */
static void match_sector(irb_cpu_task *task, const runs_scratch *s, int sector, size_t first_probe,
                         size_t probes) {
    const probe_strip *strip = &s->strips[sector];
    for (int band = 0; band < strip->bands.count; band++) {
        slice_band(task->query, &strip->bands, band, s->block);
        bool last = band + 1 == strip->bands.count;
        count_band(s, strip->masked, band);
        if (last) read_totals(s, sector);
        for (size_t i = 0; i < probes; i++) {
            const party_terms *party = &strip->party_lists[i / PARTY * strip->bands.count + band];
            if (i % PARTY == 0) count_patterns(s, party);
            count_band(s, &strip->probes[i], band);
            take_patterns(s, party, i % PARTY, &strip->probes[i]);
            if (last && sector + 1 == s->sectors) score_probe(task, s, i, first_probe + i);
        }
    }
}

static void runs_run(irb_cpu_task *task) {
    const irb_tile *tile = task->tile;
    runs_scratch s = runs_scratch_in(task->query, &(irb_arena){.memory = task->scratch});
    for (size_t a = tile->a_begin, probes; a < tile->a_end; a += probes) {
        probes = tile->a_end - a;
        for (int i = 0; i < s.sectors; i++)
            probes = list_strip(task->query, &s.strips[i], a, a + probes);
        /* Blocks are cut from the far end, so that the one part-filled block is also the one that
         * the diagonal crosses, and the probes beyond it can skip it. */
        size_t begin = tile->triangle ? IRB_MAX(tile->b_begin, a + 1) : tile->b_begin;
        for (size_t end = tile->b_end, width; end > begin; end -= width) {
            width = IRB_MIN(end - begin, VECTOR_BITS);
            open_block(task, &s.strips->bands, end - width, end, s.block);
            size_t met = tile->triangle ? IRB_MIN(probes, end - 1 - a) : probes;
            for (int i = 0; i < s.sectors; i++) match_sector(task, &s, i, a, met);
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
