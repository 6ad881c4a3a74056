/* What this machine can run on, and whether it can be trusted. */
#ifndef IRISBATCH_DEVICES_H
#define IRISBATCH_DEVICES_H

#include "base.h"

/* Describes the CPU and every OpenCL device, with the outcome of its self-test, as JSON or for
 * people. The caller frees *text with free(). */
IRB_API irb_status irb_devices_describe(bool as_json, char **text, irb_error *error);

#endif
