/* Encoding a batch of textures, wherever they come from. */
#ifndef IRB_ENCODE_ENCODE_H
#define IRB_ENCODE_ENCODE_H

#include "eyes/texture.h"
#include "irisbatch/encode.h"

typedef struct irb_encoder irb_encoder;

irb_status irb_encoder_find(const char *name, const irb_encoder **encoder, irb_error *error);
irb_shape irb_encoder_shape(const irb_encoder *encoder);

/* Supplies the index-th texture. Several threads call it at once. */
typedef irb_status irb_texture_source(const void *context, size_t index, irb_texture *texture,
                                      irb_error *error);

/* Sets the bits of every template in `gallery`, which has the encoder's shape. Of several failures,
 * the earliest texture's is reported. */
irb_status irb_encode_all(const irb_encoder *encoder, irb_texture_source *source,
                          const void *context, const irb_run_options *run, irb_gallery *gallery,
                          irb_error *error);

#endif
