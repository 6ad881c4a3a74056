/* BMP images with run-length encoding (RLE4 and RLE8), which stb does not read. Image editors and
 * ImageMagick save masks that way. */
#ifndef IRB_FILES_IMAGE_BMP_RUNS_H
#define IRB_FILES_IMAGE_BMP_RUNS_H

#include "files/image/decoders.h"

bool irb_bmp_has_runs(const char *bytes, size_t size);
irb_image_decoder irb_decode_bmp_runs;

#endif
