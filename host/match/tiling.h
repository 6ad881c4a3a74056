/* Cutting a region of pairs into tiles, the same way on every device.
 *
 * Tiles are numbered down each column of IRB_TILE_WIDTH members of B. Consecutive tiles thus share
 * their B, and stack into one taller tile for a worker that wants more. */
#ifndef IRB_CORE_TILING_H
#define IRB_CORE_TILING_H

#include "match/backend.h"

/* A region is given as one tile of any size. This one is all the plan's pairs, with no gates. */
irb_tile irb_whole_region(const irb_plan *plan);

/* The pairs in a tile or region, counting those that sides and sessions exclude. */
uint64_t irb_tile_pairs(const irb_tile *tile);

uint64_t irb_tile_count(const irb_tile *region);

/* Makes one tile of those from number `first`, taking more than one (but none from `end` on) while
 * they stack and stay within `appetite` pairs. It has the region's gates. Returns how many it took.
 */
uint64_t irb_tiles_take(const irb_tile *region, uint64_t first, uint64_t end, uint64_t appetite,
                        irb_tile *tile);

/* The pairs in the tiles before number `end`. */
uint64_t irb_pairs_before(const irb_tile *region, uint64_t end);

#endif
