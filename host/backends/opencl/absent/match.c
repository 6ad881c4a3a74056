/* Stands in for the OpenCL back end in a build without it, where no device is ever found. */
#include "base/error.h"
#include "match/backend.h"

irb_status irb_device_list(irb_device devices[IRB_MAX_DEVICES], int *count, irb_error *error) {
    (void)devices, (void)error;
    *count = 0;
    return IRB_OK;
}

irb_status irb_opencl_open(const irb_plan *plan, int index, irb_worker *workers[IRB_DEVICE_WORKERS],
                           irb_error *error) {
    (void)plan, (void)index, (void)workers;
    return IRB_FAIL(error, IRB_ERROR_DEVICE, "this build has no OpenCL");
}
