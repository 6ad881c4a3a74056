#include "reconstruct/job.h"

#include <inttypes.h>
#include <omp.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/util.h"
#include "reconstruct/batch.h"
#include "stats/metrics.h"

irb_status irb_ising_job_open(const irb_gallery *gallery, const size_t *chosen, size_t templates,
                              const irb_ising_options *options, uint64_t passes,
                              const irb_run_options *run, irb_ising_job **job, irb_error *error) {
    *job = NULL;
    run = irb_run_or_default(run);
    irb_ising_job *made = calloc(1, sizeof *made);
    if (!made) return IRB_OUT_OF_MEMORY(error);
    made->observer = run->observer;
    made->memory = irb_memory_cap(run);
    made->started = omp_get_wtime();
    irb_status status =
        irb_ising_plan_init(&made->plan, gallery, chosen, templates, options, error);
    if (status == IRB_OK) {
        made->items_in_all = passes * irb_ising_plan_items(&made->plan);
        status = irb_ising_devices_open(&made->devices, &made->plan, (double)made->items_in_all,
                                        run, error);
    }
    if (status == IRB_OK && options->method == IRB_ISING_KRIGING)
        status = irb_kriging_learn(gallery, options->learn_from, run, &made->kriging,
                                   &made->plan.settings.learnt_from, error);
    if (status != IRB_OK) {
        irb_ising_job_free(made);
        return status;
    }
    *job = made;
    return IRB_OK;
}

irb_status irb_ising_job_create(const irb_gallery *gallery, const irb_ising_options *options,
                                const irb_run_options *run, irb_ising_job **job, irb_error *error) {
    return irb_ising_job_open(gallery, NULL, gallery->count, options, 1, run, job, error);
}

void irb_ising_job_free(irb_ising_job *job) {
    if (!job) return;
    irb_ising_devices_close(&job->devices);
    irb_kriging_free(job->kriging);
    irb_ising_plan_release(&job->plan);
    free(job);
}

irb_status irb_ising_job_replan(irb_ising_job *job, const irb_ising_options *options,
                                irb_error *error) {
    irb_ising_plan *plan = &job->plan;
    size_t learnt_from = plan->settings.learnt_from;
    irb_ising_plan_release(plan);
    IRB_TRY(
        irb_ising_plan_init(plan, plan->gallery, plan->chosen, plan->templates, options, error));
    plan->settings.learnt_from = learnt_from;
    return IRB_OK;
}

uint64_t irb_ising_job_items(const irb_ising_job *job) {
    return irb_ising_plan_items(&job->plan);
}

irb_status irb_ising_batch_create(const irb_ising_job *job, size_t capacity,
                                  irb_ising_batch **batch, irb_error *error) {
    if (!capacity) capacity = irb_ising_batch_capacity(&job->plan, job->memory);
    return irb_ising_batch_for(&job->plan, capacity, batch, error);
}

irb_status irb_ising_job_run(irb_ising_job *job, uint64_t first, size_t count,
                             irb_ising_batch *batch, irb_ising_tally *tally, irb_error *error) {
    uint64_t items = irb_ising_job_items(job);
    if (first > items || count > items - first || count > batch->capacity)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "cannot take %zu items from item %" PRIu64 ": the job has %" PRIu64
                        " and the batch holds %zu",
                        count, first, items, batch->capacity);
    batch->first = first;
    batch->count = count;
    irb_ising_work work = {.plan = &job->plan,
                           .batch = batch,
                           .threads = job->devices.info.threads,
                           .memory = job->memory,
                           .observer = &job->observer,
                           .done = job->items_before + first,
                           .total = job->items_in_all};
    if (count > 0)
        IRB_TRY(job->kriging ? irb_kriging_run(job->kriging, &work, error)
                             : irb_ising_devices_run(&job->devices, &work, error));
    if (tally) irb_ising_tally_batch(&job->plan, batch, work.threads, tally);
    return IRB_OK;
}

irb_status irb_ising_job_pass(irb_ising_job *job, irb_ising_sink *sink, void *context,
                              irb_ising_tally *tally, irb_error *error) {
    irb_ising_batch *batch;
    IRB_TRY(irb_ising_batch_create(job, 0, &batch, error));
    memset(tally, 0, sizeof *tally);
    uint64_t items = irb_ising_job_items(job);
    irb_status status = IRB_OK;
    for (uint64_t first = 0; first < items && status == IRB_OK; first += batch->capacity) {
        size_t count = IRB_MIN(batch->capacity, items - first);
        status = irb_ising_job_run(job, first, count, batch, tally, error);
        if (status == IRB_OK && sink) status = sink(context, batch, error);
    }
    job->items_before += items;
    irb_ising_batch_free(batch);
    return status;
}

irb_run_info irb_ising_job_info(const irb_ising_job *job) {
    irb_run_info info = job->devices.info;
    info.seconds = omp_get_wtime() - job->started;
    return info;
}

irb_ising_result irb_ising_job_result(const irb_ising_job *job, const irb_ising_tally *tally) {
    irb_distribution initial = irb_distribution_of(tally->initial);
    irb_distribution reconstructed = irb_distribution_of(tally->reconstructed);
    return (irb_ising_result){.settings = job->plan.settings,
                              .templates = job->plan.templates,
                              .reconstructions = reconstructed.count,
                              .failed = reconstructed.failed,
                              .proposals = tally->proposals,
                              .initial = {initial.mean, initial.std},
                              .reconstructed = {reconstructed.mean, reconstructed.std},
                              .run = irb_ising_job_info(job)};
}
