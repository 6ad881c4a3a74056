/* A strip of probes for the run method: their terms, listed once for a whole tile, and the counters
 * that take their sums from one band to the next. Each sector of B has its own. */
#ifndef IRB_CPU_MATCH_STRIP_H
#define IRB_CPU_MATCH_STRIP_H

#include "backends/cpu/match/adding.h"
#include "backends/cpu/match/score.h"

/* Each strip slices B anew, which is little beside the work of a few dozen probes. Its
 * counters are read and written again for every band, so they get only half of its memory: more
 * than that fell out of the cache on Zen 5. */
enum { MOST_PROBES = IRB_TILE_HEIGHT, STRIP_BYTES = 6400 << 10, COUNTER_BYTES = STRIP_BYTES / 2 };

typedef struct {
    probe_terms *lists; /* [band] */
    /* At the first shift, which is +K: how far `valid` and `differing` fall short of the block's
     * totals. Each counter is `masked_digits` too low; see add_masked. */
    counter_bank first;
    int masked_digits;
    counter_bank differing, valid; /* what each of the 2K steps down changes */
    counter_bank gaps; /* VALID under the gaps at 2K + 2 shifts; empty if none are listed */
} listed_probe;

typedef struct {
    irb_bands bands;
    int steps;            /* 2K */
    size_t probe_vectors; /* the most that one probe's counters take, even when transposed */

    listed_probe *probes;     /* [MOST_PROBES] */
    listed_probe *masked;     /* a wholly masked probe, whose counters find a block's totals */
    probe_terms *probe_lists; /* [1 + MOST_PROBES][bands] */
    party_terms *party_lists; /* [MOST_PROBES / PARTY][bands] */
    uint16_t *terms;
    irb_bits *counters;
    uint8_t *zeros;    /* a template of them */
    probe_word *words; /* [PARTY][most_words] */
} probe_strip;

/* The places that a sum of so many digits needs: its magnitude's bits, and a sign. */
static int depth_for(size_t digits) {
    return IRB_MAX(LEAST_DEPTH, 65 - __builtin_clzll(digits | 1));
}

static probe_strip strip_in(const irb_query *query, int sector, irb_arena *arena) {
    probe_strip s = {.bands = irb_bands_of(query, sector), .steps = 2 * query->rules.shifts};
    size_t bands = s.bands.count, terms = most_terms(query, &s.bands);
    s.probe_vectors = (3 * (size_t)s.steps + 4) * counter_width(depth_for(terms));

    s.probes = irb_arena_take(arena, MOST_PROBES, sizeof *s.probes);
    s.masked = irb_arena_take(arena, 1, sizeof *s.masked);
    s.probe_lists = irb_arena_take(arena, (1 + MOST_PROBES) * bands, sizeof *s.probe_lists);
    s.party_lists = irb_arena_take(arena, MOST_PROBES / PARTY * bands, sizeof *s.party_lists);
    /* The masked probe and one party may go past either limit. */
    s.terms = irb_arena_take(arena, STRIP_BYTES / sizeof *s.terms + 2 * terms, sizeof *s.terms);
    s.counters = irb_arena_take(arena, COUNTER_BYTES / VECTOR_BYTES + (1 + PARTY) * s.probe_vectors,
                                VECTOR_BYTES);
    s.zeros = irb_arena_take(arena, query->a.gallery->template_bytes, 1);
    s.words = irb_arena_take(arena, PARTY * most_words(&s.bands), sizeof *s.words);
    return s;
}

/* A bank at *room, which is moved past it, for sums of so many digits. */
static counter_bank bank_for(int count, size_t digits, irb_bits **room) {
    counter_bank bank = {*room, count, depth_for(digits)};
    *room += (size_t)bank.depth * count;
    return bank;
}

/* Gives a listed probe its counters from `room` on, and returns the end of them. */
static irb_bits *place_counters(const irb_query *query, const probe_strip *s, listed_probe *probe,
                                irb_bits *room) {
    int digits[LISTS] = {0};
    for (int band = 0; band < s->bands.count; band++)
        for (int list = 0; list < LISTS; list++)
            digits[list] += probe->lists[band].groups[list] * GROUP_DIGITS;
    /* With one band a probe is scored before the next is counted, so all share their counters. */
    if (s->bands.count == 1 && !query->rules.halves) room = s->counters;
    probe->masked_digits = digits[LIST_MASKED];
    probe->first = bank_for(2, irb_shape_bits(query->shape) + digits[LIST_MASKED], &room);
    probe->differing = bank_for(s->steps, digits[LIST_FLIPS] + digits[LIST_CODE_EDGES], &room);
    probe->valid =
        bank_for(s->steps, digits[LIST_MASK_EDGES] + 2 * (size_t)digits[LIST_GAPS], &room);
    probe->gaps = bank_for(digits[LIST_GAPS] ? s->steps + 2 : 0, digits[LIST_GAPS], &room);
    return room;
}

static uint16_t *list_masked(const irb_query *query, const probe_strip *s, uint16_t *terms) {
    memset(s->zeros, 0, query->a.gallery->template_bytes);
    s->masked->lists = s->probe_lists;
    for (int band = 0; band < s->bands.count; band++) {
        size_t words = load_band(query, &s->bands, band, s->zeros, s->zeros, s->words);
        terms = list_probe(s->words, words, &s->masked->lists[band], terms);
    }
    return terms;
}

/* Lists members of A from `a` on, as the party that starts at probe `first` of the strip. */
static uint16_t *list_members(const irb_query *query, const probe_strip *s, size_t a, size_t first,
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
static size_t list_strip(const irb_query *query, const probe_strip *s, size_t a, size_t end) {
    uint16_t *terms = list_masked(query, s, s->terms);
    irb_bits *counters = place_counters(query, s, s->masked, s->counters);
    size_t count = 0, most = IRB_MIN(end - a, MOST_PROBES), counter_bytes, all_bytes;
    do {
        int members = (int)IRB_MIN(most - count, PARTY);
        terms = list_members(query, s, a + count, count, members, terms);
        while (members--) counters = place_counters(query, s, &s->probes[count++], counters);
        counter_bytes = (counters - s->counters) * sizeof *counters;
        all_bytes = (terms - s->terms) * sizeof *terms + counter_bytes;
    } while (count < most && counter_bytes <= COUNTER_BYTES && all_bytes <= STRIP_BYTES);
    return count;
}

#endif
