/* A probe as lists of terms, for the run method. A term is the address of a slice within its band.
 *
 * Let b = ONE - ZERO, the signed value of B's bit. The counts at the first shift are then
 *
 *   valid     = (VALID everywhere) - (VALID where the probe is masked)
 *   differing = (ONE everywhere)   - (ONE where the probe is masked) - (b where it is a valid 1)
 *
 * The last sum is by far the longest, so a party of four probes shares it. At each position their
 * four bits make one of 16 patterns. The positions of each pattern are summed once, and a probe
 * takes the sums of the eight patterns in which its bit is 1.
 *
 * With each step to the next shift, a run of the probe covers one more position of B at its end and
 * one fewer at its start. So only the boundaries between runs change the counts:
 *
 *   probe        0 0 0 1 1 1 - - 0 0     (- is masked)
 *   differing         +b    +ZERO -ONE
 *   valid                  +VALID -VALID
 *
 * A gap, one masked bit between valid ones, would cost `valid` two terms a step. Where there are
 * many, as when fragile bits are masked, they are summed at every shift for one term each instead.
 *
 * The terms are listed for the first step. Step i reads the slices i positions further on. */
#ifndef IRB_CPU_MATCH_TERMS_H
#define IRB_CPU_MATCH_TERMS_H

#include "backends/cpu/match/bands.h"
#include "backends/cpu/match/rotate.h"
#include "backends/cpu/match/words.h"
#include "base/util.h"

enum {
    TERM_UNIT = 8, /* bytes; the most that x86 scales an index by */
    POSITION_UNITS = VECTOR_BYTES / TERM_UNIT,
    PLANE_UNITS = IRB_BAND_POSITIONS * POSITION_UNITS,
    GROUP_DIGITS = 8, /* lists come in whole groups, filled up with the blank term 0 */
    SPARE_TERMS = 16, /* how far past its end a list may be scribbled on */
};
_Static_assert(PLANE_UNITS <= UINT16_MAX / IRB_PLANES, "terms are 16-bit");

enum { PARTY = 4, PATTERNS = 1 << PARTY };
enum { LEAST_GAPS = 48 }; /* in a band; fewer do not pay for their own counters */

/* A probe's own lists. From LIST_FLIPS on, their terms alternate between gained and lost. */
enum {
    LIST_MASKED,     /* its masked bits */
    LIST_GAPS,       /* those of them that are gaps, if the band has enough */
    LIST_FLIPS,      /* boundaries between a valid 0 and a valid 1 */
    LIST_CODE_EDGES, /* boundaries with masked bits, in the planes ONE and ZERO */
    LIST_MASK_EDGES, /* the same in VALID, less those of LIST_GAPS */
    LISTS
};

/* A term for b is a digit by itself, and plain slices make one in pairs. */
INLINE int group_terms(int list) {
    return list == LIST_FLIPS ? GROUP_DIGITS : 2 * GROUP_DIGITS;
}

/* The terms of a probe, and those of a party, in one band. The lists lie back to back. */
typedef struct {
    const uint16_t *terms;
    uint16_t groups[LISTS];
} probe_terms;

typedef struct {
    const uint16_t *terms;
    uint16_t groups[PATTERNS]; /* bit i of a pattern is probe i's; nobody needs pattern 0 */
} party_terms;

/* Up to 64 angles of the probe, the first in the lowest bit. Masked bits of a code are 0. */
typedef struct {
    uint64_t angles;                               /* which bits are angles at all */
    uint64_t code, mask, code_before, mask_before; /* at each angle, and at the one before it */
    int origin;                                    /* the first angle's term, in VALID */
} probe_word;

/* The most terms that listing one party can write. */
static size_t most_terms(const irb_query *query, const irb_bands *bands) {
    size_t bits = (size_t)irb_shape_rows(query->shape) * bands->angles;
    if (query->rules.halves) bits += (size_t)bands->pieces * 2 * query->rules.shifts;
    /* A boundary is a flip, perhaps with a blank for its partner, or is in both lists of edges. */
    size_t boundaries = bits + bands->pieces;
    size_t padding = (size_t)bands->count * (PARTY * LISTS * 2 + PATTERNS) * GROUP_DIGITS;
    return bits + PARTY * (bits + 2 * boundaries) + padding + SPARE_TERMS;
}

/* A piece has one boundary more than it has angles, and so may need one more word. */
static size_t most_words(const irb_bands *bands) {
    return (size_t)bands->pieces_per_band * (bands->piece_positions / 64 + 1);
}

