/* Reconstruction as work for the pool. Each worker draws the seeds of its own piece and then sweeps
 * it, so one worker's time on the host overlaps another's on a device. */
#ifndef IRB_RECONSTRUCT_DEVICE_H
#define IRB_RECONSTRUCT_DEVICE_H

#include "device/pool.h"
#include "reconstruct/work.h"

typedef struct irb_ising_devices {
    irb_pool pool;
    irb_run_info info; /* its threads are those for all work but the sweeps */
} irb_ising_devices;

/* For plans of this one's shape and method, and about `items` reconstructions in all. Safe to close
 * after a failure. */
irb_status irb_ising_devices_open(irb_ising_devices *devices, const irb_ising_plan *plan,
                                  double items, const irb_run_options *run, irb_error *error);
void irb_ising_devices_close(irb_ising_devices *devices);

/* Draws and reconstructs the work's batch. */
irb_status irb_ising_devices_run(irb_ising_devices *devices, irb_ising_work *work,
                                 irb_error *error);

#endif
