/* Batches of reconstructions, and the tallies of their distances. */
#ifndef IRB_RECONSTRUCT_BATCH_H
#define IRB_RECONSTRUCT_BATCH_H

#include "reconstruct/plan.h"

/* Makes room for `capacity` items. Clear it even after a failure. */
irb_status irb_ising_batch_init(irb_ising_batch *batch, const irb_ising_plan *plan, size_t capacity,
                                irb_error *error);
void irb_ising_batch_clear(irb_ising_batch *batch);

/* Sets the batch's range: the items from `first`, as many as it holds or as the plan has left. */
void irb_ising_batch_aim(irb_ising_batch *batch, const irb_ising_plan *plan, uint64_t first);

/* The HD from packed `bits` to a template, over its valid bits; NaN if it has none. */
double irb_ising_distance(const irb_gallery *gallery, size_t original, const uint8_t *bits);

void irb_ising_tally_batch(const irb_ising_plan *plan, const irb_ising_batch *batch, int threads,
                           irb_ising_tally *tally);

#endif
