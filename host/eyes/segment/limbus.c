/* The limbus is faint and soft, so no single ray can be trusted to find it. Rays from the pupil's
 * centre are sampled at radii that grow by a fixed ratio. Moving a circle's centre by a share of
 * its radius then moves each ray's samples by a fixed count, whatever the radius, and all radii are
 * scored at once by adding shifted rows. */
#include "eyes/segment/boundaries.h"
#include "eyes/segment/numbers.h"

enum {
    SIDE_RAYS = 22, /* on each side, from 26 degrees above the level to 53 below */
    RAYS_ABOVE = 7,
    RADII = 88,
    SLACK = 16,    /* empty samples at both ends of a ray, for shifts to reach into */
    NEAR = 2,      /* samples each way that show an edge, */
    FAR = 7,       /* and that show that it is a lasting step */
    APART = 7,     /* samples between two circles that count as different: 15% */
    FARTHEST = 42, /* from a collarette to the limbus: 2.3 times as far out */
    MOVES_X = 8,   /* of the centre, each way */
    MOVES_Y = 5,
};
static const float first_radius = 1.12f; /* in pupil radii */
static const float growth = 0.02f;       /* of the log radius from one sample to the next */
static const float move = 0.025f;        /* of the centre, in iris radii */

typedef struct votes {
    float ray[2][SIDE_RAYS][SLACK + RADII + SLACK]; /* right, then left */
} votes;

static int side_ray(int side, int index) {
    int right = index - RAYS_ABOVE;
    return (IRB_MAX_RAYS + (side ? IRB_MAX_RAYS / 2 - right : right)) % IRB_MAX_RAYS;
}

/* A slightly oval pupil is just that. A very oval one is seen from the side, as the limbus is. */
static irb_contour expected_shape(const irb_contour *pupil) {
    double ovality = irb_contour_ovality(pupil), natural = 0.05;
    double share = ovality * ovality / (ovality * ovality + natural * natural);
    return (irb_contour){pupil->x, pupil->y, pupil->r, share * pupil->oval_cos,
                         share * pupil->oval_sin};
}

/* The mean rise over `reach` samples each way, from running sums of the first `count`. */
static float rise_at(const float *sums, int count, int at, int reach) {
    int first = IRB_MAX(at - reach, 0), last = IRB_MIN(at + reach, count - 1);
    return (sums[last + 1] - sums[at + 1]) / (last - at) - (sums[at] - sums[first]) / (at - first);
}

/* A stretch of white with something much darker beyond it is usually glare, but may be sclera
 * before a lid. So its edge votes only as a faint one would. */
static void doubt_glare(const irb_pyramid *pyramid, const float *sums, int count, float *row) {
    float white = irb_log_white(pyramid), darkest = INFINITY;
    for (int i = count - 1; i >= 0; i--) {
        float grey = sums[i + 1] - sums[i];
        darkest = IRB_MIN(darkest, grey);
        if (grey < white || grey < darkest + 0.5f) continue;
        for (int near = i - FAR; near <= i + FAR; near++) row[near] = IRB_MIN(row[near], 0.4f);
    }
}

/* A vote levels off towards 1 or -1, so that a few rays through glare cannot outvote the rest. */
static void cast_votes(const irb_pyramid *pyramid, const irb_contour *shape, votes *all) {
    const irb_level *levels[RADII];
    float times[RADII];
    for (int i = 0; i < RADII; i++) {
        times[i] = first_radius * expf(growth * i);
        levels[i] = &pyramid->plain[irb_pyramid_level(pyramid, times[i] * shape->r, 24)];
    }
    for (int side = 0; side < 2; side++)
        for (int ray = 0; ray < SIDE_RAYS; ray++) {
            irb_point way = irb_ray(side_ray(side, ray), IRB_MAX_RAYS);
            float sums[RADII + 1] = {0};
            int count = 0;
            for (; count < RADII; count++) {
                irb_point at = irb_contour_point(shape, way, times[count]);
                float grey = irb_sample(levels[count], at.x, at.y);
                if (isnan(grey)) break;
                sums[count + 1] = sums[count] + irb_log_grey(pyramid, grey);
            }
            for (int i = NEAR; i < count - 1; i++) {
                float near = rise_at(sums, count, i, NEAR), far = rise_at(sums, count, i, FAR);
                float rise = near + 0.5f * IRB_MIN(far, 2 * IRB_MAX(near, 0));
                all->ray[side][ray][SLACK + i] = rise / (fabsf(rise) + 0.12f);
            }
            doubt_glare(pyramid, sums, count, all->ray[side][ray] + SLACK);
        }
}

typedef struct circle {
    float strength, dx, dy; /* the centre's move from the pupil's, in radii */
} circle;

