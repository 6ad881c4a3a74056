#include "import/bit_array.h"

#include <limits.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

/* Small enough that the checksum finds the bytes still in the cache. */
enum { BATCH_BYTES = 1 << 18 };

irb_status irb_bit_array_shape(const irb_npy_type *type, irb_shape *shape, size_t *count,
                               irb_error *error) {
    if (type->rank != 3 && type->rank != 4) {
        g_autofree char *text = irb_npy_shape_text(type);
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "its shape is %s, not (templates, planes, rings, angles) or (templates, "
                        "rings, angles)",
                        text);
    }
    const uint64_t *last = &type->shape[type->rank - 1];
    *shape = (irb_shape){.planes = type->rank == 4 ? IRB_MIN(last[-2], INT_MAX) : 1,
                         .rings = IRB_MIN(last[-1], INT_MAX),
                         .angles = IRB_MIN(last[0], INT_MAX)};
    *count = type->shape[0];
    return IRB_OK;
}

irb_status irb_bit_array_template_shape(const irb_npy_type *type, irb_shape *shape,
                                        irb_error *error) {
    irb_npy_type stack = *type;
    if (type->rank == 2 || type->rank == 3)
        stack = IRB_NPY_TYPE(type->kind, type->item_bytes, 1, type->shape[0], type->shape[1],
                             type->shape[2]);
    stack.rank = type->rank + (type->rank < 4);
    size_t count;
    if (irb_bit_array_shape(&stack, shape, &count, NULL) == IRB_OK && count == 1) return IRB_OK;
    g_autofree char *text = irb_npy_shape_text(type);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "its shape is %s, not one template's (planes, rings, angles) or (rings, "
                    "angles); to read a stack of templates, name its file, not its folder",
                    text);
}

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

static void clear_spare_bits(irb_shape shape, size_t count, uint8_t *rows) {
    if (shape.angles % 8 == 0) return;
    size_t row_bytes = row_bytes_of(shape);
    for (size_t row = 1; row <= count * irb_shape_rows(shape); row++)
        rows[row * row_bytes - 1] &= 0xff00 >> shape.angles % 8;
}

/* Fortran order runs through the templates, then planes, then rings, and last along the rows. */
static irb_status read_transposed(irb_array *array, bool packed, irb_shape shape, size_t count,
                                  uint8_t *rows, const irb_observer *observer, irb_error *error) {
    size_t row_bytes = row_bytes_of(shape), template_bytes = row_bytes * irb_shape_rows(shape);
    size_t positions = array->count / count;
    g_autofree uint8_t *items = g_try_malloc(count);
    if (!items) return IRB_OUT_OF_MEMORY(error);
    memset(rows, 0, count * template_bytes);
    for (size_t position = 0; position < positions; position++) {
        IRB_TRY(irb_progress(observer, position * count / positions, count, error));
        IRB_TRY(packed ? irb_array_read(array, items, count, error)
                       : irb_array_read_bits(array, items, count, error));
        size_t plane = position % shape.planes, ring = position / shape.planes % shape.rings;
        size_t along = position / irb_shape_rows(shape);
        uint8_t *byte = rows + (plane * shape.rings + ring) * row_bytes + along / (packed ? 1 : 8);
        int shift = packed ? 0 : 7 - along % 8;
        for (size_t i = 0; i < count; i++) byte[i * template_bytes] |= items[i] << shift;
    }
    clear_spare_bits(shape, count, rows);
    return IRB_OK;
}

irb_status irb_bit_array_read(irb_array *array, irb_shape shape, size_t count, uint8_t *rows,
                              const irb_observer *observer, irb_error *error) {
    if (array->type.fortran_order)
        return read_transposed(array, false, shape, count, rows, observer, error);
    size_t bits = irb_shape_bits(shape), most = IRB_MIN(count, irb_divide_up(BATCH_BYTES, bits));
    g_autofree uint8_t *items = g_try_malloc(most * bits);
    if (!items) return IRB_OUT_OF_MEMORY(error);
    for (size_t done = 0; done < count; done += most) {
        size_t batch = IRB_MIN(most, count - done) * bits;
        IRB_TRY(irb_progress(observer, done, count, error));
        IRB_TRY(irb_array_read_bits(array, items, batch, error));
        for (size_t at = 0; at < batch;
             at += bits, rows += row_bytes_of(shape) * irb_shape_rows(shape))
            irb_bit_rows_pack(shape, items + at, rows);
    }
    return IRB_OK;
}

irb_status irb_bit_array_read_packed(irb_array *array, irb_shape shape, size_t count, uint8_t *rows,
                                     const irb_observer *observer, irb_error *error) {
    if (array->type.fortran_order)
        return read_transposed(array, true, shape, count, rows, observer, error);
    size_t bytes = row_bytes_of(shape) * irb_shape_rows(shape);
    size_t most = irb_divide_up(BATCH_BYTES, bytes);
    for (size_t done = 0; done < count; done += most) {
        size_t batch = IRB_MIN(most, count - done);
        IRB_TRY(irb_progress(observer, done, count, error));
        IRB_TRY(irb_array_read(array, rows + done * bytes, batch * bytes, error));
        clear_spare_bits(shape, batch, rows + done * bytes);
    }
    return IRB_OK;
}

void irb_bit_rows_fill(irb_shape shape, size_t count, uint8_t *rows) {
    memset(rows, 0xff, count * irb_shape_rows(shape) * row_bytes_of(shape));
    clear_spare_bits(shape, count, rows);
}
