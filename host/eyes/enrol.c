#include "eyes/enrol.h"

#include <math.h>
#include <string.h>

#include "eyes/encode.h"
#include "eyes/unwrap.h"
#include "gallery/gallery.h"

/* Heads tilt by up to about 11 degrees between images: 16 of 512 angles. */
enum { ANGLES_PER_SHIFT = 32, LEAST_SHIFTS = 8 };

void irb_eyes_count(const irb_eye *eyes, size_t count, size_t counts[IRB_EYE_STATUSES]) {
    memset(counts, 0, IRB_EYE_STATUSES * sizeof *counts);
    for (size_t i = 0; i < count; i++) counts[eyes[i].status]++;
}

char *irb_failures_text(const irb_eye *eyes, size_t count) {
    size_t counts[IRB_EYE_STATUSES];
    irb_eyes_count(eyes, count, counts);
    GString *text = g_string_new("");
    for (irb_eye_status status = IRB_EYE_OK + 1; status < IRB_EYE_STATUSES; status++)
        if (counts[status])
            g_string_append_printf(text, "%s%zu (%s)", text->len ? ", " : "", counts[status],
                                   irb_eye_status_name(status));
    return g_string_free(text, FALSE);
}

/* An image that is refused gives a blank texture, whose template is dropped afterwards. */
static irb_status texture_of_eye(const void *context, size_t index, irb_texture *texture,
                                 irb_error *error) {
    const irb_captures *captures = context;
    g_auto(irb_capture) capture = {0};
    IRB_TRY(captures->get(captures->context, index, &capture, error));
    captures->eyes[index] = capture.eye;
    g_autofree irb_sheet *sheet = irb_unwrap(&capture);
    return irb_sheet_prepare(sheet, texture, error);
}

static irb_status describe(irb_gallery *all, const irb_captures *captures, irb_error *error) {
    for (size_t i = 0; i < all->count; i++) {
        const char *name = captures->names[i];
        irb_eye_status status = captures->eyes[i].status;
        IRB_TRY(irb_gallery_set_text(all, IRB_NAME, i, name, error));
        if (status != IRB_EYE_OK)
            IRB_TRY(irb_gallery_add_failure(all, name, irb_eye_status_name(status), error));
    }
    for (int quality = 0; quality < IRB_QUALITIES; quality++) {
        int column;
        IRB_TRY(irb_gallery_add_column(all, irb_quality_name(quality), &column, error));
        for (size_t i = 0; i < all->count; i++) {
            double figure = captures->eyes[i].quality[quality];
            char text[G_ASCII_DTOSTR_BUF_SIZE] = "";
            if (!isnan(figure)) g_ascii_formatd(text, sizeof text, "%.10g", figure);
            IRB_TRY(irb_gallery_set_text(all, column, i, text, error));
        }
    }
    irb_gallery_set_shifts(all, MAX(all->shape.angles / ANGLES_PER_SHIFT, LEAST_SHIFTS));
    return IRB_OK;
}

static irb_status drop_failures(const irb_gallery *all, const irb_eye *eyes, irb_gallery **gallery,
                                irb_error *error) {
    g_autofree size_t *kept = g_new(size_t, all->count);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        if (eyes[i].status == IRB_EYE_OK) kept[count++] = i;
    if (count) return irb_gallery_select(all, kept, count, gallery, error);
    g_autofree char *failures = irb_failures_text(eyes, all->count);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "every image was refused: %s. The segmenter needs near-infrared images of one "
                    "open eye; 'irisbatch segment --report' shows what it saw",
                    failures);
}

irb_status irb_enrol(const irb_captures *captures, const char *encoder, const irb_run_options *run,
                     irb_gallery **gallery, irb_error *error) {
    *gallery = NULL;
    const irb_encoder *found;
    IRB_TRY(irb_encoder_find(encoder, &found, error));
    irb_gallery *all;
    IRB_TRY(irb_encode_all(found, captures->count, texture_of_eye, captures, run, &all, error));
    irb_status status = describe(all, captures, error);
    if (status == IRB_OK) status = drop_failures(all, captures->eyes, gallery, error);
    irb_gallery_free(all);
    return status;
}