typedef struct best_circles {
    circle by_radius[RADII];
    /* The mean vote of each side alone, by where the circle is level with the pupil's centre. */
    float by_side[2][SLACK + RADII + SLACK];
} best_circles;

/* How far along `by_side` a move of the centre puts a circle. */
static int level_sample(int side, float dx) {
    return (int)(SLACK + 0.5f + (side ? -dx : dx) / growth);
}

/* Both sides must agree, though one may be much fainter. */
static void try_centre(const votes *all, float dx, float dy, best_circles *best) {
    float sums[2][RADII] = {0};
    for (int side = 0; side < 2; side++)
        for (int ray = 0; ray < SIDE_RAYS; ray++) {
            irb_point way = irb_ray(side_ray(side, ray), IRB_MAX_RAYS);
            float along = dx * way.x + dy * way.y, across = dx * way.y - dy * way.x;
            float log_radius = along - (along * along + across * across) / 2;
            const float *row = all->ray[side][ray] + (int)(SLACK + 0.5f + log_radius / growth);
            for (int i = 0; i < RADII; i++) sums[side][i] += row[i];
        }
    /* A centre is likelier near the pupil's, above all in height, of which the sides say little. */
    float likely = (1 - 6 * dx * dx - 12 * dy * dy) / SIDE_RAYS;
    for (int i = 0; i < RADII; i++) {
        float weak = IRB_MIN(sums[0][i], sums[1][i]), strong = IRB_MAX(sums[0][i], sums[1][i]);
        float strength = likely * (0.6f * weak + 0.4f * strong);
        if (strength > best->by_radius[i].strength) best->by_radius[i] = (circle){strength, dx, dy};
    }
    for (int side = 0; side < 2; side++) {
        float *alone = best->by_side[side] + level_sample(side, dx);
        for (int i = 0; i < RADII; i++) alone[i] = IRB_MAX(alone[i], likely * sums[side][i]);
    }
}

/* The strongest edge well outside a circle, on either side. */
static float edge_beyond(const best_circles *best, int radius) {
    enum { NEAREST = 9 }; /* samples: 1.2 times as far out */
    float strongest = 0;
    for (int side = 0; side < 2; side++) {
        int at = radius + level_sample(side, best->by_radius[radius].dx);
        for (int i = at + NEAREST; i <= at + FARTHEST && i < SLACK + RADII; i++)
            strongest = IRB_MAX(strongest, best->by_side[side][i]);
    }
    return strongest;
}

/* The same for a circle that both sides agree on. */
static float circle_beyond(const best_circles *best, int radius) {
    float strongest = 0;
    for (int i = radius + APART; i <= radius + FARTHEST && i < RADII; i++)
        strongest = IRB_MAX(strongest, best->by_radius[i].strength);
    return strongest;
}

/* Lists the strongest peaks over the radius, each at its best centre. Returns how many. */
static int search(const irb_pyramid *pyramid, const irb_contour *shape, irb_limbus *limbuses) {
    enum { SMALLEST = 8 }; /* in samples: a dilation of 0.76 */
    votes all = {0};
    cast_votes(pyramid, shape, &all);
    best_circles tried = {0};
    const circle *best = tried.by_radius;
    for (int y = -MOVES_Y; y <= MOVES_Y; y++)
        for (int x = -MOVES_X; x <= MOVES_X; x++) try_centre(&all, x * move, y * move, &tried);

    int count = 0;
    for (bool taken[RADII] = {0}; count < IRB_MAX_LIMBUSES; count++) {
        int winner = 0;
        for (int i = SMALLEST; i < RADII - 1; i++) {
            float here = best[i].strength;
            if (!taken[i] && here >= best[i - 1].strength && here >= best[i + 1].strength &&
                (!winner || here > best[winner].strength))
                winner = i;
        }
        circle found = best[winner];
        if (!winner || found.strength < (count ? 0.3f * limbuses[0].strength : 0.06f)) break;
        for (int i = 0; i < RADII; i++) taken[i] |= abs(i - winner) < APART;
        double r = shape->r * first_radius * expf(growth * winner);
        limbuses[count] = (irb_limbus){
            {shape->x + r * found.dx, shape->y + r * found.dy, r, shape->oval_cos, shape->oval_sin},
            .strength = found.strength,
            .beyond = edge_beyond(&tried, winner),
            .outer = circle_beyond(&tried, winner) / (found.strength + 0.1f)};
    }
    return count;
}

static bool is_at_side(int ray) {
    int from_right = (ray + RAYS_ABOVE) % IRB_MAX_RAYS;
    int from_left = (IRB_MAX_RAYS * 3 / 2 + RAYS_ABOVE - ray) % IRB_MAX_RAYS;
    return from_right < SIDE_RAYS || from_left < SIDE_RAYS;
}

