/* Encoding a folder of texture images. */
#include "files/folder.h"

#include "base/util.h"
#include "device/device.h"
#include "eyes/encode.h"
#include "eyes/listing.h"
#include "files/image/image.h"
#include "gallery/gallery.h"
#include "import/bit_array.h"
#include "import/labels.h"
#include "import/plausible.h"

static size_t pixel_count(const irb_image *image) {
    return (size_t)image->width * image->height;
}

static uint8_t brightest(const irb_image *image) {
    uint8_t most = 0;
    for (size_t i = 0; i < pixel_count(image); i++) most = IRB_MAX(most, image->pixels[i]);
    return most;
}

/* Whether it holds both black and white, and no grey but what JPEG leaves along their edges. White
 * is 1 in a mask saved from booleans. */
static bool is_black_and_white(const irb_image *image) {
    size_t black = 0, white = 0, edges = image->lossy ? pixel_count(image) / 20 : 0;
    int most = brightest(image), blur = image->lossy ? 24 : 0;
    for (size_t i = 0; i < pixel_count(image); i++) {
        black += image->pixels[i] <= blur;
        white += image->pixels[i] >= most - blur;
    }
    return (most == 1 || most == 255) && black && white > edges &&
           black + white + edges >= pixel_count(image);
}

static irb_status read_grey(irb_image *grey, const char *path, irb_error *error) {
    IRB_TRY(irb_image_read(grey, path, error));
    if (!is_black_and_white(grey)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "it is only black and white, like a mask rather than a texture; say where the "
                    "masks are with --mask-suffix or --masks");
}

static irb_status read_mask(irb_image *mask, const char *path, const irb_image *grey,
                            irb_error *error) {
    IRB_TRY(irb_image_read(mask, path, error));
    if (mask->width != grey->width || mask->height != grey->height)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the mask is %d x %d and its texture %d x %d; it must be the mask of the "
                        "normalised texture, not of the eye image",
                        mask->width, mask->height, grey->width, grey->height);
    uint8_t least_valid = brightest(mask) == 1 && !mask->lossy ? 1 : 128;
    for (size_t i = 0; i < pixel_count(mask); i++) mask->pixels[i] = mask->pixels[i] >= least_valid;
    return IRB_OK;
}

static irb_status texture_in_file(const void *context, size_t index, irb_texture *texture,
                                  irb_error *error) {
    const irb_source *files = (const irb_source *)context + index;
    g_auto(irb_image) grey = {0}, mask = {0};
    IRB_TRY(irb_blame(files->code, read_grey(&grey, files->code, error), error));
    if (files->mask)
        IRB_TRY(irb_blame(files->mask, read_mask(&mask, files->mask, &grey, error), error));
    irb_status status =
        irb_texture_prepare(grey.pixels, mask.pixels, grey.height, grey.width, texture, error);
    return irb_blame(files->code, status, error);
}

static void note_empty_templates(const irb_gallery *gallery, const irb_observer *observer) {
    size_t empty = 0, first = 0;
    for (size_t i = 0; i < gallery->count; i++)
        if (!irb_bit_rows_ones(irb_gallery_mask(gallery, i), gallery->template_bytes) &&
            empty++ == 0)
            first = i;
    if (empty)
        irb_note(observer, "%zu textures, such as %s, are blank or wholly masked and match nothing",
                 empty, irb_gallery_text(gallery, IRB_NAME, first));
}

/* Labels come first, so that a slip in them is told before the long part. */
static irb_status fill_gallery(irb_gallery *gallery, const irb_encoder *encoder,
                               const irb_source *files, const char *folder,
                               const irb_load_options *options, const irb_run_options *run,
                               irb_error *error) {
    for (size_t i = 0; i < gallery->count; i++) {
        g_autofree char *name = g_utf8_make_valid(files[i].stem, -1);
        IRB_TRY(irb_gallery_set_text(gallery, IRB_NAME, i, name, error));
    }
    IRB_TRY(irb_labels_apply(gallery, folder, options, error));
    IRB_TRY(irb_encode_all(encoder, texture_in_file, files, run, gallery, error));
    note_empty_templates(gallery, &options->observer);
    if (options->trust_input) return IRB_OK;
    return irb_blame(folder, irb_gallery_check_plausible(gallery, true, error), error);
}

irb_status irb_encode_folder(const char *folder, const char *encoder,
                             const irb_load_options *options, const irb_run_options *run,
                             irb_gallery **gallery, irb_error *error) {
    static const irb_load_options defaults;
    *gallery = NULL;
    if (!options) options = &defaults;
    if (options->format || options->scales)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--format and --scales are for templates, not textures");
    const irb_encoder *found;
    IRB_TRY(irb_encoder_find(encoder, &found, error));
    IRB_TRY(irb_labels_check_options(options, error));
    g_auto(irb_listing) listing = {0};
    IRB_TRY(irb_listing_make(&listing, folder, options, error));

    IRB_TRY(irb_gallery_create(irb_encoder_shape(found), listing.textures.count, gallery, error));
    irb_status status = fill_gallery(*gallery, found, listing.textures.items, folder, options,
                                     irb_run_or_default(run), error);
    if (status != IRB_OK) g_clear_pointer(gallery, irb_gallery_free);
    return status;
}
