/* HDBIF: a NumPy array for the code, and the polar mask, whose outer rows the filters do not reach.
 */
#include "files/npz.h"
#include "import/bit_array.h"
#include "import/formats/bitmap.h"

enum { MASK_MARGIN = 8 };

static irb_status read_code(const char *path, irb_collector *templates, irb_error *error) {
    g_autoptr(irb_npz) npz = NULL;
    IRB_TRY(irb_npz_open(path, &npz, error));
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npz_array(npz, "arr_0", &array, error));
    irb_shape shape;
    IRB_TRY(irb_bit_array_template_shape(&array.type, &shape, error));
    IRB_TRY(irb_collector_grow(templates, shape, 1, error));
    uint8_t *code = irb_gallery_code(templates->gallery, templates->count - 1);
    return irb_bit_array_read(&array, shape, 1, code, &(irb_observer){0}, error);
}

static irb_status read_mask(const char *path, irb_shape shape, size_t count, uint8_t *masks,
                            irb_error *error) {
    (void)count;
    return irb_bitmap_read_mask(path, shape, MASK_MARGIN, IRB_WHITE_IS_ONE, masks, error);
}

const irb_format irb_hdbif = {
    .name = "hdbif",
    .shifts = 16,
    .code = {".npz", "_tmpl"},
    .mask = {IRB_IMAGE_EXTENSIONS, "_mask_polar"},
    .read = read_code,
    .read_mask = read_mask,
};
