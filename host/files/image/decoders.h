/* A decoder for each kind of image, and what they share. Clear the image even after a failure. */
#ifndef IRB_FILES_IMAGE_DECODERS_H
#define IRB_FILES_IMAGE_DECODERS_H

#include "base/error.h"
#include "files/image/image.h"

typedef irb_status irb_image_decoder(irb_image *image, const char *bytes, size_t size,
                                     irb_error *error);
irb_image_decoder irb_decode_png, irb_decode_bmp, irb_decode_pgm, irb_decode_jpeg;
irb_status irb_decode_tiff(irb_image *image, const char *path, irb_error *error);

irb_status irb_image_damaged(const char *cause, irb_error *error);
irb_status irb_image_check_size(int64_t width, int64_t height, irb_error *error);

/* Gives an image that has its size the pixels of `deep`, in 8 bits. */
irb_status irb_image_keep_top_bits(irb_image *image, const uint16_t *deep, irb_error *error);

#endif
