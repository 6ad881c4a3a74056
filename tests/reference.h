/* The definitions of MinHD and its tally, a bit at a time. It shares nothing with the library. */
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
        counts.valid += both;
        counts.differing += both & (a.code[i] != b.code[source[i]]);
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

static int reference_step(reference_counts counts) {
    if (counts.valid < 1) abort();
    return (int)((counts.differing * 100000 + counts.valid - 1) / counts.valid);
}

#endif
