#include "match/tiling.h"

#include "base/util.h"

irb_tile irb_whole_region(const irb_plan *plan) {
    return (irb_tile){.a_end = plan->a.count, .b_end = plan->b.count, .triangle = plan->triangle};
}

/* The pairs with a < b, a < a_end and b < b_end. */
static uint64_t corner_pairs(uint64_t a_end, uint64_t b_end) {
    uint64_t rows = IRB_MIN(a_end, b_end);
    return rows * b_end - rows * (rows + 1) / 2;
}

uint64_t irb_tile_pairs(const irb_tile *t) {
    if (!t->triangle) return (uint64_t)(t->a_end - t->a_begin) * (t->b_end - t->b_begin);
    return corner_pairs(t->a_end, t->b_end) - corner_pairs(t->a_begin, t->b_end) -
           corner_pairs(t->a_end, t->b_begin) + corner_pairs(t->a_begin, t->b_begin);
}

/* The column that starts at `b_begin`, less the rows that lie wholly below the diagonal. */
static irb_tile column_at(const irb_tile *region, size_t b_begin) {
    irb_tile column = *region;
    column.b_begin = b_begin;
    column.b_end = IRB_MIN(b_begin + IRB_TILE_WIDTH, region->b_end);
    if (column.triangle)
        column.a_end = IRB_MAX(column.a_begin, IRB_MIN(column.a_end, column.b_end - 1));
    return column;
}

static uint64_t tiles_in(const irb_tile *column) {
    return irb_divide_up(column->a_end - column->a_begin, IRB_TILE_HEIGHT);
}

uint64_t irb_tile_count(const irb_tile *region) {
    uint64_t count = 0;
    for (size_t b = region->b_begin; b < region->b_end; b += IRB_TILE_WIDTH) {
        irb_tile column = column_at(region, b);
        count += tiles_in(&column);
    }
    return count;
}

/* The rest of the column that tile `number` is in, from that tile down. */
static irb_tile column_from(const irb_tile *region, uint64_t number) {
    irb_tile column = column_at(region, region->b_begin);
    while (number >= tiles_in(&column)) {
        number -= tiles_in(&column);
        column = column_at(region, column.b_end);
    }
    column.a_begin += number * IRB_TILE_HEIGHT;
    return column;
}

uint64_t irb_tiles_take(const irb_tile *region, uint64_t first, uint64_t end, uint64_t appetite,
                        irb_tile *tile) {
    *tile = column_from(region, first);
    uint64_t wanted =
        IRB_MIN(appetite, INT32_MAX) / (IRB_TILE_HEIGHT * (tile->b_end - tile->b_begin));
    uint64_t taken = IRB_MAX(1, IRB_MIN(wanted, IRB_MIN(end - first, tiles_in(tile))));
    tile->a_end = IRB_MIN(tile->a_end, tile->a_begin + taken * IRB_TILE_HEIGHT);
    return taken;
}

uint64_t irb_pairs_before(const irb_tile *region, uint64_t end) {
    if (end >= irb_tile_count(region)) return irb_tile_pairs(region);
    irb_tile rest = column_from(region, end), through_column = *region;
    through_column.b_end = rest.b_end;
    return irb_tile_pairs(&through_column) - irb_tile_pairs(&rest);
}
