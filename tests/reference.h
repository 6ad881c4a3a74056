/* The definitions of MinHD, its tally and open-iris's score, a bit at a time. It shares nothing
 * with the library. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    int planes, rings, angles;
    int shifts, min_bits;
    bool whole;
} reference_rules;

/* A byte per bit, [planes][rings][angles]. */
typedef struct {
    uint8_t *code, *mask;
} reference_template;

typedef struct {
    int shift;
    int64_t differing, valid;
    int64_t high_differing, high_valid; /* those of them at the higher half of B's own angles */
} reference_counts;

/* Where the bit comes from that rolling by `shift` puts at (plane, ring, angle). */
static int reference_source(const reference_rules *r, int plane, int ring, int angle, int shift) {
    if (r->whole) {
        int bits = r->planes * r->rings * r->angles;
        int place = ((ring * r->planes + plane) * r->angles + angle - shift + bits) % bits;
        angle = place % r->angles;
        plane = place / r->angles % r->planes;
        ring = place / r->angles / r->planes;
    } else {
        angle = (angle - shift + r->angles) % r->angles;
    }
    return (plane * r->rings + ring) * r->angles + angle;
}

/* The table of reference_source for one shift, for the caller to free. */
static int *reference_roll(const reference_rules *r, int shift) {
    int *source = calloc((size_t)r->planes * r->rings * r->angles, sizeof(int)), *next = source;
    if (!source) abort();
    for (int plane = 0; plane < r->planes; plane++)
        for (int ring = 0; ring < r->rings; ring++)
            for (int angle = 0; angle < r->angles; angle++)
                *next++ = reference_source(r, plane, ring, angle, shift);
    return source;
}

static reference_counts reference_count(const reference_rules *r, reference_template a,
                                        reference_template b, int shift, const int *source) {
    reference_counts counts = {.shift = shift};
    for (int i = 0, bits = r->planes * r->rings * r->angles; i < bits; i++) {
        int both = a.mask[i] & b.mask[source[i]];
        int differs = both & (a.code[i] != b.code[source[i]]);
        int high = source[i] % r->angles >= r->angles / 2;
        counts.valid += both;
        counts.differing += differs;
        counts.high_valid += both & high;
        counts.high_differing += differs & high;
    }
    return counts;
}

/* Whether `next` should replace `best`, which has no valid bits until a shift is eligible. */
static bool reference_better(const reference_rules *r, reference_counts next,
                             reference_counts best) {
    if (next.valid < r->min_bits) return false;
    if (!best.valid) return true;
    int64_t left = next.differing * best.valid, right = best.differing * next.valid;
    if (left != right) return left < right;
    return abs(next.shift) != abs(best.shift) ? abs(next.shift) < abs(best.shift)
                                              : next.shift < best.shift;
}

/* Scores are whole numbers of units, so rounding is part of their definition. */
enum { REFERENCE_ONE = 12800000, REFERENCE_PIVOT = REFERENCE_ONE / 100 * 45 };

static int64_t reference_units(int64_t part, int64_t whole) {
    return whole ? (part * REFERENCE_ONE + whole - 1) / whole : 0;
}

/* N(2 d, 2 m) of docs/comparators.md. */
static int64_t reference_normalised(int64_t d, int64_t m) {
    int64_t units = (REFERENCE_PIVOT + reference_units(d, m) + 1) / 2 -
                    (REFERENCE_PIVOT * m - REFERENCE_ONE * d) / 10000;
    return units > 0 ? units : 0;
}

/* What open-iris gives one shift. */
static double reference_open_iris(reference_counts c) {
    int64_t high = reference_normalised(c.high_differing, c.high_valid);
    int64_t low = reference_normalised(c.differing - c.high_differing, c.valid - c.high_valid);
    int64_t weight = reference_units(c.high_valid, c.valid) * ((1LL << 54) / REFERENCE_ONE) >> 24;
    int64_t halves =
        c.high_valid ? (high * weight + low * ((1 << 30) - weight)) >> 30 : REFERENCE_PIVOT;
    int64_t units = (reference_normalised(c.differing, c.valid) + halves + 1) / 2;
    return (double)units / REFERENCE_ONE;
}

static int reference_step(reference_counts counts) {
    if (counts.valid < 1) abort();
    return (int)((counts.differing * 100000 + counts.valid - 1) / counts.valid);
}

#endif
