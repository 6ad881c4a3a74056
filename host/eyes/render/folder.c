/* Rendered eyes as files. */
#include <math.h>

#include "base/parallel.h"
#include "eyes/render/render.h"
#include "files/folder.h"
#include "files/image/image.h"

static const char labels_file[] = "labels.csv", circles_file[] = "circles.csv";

typedef struct rendering {
    const irb_render_options *options;
    const char *folder, *masks;
    size_t count;
    irb_render_truth *truths;
} rendering;

/* Earlier images may be replaced. Anything else would be lost, or be taken for one of the eyes. */
static irb_status check_contents(const rendering *out, const char *root, bool has_tables,
                                 irb_error *error) {
    g_auto(irb_folder) folder = {0};
    IRB_TRY(irb_folder_list(&folder, root, error));
    g_autoptr(GHashTable) ours = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; folder.count && i < out->count; i++)
        g_hash_table_add(ours, g_strconcat(out->truths[i].name, ".png", NULL));

    bool has_images = false;
    for (size_t i = 0; i < folder.count; i++)
        has_images |= g_hash_table_contains(ours, folder.files[i]);
    if (has_tables && has_images) {
        g_hash_table_add(ours, g_strdup(labels_file));
        g_hash_table_add(ours, g_strdup(circles_file));
    }
    for (size_t i = 0; i < folder.count; i++)
        if (!g_hash_table_contains(ours, folder.files[i]))
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "%s holds %s, which is not part of this rendering; give a new or "
                            "empty folder",
                            root, folder.files[i]);
    return IRB_OK;
}

/* Both must exist, or a link on the way to one would not be followed. */
static irb_status check_apart(const char *folder, const char *masks, irb_error *error) {
    g_autofree char *inside = irb_path_within(folder, masks),
                    *around = irb_path_within(masks, folder);
    if (!inside && !around) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "the masks in %s would be taken for eyes of %s; give a folder beside it", masks,
                    folder);
}

static irb_status save_image(const rendering *out, const char *folder, size_t index,
                             uint8_t *pixels, irb_error *error) {
    g_autofree char *path = g_strdup_printf("%s/%s.png", folder, out->truths[index].name);
    irb_image image = {.width = out->options->width, .height = out->options->height};
    image.pixels = pixels;
    return irb_image_save_png(&image, path, IRB_PRIVATE, error);
}

static irb_status render_and_save(void *context, size_t index, int thread, irb_error *error) {
    (void)thread;
    const rendering *out = context;
    size_t size = (size_t)out->options->width * out->options->height;
    g_autofree uint8_t *pixels = g_try_malloc_n(2, size);
    if (!pixels) return IRB_OUT_OF_MEMORY(error);
    uint8_t *mask = pixels + size;
    IRB_TRY(irb_render_one(out->options, index, pixels, mask, &out->truths[index], error));
    IRB_TRY(save_image(out, out->folder, index, pixels, error));
    return out->masks ? save_image(out, out->masks, index, mask, error) : IRB_OK;
}

static void write_labels(const rendering *out, FILE *table) {
    fputs("name,eye\n", table);
    for (size_t i = 0; i < out->count; i++)
        fprintf(table, "%s,%s\n", out->truths[i].name, out->truths[i].label);
}

static void write_circles(const rendering *out, FILE *table) {
    fputs("name,status,pupil_x,pupil_y,pupil_r,iris_x,iris_y,iris_r,usable,dilation,gaze,tilt\n",
          table);
    for (const irb_render_truth *row = out->truths; row < out->truths + out->count; row++) {
        const double numbers[] = {
            row->pupil_x, row->pupil_y, row->pupil_r, row->iris_x,
            row->iris_y,  row->iris_r,  row->usable,  row->pupil_r / row->iris_r,
            row->gaze,    row->tilt};
        bool shown = !isnan(row->iris_r);
        fprintf(table, "%s,%s", row->name, shown ? "ok" : out->options->scene);
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
            char text[G_ASCII_DTOSTR_BUF_SIZE];
            fprintf(table, ",%s",
                    shown ? g_ascii_formatd(text, sizeof text, "%.3f", numbers[i]) : "");
        }
        fputc('\n', table);
    }
}

static irb_status save_table(const rendering *out, const char *file,
                             void (*write_rows)(const rendering *, FILE *), irb_error *error) {
    g_autofree char *path = g_build_filename(out->folder, file, NULL);
    g_auto(irb_output) output = {0};
    IRB_TRY(irb_output_open(&output, path, IRB_ORDINARY, error));
    write_rows(out, output.stream);
    return irb_output_commit(&output, error);
}

irb_status irb_render_folder(const irb_render_options *options, const char *folder,
                             const char *masks, const irb_run_options *run, irb_error *error) {
    run = irb_run_or_default(run);
    IRB_TRY(irb_render_check(options, error));
    IRB_TRY(irb_threads_check(run, error));
    rendering out = {options, folder, masks, options->eyes * options->samples, NULL};
    g_autofree irb_render_truth *truths = out.truths = g_try_malloc_n(out.count, sizeof *truths);
    if (!truths) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < out.count; i++) irb_render_name(options, i, &truths[i]);

    g_auto(irb_new_folders) made = {0};
    IRB_TRY(irb_new_folders_add(&made, folder, IRB_PRIVATE, error));
    if (masks) IRB_TRY(irb_new_folders_add(&made, masks, IRB_PRIVATE, error));
    if (masks) IRB_TRY(check_apart(folder, masks, error));
    IRB_TRY(check_contents(&out, folder, true, error));
    if (masks) IRB_TRY(check_contents(&out, masks, false, error));
    /* An interrupted run must not leave an earlier run's circles beside its own images. */
    g_autofree char *old_circles = g_build_filename(folder, circles_file, NULL);
    (void)remove(old_circles);
    IRB_TRY(irb_parallel_for(out.count, irb_render_threads(options, run), render_and_save, &out,
                             &run->observer, error));
    IRB_TRY(save_table(&out, labels_file, write_labels, error));
    return save_table(&out, circles_file, write_circles, error);
}
