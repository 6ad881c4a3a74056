/* The run method's hot loop: adding the slices that a list of terms names to bit-sliced counters.
 *
 * Eight digits go through a tree of adders, which settles three places of a counter and leaves one
 * carry. The lowest three places stay in registers for a chunk of eight such groups. The chunk's
 * carries then go through the same tree into the next three places, and its carry ripples on.
 * Several counters, the `ways`, are fed in turn, so that they share each term's address. */
#ifndef IRB_CPU_MATCH_ADDING_H
#define IRB_CPU_MATCH_ADDING_H

#include "backends/cpu/match/counter.h"
#include "backends/cpu/match/terms.h"

enum {
    TREE_PLACES = 3,
    CHUNK_GROUPS = GROUP_DIGITS,
    LEAST_DEPTH = 2 * TREE_PLACES,
};

/* Ternary adders need few registers beside each way's three places. */
#ifdef bits_ternary
enum { MOST_WAYS = 8 };
#else
enum { MOST_WAYS = VECTOR_REGISTERS / 8 };
#endif

_Static_assert(GROUP_DIGITS == 1 << TREE_PLACES, "a group is a full binary tree");

/* What a list's terms add up to; b is the signed value of terms.h. Way i reads i positions further
 * on, except in SUM_PLANES, where it reads i planes further on. */
typedef enum {
    SUM_SIGNED,       /* b + b + ... */
    SUM_SLICES,       /* slice + slice + ..., less 1 for every two */
    SUM_PLANES,       /* as SUM_SLICES */
    ALTERNATE_SIGNED, /* b - b + ... */
    ALTERNATE_SLICES, /* slice - slice + ... */
} term_sum;

/* In all that follows, `sum`, `ways` and `half` are constants. */
INLINE int terms_a_digit(term_sum sum) {
    return sum == SUM_SIGNED || sum == ALTERNATE_SIGNED ? 1 : 2;
}

INLINE signed_bit signed_at(const irb_bits *valid) {
    return (signed_bit){valid[0], valid[IRB_PLANE_ONE * IRB_BAND_POSITIONS]};
}

/* A tree's first level: adds two digits to one place of a way. */
INLINE digit add_two(term_sum sum, int way, const irb_bits *const *slices, irb_bits *place) {
    int offset = sum == SUM_PLANES ? way * IRB_BAND_POSITIONS : way;
    if (terms_a_digit(sum) == 1)
        return signed_add(place, signed_at(slices[0] + offset), signed_at(slices[1] + offset),
                          sum == ALTERNATE_SIGNED);
    irb_bits a = slices[0][offset], b = slices[1][offset];
    irb_bits c = slices[2][offset], d = slices[3][offset];
    return sum == ALTERNATE_SLICES ? digits_add(place, digit_of(a, b), digit_of(c, d))
                                   : slices_add(place, a, b, c, d);
}

/* The other two levels, for one half of a tree. Each half gives one half of the carry. */
INLINE void finish_half(int half, digit first, digit second, irb_bits *places, difference *carry) {
    digit both = digits_add(&places[1], first, second);
    if (half == 0)
        carry->gain = add_first_half(&places[2], both);
    else
        carry->loss = add_second_half(&places[2], both);
}

/* Adds half a group to every way. A whole one has more addresses than x86 has registers. */
INLINE void add_half_group(term_sum sum, int ways, int half, const uint16_t *terms,
                           const irb_bits *planes, irb_bits (*places)[TREE_PLACES],
                           difference *carries) {
    const int count = GROUP_DIGITS / 2 * terms_a_digit(sum);
    const irb_bits *slices[GROUP_DIGITS];
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        size_t offset = (size_t)terms[half * count + i] * TERM_UNIT;
        /* Each address is made once, by a shift and an addition. Zen 5 loses far more to the scaled
         * `lea` that a compiler would choose. */
        if (ways > 1) HIDE(offset);
        slices[i] = (const irb_bits *)((const char *)planes + offset);
        if (ways > 1) HIDE(slices[i]);
    }
#pragma GCC unroll 8
    for (int way = 0; way < ways; way++) {
        digit first = add_two(sum, way, slices, &places[way][0]);
        digit second = add_two(sum, way, slices + count / 2, &places[way][0]);
        finish_half(half, first, second, places[way], &carries[way]);
    }
}

INLINE void copy_places(irb_bits *to, size_t to_stride, const irb_bits *from, size_t from_stride) {
#pragma GCC unroll 3
    for (int i = 0; i < TREE_PLACES; i++) to[i * to_stride] = from[i * from_stride];
}

