/* Moves NumPy arrays of templates into a gallery's packed rows. */
#ifndef IRB_IO_BIT_ARRAY_H
#define IRB_IO_BIT_ARRAY_H

#include "files/npy.h"
#include "gallery/gallery.h"

/* The templates in an array of [N, planes, rings, angles] or [N, rings, angles]. */
irb_status irb_bit_array_shape(const irb_npy_type *type, irb_shape *shape, size_t *count,
                               irb_error *error);

/* The one template in an array of [planes, rings, angles] or [rings, angles], after any leading 1.
 */
irb_status irb_bit_array_template_shape(const irb_npy_type *type, irb_shape *shape,
                                        irb_error *error);

/* Reads `count` templates, a bit an item, into `rows`. */
irb_status irb_bit_array_read(irb_array *array, irb_shape shape, size_t count, uint8_t *rows,
                              const irb_observer *observer, irb_error *error);

/* The same for an array of bytes that numpy.packbits made. */
irb_status irb_bit_array_read_packed(irb_array *array, irb_shape shape, size_t count, uint8_t *rows,
                                     const irb_observer *observer, irb_error *error);

/* Packs one template from bytes of 0 or 1, [planes][rings][angles]. */
void irb_bit_rows_pack(irb_shape shape, const uint8_t *bits, uint8_t *rows);

/* The ones in `size` bytes. */
uint64_t irb_bit_rows_ones(const uint8_t *rows, size_t size);

/* Sets every bit of `count` templates: the mask of those that have none. */
void irb_bit_rows_fill(irb_shape shape, size_t count, uint8_t *rows);

#endif
