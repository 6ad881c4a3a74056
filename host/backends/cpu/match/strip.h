/* A strip of probes for the run method: their terms, listed once for a whole tile, and the counters
 * that take their sums from one band to the next. Each sector of B has its own. */
#ifndef IRB_CPU_MATCH_STRIP_H
#define IRB_CPU_MATCH_STRIP_H

#include "backends/cpu/match/adding.h"
#include "backends/cpu/match/score.h"

/* Each strip slices B anew, which is little beside the work of a hundred probes. Its counters and
 * its terms are read again for every block, and must stay in the last-level cache. */
enum {
    MOST_PARTIES = IRB_TILE_HEIGHT / PARTY,
    COUNTER_BYTES = 3200 << 10,
    TERM_BYTES = 3200 << 10
};

typedef struct {
    /* The sums at the first shift, which is +K. add_pattern leaves each too low by 1 for every
     * digit that it added, and `first_digits` counts those. */
    counter_bank first;
    int first_digits[COUNTS];
    counter_bank steps[COUNTS]; /* what each of the 2K steps down changes */
} probe_counters;

typedef struct {
    party_terms (*terms)[COUNTS]; /* [band] */
    int members;
    probe_counters probes[PARTY];
} listed_party;

typedef struct {
    irb_bands bands;
    int steps;            /* 2K */
    int first_depth;      /* the places of every sum at the first shift */
    size_t probe_vectors; /* the most that one probe's counters take, even when transposed */

    /* [1 + MOST_PARTIES]. The first is a wholly masked probe, which counts B's valid bits. */
    listed_party *parties;
    party_terms (*party_lists)[COUNTS]; /* [party][band] */
    uint16_t *terms;
    irb_bits *firsts, *counters;
    pattern_terms *sorted;
    uint8_t *zeros;    /* the wholly masked probe's code and mask */
    probe_word *words; /* [PARTY][most_words] */
} probe_strip;

/* The places that a sum of so many digits needs: its magnitude's bits, and a sign. */
static int depth_for(size_t digits) {
    return IRB_MAX(LEAST_DEPTH, 65 - __builtin_clzll(digits | 1));
}

static probe_strip strip_in(const irb_query *query, int sector, int mask_copies, irb_arena *arena) {
    probe_strip s = {.bands = irb_bands_of(query, sector, mask_copies),
                     .steps = 2 * query->rules.shifts};
    size_t parties = 1 + MOST_PARTIES, terms = most_terms(query, &s.bands);
    /* A probe is in half of the patterns, and each pattern's list is padded to a whole bunch. There
     * are at least nine places, which add_chunk_carries needs for a long list. */
    size_t padding = (size_t)s.bands.count * PATTERNS / 2 * BUNCH_DIGITS;
    s.first_depth = IRB_MAX(depth_for(listed_bits(query, &s.bands) / 2 + padding), 3 * TREE_PLACES);
    s.probe_vectors = ((size_t)COUNTS * (s.steps + 1)) * counter_width(depth_for(terms));

    s.parties = irb_arena_take(arena, parties, sizeof *s.parties);
    s.party_lists = irb_arena_take(arena, parties * s.bands.count, sizeof *s.party_lists);
    /* There is room past TERM_BYTES and COUNTER_BYTES for the masked probe and one party. */
    s.terms = irb_arena_take(arena, TERM_BYTES / sizeof *s.terms + 2 * terms, sizeof *s.terms);
    s.counters = irb_arena_take(arena, COUNTER_BYTES / VECTOR_BYTES + (1 + PARTY) * s.probe_vectors,
                                VECTOR_BYTES);
    s.firsts = irb_arena_take(arena, parties * PARTY * COUNTS * s.first_depth, VECTOR_BYTES);
    s.sorted = irb_arena_take(arena, 1, sizeof *s.sorted);
    s.zeros = irb_arena_take(arena, query->a.gallery->template_bytes, 1);
    s.words = irb_arena_take(arena, PARTY * most_words(&s.bands), sizeof *s.words);
    return s;
}

/* Where the next party's terms and counters go. */
typedef struct {
    uint16_t *terms;
    irb_bits *firsts, *counters;
} strip_room;

/* A bank at *room, which is moved past it. */
static counter_bank take_bank(int count, int depth, irb_bits **room) {
    counter_bank bank = {*room, count, depth};
    *room += (size_t)depth * count;
    return bank;
}

static probe_counters place_counters(const irb_query *query, const probe_strip *s,
                                     const listed_party *party, int member, strip_room *room) {
    probe_counters probe = {.first = take_bank(COUNTS, s->first_depth, &room->firsts)};
    size_t edges[COUNTS] = {0}, gaps = 0; /* in digits */
    for (int band = 0; band < s->bands.count; band++)
        for (int count = 0; count < COUNTS; count++) {
            const party_terms *terms = &party->terms[band][count];
            edges[count] += (size_t)terms->edges[member].bunches * BUNCH_DIGITS;
            gaps += (size_t)terms->gaps[member].bunches * BUNCH_DIGITS;
            for (int i = 0; i < PATTERNS; i++)
                if (pattern_at(i) >> member & 1)
                    probe.first_digits[count] += terms->first[i].bunches * BUNCH_DIGITS;
        }
    /* With one band a probe is scored before the next is counted, so all share their counters. */
    if (s->bands.count == 1 && !query->rules.halves) room->counters = s->counters;
    probe.steps[DIFFERING] = take_bank(s->steps, depth_for(edges[DIFFERING]), &room->counters);
    probe.steps[VALID] = take_bank(s->steps, depth_for(edges[VALID] + 2 * gaps), &room->counters);
    return probe;
}

/* Lists packed templates as the strip's index-th party. */
static void add_party(const irb_query *query, const probe_strip *s, size_t index,
                      const packed_party *packed, strip_room *room) {
    int members = packed->members;
    size_t stride = most_words(&s->bands);
    listed_party *party = &s->parties[index];
    *party = (listed_party){.terms = s->party_lists + index * s->bands.count, .members = members};
    for (int band = 0; band < s->bands.count; band++)
        for (int count = 0; count < COUNTS; count++) {
            size_t length = load_band(query, &s->bands, band, count, packed, s->words, stride);
            party->terms[band][count] =
                list_party(s->words, stride, length, members, count, *s->sorted, &room->terms);
        }
    for (int i = 0; i < members; i++) party->probes[i] = place_counters(query, s, party, i, room);
}

/* Lists members of A from `a` for as long as they fit, and returns how many did. */
static size_t list_strip(const irb_query *query, const probe_strip *s, size_t a, size_t end) {
    strip_room room = {s->terms, s->firsts, s->counters};
    packed_party party = {1, {s->zeros}, {s->zeros}};
    memset(s->zeros, 0, query->a.gallery->template_bytes);
    add_party(query, s, 0, &party, &room);

    size_t count = 0, most = IRB_MIN(end - a, (size_t)MOST_PARTIES * PARTY);
    do {
        party.members = (int)IRB_MIN(most - count, PARTY);
        locate_templates(&query->a, a + count, end, party.members, party.codes, party.masks);
        add_party(query, s, 1 + count / PARTY, &party, &room);
        count += party.members;
    } while (count < most && (room.terms - s->terms) * sizeof *s->terms <= TERM_BYTES &&
             (room.counters - s->counters) * sizeof *s->counters <= COUNTER_BYTES);
    return count;
}

#endif
