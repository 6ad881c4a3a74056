/* A driver's threads do not survive fork(), and a child that called on them would wait for ever. */
#include <stdatomic.h>
#include <unistd.h>

#include "backends/opencl/runtime.h"

irb_status irb_cl_check_process(irb_error *error) {
    static _Atomic pid_t first_caller; /* process-wide, like the drivers that it stands for */
    pid_t self = getpid(), first = 0;
    if (atomic_compare_exchange_strong(&first_caller, &first, self) || first == self) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_DEVICE,
                    "this process was forked from one that had used OpenCL, and drivers do not "
                    "survive that; use --device cpu, or start workers with \"spawn\"");
}
