#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "match/tiles.h"

/* Walks the tiles, checking that each starts where the last one ended and counting their pairs. */
static void check_cover(irb_tile region, uint64_t wanted, uint64_t expected_pairs) {
    irb_tiles tiles = {.region = region};
    uint64_t count = irb_tiles_count(&tiles), pairs = 0;
    irb_tile last = {.a_end = region.a_begin, .b_end = region.b_begin}, tile;
    for (uint64_t next = 0; next < count; last = tile) {
        assert_int_equal(irb_tiles_pairs(&tiles, (irb_range){0, next}), pairs);
        irb_range range = {next, count};
        tile = irb_tiles_cut(&tiles, &range, wanted);
        next = range.end;
        if (tile.a_begin != region.a_begin) {
            assert_int_equal(tile.a_begin, last.a_end);
            assert_int_equal(tile.b_begin, last.b_begin);
        } else {
            assert_true(tile.b_begin >= last.b_end);
        }
        uint64_t in_tile = 0;
        for (size_t a = tile.a_begin; a < tile.a_end; a++) {
            size_t first = tile.triangle && a >= tile.b_begin ? a + 1 : tile.b_begin;
            in_tile += first < tile.b_end ? tile.b_end - first : 0;
        }
        assert_int_equal(irb_tile_pairs(&tile), in_tile);
        assert_true(in_tile <= INT32_MAX);
        pairs += in_tile;
    }
    assert_int_equal(pairs, expected_pairs);
    assert_int_equal(irb_tiles_pairs(&tiles, (irb_range){0, count}), expected_pairs);
}

static void tiles_cover_each_pair_once(void **state) {
    (void)state;
    static const uint64_t sizes[] = {1, 2, 128, 129, 130, 8192, 8193, 8194, 20000, 400000};
    static const uint64_t wishes[] = {0, 5000000, UINT64_MAX};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (size_t j = 0; j < sizeof wishes / sizeof *wishes; j++) {
            uint64_t n = sizes[i];
            check_cover((irb_tile){.a_end = n, .b_end = n, .triangle = true}, wishes[j],
                        n * (n - 1) / 2);
            check_cover((irb_tile){.a_end = 300, .b_end = n}, wishes[j], 300 * n);
            check_cover((irb_tile){.a_begin = n / 2, .a_end = n, .b_end = n, .triangle = true},
                        wishes[j], (n - n / 2) * (n - n / 2 - 1) / 2);
        }
}

static void the_largest_gallery_is_counted_exactly(void **state) {
    (void)state;
    irb_tile region = {.a_end = INT32_MAX, .b_end = INT32_MAX, .triangle = true};
    assert_int_equal(irb_tile_pairs(&region), 2305843005992468481u);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_cover_each_pair_once),
        cmocka_unit_test(the_largest_gallery_is_counted_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
