/* Where a pupil might be: the darkest, roundest patches of any size. */
#ifndef IRB_SEGMENT_DISCS_H
#define IRB_SEGMENT_DISCS_H

#include "eyes/segment/pyramid.h"
#include "irisbatch/segment.h"

enum { IRB_MAX_DISCS = 32 };

typedef struct irb_disc {
    irb_contour contour; /* good to about a fifth of the radius */
    int votes;
} irb_disc;

/* Returns how many were found. Each octave of sizes gets its own few, since lashes make many small
 * discs that would crowd out a faint pupil. */
int irb_discs_find(const irb_pyramid *pyramid, irb_disc discs[IRB_MAX_DISCS]);

#endif
