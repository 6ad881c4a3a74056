#include "eyes/segment/patch.h"

#include "eyes/segment/numbers.h"

enum { WIDTH = IRB_PATCH_WIDTH, HEIGHT = IRB_PATCH_HEIGHT, RINGS = 10, MAX_SAMPLES = 512 };

/* The iris's median grey at each depth, to the right of the pupil and to its left. */
typedef float profiles[2][RINGS];

static void resample(const irb_pyramid *pyramid, const irb_contour *pupil, const irb_contour *iris,
                     irb_patch *patch) {
    const irb_level *level = &pyramid->plain[irb_pyramid_level(pyramid, iris->r, 32)];
    for (int row = 0; row < HEIGHT; row++) {
        float y = patch->origin.y + row * patch->cell;
        for (int column = 0; column < WIDTH; column++) {
            float x = patch->origin.x + column * patch->cell;
            patch->grey[row][column] = irb_log_grey(pyramid, irb_sample(level, x, y));
        }
        for (int column = 0; column < WIDTH; column++) {
            float x = patch->origin.x + column * patch->cell;
            float from_pupil = irb_contour_distance(pupil, x, y);
            float width = from_pupil - irb_contour_distance(iris, x, y);
            patch->depth[row][column] = from_pupil / IRB_MAX(width, 1);
        }
    }
}

/* Rows from a little above the pupil's centre to well below it, which lids seldom reach. */
typedef struct band {
    int first, last;
    float middle_column;
} band;

/* Glare says nothing of the iris or the lids. It is white and far brighter than the iris, and takes
 * two cells of halo with it. */
static void erase_glare(irb_patch *patch, band clear, float white) {
    enum { HALO = 2 };
    float greys[2 * MAX_SAMPLES];
    int count = 0;
    for (int row = clear.first; row <= clear.last; row += 2)
        for (int column = 0; column < WIDTH; column += 2) {
            greys[count] = patch->grey[row][column];
            count += fabsf(patch->depth[row][column] - 0.5f) < 0.4f && !isnan(greys[count]);
        }
    float least = fmaxf(white, irb_quantile(greys, count, 0.4f) + 0.8f);
    bool glares[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            glares[row][column] = patch->grey[row][column] > least && patch->depth[row][column] < 1;
    for (int row = HALO; row < HEIGHT - HALO; row++)
        for (int column = HALO; column < WIDTH - HALO; column++)
            for (int y = row - HALO; glares[row][column] && y <= row + HALO; y++)
                for (int x = column - HALO; x <= column + HALO; x++) patch->grey[y][x] = NAN;
}

static void measure_profiles(const irb_patch *patch, band clear, profiles medians) {
    float samples[2][RINGS][MAX_SAMPLES / 4];
    int counts[2][RINGS] = {0};
    for (int row = clear.first; row <= clear.last; row++)
        for (int column = 0; column < WIDTH; column++) {
            float depth = patch->depth[row][column], grey = patch->grey[row][column];
            if (!(depth >= 0 && depth < 1) || isnan(grey)) continue;
            int side = column < clear.middle_column, ring = (int)(depth * RINGS);
            if (counts[side][ring] < MAX_SAMPLES / 4)
                samples[side][ring][counts[side][ring]++] = grey;
        }
    for (int side = 0; side < 2; side++)
        for (int ring = 0; ring < RINGS; ring++)
            medians[side][ring] = irb_median(samples[side][ring], counts[side][ring]);

    /* Light falls unevenly on the two sides, but a much brighter one is under glare. A ring that is
     * off the frame takes the other side's grey, or that of the ring before it. */
    for (int ring = 0; ring < RINGS; ring++) {
        float darker = fminf(medians[0][ring], medians[1][ring]);
        if (isnan(darker)) darker = ring ? medians[0][ring - 1] : 0;
        for (int side = 0; side < 2; side++)
            medians[side][ring] =
                isnan(medians[side][ring]) ? darker : fminf(medians[side][ring], darker + 0.35f);
    }
}

static void fill_expected(irb_patch *patch, band clear, profiles medians) {
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            float at = irb_clamp(patch->depth[row][column] * RINGS - 0.5f, 0, RINGS - 1.001f);
            int ring = (int)at;
            float right =
                medians[0][ring] + (at - ring) * (medians[0][ring + 1] - medians[0][ring]);
            float left = medians[1][ring] + (at - ring) * (medians[1][ring + 1] - medians[1][ring]);
            float across =
                irb_clamp((column - clear.middle_column) / (0.6f * IRB_PATCH_RADIUS), -1, 1);
            patch->expected[row][column] = (left + right + across * (right - left)) / 2;
        }
}

/* Light also changes from top to bottom. Each row away from the band corrects the expected grey a
 * little towards its own median: fast enough to follow the light, too slowly to follow a lid. */
static void follow_light(irb_patch *patch, int first_row, int step) {
    const float most = 0.01f; /* of log grey, from one row to the next */
    float correction = 0;
    for (int row = first_row; row >= 0 && row < HEIGHT; row += step) {
        float departures[WIDTH];
        int count = 0;
        for (int column = 0; column < WIDTH; column += 2) {
            float depth = patch->depth[row][column];
            departures[count] = patch->grey[row][column] - patch->expected[row][column];
            count += depth > 0.1f && depth < 0.9f && !isnan(departures[count]);
        }
        if (count) correction += irb_clamp(irb_median(departures, count) - correction, -most, most);
        for (int column = 0; column < WIDTH; column++) patch->expected[row][column] += correction;
    }
}

static void measure_spread(irb_patch *patch, band clear) {
    float departures[2 * MAX_SAMPLES], blacks[MAX_SAMPLES];
    int count = 0, black_count = 0;
    for (int row = clear.first; row <= clear.last; row++)
        for (int column = row % 2; column < WIDTH; column += 2) {
            float depth = patch->depth[row][column], grey = patch->grey[row][column];
            if (isnan(grey)) continue;
            if (depth > 0.1f && depth < 0.9f && count < 2 * MAX_SAMPLES)
                departures[count++] = fabsf(grey - patch->expected[row][column]);
            if (depth < 0 && black_count < MAX_SAMPLES) blacks[black_count++] = grey;
        }
    patch->spread = fmaxf(1.48f * irb_median(departures, count), 0.015f);
    patch->black = irb_quantile(blacks, black_count, 0.3f);
}

irb_patch *irb_patch_make(const irb_pyramid *pyramid, const irb_contour *pupil,
                          const irb_contour *iris) {
    irb_patch *patch = g_new(irb_patch, 1);
    patch->cell = iris->r / IRB_PATCH_RADIUS;
    patch->origin =
        (irb_point){iris->x - patch->cell * WIDTH / 2, iris->y - patch->cell * HEIGHT / 2};
    resample(pyramid, pupil, iris, patch);

    int pupil_row = (int)((pupil->y - patch->origin.y) / patch->cell);
    band clear = {IRB_MAX(pupil_row - IRB_PATCH_RADIUS / 20, 0),
                  IRB_MIN(pupil_row + IRB_PATCH_RADIUS * 9 / 20, HEIGHT - 1),
                  (pupil->x - patch->origin.x) / patch->cell};
    erase_glare(patch, clear, irb_log_white(pyramid));
    profiles medians;
    measure_profiles(patch, clear, medians);
    fill_expected(patch, clear, medians);
    follow_light(patch, (clear.first + clear.last) / 2, -1);
    follow_light(patch, (clear.first + clear.last) / 2 + 1, 1);
    measure_spread(patch, clear);
    return patch;
}
