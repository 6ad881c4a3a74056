/* The strongest rise in brightness along each ray across a contour. */
#include "eyes/segment/contour.h"
#include "eyes/segment/numbers.h"

enum {
    TAPS = 3, /* samples on each side of a slope; two make the search's softness */
    MAX_SAMPLES = 48,
};

irb_point irb_ray(int ray, int rays) {
    static irb_point ways[IRB_MAX_RAYS];
    static gsize filled;
    if (g_once_init_enter(&filled)) {
        for (int i = 0; i < IRB_MAX_RAYS; i++)
            ways[i] =
                (irb_point){cos(2 * M_PI * i / IRB_MAX_RAYS), sin(2 * M_PI * i / IRB_MAX_RAYS)};
        g_once_init_leave(&filled, 1);
    }
    return ways[ray * (IRB_MAX_RAYS / rays)];
}

/* A Gaussian's derivative, nearly, over the grey. */
static float slope_at(const float *at, float pedestal) {
    float grey = (at[-1] + at[0] + at[1]) / 3 + pedestal;
    return (2 * (at[1] - at[-1]) + 2 * (at[2] - at[-2]) + (at[3] - at[-3])) / IRB_MAX(grey, 1);
}

/* The steepest peak of slope, to a fraction of a sample; negative if there is none. Peaks far from
 * the middle count for less. Comparisons with NaN fail, which passes over what is off the frame. */
static float steepest(const float *values, int count, float pedestal) {
    float slopes[MAX_SAMPLES] = {0}, best = 0, where = -1, middle = (count - 1) / 2.0f;
    for (int i = TAPS; i < count - TAPS; i++) slopes[i] = slope_at(values + i, pedestal);
    for (int i = TAPS + 1; i < count - TAPS - 1; i++) {
        float before = slopes[i - 1], here = slopes[i], after = slopes[i + 1];
        float away = (i - middle) / (middle - TAPS), merit = here * (1 - 0.6f * away * away);
        if (!(merit > best && here > before && here >= after)) continue;
        best = merit;
        where = i + 0.5f * (after - before) / (2 * here - before - after);
    }
    return where;
}

/* Repeats a ray's last grey a little way off the frame, so that an edge at the border is seen. */
static void extend_past_frame(float *greys, int count) {
    int end = count;
    while (end > 0 && isnan(greys[end - 1])) end--;
    for (int i = end; i > 0 && i < count && i <= end + TAPS; i++) greys[i] = greys[i - 1];
}

/* Edges much fainter than most are probably something else. */
static void weigh(irb_edges *edges) {
    float rises[IRB_MAX_RAYS];
    int count = 0;
    for (int i = 0; i < edges->count; i++)
        if (edges->ray[i].rise > 0) rises[count++] = edges->ray[i].rise;
    float usual = irb_median(rises, count);
    for (irb_edge *edge = edges->ray; edge < edges->ray + edges->count; edge++)
        edge->weight = edge->rise > 0 ? IRB_MIN(1, 1.5f * edge->rise / usual) : 0;
}

void irb_edges_find(const irb_pyramid *pyramid, const irb_contour *near,
                    const irb_edge_search *search, irb_edges *edges) {
    float step = search->softness / 2;
    int rays = edges->count = search->rays;
    int half = IRB_MIN((int)ceilf(search->reach / step) + TAPS + 1, (MAX_SAMPLES - 1) / 2);
    int count = 2 * half + 1;

    float greys[IRB_MAX_RAYS][MAX_SAMPLES] = {0};
    for (int ray = 0; ray < rays; ray++) {
        irb_point way = irb_ray(ray, rays), middle = irb_contour_point(near, way, 1);
        float stride = step * irb_contour_radius(near, way);
        for (int i = -half; i <= half; i++)
            greys[ray][half + i] = irb_sample(search->level, middle.x + i * stride * way.x,
                                              middle.y + i * stride * way.y);
        extend_past_frame(greys[ray], count);
    }
    for (int ray = 0; ray < rays; ray++) {
        float grey[MAX_SAMPLES] = {0};
        const float *before = greys[(ray + rays - 1) % rays], *after = greys[(ray + 1) % rays];
        for (int i = 0; i < count; i++)
            grey[i] = search->blend ? (before[i] + greys[ray][i] + after[i]) / 3 : greys[ray][i];
        for (int i = count - 2; search->lasting && i >= 0; i--)
            if (grey[i + 1] < grey[i]) grey[i] = grey[i + 1];

        irb_edge *edge = &edges->ray[ray];
        *edge = (irb_edge){.inner = grey[half - TAPS], .outer = grey[half + TAPS]};
        float where = steepest(grey, count, search->pedestal);
        if (where < 0) continue;
        const float *at = grey + (int)(where + 0.5f);
        edge->at = irb_contour_point(near, irb_ray(ray, rays), 1 + (where - half) * step);
        edge->inner = (at[-TAPS] + at[1 - TAPS]) / 2;
        edge->outer = (at[TAPS] + at[TAPS - 1]) / 2;
        edge->rise = irb_log_grey(pyramid, edge->outer) - irb_log_grey(pyramid, edge->inner);
    }
    weigh(edges);
}

float irb_edges_scatter(const irb_edges *edges, const irb_contour *contour) {
    float distances[IRB_MAX_RAYS];
    int count = 0;
    for (const irb_edge *edge = edges->ray; edge < edges->ray + edges->count; edge++)
        if (edge->weight > 0)
            distances[count++] = fabsf(irb_contour_distance(contour, edge->at.x, edge->at.y));
    return count ? irb_median(distances, count) / contour->r : 1;
}
