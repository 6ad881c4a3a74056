#include "match/tiles.h"

#include "base/util.h"

irb_tile irb_whole_region(const irb_query *query) {
    return (irb_tile){
        .a_end = query->a.count, .b_end = query->b.count, .triangle = query->triangle};
}

irb_tiles irb_query_tiles(const irb_query *query) {
    return (irb_tiles){.region = irb_whole_region(query), .list = query->list};
}

/* The pairs with a < b, a < a_end and b < b_end. */
static uint64_t corner_pairs(uint64_t a_end, uint64_t b_end) {
    uint64_t rows = IRB_MIN(a_end, b_end);
    return rows * b_end - rows * (rows + 1) / 2;
}

uint64_t irb_tile_pairs(const irb_tile *t) {
    if (t->columns) return t->b_end - t->b_begin;
    if (!t->triangle) return (uint64_t)(t->a_end - t->a_begin) * (t->b_end - t->b_begin);
    return corner_pairs(t->a_end, t->b_end) - corner_pairs(t->a_begin, t->b_end) -
           corner_pairs(t->a_end, t->b_begin) + corner_pairs(t->a_begin, t->b_begin);
}

/* Without segments, all members are in one. */
static struct irb_segment segment_of(const irb_segments *segments, size_t member) {
    if (!segments) return (struct irb_segment){.end = SIZE_MAX};
    size_t low = 0, high = segments->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (member < segments->at[middle].end)
            high = middle;
        else
            low = middle + 1;
    }
    return segments->at[low];
}

bool irb_tiles_share_segments(const irb_tiles *t, const irb_tile *x, const irb_tile *y) {
    return segment_of(t->a_segments, x->a_begin).end == segment_of(t->a_segments, y->a_begin).end &&
           segment_of(t->b_segments, x->b_begin).end == segment_of(t->b_segments, y->b_begin).end;
}

/* The column that starts at `b_begin`, less the rows that lie wholly below the diagonal. */
static irb_tile column_at(const irb_tiles *tiles, size_t b_begin) {
    irb_tile column = tiles->region;
    column.b_begin = b_begin;
    column.b_end = IRB_MIN(b_begin + IRB_TILE_WIDTH, column.b_end);
    column.b_end = IRB_MIN(column.b_end, segment_of(tiles->b_segments, b_begin).end);
    if (column.triangle)
        column.a_end = IRB_MAX(column.a_begin, IRB_MIN(column.a_end, column.b_end - 1));
    return column;
}

/* Moves the column's top down by as many as `count` tiles, and returns how many it had. */
static uint64_t skip_tiles(const irb_tiles *tiles, irb_tile *column, uint64_t count) {
    const irb_segments *rows = tiles->a_segments;
    uint64_t left = count;
    for (size_t i = 0; left && column->a_begin < column->a_end; i++) {
        size_t end = rows ? IRB_MIN(rows->at[i].end, column->a_end) : column->a_end;
        uint64_t skipped = IRB_MIN(left, irb_divide_up(end - column->a_begin, IRB_TILE_HEIGHT));
        column->a_begin = IRB_MIN(column->a_begin + skipped * IRB_TILE_HEIGHT, end);
        left -= skipped;
    }
    return count - left;
}

uint64_t irb_tiles_count(const irb_tiles *tiles) {
    if (tiles->list) return irb_divide_up(tiles->list->count, IRB_LIST_TILE);
    uint64_t count = 0;
    for (size_t b = tiles->region.b_begin; b < tiles->region.b_end;) {
        irb_tile column = column_at(tiles, b);
        count += skip_tiles(tiles, &column, UINT64_MAX);
        b = column.b_end;
    }
    return count;
}

/* The rest of the column that tile `number` is in, from that tile down. */
static irb_tile column_from(const irb_tiles *tiles, uint64_t number) {
    for (size_t b = tiles->region.b_begin;;) {
        irb_tile column = column_at(tiles, b);
        number -= skip_tiles(tiles, &column, number);
        if (column.a_begin < column.a_end) return column;
        b = column.b_end;
    }
}

static uint64_t pairs_before(const irb_tiles *tiles, uint64_t end) {
    if (tiles->list) return IRB_MIN(end * IRB_LIST_TILE, tiles->list->count);
    if (end >= irb_tiles_count(tiles)) return irb_tile_pairs(&tiles->region);
    irb_tile rest = column_from(tiles, end), through_column = tiles->region;
    through_column.b_end = rest.b_end;
    return irb_tile_pairs(&through_column) - irb_tile_pairs(&rest);
}

uint64_t irb_tiles_pairs(const irb_tiles *tiles, irb_range range) {
    return pairs_before(tiles, range.end) - pairs_before(tiles, range.first);
}

uint64_t irb_tiles_edge(const irb_tiles *tiles, uint64_t pairs) {
    uint64_t low = 0, high = irb_tiles_count(tiles);
    if (pairs >= pairs_before(tiles, high)) return high;
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        *(pairs_before(tiles, middle) <= pairs ? &low : &high) = middle;
    }
    return pairs - pairs_before(tiles, low) <= pairs_before(tiles, high) - pairs ? low : high;
}

irb_tile irb_tiles_cut(const irb_tiles *tiles, irb_range *range, uint64_t wanted) {
    enum { LIST_TILES_AT_ONCE = 256 };
    if (tiles->list) {
        range->end = IRB_MIN(range->end, range->first + LIST_TILES_AT_ONCE);
        return (irb_tile){.b_begin = pairs_before(tiles, range->first),
                          .b_end = pairs_before(tiles, range->end),
                          .columns = &tiles->list->columns,
                          .cutoff = {IRB_CUTOFF_ALL}};
    }
    irb_tile tile = column_from(tiles, range->first);
    struct irb_segment rows = segment_of(tiles->a_segments, tile.a_begin);
    tile.a_end = IRB_MIN(tile.a_end, rows.end);
    if (rows.mixed || segment_of(tiles->b_segments, tile.b_begin).mixed) {
        tile.cutoff[0] = IRB_CUTOFF_ALL;
        wanted = IRB_MIN(wanted, IRB_TILE_HEIGHT * IRB_TILE_WIDTH);
    }
    uint64_t in_column = irb_divide_up(tile.a_end - tile.a_begin, IRB_TILE_HEIGHT);
    uint64_t stacked =
        IRB_MIN(wanted, INT32_MAX) / IRB_TILE_HEIGHT / IRB_MAX(tile.b_end - tile.b_begin, 1);
    stacked = IRB_MAX(1, IRB_MIN(stacked, IRB_MIN(range->end - range->first, in_column)));
    range->end = range->first + stacked;
    tile.a_end = IRB_MIN(tile.a_end, tile.a_begin + stacked * IRB_TILE_HEIGHT);
    return tile;
}
