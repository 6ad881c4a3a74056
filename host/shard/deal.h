/* One round of dealing a shard's tiles to the ranks of a team, in order, as each runs out.
 *
 * The round lasts until the tiles are gone, a checkpoint is due or a rank leaves early. Every rank
 * finishes what it was dealt, so together they then hold exactly the tiles before one number. */
#ifndef IRB_SHARD_DEAL_H
#define IRB_SHARD_DEAL_H

#include "shard/shard.h"
#include "shard/team.h"

typedef struct irb_deal {
    const irb_team *team;
    const irb_shard *shard;
    irb_range held;    /* this rank's latest */
    double held_since; /* 0 until the pool has drawn the first */
    bool left;         /* the dealer expects no more from this rank */

    /* The leader's. Its thread answers the other ranks, however long its own tiles take. */
    GThread *dealer;
    GMutex lock;
    irb_range undealt;
} irb_deal;

/* Starts at the shard's part.next, which is the same on all ranks. */
void irb_deal_start(irb_deal *deal, const irb_team *team, const irb_shard *shard);

/* An irb_range_source.draw, for a deal. Nothing else may be exchanged until irb_deal_leave has
 * returned. */
irb_range irb_deal_draw(void *context);

/* The first tile not yet dealt, as far as this rank knows. Only the leader knows for sure. */
uint64_t irb_deal_next(irb_deal *deal);

/* A rank that leaves before it has drawn an empty range ends the round for all. The leader waits
 * for the others to leave. Returns irb_deal_next. */
uint64_t irb_deal_leave(irb_deal *deal);

#endif
