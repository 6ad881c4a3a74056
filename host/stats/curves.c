#include "irisbatch/bindings.h"

#include <math.h>

static double rate(uint64_t errors, uint64_t pairs) {
    return pairs ? (double)errors / (double)pairs : NAN;
}

void irb_match_curves(const irb_match_result *result, int comparator, uint64_t *genuine,
                      uint64_t *impostor, double *fmr, double *fnmr) {
    const irb_evaluation *e = &result->evaluations[comparator];
    uint64_t false_matches = 0, false_non_matches = e->genuine.count;
    for (int step = 0; step <= IRB_SCORE_STEPS; step++) {
        genuine[step] = e->genuine.bins[step];
        impostor[step] = e->impostor.bins[step];
        false_matches += impostor[step];
        false_non_matches -= genuine[step];
        fmr[step] = result->labelled ? rate(false_matches, e->impostor.count) : NAN;
        fnmr[step] = rate(false_non_matches, e->genuine.count);
    }
}

bool irb_watch_progress(void *watch, uint64_t done, uint64_t total) {
    irb_watch *shared = watch;
    __atomic_store_n(&shared->done, done, __ATOMIC_RELAXED);
    __atomic_store_n(&shared->total, total, __ATOMIC_RELAXED);
    return !__atomic_load_n(&shared->stop, __ATOMIC_RELAXED);
}
