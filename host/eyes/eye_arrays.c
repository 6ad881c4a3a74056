/* Eye images that the caller holds in memory. */
#include <string.h>

#include "base/parallel.h"
#include "eyes/enrol.h"
#include "eyes/unwrap.h"

static irb_status copy_image(irb_image *copy, const irb_eye_image *from, const uint8_t *pixels,
                             irb_error *error) {
    IRB_TRY(irb_image_create(copy, from->width, from->height, error));
    memcpy(copy->pixels, pixels, (size_t)from->width * from->height);
    return IRB_OK;
}

static void fill_outputs(const irb_eye_image *image, const irb_capture *capture) {
    if (image->mask_out)
        memcpy(image->mask_out, capture->mask.pixels, (size_t)image->width * image->height);
    if (!image->texture_out && !image->texture_mask_out) return;
    g_autofree irb_sheet *sheet = irb_unwrap(capture);
    if (image->texture_out) memcpy(image->texture_out, sheet->grey, sizeof sheet->grey);
    if (image->texture_mask_out) memcpy(image->texture_mask_out, sheet->mask, sizeof sheet->mask);
}

static irb_status array_capture(const void *images, size_t index, irb_capture *capture,
                                irb_error *error) {
    const irb_eye_image *image = (const irb_eye_image *)images + index;
    IRB_TRY(copy_image(&capture->image, image, image->pixels, error));
    if (image->mask) IRB_TRY(copy_image(&capture->mask, image, image->mask, error));
    IRB_TRY(irb_capture_segment(capture, image->given, error));
    fill_outputs(image, capture);
    return IRB_OK;
}

static irb_status segment_one(void *context, size_t index, int thread, irb_error *error) {
    (void)thread;
    const irb_captures *all = context;
    g_auto(irb_capture) capture = {0};
    irb_status status = array_capture(all->context, index, &capture, error);
    all->eyes[index] = capture.eye;
    return status;
}

irb_status irb_segment(const irb_eye_image *images, size_t count, const irb_run_options *run,
                       irb_eye *eyes, irb_error *error) {
    run = irb_run_or_default(run);
    IRB_TRY(irb_threads_check(run, error));
    irb_captures all = {.context = images, .eyes = eyes};
    return irb_parallel_for(count, irb_thread_count(run), segment_one, &all, &run->observer, error);
}

irb_status irb_encode_eyes(const irb_eye_image *images, size_t count, const char *encoder,
                           const irb_run_options *run, irb_eye *eyes, irb_gallery **gallery,
                           irb_error *error) {
    g_auto(GStrv) names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = images[i].name ? g_strdup(images[i].name) : g_strdup_printf("%zu", i);
    irb_captures captures = {count, names, array_capture, images, eyes};
    return irb_enrol(&captures, encoder, irb_run_or_default(run), gallery, error);
}
