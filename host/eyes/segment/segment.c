#include "eyes/segment/segment.h"

#include <string.h>

#include "eyes/segment/boundaries.h"
#include "eyes/segment/mask.h"
#include "eyes/segment/numbers.h"

static const double least_iris_radius = 35;    /* pixels */
static const double clear_pupil_support = 0.8; /* too round to be a patch of something else */
static const double least_dilation = 0.17, least_limbus_support = 0.1;
static const double least_merit = 2.75; /* a confidence of 0.94 */
static const double least_usable = 0.25;
static const double most_ovality = 0.11; /* axes of 4 to 5, as at 37 degrees to the side */

const char *irb_eye_status_name(irb_eye_status status) {
    static const char *const names[IRB_EYE_STATUSES] = {
        [IRB_EYE_OK] = "ok",
        [IRB_EYE_UNREADABLE] = "unreadable image",
        [IRB_EYE_NO_PUPIL] = "no pupil found",
        [IRB_EYE_NO_LIMBUS] = "no limbus found",
        [IRB_EYE_UNSURE] = "uncertain boundaries",
        [IRB_EYE_TWO_EYES] = "more than one eye",
        [IRB_EYE_TOO_SMALL] = "iris too small",
        [IRB_EYE_LOOKS_ASIDE] = "looking aside",
        [IRB_EYE_COVERED] = "iris mostly hidden",
        [IRB_EYE_NO_CIRCLES] = "no circles given",
        [IRB_EYE_BAD_CIRCLES] = "impossible circles",
        [IRB_EYE_NO_MASK] = "no mask given",
        [IRB_EYE_BAD_MASK] = "unfit mask",
    };
    return (unsigned)status < IRB_EYE_STATUSES ? names[status] : NULL;
}

irb_eye irb_eye_blank(irb_eye_status status) {
    irb_eye eye = {.status = status};
    for (int i = 0; i < IRB_QUALITIES; i++) eye.quality[i] = NAN;
    return eye;
}

typedef struct candidate {
    irb_pupil pupil;
    irb_limbus limbuses[IRB_MAX_LIMBUSES];
    irb_contour iris; /* the best of those, */
    float merit;      /* and how good it is with the pupil */
    int limbus_count;
} candidate;

static double apart(const irb_contour *a, const irb_contour *b) {
    return hypot(a->x - b->x, a->y - b->y);
}

static float log_scatter(float scatter) {
    return logf(100 * scatter + 0.3f);
}

/* Roughly the log odds that both contours are right to a tenth of the iris's radius. The weights
 * began as a logistic regression on hard renders and on degraded frames of two real eyes, and were
 * rounded and adjusted on the same. */
static float merit_of(const irb_pupil *pupil, const irb_limbus *limbus) {
    double dilation = pupil->contour.r / limbus->contour.r;
    double offset = apart(&pupil->contour, &limbus->contour) / limbus->contour.r;
    if (dilation < least_dilation || limbus->support < least_limbus_support) return -INFINITY;
    double of_pupil = pupil->support - 1.2 * log_scatter(pupil->scatter) -
                      5.5 * irb_contour_ovality(&pupil->contour);
    double of_limbus = 3.6 * limbus->strength + 3 * limbus->support -
                       1.2 * log_scatter(limbus->scatter) - 20 * limbus->dissent -
                       6 * limbus->beyond - 2 * limbus->outer;
    double of_sides = 1.6 * limbus->weak_side + 4 * fmin(limbus->weak_side, 0.4);
    /* A narrow ring is often the part of the iris within its collarette, a tiny pupil a part of the
     * real one, and a lopsided pair half collarette and half limbus. */
    double of_shape = -10 * fmax(dilation - 0.45, 0) - 16 * fmax(0.27 - dilation, 0) -
                      6 * fmax(offset - 0.06, 0) - 21 * fmax(offset - 0.1, 0);
    return 0.5 + of_pupil + of_limbus + of_sides + of_shape;
}

static void choose_limbus(candidate *eye) {
    eye->merit = -INFINITY;
    for (int i = 0; i < eye->limbus_count; i++) {
        float merit = merit_of(&eye->pupil, &eye->limbuses[i]);
        if (i > 0 && merit <= eye->merit) continue;
        eye->merit = merit;
        eye->iris = eye->limbuses[i].contour;
    }
}

/* Whether `a` makes `b` needless: both are one pupil and `a` is seen better, or `b` is only a patch
 * of the black of `a`. */
