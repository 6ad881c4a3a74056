/* All that a result needs to know of its run besides the tally. It points to no gallery, and is the
 * same for every part of a run: one plain struct and four flat arrays. */
#ifndef IRB_CORE_OUTLINE_H
#define IRB_CORE_OUTLINE_H

#include "match/plan.h"

enum {
    /* Intervals resample eyes, which beyond this number are dealt into as many groups. */
    IRB_GROUPS = 128,
    /* They count errors on a coarser grid. Cell c ends at step c * IRB_CELL_STEPS, and one more
     * cell holds the pairs that have no score. */
    IRB_CELL_STEPS = 200,
    IRB_LAST_CELL = IRB_GRID / IRB_CELL_STEPS,
    IRB_CELLS = IRB_LAST_CELL + 2,
};

static inline int irb_cell_of(int step) {
    return (step + IRB_CELL_STEPS - 1) / IRB_CELL_STEPS;
}

/* One template of the run. */
typedef struct irb_entry {
    uint64_t name, label; /* offsets into the text; a label only if the run is labelled */
    int32_t index;        /* into its gallery */
    int32_t eye, group;   /* -1 and 0 without labels */
    int32_t valid_bits;
    int32_t first_twin, next_twin; /* the entries identical to it: the first, and the next or -1 */
} irb_entry;

typedef struct irb_outline {
    irb_match_settings settings;
    int comparator_count, comparator[IRB_COMPARATORS];
    bool labelled;
    size_t templates, probes, left_out, eyes; /* as in irb_match_result */

    /* Impostors are counted by group in the cells below this one. */
    int gate_cell[IRB_COMPARATORS];
    /* In proportion to the impostor pairs that each group is part of. */
    uint64_t exposure[IRB_GROUPS];

    size_t threshold_count, fpir_count, text_bytes;
    double *thresholds, *fpirs;
    irb_entry *entries; /* the members of B, then the probes */
    char *text;
} irb_outline;

/* Leaves gate_cell to the caller. Call irb_outline_free even after a failure. */
irb_status irb_outline_create(const irb_plan *plan, const irb_match_options *options, int threads,
                              irb_outline **outline, irb_error *error);
void irb_outline_free(irb_outline *outline);

static inline size_t irb_outline_entries(const irb_outline *outline) {
    return outline->templates + outline->probes;
}

/* The entry of a member of A. That of a member of B has the member's own number. */
static inline size_t irb_entry_of_a(const irb_outline *outline, size_t member) {
    return outline->probes ? outline->templates + member : member;
}

/* Search i is that of member i of A. */
static inline size_t irb_outline_searches(const irb_outline *outline) {
    if (!outline->settings.top) return 0;
    return outline->probes ? outline->probes : outline->templates;
}

static inline bool irb_outline_has_intervals(const irb_outline *outline) {
    return outline->labelled && outline->settings.resamples > 0;
}

#endif
