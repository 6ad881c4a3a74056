/* The random numbers and smooth shapes that a rendering is made of. */
#ifndef IRB_EYES_RENDER_PATTERN_H
#define IRB_EYES_RENDER_PATTERN_H

#include <math.h>
#include <stdbool.h>

#include "base/mix.h"

/* Give each draw a statement of its own, since C leaves the order within an expression open. */
typedef struct irb_draws {
    uint64_t seed, count;
} irb_draws;

static inline uint64_t irb_draw_bits(irb_draws *draws) {
    return irb_mix(draws->seed, draws->count++);
}

static inline float irb_draw(irb_draws *draws, float low, float high) {
    return low + (high - low) * ((irb_draw_bits(draws) >> 40) * 0x1p-24f);
}

/* From -limit to limit, and most often near 0. */
static inline float irb_draw_near(irb_draws *draws, float limit) {
    float first = irb_draw(draws, 0, limit);
    return first - irb_draw(draws, 0, limit);
}

static inline bool irb_draw_chance(irb_draws *draws, float probability) {
    return irb_draw(draws, 0, 1) < probability;
}

static inline float irb_blend(float from, float to, float share) {
    return from + (to - from) * share;
}

/* A soft edge, `width` across: 0 well before distance 0, a half at it, and 1 well past it. */
static inline float irb_edge(float distance, float width) {
    float t = distance / width + 0.5f;
    return t <= 0 ? 0 : t >= 1 ? 1 : t * t * (3 - 2 * t);
}

/* A hill of height 1 at the origin, which reaches 0 at distance 1. */
static inline float irb_hill(float x, float y) {
    float left = 1 - x * x - y * y;
    return left > 0 ? left * left : 0;
}

static inline float irb_lattice_value(uint32_t seed, uint32_t column, uint32_t row) {
    uint32_t hash = seed + column * 0x9e3779b1u + row * 0x85ebca77u;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    hash = (hash ^ hash >> 13) * 0x297a2d39u;
    return (int32_t)hash * 0x1p-31f;
}

/* Smooth noise from -1 to 1, with features one unit across. It repeats along x after `period`
 * units, for which x must be from 0 to the period; a period of 0 means never. */
static inline float irb_noise_around(uint32_t seed, float x, float y, int period) {
    int column = (int)x - (x < 0), row = (int)y - (y < 0);
    float across = x - column, down = y - row;
    across *= across * (3 - 2 * across);
    down *= down * (3 - 2 * down);
    int next = column + 1;
    if (period && column >= period) column -= period;
    if (period && next >= period) next -= period;
    float above =
        irb_blend(irb_lattice_value(seed, column, row), irb_lattice_value(seed, next, row), across);
    float below = irb_blend(irb_lattice_value(seed, column, row + 1),
                            irb_lattice_value(seed, next, row + 1), across);
    return irb_blend(above, below, down);
}

static inline float irb_noise(uint32_t seed, float x, float y) {
    return irb_noise_around(seed, x, y, 0);
}

#endif
