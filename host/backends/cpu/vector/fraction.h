/* Exact fractions without vector division or 64-bit products. Floats only propose an answer; the
 * remainder, which is small enough to survive 32-bit wrap-around, settles it. */
#ifndef IRB_CPU_VECTOR_FRACTION_H
#define IRB_CPU_VECTOR_FRACTION_H

INLINE irb_floats to_floats(irb_lanes a) {
    return __builtin_convertvector(a, irb_floats);
}

/* a b - c d, modulo 2^32. */
INLINE irb_lanes wrapped_difference(irb_lanes a, irb_lanes b, irb_lanes c, irb_lanes d) {
    return (irb_lanes)((irb_bits)a * (irb_bits)b - (irb_bits)c * (irb_bits)d);
}

INLINE irb_lanes lanes_fraction(irb_lanes part, irb_lanes whole) {
    /* Two roundings move the quotient by less than 1, and never past the next whole number, so the
     * estimate is short of the ceiling by 0, 1 or 2. */
    irb_lanes estimate =
        __builtin_convertvector(to_floats(part) / to_floats(whole) * (float)IRB_ONE, irb_lanes);
    irb_lanes remainder = wrapped_difference(part, lanes_all(IRB_ONE), estimate, whole);
    return estimate - (remainder > 0) - (remainder > whole); /* true is -1 */
}

INLINE irb_truth lanes_fraction_less(irb_lanes a, irb_lanes a_whole, irb_lanes b, irb_lanes b_whole,
                                     int narrow) {
    if (narrow) return lanes_less(lanes_product(a, b_whole), lanes_product(b, a_whole));

    /* Products reach 2^40, so in floats their difference is off by up to 2^17. */
    irb_floats rough = to_floats(a) * to_floats(b_whole) - to_floats(b) * to_floats(a_whole);
    irb_lanes coarse = __builtin_convertvector(rough * 0x1p-24f, irb_lanes);
    irb_lanes exact = wrapped_difference(a, b_whole, b, a_whole);
    return lanes_less(lanes_pick(lanes_equal(coarse, lanes_all(0)), exact, coarse), lanes_all(0));
}

#endif
