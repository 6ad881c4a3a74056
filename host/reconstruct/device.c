#include "reconstruct/device.h"

#include <string.h>

#include "base/error.h"
#include "device/device.h"
#include "reconstruct/guard.h"

/* Only to judge whether a GPU would repay starting it. */
static const double core_sites_per_second = 1e10;

/* Fails if it was the last of the devices that were asked for by name. */
static irb_status retire(irb_ising_devices *devices, int lost, const irb_observer *observer,
                         const irb_error *cause, irb_error *error) {
    if (devices->by_name && devices->opencl_count == 1)
        return IRB_FAIL(error, IRB_ERROR_DEVICE, "%s", cause->message);
    irb_opencl_ising_close(devices->opencl[lost]);
    devices->opencl[lost] = devices->opencl[--devices->opencl_count];
    if (!devices->opencl_count) irb_run_info_add(&devices->info, "cpu", devices->cpu_kernel);
    irb_note(observer, "%s; going on %s", cause->message,
             devices->opencl_count ? "without it" : "with the CPU");
    return IRB_OK;
}

static irb_status check_turn(const irb_ising_devices *devices, const irb_ising_work *work,
                             const irb_ising_turn *turn, irb_error *error) {
    for (int i = 0; i < devices->opencl_count; i++)
        IRB_TRY(irb_ising_spot_check(devices->opencl[i], devices->cpu_kernel, work, turn->shares[i],
                                     error));
    return IRB_OK;
}

/* A batch in which a device is lost starts over without it. */
static irb_status sweep(irb_ising_devices *devices, irb_ising_work *work, irb_error *error) {
    while (devices->opencl_count > 0) {
        irb_ising_turn turn;
        irb_error cause;
        irb_status status =
            irb_opencl_ising_sweep(devices->opencl, devices->opencl_count, work, &turn, &cause);
        if (status == IRB_OK) return check_turn(devices, work, &turn, error);
        if (turn.lost < 0) return IRB_FAIL(error, status, "%s", cause.message);
        IRB_TRY(retire(devices, turn.lost, work->observer, &cause, error));
        work->finished = 0;
    }
    return irb_cpu_ising_sweep(devices->cpu_kernel, work, error);
}

irb_status irb_ising_devices_run(irb_ising_devices *devices, irb_ising_work *work,
                                 irb_error *error) {
    irb_ising_draw_batch(work);
    switch (work->plan->settings.method) {
    case IRB_ISING_EXACT: return irb_ising_exact(work, error);
    case IRB_ISING_RANDOM_SITE: return irb_ising_random_site(work, error);
    default: return sweep(devices, work, error);
    }
}

static irb_status add_opencl(irb_ising_devices *devices, const irb_ising_plan *plan, int index,
                             irb_error *error) {
    irb_opencl_ising *device;
    IRB_TRY(irb_opencl_ising_open(plan->settings.shape, index, &device, error));
    irb_status status = irb_ising_self_test(device, devices->cpu_kernel, plan, error);
    if (status != IRB_OK) {
        irb_opencl_ising_close(device);
        return status;
    }
    irb_run_info_add(&devices->info, irb_opencl_ising_label(device),
                     irb_opencl_ising_kernel(device));
    devices->opencl[devices->opencl_count++] = device;
    return IRB_OK;
}

irb_status irb_ising_devices_open(irb_ising_devices *devices, const irb_ising_plan *plan,
                                  double items, const irb_run_options *run, irb_error *error) {
    const irb_ising_settings *settings = &plan->settings;
    const char *method = irb_ising_method_name(settings->method);
    bool sweeps = settings->method == IRB_ISING_CHECKERBOARD;
    *devices = (irb_ising_devices){.info.threads = irb_thread_count(run)};
    if (!sweeps && run->device && strncmp(run->device, "opencl", strlen("opencl")) == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--method %s runs on the CPU alone, so it cannot go with --device %s",
                        method, run->device);

    irb_device_choice choice;
    double sites = items * irb_shape_bits(settings->shape) * (double)settings->sweeps;
    IRB_TRY(irb_device_choose(run, sites / core_sites_per_second, &choice, error));
    IRB_TRY(irb_cpu_ising_kernel(run->kernel, &devices->cpu_kernel, error));
    devices->by_name = choice.by_name;

    for (int i = 0; i < choice.count; i++) {
        irb_error cause;
        irb_status status = add_opencl(devices, plan, choice.index[i], &cause);
        if (status == IRB_OK) continue;
        if (choice.by_name) return IRB_FAIL(error, status, "%s", cause.message);
        irb_note(&run->observer, "leaving out a GPU: %s", cause.message);
    }
    if (!devices->opencl_count)
        irb_run_info_add(&devices->info, "cpu", sweeps ? devices->cpu_kernel : "portable");
    return IRB_OK;
}

void irb_ising_devices_close(irb_ising_devices *devices) {
    while (devices->opencl_count > 0)
        irb_opencl_ising_close(devices->opencl[--devices->opencl_count]);
}
