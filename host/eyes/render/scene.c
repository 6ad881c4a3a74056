/* Choosing a scene: what belongs to the eye, and what changes from one capture to the next. */
#include "eyes/render/scene.h"

#include "base/util.h"

typedef struct range {
    float low, high;
} range;

/* How bad each thing may get. Lengths are in iris radii and angles in degrees. */
typedef struct conditions {
    range dilation;
    float pupil_offset, pupil_waves;
    range limbus_width, collarette_step;
    float gaze, tilt;
    range upper_lid, lower_lid; /* their distances from the iris's centre */
    float hanging_lashes;
    int clumps;
    range sclera_over_iris;
    float side_light, sclera_side;
    float lamp_offset;
    float spectacles; /* their probability */
    range glare_distance;
    float off_centre; /* a share of the room that the frame leaves beside the iris */
    float overhang;   /* how far past that room the iris may go */
    range blur, exposure, noise;
} conditions;

static const conditions ordinary = {
    .dilation = {0.25f, 0.56f},
    .pupil_offset = 0.06f,
    .pupil_waves = 0.02f,
    .limbus_width = {0.03f, 0.10f},
    .collarette_step = {-0.10f, 0.16f},
    .gaze = 10,
    .tilt = 6,
    .upper_lid = {0.58f, 1.10f},
    .lower_lid = {0.80f, 1.15f},
    .hanging_lashes = 0.35f,
    .sclera_over_iris = {1.3f, 2.0f},
    .side_light = 0.10f,
    .sclera_side = 0.14f,
    .lamp_offset = 0.7f,
    .spectacles = 0.1f,
    .glare_distance = {1.4f, 2.4f},
    .off_centre = 0.6f,
    .blur = {0.005f, 0.013f},
    .exposure = {0.85f, 1.15f},
    .noise = {1, 3},
};

static const conditions hard = {
    .dilation = {0.2f, 0.7f},
    .pupil_offset = 0.13f,
    .pupil_waves = 0.06f,
    .limbus_width = {0.06f, 0.16f},
    .collarette_step = {-0.30f, 0.35f},
    .gaze = 30,
    .tilt = 10,
    .upper_lid = {0.10f, 0.95f},
    .lower_lid = {0.55f, 1.05f},
    .hanging_lashes = 0.9f,
    .clumps = 4,
    .sclera_over_iris = {1.15f, 1.7f},
    .side_light = 0.18f,
    .sclera_side = 0.28f,
    .lamp_offset = 1.3f,
    .spectacles = 0.4f,
    .glare_distance = {0.5f, 1.8f},
    .off_centre = 1,
    .overhang = 0.3f,
    .blur = {0.007f, 0.03f},
    .exposure = {0.5f, 1.4f},
    .noise = {2, 7},
};

static const float degree = M_PI / 180;

/* The draws that are the same in all of an eye's images, and those of one image. */
typedef struct chooser {
    const conditions *limits;
    irb_draws eye, capture;
} chooser;

static float of_capture(chooser *choose, range within) {
    return irb_draw(&choose->capture, within.low, within.high);
}

/* A value that is partly the eye's habit, by the share `habit`, and partly the moment's. */
static float of_both(chooser *choose, range within, float habit) {
    float usual = irb_draw(&choose->eye, within.low, within.high);
    return irb_blend(of_capture(choose, within), usual, habit);
}

static void choose_iris(chooser *choose, irb_scene_iris *iris) {
    const conditions *limits = choose->limits;
    iris->texture = irb_draw_bits(&choose->eye);
    iris->strain = irb_draw_bits(&choose->capture);
    iris->contrast = irb_draw(&choose->eye, 0.6f, 1.3f);
    iris->collarette = irb_draw(&choose->eye, 0.25f, 0.45f);
    iris->collarette_step = of_both(choose, limits->collarette_step, 1);
    iris->limbus_width = of_both(choose, limits->limbus_width, 1);
    iris->dilation = of_both(choose, limits->dilation, 0.6f);
    iris->pupil.x = of_both(choose, (range){-limits->pupil_offset, limits->pupil_offset}, 0.85f);
    iris->pupil.y = of_both(choose, (range){-limits->pupil_offset, limits->pupil_offset}, 0.85f);
    for (int i = 0; i < IRB_PUPIL_WAVES; i++) {
        iris->waves[i].x = irb_draw_near(&choose->eye, limits->pupil_waves / (i + 1));
        iris->waves[i].y = irb_draw_near(&choose->eye, limits->pupil_waves / (i + 1));
    }

    float away = irb_draw(&choose->capture, 0, limits->gaze * degree);
    float towards = irb_draw(&choose->capture, 0, 2 * M_PI);
    iris->gaze = (irb_xy){cosf(towards), sinf(towards)};
    iris->foreshortened = cosf(away);
    /* The lids follow the eye up and down, so the iris moves less that way within the opening. */
    iris->centre = (irb_xy){1.7f * sinf(away) * iris->gaze.x, 0.4f * sinf(away) * iris->gaze.y};
    /* The pupil lies deeper than the limbus, and so lags behind it. */
    iris->pupil.x -= 0.08f * sinf(away) * iris->gaze.x;
    iris->pupil.y -= 0.08f * sinf(away) * iris->gaze.y;
}

