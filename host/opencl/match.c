#include "core/backend.h"
#include "core/error.h"

irb_status irb_opencl_open(const irb_plan *plan, int index, irb_worker *workers[IRB_DEVICE_WORKERS],
                           irb_error *error) {
    (void)plan, (void)index, (void)workers;
    return IRB_FAIL(error, IRB_ERROR_DEVICE, "matching on OpenCL is not built yet");
}
