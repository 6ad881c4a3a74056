#include "report/reconstruction_picture.h"

#include <inttypes.h>
#include <string.h>

#include "files/image/image.h"

enum { PANELS = 4, GAP = 4, LEAST_PANEL_SIDE = 256, NAME_LENGTH = 80 };
enum { ZERO_SHADE = 0, UNKNOWN_SHADE = 128, GAP_SHADE = 200, ONE_SHADE = 255 };

typedef struct panel {
    const uint8_t *bits, *known; /* packed; with `known` NULL, all are */
} panel;

/* Planes lie one below another, and a bit is a square of `scale` pixels a side. */
static void draw_panel(const irb_gallery *gallery, panel shown, int scale, uint8_t *corner,
                       size_t width) {
    irb_shape shape = gallery->shape;
    for (int y = 0; y < irb_shape_rows(shape) * scale; y++) {
        int row = y / scale;
        size_t offset = row * gallery->row_bytes;
        uint8_t *pixel = corner + (y + row / shape.rings * GAP) * width;
        for (int angle = 0; angle < shape.angles; angle++, pixel += scale) {
            bool known = !shown.known || irb_row_bit(shown.known + offset, angle);
            int shade = irb_row_bit(shown.bits + offset, angle) ? ONE_SHADE : ZERO_SHADE;
            memset(pixel, known ? shade : UNKNOWN_SHADE, scale);
        }
    }
}

/* The item's number keeps files apart, whatever becomes of the template's name. */
static char *picture_path(const irb_ising_plan *plan, uint64_t item, const char *folder) {
    irb_name_buffer buffer;
    const char *original = irb_gallery_name(plan->gallery, irb_ising_template(plan, item), &buffer);
    g_autofree char *name = g_strndup(original, NAME_LENGTH);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
    return g_strdup_printf("%s/%06" PRIu64 "-%s.ising.png", folder, item, name);
}

irb_status irb_picture_save(const irb_ising_plan *plan, const irb_ising_batch *batch, size_t index,
                            const char *folder, irb_error *error) {
    const irb_gallery *gallery = plan->gallery;
    irb_shape shape = gallery->shape;
    size_t original = irb_ising_template(plan, batch->first + index),
           at = index * batch->item_bytes;
    const uint8_t *code = irb_gallery_code(gallery, original);
    const panel panels[PANELS] = {{code, irb_gallery_mask(gallery, original)},
                                  {code, batch->seeds + at},
                                  {batch->starts + at, NULL},
                                  {batch->codes + at, NULL}};

    int scale = MAX(1, LEAST_PANEL_SIDE / MAX(shape.angles, irb_shape_rows(shape)));
    int pitch = shape.angles * scale + GAP;
    irb_image image = {.width = PANELS * pitch - GAP,
                       .height = shape.planes * (shape.rings * scale + GAP) - GAP};
    size_t size = (size_t)image.width * image.height;
    g_autofree uint8_t *pixels = image.pixels = g_try_malloc(size);
    if (!pixels) return IRB_OUT_OF_MEMORY(error);
    memset(pixels, GAP_SHADE, size);
    for (int i = 0; i < PANELS; i++)
        draw_panel(gallery, panels[i], scale, pixels + i * pitch, image.width);

    g_autofree char *path = picture_path(plan, batch->first + index, folder);
    return irb_image_save_png(&image, path, IRB_PRIVATE, error);
}
