/* Synthetic galleries, with the run lengths, masks, tilt and genuine spread of real codes. */
#ifndef IRISBATCH_SYNTH_H
#define IRISBATCH_SYNTH_H

#include "gallery.h"

typedef struct irb_synth_options {
    const char *like;     /* "ising", "masek" or "open-iris" */
    size_t eyes, samples; /* samples per eye */
    uint64_t seed;
} irb_synth_options;

/* 100 eyes of 5 samples, like "ising", from seed 0. */
IRB_API irb_synth_options irb_synth_defaults(void);

/* The same options give the same gallery on every machine, and asking for more eyes or samples
 * leaves the earlier ones as they were. Templates are in the order of their eyes, with labels such
 * as "synthetic-000007" and names such as "synthetic-000007_2". Another seed gives other
 * eyes, and so other labels: "synthetic-s5-000007" from seed 5. `run` may be NULL. */
IRB_API irb_status irb_synth(const irb_synth_options *options, const irb_run_options *run,
                             irb_gallery **gallery, irb_error *error);

#endif
