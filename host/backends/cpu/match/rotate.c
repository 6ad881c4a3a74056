/* Turning packed templates, for the direct kernel. */
#include "backends/cpu/match/rotate.h"

#include <string.h>

#include "backends/cpu/match/words.h"

/* Three rows, and room to read a word and a byte from any bit of them. */
static size_t unrolled_row_bytes(const irb_plan *plan) {
    return 3 * plan->b.gallery->row_bytes + 9;
}

size_t irb_unrolled_bytes(const irb_plan *plan) {
    return irb_shape_rows(plan->shape) * unrolled_row_bytes(plan);
}

/* Writes a row from bit `at` of `bits`, which are zero from there on. */
static void append_row(uint8_t *bits, size_t at, const uint8_t *row, size_t bytes) {
    bits += at / 8;
    if (at % 8 == 0) {
        memcpy(bits, row, bytes);
        return;
    }
    for (size_t i = 0; i < bytes; i++) {
        bits[i] |= row[i] >> at % 8;
        bits[i + 1] = row[i] << (8 - at % 8);
    }
}

void irb_unroll(const irb_plan *plan, const uint8_t *packed, uint8_t *unrolled) {
    size_t bytes = plan->b.gallery->row_bytes, angles = plan->shape.angles;
    memset(unrolled, 0, irb_unrolled_bytes(plan));
    for (int row = 0; row < irb_shape_rows(plan->shape); row++) {
        append_row(unrolled, 0, packed + irb_plan_next_row(plan, row, -1) * bytes, bytes);
        append_row(unrolled, angles, packed + row * bytes, bytes);
        append_row(unrolled, 2 * angles, packed + irb_plan_next_row(plan, row, 1) * bytes, bytes);
        unrolled += unrolled_row_bytes(plan);
    }
}

void irb_rotate(const irb_plan *plan, const uint8_t *unrolled, int shift, uint8_t *packed) {
    size_t bytes = plan->b.gallery->row_bytes, stride = unrolled_row_bytes(plan);
    int start = plan->shape.angles + shift, skew = start % 8, rows = irb_shape_rows(plan->shape);
    unrolled += start / 8;
    for (int row = 0; row < rows; row++, unrolled += stride, packed += bytes)
        for (size_t i = 0; i < bytes; i += 8)
            store_word(packed + i, load_word(unrolled + i) << skew | unrolled[i + 8] >> (8 - skew));
}
