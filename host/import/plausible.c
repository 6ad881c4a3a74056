#include "import/plausible.h"

#include "base/error.h"
#include "import/bit_array.h"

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
    double ones = 0;
    for (size_t i = 0; i < gallery->count; i++)
        ones += irb_bit_rows_ones(irb_gallery_code(gallery, i), gallery->template_bytes);
    ones /= (double)gallery->count * irb_shape_bits(gallery->shape);
    if (MAX(ones, 1 - ones) <= most_lopsided_codes) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%.1f%% of the codes' bits are 1, where iris codes have about half; are these "
                    "masks? If they are right, add --trust-input",
                    100 * ones);
}

/* Image libraries and open-iris keep the planes on the last axis, as in (16, 256, 2). */
static irb_status check_axes(irb_shape shape, irb_error *error) {
    if (shape.planes < 8 || shape.rings < 128 || shape.angles > 8) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "its templates have %d planes, %d rings and only %d angles; put the angles on "
                    "the last axis, with numpy.moveaxis(codes, -1, -3). If they are right, add "
                    "--trust-input",
                    IRB_SHAPE_VALUES(shape));
}

irb_status irb_gallery_check_plausible(const irb_gallery *gallery, bool from_tool,
                                       irb_error *error) {
    IRB_TRY(check_axes(gallery->shape, error));
    if (gallery->count < FEWEST_TO_JUDGE) return IRB_OK;
    if (!from_tool) return check_masks(gallery, least_valid_in_arrays, error);
    IRB_TRY(check_masks(gallery, least_valid_from_tools, error));
    return check_codes(gallery, error);
}