static void choose_lids(chooser *choose, irb_scene *scene) {
    irb_scene_lids *lids = &scene->lids;
    lids->half_width = irb_draw(&choose->eye, 2.0f, 2.5f);
    lids->slant = scene->nose * irb_draw(&choose->eye, -0.02f, 0.12f);
    lids->skew = scene->nose * irb_draw(&choose->eye, -0.05f, 0.25f);
    lids->crease = irb_draw(&choose->eye, 0.2f, 0.6f);
    lids->upper = scene->iris.centre.y - of_both(choose, choose->limits->upper_lid, 0.6f);
    lids->lower = scene->iris.centre.y + of_both(choose, choose->limits->lower_lid, 0.6f);
    lids->shadow = of_capture(choose, (range){0.1f, 0.4f});
    if (scene->kind != IRB_SCENE_SHUT) return;
    lids->upper = lids->lower = of_capture(choose, (range){0.2f, 0.8f});
    lids->skew = 0;
    lids->crease += 0.7f;
}

static void choose_hair(chooser *choose, irb_scene *scene) {
    irb_scene_hair *hair = &scene->hair;
    hair->lashes = irb_draw(&choose->eye, 60, 130);
    hair->length = irb_draw(&choose->eye, 0.4f, 0.8f);
    hair->thickness = irb_draw(&choose->eye, 0.014f, 0.026f);
    hair->hanging = of_both(choose, (range){0, choose->limits->hanging_lashes}, 0.8f);
    hair->clumps = irb_draw(&choose->capture, 0, choose->limits->clumps + 1);
    hair->brow_height = of_both(choose, (range){1.9f, 2.9f}, 0.8f);
    hair->brow_darkness = irb_draw(&choose->eye, 0.2f, 0.7f);
    if (scene->kind == IRB_SCENE_SHUT) hair->hanging = 1;
}

static void choose_light(chooser *choose, irb_scene *scene, bool close_up) {
    const conditions *limits = choose->limits;
    scene->pupil_grey = of_both(choose, (range){8, 36}, 0.5f);
    scene->iris_grey = irb_draw(&choose->eye, 58, 135);
    scene->sclera_grey = scene->iris_grey * of_both(choose, limits->sclera_over_iris, 0.8f);
    scene->skin_grey = 0.6f * scene->iris_grey + irb_draw(&choose->eye, 70, 125);
    scene->side_light = irb_draw_near(&choose->capture, limits->side_light);
    scene->sclera_side = irb_draw_near(&choose->capture, limits->sclera_side);
    scene->sheen = of_both(choose, (range){0, 1}, 0.7f);
    scene->lamp_ring = irb_draw_chance(&choose->capture, close_up ? 0.7f : 0.15f);
    scene->lamp_offset = limits->lamp_offset;
    scene->spectacles = irb_draw_chance(&choose->capture, limits->spectacles);
    scene->glare_distance = of_capture(choose, limits->glare_distance);
}

/* Where the iris's centre falls along one side of the frame, in pixels. */
static float place(chooser *choose, int side, float radius) {
    float room = IRB_MAX(side / 2.0f - radius, 0);
    float reach = choose->limits->off_centre * room + choose->limits->overhang * radius;
    return (side - 1) / 2.0f + irb_draw_near(&choose->capture, reach);
}

static void choose_camera(chooser *choose, const irb_render_options *options, float radius,
                          irb_scene *scene) {
    scene->scale = radius * of_both(choose, (range){0.88f, 1.12f}, 0.5f);
    scene->tilt = irb_draw_near(&choose->capture, choose->limits->tilt * degree);
    scene->turn = (irb_xy){cosf(scene->tilt), sinf(scene->tilt)};
    irb_xy iris = irb_scene_to_pixels(scene, scene->iris.centre); /* from an origin of 0 */
    scene->origin.x = place(choose, options->width, scene->scale) - iris.x;
    scene->origin.y = place(choose, options->height, scene->scale) - iris.y;

    float focus = scene->scale * of_capture(choose, choose->limits->blur);
    scene->blur.x = focus * of_capture(choose, (range){1, 1.4f}); /* eyes move sideways most */
    scene->blur.y = focus;
    scene->exposure = of_capture(choose, choose->limits->exposure);
    scene->noise = of_capture(choose, choose->limits->noise);
    if (scene->kind != IRB_SCENE_EYELESS) return;
    /* The camera is on the brow or the cheek, and now and then its lamp is off. */
    scene->origin.y += scene->scale * of_capture(choose, (range){-2, 3});
    if (irb_draw_chance(&choose->capture, 0.15f)) scene->exposure *= 0.05f;
}

/* 105 pixels is usual both in close-ups of 320 x 280 and in whole eyes of 640 x 480. */
static float typical_radius(const irb_render_options *options) {
    float side = IRB_MIN(options->width, options->height);
    if (options->iris_radius) return options->iris_radius;
    return side > 480 ? 105 * side / 480 : IRB_MIN(105, 105 * side / 280);
}

irb_scene irb_scene_choose(const irb_render_options *options, irb_scene_kind kind, size_t eye,
                           size_t sample) {
    uint64_t identity = irb_mix(irb_mix(options->seed, 0), eye);
    chooser choose = {
        .limits = kind == IRB_SCENE_HARD ? &hard : &ordinary,
        .eye = {.seed = irb_mix(identity, 0)},
        .capture = {.seed = irb_mix(irb_mix(identity, 1 + kind), sample)},
    };
    float radius = typical_radius(options);
    irb_scene scene = {.kind = kind};
    scene.details = irb_draw_bits(&choose.capture);
    scene.skin_texture = irb_draw_bits(&choose.eye);
    scene.nose = irb_draw_chance(&choose.eye, 0.5f) ? -1 : 1;
    choose_iris(&choose, &scene.iris);
    choose_lids(&choose, &scene);
    choose_hair(&choose, &scene);
    choose_light(&choose, &scene, options->width < 4 * radius);
    choose_camera(&choose, options, radius, &scene);
    return scene;
}
