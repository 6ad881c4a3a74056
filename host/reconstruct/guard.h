/* Devices are not trusted: the CPU repeats a little of what they sweep, and compares every vote. */
#ifndef IRB_CORE_ISING_GUARD_H
#define IRB_CORE_ISING_GUARD_H

#include "reconstruct/work.h"

/* Before a device is used: sweeps a few lattices of the job's shape on it. */
irb_status irb_ising_self_test(irb_opencl_ising *device, const char *cpu_kernel,
                               const irb_ising_plan *job, irb_error *error);

/* After it has swept `share` of the work's lattices: checks a sample of them. */
irb_status irb_ising_spot_check(const irb_opencl_ising *device, const char *cpu_kernel,
                                const irb_ising_work *work, irb_ising_share share,
                                irb_error *error);

#endif
