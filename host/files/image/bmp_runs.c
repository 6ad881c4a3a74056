/* BMP images with run-length encoding (RLE4 and RLE8), which stb does not read. Image editors and
 * ImageMagick save masks that way. */
#include <string.h>

#include "files/image/decoders.h"

/* Offsets in the file. */
enum { PIXELS_AT = 10, INFO = 14, WIDTH = 18, HEIGHT = 22, METHOD = 30, HEADER_BYTES = 54 };
enum { RLE8 = 1, RLE4 = 2 };
/* What may follow a run length of 0. A larger number counts pixels that are stored one by one. */
enum { END_OF_ROW, END_OF_IMAGE, SKIP };

typedef struct painter {
    irb_image *image;
    uint8_t greys[256];
    bool nibbles; /* two pixels a byte */
    int64_t x, y; /* rows count from the bottom */
} painter;

bool irb_bmp_has_runs(const char *bytes, size_t size) {
    if (size < HEADER_BYTES || irb_word_at(bytes + INFO, false) < HEADER_BYTES - INFO) return false;
    return irb_word_at(bytes + METHOD, false) == RLE8 || irb_word_at(bytes + METHOD, false) == RLE4;
}

/* `step` is 0 to repeat the first byte of `source`, and 1 to go through it. Some writers encode a
 * row's padding too, so pixels beyond the edge are dropped. */
static void paint(painter *brush, const uint8_t *source, int step, int count) {
    irb_image *image = brush->image;
    for (int i = 0; i < count && brush->x < image->width && brush->y < image->height; i++) {
        int colour =
            brush->nibbles ? source[i / 2 * step] >> (i % 2 ? 0 : 4) & 15 : source[i * step];
        image->pixels[(image->height - 1 - brush->y) * image->width + brush->x++] =
            brush->greys[colour];
    }
}

static irb_status paint_runs(painter *brush, const uint8_t *at, const uint8_t *end,
                             irb_error *error) {
    while (end - at >= 2) {
        int length = at[0], value = at[1];
        int stored = brush->nibbles ? (value + 1) / 2 : value;
        int operands = length || value < SKIP ? 0 : value == SKIP ? 2 : stored + stored % 2;
        if (end - at < 2 + operands) break;
        if (length) {
            paint(brush, at + 1, 0, length);
        } else if (value == END_OF_IMAGE) {
            return IRB_OK;
        } else if (value == END_OF_ROW) {
            brush->x = 0;
            brush->y++;
        } else if (value == SKIP) {
            brush->x += at[2];
            brush->y += at[3];
        } else {
            paint(brush, at + 2, 1, value);
        }
        at += 2 + operands;
    }
    return irb_image_damaged("cut short", error);
}

irb_status irb_decode_bmp_runs(irb_image *image, const char *bytes, size_t size, irb_error *error) {
    int32_t width = irb_word_at(bytes + WIDTH, false), height = irb_word_at(bytes + HEIGHT, false);
    IRB_TRY(irb_image_create(image, width, height, error));
    size_t palette = INFO + (size_t)irb_word_at(bytes + INFO, false),
           start = irb_word_at(bytes + PIXELS_AT, false);
    if (palette >= start || start > size) return irb_image_damaged("cut short", error);

    painter brush = {.image = image, .nibbles = irb_word_at(bytes + METHOD, false) == RLE4};
    const uint8_t *file = (const uint8_t *)bytes;
    for (size_t i = 0; i < MIN(sizeof brush.greys, (start - palette) / 4); i++) {
        const uint8_t *bgr = file + palette + 4 * i;
        brush.greys[i] = irb_luma(bgr[2], bgr[1], bgr[0]);
    }
    memset(image->pixels, brush.greys[0], (size_t)width * height);
    return paint_runs(&brush, file + start, file + size, error);
}
