/* Bit-sliced counters: VECTOR_BITS two's-complement numbers side by side, a vector for each binary
 * place. They are fed signed digits (-1, 0 or 1), so gains and losses need no correction. */
#ifndef IRB_CPU_MATCH_COUNTER_H
#define IRB_CPU_MATCH_COUNTER_H

#include "backends/cpu/match/transpose.h"

/* A digit as gain - loss. */
typedef struct {
    irb_bits gain, loss;
} difference;

/* The adders work in whichever form suits the instruction set, and call that `digit`. A carry-save
 * step adds two digits to one binary place, and what carries to the next is again a digit:
 *
 *   digits_add(place, x, y)                    adds x + y
 *   slices_add(place, a, b, c, d, alternate)   adds a - b + c - d, or else a + b + c + d - 2
 *
 * A step can also be taken in two halves. Between them, a set bit of the place is worth -1:
 *
 *   add_first_half(place, x)     returns the carry's gain:    place + x = 2 gain - new place
 *   add_second_half(place, y)    returns the carry's loss:   -place + y = new place - 2 loss */
#ifdef bits_ternary

typedef difference digit;

INLINE digit digit_of(irb_bits gain, irb_bits loss) {
    return (digit){gain, loss};
}

enum { PARITY = TERNARY_A ^ TERNARY_B ^ TERNARY_C };

/* Each half is a full adder. Its carry is derived from the new place, which spares a copy. */
INLINE irb_bits add_first_half(irb_bits *place, digit x) {
    bits_ternary(*place, x.gain, x.loss, PARITY);
    bits_ternary(x.gain, *place, x.loss, PICK(TERNARY_A ^ TERNARY_C, TERNARY_A, TERNARY_B));
    return x.gain;
}

INLINE irb_bits add_second_half(irb_bits *place, digit y) {
    return add_first_half(place, (digit){y.loss, y.gain});
}

INLINE digit digits_add(irb_bits *place, digit x, digit y) {
    IN_REGISTERS(x.loss, y.gain); /* each is used twice, and would be loaded twice */
    irb_bits gain = add_first_half(place, x);
    return (digit){gain, add_second_half(place, y)};
}

/* Half a step, for the digit of slices a and b. It takes three operations to add_first_half's two,
 * but only one has three inputs, and b is read straight from memory, which Zen 5 runs faster. The
 * carry replaces a. It is `if_odd` where a and b differ and `if_even` elsewhere, and those are
 * written in terms of SLICE_A and NEW_PLACE. */
enum { SLICE_A = TERNARY_A, NEW_PLACE = TERNARY_B };
#define ADD_SLICES(place, a, b, if_odd, if_even)                          \
    do {                                                                  \
        irb_bits odd = (a) ^ (b);                                         \
        COMPUTE_ALONE(odd);                                               \
        *(place) ^= odd;                                                  \
        bits_ternary(a, *(place), odd, PICK(TERNARY_C, if_odd, if_even)); \
    } while (0)

INLINE digit slices_add(irb_bits *place, irb_bits a, irb_bits b, irb_bits c, irb_bits d,
                        bool alternate) {
    IN_REGISTERS(a, c);
    if (alternate) {
        ADD_SLICES(place, a, b, SLICE_A, NEW_PLACE);
        ADD_SLICES(place, c, d, ~SLICE_A, NEW_PLACE);
    } else {
        ADD_SLICES(place, a, b, ~NEW_PLACE, SLICE_A);
        ADD_SLICES(place, c, d, NEW_PLACE, ~SLICE_A);
    }
    return (digit){a, c};
}

#else

/* With two-input logic a step takes eight operations in this form, and ten in the other. */
typedef struct {
    irb_bits nonzero, positive; /* `positive` means nothing where the digit is zero */
} digit;

INLINE digit digit_of(irb_bits gain, irb_bits loss) {
    return (digit){gain ^ loss, gain};
}

INLINE irb_bits add_first_half(irb_bits *place, digit x) {
    irb_bits overflows = x.nonzero & ~(x.positive ^ *place);
    *place ^= x.nonzero;
    return *place ^ overflows;
}

INLINE irb_bits add_second_half(irb_bits *place, digit y) {
    irb_bits loss = *place ^ (y.nonzero & ~(y.positive ^ *place));
    *place ^= y.nonzero;
    return loss;
}

