/* Reconstruction by kriging: each free bit is the sign of its best linear prediction from the
 * seeds.
 *
 * Bits count as -1 and 1. With K their covariance, which is learnt from other eyes, solve
 * (K_ss + nugget I) w = y over the seeds s; the prediction at the free bits f is then K_fs w.
 *
 * kriging/ needs an FFT library, so the engine-only build has kriging_absent.c in its place. */
#ifndef IRB_RECONSTRUCT_KRIGING_H
#define IRB_RECONSTRUCT_KRIGING_H

#include "reconstruct/work.h"

typedef struct irb_kriging irb_kriging;

/* Learns for the templates of `gallery`, from `teachers` or, if that is NULL, from the gallery.
 * `learnt_from` becomes the fewest templates that any one of them has learnt from. */
irb_status irb_kriging_learn(const irb_gallery *gallery, const irb_gallery *teachers,
                             const irb_run_options *run, irb_kriging **kriging, size_t *learnt_from,
                             irb_error *error);
void irb_kriging_free(irb_kriging *kriging);

/* Draws and reconstructs the work's batch. */
irb_status irb_kriging_run(const irb_kriging *kriging, irb_ising_work *work, irb_error *error);

#endif
