/* Arithmetic small enough to be needed everywhere. */
#ifndef IRB_BASE_UTIL_H
#define IRB_BASE_UTIL_H

#include <stdint.h>
#include <stdlib.h>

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

/* Uninitialised whole cache lines: aligned for any vector, and shared with no other thread. */
static inline void *irb_alloc_lines(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) return NULL;
    return aligned_alloc(IRB_CACHE_LINE, irb_round_up(bytes ? bytes : 1, IRB_CACHE_LINE));
}

#endif
