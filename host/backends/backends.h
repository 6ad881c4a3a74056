/* The entries of the back-end table. */
#ifndef IRB_BACKENDS_H
#define IRB_BACKENDS_H

#include "device/backend.h"

irb_matcher_opener irb_cpu_open_matcher, irb_opencl_open_matcher;
irb_sweeper_opener irb_cpu_open_sweeper, irb_opencl_open_sweeper;

irb_status irb_opencl_list_devices(irb_device devices[IRB_MAX_DEVICES], int *count,
                                   irb_error *error);

#endif
