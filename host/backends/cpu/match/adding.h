/* The run method's hot loop: adding the slices that a list of terms names to bit-sliced counters.
 *
 * Two slices make a signed digit: a - b or, where both are to be added, a + b - 1. A bunch's eight
 * digits go through a tree of adders into the lowest three places of a counter, and leave one
 * carry. Eight such carries go through a like tree into the next three places, so ever higher
 * places are touched ever more seldom:
 *
 *   places 0 to 2     once a bunch, in registers
 *   places 3 to 5     once a chunk, which is eight bunches
 *   places 6 and up   once in eight chunks
 *
 * Several counters, the `ways`, are fed in turn, so that they share each term's address. */
#ifndef IRB_CPU_MATCH_ADDING_H
#define IRB_CPU_MATCH_ADDING_H

#include "backends/cpu/match/counter.h"
#include "backends/cpu/match/terms.h"

enum {
    TREE_PLACES = 3,
    TREE_DIGITS = BUNCH_DIGITS,
    CHUNK_BUNCHES = TREE_DIGITS,
    LEAST_DEPTH = 2 * TREE_PLACES,
};

/* Each way keeps three places in registers. Adders made of three-input instructions need few
 * registers of their own, so more ways fit. */
#ifdef bits_ternary
enum { MOST_WAYS = 8 };
#else
enum { MOST_WAYS = 2 };
#endif

_Static_assert(BUNCH_DIGITS == 1 << TREE_PLACES, "a bunch is a full binary tree");

/* In all that follows, `alternate`, `ways` and `half` are constants. */

/* HIDE keeps the compiler from working out the slice's address once for all the ways. Zen 5 is
 * faster when each instruction that reads a slice adds the term itself. */
INLINE irb_bits slice_at(const irb_bits *slices, size_t *term, int way) {
    HIDE(*term);
    return ((const irb_bits *)((const char *)slices + *term * TERM_UNIT))[way];
}

/* A tree's first level: adds four slices to one place of a way. */
INLINE digit add_four(bool alternate, int way, const irb_bits *slices, size_t *terms,
                      irb_bits *place) {
    return slices_add(place, slice_at(slices, &terms[0], way), slice_at(slices, &terms[1], way),
                      slice_at(slices, &terms[2], way), slice_at(slices, &terms[3], way),
                      alternate);
}

/* The other two levels, for one half of a tree. Half 0 gives the carry's gain, and 1 its loss. */
INLINE void finish_half(int half, digit first, digit second, irb_bits *places, difference *carry) {
    digit both = digits_add(&places[1], first, second);
    if (half == 0)
        carry->gain = add_first_half(&places[2], both);
    else
        carry->loss = add_second_half(&places[2], both);
}

/* Adds half a bunch to every way. A whole one has more terms than x86 has registers. */
INLINE void add_half_bunch(bool alternate, int ways, int half, const uint16_t *bunch,
                           const irb_bits *slices, irb_bits (*places)[TREE_PLACES],
                           difference *carries) {
    size_t terms[BUNCH_TERMS / 2];
    UNROLL
    for (int i = 0; i < BUNCH_TERMS / 2; i++) terms[i] = bunch[half * BUNCH_TERMS / 2 + i];
    UNROLL
    for (int way = 0; way < ways; way++) {
        digit first = add_four(alternate, way, slices, terms, &places[way][0]);
        digit second = add_four(alternate, way, slices, terms + 4, &places[way][0]);
        finish_half(half, first, second, places[way], &carries[way]);
    }
}

INLINE void copy_places(irb_bits *to, size_t to_stride, const irb_bits *from, size_t from_stride) {
    UNROLL
    for (int i = 0; i < TREE_PLACES; i++) to[i * to_stride] = from[i * from_stride];
}

/* Adds four or eight carries, `stride` apart, to three places of a counter. Returns their carry. */
INLINE difference add_carries(const difference *carries, size_t stride, int count, irb_bits *place,
                              size_t place_stride) {
    irb_bits places[TREE_PLACES];
    difference carry;
    copy_places(places, 1, place, place_stride);
    UNROLL
    for (int half = 0; half < 2; half++) {
        digit pairs[2] = {0};
        if (half == 0 || count > TREE_DIGITS / 2) {
            UNROLL
            for (int i = 0; i < 2; i++, carries += 2 * stride) {
                difference x = carries[0], y = carries[stride];
                pairs[i] =
                    digits_add(&places[0], digit_of(x.gain, x.loss), digit_of(y.gain, y.loss));
            }
        }
        finish_half(half, pairs[0], pairs[1], places, &carry);
    }
    copy_places(place, place_stride, places, 1);
    return carry;
}

/* Puts rows of zeros after `count` rows of carries, to make four rows or eight. */
INLINE void pad_carries(difference *carries, int count, size_t width) {
    for (size_t i = count * width; i < irb_round_up(count, TREE_DIGITS / 2) * width; i++) {
        HIDE(i); /* a call of memset would spill the vector registers */
        carries[i] = (difference){0};
    }
}

