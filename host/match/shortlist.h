/* The best few pairs of any number, the same in whatever order they are offered.
 *
 * A shortlist is a sorted array that starts as all zeros. Pairs are ranked by grid step rather than
 * by exact score, since a gate can only tell steps apart, and then by a and b. */
#ifndef IRB_CORE_SHORTLIST_H
#define IRB_CORE_SHORTLIST_H

#include <string.h>

#include "match/backend.h"

typedef struct irb_kept {
    int32_t merit;                          /* the more the better; 0 in an empty place */
    int32_t a, b;                           /* members */
    int32_t shift, differing, valid, score; /* of the first comparator */
} irb_kept;

/* The merit of a close pair. A tie goes to the impostor, so that no rank owes anything to the
 * order of a gallery. */
static inline int32_t irb_closeness(int step, bool genuine) {
    return 2 * (IRB_GRID - step) + 2 + !genuine;
}

static inline int irb_closeness_step(int32_t merit) {
    return IRB_GRID + 1 - merit / 2;
}

static inline bool irb_kept_before(const irb_kept *x, const irb_kept *y) {
    if (x->merit != y->merit) return x->merit > y->merit;
    return x->a != y->a ? x->a < y->a : x->b < y->b;
}

/* Returns whether the pair got a place. */
static inline bool irb_shortlist_offer(irb_kept *list, size_t length, const irb_kept *pair) {
    if (!length || !irb_kept_before(pair, &list[length - 1])) return false;
    size_t low = 0, high = length - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (irb_kept_before(pair, &list[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    memmove(list + low + 1, list + low, (length - 1 - low) * sizeof *list);
    list[low] = *pair;
    return true;
}

static inline size_t irb_shortlist_count(const irb_kept *list, size_t length) {
    while (length && !list[length - 1].merit) length--;
    return length;
}

/* The gate that lets through every impostor, from pair (a, b) on, that could displace `last` from a
 * list ranked by irb_closeness. It shuts out the ties that would lose, of which a run may have
 * billions. */
static inline int irb_gate_to_beat(const irb_kept *last, size_t a, size_t b) {
    if (!last->merit) return IRB_GATE_ALL;
    int step = irb_closeness_step(last->merit);
    irb_kept tie = {.merit = irb_closeness(step, false), .a = (int32_t)a, .b = (int32_t)b};
    return step + !irb_kept_before(last, &tie);
}

#endif
