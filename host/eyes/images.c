#include "eyes/images.h"

#include "base/util.h"
#include "eyes/eye_files.h"

enum {
    SAMPLES = 5,      /* images that decide what a folder holds, */
    MOST_TRIED = 40,  /* among this many at most */
    LEAST_HEIGHT = 8, /* USIT's templates are lower */
};

/* Other tools' templates that are images are black and white, or a row or two of bytes. */
static irb_image_kind kind_of(const irb_image *image) {
    if (image->height < LEAST_HEIGHT || irb_image_is_black_and_white(image)) return IRB_NO_IMAGES;
    return irb_is_texture_shape(image->width, image->height) ? IRB_TEXTURES : IRB_EYE_IMAGES;
}

/* Reads a few images, spread over the list. The majority decides between textures and eye images,
 * and one that is neither means that there may be templates too. */
static void sample(const GPtrArray *paths, irb_contents *contents) {
    int counts[IRB_EYE_IMAGES + 1] = {0}, read = 0;
    size_t tries = IRB_MIN(paths->len, MOST_TRIED);
    for (size_t i = 0; i < tries && read < SAMPLES; i++) {
        /* A stride of 9 visits all 40 stretches, and far ones first. */
        size_t place = tries == MOST_TRIED ? i * 9 % MOST_TRIED * paths->len / MOST_TRIED : i;
        g_auto(irb_image) image = {0};
        if (irb_image_read(&image, paths->pdata[place], NULL) != IRB_OK) continue;
        counts[kind_of(&image)]++;
        read++;
    }
    contents->templates |= counts[IRB_NO_IMAGES] > 0;
    if (counts[IRB_EYE_IMAGES] > counts[IRB_TEXTURES])
        contents->images = IRB_EYE_IMAGES;
    else if (counts[IRB_TEXTURES])
        contents->images = IRB_TEXTURES;
}

static bool describes_templates(const irb_load_options *options) {
    return options->format || options->scales || options->axes || options->shape ||
           options->code_key || options->mask_key;
}

irb_contents irb_contents_of_folder(const irb_folder *folder, const irb_load_options *options) {
    irb_contents contents = {.templates = describes_templates(options)};
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free); /* as textures are */
    for (size_t i = 0; i < folder->count; i++) {
        const char *file = folder->files[i];
        if (!irb_path_has_extension(file, IRB_IMAGE_EXTENSIONS))
            contents.templates =
                contents.templates ||
                irb_path_has_extension(file, ".npy .npz .mat .h5 .hdf5 .json .jsonl");
        else if (irb_path_ends(file, "_code"))
            contents.templates = true;
        else if (options->code_suffix && *options->code_suffix
                     ? irb_path_ends(file, options->code_suffix)
                     : irb_path_ends(file, "_imno") || irb_path_ends(file, "_texture"))
            g_ptr_array_add(named, irb_folder_path(folder, file));
        else if (!irb_is_mask_file(folder, file, options))
            g_ptr_array_add(images, irb_folder_path(folder, file));
    }
    sample(named->len ? named : images, &contents);
    return contents;
}

irb_contents irb_contents_of(const char *path, const irb_load_options *options) {
    g_auto(irb_folder) folder = {0};
    if (irb_folder_list(&folder, path, NULL) == IRB_OK)
        return irb_contents_of_folder(&folder, options);
    irb_contents contents = {.templates = describes_templates(options)};
    g_autoptr(GPtrArray) image = g_ptr_array_new();
    if (irb_path_has_extension(path, IRB_IMAGE_EXTENSIONS)) g_ptr_array_add(image, (char *)path);
    sample(image, &contents);
    return contents;
}

static irb_status file_capture(const void *files, size_t index, irb_capture *capture,
                               irb_error *error) {
    return irb_eye_files_segment(files, index, capture, error);
}

static irb_status encode_eyes(irb_input *input, const char *encoder,
                              const irb_load_options *options, GHashTable *taken,
                              irb_error *error) {
    const char *path = input->path;
    g_auto(irb_eye_files) files = {0};
    IRB_TRY(irb_eye_files_open(&files, path, options, taken, error));
    input->has_masks = files.masks != NULL;
    g_autofree irb_eye *eyes = g_new(irb_eye, files.count);
    irb_captures captures = {files.count, files.names, file_capture, &files, eyes};
    irb_run_options run = irb_run_for_loading(options);
    irb_status status = irb_enrol(&captures, encoder, &run, &input->gallery, error);
    if (status == IRB_OK || status == IRB_ERROR_INPUT)
        irb_eye_files_note_damage(&files, &options->observer);
    IRB_TRY(irb_blame(path, status, error));

    g_autofree char *failures = irb_failures_text(eyes, files.count);
    irb_note(&options->observer, "%s: encoded %zu of %zu eye images by %s%s%s", path,
             irb_gallery_count(input->gallery), files.count, encoder, *failures ? "; refused " : "",
             failures);
    return IRB_OK;
}

irb_status irb_images_encode(irb_input *input, irb_image_kind kind, const char *encoder,
                             const irb_load_options *options, GHashTable *taken, irb_error *error) {
    if (describes_templates(options) && options->encoder)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--format, --scales, --axes, --shape and the keys are for templates, not "
                        "textures or eye images");
    const irb_encoder *found;
    IRB_TRY(irb_encoder_find(encoder, &found, error));
    if (kind == IRB_EYE_IMAGES) return encode_eyes(input, found->name, options, taken, error);
    IRB_TRY(irb_textures_encode(input, found, options, error));
    if (!options->encoder)
        irb_note(&options->observer, "%s: encoded %zu textures by %s", input->path,
                 irb_gallery_count(input->gallery), found->name);
    return IRB_OK;
}
