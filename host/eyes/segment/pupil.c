/* The pupil, first roughly and without glints, then to a fraction of a pixel. */
#include "eyes/segment/boundaries.h"
#include "eyes/segment/numbers.h"

static const float least_rough_support = 0.35f;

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

/* An edge of the pupil starts from the pupil's black, and ends in iris rather than in a glint. */
static void drop_strangers(irb_edges *edges, irb_edge usual) {
    float step = usual.outer - usual.inner;
    for (irb_edge *edge = edges->ray; edge < edges->ray + edges->count; edge++)
        if (edge->inner > usual.inner + 0.6f * step || edge->outer > usual.outer + 1.5f * step)
            edge->weight = 0;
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
static bool greys_fit(const irb_pyramid *pyramid, float outer, irb_pupil *pupil) {
    const irb_contour *contour = &pupil->contour;
    float rim = band_grey(pyramid, contour, 0.55f, 0.9f, 0.1f);
    float middle = band_grey(pyramid, contour, 0.1f, 0.4f, 0.3f);
    float lamps =
        fmaxf(irb_log_grey(pyramid, outer), band_grey(pyramid, contour, 1.25f, 1.55f, 0.7f));
    float past_lamps = band_grey(pyramid, contour, 2, 2.8f, 0.6f);
    pupil->black = fminf(rim, middle);
    pupil->rise = band_grey(pyramid, contour, 1.2f, 1.8f, 0.25f) - pupil->black;
    pupil->grey = band_grey(pyramid, contour, 0.55f, 0.9f, 0.35f);
    /* An iris may be brightest around its pupil too, but lamps leave a scalloped edge. */
    bool among_lamps = lamps - past_lamps > (pupil->support < 0.9f ? 0.3f : 0.6f);
    return pupil->rise > 0 && rim - middle < 0.55f * pupil->rise && !among_lamps;
}

/* Both fits return the usual edge. */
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

static irb_edge fit_finely(const irb_pyramid *pyramid, irb_pupil *pupil, const irb_prior *prior,
                           irb_edge before) {
    irb_contour *contour = &pupil->contour;
    /* The iris's rim is dark, so halfway from black to iris would be too far out. */
    irb_edge_search search = {.level = &pyramid->plain[irb_pyramid_level(pyramid, contour->r, 40)],
                              .rays = IRB_MAX_RAYS,
                              .reach = 0.24f,
                              .softness = IRB_MAX(0.04f, 1.4f / contour->r),
                              .pedestal = 0.9f * (before.outer - before.inner) - before.inner};
    irb_edges edges;
    irb_edges_find(pyramid, contour, &search, &edges);
    float tolerance = 0.5f + 0.025f * contour->r;
    drop_strangers(&edges, usual_edge(&edges, contour, 2 * tolerance));
    irb_contour_consensus(contour, &edges, prior, tolerance);
    irb_contour_refine(contour, &edges, prior, 2.2f * tolerance);
    pupil->scatter = irb_edges_scatter(&edges, contour);
    return usual_edge(&edges, contour, tolerance);
}

bool irb_pupil_fit(const irb_pyramid *pyramid, const irb_contour *disc, irb_pupil *pupil) {
    pupil->contour = *disc;
    irb_prior round = {.contour = *disc, .oval_pull = 0.01f};
    irb_edge usual = fit_roughly(pyramid, &pupil->contour, &round);
    if (usual.weight < least_rough_support) return false;
    usual = fit_finely(pyramid, pupil, &round, usual);
    /* More of an oval pupil's edge may have come within reach. */
    if (usual.weight > least_rough_support && usual.weight < 0.9f)
        usual = fit_finely(pyramid, pupil, &round, usual);
    pupil->support = usual.weight;
    return pupil->support > 0 && greys_fit(pyramid, usual.outer, pupil);
}
