#include "device/verifier.h"

#include <math.h>
#include <omp.h>

#include "base/error.h"

static const double share_of_a_core = 1.0 / 16; /* that one device's checks may take */

bool irb_verifier_begin(irb_verifier *verifier) {
    if (omp_get_wtime() < verifier->due) return false;
    verifier->due = INFINITY;
    return true;
}

irb_status irb_verifier_judge(const irb_verifier *verifier, const char *device,
                              const irb_work *work, const irb_worker *cpu, double *due,
                              irb_error *error) {
    double start = omp_get_wtime();
    uint64_t expected;
    irb_status status = work->repeat(work->context, cpu, verifier->item, &expected, error);
    *due = start + (omp_get_wtime() - start) / share_of_a_core;
    if (status != IRB_OK || expected == verifier->digest) return status;
    return IRB_FAIL(error, IRB_UNTRUSTED, "%s failed a spot check against the CPU", device);
}