INLINE digit digits_add(irb_bits *place, digit x, digit y) {
    irb_bits between = *place ^ x.nonzero, y_differs = y.positive ^ between;
    irb_bits x_overflows = x.nonzero & ~(x.positive ^ *place);
    irb_bits y_overflows = y.nonzero & ~y_differs;
    digit carry = {x_overflows ^ y_overflows, x_overflows ^ between};
    *place = between ^ y.nonzero;
    /* A compiler would otherwise reorder a whole tree of these until it overflows the registers. */
    COMPUTE_NOW(*place, carry.nonzero, carry.positive);
    return carry;
}

INLINE digit slices_add(irb_bits *place, irb_bits a, irb_bits b, irb_bits c, irb_bits d,
                        bool alternate) {
    return digits_add(place, digit_of(a, alternate ? b : ~b), digit_of(c, alternate ? d : ~d));
}

#endif

/* `count` counters of `depth` places, as [depth][count]. */
typedef struct {
    irb_bits *places;
    size_t count;
    int depth;
} counter_bank;

static void bank_clear(counter_bank bank) {
    memset(bank.places, 0, bank.depth * bank.count * sizeof *bank.places);
}

INLINE void bank_prefetch(counter_bank bank) {
    for (size_t i = 0; i < bank.depth * bank.count; i++) __builtin_prefetch(bank.places + i, 0, 2);
}

/* Adds a counter of one bank to a counter of another, or subtracts it. */
INLINE void counter_merge(counter_bank to, int to_counter, counter_bank from, int from_counter,
                          bool subtract) {
    irb_bits carry = subtract ? ~(irb_bits){0} : (irb_bits){0}, *place = to.places + to_counter;
    const irb_bits *source = from.places + from_counter;
    for (int i = 0; i < to.depth; i++, place += to.count) {
        irb_bits addend = subtract ? ~*source : *source, odd = *place ^ addend;
        *place = odd ^ carry;
        carry = (odd & carry) | (~odd & addend);
        if (i + 1 < from.depth) source += from.count; /* the sign is repeated */
    }
}

/* Adds from[i] - from[i + 1] to each counter to[i]. */
OUT_OF_LINE void bank_add_falls(counter_bank to, counter_bank from) {
    for (size_t counter = 0; counter < to.count; counter++) {
        irb_bits *place = to.places + counter;
        const irb_bits *source = from.places + counter;
        digit carry = {0};
        for (int i = 0; i < to.depth; i++, place += to.count) {
            irb_bits sum = *place;
            carry = digits_add(&sum, digit_of(source[0], source[1]), carry);
            *place = sum;
            if (i + 1 < from.depth) source += from.count; /* the sign is repeated */
        }
    }
}

/* A counter of `depth` places is read as numbers of this many bits. */
static int counter_width(int depth) {
    return depth <= 8 ? 8 : depth <= 16 ? 16 : 32;
}

/* `width` is a constant. */
INLINE void bank_transpose_as(int width, counter_bank bank, irb_bits *numbers) {
    for (size_t counter = 0; counter < bank.count; counter++, numbers += width) {
        const irb_bits *place = bank.places + counter;
        irb_bits rows[32];
        UNROLL
        for (int i = 0; i < width; i++) {
            rows[i] = *place;
            if (i + 1 < bank.depth) place += bank.count; /* the sign is repeated */
        }
        transpose_bits(rows, width);
        UNROLL
        for (int i = 0; i < width; i++) numbers[i] = rows[i];
    }
}

/* A bank's counters as plain numbers, packed `width` bits apart: [count][width]. */
typedef struct {
    const irb_bits *numbers;
    int width;
} counter_numbers;

/* Transposes a bank into *room, and moves that past it. */
OUT_OF_LINE counter_numbers bank_transpose(counter_bank bank, irb_bits **room) {
    counter_numbers read = {*room, counter_width(bank.depth)};
    switch (read.width) {
    case 8: bank_transpose_as(8, bank, *room); break;
    case 16: bank_transpose_as(16, bank, *room); break;
    default: bank_transpose_as(32, bank, *room);
    }
    *room += bank.count * read.width;
    return read;
}

/* Where a transposed counter has one squad's numbers, which were at bit `bit` of every lane. The
 * next squads, up to a multiple of eight, are at the same bits of the next rows. */
typedef struct {
    int row;
    int above, beside; /* how many bits of a lane are above the number, and how many not in it */
} counter_field;

INLINE counter_field counter_field_at(int width, int bit) {
    return (counter_field){bit & (width - 1), 32 - width - (bit & -width), 32 - width};
}

INLINE irb_lanes counter_lanes(const irb_bits *numbers, counter_field field) {
    return (irb_lanes)(numbers[field.row] << field.above) >> field.beside;
}

#endif
