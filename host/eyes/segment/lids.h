/* The margins of the two eyelids, as parabolas. */
#ifndef IRB_SEGMENT_LIDS_H
#define IRB_SEGMENT_LIDS_H

#include "eyes/segment/patch.h"

/* At u pixels to the right of `x`, the margin is at y + slope * u + bend * u * u. */
typedef struct irb_lid {
    float x, y, slope, bend;
} irb_lid;

typedef struct irb_lids {
    irb_lid upper, lower; /* one that does not reach the iris is put beyond it */
} irb_lids;

irb_lids irb_lids_find(const irb_patch *patch);

static inline float irb_lid_y(const irb_lid *lid, float x) {
    return lid->y + (lid->slope + lid->bend * (x - lid->x)) * (x - lid->x);
}

static inline bool irb_lids_leave_open(const irb_lids *lids, float x, float y) {
    return y > irb_lid_y(&lids->upper, x) && y < irb_lid_y(&lids->lower, x);
}

#endif
