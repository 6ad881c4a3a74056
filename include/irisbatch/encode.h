/* Iris codes from normalised textures: the iris unwrapped, with the pupil's edge along the top and
 * one turn from left to right. Textures of any size are resampled to 512 x 64. */
#ifndef IRISBATCH_ENCODE_H
#define IRISBATCH_ENCODE_H

#include "segment.h"

enum { IRB_TEXTURE_ROWS = 64, IRB_TEXTURE_ANGLES = 512 };

/* Whether an image is at least 2.5 times as wide as it is high, as textures are and eye images,
 * even cropped, are not. */
IRB_API bool irb_is_texture_shape(int width, int height);

/* The index-th encoder's name ("masek", "ma", "ising"); NULL past the last. The first is the
 * default. */
IRB_API const char *irb_encoder_name(int index);

/* Grey textures of one size. */
typedef struct irb_textures {
    size_t count;
    int height, width;
    const uint8_t *pixels; /* [count][height][width] */
    const uint8_t *masks;  /* the same, non-zero where the iris shows; NULL if it does throughout */
} irb_textures;

/* Makes a gallery without names or labels. No bit of it depends on the value of a masked pixel, or
 * on `run`, which may be NULL. */
IRB_API irb_status irb_encode(const irb_textures *textures, const char *encoder,
                              const irb_run_options *run, irb_gallery **gallery, irb_error *error);

/* The same for the eye images or textures under a folder, in sorted order: irb_gallery_load() for
 * a folder that is known to hold images. `encoder` and `run` take the place of the encoder, threads
 * and observer in `options`, which may be NULL. */
IRB_API irb_status irb_encode_folder(const char *folder, const char *encoder,
                                     const irb_load_options *options, const irb_run_options *run,
                                     irb_gallery **gallery, irb_error *error);

#endif