/* Adds four or eight carries of one way to its counter, from the fourth place up. */
INLINE void add_carries(difference (*carries)[MOST_WAYS], int count, int way, counter_bank bank) {
    irb_bits places[TREE_PLACES], *place = bank.places + TREE_PLACES * bank.count + way;
    difference carry;
    copy_places(places, 1, place, bank.count);
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        digit pairs[2] = {0};
        if (half == 0 || count == CHUNK_GROUPS) {
#pragma GCC unroll 2
            for (int i = 0; i < 2; i++) {
                difference x = carries[4 * half + 2 * i][way],
                           y = carries[4 * half + 2 * i + 1][way];
                pairs[i] =
                    digits_add(&places[0], digit_of(x.gain, x.loss), digit_of(y.gain, y.loss));
            }
        }
        finish_half(half, pairs[0], pairs[1], places, &carry);
    }
    copy_places(place, bank.count, places, 1);

    irb_bits rippling = carry.gain ^ carry.loss;
    place += TREE_PLACES * bank.count;
#pragma GCC unroll 1
    for (int i = LEAST_DEPTH; i < bank.depth; i++, place += bank.count) {
        *place ^= rippling;
        rippling &= *place ^ carry.gain;
    }
}

/* Adds 1 to CHUNK_GROUPS groups to the first `ways` counters of a bank. */
INLINE void add_chunk(term_sum sum, int ways, const uint16_t *terms, int groups,
                      const irb_bits *planes, counter_bank bank) {
    irb_bits places[MOST_WAYS][TREE_PLACES];
    difference carries[CHUNK_GROUPS][MOST_WAYS];
    int group = 0;
#pragma GCC unroll 8
    for (int way = 0; way < ways; way++) copy_places(places[way], 1, bank.places + way, bank.count);
#pragma GCC unroll 1
    do {
        add_half_group(sum, ways, 0, terms, planes, places, carries[group]);
        add_half_group(sum, ways, 1, terms, planes, places, carries[group]);
        terms += GROUP_DIGITS * terms_a_digit(sum);
    } while (++group < groups);
#pragma GCC unroll 8
    for (int way = 0; way < ways; way++) copy_places(bank.places + way, bank.count, places[way], 1);

#pragma GCC unroll 1
    for (; group % (CHUNK_GROUPS / 2); group++)
        for (int way = 0; way < ways; way++) carries[group][way] = (difference){0};
#pragma GCC unroll 1
    for (int way = 0; way < ways; way++) add_carries(carries, group, way, bank);
}

/* Adds a list to every counter of a bank, whose count is a multiple of `least_ways`. A chunk is
 * taken through them all while its slices are in the first-level cache. */
INLINE void add_list(term_sum sum, int most_ways, int least_ways, const uint16_t *terms, int groups,
                     const irb_bits *planes, counter_bank bank) {
    for (int group = 0; group < groups; group += CHUNK_GROUPS) {
        const uint16_t *chunk = terms + group * GROUP_DIGITS * terms_a_digit(sum);
        size_t way = 0;
#pragma GCC unroll 4
        for (int ways = most_ways; ways >= least_ways; ways -= 2)
#pragma GCC unroll 1
            for (; way + ways <= bank.count; way += ways)
                add_chunk(sum, ways, chunk, IRB_MIN(groups - group, CHUNK_GROUPS), planes + way,
                          (counter_bank){bank.places + way, bank.count, bank.depth});
    }
}

/* These three add to an even number of counters, one for each step or shift. */
OUT_OF_LINE void add_flips(const uint16_t *terms, int groups, const irb_bits *planes,
                           counter_bank bank) {
    add_list(ALTERNATE_SIGNED, MOST_WAYS, 2, terms, groups, planes, bank);
}

OUT_OF_LINE void add_edges(const uint16_t *terms, int groups, const irb_bits *planes,
                           counter_bank bank) {
    add_list(ALTERNATE_SLICES, MOST_WAYS, 2, terms, groups, planes, bank);
}

OUT_OF_LINE void add_gaps(const uint16_t *terms, int groups, const irb_bits *planes,
                          counter_bank bank) {
    add_list(SUM_SLICES, MOST_WAYS, 2, terms, groups, planes, bank);
}

/* Adds b to a single counter. */
OUT_OF_LINE void add_ones(const uint16_t *terms, int groups, const irb_bits *planes,
                          counter_bank bank) {
    add_list(SUM_SIGNED, 1, 1, terms, groups, planes, (counter_bank){bank.places, 1, bank.depth});
}

/* Adds VALID to the first of two counters and ONE to the second, each less half the terms. */
OUT_OF_LINE void add_masked(const uint16_t *terms, int groups, const irb_bits *planes,
                            counter_bank bank) {
    add_list(SUM_PLANES, 2, 2, terms, groups, planes, (counter_bank){bank.places, 2, bank.depth});
}

#endif
