/* Comparisons, for instruction sets whose truths are whole lanes. */
#ifndef IRB_CPU_VECTOR_COMPARE_H
#define IRB_CPU_VECTOR_COMPARE_H

#include "backends/cpu/vector/types.h"

typedef irb_lanes irb_truth;

INLINE irb_truth lanes_less(irb_lanes a, irb_lanes b) {
    return a < b;
}

INLINE irb_truth lanes_equal(irb_lanes a, irb_lanes b) {
    return a == b;
}

#endif
