/* Pictures of what the segmenter and the encoders did with an image. All are biometric data. */
#ifndef IRB_EYES_PICTURES_H
#define IRB_EYES_PICTURES_H

#include "eyes/segment/segment.h"

/* The image with its contours, which are red if it was refused, and with what is masked between
 * them tinted. It is shrunk if it is wider than `most_width`. */
irb_picture irb_overlay_draw(const irb_capture *capture, int most_width);

/* An SVG figure of every stage, from the image to each encoder's code. The eye must be ok. */
irb_status irb_stages_draw(const irb_capture *capture, GString *svg, irb_error *error);

#endif
