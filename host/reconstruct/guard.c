#include "reconstruct/guard.h"

#include "base/error.h"
#include "base/mix.h"
#include "base/util.h"
#include "reconstruct/batch.h"

/* The CPU sweeps a vector of lattices in the time of one. */
enum { SAMPLED_LATTICES = 16 };

/* `trial` completes the message. */
static irb_status compare_with_cpu(const irb_opencl_ising *device, const char *cpu_kernel,
                                   const irb_ising_work *work, irb_ising_share sample,
                                   const char *trial, irb_error *error) {
    const irb_ising_plan *plan = work->plan;
    size_t planes = plan->settings.shape.planes, skipped = sample.first % planes;
    irb_ising_batch *again;
    IRB_TRY(
        irb_ising_batch_for(plan, irb_divide_up(skipped + sample.count, planes), &again, error));
    again->first = work->batch->first + sample.first / planes;
    again->count = again->capacity;
    irb_ising_work repeat = {.plan = plan,
                             .batch = again,
                             .threads = work->threads,
                             .memory = work->memory,
                             .observer = work->observer,
                             .done = work->done + work->batch->count - again->count,
                             .total = work->total};
    irb_ising_draw_batch(&repeat);
    irb_status status = irb_cpu_ising_sweep(cpu_kernel, &repeat, error);
    if (status == IRB_OK && !irb_ising_same_votes(plan->settings.shape, again, skipped, work->batch,
                                                  sample.first, sample.count))
        status = IRB_FAIL(error, IRB_ERROR_DEVICE,
                          "%s failed %s, so its results cannot be trusted; use --device cpu",
                          irb_opencl_ising_label(device), trial);
    irb_ising_batch_free(again);
    return status;
}

irb_status irb_ising_spot_check(const irb_opencl_ising *device, const char *cpu_kernel,
                                const irb_ising_work *work, irb_ising_share share,
                                irb_error *error) {
    if (!share.count) return IRB_OK;
    size_t count = IRB_MIN(share.count, SAMPLED_LATTICES);
    size_t offset = irb_mix(work->batch->first, share.first) % (share.count - count + 1);
    return compare_with_cpu(device, cpu_kernel, work,
                            (irb_ising_share){share.first + offset, count}, "a spot check", error);
}

static irb_status test_on(irb_opencl_ising *device, const char *cpu_kernel,
                          const irb_ising_plan *plan, irb_error *error) {
    irb_ising_batch *batch;
    IRB_TRY(irb_ising_batch_for(plan, irb_ising_plan_items(plan), &batch, error));
    batch->count = batch->capacity;
    irb_ising_work work = {
        .plan = plan, .batch = batch, .threads = 1, .observer = &(irb_observer){0}};
    irb_ising_draw_batch(&work);
    irb_status status = irb_opencl_ising_sweep(&device, 1, &work, &(irb_ising_turn){0}, error);
    if (status == IRB_OK)
        status = compare_with_cpu(device, cpu_kernel, &work, (irb_ising_share){0, work.lattices},
                                  "its self-test", error);
    irb_ising_batch_free(batch);
    return status;
}

/* Drivers miscompile. The test sweeps for as long as the job does, unless that would take long. */
irb_status irb_ising_self_test(irb_opencl_ising *device, const char *cpu_kernel,
                               const irb_ising_plan *job, irb_error *error) {
    enum { MOST_PROPOSALS = 2000000, MOST_SWEEPS = 2000, SNAPSHOTS = 5 };
    double sweeps = (double)IRB_MIN(job->settings.sweeps, MOST_SWEEPS);
    irb_ising_options options = irb_ising_defaults();
    options.repeats = 2;
    options.snapshots = SNAPSHOTS;
    options.interval = 1 + (int)(IRB_MIN(sweeps * job->sites, MOST_PROPOSALS) / SNAPSHOTS);
    options.marginals = true;
    irb_ising_plan plan;
    irb_status status = irb_ising_plan_init(&plan, job->gallery, NULL, 1, &options, error);
    if (status == IRB_OK) status = test_on(device, cpu_kernel, &plan, error);
    irb_ising_plan_release(&plan);
    return status;
}
