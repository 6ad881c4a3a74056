/* A decoder for each kind of image, and what they share. Clear the image even after a failure. */
#ifndef IRB_FILES_IMAGE_DECODERS_H
#define IRB_FILES_IMAGE_DECODERS_H

#include "files/folder.h"
#include "files/image/image.h"

typedef irb_status irb_image_decoder(irb_image *image, const char *bytes, size_t size,
                                     irb_error *error);
irb_image_decoder irb_decode_with_stb, irb_decode_jpeg;
irb_status irb_decode_tiff(irb_image *image, const char *path, irb_error *error);

bool irb_bmp_has_runs(const char *bytes, size_t size);
irb_image_decoder irb_decode_bmp_runs;

irb_status irb_image_damaged(const char *cause, irb_error *error);
irb_status irb_image_check_size(int64_t width, int64_t height, irb_error *error);

/* Sets an image's pixels from those of `deep`, which have 16 bits. */
void irb_image_keep_top_bits(irb_image *image, const uint16_t *deep);

/* stb's weights, so that all formats agree. */
static inline unsigned irb_luma(unsigned red, unsigned green, unsigned blue) {
    return (77 * red + 150 * green + 29 * blue) >> 8;
}

#endif
