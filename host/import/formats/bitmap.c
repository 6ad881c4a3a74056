#include "import/formats/bitmap.h"

#include "base/util.h"
#include "import/bit_array.h"

static irb_status read_bits(irb_image *image, const char *path, irb_ink ink, irb_error *error) {
    IRB_TRY(irb_image_read(image, path, error));
    uint8_t *pixels = image->pixels;
    for (int i = 0, count = image->width * image->height; i < count; i++)
        pixels[i] = (pixels[i] > 127) == (ink == IRB_WHITE_IS_ONE);
    return IRB_OK;
}

irb_status irb_bitmap_read_code(const char *path, int planes, irb_ink ink, irb_collector *templates,
                                irb_error *error) {
    g_auto(irb_image) image = {0};
    IRB_TRY(read_bits(&image, path, ink, error));
    if (image.height % planes != 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "an image of %d x %d is not %d stacked planes",
                        image.width, image.height, planes);
    irb_shape shape = {planes, image.height / planes, image.width};
    return irb_collector_add(templates, shape, image.pixels, NULL, error);
}

irb_status irb_bitmap_read_mask(const char *path, irb_shape shape, int margin, irb_ink ink,
                                uint8_t *mask, irb_error *error) {
    g_auto(irb_image) image = {0};
    IRB_TRY(read_bits(&image, path, ink, error));
    if (image.width != shape.angles || image.height != shape.rings + 2 * margin)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "the mask is %d x %d, but its code needs %d x %d",
                        image.width, image.height, shape.angles, shape.rings + 2 * margin);
    for (int plane = 0; plane < shape.planes; plane++)
        irb_bit_rows_pack((irb_shape){1, shape.rings, shape.angles},
                          image.pixels + margin * image.width,
                          mask + plane * shape.rings * irb_divide_up(shape.angles, 8));
    return IRB_OK;
}
