/* Segmenting a folder, and writing its table and pictures. */
#include <limits.h>
#include <math.h>
#include <unistd.h>

#include "base/parallel.h"
#include "eyes/circles.h"
#include "eyes/images.h"
#include "eyes/pictures.h"
#include "eyes/unwrap.h"
#include "import/import.h"
#include "report/outputs.h"
#include "report/scores.h"
#include "report/segment/segmentation.h"
#include "report/text.h"

#define CELL(value) irb_cell_figure(value, 10).text

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_segmentation, irb_segmentation_free)

/* With `bytes` NULL it removes the picture that an earlier run may have left, which would pass for
 * this run's. */
static irb_status save_picture(const char *folder, const char *stem, const char *ending,
                               const void *bytes, size_t size, irb_error *error) {
    g_autofree char *path = g_strconcat(folder, "/", stem, ending, NULL);
    if (!bytes)
        return unlink(path) == 0 || errno == ENOENT ? IRB_OK : IRB_WRITE_FAILED(error, path);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0700) != 0) return IRB_WRITE_FAILED(error, parent);
    return irb_output_save(path, IRB_PRIVATE, bytes, size, error);
}

static irb_status save_grey(const char *folder, const char *stem, const char *ending,
                            const irb_image *image, bool exists, irb_error *error) {
    if (!exists) return save_picture(folder, stem, ending, NULL, 0, error);
    g_autoptr(GByteArray) png = irb_image_to_png(image);
    if (!png) return IRB_OUT_OF_MEMORY(error);
    return save_picture(folder, stem, ending, png->data, png->len, error);
}

static irb_status save_texture(const char *folder, const char *stem, const irb_capture *capture,
                               irb_error *error) {
    bool ok = capture->eye.status == IRB_EYE_OK;
    g_autofree irb_sheet *sheet = irb_unwrap(capture);
    irb_image image = {.width = IRB_TEXTURE_ANGLES, .height = IRB_TEXTURE_ROWS};
    /* The mask goes first: a texture without one would count as all iris. */
    image.pixels = (uint8_t *)sheet->mask;
    IRB_TRY(save_grey(folder, stem, "_mask.png", &image, ok, error));
    image.pixels = (uint8_t *)sheet->grey;
    return save_grey(folder, stem, ".png", &image, ok, error);
}

static irb_status save_overlay(const char *folder, const char *stem, const irb_capture *capture,
                               irb_error *error) {
    if (!capture->image.pixels) return save_picture(folder, stem, ".png", NULL, 0, error);
    g_auto(irb_picture) overlay = irb_overlay_draw(capture, INT_MAX);
    g_autoptr(GByteArray) png = irb_picture_to_png(&overlay);
    if (!png) return IRB_OUT_OF_MEMORY(error);
    return save_picture(folder, stem, ".png", png->data, png->len, error);
}

static irb_status save_stages(const char *folder, const char *stem, const irb_capture *capture,
                              irb_error *error) {
    if (capture->eye.status != IRB_EYE_OK)
        return save_picture(folder, stem, ".svg", NULL, 0, error);
    g_autoptr(GString) svg = g_string_new("");
    IRB_TRY(irb_stages_draw(capture, svg, error));
    return save_picture(folder, stem, ".svg", svg->str, svg->len, error);
}

typedef struct batch {
    const irb_eye_files *files;
    irb_eye *eyes;
    const irb_outputs *outputs;
} batch;

static irb_status segment_one(void *context, size_t index, int thread, irb_error *error) {
    (void)thread;
    const batch *work = context;
    const irb_outputs *to = work->outputs;
    const char *stem = work->files->stems[index];
    g_auto(irb_capture) capture = {0};
    IRB_TRY(irb_eye_files_segment(work->files, index, &capture, error));
    work->eyes[index] = capture.eye;
    if (to->masks)
        IRB_TRY(save_grey(to->masks, stem, ".png", &capture.mask, capture.eye.status == IRB_EYE_OK,
                          error));
    if (to->textures) IRB_TRY(save_texture(to->textures, stem, &capture, error));
    if (to->overlays) IRB_TRY(save_overlay(to->overlays, stem, &capture, error));
    return to->stages ? save_stages(to->stages, stem, &capture, error) : IRB_OK;
}

/* The circles come first, then the quality figures, then the rest of the contours. A refused image
 * gets no contours, so that no later run takes a guess for a fact. */
