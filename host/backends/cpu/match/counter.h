/* Bit-sliced counters: VECTOR_BITS two's-complement numbers side by side, a vector for each binary
 * place. They are fed signed digits (-1, 0 or 1), so gains and losses need no correction. */
#ifndef IRB_CPU_MATCH_COUNTER_H
#define IRB_CPU_MATCH_COUNTER_H

/* digit_of(gain, loss) is gain - loss.
 *
 * digits_add(place, x, y) is a carry-save step: it adds x + y to one binary place and returns what
 * carries to the next, which is again a digit.
 *
 * settle(place, carry) makes the compiler finish such a step before it starts the next. It would
 * otherwise reorder a whole tree of them until their values no longer fit the registers. */
#ifdef bits_ternary

typedef struct {
    irb_bits gain, loss;
} digit;

INLINE digit digit_of(irb_bits gain, irb_bits loss) {
    return (digit){gain, loss};
}

/* Two full adders. The first leaves the place negated, so the second takes its digit reversed and
 * yields a borrow. Each carry is derived from the new sum, which spares a copy of the old. */
INLINE digit digits_add(irb_bits *place, digit x, digit y) {
    enum {
        PARITY = TERNARY_A ^ TERNARY_B ^ TERNARY_C,
        CARRY = ((TERNARY_A ^ TERNARY_C) & TERNARY_A) | (~(TERNARY_A ^ TERNARY_C) & TERNARY_B),
    };
    digit carry;
    *place = bits_ternary(*place, x.gain, x.loss, PARITY);
    carry.gain = bits_ternary(x.gain, *place, x.loss, CARRY);
    *place = bits_ternary(*place, y.loss, y.gain, PARITY);
    carry.loss = bits_ternary(y.loss, *place, y.gain, CARRY);
    return carry;
}

INLINE void settle(irb_bits *place, digit *carry) {
    COMPUTE_NOW(*place, carry->gain, carry->loss);
}

#else

/* With two-input logic this form takes eight operations, where two full adders take ten. */
typedef struct {
    irb_bits nonzero, positive; /* `positive` means nothing where the digit is zero */
} digit;

INLINE digit digit_of(irb_bits gain, irb_bits loss) {
    return (digit){gain ^ loss, gain};
}

INLINE digit digits_add(irb_bits *place, digit x, digit y) {
    irb_bits between = *place ^ x.nonzero;
    irb_bits x_overflows = x.nonzero & (x.positive ^ between);
    irb_bits y_overflows = y.nonzero & ~(y.positive ^ between);
    *place = between ^ y.nonzero;
    return (digit){x_overflows ^ y_overflows, x_overflows ^ between};
}

INLINE void settle(irb_bits *place, digit *carry) {
    COMPUTE_NOW(*place, carry->nonzero, carry->positive);
}

#endif

/* Adds `count` digits, `stride` apart, to the places from `first` up. It overwrites the digits. */
INLINE void counter_add(irb_bits *places, int first, int depth, digit *digits, int count,
                        size_t stride) {
    const digit zero = {0};
    int place = first;
    for (; count > 1 && place < depth; place++, count = (count + 1) / 2) {
        irb_bits sum = places[place];
        for (int i = 0; i < count / 2; i++)
            digits[i * stride] =
                digits_add(&sum, digits[2 * i * stride], digits[(2 * i + 1) * stride]);
        if (count % 2)
            digits[count / 2 * stride] = digits_add(&sum, digits[(count - 1) * stride], zero);
        places[place] = sum;
    }
    for (digit carry = digits[0]; place < depth; place++)
        carry = digits_add(&places[place], carry, zero);
}

/* Transposes every `size` x `size` square of bits: bit j of rows[i] trades with bit i of rows[j],
 * and so on along the vectors. `size` is a constant 8, 16 or 32. */
INLINE void transpose_bits(irb_bits *rows, int size) {
#pragma GCC unroll 5
    for (int round = 0; round < 5; round++) {
        int half = 1 << round;
        uint32_t low = UINT32_MAX / ((1u << half) + 1); /* 0x55555555, 0x33333333, ... */
#pragma GCC unroll 32
        for (int i = 0; i < size; i++) {
            if (half >= size || i & half) continue;
            irb_bits change = (rows[i] >> half ^ rows[i + half]) & low;
            rows[i] ^= change << half;
            rows[i + half] ^= change;
        }
    }
}

/* sums[j * stride] = bases[j * stride] + the numbers at bit j of every lane, for j up to 32. */
INLINE void counter_read_as(int width, const irb_bits *places, int depth, const irb_lanes *bases,
                            irb_lanes *sums, size_t stride) {
    irb_bits rows[32];
#pragma GCC unroll 32
    for (int i = 0; i < width; i++) rows[i] = places[i < depth ? i : depth - 1];
    transpose_bits(rows, width);
#pragma GCC unroll 32
    for (int j = 0; j < 32; j++) {
        irb_lanes on_top = (irb_lanes)(rows[j % width] << (32 - width - j / width * width));
        sums[j * stride] = bases[j * stride] + (on_top >> (32 - width));
    }
}

static void counter_read(const irb_bits *places, int depth, const irb_lanes *bases, irb_lanes *sums,
                         size_t stride) {
    if (depth <= 8)
        counter_read_as(8, places, depth, bases, sums, stride);
    else if (depth <= 16)
        counter_read_as(16, places, depth, bases, sums, stride);
    else
        counter_read_as(32, places, depth, bases, sums, stride);
}

#endif
