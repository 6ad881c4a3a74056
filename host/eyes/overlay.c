#include "base/util.h"
#include "eyes/pictures.h"
#include "eyes/segment/contour.h"
#include "eyes/segment/numbers.h"

/* Told apart with any colour vision. */
static const uint8_t accepted[3] = {240, 228, 66}, refused[3] = {255, 70, 30};
static const uint8_t masked[3] = {0, 114, 255};

static void blend(uint8_t pixel[3], const uint8_t colour[3], float share) {
    for (int i = 0; i < 3; i++) pixel[i] = (uint8_t)(pixel[i] + share * (colour[i] - pixel[i]));
}

static float distance_outside(const irb_contour *contour, float x, float y) {
    return contour->r > 0 ? irb_contour_distance(contour, x, y) : INFINITY;
}

static uint8_t mean_of_square(const irb_image *image, int left, int top, int side) {
    size_t sum = 0;
    for (int y = top; y < top + side; y++)
        for (int x = left; x < left + side; x++) sum += image->pixels[(size_t)y * image->width + x];
    return sum / ((size_t)side * side);
}

irb_picture irb_overlay_draw(const irb_capture *capture, int most_width) {
    const irb_image *image = &capture->image;
    const irb_eye *eye = &capture->eye;
    bool ok = eye->status == IRB_EYE_OK;
    int shrink = IRB_MIN((int)irb_divide_up(image->width, most_width), image->height);
    irb_picture picture = {.width = image->width / shrink, .height = image->height / shrink};
    picture.pixels = g_malloc_n((size_t)picture.width * picture.height, sizeof *picture.pixels);
    for (int row = 0; row < picture.height; row++)
        for (int column = 0; column < picture.width; column++) {
            uint8_t *pixel = picture.pixels[(size_t)row * picture.width + column];
            pixel[0] = pixel[1] = pixel[2] =
                mean_of_square(image, column * shrink, row * shrink, shrink);
            float x = (column + 0.5f) * shrink - 0.5f, y = (row + 0.5f) * shrink - 0.5f;
            float pupil = distance_outside(&eye->pupil, x, y),
                  iris = distance_outside(&eye->iris, x, y);
            if (ok && pupil > 0 && iris < 0 &&
                !capture->mask.pixels[(size_t)y * image->width + (size_t)x])
                blend(pixel, masked, 0.4f);
            float to_line = fminf(fabsf(pupil), fabsf(iris)) / shrink;
            blend(pixel, ok ? accepted : refused, irb_clamp(1.1f - to_line, 0, 1));
        }
    return picture;
}