static bool displaces(const irb_pupil *a, const irb_pupil *b) {
    double offset = apart(&a->contour, &b->contour), r = a->contour.r;
    if (offset + fabs(b->contour.r - r) < 0.25 * r)
        return a->support > b->support || (a->support == b->support && a < b);
    return b->support < clear_pupil_support && offset + b->contour.r < 1.1 * r &&
           a->grey < b->black + 0.15f && a->support > 0.7f * b->support;
}

/* Whether a clear pupil is well inside the disc. */
static bool holds_pupil(const irb_contour *disc, const irb_pupil *pupils, int count) {
    for (int i = 0; i < count; i++)
        if (apart(disc, &pupils[i].contour) + pupils[i].contour.r < 0.8 * disc->r &&
            pupils[i].support > clear_pupil_support)
            return true;
    return false;
}

static int list_pupils(const irb_pyramid *pyramid, irb_pupil *pupils) {
    irb_disc discs[IRB_MAX_DISCS], *best = discs;
    int disc_count = irb_discs_find(pyramid, discs), count = 0;
    for (irb_disc *disc = discs; disc < discs + disc_count; disc++) {
        count += irb_pupil_fit(pyramid, &disc->contour, &pupils[count]);
        if (disc->votes > best->votes) best = disc;
    }
    /* The best disc may be a dark iris, whose edge outvotes that of its pupil many times over. */
    if (disc_count == 0 || best->contour.r < least_iris_radius) return count;
    for (double dilation = 0.22; dilation < 0.7 && count < IRB_MAX_DISCS; dilation *= 1.4) {
        if (holds_pupil(&best->contour, pupils, count)) break;
        irb_contour inner = {best->contour.x, best->contour.y, .r = dilation * best->contour.r};
        count += irb_pupil_fit(pyramid, &inner, &pupils[count]);
    }
    return count;
}

/* Every believable pupil, with its best limbus if it has one. Returns how many. */
static int list_candidates(const irb_pyramid *pyramid, candidate *list) {
    irb_pupil pupils[IRB_MAX_DISCS];
    int pupil_count = list_pupils(pyramid, pupils), count = 0;
    for (const irb_pupil *pupil = pupils; pupil < pupils + pupil_count; pupil++) {
        bool needless = false;
        for (int i = 0; i < pupil_count; i++) needless |= displaces(&pupils[i], pupil);
        if (needless) continue;
        candidate *eye = &list[count++];
        eye->pupil = *pupil;
        eye->limbus_count = irb_limbus_find(pyramid, &pupil->contour, eye->limbuses);
        choose_limbus(eye);
    }
    return count;
}

/* Either of two eyes would give a sound template, but under the other's label half the time. */
static bool has_second_eye(const candidate *list, int count, const candidate *best) {
    for (const candidate *other = list; other < list + count; other++) {
        if (other->merit < least_merit) continue;
        double size = other->iris.r / best->iris.r;
        if (size > 0.7 && size < 1.4 &&
            apart(&other->pupil.contour, &best->pupil.contour) > 2 * best->iris.r)
            return true;
    }
    return false;
}

static bool pupil_is_inside(const irb_eye *eye) {
    for (int ray = 0; ray < IRB_MAX_RAYS; ray++) {
        irb_point at = irb_contour_point(&eye->pupil, irb_ray(ray, IRB_MAX_RAYS), 1);
        if (!(irb_contour_distance(&eye->iris, at.x, at.y) < -1)) return false;
    }
    return true;
}

static irb_eye_status find_contours(const irb_pyramid *pyramid, irb_eye *eye) {
    candidate list[IRB_MAX_DISCS], *best = list;
    int count = list_candidates(pyramid, list);
    if (count == 0) return IRB_EYE_NO_PUPIL;
    for (int i = 1; i < count; i++)
        if (list[i].merit > best->merit) best = &list[i];
    eye->pupil = best->pupil.contour;
    if (best->limbus_count == 0) return IRB_EYE_NO_LIMBUS;

    g_autofree irb_patch *patch = irb_patch_make(pyramid, &eye->pupil, &best->iris);
    irb_lids lids = irb_lids_find(patch);
    irb_pupil_refit(pyramid, &lids, &best->pupil);
    eye->pupil = best->pupil.contour;
    for (int i = 0; i < best->limbus_count; i++)
        irb_limbus_refit(pyramid, &eye->pupil, &lids, &best->limbuses[i]);
    choose_limbus(best);
    eye->iris = best->iris;
    eye->quality[IRB_CONFIDENCE] = 1 / (1 + expf(-best->merit));
    if (irb_contour_ovality(&eye->pupil) > most_ovality && best->pupil.support > 0.7f)
        return IRB_EYE_LOOKS_ASIDE;
    if (!(best->merit >= least_merit) || !pupil_is_inside(eye)) return IRB_EYE_UNSURE;
    if (eye->iris.r < least_iris_radius) return IRB_EYE_TOO_SMALL;
    return has_second_eye(list, count, best) ? IRB_EYE_TWO_EYES : IRB_EYE_OK;
}

