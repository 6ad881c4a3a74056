#include "import/bit_array.h"

#include <glib.h>
#include <string.h>

#include "base/util.h"

static size_t row_bytes_of(irb_shape shape) {
    return irb_divide_up(shape.angles, 8);
}

/* One multiplication gathers eight bytes of 0 or 1 in its top byte, the first of them on top. */
static uint8_t pack_eight(const uint8_t *bits) {
    uint64_t word;
    memcpy(&word, bits, sizeof word);
    return GUINT64_FROM_LE(word) * 0x8040201008040201u >> 56;
}

void irb_bit_rows_pack(irb_shape shape, const uint8_t *bits, uint8_t *rows) {
    for (int row = 0; row < irb_shape_rows(shape); row++) {
        for (int byte = 0; byte < shape.angles / 8; byte++, bits += 8) *rows++ = pack_eight(bits);
        if (shape.angles % 8 == 0) continue;
        uint8_t last[8] = {0};
        *rows++ = pack_eight(memcpy(last, bits, shape.angles % 8));
        bits += shape.angles % 8;
    }
}

uint64_t irb_bit_rows_ones(const uint8_t *rows, size_t size) {
    uint64_t ones = 0, word;
    for (; size >= sizeof word; size -= sizeof word, rows += sizeof word) {
        memcpy(&word, rows, sizeof word);
        ones += __builtin_popcountll(word);
    }
    while (size--) ones += __builtin_popcount(*rows++);
    return ones;
}

void irb_bit_rows_trim(irb_shape shape, size_t count, uint8_t *rows) {
    if (shape.angles % 8 == 0) return;
    size_t row_bytes = row_bytes_of(shape);
    for (size_t row = 1; row <= count * irb_shape_rows(shape); row++)
        rows[row * row_bytes - 1] &= 0xff00 >> shape.angles % 8;
}

void irb_bit_rows_fill(irb_shape shape, size_t count, uint8_t *rows) {
    memset(rows, 0xff, count * irb_shape_rows(shape) * row_bytes_of(shape));
    irb_bit_rows_trim(shape, count, rows);
}
