/* Contours, the edges near them, and fitting the one to the other. */
#ifndef IRB_SEGMENT_CONTOUR_H
#define IRB_SEGMENT_CONTOUR_H

#include "eyes/segment/pyramid.h"
#include "irisbatch/segment.h"

enum { IRB_MAX_RAYS = 96 };

typedef struct irb_point {
    float x, y;
} irb_point;

/* The unit vector of one of `rays` directions, which must divide IRB_MAX_RAYS. */
irb_point irb_ray(int ray, int rays);

/* From the centre to the contour, along a unit vector. */
static inline float irb_contour_radius(const irb_contour *contour, irb_point way) {
    return contour->r * (1 + contour->oval_cos * (way.x * way.x - way.y * way.y) +
                         contour->oval_sin * 2 * way.x * way.y);
}

static inline irb_point irb_contour_point(const irb_contour *contour, irb_point way, float times) {
    float radius = times * irb_contour_radius(contour, way);
    return (irb_point){contour->x + radius * way.x, contour->y + radius * way.y};
}

/* How far a point is outside the contour, in pixels; negative inside. */
static inline float irb_contour_distance(const irb_contour *contour, float x, float y) {
    float dx = x - (float)contour->x, dy = y - (float)contour->y;
    float length = sqrtf(dx * dx + dy * dy + 1e-6f), inverse = 1 / length;
    return length - irb_contour_radius(contour, (irb_point){dx * inverse, dy * inverse});
}

static inline double irb_contour_ovality(const irb_contour *contour) {
    return hypot(contour->oval_cos, contour->oval_sin);
}

/* Where one ray from a centre passes from dark to bright. */
typedef struct irb_edge {
    irb_point at;
    float inner, outer; /* the greys on either side; NaN if the ray leaves the frame */
    float rise;         /* their difference in log grey */
    float weight;       /* in a fit, from 0 to 1. It is 0 if the ray met no edge */
} irb_edge;

typedef struct irb_edges {
    int count;
    irb_edge ray[IRB_MAX_RAYS];
} irb_edges;

/* How to look for edges near a contour. Lengths are shares of its radius. */
typedef struct irb_edge_search {
    const irb_level *level;
    int rays;
    float reach;    /* each way from the contour */
    float softness; /* the edge's expected width */
    /* Slopes are divided by the grey plus this. The smaller it is, the more that favours an edge
     * that starts from black, and the nearer its dark side it puts a soft one. */
    float pedestal;
    bool lasting; /* pass over a rise that falls back further out, as a glint does */
    bool blend;   /* average each ray with its neighbours, for a faint edge in texture */
} irb_edge_search;

void irb_edges_find(const irb_pyramid *pyramid, const irb_contour *near,
                    const irb_edge_search *search, irb_edges *edges);

/* What a fit leans towards where the edges leave it free, and how hard: a pull of 1 is that of all
 * the rays together. */
typedef struct irb_prior {
    irb_contour contour;
    float centre_pull, oval_pull;
} irb_prior;

/* Moves the contour to where most edges agree, within `tolerance` pixels, however wrong the rest
 * are. Its centre must already be within about a third of the radius. */
void irb_contour_consensus(irb_contour *contour, const irb_edges *edges, const irb_prior *prior,
                           float tolerance);

/* Least squares, in which an edge counts less the farther off it is, and not at all beyond
 * `tolerance` pixels. */
void irb_contour_refine(irb_contour *contour, const irb_edges *edges, const irb_prior *prior,
                        float tolerance);

/* The distance from the contour, as a share of its radius, within which half of the edges lie. */
float irb_edges_scatter(const irb_edges *edges, const irb_contour *contour);

static inline bool irb_edge_agrees(const irb_edge *edge, const irb_contour *contour,
                                   float tolerance) {
    return edge->weight > 0 &&
           fabsf(irb_contour_distance(contour, edge->at.x, edge->at.y)) < tolerance;
}

#endif
