/* The arithmetic that the rules are written in, for one pair at a time. Valid as C11 and as
 * OpenCL C 1.2. The CPU back end brings its own version, with a pair in each lane of a vector.
 *
 * Beside these functions, rules use + - * & | >> on lanes, and & | ~ on truths. */
#ifndef IRB_RULES_LANES_H
#define IRB_RULES_LANES_H

#include "rules/types.h"

typedef int irb_lanes; /* 32 bits, signed */
typedef int irb_truth; /* all ones or all zeros */

IRB_RULE irb_lanes lanes_all(int value) {
    return value;
}

IRB_RULE irb_truth lanes_less(irb_lanes a, irb_lanes b) {
    return -(a < b);
}

IRB_RULE irb_truth lanes_equal(irb_lanes a, irb_lanes b) {
    return -(a == b);
}

IRB_RULE irb_lanes lanes_pick(irb_truth condition, irb_lanes yes, irb_lanes no) {
    return condition ? yes : no;
}

IRB_RULE irb_lanes lanes_min(irb_lanes a, irb_lanes b) {
    return a < b ? a : b;
}

IRB_RULE irb_lanes lanes_max(irb_lanes a, irb_lanes b) {
    return a > b ? a : b;
}

IRB_RULE irb_lanes lanes_abs(irb_lanes a) {
    return a < 0 ? -a : a;
}

IRB_RULE irb_lanes lanes_lookup(const IRB_GLOBAL int *table, irb_lanes index) {
    return table[index];
}

/* floor(a b / 2^shift), which must fit 32 bits; shift is at most 32. */
IRB_RULE irb_lanes lanes_scale(irb_lanes a, irb_lanes b, int shift) {
    return (irb_lanes)((irb_wide)a * b >> shift);
}

/* ceil(IRB_ONE part / whole), for 0 <= part <= whole and 1 <= whole <= 2^20. */
IRB_RULE irb_lanes lanes_fraction(irb_lanes part, irb_lanes whole) {
    return (irb_lanes)(((irb_wide)part * IRB_ONE + whole - 1) / whole);
}

/* Whether a / a_whole < b / b_whole. `narrow` promises that all four are below 2^15. */
IRB_RULE irb_truth lanes_fraction_less(irb_lanes a, irb_lanes a_whole, irb_lanes b,
                                       irb_lanes b_whole, int narrow) {
    return -(narrow ? a * b_whole < b * a_whole : (irb_wide)a * b_whole < (irb_wide)b * a_whole);
}

#endif
