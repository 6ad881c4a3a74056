/* How --by is counted at the kernels' full speed.
 *
 * A back end adds ordinary impostors to one histogram, and knows nothing of groups. So the workers
 * are given a copy of the query whose members are sorted by their values, and tiles are cut where
 * the values change. All the pairs of a tile then have the same two values, and so does all that a
 * worker has counted since it last met others. Templates with a rare mix of values would make tiny
 * tiles. They go to a mixed segment, whose pairs are all returned and counted one by one.
 *
 * The tally never sees this order: returned pairs get their own members back first. Within one
 * gallery, sorting also swaps A and B in some pairs, which mirrors their counts over the shifts.
 * Most comparators give the same score either way. For the others the order is left as it is, so
 * they are at full speed only if the gallery is already sorted. */
#ifndef IRB_MATCH_ARRANGEMENT_H
#define IRB_MATCH_ARRANGEMENT_H

#include "match/breakdown.h"
#include "match/tiles.h"

typedef struct irb_arrangement {
    irb_query query; /* for the workers */
    struct irb_arranged_set {
        uint32_t *members; /* [count]: what each of its members is in the run's own query */
        irb_segments segments;
    } a, b;
} irb_arrangement;

/* NULL if out of memory. The query must outlive it. */
irb_arrangement *irb_arrangement_create(const irb_query *query, const irb_columns *columns);
void irb_arrangement_free(irb_arrangement *arrangement);

/* Makes a returned pair one of the run's own query. True if that swapped A and B: its scores are
 * then right, but its shift and counts only after irb_pair_settle_tie. */
bool irb_arrangement_restore(const irb_arrangement *arrangement, irb_scored_pair *pair);

/* A tie between the shifts -s and s goes to -s, which in a swapped pair was the other one. This
 * counts the pair's bits again, so it is for the few pairs whose shift is used. */
void irb_pair_settle_tie(const irb_query *query, irb_scored_pair *pair);

#endif
