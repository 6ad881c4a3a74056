/* The benchmark's matching suite. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "bench.h"
#include "match/tally.h"

enum { SAMPLES = 5, MOST_EYES = 60000 };

static const char *const methods[] = {"-runs", "-direct", NULL};

static const struct workload {
    const char *like, *comparator;
    size_t
        checked_eyes; /* few enough for an emulator, and more than one block where that is cheap */
} workloads[] = {
    {"ising", "minhd", 110},
    {"masek", "minhd", 30},
    {"open-iris", "minhd", 16},
    {"masek", "minhd+gaussfit", 0},
};

typedef struct {
    char name[48];
    irb_gallery *gallery;
    irb_model model;
    irb_match_options options;
} job;

static void set_up(job *j, const struct workload *w, size_t eyes, const char *const *comparators,
                   size_t comparator_count) {
    irb_error error;
    bench_must(
        irb_synth(&(irb_synth_options){w->like, eyes, SAMPLES, 1}, NULL, &j->gallery, &error),
        &error);
    snprintf(j->name, sizeof j->name, "match %s %s", w->like,
             comparator_count > 1 ? "all" : *comparators);
    /* Any plausible model will do: the arithmetic is the same. */
    j->model = (irb_model){.shape = irb_gallery_shape(j->gallery),
                           .shifts = irb_gallery_shifts(j->gallery),
                           .baseline = 0.6,
                           .sigma = 1.6,
                           .residual_min = 0.01,
                           .residual_max = 1,
                           .has_learned = true,
                           .bias = -20,
                           .weights = {70, -15, 9, -30, -2, 4}};
    j->options = irb_match_defaults();
    j->options.comparators = comparators;
    j->options.comparator_count = comparator_count;
    j->options.model = &j->model;
}

static irb_match_result *run_on(const bench *b, const job *j, const bench_path *path) {
    irb_run_options run = bench_run_options(b, path);
    irb_match_result *result;
    irb_error error;
    bench_must(irb_match(j->gallery, NULL, &j->options, &run, &result, &error), &error);
    return result;
}

static bool same_counts(const irb_match_result *a, const irb_match_result *b) {
    return memcmp(a->tally->counts, b->tally->counts, a->tally->length * sizeof(uint64_t)) == 0;
}

void bench_match_check(bench *b) {
    const char *comparators[IRB_COMPARATORS];
    for (int c = 0; c < IRB_COMPARATORS; c++) comparators[c] = irb_comparator_name(c);
    bench_path paths[BENCH_MAX_PATHS];
    int path_count = bench_paths(b, methods, paths);

    for (const struct workload *w = workloads; w < workloads + IRB_LENGTH(workloads); w++) {
        if (!w->checked_eyes) continue;
        job j;
        set_up(&j, w, w->checked_eyes, comparators, IRB_COMPARATORS);
        irb_match_result *first = run_on(b, &j, &paths[0]);
        for (int i = 1; i < path_count; i++) {
            irb_match_result *result = run_on(b, &j, &paths[i]);
            bench_check(b, j.name, &paths[i], same_counts(first, result));
            irb_match_result_free(result);
        }
        irb_match_result_free(first);
        irb_gallery_free(j.gallery);
    }
}

/* Paths differ in speed a thousandfold, so each gets a gallery that keeps it busy long enough. The
 * time includes statistics and, for a device, its self-test; its first, smallest run builds the
 * kernels. A device's result at full size is checked as well. */
static void time_path(bench *b, const struct workload *w, const bench_path *path,
                      const bench_path *reference) {
    double start_up = 0;
    for (size_t eyes = 16, round = 0;; round++) {
        job j;
        set_up(&j, w, eyes, &w->comparator, 1);
        irb_match_result *result = run_on(b, &j, path);
        double seconds = result->run.seconds, templates = eyes * SAMPLES;
        if (round == 1) start_up = seconds;
        double wanted = fmax(b->seconds, 10 * start_up);
        bool done = round > 1 && (seconds >= wanted || eyes == MOST_EYES);
        if (done) bench_rate(b, j.name, path, "pairs", templates * (templates - 1) / 2 / seconds);
        if (done && path->is_device) {
            irb_match_result *expected = run_on(b, &j, reference);
            bench_check(b, j.name, path, same_counts(expected, result));
            irb_match_result_free(expected);
        }
        irb_match_result_free(result);
        irb_gallery_free(j.gallery);
        if (done) return;
        if (round) eyes = (size_t)fmin(MOST_EYES, eyes * fmin(4, 1.2 * sqrt(wanted / seconds)));
    }
}

void bench_match_time(bench *b) {
    bench_path paths[BENCH_MAX_PATHS];
    int path_count = bench_paths(b, methods, paths);
    for (size_t w = 0; w < IRB_LENGTH(workloads); w++)
        for (int i = 0; i < path_count; i++) time_path(b, &workloads[w], &paths[i], &paths[0]);
}
