/* A probe as lists of terms, for the run method. A term is a slice's offset within its band.
 *
 * At any shift, both counts are sums of B's slices under runs of the probe:
 *
 *   differing = (ONE under its valid zeros) + (ZERO under its valid ones)
 *   valid     = (VALID under its valid bits)
 *
 * With each step to the next shift, a run covers one more position of B at its end and one fewer at
 * its start. So only the edges of the runs change the counts:
 *
 *   probe   0 0 0 1 1 1 x x 0 0      x is masked
 *   ONE          +         -         + is a slice gained, and - a slice lost
 *   ZERO         -     +
 *   VALID              +   -
 *
 * The edges are listed for the first step. Step i reads the slices i positions further on.
 *
 * A gap, one masked bit between valid ones, would cost `valid` two terms a step. Where there are
 * many, as when fragile bits are masked, they are left out of the edges. The slices under them are
 * summed at every shift instead, which costs one term each.
 *
 * The first shift is summed in full, and a party of four probes shares that work. A slice's pattern
 * is the set of those probes that need it. The slices are listed by pattern, and each is added
 * once. For `valid` the slices under masked bits are listed, as they are fewer, and their sum is
 * taken from B's total. */
#ifndef IRB_CPU_MATCH_TERMS_H
#define IRB_CPU_MATCH_TERMS_H

#include "backends/cpu/match/bands.h"
#include "backends/cpu/match/rotate.h"
#include "backends/cpu/match/words.h"
#include "base/util.h"

enum {
    TERM_UNIT = 8, /* bytes; the most that x86 scales an index by */
    POSITION_UNITS = VECTOR_BYTES / TERM_UNIT,
    BUNCH_DIGITS = 8,
    /* A bunch is the terms that are added at one time. Lists come in whole bunches, filled up with
     * term 0, whose slice is blank. */
    BUNCH_TERMS = 2 * BUNCH_DIGITS,
    SPARE_TERMS = 16, /* how far past its end a list may be scribbled on */
};
_Static_assert(IRB_BAND_POSITIONS <= (UINT16_MAX + 1) / POSITION_UNITS, "terms are 16-bit");

enum { DIFFERING, VALID, COUNTS };
enum { PARTY = 4, PATTERNS = 1 << PARTY };
enum { LEAST_GAPS = 96 }; /* in a band; fewer do not pay for their own counters */

typedef struct {
    const uint16_t *terms;
    int bunches;
} term_list;

/* A party's terms for one count in one band. */
typedef struct {
    term_list edges[PARTY]; /* a gained slice, then a lost one, and so on */
    term_list gaps[PARTY];
    term_list first[PATTERNS]; /* for the first shift: [i] has pattern_at(i) */
} party_terms;

/* Bit i of a pattern is member i's. They are in the order of the Gray code, so that just one member
 * joins or leaves from each to the next. */
static int pattern_at(int index) {
    return index ^ index >> 1;
}

typedef struct {
    int members;
    const uint8_t *codes[PARTY], *masks[PARTY];
} packed_party;

/* Up to 64 angles of the probe, the first in the lowest bit, as they meet one layer of B. */
typedef struct {
    uint64_t runs, before; /* whether each angle is in a run, and whether the one before it is */
    uint64_t summed;       /* the angles whose slices are summed at the first shift */
    int origin;            /* the first angle's term */
} probe_word;

/* How many of a probe's bits are listed for a sector, with any margins. */
static size_t listed_bits(const irb_query *query, const irb_bands *bands) {
    size_t margins = query->rules.halves ? 2 * query->rules.shifts : 0;
    return (size_t)irb_shape_rows(query->shape) * bands->angles + bands->pieces_per_layer * margins;
}

/* The most terms that listing one party can write. */
static size_t most_terms(const irb_query *query, const irb_bands *bands) {
    size_t bits = listed_bits(query, bands);
    /* Between two angles, at most two of the three layers have an edge. */
    size_t edges = 2 * (bits + bands->pieces_per_layer);
    size_t padding = (size_t)bands->count * COUNTS * (2 * PARTY + PATTERNS) * BUNCH_TERMS;
    return IRB_LAYERS * bits + PARTY * edges + padding + SPARE_TERMS;
}

/* Of one probe in one band. A run can end just past a piece's last angle, in one more word. */
static size_t most_words(const irb_bands *bands) {
    return (size_t)bands->pieces_per_band * (bands->piece_positions / 64 + 1);
}

