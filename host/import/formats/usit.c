/* USIT: an image one pixel high, eight bits to a pixel, with the planes of each ring together. */
#include <string.h>

#include "files/image/image.h"
#include "import/formats/format.h"

enum { PLANES = 2, RINGS = 10, ROW_BYTES = 64, PIXELS = PLANES * RINGS * ROW_BYTES };

static irb_status read_rows(const char *path, uint8_t *rows, irb_error *error) {
    g_auto(irb_image) image = {0};
    IRB_TRY(irb_image_read(&image, path, error));
    if (image.width != PIXELS || image.height != 1)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the image is %d x %d, but USIT's lg and qsw write %d x 1", image.width,
                        image.height, PIXELS);
    if (image.lossy)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "JPEG does not keep a template's bits; have USIT write PNG");
    for (int ring = 0; ring < RINGS; ring++)
        for (int plane = 0; plane < PLANES; plane++)
            memcpy(rows + (plane * RINGS + ring) * ROW_BYTES,
                   image.pixels + (ring * PLANES + plane) * ROW_BYTES, ROW_BYTES);
    return IRB_OK;
}

static irb_status read_code(const char *path, irb_collector *templates, irb_error *error) {
    IRB_TRY(irb_collector_grow(templates, (irb_shape){PLANES, RINGS, 8 * ROW_BYTES}, 1, error));
    return read_rows(path, irb_gallery_code(templates->gallery, templates->count - 1), error);
}

static irb_status read_mask(const char *path, irb_shape shape, size_t count, uint8_t *masks,
                            irb_error *error) {
    (void)shape, (void)count;
    return read_rows(path, masks, error);
}

const irb_format irb_usit = {
    .name = "usit",
    .assumed = "each ring rotates alone (USIT's hd is --rotate whole)",
    .shifts = 8,
    .code = {IRB_IMAGE_EXTENSIONS, "_code"},
    .mask = {IRB_IMAGE_EXTENSIONS, "_mask"},
    .free_naming = true,
    .read = read_code,
    .read_mask = read_mask,
};
