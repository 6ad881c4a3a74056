/* Choosing work-group and batch sizes by timing a corner of the job itself. */
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "backends/opencl/cache.h"
#include "backends/opencl/match/scorer.h"
#include "base/util.h"

/* A fast GPU does this much in a few seconds, which is some ten times what the trials take. */
static const double least_core_seconds = 500;
static const double trial_seconds = 0.01;

enum { CHOICES = 3, MOST_PROBES = 2048 };

static const size_t choices[IRB_CL_SIZES][CHOICES] = {
    [IRB_CL_COUNT_GROUP] = {64, 128, 256},
    [IRB_CL_SCORE_GROUP] = {64, 128, 256},
    [IRB_CL_BATCH_UNITS] = {4096, 16384, 65536},
};

typedef struct trial {
    irb_cl_scorer *scorer;
    irb_cl_panels *panels;
    irb_tile tile;
    irb_sink sink;
} trial;

static void ignore_pairs(void *context, const irb_scored_pair *pairs, size_t count) {
    (void)context, (void)pairs, (void)count;
}

/* The second of two runs counts, since the first may upload, allocate or compile. */
static irb_status time_trial(trial *t, double *seconds, irb_error *error) {
    IRB_TRY(irb_cl_score(t->scorer, t->panels, &t->tile, &t->sink, error));
    double start = omp_get_wtime();
    IRB_TRY(irb_cl_score(t->scorer, t->panels, &t->tile, &t->sink, error));
    *seconds = omp_get_wtime() - start;
    return IRB_OK;
}

/* Grows the trial until it can be timed, then tries each size's choices with the others fixed. */
static irb_status find_sizes(trial *t, size_t sizes[IRB_CL_SIZES], irb_error *error) {
    size_t most_probes = IRB_MIN(t->panels->plan->a.count, MOST_PROBES);
    double best = 0, seconds;
    while (best < trial_seconds && t->tile.a_end < most_probes) {
        t->tile.a_end = IRB_MIN(IRB_MAX(4 * t->tile.a_end, 2), most_probes);
        IRB_TRY(time_trial(t, &best, error));
    }
    for (int size = 0; size < IRB_CL_SIZES; size++)
        for (int choice = 0; choice < CHOICES; choice++) {
            size_t kept = sizes[size];
            if (choices[size][choice] == kept) continue;
            sizes[size] = choices[size][choice];
            IRB_TRY(time_trial(t, &seconds, error));
            /* Less than this is noise. */
            if (seconds < 0.97 * best)
                best = seconds;
            else
                sizes[size] = kept;
        }
    return IRB_OK;
}

irb_status irb_cl_tune(irb_cl_matcher *matcher, irb_cl_scorer *scorer, irb_cl_panels *panels,
                       irb_error *error) {
    const irb_plan *plan = panels->plan;
    char name[64];
    snprintf(name, sizeof name, "sizes for %d %d %d", matcher->layout.bits,
             matcher->layout.ring_bits, matcher->layout.shifts);
    uint64_t key = irb_cl_cache_key(&matcher->cl, irb_match_cl, name);
    size_t bytes = 0;
    void *cached = irb_cl_cache_load(key, &bytes);
    if (bytes == sizeof matcher->sizes) memcpy(matcher->sizes, cached, bytes);
    free(cached);
    if (bytes == sizeof matcher->sizes || irb_cpu_seconds(plan) < least_core_seconds) return IRB_OK;

    uint32_t *bins = calloc((size_t)(plan->rules.comparator_count + 1) * IRB_BINS, sizeof *bins);
    if (!bins) return IRB_OUT_OF_MEMORY(error);
    trial t = {.scorer = scorer,
               .panels = panels,
               .tile = {.b_end = IRB_MIN(plan->b.count, panels->width)},
               .sink = {bins, ignore_pairs, NULL}};
    irb_status status = find_sizes(&t, matcher->sizes, error);
    free(bins);
    if (status == IRB_OK) irb_cl_cache_store(key, matcher->sizes, sizeof matcher->sizes);
    return status;
}
