/* A plan's lattices in the words of rules/ising_types.h: what both back ends sweep. */
#ifndef IRB_RECONSTRUCT_BOARD_H
#define IRB_RECONSTRUCT_BOARD_H

#include "reconstruct/plan.h"

enum { IRB_STREAM_WORDS = 3 }; /* in an irb_stream */

typedef struct irb_board_size {
    int ring_cells, cells, words, phases;
} irb_board_size;

irb_board_size irb_board_measure(irb_shape shape);

typedef struct irb_board {
    const irb_ising_plan *plan;
    irb_board_size size;
    irb_cell *cells;
    irb_acceptance acceptance[2]; /* by irb_cell.is_edge */
    /* Votes are counted in binary, a word for each digit, from a start that makes the top digit
     * the majority. */
    int digits;
    uint32_t first_count;
} irb_board;

/* Safe to release after a failure. */
irb_status irb_board_init(irb_board *board, const irb_ising_plan *plan, irb_error *error);
void irb_board_release(irb_board *board);

/* Writes a lattice's first state, its free sites and its cells' streams. The
 * numbers of each array are `stride` apart. */
void irb_board_load(const irb_board *board, irb_lattice lattice, uint32_t *spins,
                    uint32_t *free_sites, uint32_t *streams, size_t stride);

/* Reads the lattice's result from counts[word * stride + digit * digit_stride]. Unless it has
 * probabilities, only the top digit is read. */
void irb_board_store(const irb_board *board, irb_lattice lattice, const uint32_t *counts,
                     size_t stride, size_t digit_stride);

#endif
