#include "reconstruct/job.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/util.h"
#include "reconstruct/sweeper.h"
#include "stats/metrics.h"

enum { BATCH_BYTES = 24 << 20 };

irb_status irb_ising_job_open(irb_ising_job *job, const irb_ising_options *options, uint64_t passes,
                              const irb_run_options *run, irb_error *error) {
    irb_ising_plan *plan = &job->plan;
    run = irb_run_or_default(run);
    job->threads = irb_thread_count(run);
    job->observer = run->observer;
    job->memory = irb_memory_cap(run);
    job->started = omp_get_wtime();
    IRB_TRY(irb_ising_plan_set(plan, options, error));
    if (!(job->tally = calloc(1, sizeof *job->tally))) return IRB_OUT_OF_MEMORY(error);
    job->items_in_all = passes * irb_ising_plan_items(plan);

    bool cpu_only = options->method != IRB_ISING_CHECKERBOARD;
    if (cpu_only && run->device && strncmp(run->device, "opencl", strlen("opencl")) == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--method %s runs on the CPU alone, so it cannot go with --device %s",
                        irb_ising_method_name(options->method), run->device);
    irb_pool_purpose purpose = {.open = irb_ising_open_sweeper,
                                .context = plan,
                                .threads = job->threads,
                                .units = (double)job->items_in_all * plan->settings.shape.planes,
                                .cpu_only = cpu_only};
    IRB_TRY(irb_pool_open(&job->pool, run, &purpose, error));
    if (cpu_only) snprintf(job->pool.info.kernel, sizeof job->pool.info.kernel, "portable");

    if (options->method != IRB_ISING_KRIGING) return IRB_OK;
#ifdef IRB_ENGINE_ONLY
    return IRB_FAIL(error, IRB_ERROR_USAGE, "the engine-only build has no kriging");
#else
    return irb_kriging_learn(plan, options->learn_from, run, &job->kriging, error);
#endif
}

void irb_ising_job_close(irb_ising_job *job) {
    irb_pool_close(&job->pool);
    free(job->kriging);
    free(job->plan.chosen);
    free(job->plan.seed_mask);
    free(job->tally);
}

size_t irb_ising_job_capacity(const irb_ising_job *job) {
    const irb_ising_plan *plan = &job->plan;
    size_t bytes = 3 * plan->gallery->template_bytes; /* of an item's seeds, start and code */
    if (plan->marginals) bytes += irb_shape_bits(plan->settings.shape) * sizeof(float);
    size_t room = IRB_MIN(BATCH_BYTES, job->memory / IRB_BATCH_SHARE);
    return IRB_MIN(IRB_MAX(room / bytes, 1), irb_ising_plan_items(plan));
}

static irb_status reconstruct(irb_ising_job *job, irb_ising_work *work, irb_error *error) {
    switch (job->plan.settings.method) {
    case IRB_ISING_RANDOM_SITE: return irb_ising_random_site(work, error);
    case IRB_ISING_EXACT: return irb_ising_exact(work, error);
#ifndef IRB_ENGINE_ONLY
    case IRB_ISING_KRIGING: return irb_kriging_run(job->kriging, work, error);
#endif
    default: return irb_ising_checkerboard(&job->pool, work, error);
    }
}

irb_status irb_ising_job_run(irb_ising_job *job, uint64_t first, irb_ising_batch *batch,
                             irb_error *error) {
    irb_ising_batch_aim(batch, &job->plan, first);
    if (batch->count == 0) return IRB_OK;
    irb_ising_work work = {.plan = &job->plan,
                           .batch = batch,
                           .lattices = batch->count * job->plan.settings.shape.planes,
                           .threads = job->threads,
                           .memory = job->memory,
                           .observer = &job->observer,
                           .done = job->items_before + first,
                           .total = job->items_in_all};
    IRB_TRY(reconstruct(job, &work, error));
    irb_ising_tally_batch(&job->plan, batch, job->threads, job->tally);
    return IRB_OK;
}

irb_status irb_ising_job_pass(irb_ising_job *job, const irb_ising_options *options,
                              irb_ising_sink *sink, void *context, irb_error *error) {
    IRB_TRY(irb_ising_plan_set(&job->plan, options, error));
    memset(job->tally, 0, sizeof *job->tally);
    uint64_t items = irb_ising_plan_items(&job->plan);
    job->items_in_all = IRB_MAX(job->items_in_all, job->items_before + items);
    IRB_AUTO(irb_ising_batch_clear) irb_ising_batch batch = {0};
    IRB_TRY(irb_ising_batch_init(&batch, &job->plan, irb_ising_job_capacity(job), error));
    for (uint64_t first = 0; first < items; first += batch.capacity) {
        IRB_TRY(irb_ising_job_run(job, first, &batch, error));
        if (sink) IRB_TRY(sink(context, &batch, error));
    }
    job->items_before += items;
    return IRB_OK;
}

irb_ising_result irb_ising_job_result(const irb_ising_job *job) {
    irb_distribution initial = irb_distribution_of(job->tally->initial);
    irb_distribution reconstructed = irb_distribution_of(job->tally->reconstructed);
    irb_run_info run = job->pool.info;
    run.threads = job->threads;
    run.seconds = omp_get_wtime() - job->started;
    return (irb_ising_result){.settings = job->plan.settings,
                              .templates = job->plan.templates,
                              .reconstructions = reconstructed.count,
                              .failed = reconstructed.failed,
                              .proposals = job->tally->proposals,
                              .initial = {initial.mean, initial.std},
                              .reconstructed = {reconstructed.mean, reconstructed.std},
                              .run = run};
}