static uint64_t reverse_bits(uint64_t word) {
    word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
    word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
    word = (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
    return __builtin_bswap64(word);
}

INLINE uint64_t runs_under(irb_layer layer, uint64_t code, uint64_t mask) {
    return layer == IRB_LAYER_VALID ? mask : mask & (layer == IRB_LAYER_ONE ? ~code : code);
}

/* Appends a piece of a template to `words`, and returns their new end. A ring's first angle follows
 * its last. Any other piece is taken to lie between masked bits. */
static probe_word *load_piece(const uint8_t *code, const uint8_t *mask, const irb_piece *piece,
                              probe_word *words) {
    int last = piece->angles - 1, boundaries = piece->angles + !piece->ring;
    uint64_t carry =
        piece->ring && runs_under(piece->layer, irb_row_bit(code, last), irb_row_bit(mask, last));
    for (int first = 0; first < boundaries; first += 64) {
        int left = piece->angles - first;
        size_t bytes = irb_divide_up(left, 8);
        uint64_t angles = left < 64 ? ((uint64_t)1 << left) - 1 : UINT64_MAX;
        uint64_t runs =
            reverse_bits(runs_under(piece->layer, load_short_word(code + first / 8, bytes),
                                    load_short_word(mask + first / 8, bytes)));
        *words++ = (probe_word){.runs = runs,
                                .before = (runs << 1 | carry) & (piece->ring ? angles : UINT64_MAX),
                                .summed = piece->layer == IRB_LAYER_VALID ? angles & ~runs : runs,
                                .origin = (piece->position + first) * POSITION_UNITS};
        carry = runs >> 63;
    }
    return words;
}

/* The same with K more angles at either end: all of the template that can meet that piece of B. */
static probe_word *load_with_margins(const irb_query *query, const uint8_t *code,
                                     const uint8_t *mask, irb_piece piece, probe_word *words) {
    uint8_t cut[2][(IRB_PIECE_ANGLES + 2 * IRB_RUNS_MAX_SHIFTS) / 8 + IRB_ROTATE_SLACK];
    piece.first_angle -= query->rules.shifts;
    piece.angles += 2 * query->rules.shifts;
    irb_cut_angles(query, code, piece.row, piece.first_angle, piece.angles, cut[0]);
    irb_cut_angles(query, mask, piece.row, piece.first_angle, piece.angles, cut[1]);
    return load_piece(cut[0], cut[1], &piece, words);
}

/* Loads the part of a party's packed templates that one count needs in one band. Member i's words
 * start at words[i * stride]. Returns how many each has. */
static size_t load_band(const irb_query *query, const irb_bands *bands, int band, int count,
                        const packed_party *party, probe_word *words, size_t stride) {
    size_t length = 0;
    irb_piece piece;
    for (int i = 0; irb_band_piece(query, bands, band, i, &piece); i++) {
        if ((piece.layer == IRB_LAYER_VALID) != (count == VALID)) continue;
        size_t start = piece.row * query->a.gallery->row_bytes + piece.first_angle / 8, added = 0;
        for (int member = 0; member < party->members; member++) {
            const uint8_t *code = party->codes[member], *mask = party->masks[member];
            probe_word *to = words + member * stride + length;
            added = (query->rules.halves ? load_with_margins(query, code, mask, piece, to)
                                         : load_piece(code + start, mask + start, &piece, to)) -
                    to;
        }
        length += added;
    }
    return length;
}

/* Stores a term every `stride` places for each bit of `at`. Going four at a time, even past the
 * last, spares most mispredicted branches. */
INLINE uint16_t *emit(uint16_t *terms, int stride, uint64_t at, int origin) {
    uint16_t *end = terms + stride * __builtin_popcountll(at);
    do {
        UNROLL
        for (int i = 0; i < 4; i++, at &= at - 1, terms += stride)
            *terms = origin + __builtin_ctzll(at | (uint64_t)1 << 63) * POSITION_UNITS;
    } while (at);
    return end;
}

/* Makes a list of the terms from *room to `end`, and moves *room past it. */
static term_list close_list(uint16_t **room, uint16_t *end) {
    term_list list = {*room, (int)irb_divide_up(end - *room, BUNCH_TERMS)};
    memset(end, 0, BUNCH_TERMS * sizeof *end);
    *room += list.bunches * BUNCH_TERMS;
    return list;
}

/* A gap in a word's last bit is missed, and so stays two edges. */
INLINE uint64_t gaps_of(const probe_word *w) {
    return w->before & ~w->runs & w->runs >> 1;
}

static bool has_many_gaps(const probe_word *words, size_t count) {
    int gaps = 0;
    for (size_t i = 0; i < count; i++) gaps += __builtin_popcountll(gaps_of(&words[i]));
    return gaps >= LEAST_GAPS;
}

static term_list list_gaps(const probe_word *words, size_t count, uint16_t **room) {
    uint16_t *end = *room;
    for (size_t i = 0; i < count; i++) end = emit(end, 1, gaps_of(&words[i]), words[i].origin);
    return close_list(room, end);
}

/* Every run has both of its edges among the words, so there are as many gains as losses. */
static term_list list_edges(const probe_word *words, size_t count, bool without_gaps,
                            uint16_t **room) {
    uint16_t *gains = *room, *losses = *room + 1;
    for (const probe_word *w = words; w < words + count; w++) {
        uint64_t gaps = without_gaps ? gaps_of(w) : 0;
        gains = emit(gains, 2, w->before & ~w->runs & ~gaps, w->origin);
        losses = emit(losses, 2, w->runs & ~w->before & ~(gaps << 1), w->origin);
    }
    return close_list(room, gains);
}

/* A band's terms for each pattern, before they are put end to end. */
typedef uint16_t pattern_terms[PATTERNS][IRB_BAND_POSITIONS + 2 * SPARE_TERMS];

/* Gives the pattern at each of 64 angles, eight at a time. */
INLINE void find_patterns(const uint64_t summed[PARTY], uint8_t patterns[64]) {
    UNROLL
    for (int first = 0; first < 64; first += 8) {
        uint64_t eight = 0;
        UNROLL
        for (int i = 0; i < PARTY; i++) {
            /* The product moves bit j to the bottom of byte j, but an eighth bit would carry. */
            uint64_t bits = summed[i] >> first & 0xff;
            eight |= (((bits & 0x7f) * 0x0002040810204081 | bits << 49) & 0x0101010101010101) << i;
        }
        memcpy(patterns + first, &eight, sizeof eight);
    }
}

/* Sorts the first shift's terms by pattern, and gives the end of each pattern's. A pattern mostly
 * holds for several angles, so a stretch of up to 16 of them is stored as one vector. */
OUT_OF_LINE void sort_by_pattern(const probe_word *words, size_t stride, size_t length, int members,
                                 pattern_terms sorted, uint16_t **ends) {
    typedef uint16_t stretch __attribute__((vector_size(SPARE_TERMS * sizeof(uint16_t))));
    const stretch rising =
        (stretch){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * POSITION_UNITS;
    for (int pattern = 0; pattern < PATTERNS; pattern++) ends[pattern] = sorted[pattern];
    for (size_t w = 0; w < length; w++) {
        uint64_t summed[PARTY], any = 0, changes = 0x0001000100010001; /* one every 16 angles */
        for (int i = 0; i < PARTY; i++) {
            summed[i] = i < members ? words[i * stride + w].summed : 0;
            any |= summed[i];
            changes |= summed[i] ^ summed[i] << 1;
        }
        uint8_t patterns[64];
        find_patterns(summed, patterns);
        uint64_t lasts = (changes >> 1 | (uint64_t)1 << 63) & any;
        for (uint64_t firsts = changes & any; firsts; firsts &= firsts - 1, lasts &= lasts - 1) {
            int first = __builtin_ctzll(firsts), pattern = patterns[first];
            stretch terms = rising + (uint16_t)(words[w].origin + first * POSITION_UNITS);
            memcpy(ends[pattern], &terms, sizeof terms);
            ends[pattern] += __builtin_ctzll(lasts) + 1 - first;
        }
    }
}

/* Lists what load_band loaded, from *room on. */
static party_terms list_party(const probe_word *words, size_t stride, size_t length, int members,
                              int count, pattern_terms sorted, uint16_t **room) {
    party_terms party = {0};
    uint16_t *ends[PATTERNS];
    sort_by_pattern(words, stride, length, members, sorted, ends);
    for (int i = 1; i < PATTERNS; i++) {
        size_t terms = ends[pattern_at(i)] - sorted[pattern_at(i)];
        memcpy(*room, sorted[pattern_at(i)], terms * sizeof **room);
        party.first[i] = close_list(room, *room + terms);
    }
    for (int i = 0; i < members; i++, words += stride) {
        bool gaps = count == VALID && has_many_gaps(words, length);
        party.edges[i] = list_edges(words, length, gaps, room);
        if (gaps) party.gaps[i] = list_gaps(words, length, room);
    }
    return party;
}

#endif