/* Keeps the edges that can be limbus: clear of the lids, and with iris on their inner side rather
 * than lashes or glare. Without lids, only the sides are known to be clear. */
static void keep_clear(const irb_pyramid *pyramid, const irb_contour *contour, const irb_lids *lids,
                       irb_edges *edges) {
    float inner[2][IRB_MAX_RAYS], outer[2][IRB_MAX_RAYS];
    int counts[2] = {0};
    for (int ray = 0; ray < IRB_MAX_RAYS; ray++) {
        irb_edge *edge = &edges->ray[ray];
        irb_point way = irb_ray(ray, IRB_MAX_RAYS), at = irb_contour_point(contour, way, 1.06f);
        bool clear = lids ? irb_lids_leave_open(lids, at.x, at.y - 0.05f * contour->r) &&
                                irb_lids_leave_open(lids, at.x, at.y + 0.02f * contour->r)
                          : is_at_side(ray);
        if (!clear) edge->weight = 0;
        if (edge->weight == 0) continue;
        int side = way.x < 0;
        inner[side][counts[side]] = edge->inner;
        outer[side][counts[side]++] = edge->outer;
    }
    for (int side = 0; side < 2; side++) {
        float iris = irb_median(inner[side], counts[side]) + pyramid->pedestal;
        float sclera = irb_quantile(outer[side], counts[side], 0.4f) + pyramid->pedestal;
        for (int ray = 0; ray < IRB_MAX_RAYS; ray++) {
            irb_edge *edge = &edges->ray[ray];
            float inside = (edge->inner + pyramid->pedestal) / iris;
            float outside = (edge->outer + pyramid->pedestal) / sclera;
            if ((irb_ray(ray, IRB_MAX_RAYS).x < 0) == side &&
                (inside < 0.78f || inside > 1.35f || outside > 1.25f))
                edge->weight = 0;
        }
    }
}

static void count_support(const irb_edges *edges, float tolerance, irb_limbus *limbus) {
    int seen = 0, elsewhere = 0, on_side[2] = {0};
    for (int ray = 0; ray < IRB_MAX_RAYS; ray++) {
        const irb_edge *edge = &edges->ray[ray];
        bool agrees = irb_edge_agrees(edge, &limbus->contour, tolerance) && edge->rise > 0.02f;
        seen += agrees;
        elsewhere += !agrees && edge->weight > 0;
        on_side[irb_ray(ray, IRB_MAX_RAYS).x < 0] += agrees && is_at_side(ray);
    }
    limbus->support = (float)seen / IRB_MAX_RAYS;
    limbus->dissent = (float)elsewhere / IRB_MAX_RAYS;
    limbus->weak_side = (float)IRB_MIN(on_side[0], on_side[1]) / SIDE_RAYS;
    limbus->scatter = irb_edges_scatter(edges, &limbus->contour);
}

static void fit(const irb_pyramid *pyramid, const irb_contour *pupil, const irb_lids *lids,
                irb_limbus *limbus) {
    irb_contour *contour = &limbus->contour;
    irb_edge_search near = {.level = &pyramid->plain[irb_pyramid_level(pyramid, contour->r, 32)],
                            .rays = IRB_MAX_RAYS,
                            .reach = 0.1f,
                            .softness = 0.04f,
                            .pedestal = 20 * pyramid->pedestal,
                            .blend = true};
    irb_edges edges;
    irb_edges_find(pyramid, contour, &near, &edges);
    keep_clear(pyramid, contour, lids, &edges);
    irb_prior prior = {expected_shape(pupil), .centre_pull = 0.001f, .oval_pull = 0.027f};
    float tolerance = 0.035f * contour->r;
    if (lids) irb_contour_consensus(contour, &edges, &prior, tolerance);
    irb_contour_refine(contour, &edges, &prior, 2 * tolerance);
    count_support(&edges, tolerance, limbus);
}

int irb_limbus_find(const irb_pyramid *pyramid, const irb_contour *pupil,
                    irb_limbus limbuses[IRB_MAX_LIMBUSES]) {
    irb_contour shape = expected_shape(pupil);
    int count = search(pyramid, &shape, limbuses);
    for (int i = 0; i < count; i++) fit(pyramid, pupil, NULL, &limbuses[i]);
    return count;
}

void irb_limbus_refit(const irb_pyramid *pyramid, const irb_contour *pupil, const irb_lids *lids,
                      irb_limbus *limbus) {
    for (int round = 0; round < 2; round++) fit(pyramid, pupil, lids, limbus);
}
