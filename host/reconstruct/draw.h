/* The random numbers of a reconstruction, and its seeds and first state. */
#ifndef IRB_RECONSTRUCT_DRAW_H
#define IRB_RECONSTRUCT_DRAW_H

#include "reconstruct/plan.h"

typedef uint32_t irb_bits;
#include "rules/random.h"

/* The streams of a lattice. Cell c of a checkerboard has stream IRB_STREAM_CELLS + c. */
enum { IRB_STREAM_POSITIONS, IRB_STREAM_START, IRB_STREAM_PROPOSALS, IRB_STREAM_CELLS };

/* A function of the seed, the template, the repeat, the plane and `stream` alone. */
irb_stream irb_ising_stream(const irb_ising_plan *plan, uint64_t item, int plane, uint32_t stream);

/* A stream that the host draws from, one number at a time. */
typedef struct irb_random_state {
    irb_stream stream;
    unsigned step;
} irb_random_state;

static inline uint32_t irb_random_next(irb_random_state *random) {
    return stream_next(&random->stream, random->step++);
}

/* Uniform in [0, limit), by Lemire's method. */
static inline uint32_t irb_random_below(irb_random_state *random, uint32_t limit) {
    for (;;) {
        uint64_t product = (uint64_t)irb_random_next(random) * limit;
        uint32_t place = (uint32_t)product;
        if (place >= limit || place >= -limit % limit) return product >> 32;
    }
}

/* Fills in the seeds and the start of the batch's index-th item. */
void irb_ising_draw(const irb_ising_plan *plan, const irb_ising_batch *batch, size_t index);

#endif
