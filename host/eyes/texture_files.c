/* Encoding a folder of texture images. */
#include "eyes/images.h"

#include "eyes/listing.h"
#include "files/folder.h"
#include "files/image/image.h"
#include "gallery/gallery.h"
#include "import/bit_array.h"
#include "import/bit_checks.h"

static irb_status read_grey(irb_image *grey, const char *path, irb_error *error) {
    IRB_TRY(irb_image_read(grey, path, error));
    if (!irb_image_is_black_and_white(grey)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "it is only black and white, like a mask rather than a texture; say where the "
                    "masks are with --mask-suffix or --masks");
}

static irb_status read_mask(irb_image *mask, const char *path, const irb_image *grey, bool inverted,
                            irb_error *error) {
    IRB_TRY(irb_image_read(mask, path, error));
    if (mask->width != grey->width || mask->height != grey->height)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the mask is %d x %d and its texture %d x %d; it must be the mask of the "
                        "normalised texture, not of the eye image",
                        mask->width, mask->height, grey->width, grey->height);
    irb_image_make_mask(mask, inverted);
    return IRB_OK;
}

typedef struct texture_files {
    const irb_source *items;
    bool masks_inverted;
} texture_files;

static irb_status texture_in_file(const void *context, size_t index, irb_texture *texture,
                                  irb_error *error) {
    const texture_files *all = context;
    const irb_source *files = &all->items[index];
    g_auto(irb_image) grey = {0}, mask = {0};
    IRB_TRY(irb_blame(files->code, read_grey(&grey, files->code, error), error));
    if (files->mask)
        IRB_TRY(irb_blame(files->mask,
                          read_mask(&mask, files->mask, &grey, all->masks_inverted, error), error));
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

irb_status irb_textures_encode(const char *folder, const irb_encoder *encoder,
                               const irb_load_options *options, irb_gallery **made,
                               irb_error *error) {
    if (options->circles)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--circles is for eye images, but %s holds textures", folder);
    g_auto(irb_listing) listing = {0};
    IRB_TRY(irb_listing_make(&listing, folder, options, error));
    texture_files files = {listing.textures.items, irb_masks_are_inverted(options)};
    IRB_TRY(irb_gallery_create_within(irb_encoder_shape(encoder), listing.textures.count,
                                      options->memory, made, error));
    irb_gallery *gallery = *made;
    for (size_t i = 0; i < gallery->count; i++) {
        g_autofree char *name = irb_text_from_bytes(files.items[i].stem);
        IRB_TRY(irb_gallery_set_text(gallery, IRB_NAME, i, name, error));
    }
    irb_run_options run = irb_run_for_loading(options);
    IRB_TRY(irb_encode_all(encoder, texture_in_file, &files, &run, gallery, error));
    note_empty_templates(gallery, &options->observer);
    if (options->trust_input) return IRB_OK;
    return irb_blame(folder, irb_gallery_check_masks(gallery, error), error);
}