static uint64_t reverse_bits(uint64_t word) {
    word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
    word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
    word = (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
    return __builtin_bswap64(word);
}

/* Appends a piece of a template to `words`, and returns their new end. A ring's first angle follows
 * its last. Any other piece is taken to lie between masked bits. */
static probe_word *load_piece(const uint8_t *code, const uint8_t *mask, const irb_piece *piece,
                              probe_word *words) {
    int last = piece->angles - 1, boundaries = piece->angles + !piece->ring;
    uint64_t mask_carry = piece->ring && irb_row_bit(mask, last);
    uint64_t code_carry = mask_carry && irb_row_bit(code, last);
    for (int first = 0; first < boundaries; first += 64, words++) {
        int left = piece->angles - first;
        size_t bytes = irb_divide_up(left, 8);
        probe_word w = {.angles = left < 64 ? ((uint64_t)1 << left) - 1 : UINT64_MAX,
                        .origin = (piece->position + first) * POSITION_UNITS};
        w.mask = reverse_bits(load_short_word(mask + first / 8, bytes));
        w.code = reverse_bits(load_short_word(code + first / 8, bytes)) & w.mask;
        w.mask_before = (w.mask << 1 | mask_carry) & (piece->ring ? w.angles : UINT64_MAX);
        w.code_before = (w.code << 1 | code_carry) & w.mask_before;
        mask_carry = w.mask >> 63, code_carry = w.code >> 63;
        *words = w;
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

/* Stores a term every `stride` places for each bit of `at`, a plane further on where `next_plane`
 * has that bit too. Going four at a time, even past the last, spares most mispredicted branches. */
INLINE uint16_t *emit(uint16_t *terms, int stride, uint64_t at, int origin, uint64_t next_plane) {
    uint16_t *end = terms + stride * __builtin_popcountll(at);
    do
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, at &= at - 1, terms += stride) {
            int bit = __builtin_ctzll(at | (uint64_t)1 << 63);
            *terms = origin + bit * POSITION_UNITS + (next_plane >> bit & 1) * PLANE_UNITS;
        }
    while (at);
    return end;
}

/* A gap in a word's last bit is missed, and so stays two edges. */
INLINE uint64_t gaps_of(const probe_word *w) {
    return w->mask_before & ~w->mask & w->mask >> 1;
}

/* Writes one list from `terms` on, and returns its groups. `list` is a constant. */
INLINE int list_terms(int list, const probe_word *words, const probe_word *end, bool with_gaps,
                      uint16_t *terms) {
    bool alternates = list >= LIST_FLIPS;
    uint16_t *gains = terms, *losses = terms + 1;
    for (const probe_word *w = words; w < end; w++) {
        uint64_t flips = w->mask & w->mask_before & (w->code ^ w->code_before);
        uint64_t ends = w->mask_before & ~w->mask, starts = w->mask & ~w->mask_before;
        uint64_t gaps = with_gaps ? gaps_of(w) : 0;
        int valid = w->origin, one = w->origin + IRB_PLANE_ONE * PLANE_UNITS;
        switch (list) {
        case LIST_MASKED: gains = emit(gains, 1, w->angles & ~w->mask, valid, 0); break;
        case LIST_GAPS: gains = emit(gains, 1, gaps, valid, 0); break;
        case LIST_FLIPS:
            gains = emit(gains, 2, flips & w->code, valid, 0);
            losses = emit(losses, 2, flips & ~w->code, valid, 0);
            break;
        case LIST_CODE_EDGES: /* the probe's 0 differs from ONE, and its 1 from ZERO */
            gains = emit(gains, 2, ends, one, w->code_before);
            losses = emit(losses, 2, starts, one, w->code);
            break;
        default:
            gains = emit(gains, 2, ends & ~gaps, valid, 0);
            losses = emit(losses, 2, starts & ~(gaps << 1), valid, 0);
        }
    }
    size_t length = (alternates ? IRB_MAX(gains, losses - 1) : gains) - terms;
    const uint16_t *stop = terms + irb_round_up(length, group_terms(list));
    for (; gains < stop; gains += 1 + alternates) *gains = 0;
    for (; alternates && losses < stop; losses += 2) *losses = 0;
    return (int)irb_divide_up(length, group_terms(list));
}

/* Loads one band of a packed template, and returns how many words that is. */
static size_t load_band(const irb_query *query, const irb_bands *bands, int band,
                        const uint8_t *code, const uint8_t *mask, probe_word *words) {
    probe_word *end = words;
    irb_piece piece;
    for (int i = 0; irb_band_piece(query, bands, band, i, &piece); i++) {
        size_t start = piece.row * query->a.gallery->row_bytes + piece.first_angle / 8;
        end = query->rules.halves ? load_with_margins(query, code, mask, piece, end)
                                  : load_piece(code + start, mask + start, &piece, end);
    }
    return end - words;
}

/* This and the next store their terms from `terms` on, and return the end of them. */
static uint16_t *list_probe(const probe_word *words, size_t count, probe_terms *lists,
                            uint16_t *terms) {
    *lists = (probe_terms){.terms = terms};
    int gaps = 0;
    for (size_t w = 0; w < count; w++) gaps += __builtin_popcountll(gaps_of(&words[w]));
#pragma GCC unroll 5
    for (int list = 0; list < LISTS; list++) {
        if (list == LIST_GAPS && gaps < LEAST_GAPS) continue;
        lists->groups[list] = list_terms(list, words, words + count, gaps >= LEAST_GAPS, terms);
        terms += lists->groups[list] * group_terms(list);
    }
    return terms;
}

/* `words` is [members][count]. */
static uint16_t *list_party(const probe_word *words, size_t count, int members, party_terms *lists,
                            uint16_t *terms) {
    *lists = (party_terms){.terms = terms};
    for (int pattern = 1; pattern < 1 << members; pattern++) {
        const uint16_t *start = terms;
        for (size_t w = 0; w < count; w++) {
            uint64_t at = UINT64_MAX;
            for (int i = 0; i < members; i++)
                at &= words[i * count + w].code ^ (pattern >> i & 1 ? 0 : UINT64_MAX);
            terms = emit(terms, 1, at, words[w].origin, 0);
        }
        while ((terms - start) % GROUP_DIGITS) *terms++ = 0;
        lists->groups[pattern] = (terms - start) / GROUP_DIGITS;
    }
    return terms;
}

#endif
