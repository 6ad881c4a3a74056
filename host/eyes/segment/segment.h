/* The segmenter: from one image to its contours, mask and quality figures.
 *
 *     pyramid.c   the image at halved sizes, with and without glints
 *     discs.c     dark discs of every size, any of which may be the pupil
 *     pupil.c     each disc fitted to its edge (edges.c, contour.c)
 *     limbus.c    the limbus around each likely pupil
 *     segment.c   the best pair, or the reason to refuse the image
 *     patch.c     the grey that iris would have at each place
 *     lids.c      a parabola for each lid
 *     mask.c      what is left, less lashes and glare
 *
 * Lengths are shares of a radius and greys are compared by ratio, so nothing is set for a sensor.
 */
#ifndef IRB_SEGMENT_SEGMENT_H
#define IRB_SEGMENT_SEGMENT_H

#include "files/image/image.h"
#include "irisbatch/segment.h"

/* An eye of that status, without contours or figures. */
irb_eye irb_eye_blank(irb_eye_status status);

/* One image, segmented. It has no pixels if it could not be read. */
typedef struct irb_capture {
    irb_image image, mask;
    irb_eye eye;
} irb_capture;

static inline void irb_capture_clear(irb_capture *capture) {
    irb_image_clear(&capture->image);
    irb_image_clear(&capture->mask);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_capture, irb_capture_clear)

/* Fills in a capture that has its image, finding whatever the caller does not bring. `circles` is
 * NULL, or has the two contours to use. If the mask has pixels, it has the image's size and comes
 * non-zero where the iris shows. It leaves as 255 there and 0 elsewhere.
 *
 * Contours are rounded as the table prints them, so the table's give the same mask and bits. */
irb_status irb_capture_segment(irb_capture *capture, const irb_eye *circles, irb_error *error);

#endif
