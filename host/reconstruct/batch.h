/* Batches of reconstructions, and the tallies of their distances. */
#ifndef IRB_RECONSTRUCT_BATCH_H
#define IRB_RECONSTRUCT_BATCH_H

#include "reconstruct/plan.h"

/* The default of irb_ising_batch_create, under a cap of `memory` bytes. */
size_t irb_ising_batch_capacity(const irb_ising_plan *plan, uint64_t memory);

irb_status irb_ising_batch_for(const irb_ising_plan *plan, size_t capacity, irb_ising_batch **batch,
                               irb_error *error);

/* From packed `bits` to a template, over its valid bits; NaN if it has none. */
double irb_ising_distance(const irb_gallery *gallery, size_t original, const uint8_t *bits);

void irb_ising_tally_batch(const irb_ising_plan *plan, const irb_ising_batch *batch, int threads,
                           irb_ising_tally *tally);

#endif
