/* Figures that say how good an image of an iris is. */
#ifndef IRB_SEGMENT_QUALITY_H
#define IRB_SEGMENT_QUALITY_H

#include "eyes/segment/mask.h"

/* Sets all but the confidence, which only the search for the contours knows. */
void irb_quality_measure(irb_eye *eye, const irb_pyramid *pyramid, const irb_image *mask);

#endif
