/* A device as the core sees it: workers that share a program and the resident templates. */
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "backends/opencl/match/scorer.h"

typedef struct device_worker {
    irb_worker base;
    irb_cl_scorer scorer;
    struct open_device *device;
} device_worker;

typedef struct open_device {
    irb_cl_matcher matcher;
    irb_cl_panels panels;
    device_worker workers[IRB_DEVICE_WORKERS];
    atomic_int open_workers;
} open_device;

static irb_status score(irb_worker *base, const irb_tile *tile, const irb_sink *sink,
                        irb_error *error) {
    device_worker *worker = (device_worker *)base;
    double start = omp_get_wtime();
    irb_status status = irb_cl_score(&worker->scorer, &worker->device->panels, tile, sink, error);
    if (status != IRB_OK) {
        irb_error_prefix(error, "%s", base->device);
        return status;
    }
    uint64_t pairs = (uint64_t)(tile->a_end - tile->a_begin) * (tile->b_end - tile->b_begin);
    base->appetite = irb_cl_pace(pairs, omp_get_wtime() - start);
    return IRB_OK;
}

static void close_device(open_device *device) {
    for (int i = 0; i < IRB_DEVICE_WORKERS; i++) irb_cl_scorer_close(&device->workers[i].scorer);
    irb_cl_panels_close(&device->panels);
    irb_cl_matcher_close(&device->matcher);
    free(device);
}

static void close_worker(irb_worker *base) {
    open_device *device = ((device_worker *)base)->device;
    if (atomic_fetch_sub(&device->open_workers, 1) == 1) close_device(device);
}

static irb_status start(open_device *device, const irb_plan *plan, int index, irb_error *error) {
    IRB_TRY(irb_cl_matcher_open(plan, index, &device->matcher, error));
    IRB_TRY(irb_cl_panels_open(&device->matcher, plan, &device->panels, error));
    for (int i = 0; i < IRB_DEVICE_WORKERS; i++)
        IRB_TRY(irb_cl_scorer_open(&device->matcher, &device->workers[i].scorer, error));
    irb_cl_scorer *scorer = &device->workers[0].scorer;
    IRB_TRY(irb_cl_tune(&device->matcher, scorer, &device->panels, error));
    return irb_cl_self_test(scorer, plan, error);
}

irb_status irb_opencl_open(const irb_plan *plan, int index, irb_worker *workers[IRB_DEVICE_WORKERS],
                           irb_error *error) {
    open_device *device = calloc(1, sizeof *device);
    if (!device) return IRB_OUT_OF_MEMORY(error);
    irb_status status = start(device, plan, index, error);
    if (status != IRB_OK) {
        irb_error_prefix(error, "%s", device->matcher.cl.label);
        close_device(device);
        return status;
    }
    device->open_workers = IRB_DEVICE_WORKERS;
    for (int i = 0; i < IRB_DEVICE_WORKERS; i++) {
        device_worker *worker = &device->workers[i];
        worker->base = (irb_worker){.score = score, .close = close_worker, .kernel = "runs"};
        snprintf(worker->base.device, sizeof worker->base.device, "%s", device->matcher.cl.label);
        worker->device = device;
        workers[i] = &worker->base;
    }
    return IRB_OK;
}
