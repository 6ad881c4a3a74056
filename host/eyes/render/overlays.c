/* What lies over the surfaces, and hides the iris: glints, hair and spectacles. */
#include "base/util.h"
#include "eyes/render/scene.h"

enum { GLINT_DRAWS, HAIR_DRAWS, SPECTACLE_DRAWS };
enum { GLINT_GREY = 600 }; /* past white, so that it stays white when blurred */

/* An ellipse with a soft edge, whose axes are the face's. */
typedef struct spot {
    irb_xy centre, radii;
    float softness; /* the edge's width, as a share of the radius */
    float grey, opacity;
    bool on_eyeball; /* so that the lids hide it */
} spot;

typedef struct box {
    int left, top, right, bottom; /* the last pixels inside; none if they have crossed */
} box;

static box box_around(const irb_canvas *canvas, irb_xy centre, float reach) {
    return (box){IRB_MAX(ceilf(centre.x - reach), 0), IRB_MAX(ceilf(centre.y - reach), 0),
                 IRB_MIN(floorf(centre.x + reach), canvas->width - 1),
                 IRB_MIN(floorf(centre.y + reach), canvas->height - 1)};
}

static void cover(irb_canvas *canvas, int column, int row, float grey, float opacity) {
    size_t pixel = (size_t)row * canvas->width + column;
    canvas->light[pixel] = irb_blend(canvas->light[pixel], grey, opacity);
    /* Light that is brighter than white drowns the iris before it covers it. */
    float hidden = grey > UINT8_MAX ? opacity * grey / UINT8_MAX : opacity;
    canvas->iris[pixel] *= 1 - IRB_MIN(hidden, 1);
}

static void paint_spot(const irb_scene *scene, irb_canvas *canvas, spot shape) {
    float reach = scene->scale * IRB_MAX(shape.radii.x, shape.radii.y) * (1 + shape.softness / 2);
    box area = box_around(canvas, irb_scene_to_pixels(scene, shape.centre), reach);
    for (int row = area.top; row <= area.bottom; row++)
        for (int column = area.left; column <= area.right; column++) {
            irb_xy at = irb_scene_to_face(scene, column, row);
            if (shape.on_eyeball && (at.y < irb_upper_lid(&scene->lids, at.x) ||
                                     at.y > irb_lower_lid(&scene->lids, at.x)))
                continue;
            float x = (at.x - shape.centre.x) / shape.radii.x;
            float y = (at.y - shape.centre.y) / shape.radii.y;
            float inside = irb_edge(1 - sqrtf(x * x + y * y), shape.softness);
            cover(canvas, column, row, shape.grey, shape.opacity * inside);
        }
}

static irb_xy step_from(irb_xy start, float direction, float distance) {
    return (irb_xy){start.x + distance * cosf(direction), start.y + distance * sinf(direction)};
}

static void paint_glint(const irb_scene *scene, irb_canvas *canvas, irb_xy centre, float radius) {
    paint_spot(scene, canvas, (spot){centre, {2 * radius, 2 * radius}, 2, 255, 0.12f, true});
    paint_spot(scene, canvas, (spot){centre, {radius, radius}, 0.5f, GLINT_GREY, 1, true});
}

/* The lamps, mirrored in the cornea. */
static void paint_lamps(const irb_scene *scene, irb_canvas *canvas, irb_draws *draws) {
    float direction = irb_draw(draws, 0, 2 * M_PI);
    float offset = scene->iris.dilation * irb_draw(draws, 0, scene->lamp_offset);
    irb_xy centre = step_from(irb_pupil_centre(&scene->iris), direction,
                              scene->lamp_ring ? offset / 3 : offset);
    int lamps = scene->lamp_ring ? 8 : irb_draw_chance(draws, 0.5f) ? 2 : 1;
    float spread = scene->lamp_ring ? irb_draw(draws, 0.14f, 0.2f) : irb_draw(draws, 0.06f, 0.14f);
    float radius =
        scene->lamp_ring ? irb_draw(draws, 0.022f, 0.035f) : irb_draw(draws, 0.03f, 0.07f);
    for (int i = 0; i < lamps; i++)
        paint_glint(scene, canvas, step_from(centre, 2 * M_PI * i / lamps, spread), radius);
}

