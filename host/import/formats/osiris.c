/* OSIRIS: six stacked planes, and the normalised mask. Its _mask.bmp is the eye image's, and
 * unused. */
#include "import/formats/bitmap.h"

enum { PLANES = 6 };

static irb_status read_code(const char *path, irb_collector *templates, irb_error *error) {
    return irb_bitmap_read_code(path, PLANES, IRB_WHITE_IS_ONE, templates, error);
}

static irb_status read_mask(const char *path, irb_shape shape, size_t count, uint8_t *masks,
                            irb_error *error) {
    (void)count;
    return irb_bitmap_read_mask(path, shape, 0, IRB_WHITE_IS_ONE, masks, error);
}

const irb_format irb_osiris = {
    .name = "osiris",
    .assumed = "every valid bit counts and masks rotate with codes, so scores differ from OSIRIS's",
    .shifts = 10,
    .code = {IRB_IMAGE_EXTENSIONS, "_code"},
    .mask = {IRB_IMAGE_EXTENSIONS, "_mano"},
    .read = read_code,
    .read_mask = read_mask,
};
