/* Rendering one image after another, for render.c and folder.c. */
#ifndef IRB_EYES_RENDER_RENDER_H
#define IRB_EYES_RENDER_RENDER_H

#include "irisbatch/render.h"

/* All need options that have passed irb_render_check(). Images are counted eye by eye. */

/* Sets the name and the label, and makes every number NaN. */
void irb_render_name(const irb_render_options *options, size_t index, irb_render_truth *truth);

irb_status irb_render_one(const irb_render_options *options, size_t index, uint8_t *pixels,
                          uint8_t *mask, irb_render_truth *truth, irb_error *error);

/* How many images to render at once: a thread each, as far as memory allows. */
int irb_render_threads(const irb_render_options *options, const irb_run_options *run);

#endif
