/* A probe as lists of terms, for the run method. Nothing here depends on the instruction set.
 *
 * A block of B is sliced into one vector per bit position and kind: ONE (valid and 1), ZERO (valid
 * and 0) and VALID. Positions come in bands that fit the second-level cache. A band holds a blank
 * position and then pieces of rows, each with K more angles on either side so that a shift is an
 * offset. A term is the address of one of those vectors within its band. */
#ifndef IRB_CPU_MATCH_TERMS_H
#define IRB_CPU_MATCH_TERMS_H

#include "match/plan.h"

enum {
    IRB_RUNS_MAX_SHIFTS = 256,
    IRB_PIECE_ANGLES = 2048,
    IRB_BAND_POSITIONS = 1 + IRB_PIECE_ANGLES + 2 * IRB_RUNS_MAX_SHIFTS,
    IRB_TERM_UNIT = 8,     /* bytes; the most that x86 scales an index by */
    IRB_GROUP_DIGITS = 16, /* lists come in whole groups, of two terms a digit */
    IRB_GROUP_TERMS = 2 * IRB_GROUP_DIGITS,
};

typedef struct irb_bands {
    int count;
    int pieces_per_row, pieces_per_band, pieces;
    int piece_positions; /* a full piece and its two margins */
} irb_bands;

typedef struct irb_piece {
    int row, first_angle, angles;
    int position; /* of its first angle, within its band */
} irb_piece;

irb_bands irb_bands_of(const irb_plan *plan);

/* Gives the band's index-th piece, or false past its last. */
bool irb_band_piece(const irb_plan *plan, const irb_bands *bands, int band, int index,
                    irb_piece *piece);

/* The first two lists count shift -K in full; their terms all add. The other two give the change
 * from shift s to s + 1, when moved back by s positions: a run of the probe gains the position
 * before its first and loses its last, and the terms alternate gain, loss, gain, loss.
 *
 * The DIFFERING lists address an array of [position][ONE, ZERO], the others one of VALID. */
enum {
    IRB_FIRST_DIFFERING, /* the probe's valid bits */
    IRB_FIRST_HIDDEN,    /* its masked bits, which are fewer than its valid ones */
    IRB_STEP_DIFFERING,  /* its runs of valid zeros and of valid ones */
    IRB_STEP_VALID,      /* its runs of valid bits */
    IRB_LISTS
};

/* One probe's terms in one band: the four lists, back to back. */
typedef struct irb_terms {
    const uint16_t *terms;
    uint16_t groups[IRB_LISTS];
} irb_terms;

/* The most terms that one probe can have, over all bands. */
size_t irb_terms_bound(const irb_plan *plan, const irb_bands *bands);

/* Lists member `a` of A for vectors of `vector_bytes`, filling lists[band] with terms stored from
 * `memory` on. Returns the end of what it stored. */
uint16_t *irb_terms_list(const irb_plan *plan, const irb_bands *bands, size_t a, int vector_bytes,
                         irb_terms *lists, uint16_t *memory);

/* The runs that member `a` of A has, of all three kinds. */
size_t irb_count_runs(const irb_plan *plan, size_t a);

#endif
