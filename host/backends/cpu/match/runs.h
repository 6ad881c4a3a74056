/* The run method. Iris codes are made of runs, and from one shift to the next a pair's counts
 * change only where a run of the probe starts or ends. With B sliced so that a vector holds one bit
 * of VECTOR_BITS templates, each further shift costs two slices per run for all of them at once.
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

typedef struct {
    int sectors;
    probe_strip strips[IRB_MOST_SECTORS];
    sliced_block *block;
    adder with;
    counter_bank running; /* one counter: the sum of a party's patterns so far */
    irb_bits *gaps;       /* room for the bank that sums one probe's gaps in one band */
    irb_bits *numbers;    /* one probe's counters, transposed */
    irb_lanes *totals;    /* [sector][BLOCK_SQUADS]: the valid bits of each template of B */
    irb_lanes *counts;    /* [sector][2K + 1][differing, valid] */
} runs_scratch;

static runs_scratch runs_scratch_in(const irb_query *query, int mask_copies, irb_arena *arena) {
    runs_scratch s = {.sectors = irb_sector_count(query)};
    s.block = irb_arena_take(arena, 1, sizeof *s.block);
    for (int i = 0; i < s.sectors; i++) s.strips[i] = strip_in(query, i, mask_copies, arena);
    size_t steps = s.strips->steps;
    s.with.slices = s.block ? s.block->slices : NULL;
    s.with.carries = irb_arena_take(arena, TREE_DIGITS * (steps + 2), sizeof *s.with.carries);
    s.running = (counter_bank){irb_arena_take(arena, s.strips->first_depth, VECTOR_BYTES), 1,
                               s.strips->first_depth};
    s.gaps = irb_arena_take(arena, (steps + 2) * depth_for(IRB_BAND_POSITIONS), VECTOR_BYTES);
    s.numbers = irb_arena_take(arena, s.sectors * s.strips->probe_vectors, VECTOR_BYTES);
    s.totals = irb_arena_take(arena, (size_t)s.sectors * BLOCK_SQUADS, VECTOR_BYTES);
    s.counts = irb_arena_take(arena, s.sectors * (steps + 1) * COUNTS, VECTOR_BYTES);
    return s;
}

static size_t runs_scratch_bytes(const irb_query *query) {
    if (query->rules.shifts > IRB_RUNS_MAX_SHIFTS) return 0;
    irb_arena apart = {0}, shared = {0};
    runs_scratch_in(query, 1, &apart);
    runs_scratch_in(query, query->shape.planes, &shared);
    return IRB_MAX(apart.used, shared.used);
}

/* Adds a band to each member's sums at the first shift. The patterns' lists are added in turn to
 * one running sum. A member subtracts that sum when it joins the pattern and adds it when it
 * leaves, and so gains the lists in between. That is right even if the sum wraps around. */
static void count_first_shift(const runs_scratch *s, const listed_party *party, int band) {
    for (int i = 0; band == 0 && i < party->members; i++) bank_clear(party->probes[i].first);
    bank_clear(s->running);
    for (int count = 0; count < COUNTS; count++) {
        const term_list *lists = party->terms[band][count].first;
        int last = 0; /* the pattern of the last list that had terms */
        for (int i = 1; i <= PATTERNS; i++) {
            if (i < PATTERNS && !lists[i].bunches) continue;
            int pattern = i < PATTERNS ? pattern_at(i) : 0;
            for (int changed = pattern ^ last; changed; changed &= changed - 1) {
                int member = __builtin_ctz(changed);
                if (pattern >> member & 1) /* two calls, so that each has a constant sign */
                    counter_merge(party->probes[member].first, count, s->running, 0, true);
                else
                    counter_merge(party->probes[member].first, count, s->running, 0, false);
            }
            if (pattern) add_pattern(s->with, lists[i], s->running);
            last = pattern;
        }
    }
}

