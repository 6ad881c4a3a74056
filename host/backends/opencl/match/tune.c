/* Choosing work-group, window and batch sizes by timing a corner of the query itself. */
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "backends/opencl/match/pipeline.h"
#include "match/comparators.h"

/* Pairs times shifts times bits, with a pair's scoring counted as SCORING_BITS more. It is about
 * 40 billion pairs of 2,048 bits at 8 shifts each way. */
static const double least_work = 2e15;
static const double trial_seconds = 0.02;

enum { SCORING_BITS = 1000 };

static uint64_t tuning_key(const irb_cl *cl, const irb_cl_method *method, const irb_query *query) {
    char name[96];
    snprintf(name, sizeof name, "tuning for %d %d %d %d %u", irb_shape_bits(query->shape),
             query->shape.angles, query->rotation, query->rules.shifts,
             irb_comparator_bits(&query->rules));
    return irb_cl_cache_key(cl, method->source, name);
}

irb_cl_tuning irb_cl_cached_tuning(const irb_cl *cl, const irb_cl_method *method,
                                   const irb_query *query) {
    irb_cl_tuning tuning = {0};
    size_t bytes = 0;
    IRB_AUTOFREE void *cached = irb_cl_cache_load(tuning_key(cl, method, query), &bytes);
    if (cached && bytes == sizeof tuning) memcpy(&tuning, cached, bytes);
    return tuning;
}

/* Sets the tuning's rate. The best of three runs counts: the first may upload or allocate, and any
 * may be disturbed. */
static irb_status time_trial(irb_cl_pipeline *p, const irb_tile *tile, irb_cl_tuning *tuning,
                             irb_error *error) {
    p->program.tuning = *tuning;
    tuning->rate = 0;
    for (int run = 0; run < 3; run++) {
        double start = omp_get_wtime();
        IRB_TRY(irb_cl_score(&p->scorers[0], &p->panels, tile, NULL, error));
        double rate = (double)tile->a_end * (double)tile->b_end / (omp_get_wtime() - start);
        tuning->rate = IRB_MAX(tuning->rate, rate);
    }
    return IRB_OK;
}

/* Grows the tile until it takes long enough to be timed, or is a few panels high. */
static irb_status find_trial(irb_cl_pipeline *p, irb_tile *tile, irb_cl_tuning *tuning,
                             irb_error *error) {
    const irb_query *query = p->panels.query;
    size_t most_probes = IRB_MIN(query->a.count, 4 * p->panels.width);
    *tile = (irb_tile){.b_end = IRB_MIN(query->b.count, p->panels.width)};
    do {
        tile->a_end = IRB_MIN(IRB_MAX(4 * tile->a_end, 2), most_probes);
        IRB_TRY(time_trial(p, tile, tuning, error));
    } while ((double)(tile->a_end * tile->b_end) < trial_seconds * tuning->rate &&
             tile->a_end < most_probes);
    return IRB_OK;
}

irb_status irb_cl_tune(irb_cl_pipeline *p, irb_cl_trial_report *report, void *context,
                       irb_error *error) {
    const irb_cl_method *method = p->program.method;
    irb_cl_tuning best = p->program.tuning;
    irb_tile tile;
    IRB_TRY(find_trial(p, &tile, &best, error));
    if (report) report(context, &best);

    /* Each size's choices are tried with the other sizes fixed. */
    for (int size = 0; size < IRB_CL_SIZES; size++) {
        size_t first = best.sizes[size];
        for (int choice = 0; choice < IRB_CL_CHOICES; choice++) {
            irb_cl_tuning trial = best;
            trial.sizes[size] = method->choices[size][choice];
            if (trial.sizes[size] == first) continue;
            IRB_TRY(time_trial(p, &tile, &trial, error));
            if (report) report(context, &trial);
            if (trial.rate > 1.03 * best.rate) best = trial; /* less is noise */
        }
    }
    p->program.tuning = best;
    irb_cl_cache_store(tuning_key(p->program.cl, method, p->panels.query), &best, sizeof best);
    return IRB_OK;
}

irb_status irb_cl_tune_if_worthwhile(irb_cl_pipeline *p, irb_error *error) {
    const irb_query *query = p->panels.query;
    irb_cl_tuning cached = irb_cl_cached_tuning(p->program.cl, p->program.method, query);
    if (cached.rate > 0) p->program.tuning = cached;
    double work = (double)irb_query_pairs(query) * (2 * query->rules.shifts + 1) *
                  (irb_shape_bits(query->shape) + SCORING_BITS);
    return cached.rate > 0 || work < least_work ? IRB_OK : irb_cl_tune(p, NULL, NULL, error);
}