/* Adds a carry to a counter, from place `first` up. */
INLINE void ripple(difference carry, counter_bank bank, size_t counter, int first) {
    irb_bits rippling = carry.gain ^ carry.loss,
             *place = bank.places + first * bank.count + counter;
#pragma GCC unroll 1
    for (int i = first; i < bank.depth; i++, place += bank.count) {
        *place ^= rippling;
        rippling &= *place ^ carry.gain;
    }
}

/* Adds up to eight bunches to the lowest six places of `ways` counters. */
INLINE void add_chunk(bool alternate, int ways, term_list chunk, bool backwards,
                      const irb_bits *slices, irb_bits *place, size_t stride,
                      difference *chunk_carries) {
    irb_bits places[MOST_WAYS][TREE_PLACES];
    difference carries[TREE_DIGITS * MOST_WAYS], *carry = carries;
    const uint16_t *bunch = chunk.terms + (backwards ? chunk.bunches - 1 : 0) * BUNCH_TERMS;
    const ptrdiff_t onward = backwards ? -BUNCH_TERMS : BUNCH_TERMS;
    UNROLL
    for (int way = 0; way < ways; way++) copy_places(places[way], 1, place + way, stride);
#pragma GCC unroll 1
    do {
        add_half_bunch(alternate, ways, 0, bunch, slices, places, carry);
        add_half_bunch(alternate, ways, 1, bunch, slices, places, carry);
        carry += ways, bunch += onward;
    } while (carry < carries + chunk.bunches * ways);
    HIDE(place); /* so that its addresses do not hold registers through the loop */
    UNROLL
    for (int way = 0; way < ways; way++) copy_places(place + way, stride, places[way], 1);

    pad_carries(carries, chunk.bunches, ways);
#pragma GCC unroll 1
    for (int way = 0; way < ways; way++) {
        chunk_carries[way] = add_carries(carries + way, ways, chunk.bunches,
                                         place + TREE_PLACES * stride + way, stride);
    }
}

/* Adds the carries of up to eight chunks, [chunks][bank.count], from the seventh place up. */
OUT_OF_LINE void add_chunk_carries(difference *carries, int chunks, counter_bank bank) {
    enum { FIRST = 2 * TREE_PLACES };
    if (chunks <= 2) {
        for (int chunk = 0; chunk < chunks; chunk++)
            for (size_t i = 0; i < bank.count; i++) ripple(*carries++, bank, i, FIRST);
        return;
    }
    /* A bank that is deep enough for more than two chunks has the nine places that this needs. */
    pad_carries(carries, chunks, bank.count);
    for (size_t i = 0; i < bank.count; i++) {
        irb_bits *place = bank.places + FIRST * bank.count + i;
        difference carry = add_carries(carries + i, bank.count, chunks, place, bank.count);
        ripple(carry, bank, i, FIRST + TREE_PLACES);
    }
}

/* What the lists are added from, and scratch for TREE_DIGITS carries of every counter of a bank. */
typedef struct {
    const irb_bits *slices;
    difference *carries;
} adder;

/* Adds a list to every counter of a bank, whose count is a multiple of `least_ways`. Counter i
 * reads i positions further on. A chunk is taken through them all while its slices are in the
 * first-level cache. Every other pass runs backwards, to start with the slices just used. */
INLINE void add_list(bool alternate, int most_ways, int least_ways, adder with, term_list list,
                     counter_bank bank) {
    for (int bunch = 0, chunks = 0; bunch < list.bunches; bunch += CHUNK_BUNCHES) {
        term_list chunk = {list.terms + bunch * BUNCH_TERMS,
                           IRB_MIN(list.bunches - bunch, CHUNK_BUNCHES)};
        difference *carries = with.carries + chunks++ * bank.count;
        size_t way = 0;
        UNROLL
        for (int ways = most_ways; ways >= least_ways; ways -= 2)
#pragma GCC unroll 1
            for (; way + ways <= bank.count; way += ways)
                add_chunk(alternate, ways, chunk, way / most_ways % 2, with.slices + way,
                          bank.places + way, bank.count, carries + way);
        if (chunks == TREE_DIGITS || bunch + CHUNK_BUNCHES >= list.bunches) {
            add_chunk_carries(with.carries, chunks, bank);
            chunks = 0;
        }
    }
}

/* Adds the gained slices and subtracts the lost ones, for an even number of steps. */
OUT_OF_LINE void add_edges(adder with, term_list list, counter_bank bank) {
    add_list(true, MOST_WAYS, 2, with, list, bank);
}

/* Adds all the slices, for an even number of shifts. Each sum is too low by 1 for every digit. */
OUT_OF_LINE void add_gaps(adder with, term_list list, counter_bank bank) {
    add_list(false, MOST_WAYS, 2, with, list, bank);
}

/* The same for one shift. */
OUT_OF_LINE void add_pattern(adder with, term_list list, counter_bank bank) {
    add_list(false, 1, 1, with, list, (counter_bank){bank.places, 1, bank.depth});
}

#endif
