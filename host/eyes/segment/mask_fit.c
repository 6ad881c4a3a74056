/* Contours from another segmenter's mask. Much of a mask's border is lid, lash or glint, all of
 * which only take iris away. So the true contours are those that fit much of the border and leave
 * next to none of the mask on their wrong side. */
#include "eyes/segment/mask.h"
#include "eyes/segment/numbers.h"

enum { RAYS = IRB_MAX_RAYS };

/* The mask's centre of gravity, and twice its root mean square radius. */
static irb_contour extent_of(const irb_image *mask) {
    double count = 0, x_sum = 0, y_sum = 0, squares = 0;
    for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x++) {
            if (!mask->pixels[(size_t)y * mask->width + x]) continue;
            count++;
            x_sum += x;
            y_sum += y;
            squares += (double)x * x + (double)y * y;
        }
    if (count < RAYS) return (irb_contour){0};
    double x = x_sum / count, y = y_sum / count;
    return (irb_contour){.x = x, .y = y, .r = 2 * sqrt(squares / count - x * x - y * y)};
}

/* Where each ray from a point first enters the mask, and where it last leaves it. */
static void trace(const irb_image *mask, irb_point from, float reach, irb_edges *first,
                  irb_edges *last) {
    const float step = 0.5f;
    first->count = last->count = RAYS;
    for (int ray = 0; ray < RAYS; ray++) {
        irb_point way = irb_ray(ray, RAYS);
        float enters = -1, leaves = -1;
        for (int i = 0; i * step < reach; i++) {
            if (!irb_mask_shows(mask,
                                (irb_point){from.x + i * step * way.x, from.y + i * step * way.y}))
                continue;
            if (enters < 0) enters = IRB_MAX((i - 0.5f) * step, 0);
            leaves = (i + 0.5f) * step;
        }
        first->ray[ray] = (irb_edge){.at = {from.x + enters * way.x, from.y + enters * way.y},
                                     .weight = enters > 0};
        last->ray[ray] = (irb_edge){.at = {from.x + leaves * way.x, from.y + leaves * way.y},
                                    .weight = leaves > 0};
    }
}

static irb_contour circle_through(irb_point a, irb_point b, irb_point c) {
    double bx = b.x - a.x, by = b.y - a.y, cx = c.x - a.x, cy = c.y - a.y;
    double twice = 2 * (bx * cy - by * cx), b2 = bx * bx + by * by, c2 = cx * cx + cy * cy;
    if (fabs(twice) < 1) return (irb_contour){0};
    double x = (cy * b2 - by * c2) / twice, y = (bx * c2 - cx * b2) / twice;
    return (irb_contour){.x = a.x + x, .y = a.y + y, .r = hypot(x, y)};
}

static float tolerance_for(const irb_contour *contour) {
    return 0.8f + 0.02f * contour->r;
}

/* How much of the contour is border, from 0 to 1, less the share of rays with mask well on its
 * wrong side: outside it if `side` is 1, and inside if -1. Border counts by how upright it is,
 * since lids are level, and the half with less of it counts most. */
static float support_of(const irb_contour *contour, const irb_edges *edges, int side) {
    float halves[2] = {0}, wrong = 0, tolerance = tolerance_for(contour);
    for (const irb_edge *edge = edges->ray; edge < edges->ray + edges->count; edge++) {
        float beyond = side * irb_contour_distance(contour, edge->at.x, edge->at.y) / tolerance;
        float across = irb_clamp((edge->at.x - contour->x) / contour->r, -1, 1);
        halves[across < 0] += edge->weight * across * across * IRB_MAX(0, 1 - beyond * beyond / 2);
        wrong += edge->weight * (beyond > 2);
    }
    float least = fminf(halves[0], halves[1]), most = fmaxf(halves[0], halves[1]);
    return (3 * least + most - wrong) / edges->count;
}

/* Tries circles through evenly spaced edges, of a radius under `most`. Returns the support. */
static float fit(const irb_edges *edges, int side, double most, irb_contour *best) {
    float best_support = 0;
    for (int ray = 0; ray < RAYS; ray += 2)
        for (int gap = RAYS / 12; gap <= RAYS * 5 / 12; gap += RAYS / 24) {
            const irb_edge *a = &edges->ray[(ray + RAYS - gap) % RAYS], *b = &edges->ray[ray];
            const irb_edge *c = &edges->ray[(ray + gap) % RAYS];
            irb_contour circle = circle_through(a->at, b->at, c->at);
            if (!a->weight || !b->weight || !c->weight || circle.r < 2 || circle.r > most) continue;
            float support = support_of(&circle, edges, side);
            if (support <= best_support) continue;
            best_support = support;
            *best = circle;
        }
    if (best_support == 0) return 0;
    irb_prior round = {.contour = *best, .oval_pull = 0.02f};
    irb_contour_refine(best, edges, &round, 2 * tolerance_for(best));
    irb_contour_refine(best, edges, &round, tolerance_for(best));
    return support_of(best, edges, side);
}

irb_eye_status irb_mask_fit(const irb_image *mask, irb_eye *eye) {
    const float least_support = 0.4f;
    irb_contour extent = extent_of(mask);
    if (extent.r == 0) return IRB_EYE_COVERED;
    irb_edges inner, outer;
    trace(mask, (irb_point){extent.x, extent.y}, 1.5f * extent.r, &inner, &outer);
    if (fit(&outer, 1, extent.r, &eye->iris) < least_support) return IRB_EYE_BAD_MASK;

    /* The limbus's centre is nearly always in the pupil. If not, a point near it is. */
    for (int i = 0; i <= 8; i++) {
        irb_point from = irb_contour_point(&eye->iris, irb_ray(i % 8, 8), i ? 0.15f : 0);
        trace(mask, from, eye->iris.r, &inner, &outer);
        if (fit(&inner, -1, 0.85 * eye->iris.r, &eye->pupil) >= least_support &&
            eye->pupil.r > 0.12 * eye->iris.r)
            return IRB_EYE_OK;
    }
    eye->pupil = (irb_contour){0};
    return IRB_EYE_BAD_MASK;
}
