/* Templates drawn as images, a pixel to a bit. */
#ifndef IRB_IO_FORMATS_BITMAP_H
#define IRB_IO_FORMATS_BITMAP_H

#include "files/image/image.h"
#include "import/formats/format.h"

typedef enum irb_ink { IRB_WHITE_IS_ONE, IRB_BLACK_IS_ONE } irb_ink;

/* Appends a code whose planes are stacked from the top. */
irb_status irb_bitmap_read_code(const char *path, int planes, irb_ink ink, irb_collector *templates,
                                irb_error *error);

/* Reads the mask of all planes from an image with `margin` unused rows above and below. */
irb_status irb_bitmap_read_mask(const char *path, irb_shape shape, int margin, irb_ink ink,
                                uint8_t *mask, irb_error *error);

#endif
