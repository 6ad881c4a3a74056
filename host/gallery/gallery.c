#include "gallery/gallery.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"

enum { DEFAULT_SHIFTS = 8 };
enum { SMALL_BYTES = 1 << 20 }; /* not worth asking how much memory there is */

irb_status irb_gallery_check_size(irb_shape shape, size_t count, irb_error *error) {
    if (shape.planes < 1 || shape.rings < 1 || shape.angles < 1)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "templates of " IRB_SHAPE_FORMAT " have no bits",
                        IRB_SHAPE_VALUES(shape));
    if ((double)shape.planes * shape.rings * shape.angles > IRB_MAX_BITS)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "templates of " IRB_SHAPE_FORMAT " are past the limit of %d bits",
                        IRB_SHAPE_VALUES(shape), IRB_MAX_BITS);
    if (count < 1) return IRB_FAIL(error, IRB_ERROR_INPUT, "the gallery has no templates");
    if (count > IRB_MAX_TEMPLATES)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%zu templates are past the limit of %d", count,
                        IRB_MAX_TEMPLATES);
    return IRB_OK;
}

static irb_status hold_on_heap(irb_gallery *gallery, uint64_t limit, irb_error *error) {
    size_t bytes = 2 * gallery->count * gallery->template_bytes;
    if (bytes > limit)
        return IRB_FAIL(error, IRB_ERROR_MEMORY,
                        "%zu templates need %.1f GB, and this machine has %.1f GB", gallery->count,
                        bytes / 1e9, limit / 1e9);
    gallery->codes = irb_alloc_zeros(bytes / 2, 1);
    gallery->masks = irb_alloc_zeros(bytes / 2, 1);
    return gallery->codes && gallery->masks ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}

static irb_status hold_bits(irb_gallery *gallery, bool may_map, uint64_t memory, irb_error *error) {
    size_t half = gallery->count * gallery->template_bytes;
    if (!memory) memory = 2 * half > SMALL_BYTES ? irb_memory_limit("") : UINT64_MAX;
    if (!may_map || 2 * half <= memory / IRB_GALLERY_SHARE)
        return hold_on_heap(gallery, memory, error);
    IRB_TRY(irb_mapped_file_create(2 * half, memory / IRB_WINDOW_SHARE, &gallery->mapped,
                                   &gallery->codes, error));
    gallery->masks = gallery->codes + half;
    return IRB_OK;
}

static irb_status create(irb_shape shape, size_t count, bool may_map, uint64_t memory,
                         irb_gallery **gallery, irb_error *error) {
    *gallery = NULL;
    IRB_TRY(irb_gallery_check_size(shape, count, error));
    irb_gallery *made = *gallery = calloc(1, sizeof *made);
    if (!made) return IRB_OUT_OF_MEMORY(error);

    made->shape = shape;
    made->count = count;
    made->memory = memory;
    made->columns = IRB_FIELDS;
    made->row_bytes = irb_divide_up(shape.angles, 8);
    made->template_bytes = made->row_bytes * irb_shape_rows(shape);
    irb_gallery_set_shifts(made, DEFAULT_SHIFTS);
    return irb_gallery_keep_if_ok(hold_bits(made, may_map, memory, error), gallery);
}

irb_status irb_gallery_create(irb_shape shape, size_t count, irb_gallery **gallery,
                              irb_error *error) {
    return create(shape, count, false, 0, gallery, error);
}

irb_status irb_gallery_create_within(irb_shape shape, size_t count, uint64_t memory,
                                     irb_gallery **gallery, irb_error *error) {
    return create(shape, count, true, memory, gallery, error);
}

void irb_gallery_free(irb_gallery *gallery) {
    if (!gallery) return;
    irb_gallery_free_text(gallery);
    if (gallery->mapped) {
        irb_mapped_file_free(gallery->mapped);
    } else {
        free(gallery->codes);
        free(gallery->masks);
    }
    free(gallery);
}

irb_status irb_gallery_keep_if_ok(irb_status status, irb_gallery **made) {
    if (status == IRB_OK) return IRB_OK;
    irb_gallery_free(*made);
    *made = NULL;
    return status;
}

irb_shape irb_gallery_shape(const irb_gallery *gallery) {
    return gallery->shape;
}

size_t irb_gallery_count(const irb_gallery *gallery) {
    return gallery->count;
}

void irb_gallery_set_shifts(irb_gallery *gallery, int shifts) {
    gallery->shifts = IRB_MAX(0, IRB_MIN(shifts, gallery->shape.angles / 2));
}

/* Packs up to eight bytes into one, the first on top. */
static uint8_t pack_byte(const uint8_t *bits, int count) {
    unsigned byte = 0;
    for (int i = 0; i < count; i++) byte |= (bits[i] != 0) << (7 - i);
    return byte;
}

void irb_bit_rows_pack(irb_shape shape, const uint8_t *bits, uint8_t *packed) {
    for (int row = 0; row < irb_shape_rows(shape); row++)
        for (int angle = 0; angle < shape.angles; angle += 8)
            *packed++ =
                pack_byte(bits + row * shape.angles + angle, IRB_MIN(8, shape.angles - angle));
}

static void unpack(const irb_gallery *gallery, const uint8_t *packed, uint8_t *bits) {
    for (int row = 0; row < irb_shape_rows(gallery->shape); row++, packed += gallery->row_bytes)
        for (int angle = 0; angle < gallery->shape.angles; angle++)
            *bits++ = irb_row_bit(packed, angle);
}

void irb_gallery_set_bits(irb_gallery *gallery, size_t index, const uint8_t *code,
                          const uint8_t *mask) {
    irb_bit_rows_pack(gallery->shape, code, irb_gallery_code(gallery, index));
    if (mask)
        irb_bit_rows_pack(gallery->shape, mask, irb_gallery_mask(gallery, index));
    else
        irb_gallery_unmask(gallery, index);
}

void irb_gallery_unmask(irb_gallery *gallery, size_t index) {
    uint8_t *mask = irb_gallery_mask(gallery, index);
    memset(mask, 0xff, gallery->template_bytes);
    irb_gallery_trim_rows(gallery, mask, 1);
}

void irb_gallery_trim_rows(const irb_gallery *gallery, uint8_t *rows, size_t count) {
    int used = gallery->shape.angles % 8; /* of a row's last byte */
    for (size_t row = 1; used && row <= count * irb_shape_rows(gallery->shape); row++)
        rows[row * gallery->row_bytes - 1] &= 0xff00 >> used;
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

void irb_gallery_get_bits(const irb_gallery *gallery, size_t index, uint8_t *code, uint8_t *mask) {
    if (code) unpack(gallery, irb_gallery_code(gallery, index), code);
    if (mask) unpack(gallery, irb_gallery_mask(gallery, index), mask);
}

void irb_gallery_copy_bits(irb_gallery *to, size_t place, const irb_gallery *from, size_t index) {
    memcpy(irb_gallery_code(to, place), irb_gallery_code(from, index), from->template_bytes);
    memcpy(irb_gallery_mask(to, place), irb_gallery_mask(from, index), from->template_bytes);
}
