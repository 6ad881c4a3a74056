/* The hardware that a job runs on: the CPU, or OpenCL devices that have proved themselves. */
#ifndef IRB_CORE_ISING_DEVICE_H
#define IRB_CORE_ISING_DEVICE_H

#include "reconstruct/work.h"

typedef struct irb_ising_devices {
    irb_opencl_ising *opencl[IRB_MAX_DEVICES];
    int opencl_count;       /* 0 means the CPU */
    bool by_name;           /* so the CPU may not stand in for them */
    const char *cpu_kernel; /* for checkerboard sweeps */
    irb_run_info info;
} irb_ising_devices;

/* For plans of this one's shape and method, and about `items` reconstructions in all. Safe to close
 * after a failure. */
irb_status irb_ising_devices_open(irb_ising_devices *devices, const irb_ising_plan *plan,
                                  double items, const irb_run_options *run, irb_error *error);
void irb_ising_devices_close(irb_ising_devices *devices);

/* Draws and reconstructs the work's batch. A device that fails is closed, and others do its work.
 */
irb_status irb_ising_devices_run(irb_ising_devices *devices, irb_ising_work *work,
                                 irb_error *error);

#endif
