/* Iris codes from normalised textures: the iris unwrapped, with the pupil's edge along the top and
 * one turn from left to right. Textures of any size are resampled to 512 x 64. */
#ifndef IRISBATCH_ENCODE_H
#define IRISBATCH_ENCODE_H

#include "files.h"

/* The index-th encoder's name ("masek", "ma", "ising"); NULL past the last. */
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

/* The same for the images under a folder, in sorted order. NAME, NAME_texture and NAME_imno are
 * textures, and NAME_mask (for the last, NAME_mano) their optional masks, white where valid.
 * `options` gives labels and other places or endings for the files, as it does for templates: its
 * `code_suffix` is the textures'. It may be NULL. */
IRB_API irb_status irb_encode_folder(const char *folder, const char *encoder,
                                     const irb_load_options *options, const irb_run_options *run,
                                     irb_gallery **gallery, irb_error *error);

#endif
