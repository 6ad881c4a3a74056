/* Helpers small enough to be needed everywhere. */
#ifndef IRB_BASE_UTIL_H
#define IRB_BASE_UTIL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define IRB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IRB_MAX(a, b) ((a) > (b) ? (a) : (b))
#define IRB_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Builds a static function a second time, for CPUs that have AVX2 and so a popcount. The compiler
 * may not reorder sums of floats, so both give the same bits. */
#ifdef __x86_64__
#define IRB_ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define IRB_ALSO_FOR_AVX2
#endif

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

/* The first item from `at` on that is not zero, or `count`. Items have `size` bytes. */
static inline size_t irb_skip_zeros(const void *items, size_t size, size_t at, size_t count) {
    static const char zeros[512];
    const size_t block = sizeof zeros / size;
    while (at < count && memcmp((const char *)items + at * size, zeros, size) == 0) {
        bool starts_block = at % block == 0 && at + block <= count;
        bool empty = starts_block && !memcmp((const char *)items + at * size, zeros, sizeof zeros);
        at += empty ? block : 1;
    }
    return at;
}

/* A loop over the places of the counts that are not zero. Most of a histogram is empty, and reading
 * it bin by bin would take longer than a small match. */
#define IRB_FOR_NONZERO(i, counts, length)                                                     \
    for (size_t i = 0; ((i) = irb_skip_zeros(counts, sizeof *(counts), i, length)) < (length); \
         (i)++)

/* GLib's g_auto and g_autofree, for the engine, which goes without GLib. When the variable leaves
 * its scope, `clear` is called with its address, or the memory that it points to is freed.
 * clang-tidy cannot see that, and reports a leak after calloc, so use irb_alloc_zeros. */
#define IRB_AUTO(clear) __attribute__((cleanup(clear)))
#define IRB_AUTOFREE IRB_AUTO(irb_free_pointee)

static inline void irb_free_pointee(const void *pointer) {
    free(*(void *const *)pointer);
}

/* Uninitialised whole cache lines: aligned for any vector, and shared with no other thread. */
static inline void *irb_alloc_lines(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) return NULL;
    return aligned_alloc(IRB_CACHE_LINE, irb_round_up(bytes ? bytes : 1, IRB_CACHE_LINE));
}

#endif
