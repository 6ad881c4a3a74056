/* The iris and what is around it, resampled to one size, with the grey that iris would have in each
 * cell. Lids, lashes and glare are what departs from that. */
#ifndef IRB_SEGMENT_PATCH_H
#define IRB_SEGMENT_PATCH_H

#include "eyes/segment/contour.h"

enum {
    IRB_PATCH_RADIUS = 40, /* the iris's, in cells */
    IRB_PATCH_WIDTH = 120,
    IRB_PATCH_HEIGHT = 96,
};

typedef float irb_cells[IRB_PATCH_HEIGHT][IRB_PATCH_WIDTH];

typedef struct irb_patch {
    irb_point origin; /* the first cell's centre, in the image */
    float cell;       /* its width in pixels */
    irb_cells grey;   /* log grey; NaN off the frame and in glare */
    irb_cells depth;  /* 0 at the pupil's edge and 1 at the limbus, and on beyond both */
    irb_cells expected;
    float spread; /* of the iris's grey about the expected, as a standard deviation */
    float black;  /* the pupil's log grey */
} irb_patch;

/* For the caller to g_free(). */
irb_patch *irb_patch_make(const irb_pyramid *pyramid, const irb_contour *pupil,
                          const irb_contour *iris);

#endif
