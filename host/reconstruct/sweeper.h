/* What reconstruction asks of a back end: checkerboard sweeps of a range of lattices. */
#ifndef IRB_RECONSTRUCT_SWEEPER_H
#define IRB_RECONSTRUCT_SWEEPER_H

#include "device/backend.h"
#include "reconstruct/packed_lattice.h"
#include "reconstruct/work.h"

typedef struct irb_ising_sweeper irb_ising_sweeper;
struct irb_ising_sweeper {
    irb_processor processor; /* the CPU's `wanted` is the lattices in one of its vectors */

    /* Packs, sweeps and stores lattices [first, first + count) of the work's batch, which are
     * drawn, all on the caller's thread. Every few milliseconds it asks irb_ising_advance(work, 0)
     * whether to go on, and returns IRB_CANCELLED if not. It may answer IRB_SPLIT. */
    irb_status (*sweep)(irb_ising_sweeper *sweeper, int worker, const irb_packed_lattice *packed,
                        irb_ising_work *work, size_t first, size_t count, irb_error *error);
};

#endif
