/* The Metropolis update of a word of sites. Valid as C11 and as OpenCL C 1.2. The includer defines
 * irb_bits, as for random.h, and two functions of it:
 *
 *     bits_any(bits)            whether any bit of any lane is set
 *     bits_below(bits, limit)   all ones in the lanes that, read as signed, are below the limit */
#ifndef IRB_RULES_ISING_H
#define IRB_RULES_ISING_H

#include "rules/ising_types.h"
#include "rules/random.h"

typedef struct irb_neighbours {
    irb_bits inner, outer, near, far;
} irb_neighbours;

/* A macro, because lattices live in more than one address space. */
#define ISING_NEIGHBOURS(lattice, links)                                             \
    {                                                                                \
        (lattice)[(links).inner], (lattice)[(links).outer], (lattice)[(links).near], \
            (lattice)[(links).high] << (links).high_shift |                          \
                ((lattice)[(links).low] & (links).low_mask) >> (links).low_shift     \
    }

/* Finds the sites whose flip would raise the energy, by how many of their bonds are broken:
 *
 *     class   broken bonds                    rise
 *     0       none                            4 |Jv| + 4 |Jh|
 *     1       one horizontal                  4 |Jv|
 *     2       one vertical                    4 |Jh|
 *     3       both of the weaker direction    4 ||Jv| - |Jh||
 *
 * An edge ring sees its one neighbouring ring twice, at half the coupling. */
IRB_RULE void ising_classify(const irb_acceptance *table, irb_bits spins, irb_neighbours around,
                             irb_bits uphill[IRB_UPHILL_CLASSES]) {
    irb_bits inner_holds = spins ^ around.inner ^ table->likes_v;
    irb_bits near_holds = spins ^ around.near ^ table->likes_h;
    irb_bits one_v = around.inner ^ around.outer, one_h = around.near ^ around.far;
    irb_bits none_v = inner_holds & ~one_v, none_h = near_holds & ~one_h;
    uphill[0] = none_v & none_h;
    uphill[1] = none_v & one_h;
    uphill[2] = none_h & one_v;
    uphill[3] = table->vertical_is_stronger ? none_v & ~(near_holds | one_h)
                                            : none_h & ~(inner_holds | one_v);
}

#ifdef __OPENCL_C_VERSION__
/* The sites of any set of classes. A GPU cannot index its registers, but has them to spare for the
 * masks, which stay the same from sweep to sweep. */
typedef struct irb_unions {
    irb_bits of[IRB_UPHILL_CLASSES];
} irb_unions;

IRB_RULE void unions_make(irb_unions *unions, const irb_bits uphill[IRB_UPHILL_CLASSES]) {
#pragma unroll
    for (int c = 0; c < IRB_UPHILL_CLASSES; c++) unions->of[c] = uphill[c];
}

IRB_RULE irb_bits unions_get(const irb_unions *unions, unsigned set) {
    irb_bits sites = 0;
#pragma unroll
    for (int c = 0; c < IRB_UPHILL_CLASSES; c++) sites |= unions->of[c] & -(set >> c & 1);
    return sites;
}
#define IRB_UNROLL _Pragma("unroll")
#else
/* The sites of any set of classes. On a CPU it is cheapest to work out all sixteen. */
typedef struct irb_unions {
    irb_bits of[1 << IRB_UPHILL_CLASSES];
} irb_unions;

#define IRB_UNROLL _Pragma("GCC unroll 16")

IRB_RULE void unions_make(irb_unions *unions, const irb_bits uphill[IRB_UPHILL_CLASSES]) {
    unions->of[0] = (irb_bits){0};
    IRB_UNROLL
    for (int set = 1; set < 1 << IRB_UPHILL_CLASSES; set++)
        unions->of[set] = unions->of[set & (set - 1)] | uphill[__builtin_ctz(set)];
}

IRB_RULE irb_bits unions_get(const irb_unions *unions, unsigned set) {
    return unions->of[set];
}
#endif

/* The steps of an update's draws, which are the same for every word of a phase. */
typedef struct irb_steps {
    irb_bits of[IRB_DRAWS];
} irb_steps;

IRB_RULE void steps_make(irb_steps *steps, unsigned first) {
    IRB_UNROLL
    for (int i = 0; i < IRB_DRAWS; i++) steps->of[i] = (irb_bits){0} + (first + i);
}

/* Decides the sites that passed every level, each by a number of its own. A word seldom has two,
 * and they take successive values of a linear congruence, so the stream always moves by one. */
IRB_RULE irb_bits ising_settle(const irb_acceptance *table,
                               const irb_bits uphill[IRB_UPHILL_CLASSES], irb_bits undecided,
                               irb_bits number) {
    irb_bits flips = {0};
    for (;; number = number * 0x915f77f5u + 1) {
        irb_bits accepted = {0}, others = undecided & (undecided - 1);
        IRB_UNROLL
        for (int c = 0; c < IRB_UPHILL_CLASSES; c++)
            accepted |= uphill[c] & bits_below(number, table->rest[c]);
        flips |= accepted & (undecided ^ others);
        if (__builtin_expect(!bits_any(others), 1)) return flips;
        undecided = others;
    }
}

/* The free sites that flip: each with probability 7/8 min(1, exp(-rise)).
 *
 * Without the 7/8, a sweep in fixed order would flip every site of no rise for certain, and a
 * lattice with one ring or no coupling would cycle instead of mixing. A common factor keeps the
 * balance, so the distribution is the same.
 *
 * A site goes from level to level while its random bits are 1. It stops at level k with probability
 * 2^-(k + 1), and flips if bit k of its threshold is set, which sums to the threshold. */
IRB_RULE irb_bits ising_flips(const irb_acceptance *table, irb_bits spins, irb_bits free_sites,
                              irb_neighbours around, irb_stream *stream, const irb_steps *steps) {
    irb_bits uphill[IRB_UPHILL_CLASSES];
    irb_unions unions;
    ising_classify(table, spins, around, uphill);
    unions_make(&unions, uphill);
    irb_bits any_uphill = unions_get(&unions, (1 << IRB_UPHILL_CLASSES) - 1);

    irb_bits going = free_sites, flips = free_sites & ~any_uphill;
    IRB_UNROLL
    for (int level = 0; level < IRB_LEVELS; level++) {
        flips ^= going & unions_get(&unions, table->changes[level]);
        going &= stream_next(stream, steps->of[level]);
        if (level + 1 == IRB_REST_LEVELS) {
            irb_bits resting = going & ~any_uphill;
            flips ^= resting;
            going ^= resting;
        }
    }
    return (flips & ~going) |
           ising_settle(table, uphill, going, stream_next(stream, steps->of[IRB_LEVELS]));
}

/* Adds `weight` votes for each set bit. Digit d of the counts is counts[d * stride]. */
IRB_RULE void ising_vote(IRB_GLOBAL irb_bits *counts, size_t stride, int digits, irb_bits spins,
                         unsigned weight) {
    irb_bits carry = {0};
    for (int d = 0; d < digits; d++, counts += stride) {
        irb_bits digit = *counts, sum = digit ^ carry;
        carry &= digit;
        if (weight >> d & 1) carry |= sum & spins, sum ^= spins;
        *counts = sum;
    }
}

#endif
