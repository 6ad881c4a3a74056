#ifndef IRB_CPU_VECTOR_NEON_H
#define IRB_CPU_VECTOR_NEON_H

#include <arm_neon.h>

#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 32
#define COMPUTE_NOW(a, b, c) __asm__ volatile("" : "+w"(a), "+w"(b), "+w"(c))
#include "backends/cpu/vector/compare.h"

INLINE irb_lanes lanes_pick(irb_truth condition, irb_lanes yes, irb_lanes no) {
    return vbslq_s32((uint32x4_t)condition, yes, no);
}

INLINE unsigned truth_bits(irb_truth truth) {
    return vaddvq_s32(truth & (irb_lanes){1, 2, 4, 8});
}

INLINE irb_lanes lanes_min(irb_lanes a, irb_lanes b) {
    return vminq_s32(a, b);
}

INLINE irb_lanes lanes_max(irb_lanes a, irb_lanes b) {
    return vmaxq_s32(a, b);
}

INLINE irb_lanes lanes_abs(irb_lanes a) {
    return vabsq_s32(a);
}

INLINE irb_lanes lanes_lookup(const int *table, irb_lanes index) {
    return (irb_lanes){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

INLINE irb_lanes lanes_product(irb_lanes a, irb_lanes b) {
    return a * b;
}

INLINE irb_lanes lanes_scale(irb_lanes a, irb_lanes b, int shift) {
    int64x2_t low = vmull_s32(vget_low_s32(a), vget_low_s32(b)), high = vmull_high_s32(a, b);
    return vmovn_high_s64(vmovn_s64(low >> shift), high >> shift);
}

INLINE void transpose_lanes(irb_bits *rows) {
    uint32x4x2_t even = vzipq_u32(rows[0], rows[2]), odd = vzipq_u32(rows[1], rows[3]);
    uint32x4x2_t low = vzipq_u32(even.val[0], odd.val[0]),
                 high = vzipq_u32(even.val[1], odd.val[1]);
    rows[0] = low.val[0], rows[1] = low.val[1], rows[2] = high.val[0], rows[3] = high.val[1];
}

enum { PARTIAL_SUMS = 255 / 8 };

/* A count per byte. */
INLINE irb_bits ones_partial(irb_bits bits) {
    return (irb_bits)vcntq_u8((uint8x16_t)bits);
}

INLINE irb_lanes ones_finish(irb_bits sum) {
    return (irb_lanes)vpaddlq_u16(vpaddlq_u8((uint8x16_t)sum));
}

#include "backends/cpu/vector/fraction.h"

#endif
