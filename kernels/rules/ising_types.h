/* What the host prepares for checkerboard sweeps. Valid as C11 and as OpenCL C 1.2.
 *
 * A lattice is an array of 32-bit words. A cell is up to 64 consecutive angles of one ring, with
 * the even ones in one word and the odd ones in another, the first site on top. No two sites of a
 * word are neighbours, so a word is updated at once.
 *
 * Phases 0 and 1 of a sweep update the two colours. A ring of odd length has a site left over, its
 * seam, which gets a word of its own and is updated in phase 2 or 3, by the parity of the ring. */
#ifndef IRB_RULES_ISING_TYPES_H
#define IRB_RULES_ISING_TYPES_H

#include "rules/types.h"

enum {
    IRB_UPHILL_CLASSES = 4, /* ways in which a flip can raise the energy */
    IRB_LEVELS = 7,         /* leading bits of a threshold that are tested for all sites at once */
    IRB_DRAWS = IRB_LEVELS + 1, /* random words for an update */
    IRB_REST_LEVELS = 3         /* every acceptance is scaled by 1 - 2^-this; see ising_flips */
};

/* Where a word and its neighbours lie in the lattice. */
typedef struct irb_word_links {
    int self;
    int inner, outer; /* the same angles one ring away; an edge ring names one word twice */
    int near;         /* the neighbours on one side along the ring, already in line */
    /* Those on the other side are word high << high_shift | (word low & low_mask) >> low_shift. */
    int high, high_shift, low, low_shift;
    unsigned low_mask;
} irb_word_links;

typedef struct irb_cell {
    irb_word_links word[3]; /* for phase 0, phase 1 and the seam */
    int seam_phase;         /* 2 or 3 for the first cell of an odd ring, else 0 */
    int is_edge;            /* of the lattice: it has fewer than two neighbouring rings */
} irb_cell;

/* The 32-bit thresholds of the classes, for the inner rings or for the edge rings. */
typedef struct irb_acceptance {
    unsigned likes_v, likes_h; /* all ones where the coupling favours like neighbours, else 0 */
    int vertical_is_stronger;
    /* [k]: the set of classes whose threshold has bit k, from the top, unlike the bit before. */
    unsigned changes[IRB_LEVELS];
    int rest[IRB_UPHILL_CLASSES]; /* the bits below those, moved to the top, less 2^31 */
} irb_acceptance;

/* Says after which sweeps the snapshots fall. */
typedef struct irb_clock {
    unsigned positions, interval; /* proposals in a sweep, and between snapshots */
    unsigned proposals;           /* since the last snapshot */
    unsigned snapshots_left;
    unsigned sweeps; /* so far, modulo 2^32 */
} irb_clock;

/* The step of the first random number that a phase of the current sweep draws. */
IRB_RULE unsigned clock_step(const irb_clock *clock, int phases, int phase) {
    return (clock->sweeps * phases + phase) * IRB_DRAWS;
}

/* Counts a sweep and returns how many snapshots follow it. */
IRB_RULE unsigned clock_tick(irb_clock *clock) {
    clock->sweeps++;
    clock->proposals += clock->positions;
    if (clock->proposals < clock->interval) return 0;
    unsigned due = clock->proposals / clock->interval;
    clock->proposals -= due * clock->interval;
    if (due > clock->snapshots_left) due = clock->snapshots_left;
    clock->snapshots_left -= due;
    return due;
}

#endif
