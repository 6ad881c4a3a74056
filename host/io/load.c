/* Loads a gallery of any kind, labels it, and refuses one that was plainly misread. */
#include "io/bit_array.h"
#include "io/folder.h"
#include "io/foreign.h"
#include "io/gallery_file.h"
#include "io/labels.h"

/* One or two templates may well be poor; a whole gallery of them is a mistake. */
enum { FEWEST_TO_JUDGE = 3 };

/* Masks from real eyes are mostly valid. Arrays may be thinned on purpose, so get more leeway. */
static const double least_valid_from_tools = 1 / 3.0, least_valid_in_arrays = 0.1;
static const double most_lopsided_codes = 0.9;

static irb_status check_masks(const irb_gallery *gallery, double least_valid, irb_error *error) {
    double bits = irb_shape_bits(gallery->shape), valid = 0;
    for (size_t i = 0; i < gallery->count; i++) {
        double share =
            irb_bit_rows_ones(irb_gallery_mask(gallery, i), gallery->template_bytes) / bits;
        if (share >= 0.5) return IRB_OK;
        valid += share / gallery->count;
    }
    if (valid >= least_valid) return IRB_OK;
    return IRB_FAIL(
        error, IRB_ERROR_INPUT,
        "only %.1f%% of the masks' bits are valid, and no template has half; the masks "
        "are probably inverted or the wrong files. If they are right, add --trust-input",
        100 * valid);
}

static irb_status check_codes(const irb_gallery *gallery, irb_error *error) {
    double ones = irb_bit_rows_ones(gallery->codes, gallery->count * gallery->template_bytes) /
                  ((double)gallery->count * irb_shape_bits(gallery->shape));
    if (MAX(ones, 1 - ones) <= most_lopsided_codes) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%.1f%% of the codes' bits are 1, where iris codes have about half; are these "
                    "masks? If they are right, add --trust-input",
                    100 * ones);
}

static irb_status check_plausible(const irb_gallery *gallery, bool from_tool, irb_error *error) {
    if (gallery->count < FEWEST_TO_JUDGE) return IRB_OK;
    if (!from_tool) return check_masks(gallery, least_valid_in_arrays, error);
    IRB_TRY(check_masks(gallery, least_valid_from_tools, error));
    return check_codes(gallery, error);
}

/* Empty labels would all be equal, and pair up as one eye. */
static irb_status check_labelled(const irb_gallery *gallery, irb_error *error) {
    for (size_t i = 0; gallery->text[IRB_LABEL] && i < gallery->count; i++) {
        irb_name_buffer buffer;
        if (!*gallery->text[IRB_LABEL][i])
            return IRB_FAIL(error, IRB_ERROR_INPUT, "the template '%s' has an empty label",
                            irb_gallery_name(gallery, i, &buffer));
    }
    return IRB_OK;
}

static irb_status load(const char *path, const irb_load_options *options, irb_gallery **gallery,
                       irb_error *error) {
    bool foreign = g_file_test(path, G_FILE_TEST_IS_DIR) || irb_foreign_claims(path, options);
    if (foreign)
        IRB_TRY(irb_foreign_read(path, options, gallery, error));
    else
        IRB_TRY(irb_blame(path, irb_gallery_file_read(path, &options->observer, gallery, error),
                          error));
    bool from_tool = foreign && !irb_path_has_extension(path, ".npy");
    if (!options->trust_input)
        IRB_TRY(irb_blame(path, check_plausible(*gallery, from_tool, error), error));
    IRB_TRY(irb_labels_apply(*gallery, path, options, error));
    return irb_blame(path, check_labelled(*gallery, error), error);
}

irb_status irb_gallery_load(const char *path, const irb_load_options *options,
                            irb_gallery **gallery, irb_error *error) {
    static const irb_load_options defaults;
    if (!options) options = &defaults;
    *gallery = NULL;
    IRB_TRY(irb_foreign_check_options(options, error));
    IRB_TRY(irb_labels_check_options(options, error));
    irb_status status = load(path, options, gallery, error);
    if (status != IRB_OK) g_clear_pointer(gallery, irb_gallery_free);
    return status;
}
