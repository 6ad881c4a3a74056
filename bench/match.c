/* The benchmark's matching suite. */
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "bench.h"
#include "match/comparators.h"
#include "stats/result.h"

enum { MOST_EYES = 120000 };

/* Few enough eyes for an emulator, and more than one block where that is cheap. */
static const struct check {
    bench_workload workload;
    size_t eyes;
} checks[] = {{{"ising", NULL, 3}, 110},
              {{"masek", NULL, 0}, 30},
              {{"open-iris", NULL, 0}, 16},
              {{"open-iris", "open-iris", 0}, 16}};

static const bench_workload timed[] = {
    {"ising", "minhd", 0},          {"masek", "minhd", 0},  {"open-iris", "minhd", 0},
    {"masek", "minhd+gaussfit", 0}, {"ising", "minhd", 10},
};

void bench_case_init(bench_case *input, const bench *b, const bench_workload *w, size_t eyes) {
    irb_error error;
    irb_synth_options synth = {.like = w->like, .eyes = eyes, .samples = BENCH_SAMPLES, .seed = 1};
    bench_must(
        irb_synth(&synth, &(irb_run_options){.threads = b->threads}, &input->gallery, &error),
        &error);
    int length = snprintf(input->name, sizeof input->name, "match %s %s", w->like,
                          w->comparator ? w->comparator : "all");
    if (w->top) snprintf(input->name + length, sizeof input->name - length, " --top %d", w->top);
    /* Any plausible model will do: the arithmetic is the same. */
    input->model = (irb_model){.shape = irb_gallery_shape(input->gallery),
                               .shifts = input->gallery->shifts,
                               .baseline = 0.6,
                               .sigma = 1.6,
                               .residual_min = 0.01,
                               .residual_max = 1,
                               .has_learned = true,
                               .bias = -20,
                               .weights = {70, -15, 9, -30, -2, 4}};
    size_t count = 0;
    if (w->comparator) input->comparators[count++] = w->comparator;
    /* With open-iris among them, the tensor kernel would hand over and go unchecked. */
    for (int c = 0; !w->comparator && c < IRB_COMPARATORS; c++)
        if (c != IRB_OPEN_IRIS) input->comparators[count++] = irb_comparator_name(c);
    input->options = irb_match_defaults();
    input->options.comparators = input->comparators;
    input->options.comparator_count = count;
    input->options.model = &input->model;
    input->options.top = w->top;
}

/* NULL if the path fails. */
static irb_match_result *run_on(bench *b, const bench_case *input, const bench_path *path) {
    irb_run_options run = bench_run_options(b, path);
    irb_match_result *result;
    irb_error error;
    irb_status status = irb_match(input->gallery, NULL, &input->options, &run, &result, &error);
    return bench_succeeded(b, path, status, &error) ? result : NULL;
}

static bool same_tally(const irb_match_result *a, const irb_match_result *b) {
    const irb_tally_array *x = irb_result_of(a)->tally->arrays;
    const irb_tally_array *y = irb_result_of(b)->tally->arrays;
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++)
        if (x[i].count != y[i].count ||
            memcmp(x[i].data, y[i].data, x[i].count * x[i].item_bytes) != 0)
            return false;
    return true;
}

void bench_match_check(bench *b) {
    bench_path paths[BENCH_MAX_PATHS];
    int path_count = bench_paths(b, true, paths);
    for (const struct check *c = checks; c < checks + IRB_LENGTH(checks); c++) {
        bench_case input;
        bench_case_init(&input, b, &c->workload, c->eyes);
        irb_match_result *first = run_on(b, &input, &paths[0]);
        for (int i = 1; i < path_count; i++) {
            irb_match_result *result = run_on(b, &input, &paths[i]);
            if (result) bench_check(b, input.name, &paths[i], same_tally(first, result));
            irb_match_result_free(result);
        }
        irb_match_result_free(first);
        irb_gallery_free(input.gallery);
    }
}

static double pairs_of(size_t eyes) {
    double templates = (double)eyes * BENCH_SAMPLES;
    return templates * (templates - 1) / 2;
}

/* Times one case, and checks it if the CPU can. Returns its seconds, or 0 if it went wrong. */
static double time_case(bench *b, const bench_case *input, double pairs, const bench_path *path,
                        const bench_path *reference) {
    irb_match_result *result = run_on(b, input, path);
    if (!result) return 0;
    double seconds = result->run.seconds;
    if (path->index >= 0 && pairs < bench_checking_seconds * bench_cpu_rate(b, input->name)) {
        irb_match_result *expected = run_on(b, input, reference);
        bool same = same_tally(expected, result);
        bench_check(b, input->name, path, same);
        if (!same) seconds = 0;
        irb_match_result_free(expected);
    }
    irb_match_result_free(result);
    return seconds;
}

/* Paths differ in speed a thousandfold, so each gets a gallery that keeps it busy long enough. The
 * time includes statistics and, for a device, opening it and its self-test. The first, smallest run
 * builds the kernels, and the second shows the start-up time that the last must outweigh. */
static void time_path(bench *b, const bench_workload *w, const bench_path *path,
                      const bench_path *reference) {
    const double most_seconds = 3;
    double wanted = b->seconds;
    for (size_t eyes = 16, round = 0;; round++) {
        bench_case input;
        bench_case_init(&input, b, w, eyes);
        double pairs = pairs_of(eyes), seconds = time_case(b, &input, pairs, path, reference);
        irb_gallery_free(input.gallery);
        if (seconds == 0) return;
        if (round == 1) wanted = fmax(wanted, fmin(10 * seconds, most_seconds));
        if (round > 1 && (seconds >= wanted || eyes == MOST_EYES)) {
            bench_add_row(b, BENCH_RESULTS, input.name, path, "pair", pairs / seconds)->units =
                pairs;
            return;
        }
        double growth = fmin(4, fmax(1.2 * sqrt(wanted / seconds), 1.1));
        if (round) eyes = (size_t)fmin(MOST_EYES, (double)eyes * growth);
    }
}

void bench_match_time(bench *b) {
    bench_path paths[BENCH_MAX_PATHS];
    int path_count = bench_paths(b, true, paths);
    for (const bench_workload *w = timed; w < timed + IRB_LENGTH(timed); w++)
        for (const bench_path *path = paths; path < paths + path_count; path++) {
            if (path->untimed) continue;
#ifdef IRB_HAS_OPENCL
            if (path->index >= 0 && !w->top) bench_try_tunings(b, w, path);
#endif
            time_path(b, w, path, &paths[0]);
        }
}
