#include "eyes/segment/pyramid.h"

#include "base/util.h"

enum { LEAST_SIDE = 8 };

static irb_level halve(const irb_level *from, uint8_t *restrict pixels) {
    int width = from->width / 2, height = from->height / 2;
    for (int y = 0; y < height; y++) {
        const uint8_t *above = from->pixels + (size_t)2 * y * from->width;
        const uint8_t *below = above + from->width;
        for (int x = 0; x < width; x++)
            pixels[y * width + x] =
                (above[2 * x] + above[2 * x + 1] + below[2 * x] + below[2 * x + 1] + 2) / 4;
    }
    return (irb_level){width, height, pixels, from->scale / 2};
}

/* Each pixel becomes the least of itself and the two that are `stride` away, and then its negative
 * if `invert` is 255. */
static void invert_least(const uint8_t *from, uint8_t *restrict to, size_t count, size_t stride,
                         uint8_t invert) {
    for (size_t i = 0; i < stride; i++) {
        to[i] = from[i] ^ invert;
        to[count - 1 - i] = from[count - 1 - i] ^ invert;
    }
    for (size_t i = stride; i < count - stride; i++) {
        uint8_t least = IRB_MIN(from[i - stride], from[i + stride]);
        to[i] = IRB_MIN(least, from[i]) ^ invert;
    }
}

/* A grey opening by 3 x 3 pixels: an erosion, and then the same on the negative. Rows run on into
 * one another, which touches only the frame's first and last columns. */
static void remove_spots(uint8_t *pixels, int width, int height, uint8_t *scratch) {
    size_t count = (size_t)width * height;
    for (int pass = 0; pass < 2; pass++) {
        invert_least(pixels, scratch, count, 1, 0);
        invert_least(scratch, pixels, count, width, UINT8_MAX);
    }
}

/* The grey that a twentieth of the pixels exceed. */
static int white_of(const irb_level *level) {
    size_t counts[256] = {0}, count = (size_t)level->width * level->height;
    for (size_t i = 0; i < count; i++) counts[level->pixels[i]]++;
    int grey = UINT8_MAX;
    for (size_t above = counts[grey]; above < count / 20;) above += counts[--grey];
    return grey;
}

irb_pyramid *irb_pyramid_make(const irb_image *image) {
    /* Each of the two series comes to less than a third of the image, and the scratch a quarter. */
    size_t count = (size_t)image->width * image->height;
    irb_pyramid *pyramid = g_malloc(sizeof *pyramid + count);
    pyramid->levels = 1;
    pyramid->plain[0] = (irb_level){image->width, image->height, image->pixels, 1};
    pyramid->matt[0] = pyramid->plain[0];

    uint8_t *next = pyramid->memory, *scratch = next + count - count / 4;
    for (int i = 1; i < IRB_MAX_LEVELS; i++) {
        if (IRB_MIN(image->width, image->height) >> i < LEAST_SIDE) break;
        irb_level level = pyramid->plain[i] = halve(&pyramid->plain[i - 1], next);
        size_t size = (size_t)level.width * level.height;
        pyramid->matt[i] = halve(&pyramid->matt[i - 1], next + size);
        remove_spots(next + size, level.width, level.height, scratch);
        next += 2 * size;
        pyramid->levels++;
    }
    pyramid->pedestal = 1 + 0.05f * white_of(&pyramid->matt[IRB_MIN(3, pyramid->levels - 1)]);
    return pyramid;
}

int irb_pyramid_level(const irb_pyramid *pyramid, double length, double pixels) {
    int level = 0;
    while (level + 1 < pyramid->levels && length * pyramid->plain[level + 1].scale >= pixels)
        level++;
    return level;
}