static void count_steps(const runs_scratch *s, const listed_party *party, int member, int band) {
    const probe_counters *probe = &party->probes[member];
    const party_terms *terms = party->terms[band];
    const int first_band[COUNTS] = {[VALID] = s->strips->bands.first_valid_band};
    for (int count = 0; count < COUNTS; count++) {
        if (band == first_band[count])
            bank_clear(probe->steps[count]);
        else if (terms[count].edges[member].bunches)
            bank_prefetch(probe->steps[count]); /* other probes have evicted it from the cache */
        add_edges(s->with, terms[count].edges[member], probe->steps[count]);
    }
    term_list gaps = terms[VALID].gaps[member];
    if (!gaps.bunches) return;
    counter_bank hidden = {s->gaps, s->strips->steps + 2, depth_for(gaps.bunches * BUNCH_DIGITS)};
    bank_clear(hidden);
    add_gaps(s->with, gaps, hidden);
    /* `hidden` has B's valid bits under the gaps at each shift, and one unused counter, since
     * add_gaps needs an even number. A step gives `valid` back those of the shift that it leaves,
     * and takes those of the next. */
    bank_add_falls(probe->steps[VALID], hidden);
}

/* B's valid bits are those under the masked bits of the strip's wholly masked probe. */
static void read_totals(const runs_scratch *s, int sector) {
    const probe_counters *masked = s->strips[sector].parties->probes;
    irb_lanes *totals = s->totals + sector * BLOCK_SQUADS;
    counter_numbers first = bank_transpose(masked->first, &(irb_bits *){s->numbers});
    for (int squad = 0; squad < BLOCK_SQUADS; squad++)
        totals[squad] = read_squad(first, VALID, squad) + masked->first_digits[VALID];
}

/* Transposes the probe's counters into *room, and moves that past them. `counts` points there. */
static void read_probe(const probe_counters *probe, const irb_lanes *totals, irb_bits **room,
                       block_counts *counts) {
    counter_numbers first = bank_transpose(probe->first, room);
    counts->steps_differing = bank_transpose(probe->steps[DIFFERING], room);
    counts->steps_valid = bank_transpose(probe->steps[VALID], room);
    for (int squad = 0; squad < BLOCK_SQUADS; squad++) {
        counts->first_differing[squad] =
            read_squad(first, DIFFERING, squad) + probe->first_digits[DIFFERING];
        counts->first_valid[squad] =
            totals[squad] - read_squad(first, VALID, squad) - probe->first_digits[VALID];
    }
}

/* Scores a probe of the strips, which is member `a` of A. */
static void score_probe(irb_cpu_task *task, const runs_scratch *s, size_t probe, size_t a) {
    irb_bits *room = s->numbers;
    block_counts counts[IRB_MOST_SECTORS];
    for (int i = 0; i < s->sectors; i++) {
        read_probe(&s->strips[i].parties[1 + probe / PARTY].probes[probe % PARTY],
                   s->totals + i * BLOCK_SQUADS, &room, &counts[i]);
        counts[i].mask_copies = s->strips[i].bands.mask_copies;
    }
    score_block(task, a, s->block, counts, s->counts);
}

/* Counts one sector of the block, and scores it if that is the last. */
static void match_sector(irb_cpu_task *task, const runs_scratch *s, int sector, size_t first_probe,
                         size_t probes) {
    const probe_strip *strip = &s->strips[sector];
    for (int band = 0; band < strip->bands.count; band++) {
        slice_band(task->query, &strip->bands, band, s->block);
        bool last = band + 1 == strip->bands.count;
        count_first_shift(s, strip->parties, band);
        if (last) read_totals(s, sector);
        for (size_t i = 0; i < probes; i++) {
            const listed_party *party = &strip->parties[1 + i / PARTY];
            if (i % PARTY == 0) count_first_shift(s, party, band);
            count_steps(s, party, i % PARTY, band);
            if (last && sector + 1 == s->sectors) score_probe(task, s, i, first_probe + i);
        }
    }
}

static void runs_run(irb_cpu_task *task) {
    const irb_tile *tile = task->tile;
    runs_scratch s = runs_scratch_in(task->query, irb_mask_copies(task->query, tile),
                                     &(irb_arena){.memory = task->scratch});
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