static void put_row(FILE *stream, const char *name, const irb_eye *eye) {
    irb_eye copy = eye ? *eye : (irb_eye){0};
    fprintf(stream, "%s,%s", name, eye ? irb_eye_status_name(eye->status) : "status");
    for (int i = 0; i < IRB_CONTOUR_NUMBERS; i++) {
        for (int figure = 0; i == IRB_CIRCLE_NUMBERS && figure < IRB_QUALITIES; figure++)
            fprintf(stream, ",%s", eye ? CELL(eye->quality[figure]) : irb_quality_name(figure));
        double number = copy.status == IRB_EYE_OK ? *irb_contour_number(&copy, i) : NAN;
        fprintf(stream, ",%s", eye ? CELL(number) : irb_contour_column(i));
    }
    fputc('\n', stream);
}

static irb_status save_table(const irb_segmentation *result, const char *path, irb_error *error) {
    g_auto(irb_output) output = {0};
    IRB_TRY(irb_output_open(&output, path, IRB_ORDINARY, error));
    put_row(output.stream, "name", NULL);
    for (size_t i = 0; i < result->count; i++) {
        g_autofree char *name = irb_csv_field(result->names[i]);
        put_row(output.stream, name, &result->eyes[i]);
    }
    return irb_output_commit(&output, error);
}

/* Pictures are named like the images. Among the images they could replace one, and would be taken
 * for eyes by the next run. */
static irb_status check_apart(const char *path, const irb_load_options *options,
                              const irb_outputs *to, irb_error *error) {
    enum { OUTPUTS = 3 }; /* of PNG files, and after them the inputs */
    const char *folders[] = {to->masks, to->textures, to->overlays, path, options->masks};
    for (size_t i = 0; i < OUTPUTS; i++)
        for (size_t j = i + 1; j < G_N_ELEMENTS(folders); j++)
            if (folders[i] && folders[j] &&
                (irb_path_is_within(folders[i], folders[j]) ||
                 irb_path_is_within(folders[j], folders[i])))
                return IRB_FAIL(error, IRB_ERROR_USAGE,
                                "the pictures in %s would mix with those in %s; give them a folder "
                                "of their own",
                                folders[i], folders[j]);
    return IRB_OK;
}

irb_status irb_segment_files(const char *path, const irb_load_options *options,
                             const irb_outputs *outputs, irb_segmentation **segmentation,
                             irb_error *error) {
    static const irb_load_options defaults;
    static const irb_outputs none;
    options = options ? options : &defaults;
    outputs = outputs ? outputs : &none;
    *segmentation = NULL;
    gint64 start = g_get_monotonic_time();
    irb_run_options run = irb_run_for_loading(options);
    IRB_TRY(irb_threads_check(&run, error));
    IRB_TRY(irb_import_check_options(options, error));
    if (irb_contents_of(path, options).images == IRB_TEXTURES)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%s holds textures, which are already unwrapped; give them to 'encode'",
                        path);
    g_auto(irb_new_folders) folders = {0};
    IRB_TRY(irb_outputs_prepare(outputs, &path, 1, options, &folders, error));
    IRB_TRY(check_apart(path, options, outputs, error));

    g_auto(irb_eye_files) files = {0};
    IRB_TRY(irb_eye_files_open(&files, path, options, NULL, error));
    g_autoptr(irb_segmentation) result = g_new(irb_segmentation, 1);
    *result = (irb_segmentation){files.count,
                                 g_strdupv(files.names),
                                 g_new(irb_eye, files.count),
                                 {"cpu", "portable", irb_thread_count(&run), 0}};
    IRB_TRY(irb_parallel_for(result->count, result->run.threads, segment_one,
                             &(batch){&files, result->eyes, outputs}, &run.observer, error));
    irb_eye_files_note_damage(&files, &run.observer);
    result->run.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;

    if (outputs->circles) IRB_TRY(save_table(result, outputs->circles, error));
    if (outputs->report) IRB_TRY(irb_segmentation_save_report(result, &files, outputs, error));
    *segmentation = g_steal_pointer(&result);
    return IRB_OK;
}

void irb_segmentation_free(irb_segmentation *segmentation) {
    if (!segmentation) return;
    g_strfreev(segmentation->names);
    g_free(segmentation->eyes);
    g_free(segmentation);
}
