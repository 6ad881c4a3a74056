#include "eyes/segment/mask.h"

#include <string.h>

#include "eyes/segment/lids.h"
#include "eyes/segment/numbers.h"

enum {
    WIDTH = IRB_PATCH_WIDTH,
    HEIGHT = IRB_PATCH_HEIGHT,
    BLOCK = 8, /* cells each way that share a correction for the light */
};

irb_box irb_box_around(const irb_contour *contour, const irb_image *image) {
    float reach = contour->r * (1 + irb_contour_ovality(contour)) + 1;
    return (irb_box){(int)irb_clamp(contour->x - reach, 0, image->width - 1),
                     (int)irb_clamp(contour->y - reach, 0, image->height - 1),
                     (int)irb_clamp(contour->x + reach, 0, image->width - 1),
                     (int)irb_clamp(contour->y + reach, 0, image->height - 1)};
}

void irb_mask_keep_ring(irb_image *mask, const irb_eye *eye) {
    irb_box box = irb_box_around(&eye->iris, mask);
    irb_contour pupil = eye->pupil, iris = eye->iris;
    for (int y = 0, width = mask->width; y < mask->height; y++) {
        uint8_t *row = mask->pixels + (size_t)y * width;
        if (y < box.top || y > box.bottom) {
            memset(row, 0, width);
            continue;
        }
        memset(row, 0, box.left);
        memset(row + box.right + 1, 0, width - 1 - box.right);
        for (int x = box.left; x <= box.right; x++) {
            float from_pupil = irb_contour_distance(&pupil, x, y);
            float to_limbus = -irb_contour_distance(&iris, x, y);
            row[x] *= IRB_MIN(from_pupil, to_limbus) >= 0;
        }
    }
}

/* How much brighter than expected the open iris is around each block, as under a lid's shadow. */
typedef float corrections[HEIGHT / BLOCK][WIDTH / BLOCK];

static void measure_light(const irb_patch *patch, const irb_lids *lids, corrections light) {
    corrections sums = {0}, counts = {0};
    float most = 2 * patch->spread + 0.05f;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = row % 2; column < WIDTH; column += 2) {
            float depth = patch->depth[row][column];
            float departure = patch->grey[row][column] - patch->expected[row][column];
            if (depth < 0.05f || depth > 0.95f || isnan(departure) ||
                !irb_lids_leave_open(lids, patch->origin.x + column * patch->cell,
                                     patch->origin.y + row * patch->cell))
                continue;
            sums[row / BLOCK][column / BLOCK] += irb_clamp(departure, -most, most);
            counts[row / BLOCK][column / BLOCK]++;
        }
    for (int row = 0; row < HEIGHT / BLOCK; row++)
        for (int column = 0; column < WIDTH / BLOCK; column++) {
            float sum = 0, count = BLOCK;
            for (int y = IRB_MAX(row - 1, 0); y <= IRB_MIN(row + 1, HEIGHT / BLOCK - 1); y++)
                for (int x = IRB_MAX(column - 1, 0); x <= IRB_MIN(column + 1, WIDTH / BLOCK - 1);
                     x++) {
                    float weight = (y == row ? 2 : 1) * (x == column ? 2 : 1);
                    sum += weight * sums[y][x];
                    count += weight * counts[y][x];
                }
            light[row][column] = sum / count;
        }
}

/* The greys, in each cell, between which a pixel can be iris. */
typedef struct limits {
    uint8_t least[HEIGHT][WIDTH], most[HEIGHT][WIDTH];
} limits;

static void set_limits(const irb_pyramid *pyramid, const irb_patch *patch, const irb_lids *lids,
                       limits *greys) {
    corrections light;
    measure_light(patch, lids, light);
    float lash = expf(-(2.5f * patch->spread + 0.08f)), crypt = expf(-(4 * patch->spread + 0.2f));
    float glare = expf(4 * patch->spread + 0.12f);
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            float depth = patch->depth[row][column];
            if (depth > 1.3f || depth < -0.3f) continue;
            float grey = expf(patch->expected[row][column] + light[row / BLOCK][column / BLOCK]);
            /* Far below the upper lid, a dark spot is more likely a crypt than a lash. */
            float lid = irb_lid_y(&lids->upper, patch->origin.x + column * patch->cell);
            float below = (row - (lid - patch->origin.y) / patch->cell) / IRB_PATCH_RADIUS;
            float dark = lash + (crypt - lash) * irb_clamp((below - 0.3f) / 0.3f, 0, 1);
            /* The limbus is soft, and brightens the last of the iris. */
            float bright = depth > 0.9f ? 1.25f * glare : glare;
            greys->least[row][column] = irb_clamp(grey * dark - pyramid->pedestal, 0, 255);
            greys->most[row][column] = irb_clamp(grey * bright - pyramid->pedestal + 1, 0, 250);
        }
}

static void clear_square(irb_image *mask, int x, int y, int reach) {
    int left = IRB_MAX(x - reach, 0), right = IRB_MIN(x + reach, mask->width - 1);
    for (int row = IRB_MAX(y - reach, 0); row <= IRB_MIN(y + reach, mask->height - 1); row++)
        memset(mask->pixels + (size_t)row * mask->width + left, 0, right - left + 1);
}

/* The mean of a pixel and its four neighbours, so that noise is not taken for lashes. */
static int calm_grey(const irb_level *image, int x, int y) {
    const uint8_t *at = image->pixels + (size_t)y * image->width + x;
    if (x == 0 || y == 0 || x == image->width - 1 || y == image->height - 1) return *at;
    return (4 * at[0] + at[-1] + at[1] + at[-image->width] + at[image->width] + 4) / 8;
}

void irb_mask_draw(irb_image *mask, const irb_pyramid *pyramid, const irb_eye *eye) {
    g_autofree irb_patch *patch = irb_patch_make(pyramid, &eye->pupil, &eye->iris);
    irb_lids lids = irb_lids_find(patch);
    limits greys = {0};
    set_limits(pyramid, patch, &lids, &greys);
    memset(mask->pixels, UINT8_MAX, (size_t)mask->width * mask->height);

    irb_box box = irb_box_around(&eye->iris, mask);
    float cells = 1 / patch->cell, margin = 0.01f * eye->iris.r;
    int halo = (int)(0.015f * eye->iris.r + 0.5f); /* of a glint, in pixels */
    for (int y = box.top; y <= box.bottom; y++) {
        int row = (int)irb_clamp((y - patch->origin.y) * cells + 0.5f, 0, HEIGHT - 1);
        uint8_t *shows = mask->pixels + (size_t)y * mask->width;
        for (int x = box.left; x <= box.right; x++) {
            int column = (int)irb_clamp((x - patch->origin.x) * cells + 0.5f, 0, WIDTH - 1);
            if (!greys.most[row][column] || y < irb_lid_y(&lids.upper, x) + margin ||
                y > irb_lid_y(&lids.lower, x) - margin) {
                shows[x] = 0;
                continue;
            }
            int grey = calm_grey(&pyramid->plain[0], x, y);
            if (grey < greys.least[row][column]) shows[x] = 0;
            if (grey > greys.most[row][column])
                clear_square(mask, x, y, patch->depth[row][column] < 0.9f ? halo : 0);
        }
    }
    irb_mask_keep_ring(mask, eye);
}
