/* Which of an image's pixels show iris. A mask has the image's size, and is 255 on those and 0
 * elsewhere. */
#ifndef IRB_SEGMENT_MASK_H
#define IRB_SEGMENT_MASK_H

#include "eyes/segment/contour.h"

static inline bool irb_mask_shows(const irb_image *mask, irb_point at) {
    return at.x > -0.5f && at.y > -0.5f && at.x < mask->width - 0.51f &&
           at.y < mask->height - 0.51f &&
           mask->pixels[(size_t)(at.y + 0.5f) * mask->width + (size_t)(at.x + 0.5f)];
}

/* The pixels, first to last, that can be inside a contour. */
typedef struct irb_box {
    int left, top, right, bottom;
} irb_box;

irb_box irb_box_around(const irb_contour *contour, const irb_image *image);

/* Clears all of a mask that is not between the eye's two contours. */
void irb_mask_keep_ring(irb_image *mask, const irb_eye *eye);

/* Draws the mask: all between the contours that is not lid, lash or glare. */
void irb_mask_draw(irb_image *mask, const irb_pyramid *pyramid, const irb_eye *eye);

/* Fits both contours to another segmenter's mask, and says how that went. */
irb_eye_status irb_mask_fit(const irb_image *mask, irb_eye *eye);

/* Sets every quality figure but the confidence, which only the search for the contours knows. */
void irb_quality_measure(irb_eye *eye, const irb_pyramid *pyramid, const irb_image *mask);

#endif