/* The film of tears along each lid mirrors the lamps as short dashes. */
static void paint_tear_line(const irb_scene *scene, irb_canvas *canvas, irb_draws *draws) {
    for (int dashes = irb_draw(draws, 0, 8); dashes > 0; dashes--) {
        float x = scene->iris.centre.x + irb_draw_near(draws, 0.9f);
        float y = irb_draw_chance(draws, 0.7f) ? irb_lower_lid(&scene->lids, x) - 0.015f
                                               : irb_upper_lid(&scene->lids, x) + 0.015f;
        irb_xy radii = {irb_draw(draws, 0.015f, 0.08f), 0.014f};
        paint_spot(scene, canvas, (spot){{x, y}, radii, 1, GLINT_GREY, 0.7f, false});
    }
}

void irb_paint_glints(const irb_scene *scene, irb_canvas *canvas) {
    if (!irb_scene_shows_eye(scene)) return;
    irb_draws draws = {irb_mix(scene->details, GLINT_DRAWS), 0};
    paint_lamps(scene, canvas, &draws);
    paint_tear_line(scene, canvas, &draws);
}

typedef struct hair {
    irb_xy root;
    float direction, curl; /* at the root, and its change by the tip; radians, clockwise from x */
    float length, thickness, grey;
} hair;

/* A row of dabs a pixel apart, which taper to the tip. */
static void paint_one_hair(const irb_scene *scene, irb_canvas *canvas, hair shape) {
    irb_xy at = irb_scene_to_pixels(scene, shape.root);
    int steps = shape.length * scene->scale;
    for (int step = 0; step < steps; step++) {
        float along = (float)step / steps;
        float width = shape.thickness * scene->scale * (1 - 0.8f * along * along);
        float reach = IRB_MAX(0.8f * width, 1), opacity = IRB_MIN(width, 1) / sqrtf(reach);
        box area = box_around(canvas, at, reach);
        for (int row = area.top; row <= area.bottom; row++)
            for (int column = area.left; column <= area.right; column++)
                cover(canvas, column, row, shape.grey,
                      opacity * irb_hill((column - at.x) / reach, (row - at.y) / reach));
        at = step_from(at, scene->tilt + shape.direction + shape.curl * along, 1);
    }
}

/* A lash at `x` on a lid's edge `y`. It points up (-1) or down (1), and fans out to the side. */
static hair lash(const irb_scene *scene, irb_draws *draws, float x, float y, float way) {
    float fan = 0.8f * x / scene->lids.half_width - 0.15f * scene->nose;
    hair shape = {.root = {x, y}, .thickness = scene->hair.thickness};
    shape.direction = way * ((float)M_PI_2 - fan - irb_draw_near(draws, 0.5f));
    shape.curl = -way * (0.6f * fan + irb_draw_near(draws, 0.7f));
    shape.length = scene->hair.length * irb_draw(draws, 0.35f, 1);
    shape.grey = scene->pupil_grey + irb_draw(draws, 0, 35);
    return shape;
}

static void paint_lashes(const irb_scene *scene, irb_canvas *canvas, irb_draws *draws) {
    const irb_scene_lids *lids = &scene->lids;
    for (int i = 0; i < scene->hair.lashes; i++) {
        float x = lids->half_width * (irb_draw(draws, -0.8f, 0.8f) - 0.1f * scene->nose);
        float y = irb_upper_lid(lids, x) - irb_draw(draws, 0.02f, 0.12f);
        bool hangs = irb_draw_chance(draws, scene->hair.hanging);
        hair shape = lash(scene, draws, x, y, hangs ? 1 : -1);
        if (hangs) shape.length *= 0.75f; /* seen more nearly end on */
        paint_one_hair(scene, canvas, shape);
    }
    for (int i = 0; i < scene->hair.lashes / 4; i++) {
        float x = lids->half_width * irb_draw(draws, -0.75f, 0.75f);
        float y = irb_lower_lid(lids, x) + irb_draw(draws, 0.12f, 0.2f);
        hair shape = lash(scene, draws, x, y, 1);
        shape.length *= 0.55f;
        shape.thickness *= 0.5f;
        paint_one_hair(scene, canvas, shape);
    }
}

/* Lashes that stick together, as dark as the pupil. */
static void paint_clump(const irb_scene *scene, irb_canvas *canvas, irb_draws *draws) {
    float middle = scene->iris.centre.x + irb_draw(draws, -1.1f, 1.1f);
    hair shape = lash(scene, draws, middle, 0, 1);
    shape.grey = scene->pupil_grey;
    shape.thickness *= 1.6f;
    for (int i = -4; i <= 4; i++) {
        hair one = shape;
        one.root.x += 0.025f * i;
        one.root.y = irb_upper_lid(&scene->lids, one.root.x) - 0.06f;
        one.direction += 0.025f * i / shape.length; /* so that their tips meet */
        paint_one_hair(scene, canvas, one);
    }
}

