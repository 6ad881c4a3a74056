/* The lens and the sensor. */
#include <string.h>

#include "base/util.h"
#include "eyes/render/scene.h"

enum { MAX_REACH = 64, NOISE_DRAWS = 100 };

/* Fills weights[0..reach] with one side of a Gaussian, and returns the reach. */
static int gaussian(float deviation, float weights[MAX_REACH + 1]) {
    int reach = IRB_MIN(ceilf(2.5f * deviation), MAX_REACH);
    float sum = 0;
    for (int i = 0; i <= reach; i++) {
        weights[i] = expf(-0.5f * i * i / (deviation * deviation));
        sum += (i ? 2 : 1) * weights[i];
    }
    for (int i = 0; i <= reach; i++) weights[i] /= sum;
    return reach;
}

static void add_scaled(float *restrict sum, const float *restrict row, float weight, int count) {
    for (int i = 0; i < count; i++) sum[i] += weight * row[i];
}

/* Both blurs repeat the frame's outermost pixels beyond it. */
static void blur_down(const float *from, int width, int height, float deviation, float *to) {
    float weights[MAX_REACH + 1] = {0};
    int reach = gaussian(deviation, weights);
    memset(to, 0, (size_t)width * height * sizeof *to);
    for (int row = 0; row < height; row++)
        for (int lag = -reach; lag <= reach; lag++) {
            size_t source = IRB_MIN(IRB_MAX(row + lag, 0), height - 1);
            add_scaled(to + (size_t)row * width, from + source * width, weights[abs(lag)], width);
        }
}

static void blur_across(const float *from, int width, int height, float deviation, float *to) {
    float weights[MAX_REACH + 1] = {0};
    int reach = gaussian(deviation, weights);
    for (int row = 0; row < height; row++, from += width, to += width) {
        for (int i = 0; i < width; i++) to[i] = weights[0] * from[i];
        for (int lag = 1; lag <= reach; lag++) {
            int beyond = IRB_MIN(lag, width);
            add_scaled(to, from + beyond, weights[lag], width - beyond);
            add_scaled(to + beyond, from, weights[lag], width - beyond);
            for (int i = 0; i < beyond; i++) {
                to[i] += weights[lag] * from[0];
                to[width - 1 - i] += weights[lag] * from[width - 1];
            }
        }
    }
}

/* Nearly Gaussian, with a variance of 1: the sum of four random bytes. */
static float grain(uint64_t bits) {
    int sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24 & 255);
    return (sum - 510) * (1 / 147.8f);
}

void irb_expose(const irb_scene *scene, irb_canvas *canvas, uint8_t *pixels) {
    blur_down(canvas->light, canvas->width, canvas->height, scene->blur.y, canvas->iris);
    blur_across(canvas->iris, canvas->width, canvas->height, scene->blur.x, canvas->light);
    uint64_t seed = irb_mix(scene->details, NOISE_DRAWS);
    for (size_t i = 0; i < (size_t)canvas->width * canvas->height; i++) {
        float grey = scene->exposure * canvas->light[i];
        /* Shot noise grows with the light. `noise` is its level at mid grey. */
        grey += scene->noise * (0.6f + grey * (0.4f / 128)) * grain(irb_mix(seed, i)) + 0.5f;
        pixels[i] = IRB_MIN(IRB_MAX(grey, 0), UINT8_MAX);
    }
}
