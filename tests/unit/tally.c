/* Tallies merge, cutoffs lose nothing, and ties do not flood the core. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/mix.h"
#include "irisbatch.h"
#include "match/run.h"
#include "match/tiles.h"
#include "stats/result.h"

enum { BITS = 32 };

/* So few bits that scores tie everywhere. Only the lowest `varied` of them are random. */
static irb_gallery *make_gallery(size_t count, int varied, uint64_t seed) {
    irb_gallery *gallery;
    assert_int_equal(irb_gallery_create((irb_shape){1, 2, BITS / 2}, count, &gallery, NULL),
                     IRB_OK);
    for (size_t i = 0; i < count; i++) {
        uint64_t random = irb_mix(seed, i);
        uint8_t code[BITS], mask[BITS];
        for (int bit = 0; bit < BITS; bit++) {
            code[bit] = bit < varied && random >> bit & 1;
            mask[bit] = !varied || (i % 97 != 5 && (bit > 3 || random >> (BITS + bit) & 1));
        }
        irb_gallery_set_bits(gallery, i, code, mask);
        char label[24];
        snprintf(label, sizeof label, "%zu", (size_t)((random >> 40) % (count / 3)));
        assert_int_equal(irb_gallery_set_text(gallery, IRB_LABEL, i, label, NULL), IRB_OK);
    }
    return gallery;
}

typedef struct {
    irb_gallery *gallery, *probes;
    irb_match_options options;
} request;

static request make_request(size_t templates, size_t probes, int varied) {
    static const char *const comparators[] = {"minhd", "ssf"};
    request r = {make_gallery(templates, varied, 1),
                 probes ? make_gallery(probes, varied, 2) : NULL, irb_match_defaults()};
    r.options.shifts = 1;
    r.options.top = 4;
    r.options.comparators = comparators;
    r.options.comparator_count = 2;
    return r;
}

static void free_request(request *r) {
    irb_gallery_free(r->gallery);
    irb_gallery_free(r->probes);
}

static void open_run(irb_match_run *t, const request *r, int threads) {
    irb_run_options run = {.device = "cpu", .threads = threads};
    assert_int_equal(irb_match_run_open(t, r->gallery, r->probes, &r->options, &run, NULL), IRB_OK);
}

static void run_tiles(irb_match_run *t, uint64_t first, uint64_t end) {
    irb_range range = {first, end};
    assert_int_equal(irb_match_run_add(t, &range, (irb_range_source){0}, NULL, NULL), IRB_OK);
    assert_int_equal(range.first, end);
}

static void assert_same_tally(const irb_tally *x, const irb_tally *y) {
    const irb_tally_array *left = x->arrays;
    const irb_tally_array *right = y->arrays;
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++) {
        assert_int_equal(left[i].count, right[i].count);
        if (memcmp(left[i].data, right[i].data, left[i].count * left[i].item_bytes) != 0)
            fail_msg("the tallies differ in '%s'", left[i].name);
    }
}

static void take_all(void *context, const irb_scored_pair *pairs, size_t count) {
    const irb_match_run *t = context;
    irb_tally_add_pairs(t->tally, t->manifest, pairs, count);
}

static void run_without_cutoffs(irb_match_run *t) {
    irb_pass pass = irb_pass_over(t->tiles);
    pass.tiles.region.cutoff[0] = IRB_CUTOFF_ALL;
    pass.take = take_all;
    pass.context = t;
    assert_int_equal(irb_dispatch(&t->dispatcher, &pass, NULL, NULL), IRB_OK);
}

