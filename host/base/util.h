/* Helpers small enough to be needed everywhere. */
#ifndef IRB_BASE_UTIL_H
#define IRB_BASE_UTIL_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define IRB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IRB_MAX(a, b) ((a) > (b) ? (a) : (b))
#define IRB_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum { IRB_CACHE_LINE = 64 };

static inline size_t irb_divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline size_t irb_round_up(size_t value, size_t multiple) {
    return irb_divide_up(value, multiple) * multiple;
}

/* For qsort and bsearch, over items that are or start with a `char *`, or a double. */
static inline int irb_compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static inline int irb_compare_doubles(const void *left, const void *right) {
    double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

/* Uninitialised whole cache lines: aligned for any vector, and shared with no other thread. */
static inline void *irb_alloc_lines(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) return NULL;
    return aligned_alloc(IRB_CACHE_LINE, irb_round_up(bytes ? bytes : 1, IRB_CACHE_LINE));
}

#endif
