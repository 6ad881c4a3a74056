/* The coverage of the confidence intervals, by simulation. Many small galleries are drawn from one
 * synthetic population, whose true rates are taken from all their pairs together. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "irisbatch.h"

enum { GALLERIES = 200, COMPARATORS = 2, BINS = IRB_SCORE_STEPS + 1, THRESHOLD_STEP = 37050 };
enum { EER, FNMR_AT_FMR, FNMR_AT_THRESHOLD, EER_DIFFERENCE, FNMR_DIFFERENCE, FIGURES };

static const char *const figure_names[FIGURES] = {"EER", "FNMR at FMR 0.1%", "FNMR at 0.3705",
                                                  "difference in EER", "difference in FNMR"};

typedef struct {
    double genuine[BINS], impostor[BINS], genuine_count, impostor_count;
} population;

typedef struct {
    population pooled[COMPARATORS];
    irb_difference estimates[FIGURES][GALLERIES];
} simulation;

static void pool(population *p, const irb_evaluation *e) {
    for (int step = 0; step < BINS; step++) {
        p->genuine[step] += e->genuine.bins[step];
        p->impostor[step] += e->impostor.bins[step];
    }
    p->genuine_count += e->genuine.count;
    p->impostor_count += e->impostor.count;
}

static void true_rates(const population *p, double rates[FIGURES]) {
    double fmr = 0, fnmr = 1;
    for (int step = 0; step < BINS; step++) {
        fmr += p->impostor[step] / p->impostor_count;
        fnmr -= p->genuine[step] / p->genuine_count;
        if (fmr <= fnmr) rates[EER] = (fmr + fnmr) / 2;
        if (fmr <= 0.001) rates[FNMR_AT_FMR] = fnmr;
        if (step == THRESHOLD_STEP) rates[FNMR_AT_THRESHOLD] = fnmr;
    }
}

static void draw_gallery(simulation *s, int number, int eyes, int samples, int shifts) {
    irb_synth_options drawing = {.like = "ising", .eyes = eyes, .samples = samples, .seed = number};
    irb_gallery *gallery;
    assert_int_equal(irb_synth(&drawing, NULL, &gallery, NULL), IRB_OK);
    irb_match_options options = irb_match_defaults();
    options.shifts = shifts;
    options.comparators = (const char *[]){"minhd", "ssf"};
    options.comparator_count = COMPARATORS;
    options.thresholds = &(double){(double)THRESHOLD_STEP / IRB_SCORE_STEPS};
    options.threshold_count = 1;
    options.seed = number;
    irb_match_result *result;
    irb_run_options run = {.device = "cpu", .threads = 1};
    assert_int_equal(irb_match(gallery, NULL, &options, &run, &result, NULL), IRB_OK);

    const irb_evaluation *e = result->evaluations;
    for (int c = 0; c < COMPARATORS; c++) pool(&s->pooled[c], &e[c]);
    s->estimates[EER][number] = (irb_difference){e->eer, e->eer_interval};
    s->estimates[FNMR_AT_FMR][number] =
        (irb_difference){e->at_fmr[1].fnmr, e->at_fmr[1].fnmr_interval};
    s->estimates[FNMR_AT_THRESHOLD][number] =
        (irb_difference){e->at_threshold->fnmr, e->at_threshold->fnmr_interval};
    s->estimates[EER_DIFFERENCE][number] = e[1].eer_difference;
    s->estimates[FNMR_DIFFERENCE][number] = e[1].fnmr_difference[1];
    irb_match_result_free(result);
    irb_gallery_free(gallery);
}

/* The width is over that of an interval which knew the estimate's true spread. */
static bool judge(const char *name, const irb_difference *estimates, double truth, double widest) {
    double covered = 0, width = 0, squares = 0;
    for (const irb_difference *e = estimates; e < estimates + GALLERIES; e++) {
        assert_true(e->interval.low <= e->value && e->value <= e->interval.high);
        assert_true(e->interval.low < e->interval.high);
        covered += e->interval.low <= truth && truth <= e->interval.high;
        width += e->interval.high - e->interval.low;
        squares += (e->value - truth) * (e->value - truth);
    }
    covered /= GALLERIES;
    width /= GALLERIES * 2 * 1.96 * sqrt(squares / GALLERIES);
    printf("  %-20s true %8.5f  covered %5.1f%%  width %.2f\n", name, truth, 100 * covered, width);
    return covered >= 0.95 - 2 * sqrt(0.95 * 0.05 / GALLERIES) && width <= widest;
}

static void simulate(int eyes, int samples, int shifts, double widest_rate,
                     double widest_difference) {
    simulation *s = calloc(1, sizeof *s);
    assert_non_null(s);
    for (int i = 0; i < GALLERIES; i++) draw_gallery(s, i, eyes, samples, shifts);
    double truth[FIGURES] = {0}, second[FIGURES] = {0};
    true_rates(&s->pooled[0], truth);
    true_rates(&s->pooled[1], second);
    truth[EER_DIFFERENCE] = second[EER] - truth[EER];
    truth[FNMR_DIFFERENCE] = second[FNMR_AT_FMR] - truth[FNMR_AT_FMR];
    bool sound = true;
    for (int f = 0; f < FIGURES; f++)
        sound &= judge(figure_names[f], s->estimates[f], truth[f],
                       f < EER_DIFFERENCE ? widest_rate : widest_difference);
    free(s);
    assert_true(sound);
}

/* With too few shifts, a tilted template spoils all its pairs. There are more eyes than groups. */
static void many_errors_in_clumps(void **state) {
    (void)state;
    simulate(140, 4, 2, 1.3, 2);
}

/* Often there is no error at all, and the allowance for an unseen one makes most of the width. */
static void few_errors(void **state) {
    (void)state;
    simulate(60, 4, 8, 6, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(many_errors_in_clumps),
                                       cmocka_unit_test(few_errors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
