/* The best K pairs of any number, the same in whatever order they are offered.
 *
 * Such a list is a sorted array that starts as all zeros. Pairs are ranked by grid step rather than
 * by exact score, since a cutoff can only tell steps apart, and then by a and b. */
#ifndef IRB_MATCH_TOP_K_H
#define IRB_MATCH_TOP_K_H

#include "base/memory.h"
#include "base/util.h"
#include "match/matcher.h"

typedef struct irb_ranked {
    int32_t key;  /* the rank key: higher is better; 0 in an empty place */
    int32_t a, b; /* members */
    int32_t shift, differing, valid, score; /* of the first comparator */
} irb_ranked;

/* The rank key by which close pairs come first. A tie goes to the impostor, so that no rank owes
 * anything to the order of a gallery. */
static inline int32_t irb_closeness(int step, bool genuine) {
    return 2 * (IRB_GRID - step) + 2 + !genuine;
}

static inline int irb_closeness_step(int32_t key) {
    return IRB_GRID + 1 - key / 2;
}

/* This and the search below have no branches, since they would be taken at random. */
static inline bool irb_ranked_before(const irb_ranked *x, const irb_ranked *y) {
    bool first = (x->a < y->a) | ((x->a == y->a) & (x->b < y->b));
    return (x->key > y->key) | ((x->key == y->key) & first);
}

/* Returns whether the pair got a place. */
static inline bool irb_top_offer(irb_ranked *list, size_t length, const irb_ranked *pair) {
    if (!length || !irb_ranked_before(pair, &list[length - 1])) return false;
    irb_ranked *place = list;
    for (size_t span = length; span > 1; span -= span / 2)
        place += irb_ranked_before(pair, &place[span / 2 - 1]) ? 0 : span / 2;
    memmove(place + 1, place, (list + length - 1 - place) * sizeof *list);
    *place = *pair;
    return true;
}

static inline size_t irb_top_count(const irb_ranked *list, size_t length) {
    while (length && !list[length - 1].key) length--;
    return length;
}

/* The cutoff that lets through every impostor, from pair (a, b) on, that could displace `last` from
 * a list ranked by irb_closeness. cutoffs.h explains the ties. */
static inline int irb_cutoff_to_beat(const irb_ranked *last, size_t a, size_t b) {
    if (!last->key) return IRB_CUTOFF_ALL;
    int step = irb_closeness_step(last->key);
    irb_ranked tie = {.key = irb_closeness(step, false), .a = (int32_t)a, .b = (int32_t)b};
    return step + !irb_ranked_before(last, &tie);
}

enum { IRB_ONLY_FAILED = 1 }; /* a rank key below that of any pair that has a score */

/* Searches in progress. Search i is that of member i of A or, within one gallery, of either set. */
typedef struct irb_searches {
    size_t count, top;
    irb_ranked *candidates; /* [count][top] */
    int32_t *nearest;       /* [count]: the rank key of the best impostor; 0 if it met none */
    /* [count]: no pair with a lower key can change the search. This is small enough to stay in the
     * cache. It may lag behind, as after a merge, and shares the memory of `nearest`. */
    int32_t *least_key;
} irb_searches;

static inline void irb_searches_clear(irb_searches *s) {
    free(s->candidates);
    free(s->nearest);
}

/* False if out of memory. Clear them even then. */
static inline bool irb_searches_init(irb_searches *s, size_t count, size_t top) {
    *s = (irb_searches){count, top,
                        .candidates = irb_alloc_zeros(count * top, sizeof *s->candidates)};
    if (!s->candidates || !(s->nearest = irb_alloc_zeros(2 * count, sizeof *s->nearest)))
        return false;
    s->least_key = s->nearest + count;
    return true;
}

static inline void irb_searches_offer(irb_searches *s, size_t search, const irb_ranked *pair,
                                      bool genuine) {
    irb_ranked *list = s->candidates + search * s->top;
    if (pair->valid) irb_top_offer(list, s->top, pair);
    if (!genuine && pair->key > s->nearest[search]) s->nearest[search] = pair->key;
    int32_t least = IRB_MIN(list[s->top - 1].key, s->nearest[search]);
    s->least_key[search] = IRB_MAX(s->least_key[search], least);
}

/* Lets the search skip pairs whose step is above `cutoff`. The caller knows of `top` closer
 * impostors, which it has offered or is about to. */
static inline void irb_searches_narrow(irb_searches *s, size_t search, int cutoff) {
    if (cutoff < IRB_CUTOFF_ALL)
        s->least_key[search] = IRB_MAX(s->least_key[search], irb_closeness(cutoff, true));
}

/* A hint that a search's candidates will soon be looked at. Most changes are near the list's end.
 */
static inline void irb_searches_prefetch(const irb_searches *s, size_t search, int lines) {
    const char *last = (const char *)&s->candidates[(search + 1) * s->top - 1];
    __builtin_prefetch(&s->nearest[search]);
    for (int i = 0; i < lines; i++) __builtin_prefetch(last - i * IRB_CACHE_LINE);
}

/* The cutoff of a search, for its pairs from (a, b) on. */
static inline int irb_searches_cutoff(const irb_searches *s, size_t search, size_t a, size_t b) {
    int for_candidates = irb_cutoff_to_beat(&s->candidates[(search + 1) * s->top - 1], a, b);
    int for_impostor = irb_closeness_step(s->nearest[search]);
    return for_candidates > for_impostor ? for_candidates : for_impostor;
}

#endif
