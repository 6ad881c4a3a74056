/* Stands in for the OpenCL sweeps in a build without them, where no device is ever opened. */
#include "base/error.h"
#include "reconstruct/work.h"

irb_status irb_opencl_ising_open(irb_shape shape, int index, irb_opencl_ising **device,
                                 irb_error *error) {
    (void)shape, (void)index;
    *device = NULL;
    return IRB_FAIL(error, IRB_ERROR_DEVICE, "this build has no OpenCL");
}

void irb_opencl_ising_close(irb_opencl_ising *device) {
    (void)device;
}

const char *irb_opencl_ising_label(const irb_opencl_ising *device) {
    (void)device;
    return "";
}

const char *irb_opencl_ising_kernel(const irb_opencl_ising *device) {
    (void)device;
    return "";
}

irb_status irb_opencl_ising_sweep(irb_opencl_ising *const *devices, int count, irb_ising_work *work,
                                  irb_ising_turn *turn, irb_error *error) {
    (void)devices, (void)count, (void)work, (void)turn;
    return IRB_FAIL(error, IRB_ERROR_DEVICE, "this build has no OpenCL");
}
