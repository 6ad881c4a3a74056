/* Resampling and lighting. Both weigh each pixel by its mask, so that no eyelid or reflection
 * colours the iris beside it. */
#include "eyes/texture.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"

enum {
    ROWS = IRB_TEXTURE_ROWS,
    ANGLES = IRB_TEXTURE_ANGLES,
    LEAST_HEIGHT = 8,
    LEAST_WIDTH = 32,
    GREY_STEPS = 256,  /* to a grey level: whole numbers make sums alike wherever they start */
    LIGHT_RADIUS = 32, /* angles; longer than the details that the encoders look for */
};

/* Sums over some pixels. Their quotient is the mean of the valid ones. */
typedef struct blend {
    float light, valid;
} blend;

/* The source pixels that one output pixel draws on, by a triangular filter. */
typedef struct tent {
    float centre, reach;
    int first, last;
} tent;

static tent tent_over(int output, int outputs, int inputs) {
    float scale = (float)inputs / outputs;
    tent t = {.centre = (output + 0.5f) * scale - 0.5f, .reach = IRB_MAX(scale, 1)};
    t.first = (int)floorf(t.centre - t.reach) + 1;
    t.last = (int)ceilf(t.centre + t.reach) - 1;
    return t;
}

static float tent_weight(tent t, int input) {
    return 1 - fabsf(input - t.centre) / t.reach;
}

typedef struct source {
    const uint8_t *pixels, *mask;
    int height, width;
    tent across[ANGLES];
    blend *columns; /* [width]: one output row, before it is resampled along the angles */
} source;

/* Returns the sum of the weights. */
static float blend_rows(const source *from, int row) {
    tent down = tent_over(row, ROWS, from->height);
    float total = 0;
    for (int x = 0; x < from->width; x++) from->columns[x] = (blend){0};
    for (int y = IRB_MAX(down.first, 0); y <= IRB_MIN(down.last, from->height - 1); y++) {
        float weight = tent_weight(down, y);
        size_t start = (size_t)y * from->width;
        total += weight;
        for (int x = 0; x < from->width; x++) {
            float kept = !from->mask || from->mask[start + x] ? weight : 0;
            from->columns[x].light += kept * from->pixels[start + x];
            from->columns[x].valid += kept;
        }
    }
    return total;
}

/* A pixel is valid if most of what it draws on is. */
static void resample_row(const source *from, int row, int32_t *grey, uint8_t *valid) {
    float column_total = blend_rows(from, row);
    for (int angle = 0; angle < ANGLES; angle++) {
        tent across = from->across[angle];
        blend sum = {0};
        float total = 0;
        for (int x = across.first; x <= across.last; x++) {
            blend column = from->columns[(x + from->width) % from->width];
            float weight = tent_weight(across, x);
            sum.light += weight * column.light;
            sum.valid += weight * column.valid;
            total += weight * column_total;
        }
        valid[angle] = 2 * sum.valid > total;
        grey[angle] = valid[angle] ? (int32_t)(GREY_STEPS * sum.light / sum.valid + 0.5f) : 0;
    }
}

static void copy_row(const source *from, int row, int32_t *grey, uint8_t *valid) {
    for (int angle = 0; angle < ANGLES; angle++) {
        valid[angle] = !from->mask || from->mask[row * ANGLES + angle];
        grey[angle] = valid[angle] * GREY_STEPS * from->pixels[row * ANGLES + angle];
    }
}

static void sum_around(const int32_t *row, int32_t *sums) {
    int32_t sum = 0;
    for (int i = -LIGHT_RADIUS; i <= LIGHT_RADIUS; i++) sum += row[i & (ANGLES - 1)];
    for (int i = 0; i < ANGLES; i++) {
        sums[i] = sum;
        sum += row[(i + LIGHT_RADIUS + 1) & (ANGLES - 1)] - row[(i - LIGHT_RADIUS) & (ANGLES - 1)];
    }
}

/* Lighting multiplies the texture by something that varies slowly, so a local mean divides it out.
 * Each row has its own, which also removes the steep fall of brightness towards the pupil. */
static void even_out(const int32_t *grey, const uint8_t *valid, float *contrast) {
    int32_t ones[ANGLES], light[ANGLES], count[ANGLES];
    for (int i = 0; i < ANGLES; i++) ones[i] = valid[i];
    sum_around(grey, light);
    sum_around(ones, count);
    for (int i = 0; i < ANGLES; i++)
        contrast[i] = (float)(valid[i] * (grey[i] * count[i] - light[i])) / IRB_MAX(light[i], 1);
}

bool irb_is_texture_shape(int width, int height) {
    return width >= 2.5 * height;
}

static irb_status check_size(int height, int width, irb_error *error) {
    if (height < LEAST_HEIGHT || width < LEAST_WIDTH)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%d x %d pixels are too few for a normalised texture; the least is %d x %d",
                        width, height, LEAST_WIDTH, LEAST_HEIGHT);
    if (!irb_is_texture_shape(width, height))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%d x %d pixels is not the shape of a normalised texture, such as 512 x 64 "
                        "with the angles from left to right; keep eye images apart from textures",
                        width, height);
    return IRB_OK;
}

irb_status irb_texture_prepare(const uint8_t *pixels, const uint8_t *mask, int height, int width,
                               irb_texture *texture, irb_error *error) {
    IRB_TRY(check_size(height, width, error));
    source from = {.pixels = pixels, .mask = mask, .height = height, .width = width};
    if (!(from.columns = calloc(width, sizeof *from.columns))) return IRB_OUT_OF_MEMORY(error);
    for (int angle = 0; angle < ANGLES; angle++)
        from.across[angle] = tent_over(angle, ANGLES, width);

    for (int row = 0; row < ROWS; row++) {
        int32_t grey[ANGLES];
        if (height == ROWS && width == ANGLES)
            copy_row(&from, row, grey, texture->valid[row]);
        else
            resample_row(&from, row, grey, texture->valid[row]);
        even_out(grey, texture->valid[row], texture->contrast[row]);
    }
    free(from.columns);
    return IRB_OK;
}
