/* Turning packed templates, and cutting angles out of them. */
#include "backends/cpu/match/rotate.h"

#include <string.h>

#include "backends/cpu/match/words.h"
#include "base/util.h"

/* Three rows, and room to read a word and a byte from any bit of them. */
static size_t unrolled_row_bytes(const irb_query *query) {
    return 3 * query->b.gallery->row_bytes + 9;
}

size_t irb_unrolled_bytes(const irb_query *query) {
    return irb_shape_rows(query->shape) * unrolled_row_bytes(query);
}

void irb_unroll(const irb_query *query, const uint8_t *packed, uint8_t *unrolled) {
    size_t bytes = query->b.gallery->row_bytes, angles = query->shape.angles;
    memset(unrolled, 0, irb_unrolled_bytes(query));
    for (int row = 0; row < irb_shape_rows(query->shape); row++) {
        irb_row_append(unrolled, 0, packed + irb_query_next_row(query, row, -1) * bytes, bytes);
        irb_row_append(unrolled, angles, packed + row * bytes, bytes);
        irb_row_append(unrolled, 2 * angles, packed + irb_query_next_row(query, row, 1) * bytes,
                       bytes);
        unrolled += unrolled_row_bytes(query);
    }
}

void irb_rotate(const irb_query *query, const uint8_t *unrolled, int shift, uint8_t *packed) {
    size_t bytes = query->b.gallery->row_bytes, stride = unrolled_row_bytes(query);
    int start = query->shape.angles + shift, skew = start % 8, rows = irb_shape_rows(query->shape);
    unrolled += start / 8;
    for (int row = 0; row < rows; row++, unrolled += stride, packed += bytes)
        for (size_t i = 0; i < bytes; i += 8)
            store_word(packed + i, load_word(unrolled + i) << skew | unrolled[i + 8] >> (8 - skew));
}

void irb_cut_angles(const irb_query *query, const uint8_t *packed, int row, int first, int count,
                    uint8_t *cut) {
    enum { MOST_TAKEN = 56 }; /* so many fit a word from any bit of a byte */
    size_t bytes = query->a.gallery->row_bytes;
    int angles = query->shape.angles, angle = first;
    if (angle < 0) angle += angles, row = irb_query_next_row(query, row, -1);
    memset(cut, 0, count / 8 + IRB_ROTATE_SLACK);
    for (int done = 0, taken; done < count; done += taken, angle += taken) {
        if (angle == angles) angle = 0, row = irb_query_next_row(query, row, 1);
        taken = IRB_MIN(IRB_MIN(count - done, angles - angle), MOST_TAKEN);
        uint64_t bits = load_short_word(packed + row * bytes + angle / 8, bytes - angle / 8);
        bits = bits << angle % 8 & ~(UINT64_MAX >> taken);
        store_word(cut + done / 8, load_word(cut + done / 8) | bits >> done % 8);
    }
}
