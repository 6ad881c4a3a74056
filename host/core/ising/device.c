#include "core/ising/device.h"

#include <stdio.h>
#include <string.h>

#include "core/device.h"
#include "core/error.h"
#include "core/ising/batch.h"
#include "core/ising/draw.h"
#include "core/util.h"

/* Only to judge whether a GPU would repay starting it. */
static const double core_sites_per_second = 1e10;

irb_status irb_ising_devices_run(const irb_ising_devices *devices, irb_ising_work *work,
                                 irb_error *error) {
    const irb_ising_batch *batch = work->batch;
    work->lattices = batch->count * work->plan->settings.shape.planes;
#pragma omp parallel for num_threads(work->threads)
    for (size_t i = 0; i < batch->count; i++) irb_ising_draw(work->plan, batch, i);

    if (work->plan->settings.method == IRB_ISING_EXACT) return irb_ising_exact(work, error);
    if (work->plan->settings.method == IRB_ISING_RANDOM_SITE)
        return irb_ising_random_site(work, error);
    if (devices->opencl_count == 0) return irb_cpu_ising_sweep(devices->cpu_kernel, work, error);
    return irb_opencl_ising_sweep(devices->opencl, devices->opencl_count, work, error);
}

/* Reconstructs the plan's items on the device and on the CPU, and compares every vote. */
static irb_status compare_with_cpu(const irb_ising_devices *devices, irb_opencl_ising *device,
                                   const irb_ising_plan *plan, irb_error *error) {
    irb_ising_devices sides[2] = {{.cpu_kernel = devices->cpu_kernel},
                                  {.opencl = {device}, .opencl_count = 1}};
    irb_ising_batch *batches[2] = {NULL, NULL};
    size_t items = irb_ising_plan_items(plan);
    irb_status status = IRB_OK;
    for (int i = 0; i < 2 && status == IRB_OK; i++) {
        status = irb_ising_batch_for(plan, items, &batches[i], error);
        if (status != IRB_OK) break;
        batches[i]->count = items;
        irb_ising_work work = {
            .plan = plan, .batch = batches[i], .threads = 1, .observer = &(irb_observer){0}};
        status = irb_ising_devices_run(&sides[i], &work, error);
    }
    if (status == IRB_OK && !irb_ising_batches_equal(plan->settings.shape, batches[0], batches[1]))
        status = IRB_FAIL(error, IRB_ERROR_DEVICE,
                          "%s failed its self-test, so its driver cannot be trusted; "
                          "use --device cpu",
                          irb_opencl_ising_label(device));
    irb_ising_batch_free(batches[0]);
    irb_ising_batch_free(batches[1]);
    return status;
}

/* Drivers miscompile, so a device first sweeps a few lattices of the job's shape, for as long as
 * the job does unless that would take long. */
static irb_status self_test(const irb_ising_devices *devices, irb_opencl_ising *device,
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
    if (status == IRB_OK) status = compare_with_cpu(devices, device, &plan, error);
    irb_ising_plan_release(&plan);
    return status;
}

static irb_status add_opencl(irb_ising_devices *devices, const irb_ising_plan *plan, int index,
                             irb_error *error) {
    irb_opencl_ising *device;
    IRB_TRY(irb_opencl_ising_open(plan->settings.shape, index, &device, error));
    irb_status status = self_test(devices, device, plan, error);
    if (status != IRB_OK) {
        irb_opencl_ising_close(device);
        return status;
    }
    irb_run_info *info = &devices->info;
    size_t used = devices->opencl_count ? strlen(info->device) : 0;
    snprintf(info->device + used, sizeof info->device - used, "%s%s", used ? ", " : "",
             irb_opencl_ising_label(device));
    snprintf(info->kernel, sizeof info->kernel, "%s", irb_opencl_ising_kernel(device));
    devices->opencl[devices->opencl_count++] = device;
    return IRB_OK;
}

irb_status irb_ising_devices_open(irb_ising_devices *devices, const irb_ising_plan *plan,
                                  double items, const irb_run_options *run, irb_error *error) {
    const irb_ising_settings *settings = &plan->settings;
    const char *method = irb_ising_method_name(settings->method);
    bool sweeps = settings->method == IRB_ISING_CHECKERBOARD;
    *devices = (irb_ising_devices){.info = {.device = "cpu", .threads = irb_thread_count(run)}};
    if (!sweeps && run->device && strncmp(run->device, "opencl", strlen("opencl")) == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--method %s runs on the CPU alone, so it cannot go with --device %s",
                        method, run->device);

    irb_device_choice choice;
    double sites = items * irb_shape_bits(settings->shape) * (double)settings->sweeps;
    IRB_TRY(irb_device_choose(run, sites / core_sites_per_second, &choice, error));
    IRB_TRY(irb_cpu_ising_kernel(run->kernel, &devices->cpu_kernel, error));
    snprintf(devices->info.kernel, sizeof devices->info.kernel, "%s",
             sweeps ? devices->cpu_kernel : "portable");

    for (int i = 0; i < choice.count; i++) {
        irb_error cause;
        irb_status status = add_opencl(devices, plan, choice.index[i], &cause);
        if (status == IRB_OK) continue;
        if (choice.by_name) return IRB_FAIL(error, status, "%s", cause.message);
        irb_note(&run->observer, "leaving out a GPU: %s", cause.message);
    }
    return IRB_OK;
}

void irb_ising_devices_close(irb_ising_devices *devices) {
    while (devices->opencl_count > 0)
        irb_opencl_ising_close(devices->opencl[--devices->opencl_count]);
}
