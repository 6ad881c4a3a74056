/* Batches of reconstructions, and the tallies of their distances. */
#ifndef IRB_CORE_ISING_BATCH_H
#define IRB_CORE_ISING_BATCH_H

#include "core/ising/plan.h"

/* irb_ising_batch_create, for a plan. */
irb_status irb_ising_batch_for(const irb_ising_plan *plan, size_t capacity, irb_ising_batch **batch,
                               irb_error *error);

/* Whether two batches of one plan hold the same results, to the bit. */
bool irb_ising_batches_equal(irb_shape shape, const irb_ising_batch *a, const irb_ising_batch *b);

void irb_ising_tally_batch(const irb_ising_plan *plan, const irb_ising_batch *batch, int threads,
                           irb_ising_tally *tally);

#endif
