/* Rows of bits, packed as a gallery holds them. */
#ifndef IRB_IMPORT_BIT_ARRAY_H
#define IRB_IMPORT_BIT_ARRAY_H

#include "gallery/gallery.h"

/* Packs one template from bytes of 0 or 1, [planes][rings][angles]. */
void irb_bit_rows_pack(irb_shape shape, const uint8_t *bits, uint8_t *rows);

/* The ones in `size` bytes. */
uint64_t irb_bit_rows_ones(const uint8_t *rows, size_t size);

/* Clears the spare bits at the end of each row of `count` templates. */
void irb_bit_rows_trim(irb_shape shape, size_t count, uint8_t *rows);

/* Sets every bit of `count` templates: the mask of those that have none. */
void irb_bit_rows_fill(irb_shape shape, size_t count, uint8_t *rows);

#endif
