/* One comparator's error curves as they would be with the eyes drawn again, with replacement. */
#ifndef IRB_CORE_BOOTSTRAP_H
#define IRB_CORE_BOOTSTRAP_H

#include "match/tally.h"

typedef struct irb_bootstrap {
    const irb_outline *outline;
    const irb_tally *tally;
    int resamples;
    int groups, genuine_groups; /* that have any pair, and any genuine pair */

    float *weights; /* [IRB_GROUPS][resamples]: how often the group was drawn */
    float *share;   /* [IRB_CLASSES][resamples]: the pairs drawn, over the run's own */

    /* The rest is of the comparator in hand, at the upper edge of each cell. */
    int comparator;
    uint64_t pairs[IRB_CLASSES], errors[IRB_CLASSES][IRB_CELLS];
    float *rates;                     /* [cell][IRB_CLASSES][resamples]: FMR and FNMR */
    const float *rates_at[IRB_CELLS]; /* into those, once they are needed */
    float *spare;                     /* the first not yet in use */
} irb_bootstrap;

/* False if out of memory. Call irb_bootstrap_close even then. */
bool irb_bootstrap_open(irb_bootstrap *b, const irb_outline *outline, const irb_tally *tally);
void irb_bootstrap_close(irb_bootstrap *b);

/* The comparator must have genuine pairs. */
void irb_bootstrap_select(irb_bootstrap *b, int comparator, const irb_evaluation *evaluation);

/* Each gives a figure in every resample, as [resamples]. `step` is the run's own threshold. */
void irb_bootstrap_eer(irb_bootstrap *b, int step, double *figures);
void irb_bootstrap_fnmr_at_fmr(irb_bootstrap *b, int step, double target, double *figures);
void irb_bootstrap_fnmr_at_step(irb_bootstrap *b, int step, double *figures);

#endif
