/* The table of back ends. It is alone in its file, so that a test or benchmark can link its own. */
#include "backends/backends.h"

static const irb_backend cpu = {.open_matcher = irb_cpu_open_matcher,
                                .open_sweeper = irb_cpu_open_sweeper};

const irb_backend *irb_backend_of(int device) {
    if (device == IRB_CPU) return &cpu;
#ifdef IRB_HAS_OPENCL
    static const irb_backend opencl = {irb_opencl_list_devices, irb_opencl_open_matcher,
                                       irb_opencl_open_sweeper};
    return &opencl;
#else
    return NULL;
#endif
}