static void paint_brow(const irb_scene *scene, irb_canvas *canvas, irb_draws *draws) {
    for (int i = 0; i < 600 * scene->hair.brow_darkness; i++) {
        hair shape = {.thickness = 0.011f, .curl = -0.3f * scene->nose};
        shape.root.x = irb_draw(draws, -2.7f, 2.7f);
        shape.root.y = irb_brow_line(scene, shape.root.x) + 0.1f + irb_draw_near(draws, 0.4f);
        shape.direction = -M_PI_2 - scene->nose * irb_draw(draws, 0.9f, 1.5f);
        shape.length = irb_draw(draws, 0.25f, 0.6f);
        shape.grey = irb_draw(draws, 25, 80);
        paint_one_hair(scene, canvas, shape);
    }
}

/* Dark discs that are not pupils. */
static void paint_moles(const irb_scene *scene, irb_canvas *canvas, irb_draws *draws) {
    for (int moles = irb_draw(draws, 0, 3); moles > 0; moles--) {
        spot mole = {.softness = 0.5f, .grey = scene->pupil_grey};
        int column = irb_draw(draws, 0, canvas->width), row = irb_draw(draws, 0, canvas->height);
        mole.centre = irb_scene_to_face(scene, column, row);
        mole.radii.x = irb_draw(draws, 0.05f, 0.35f);
        mole.radii.y = mole.radii.x * irb_draw(draws, 0.7f, 1.3f);
        mole.opacity = irb_draw(draws, 0.4f, 0.9f);
        paint_spot(scene, canvas, mole);
    }
}

void irb_paint_hair(const irb_scene *scene, irb_canvas *canvas) {
    irb_draws draws = {irb_mix(scene->details, HAIR_DRAWS), 0};
    paint_brow(scene, canvas, &draws);
    if (scene->kind == IRB_SCENE_EYELESS) {
        paint_moles(scene, canvas, &draws);
        return;
    }
    paint_lashes(scene, canvas, &draws);
    for (int i = 0; i < scene->hair.clumps; i++) paint_clump(scene, canvas, &draws);
}

/* The rim is a rounded rectangle, x^4 + y^4 = 1, and the lens within it adds a haze. */
static void paint_rim(const irb_scene *scene, irb_canvas *canvas, irb_draws *draws) {
    irb_xy centre = {.x = irb_draw_near(draws, 0.6f)}, radii = {.x = 3.6f};
    centre.y = irb_draw(draws, 0, scene->kind == IRB_SCENE_HARD ? 1.2f : 0.5f);
    radii.y = irb_draw(draws, 2, 2.6f);
    float half_thickness = irb_draw(draws, 0.04f, 0.16f), haze = irb_draw(draws, 0.02f, 0.1f);
    float grey = irb_draw_chance(draws, 0.7f) ? scene->pupil_grey + 10 : 220;
    for (int row = 0; row < canvas->height; row++)
        for (int column = 0; column < canvas->width; column++) {
            irb_xy at = irb_scene_to_face(scene, column, row);
            float x = (at.x - centre.x) / radii.x, y = (at.y - centre.y) / radii.y;
            float outside = (sqrtf(sqrtf(x * x * x * x + y * y * y * y)) - 1) * radii.y;
            if (outside < 0) cover(canvas, column, row, 180, haze);
            cover(canvas, column, row, grey, irb_edge(half_thickness - fabsf(outside), 0.06f));
        }
}

void irb_paint_spectacles(const irb_scene *scene, irb_canvas *canvas) {
    if (!scene->spectacles) return;
    irb_draws draws = {irb_mix(scene->details, SPECTACLE_DRAWS), 0};
    paint_rim(scene, canvas, &draws);
    /* Each face of the lens mirrors the lamps. */
    for (int face = 0; face < 2; face++) {
        spot glare = {.grey = GLINT_GREY, .opacity = face ? 0.4f : 1};
        glare.centre =
            step_from(scene->iris.centre, irb_draw(&draws, 0, 2 * M_PI), scene->glare_distance);
        glare.radii.x = irb_draw(&draws, 0.12f, 0.45f);
        glare.radii.y = glare.radii.x * irb_draw(&draws, 0.5f, 1.1f);
        glare.softness = irb_draw(&draws, 0.2f, 1);
        paint_spot(scene, canvas, glare);
    }
}
