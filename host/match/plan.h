/* A request to match, checked and resolved. Nothing in a plan changes once it is made. */
#ifndef IRB_CORE_PLAN_H
#define IRB_CORE_PLAN_H

#include "gallery/gallery.h"
#include "irisbatch/match.h"
#include "rules/types.h"

/* The templates on one side of the pairs: all of a gallery, or a selection from it. */
typedef struct irb_set {
    const irb_gallery *gallery;
    size_t count;
    uint32_t *index; /* [count] into the gallery, or NULL for all of it in order */
    irb_tags *tags;  /* [count] */
} irb_set;

typedef struct irb_plan {
    irb_shape shape;
    irb_rotation rotation;
    irb_rules rules;
    int *tables; /* what the rules look up */
    size_t table_length;
    double typical_bits; /* 0 unless a comparator uses it */

    irb_set a, b;  /* B is the one that turns */
    bool triangle; /* A and B are the same set, and only pairs with a < b count */
    bool labelled;
    size_t eye_count; /* tags' eyes are below this, numbered as they first appear in B, then A */
    size_t left_out;  /* templates of the model's training eyes */

    struct irb_pair_list *list; /* the only pairs to compare, or NULL; back ends never see one */
} irb_plan;

/* With `probes`, they are A and `gallery` is B. The galleries must outlive the plan. */
irb_status irb_plan_create(const irb_gallery *gallery, const irb_gallery *probes,
                           const irb_match_options *options, irb_plan **plan, irb_error *error);
void irb_plan_free(irb_plan *plan);

/* How many pairs the plan lists, or else spans, counting those that sides and sessions exclude. */
uint64_t irb_plan_pairs(const irb_plan *plan);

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
static inline int irb_plan_next_row(const irb_plan *plan, int row, int step) {
    if (plan->rotation == IRB_ROTATE_RINGS) return row;
    int planes = plan->shape.planes, rings = plan->shape.rings, rows = planes * rings;
    int place = (row % rings * planes + row / rings + rows + step) % rows;
    return place % planes * rings + place / planes;
}

#endif
