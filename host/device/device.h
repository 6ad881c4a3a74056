/* Deciding where a job runs. */
#ifndef IRB_CORE_DEVICE_H
#define IRB_CORE_DEVICE_H

#include "base/parallel.h"

typedef struct irb_device_choice {
    int count; /* of OpenCL devices; 0 means the CPU */
    int index[IRB_MAX_DEVICES];
    bool by_name; /* if so a device that cannot start fails the job; else the CPU stands in */
} irb_device_choice;

/* Checks `run` and resolves its device. `core_seconds` estimates the job on one CPU core, so that
 * "auto" starts a GPU only where that pays. */
irb_status irb_device_choose(const irb_run_options *run, double core_seconds,
                             irb_device_choice *choice, irb_error *error);

/* Names one more device that has taken part. */
void irb_run_info_add(irb_run_info *info, const char *device, const char *kernel);

#endif
