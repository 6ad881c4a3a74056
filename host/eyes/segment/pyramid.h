/* An image at halved sizes, so that each step works at the scale of what it looks for and needs no
 * setting for the sensor. */
#ifndef IRB_SEGMENT_PYRAMID_H
#define IRB_SEGMENT_PYRAMID_H

#include <math.h>

#include "files/image/image.h"

enum { IRB_MAX_LEVELS = 10 };

typedef struct irb_level {
    int width, height;
    const uint8_t *pixels;
    float scale; /* its pixels to one of the image's */
} irb_level;

typedef struct irb_pyramid {
    int levels;
    irb_level plain[IRB_MAX_LEVELS];
    irb_level matt[IRB_MAX_LEVELS]; /* less the bright spots, up to about two pixels wide */
    float pedestal;                 /* see irb_log_grey() */
    uint8_t memory[];               /* of the halved levels */
} irb_pyramid;

/* For the caller to g_free(). It borrows the image's pixels. */
irb_pyramid *irb_pyramid_make(const irb_image *image);

/* The smallest level at which a length in the image is still `pixels` long. */
int irb_pyramid_level(const irb_pyramid *pyramid, double length, double pixels);

/* Differences of this do not depend on the camera's gain. The pedestal, a small share of the
 * image's white, keeps the noise in black from looking like contrast. */
static inline float irb_log_grey(const irb_pyramid *pyramid, float grey) {
    return logf(grey + pyramid->pedestal);
}

/* The log grey from which a pixel may be saturated. */
static inline float irb_log_white(const irb_pyramid *pyramid) {
    return irb_log_grey(pyramid, 235);
}

/* The grey at a point given in the image's coordinates; NaN off the frame. */
static inline float irb_sample(const irb_level *level, float x, float y) {
    x = (x + 0.5f) * level->scale - 0.5f;
    y = (y + 0.5f) * level->scale - 0.5f;
    if (!(x >= 0 && y >= 0 && x < level->width - 1 && y < level->height - 1)) return NAN;
    int column = (int)x, row = (int)y;
    const uint8_t *above = level->pixels + (size_t)row * level->width + column;
    const uint8_t *below = above + level->width;
    float top = above[0] + (x - column) * (above[1] - above[0]);
    float bottom = below[0] + (x - column) * (below[1] - below[0]);
    return top + (y - row) * (bottom - top);
}

#endif
