/* The resident index, against the scores of irb_all_scores. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/mix.h"
#include "gallery/gallery.h"
#include "irisbatch.h"
#include "match/all_scores.h"

enum { BITS = 48, TEMPLATES = 200, PROBES = 9, TOP = 6 };

static irb_error error;

/* Template `i` of an endless series, in which every 17th is wholly masked. */
static irb_gallery *series(size_t first, size_t count) {
    irb_gallery *gallery;
    assert_int_equal(irb_gallery_create((irb_shape){1, 2, BITS / 2}, count, &gallery, NULL),
                     IRB_OK);
    for (size_t i = first; i < first + count; i++) {
        uint8_t code[BITS], mask[BITS];
        for (int bit = 0; bit < BITS; bit++) {
            code[bit] = irb_mix(i, bit) & 1;
            mask[bit] = i % 17 && irb_mix(i, bit) & 14;
        }
        irb_gallery_set_bits(gallery, i - first, code, mask);
        char name[24];
        snprintf(name, sizeof name, "t%zu", i);
        assert_int_equal(irb_gallery_set_text(gallery, IRB_NAME, i - first, name, NULL), IRB_OK);
        assert_int_equal(
            irb_gallery_set_text(gallery, IRB_SIDE, i - first, i % 3 ? "L" : "R", NULL), IRB_OK);
    }
    return gallery;
}

static double step_of(double score) {
    return ceil(score * IRB_SCORE_STEPS - 1e-7);
}

/* Pairs come in the order of b, so a later one must be strictly better to go ahead. */
static irb_status rank_pairs(void *context, const irb_pair *pairs, size_t count,
                             irb_error *unused) {
    (void)unused;
    for (const irb_pair *pair = pairs; pair < pairs + count; pair++) {
        irb_candidate *list = ((irb_candidate(*)[TOP + 1]) context)[pair->a];
        int place = TOP;
        for (; pair->valid && place && !(step_of(list[place - 1].score) <= step_of(pair->score));
             place--)
            list[place] = list[place - 1];
        list[place] =
            (irb_candidate){pair->score, (int)pair->b, pair->shift, pair->differing, pair->valid};
    }
    return IRB_OK;
}

static void assert_finds_the_best(irb_index *index, const irb_match_options *options,
                                  const irb_gallery *probes) {
    irb_candidate found[PROBES][TOP], known[PROBES][TOP + 1];
    for (int i = 0; i < PROBES * (TOP + 1); i++)
        known[i / (TOP + 1)][i % (TOP + 1)] = (irb_candidate){NAN, .index = -1};
    irb_gallery *gallery = series(0, irb_index_count(index));
    assert_int_equal(irb_all_scores(gallery, probes, options, NULL,
                                    &(irb_score_consumer){rank_pairs, NULL, known}, NULL),
                     IRB_OK);
    assert_int_equal(irb_index_search(index, probes, TOP, NULL, found[0], NULL), IRB_OK);
    for (int i = 0; i < PROBES; i++) assert_memory_equal(found[i], known[i], sizeof found[i]);
    irb_gallery_free(gallery);
}

/* The probes are templates 100 to 108, so the index comes to hold them. */
static void a_search_is_right_after_every_addition(void **state) {
    (void)state;
    irb_gallery *probes = series(100, PROBES);
    for (int variant = 0; variant < 2; variant++) {
        irb_match_options options = irb_match_defaults();
        options.same_side = variant;
        options.comparators = (const char *[]){variant ? "ssf" : "minhd"};
        options.comparator_count = 1;
        irb_gallery *more = series(0, 2);
        irb_index *index;
        assert_int_equal(irb_index_create(more, &options, NULL, &index, NULL), IRB_OK);
        irb_gallery_free(more);
        for (size_t count; (count = irb_index_count(index)) < TEMPLATES;) {
            assert_finds_the_best(index, &options, probes);
            more = series(count, 1 + count / 5);
            assert_int_equal(irb_index_add(index, more, NULL), IRB_OK);
            irb_gallery_free(more);
        }
        irb_candidate found[PROBES];
        assert_int_equal(irb_index_search(index, probes, 1, NULL, found, NULL), IRB_OK);
        assert_string_equal(irb_index_name(index, 101), "t101");
        assert_true(found[1].index >= 0 && found[1].index != 101);
        assert_int_equal(found[2].index, -1); /* t102 is wholly masked */
        irb_index_free(index);
    }
    irb_gallery_free(probes);
}

static void assert_refused(irb_index *index, irb_gallery *others, const char *words) {
    irb_candidate found[1];
    assert_int_equal(irb_index_add(index, others, &error), IRB_ERROR_INPUT);
    assert_non_null(strstr(error.message, words));
    assert_int_equal(irb_index_search(index, others, 1, NULL, found, &error), IRB_ERROR_INPUT);
    assert_non_null(strstr(error.message, words));
    irb_gallery_free(others);
}

static void templates_that_do_not_belong_leave_it_as_it_was(void **state) {
    (void)state;
    irb_gallery *gallery = series(0, 50), *probes = series(100, PROBES), *other;
    assert_int_equal(irb_gallery_set_origin(gallery, "encoder masek", NULL), IRB_OK);
    irb_match_options options = irb_match_defaults();
    options.same_side = true;
    irb_index *index;
    assert_int_equal(irb_index_create(gallery, &options, NULL, &index, NULL), IRB_OK);

    assert_int_equal(irb_gallery_create((irb_shape){2, 1, BITS / 2}, 1, &other, NULL), IRB_OK);
    assert_refused(index, other, "2x1x24");
    assert_int_equal(irb_gallery_create((irb_shape){1, 2, BITS / 2}, 1, &other, NULL), IRB_OK);
    assert_refused(index, other, "has no side");
    assert_int_equal(irb_gallery_set_origin(other = series(60, 1), "encoder ma", NULL), IRB_OK);
    assert_refused(index, other, "encoder ma,");
    irb_gallery_set_shifts(other = series(60, 1), 3);
    assert_refused(index, other, "other shifts");

    assert_int_equal(irb_index_add(index, other = series(49, 3), &error), IRB_ERROR_INPUT);
    assert_non_null(strstr(error.message, "already has a template named 't49'"));
    irb_gallery_free(other);

    assert_int_equal(irb_index_count(index), 50);
    assert_finds_the_best(index, &options, probes);
    irb_index_free(index);

    options.top = 5;
    assert_int_equal(irb_index_create(gallery, &options, NULL, &index, &error), IRB_ERROR_USAGE);
    options.top = 0;
    options.reject_by = "side";
    assert_int_equal(irb_index_create(gallery, &options, NULL, &index, &error), IRB_ERROR_USAGE);
    irb_gallery_free(gallery);
    irb_gallery_free(probes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_is_right_after_every_addition),
        cmocka_unit_test(templates_that_do_not_belong_leave_it_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
