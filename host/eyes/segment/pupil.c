/* The pupil is fitted three times: roughly, on the image without its glints; then to a fraction of
 * a pixel; and, once the lids are known, to the part that they leave open. */
#include "eyes/segment/boundaries.h"
#include "eyes/segment/numbers.h"

static const float least_rough_support = 0.35f, least_support = 0.5f;
static const float whole_support = 0.9f; /* from here, nothing hides the edge */
static const double least_rise = 0.12;   /* from its black to what is around it */

/* The median inner and outer greys of the edges on a contour, and in `weight` their share
 * of the rays. */
static irb_edge usual_edge(const irb_edges *edges, const irb_contour *contour, float tolerance) {
    float inner[IRB_MAX_RAYS], outer[IRB_MAX_RAYS], weight = 0;
    int count = 0;
    for (const irb_edge *edge = edges->ray; edge < edges->ray + edges->count; edge++) {
        if (!irb_edge_agrees(edge, contour, tolerance)) continue;
        inner[count] = edge->inner;
        outer[count++] = edge->outer;
        weight += edge->weight;
    }
    return (irb_edge){.inner = irb_median(inner, count),
                      .outer = irb_median(outer, count),
                      .weight = weight / edges->count};
}

/* How far an edge may be from a fitted pupil, in pixels. */
static float fine_tolerance(const irb_contour *contour) {
    return 0.5f + 0.025f * contour->r;
}

/* An edge of the pupil starts from the pupil's black, give or take `leeway` of the usual step,
 * and ends in iris rather than in a glint. */
static void drop_strangers(irb_edges *edges, irb_edge usual, float leeway) {
    float step = usual.outer - usual.inner;
    for (irb_edge *edge = edges->ray; edge < edges->ray + edges->count; edge++)
        if (edge->inner > usual.inner + leeway * step || edge->outer > usual.outer + 1.5f * step)
            edge->weight = 0;
}

/* An upper lid's shadow and lashes reach below its margin. */
static void drop_hidden(irb_edges *edges, const irb_contour *contour, const irb_lids *lids) {
    for (int ray = 0; ray < edges->count; ray++) {
        irb_point at = irb_contour_point(contour, irb_ray(ray, edges->count), 1.1f);
        if (!irb_lids_leave_open(lids, at.x, at.y - 0.12f * contour->r)) edges->ray[ray].weight = 0;
    }
}

/* A quantile of the log grey from `first` to `last` times the contour. The top quarter of the turn
 * is left out, as it is often lid. */
static float band_grey(const irb_pyramid *pyramid, const irb_contour *contour, float first,
                       float last, float share) {
    enum { RINGS = 3, RAYS = 32 };
    const irb_level *level = &pyramid->plain[irb_pyramid_level(pyramid, contour->r, 12)];
    float greys[RINGS * RAYS];
    int count = 0;
    for (int ray = 0; ray < RAYS; ray++) {
        irb_point way = irb_ray(ray, RAYS);
        for (int ring = 0; ring < RINGS && way.y > -0.7f; ring++) {
            irb_point at =
                irb_contour_point(contour, way, first + (last - first) * ring / (RINGS - 1));
            greys[count] = irb_sample(level, at.x, at.y);
            count += !isnan(greys[count]);
        }
    }
    return irb_log_grey(pyramid, irb_quantile(greys, count, share));
}

/* A pupil is evenly black, and darker than nearly all around it. That tells it from a clump of
 * lashes, from a whole iris, and from the gap in a mirrored ring of lamps. Also sets its greys. */
static bool greys_fit(const irb_pyramid *pyramid, irb_pupil *pupil) {
    const irb_contour *contour = &pupil->contour;
    float rim = band_grey(pyramid, contour, 0.55f, 0.9f, 0.1f);
    float middle = band_grey(pyramid, contour, 0.1f, 0.4f, 0.3f);
    float lamps = fmaxf(irb_log_grey(pyramid, pupil->usual.outer),
                        band_grey(pyramid, contour, 1.25f, 1.55f, 0.7f));
    float past_lamps = band_grey(pyramid, contour, 2, 2.8f, 0.6f);
    pupil->black = fminf(rim, middle);
    pupil->grey = band_grey(pyramid, contour, 0.55f, 0.9f, 0.35f);
    float rise = band_grey(pyramid, contour, 1.2f, 1.8f, 0.25f) - pupil->black;
    /* An iris may be brightest around its pupil too, but lamps leave a scalloped edge. */
    bool among_lamps = lamps - past_lamps > (pupil->support < whole_support ? 0.3f : 0.6f);
    return rise >= least_rise && rim - middle < 0.55f * rise && !among_lamps;
}

/* Returns the usual edge. */
static irb_edge fit_roughly(const irb_pyramid *pyramid, irb_contour *contour,
                            const irb_prior *prior) {
    irb_edge_search search = {.level = &pyramid->matt[irb_pyramid_level(pyramid, contour->r, 10)],
                              .rays = 48,
                              .reach = 0.4f,
                              .softness = 0.1f,
                              .pedestal = pyramid->pedestal,
                              .lasting = true};
    irb_edges edges;
    irb_edges_find(pyramid, contour, &search, &edges);
    float tolerance = 0.5f + 0.05f * contour->r;
    irb_contour_consensus(contour, &edges, prior, tolerance);
    irb_contour_refine(contour, &edges, prior, 1.5f * tolerance);
    return usual_edge(&edges, contour, tolerance);
}

