/* One round of dealing a shard's tiles to the ranks, in order, as each runs out.
 *
 * The round lasts until the tiles are gone, a checkpoint is due or a rank leaves early. Every rank
 * finishes what it was dealt, so the ranks then hold exactly the tiles before one number. */
#ifndef IRB_MPI_DEAL_H
#define IRB_MPI_DEAL_H

#include "shard/shard.h"

typedef struct {
    uint64_t first, end;
} tile_stretch;

typedef struct {
    const irb_shard *shard;
    tile_stretch held; /* this rank's latest */
    double held_since; /* 0 until the crew has drawn the first */
    bool left;         /* the dealer expects no more from this rank */

    /* The leader's. Its thread answers the other ranks, however long its own tiles take. */
    GThread *dealer;
    GMutex lock;
    tile_stretch undealt;
} tile_deal;

/* Starts at the shard's part.next, which is the same on all ranks. */
void deal_start(tile_deal *deal, const irb_shard *shard);

/* An irb_supply.draw. No other MPI call may be made until deal_leave has returned. */
bool deal_draw(void *deal, uint64_t *first, uint64_t *end);

/* The first tile not yet dealt, as far as this rank knows. Only the leader knows for sure. */
uint64_t deal_next(tile_deal *deal);

/* Leaving before a draw has failed ends the round for all. The leader waits for the others to
 * leave. Returns deal_next. */
uint64_t deal_leave(tile_deal *deal);

#endif