static bool is_possible(const irb_contour *contour, const irb_image *image) {
    return contour->r >= 1 && contour->r <= image->width + image->height && contour->x >= 0 &&
           contour->x < image->width && contour->y >= 0 && contour->y < image->height &&
           irb_contour_ovality(contour) <= 0.3;
}

static irb_eye_status take_contours(const irb_eye *given, const irb_image *image, irb_eye *eye) {
    if (given->pupil.r == 0 && given->iris.r == 0) return IRB_EYE_NO_CIRCLES;
    if (!is_possible(&given->pupil, image) || !is_possible(&given->iris, image))
        return IRB_EYE_BAD_CIRCLES;
    eye->pupil = given->pupil;
    eye->iris = given->iris;
    return pupil_is_inside(eye) ? IRB_EYE_OK : IRB_EYE_BAD_CIRCLES;
}

/* Lids cover the top of an iris and leave its sides. A mask that shows the top instead is a mask of
 * the lids. */
static bool looks_inverted(const irb_image *mask, const irb_eye *eye) {
    int top = 0, sides = 0;
    for (int ray = 0; ray < IRB_MAX_RAYS; ray++) {
        irb_point way = irb_ray(ray, IRB_MAX_RAYS);
        bool shows = irb_mask_shows(mask, irb_contour_point(&eye->iris, way, 0.85f));
        top += shows && way.y < -0.7f;
        sides += shows && way.y >= 0 && way.y < 0.7f;
    }
    return top > 2 * sides;
}

static double rounded(double value, double steps) {
    return round(value * steps) / steps + 0.0; /* never -0 */
}

static irb_contour rounded_contour(irb_contour contour) {
    return (irb_contour){rounded(contour.x, 100), rounded(contour.y, 100), rounded(contour.r, 100),
                         rounded(contour.oval_cos, 1e4), rounded(contour.oval_sin, 1e4)};
}

irb_status irb_capture_segment(irb_capture *capture, const irb_eye *circles, irb_error *error) {
    irb_image *image = &capture->image, *mask = &capture->mask;
    bool mask_given = mask->pixels != NULL;
    if (!mask_given) IRB_TRY(irb_image_create(mask, image->width, image->height, error));
    g_autofree irb_pyramid *pyramid = irb_pyramid_make(image);
    irb_eye eye = irb_eye_blank(IRB_EYE_OK);
    eye.status = circles      ? take_contours(circles, image, &eye)
                 : mask_given ? irb_mask_fit(mask, &eye)
                              : find_contours(pyramid, &eye);
    eye.pupil = rounded_contour(eye.pupil);
    eye.iris = rounded_contour(eye.iris);

    size_t pixels = (size_t)mask->width * mask->height;
    if (eye.status == IRB_EYE_OK) {
        if (mask_given) {
            for (size_t i = 0; i < pixels; i++) mask->pixels[i] = mask->pixels[i] ? UINT8_MAX : 0;
            irb_mask_keep_ring(mask, &eye);
            if (looks_inverted(mask, &eye)) eye.status = IRB_EYE_BAD_MASK;
        } else {
            irb_mask_draw(mask, pyramid, &eye);
        }
        irb_quality_measure(&eye, pyramid, mask);
        if (eye.status == IRB_EYE_OK && eye.quality[IRB_USABLE] < least_usable)
            eye.status = IRB_EYE_COVERED;
    }
    if (eye.status != IRB_EYE_OK) memset(mask->pixels, 0, pixels);
    for (int i = 0; i < IRB_QUALITIES; i++) eye.quality[i] = rounded(eye.quality[i], 1000);
    capture->eye = eye;
    return IRB_OK;
}
