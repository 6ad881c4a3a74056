/* Encoding a folder of texture images. */
#include "io/folder.h"

#include "core/device.h"
#include "core/gallery.h"
#include "core/util.h"
#include "encode/encode.h"
#include "encode/listing.h"
#include "io/image.h"
#include "io/labels.h"

static size_t pixel_count(const irb_image *image) {
    return (size_t)image->width * image->height;
}

static uint8_t brightest(const irb_image *image) {
    uint8_t most = 0;
    for (size_t i = 0; i < pixel_count(image); i++) most = IRB_MAX(most, image->pixels[i]);
    return most;
}

/* Whether it holds both black and white, and no grey. White is 1 in a mask saved from booleans. */
static bool is_black_and_white(const irb_image *image) {
    size_t black = 0, white = 0;
    uint8_t most = brightest(image);
    for (size_t i = 0; i < pixel_count(image); i++) {
        black += image->pixels[i] == 0;
        white += image->pixels[i] == most;
    }
    return (most == 1 || most == 255) && black && black + white == pixel_count(image);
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
    const irb_listing *listing = context;
    const irb_listed_image *file = listing->textures->pdata[index], *mask_file = file->partner;
    g_auto(irb_image) grey = {0}, mask = {0};
    IRB_TRY(irb_blame(file->path, read_grey(&grey, file->path, error), error));
    if (mask_file)
        IRB_TRY(irb_blame(mask_file->path, read_mask(&mask, mask_file->path, &grey, error), error));
    return irb_blame(
        file->path,
        irb_texture_prepare(grey.pixels, mask.pixels, grey.height, grey.width, texture, error),
        error);
}

static void remark_on_masks(const irb_gallery *gallery, const irb_observer *observer) {
    uint64_t valid = 0;
    size_t empty = 0, first_empty = 0;
    for (size_t i = 0; i < gallery->count; i++) {
        uint64_t before = valid;
        for (size_t byte = 0; byte < gallery->template_bytes; byte++)
            valid += __builtin_popcount(irb_gallery_mask(gallery, i)[byte]);
        if (valid == before && empty++ == 0) first_empty = i;
    }
    double share = (double)valid / gallery->count / irb_shape_bits(gallery->shape);
    if (empty)
        irb_note(observer, "%zu textures, such as %s, are blank or wholly masked and match nothing",
                 empty, irb_gallery_text(gallery, IRB_NAME, first_empty));
    if (share < 0.4)
        irb_note(observer, "only %.0f%% of the bits are valid; masks must be white on the iris",
                 100 * share);
}

static irb_status name_and_label(irb_gallery *gallery, const irb_listing *listing,
                                 const char *folder, const irb_load_options *options,
                                 irb_error *error) {
    for (size_t i = 0; i < gallery->count; i++) {
        const irb_listed_image *file = listing->textures->pdata[i];
        IRB_TRY(irb_gallery_set_text(gallery, IRB_NAME, i, file->name, error));
    }
    return irb_labels_apply(gallery, folder, options, error);
}

irb_status irb_encode_folder(const char *folder, const char *encoder,
                             const irb_load_options *options, const irb_run_options *run,
                             irb_gallery **gallery, irb_error *error) {
    static const irb_load_options defaults;
    *gallery = NULL;
    if (!options) options = &defaults;
    if (options->format)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--format is for templates; textures are images");
    const irb_encoder *found;
    IRB_TRY(irb_encoder_find(encoder, &found, error));
    IRB_TRY(irb_labels_check_options(options, error));
    g_auto(irb_listing) listing = {0};
    IRB_TRY(irb_listing_make(&listing, folder, options, error));

    /* Labels come first, so that a slip in them is told before the long part. */
    irb_gallery *made;
    IRB_TRY(irb_gallery_create(irb_encoder_shape(found), listing.textures->len, &made, error));
    irb_status status = name_and_label(made, &listing, folder, options, error);
    if (status == IRB_OK)
        status =
            irb_encode_all(found, texture_in_file, &listing, irb_run_or_default(run), made, error);
    if (status != IRB_OK) {
        irb_gallery_free(made);
        return status;
    }
    remark_on_masks(made, &options->observer);
    *gallery = made;
    return IRB_OK;
}
