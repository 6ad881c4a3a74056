/* A plan: which templates to reconstruct and how, checked and resolved. Its items are numbered as
 * irisbatch/ising.h says. */
#ifndef IRB_RECONSTRUCT_PLAN_H
#define IRB_RECONSTRUCT_PLAN_H

#include "gallery/gallery.h"
#include "irisbatch/ising.h"
#include "rules/ising_types.h"

enum { IRB_PAPER_RINGS = 8, IRB_PAPER_ANGLES = 128, IRB_PAPER_INTERVAL = 10000 };

typedef struct irb_ising_plan {
    const irb_gallery *gallery;
    size_t templates;
    size_t *chosen; /* [templates] into the gallery, or NULL for its first ones */

    irb_ising_settings settings;
    bool marginals;
    uint8_t *seed_mask; /* packed like a template, or NULL to draw the positions */
    size_t plane_bytes; /* of packed rows */
    int sites;          /* of a plane */
    irb_clock clock;    /* before a checkerboard's first sweep */
} irb_ising_plan;

/* "checkerboard", "random-site", "exact" or "kriging"; NULL for any other value. */
const char *irb_ising_method_name(irb_ising_method method);

/* Whether the method runs a chain from a random start, and so has snapshots. */
static inline bool irb_ising_samples(irb_ising_method method) {
    return method == IRB_ISING_CHECKERBOARD || method == IRB_ISING_RANDOM_SITE;
}

irb_status irb_ising_check(const irb_ising_options *options, irb_shape shape, irb_error *error);

/* Fills in a plan that has its gallery and templates, and is otherwise zeros or an earlier plan.
 * The caller frees its seed_mask. */
irb_status irb_ising_plan_set(irb_ising_plan *plan, const irb_ising_options *options,
                              irb_error *error);

static inline uint64_t irb_ising_plan_items(const irb_ising_plan *plan) {
    return (uint64_t)plan->templates * plan->settings.repeats;
}

/* The item's original, as an index into the gallery. */
static inline size_t irb_ising_template(const irb_ising_plan *plan, uint64_t item) {
    size_t member = item / plan->settings.repeats;
    return plan->chosen ? plan->chosen[member] : member;
}

/* Consecutive items. Bits are packed as in a gallery file: [count][planes][rings][angles / 8,
 * rounded up], angle 0 on top of the first byte. */
typedef struct irb_ising_batch {
    uint64_t first;
    size_t count, capacity;
    size_t item_bytes;
    uint8_t *seeds, *starts, *codes; /* the bits held fixed, the first state and the result */
    float *probability;              /* [count][planes][rings][angles], or NULL without marginals */
} irb_ising_batch;

/* Nothing but uint64_t counts, so tallies add element by element. Starts as zeros; 1.6 MB. */
typedef struct irb_ising_tally {
    uint64_t proposals;
    /* Distances, binned as scores are. The last bin counts the items that have none. */
    uint64_t initial[IRB_SCORE_STEPS + 2], reconstructed[IRB_SCORE_STEPS + 2];
} irb_ising_tally;

/* One plane of one item of a batch. */
typedef struct irb_lattice {
    uint64_t item;
    int plane;
    uint8_t *seeds, *start, *code; /* packed rows */
    float *probability;            /* [rings][angles], or NULL */
} irb_lattice;

static inline void irb_row_set(uint8_t *row, size_t angle, bool bit) {
    row[angle / 8] |= bit << (7 - angle % 8);
}

#endif
