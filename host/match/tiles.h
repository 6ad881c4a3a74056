/* Tile sources: a query's pairs as numbered tiles, the same on every device and in every shard.
 *
 * A region's tiles are numbered down each column of IRB_TILE_WIDTH members of B. Consecutive tiles
 * thus share their B, and stack into one taller tile for a worker that wants more. A list's tiles
 * are its pairs in order, IRB_LIST_TILE at a time. */
#ifndef IRB_MATCH_TILES_H
#define IRB_MATCH_TILES_H

#include "device/work.h"
#include "match/matcher.h"
#include "match/pair_list.h"

enum { IRB_LIST_TILE = 16, IRB_MOST_SEGMENTS = 256 };

/* Consecutive ranges of a set's members, whose edges no tile crosses. See arrangement.h. */
typedef struct irb_segments {
    size_t count;
    struct irb_segment {
        size_t end;
        bool mixed; /* all its pairs are to be returned */
    } at[IRB_MOST_SEGMENTS];
} irb_segments;

typedef struct irb_tiles {
    irb_tile region;           /* one tile of any size, with the cutoffs that all its tiles get */
    const irb_pair_list *list; /* if not NULL, its pairs take the place of the region's */
    const irb_segments *a_segments, *b_segments; /* both, or neither */
} irb_tiles;

/* All the pairs that the query spans, with no cutoffs. */
irb_tile irb_whole_region(const irb_query *query);
irb_tiles irb_query_tiles(const irb_query *query);

/* Here and below, the pairs that tags rule out are counted too. */
uint64_t irb_tile_pairs(const irb_tile *tile);

uint64_t irb_tiles_count(const irb_tiles *tiles);
uint64_t irb_tiles_pairs(const irb_tiles *tiles, irb_range range);

/* The edge between two tiles that is nearest to having `pairs` before it. */
uint64_t irb_tiles_edge(const irb_tiles *tiles, uint64_t pairs);

/* Shortens `range` to the tiles that stack within `wanted` pairs, but never below one, and returns
 * them as one tile. That of a list has its pairs as columns, and no rows yet. */
irb_tile irb_tiles_cut(const irb_tiles *tiles, irb_range *range, uint64_t wanted);

/* Whether two tiles lie in the same segment of A, and of B. */
bool irb_tiles_share_segments(const irb_tiles *tiles, const irb_tile *x, const irb_tile *y);

#endif
