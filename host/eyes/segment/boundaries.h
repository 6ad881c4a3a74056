/* The iris's two boundaries, each with the evidence for it. */
#ifndef IRB_SEGMENT_BOUNDARIES_H
#define IRB_SEGMENT_BOUNDARIES_H

#include "eyes/segment/contour.h"
#include "eyes/segment/lids.h"

enum { IRB_MAX_DISCS = 32 };

/* Where a pupil might be: a dark, round patch of any size. */
typedef struct irb_disc {
    irb_contour contour; /* good to about a fifth of the radius */
    int votes;
} irb_disc;

/* Returns how many were found. Each octave of sizes gets its own few, since lashes make many small
 * discs that would crowd out a faint pupil. */
int irb_discs_find(const irb_pyramid *pyramid, irb_disc discs[IRB_MAX_DISCS]);

typedef struct irb_pupil {
    irb_contour contour;
    irb_edge usual; /* the median greys on either side of its edge */
    float support;  /* the share of all directions in which its edge was seen */
    float scatter;  /* see irb_edges_scatter() */
    float black;    /* the log grey of its darkest parts, */
    float grey;     /* and of its outer part on the whole */
} irb_pupil;

/* Fits a pupil to a dark disc. False if there is no believable one. */
bool irb_pupil_fit(const irb_pyramid *pyramid, const irb_contour *disc, irb_pupil *pupil);

/* Fits its contour again, more exactly, to the part that shows between the lids. */
void irb_pupil_refit(const irb_pyramid *pyramid, const irb_lids *lids, irb_pupil *pupil);

typedef struct irb_limbus {
    irb_contour contour;
    float strength;  /* of the edge on both sides together, from 0 to 1 */
    float beyond;    /* that of any edge well outside it, as there would be around a collarette */
    float outer;     /* the strength of any larger circle, as a share of its own */
    float support;   /* the share of all directions in which its edge was seen, */
    float dissent;   /* and in which an edge was seen elsewhere */
    float weak_side; /* the support within the worse of the two sides */
    float scatter;   /* see irb_edges_scatter() */
} irb_limbus;

enum { IRB_MAX_LIMBUSES = 3 };

/* Seeks the limbus to the left and right of a pupil, where lids seldom reach. Returns how many
 * circles might be it; the strongest comes first. */
int irb_limbus_find(const irb_pyramid *pyramid, const irb_contour *pupil,
                    irb_limbus limbuses[IRB_MAX_LIMBUSES]);

/* Fits it again, to all of it that shows between the lids. */
void irb_limbus_refit(const irb_pyramid *pyramid, const irb_contour *pupil, const irb_lids *lids,
                      irb_limbus *limbus);

#endif
