#include "eyes/unwrap.h"

#include <string.h>

#include "base/util.h"
#include "eyes/segment/mask.h"
#include "eyes/segment/numbers.h"

enum { ROWS = IRB_TEXTURE_ROWS, ANGLES = IRB_TEXTURE_ANGLES };

/* A large iris is sampled several times each way in a cell, so that samples stay under two pixels
 * apart and fine detail does not alias. */
static int samples_each_way(const irb_eye *eye) {
    return IRB_MIN((int)ceil(2 * M_PI * eye->iris.r / ANGLES / 1.6), 16);
}

/* Adds the samples along one line from the pupil's edge to the limbus to their rows. */
static void add_spoke(const irb_level *image, const irb_image *mask, const irb_eye *eye,
                      double angle, int samples, float *greys, int *shown) {
    irb_point way = {cos(angle), sin(angle)};
    irb_point from = irb_contour_point(&eye->pupil, way, 1);
    irb_point to = irb_contour_point(&eye->iris, way, 1);
    /* At the contours, a mask's own border would be read in place of any lid. */
    float inset = IRB_MIN(2 / hypotf(to.x - from.x, to.y - from.y), 0.5f);
    float step = 1.0f / (ROWS * samples);
    for (int row = 0, i = 0; row < ROWS; row++)
        for (int end = i + samples; i < end; i++) {
            float along = (i + 0.5f) * step;
            float x = from.x + along * (to.x - from.x), y = from.y + along * (to.y - from.y);
            float grey = irb_sample(image, x, y);
            if (isnan(grey)) continue;
            greys[row] += grey;
            float inside = irb_clamp(along, inset, 1 - inset);
            shown[row] += irb_mask_shows(mask, (irb_point){from.x + inside * (to.x - from.x),
                                                           from.y + inside * (to.y - from.y)});
        }
}

/* Blur and shadow carry a lid, lash or glint a little past its mask, and being far stronger than
 * the texture it would set the bits around it. */
static void widen_gaps(uint8_t shown[ROWS][ANGLES], irb_sheet *sheet) {
    enum { MARGIN = 2 }; /* cells */
    for (int row = 0; row < ROWS; row++) {
        uint8_t clear[MARGIN + ANGLES + MARGIN];
        memset(clear, UINT8_MAX, sizeof clear);
        for (int near = IRB_MAX(row - MARGIN, 0); near <= IRB_MIN(row + MARGIN, ROWS - 1); near++)
            for (int i = 0; i < ANGLES; i++) clear[MARGIN + i] &= shown[near][i];
        memcpy(clear, clear + ANGLES, MARGIN);
        memcpy(clear + MARGIN + ANGLES, clear + MARGIN, MARGIN);
        for (int i = 0; i < ANGLES; i++) {
            uint8_t all = UINT8_MAX;
            for (int near = 0; near <= 2 * MARGIN; near++) all &= clear[i + near];
            sheet->mask[row][i] = all;
        }
    }
}

irb_sheet *irb_unwrap(const irb_capture *capture) {
    const irb_eye *eye = &capture->eye;
    irb_sheet *sheet = g_new0(irb_sheet, 1);
    if (eye->status != IRB_EYE_OK) return sheet;
    irb_level whole = {capture->image.width, capture->image.height, capture->image.pixels, 1};
    uint8_t whole_cells[ROWS][ANGLES];
    int samples = samples_each_way(eye), in_cell = samples * samples;
    for (int column = 0; column < ANGLES; column++) {
        float greys[ROWS] = {0};
        int shown[ROWS] = {0};
        for (int i = 0; i < samples; i++) {
            double angle = 2 * M_PI * (column - 0.5 + (i + 0.5) / samples) / ANGLES;
            add_spoke(&whole, &capture->mask, eye, angle, samples, greys, shown);
        }
        for (int row = 0; row < ROWS; row++) {
            sheet->grey[row][column] = (uint8_t)(greys[row] / in_cell + 0.5f);
            whole_cells[row][column] = shown[row] == in_cell ? UINT8_MAX : 0;
        }
    }
    widen_gaps(whole_cells, sheet);
    return sheet;
}
