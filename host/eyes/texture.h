/* A texture made ready for the encoders: of one size, and evenly lit. */
#ifndef IRB_EYES_TEXTURE_H
#define IRB_EYES_TEXTURE_H

#include "irisbatch/encode.h"

typedef struct irb_texture {
    /* A pixel's brightness over that of its surroundings, less 1. It is 0 where not valid, and
     * owes nothing to the masked pixels of the source. */
    float contrast[IRB_TEXTURE_ROWS][IRB_TEXTURE_ANGLES];
    uint8_t valid[IRB_TEXTURE_ROWS][IRB_TEXTURE_ANGLES];
} irb_texture;

/* `pixels` and `mask` are [height][width]; a NULL mask is valid throughout. Refuses sizes that no
 * unwrapped iris has. */
irb_status irb_texture_prepare(const uint8_t *pixels, const uint8_t *mask, int height, int width,
                               irb_texture *texture, irb_error *error);

#endif
