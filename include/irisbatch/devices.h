/* What this machine can run on, and whether it can be trusted. */
#ifndef IRISBATCH_DEVICES_H
#define IRISBATCH_DEVICES_H

#include "base.h"

/* Builds the matching kernels for device `index` of irb_device_list and runs their self-test, at a
 * typical shape. Every job repeats it at its own. */
IRB_API irb_status irb_device_check(int index, irb_error *error);

/* Describes the CPU and every OpenCL device, each of which is checked, as JSON or for people. The
 * caller frees *text with free(). */
IRB_API irb_status irb_devices_describe(bool as_json, char **text, irb_error *error);

#endif
