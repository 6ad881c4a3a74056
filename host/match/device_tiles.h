/* What a tile needs on a device and not on the CPU. */
#ifndef IRB_MATCH_DEVICE_TILES_H
#define IRB_MATCH_DEVICE_TILES_H

#include "device/work.h"
#include "match/matcher.h"

/* Scores a tile, and passes on to `sink` no pair whose numbers are impossible: that is answered by
 * IRB_UNTRUSTED. If `digest` is not NULL it gets a hash of the results. That is the same for any
 * cutoffs from `fixed_cutoffs` up, so the CPU can repeat it later. `sink` may then be NULL. */
irb_status irb_tile_score_warily(const irb_query *query, const irb_worker *worker,
                                 const irb_tile *tile, const int *fixed_cutoffs,
                                 const irb_sink *sink, uint64_t *digest, irb_error *error);

/* Closes the cutoffs of searches that have not yet met `top` pairs, which would have the whole tile
 * returned. It scores narrow strips of the tile, each wider than the last, only to learn how close
 * their best pairs are. Nothing is delivered. `b_cutoffs` may be NULL. */
irb_status irb_tile_close_cutoffs(const irb_query *query, const irb_worker *worker,
                                  const irb_tile *tile, size_t top, _Atomic int *a_cutoffs,
                                  _Atomic int *b_cutoffs, irb_error *error);

#endif
