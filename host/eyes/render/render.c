#include "eyes/render/render.h"

#include <glib.h>
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/util.h"
#include "eyes/render/scene.h"
#include "gallery/synth.h"

enum { LEAST_SIDE = 32, MOST_SIDE = 4096, LEAST_RADIUS = 10 };
enum { BYTES_PER_PIXEL = 14 }; /* a canvas, the image, its mask and their PNG files */

static const char *const scenes[] = {
    [IRB_SCENE_ORDINARY] = "ordinary",
    [IRB_SCENE_HARD] = "hard",
    [IRB_SCENE_SHUT] = "shut",
    [IRB_SCENE_EYELESS] = "eyeless",
};

/* The irb_scene_kind, or -1. */
static int find_scene(const char *name) {
    for (size_t i = 0; i < IRB_LENGTH(scenes); i++)
        if (g_strcmp0(name, scenes[i]) == 0) return i;
    return -1;
}

irb_render_options irb_render_defaults(void) {
    return (irb_render_options){
        .eyes = 100, .samples = 5, .width = 640, .height = 480, .scene = "ordinary"};
}

irb_status irb_render_check(const irb_render_options *options, irb_error *error) {
    IRB_TRY(irb_synth_check_count(options->eyes, options->samples, error));
    if (find_scene(options->scene) < 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "no scene is called '%s'; choose ordinary, hard, shut or eyeless",
                        options->scene ? options->scene : "");
    int shorter = IRB_MIN(options->width, options->height);
    if (shorter < LEAST_SIDE || IRB_MAX(options->width, options->height) > MOST_SIDE)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "a frame of %dx%d cannot be rendered; each side must be from %d to %d",
                        options->width, options->height, LEAST_SIDE, MOST_SIDE);
    double radius = options->iris_radius;
    if (radius != 0 && !(radius >= LEAST_RADIUS && radius <= shorter / 2.0))
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "the iris radius is %g; in a frame of %dx%d it must be from %d to %d",
                        radius, options->width, options->height, LEAST_RADIUS, shorter / 2);
    return IRB_OK;
}

/* Other scenes than the ordinary are in the name, so that their images can share a folder. */
void irb_render_name(const irb_render_options *options, size_t index, irb_render_truth *truth) {
    *truth = (irb_render_truth){"", "", NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    irb_synth_label("rendered", options->seed, index / options->samples, truth->label,
                    sizeof truth->label);
    bool ordinary = find_scene(options->scene) == IRB_SCENE_ORDINARY;
    g_snprintf(truth->name, sizeof truth->name, "%s_%zu%s%s", truth->label,
               index % options->samples, ordinary ? "" : "-", ordinary ? "" : options->scene);
}

static void tell_truth(const irb_scene *scene, size_t iris_pixels, irb_render_truth *truth) {
    const irb_scene_iris *iris = &scene->iris;
    irb_xy pupil = irb_scene_to_pixels(scene, irb_pupil_centre(iris));
    irb_xy centre = irb_scene_to_pixels(scene, iris->centre);
    double area = M_PI * scene->scale * scene->scale * iris->foreshortened;
    truth->iris_x = centre.x;
    truth->iris_y = centre.y;
    truth->iris_r = scene->scale * (1 + iris->foreshortened) / 2; /* the mean of the half axes */
    truth->pupil_x = pupil.x;
    truth->pupil_y = pupil.y;
    truth->pupil_r = truth->iris_r * iris->dilation;
    truth->usable = IRB_MIN(iris_pixels / (area * (1 - iris->dilation * iris->dilation)), 1);
    truth->gaze = acosf(iris->foreshortened) * 180 / M_PI;
    truth->tilt = scene->tilt * 180 / M_PI;
}

irb_status irb_render_one(const irb_render_options *options, size_t index, uint8_t *pixels,
                          uint8_t *mask, irb_render_truth *truth, irb_error *error) {
    size_t size = (size_t)options->width * options->height;
    g_autofree float *layers = g_try_malloc_n(2 * size, sizeof *layers);
    if (!layers) return IRB_OUT_OF_MEMORY(error);
    irb_canvas canvas = {options->width, options->height, layers, layers + size};
    irb_scene scene = irb_scene_choose(options, find_scene(options->scene),
                                       index / options->samples, index % options->samples);
    irb_paint_face(&scene, &canvas);
    irb_paint_glints(&scene, &canvas);
    irb_paint_hair(&scene, &canvas);
    irb_paint_spectacles(&scene, &canvas);

    size_t iris_pixels = 0;
    for (size_t i = 0; i < size; i++) {
        mask[i] = canvas.iris[i] > 0.5f ? UINT8_MAX : 0;
        iris_pixels += mask[i] != 0;
    }
    irb_expose(&scene, &canvas, pixels);
    irb_render_name(options, index, truth);
    if (irb_scene_shows_eye(&scene)) tell_truth(&scene, iris_pixels, truth);
    return IRB_OK;
}

int irb_render_threads(const irb_render_options *options, const irb_run_options *run) {
    uint64_t each = (uint64_t)options->width * options->height * BYTES_PER_PIXEL;
    uint64_t fitting = irb_memory_cap(run) / IRB_THREADS_SHARE / each;
    return IRB_MIN((uint64_t)irb_thread_count(run), IRB_MAX(fitting, 1));
}

typedef struct arrays {
    const irb_render_options *options;
    uint8_t *pixels, *masks;
    irb_render_truth *truths;
} arrays;

static irb_status render_into(void *context, size_t index, int thread, irb_error *error) {
    (void)thread;
    const arrays *out = context;
    size_t at = index * out->options->width * out->options->height;
    return irb_render_one(out->options, index, out->pixels + at, out->masks + at,
                          &out->truths[index], error);
}

irb_status irb_render(const irb_render_options *options, const irb_run_options *run,
                      uint8_t *pixels, uint8_t *masks, irb_render_truth *truths, irb_error *error) {
    run = irb_run_or_default(run);
    IRB_TRY(irb_render_check(options, error));
    IRB_TRY(irb_threads_check(run, error));
    arrays out = {options, pixels, masks, truths};
    return irb_parallel_for(options->eyes * options->samples, irb_render_threads(options, run),
                            render_into, &out, &run->observer, error);
}