/* Renews the contour and the evidence of its edge. `lids` is NULL until they are known. */
static void fit_finely(const irb_pyramid *pyramid, irb_pupil *pupil, const irb_prior *prior,
                       const irb_lids *lids) {
    irb_contour *contour = &pupil->contour;
    irb_edge before = pupil->usual;
    /* The iris's rim is dark, so halfway from black to iris would be too far out. */
    irb_edge_search search = {.level = &pyramid->plain[irb_pyramid_level(pyramid, contour->r, 40)],
                              .rays = IRB_MAX_RAYS,
                              .reach = 0.24f,
                              .softness = IRB_MAX(0.04f, 1.4f / contour->r),
                              .pedestal = 0.9f * (before.outer - before.inner) - before.inner};
    irb_edges edges;
    irb_edges_find(pyramid, contour, &search, &edges);
    float tolerance = fine_tolerance(contour);
    if (lids) drop_hidden(&edges, contour, lids);
    drop_strangers(&edges, usual_edge(&edges, contour, 2 * tolerance), 0.6f);
    irb_contour_consensus(contour, &edges, prior, tolerance);
    irb_contour_refine(contour, &edges, prior, 2.2f * tolerance);
    pupil->scatter = irb_edges_scatter(&edges, contour);
    pupil->usual = usual_edge(&edges, contour, tolerance);
    pupil->support = pupil->usual.weight;
}

bool irb_pupil_fit(const irb_pyramid *pyramid, const irb_contour *disc, irb_pupil *pupil) {
    pupil->contour = *disc;
    irb_prior round = {.contour = *disc, .oval_pull = 0.01f};
    pupil->usual = fit_roughly(pyramid, &pupil->contour, &round);
    if (pupil->usual.weight < least_rough_support) return false;
    fit_finely(pyramid, pupil, &round, NULL);
    /* More of an oval pupil's edge may have come within reach. */
    if (pupil->support > least_rough_support && pupil->support < whole_support)
        fit_finely(pyramid, pupil, &round, NULL);
    return pupil->support >= least_support && greys_fit(pyramid, pupil);
}

/* Where a ray leaves the pupil's black. The iris begins with a ruff, which in a dark iris is nearly
 * as black. The steepest point wanders over that long ramp, but a level of grey does not. */
static irb_edge leave_black(const irb_level *level, const irb_contour *contour, irb_point way) {
    enum { HALF = 8, COUNT = 2 * HALF + 1 };
    float step = (0.07f + 2 / contour->r) / HALF, grey[COUNT];
    for (int i = 0; i < COUNT; i++) {
        irb_point at = irb_contour_point(contour, way, 1 + (i - HALF) * step);
        grey[i] = irb_sample(level, at.x, at.y);
        if (isnan(grey[i])) return (irb_edge){0};
    }
    /* Glints have halos, so the black is the darkest stretch of the inner half. */
    irb_edge edge = {.inner = INFINITY,
                     .outer = (grey[COUNT - 3] + grey[COUNT - 2] + grey[COUNT - 1]) / 3};
    for (int i = 1; i < HALF; i++)
        edge.inner = IRB_MIN(edge.inner, (grey[i - 1] + grey[i] + grey[i + 1]) / 3);
    if (edge.outer <= edge.inner) return edge;

    /* Most of the way to the ruff's grey, but clear of the noise in the black. */
    float ruff = 0.7f * edge.outer;
    float crossing =
        edge.inner + IRB_MAX(0.65f * (ruff - edge.inner), 0.17f * (edge.outer - edge.inner));
    for (int i = COUNT - 3; i >= 0; i--) {
        if (grey[i] >= crossing || grey[i + 1] < crossing) continue;
        float where = i + (crossing - grey[i]) / (grey[i + 1] - grey[i]);
        edge.at = irb_contour_point(contour, way, 1 + (where - HALF) * step);
        edge.weight = 1;
        break;
    }
    return edge;
}

static void fit_exactly(const irb_pyramid *pyramid, irb_contour *contour, const irb_prior *prior,
                        const irb_lids *lids) {
    const irb_level *level = &pyramid->plain[irb_pyramid_level(pyramid, contour->r, 40)];
    irb_edges edges = {.count = IRB_MAX_RAYS};
    for (int ray = 0; ray < edges.count; ray++)
        edges.ray[ray] = leave_black(level, contour, irb_ray(ray, edges.count));
    drop_hidden(&edges, contour, lids);
    irb_edge usual = usual_edge(&edges, contour, 2 * fine_tolerance(contour));
    if (usual.weight < 0.25f) return;

    drop_strangers(&edges, usual, 0.3f);
    /* The variance of a crossing falls with the square of its step. */
    for (irb_edge *edge = edges.ray; edge < edges.ray + edges.count; edge++) {
        float step = irb_clamp((edge->outer - edge->inner) / (usual.outer - usual.inner), 0, 1);
        edge->weight *= step * step;
    }
    irb_contour_refine(contour, &edges, prior, 2.2f * fine_tolerance(contour));
}

void irb_pupil_refit(const irb_pyramid *pyramid, const irb_lids *lids, irb_pupil *pupil) {
    irb_prior round = {{pupil->contour.x, pupil->contour.y, .r = pupil->contour.r},
                       .oval_pull = 0.012f};
    irb_pupil open = *pupil;
    if (pupil->support < whole_support) fit_finely(pyramid, &open, &round, lids);
    for (int turn = 0; turn < 2; turn++) fit_exactly(pyramid, &open.contour, &round, lids);
    pupil->contour = open.contour;
}
