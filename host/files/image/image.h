/* Grey images. */
#ifndef IRB_IO_IMAGE_H
#define IRB_IO_IMAGE_H

#include "files/output.h"

/* For irb_path_has_extension(). */
#define IRB_IMAGE_EXTENSIONS ".png .bmp .tif .tiff .jpg .jpeg .pgm"

typedef struct irb_image {
    int width, height;
    uint8_t *pixels; /* a byte each, row by row from the top */
    bool lossy;      /* it came from a JPEG */
} irb_image;

/* Reads PNG, BMP, TIFF, JPEG or binary PGM, whatever the extension. Colour becomes its luma, and
 * 16 bits the top 8 that are in use. Messages do not name the file: see irb_blame() in
 * files/folder.h.
 */
irb_status irb_image_read(irb_image *image, const char *path, irb_error *error);
void irb_image_clear(irb_image *image);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_image, irb_image_clear)

/* The bytes of a PNG file; NULL if out of memory. */
GByteArray *irb_image_to_png(const irb_image *image);
irb_status irb_image_save_png(const irb_image *image, const char *path, irb_access access,
                              irb_error *error);

#endif
