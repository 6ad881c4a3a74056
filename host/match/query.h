/* A query: the pairs to compare and the rules to score them by, checked and resolved. It is all
 * that a back end reads, and nothing in it changes once it is made. index.h makes one. */
#ifndef IRB_MATCH_QUERY_H
#define IRB_MATCH_QUERY_H

#include "gallery/gallery.h"
#include "irisbatch/match.h"
#include "rules/types.h"

/* The templates on one side of the pairs: all of a gallery, or a selection from it. A template's
 * place in the set is its member number. */
typedef struct irb_set {
    const irb_gallery *gallery;
    size_t count;
    uint32_t *index; /* [count] into the gallery, or NULL for its first `count` in order */
    irb_tags *tags;  /* [count] */
} irb_set;

typedef struct irb_query {
    /* These are the same in every query of one index, except that B may grow. */
    irb_shape shape;
    irb_rotation rotation;
    irb_rules rules;
    int *tables; /* what the rules look up */
    size_t table_length;
    double typical_bits; /* 0 unless a comparator uses it */
    irb_set b;           /* the gallery: the side that turns */
    bool resident;       /* more queries will follow, so B is worth keeping packed */

    irb_set a;
    bool triangle; /* A and B are the same set, and only pairs with a < b count */
    bool labelled;
    size_t eye_count; /* if so, tags' eyes are below this, numbered as they appear in B, then A */
    size_t left_out;  /* templates of the model's training eyes */

    /* [a.count]: the member of B that each probe is, or -1; NULL if no probe is one. Such a pair
     * is tagged as one eye, so that back ends return it, and is then dropped. */
    int32_t *itself;
    size_t self_pairs;

    struct irb_pair_list *list; /* the only pairs to compare, or NULL */
} irb_query;

/* How many pairs the query lists, or else spans, counting those that tags rule out. */
uint64_t irb_query_pairs(const irb_query *query);

/* Whether the two members are one template. */
static inline bool irb_query_is_self(const irb_query *query, size_t a, size_t b) {
    return query->triangle ? a == b : query->itself && query->itself[a] == (int32_t)b;
}

static inline size_t irb_set_index(const irb_set *set, size_t member) {
    return set->index ? set->index[member] : member;
}

static inline const uint8_t *irb_set_code(const irb_set *set, size_t member) {
    return irb_gallery_code(set->gallery, irb_set_index(set, member));
}

static inline const uint8_t *irb_set_mask(const irb_set *set, size_t member) {
    return irb_gallery_mask(set->gallery, irb_set_index(set, member));
}

/* The row that continues `row` past its last angle (step 1) or before its first (step -1): itself,
 * unless the whole template turns. No shift reaches further, since K is at most half the angles. */
static inline int irb_query_next_row(const irb_query *query, int row, int step) {
    if (query->rotation == IRB_ROTATE_RINGS) return row;
    int planes = query->shape.planes, rings = query->shape.rings, rows = planes * rings;
    int place = (row % rings * planes + row / rings + rows + step) % rows;
    return place % planes * rings + place / planes;
}

#endif