/* Deals the tiles, in a random order, to three runs of their own. */
static void run_in_parts(const request *r, uint64_t seed, irb_tally *merged) {
    enum { PARTS = 3 };
    irb_match_run parts[PARTS];
    for (int i = 0; i < PARTS; i++) open_run(&parts[i], r, 1);
    uint64_t tiles = irb_tiles_count(&parts[0].tiles), *order = calloc(tiles, sizeof *order);
    for (uint64_t i = 0; i < tiles; i++) {
        uint64_t other = irb_mix(seed, i) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (uint64_t i = 0; i < tiles; i++)
        run_tiles(&parts[irb_mix(~seed, i) % PARTS], order[i], order[i] + 1);
    for (int i = 0; i < PARTS; i++) {
        irb_match_run *part = &parts[(seed + i) % PARTS];
        irb_tally_merge(merged, part->tally);
        irb_match_run_close(part);
    }
    free(order);
}

static void check_request(request r) {
    irb_match_run uncut, whole;
    open_run(&uncut, &r, 1);
    run_without_cutoffs(&uncut);
    open_run(&whole, &r, 3);
    assert_true(irb_tiles_count(&whole.tiles) > 3);
    run_tiles(&whole, 0, irb_tiles_count(&whole.tiles));
    assert_same_tally(whole.tally, uncut.tally);
    for (uint64_t seed = 0; seed < 3; seed++) {
        irb_tally *merged = irb_tally_create(whole.manifest);
        run_in_parts(&r, seed, merged);
        assert_same_tally(merged, uncut.tally);
        irb_tally_free(merged);
    }
    irb_match_run_close(&whole);
    irb_match_run_close(&uncut);
    free_request(&r);
}

static void any_split_of_one_gallery_equals_the_whole(void **state) {
    (void)state;
    check_request(make_request(900, 0, BITS));
    check_request(make_request(700, 0, 6));
    check_request(make_request(600, 0, 0));
}

static void any_split_with_probes_equals_the_whole(void **state) {
    (void)state;
    check_request(make_request(IRB_TILE_WIDTH + 300, 140, BITS));
    check_request(make_request(IRB_TILE_WIDTH + 300, 140, 8));
}

static void any_split_of_a_list_equals_the_whole(void **state) {
    (void)state;
    enum { TEMPLATES = 120, PAIRS = 700 };
    uint32_t pairs[2 * PAIRS];
    for (int i = 0; i < 2 * PAIRS; i++) pairs[i] = irb_mix(3, i) % TEMPLATES;
    request r = make_request(TEMPLATES, 0, BITS);
    r.options.pairs = pairs;
    r.options.pair_count = PAIRS;
    check_request(r);
}

static void a_listed_index_out_of_range_is_refused(void **state) {
    (void)state;
    request r = make_request(9, 0, BITS);
    r.options.pairs = (uint32_t[]){0, 1, 2, 9};
    r.options.pair_count = 2;
    irb_match_result *result;
    irb_error error;
    assert_int_equal(irb_match(r.gallery, NULL, &r.options, NULL, &result, &error),
                     IRB_ERROR_USAGE);
    assert_non_null(strstr(error.message, "(2, 9)"));
    free_request(&r);
}

/* With every score 0, the cutoffs of the last tile show whether its pairs would come back. */
static void ties_that_would_lose_stay_behind_the_cutoffs(void **state) {
    (void)state;
    request r = make_request(600, 0, 0);
    irb_match_run t;
    open_run(&t, &r, 1);
    run_tiles(&t, 0, 1);
    const irb_tally *tally = t.tally;
    assert_int_equal(t.manifest->cutoff_cell[0], 0);
    assert_int_equal(irb_cutoff_to_beat(&tally->closest[tally->audit_length - 1], 128, 0), 0);
    assert_int_equal(irb_cutoff_to_beat(&tally->closest[tally->audit_length - 1], 0, 0), 1);
    for (size_t b = 128; b < tally->searches.count; b++)
        assert_int_equal(
            irb_cutoff_to_beat(&tally->searches.candidates[(b + 1) * tally->searches.top - 1], 128,
                               b),
            0);
    irb_match_run_close(&t);
    free_request(&r);
}

static void a_result_outlives_its_galleries(void **state) {
    (void)state;
    request r = make_request(300, 30, 6);
    irb_match_result *result;
    assert_int_equal(irb_match(r.gallery, r.probes, &r.options, NULL, &result, NULL), IRB_OK);
    char *before = irb_report_text(&(irb_subject){.match = result}, IRB_FORMAT_JSON, NULL);
    free_request(&r);
    char *after = irb_report_text(&(irb_subject){.match = result}, IRB_FORMAT_JSON, NULL);
    assert_non_null(strstr(after, "\"labels_differ\": true"));
    assert_string_equal(before, after);
    free(before);
    free(after);
    irb_match_result_free(result);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_split_of_one_gallery_equals_the_whole),
        cmocka_unit_test(any_split_with_probes_equals_the_whole),
        cmocka_unit_test(any_split_of_a_list_equals_the_whole),
        cmocka_unit_test(a_listed_index_out_of_range_is_refused),
        cmocka_unit_test(ties_that_would_lose_stay_behind_the_cutoffs),
        cmocka_unit_test(a_result_outlives_its_galleries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
