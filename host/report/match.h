/* What the forms of a match's result share. */
#ifndef IRB_REPORT_MATCH_H
#define IRB_REPORT_MATCH_H

#include <glib.h>

#include "irisbatch/report.h"
#include "stats/metrics.h"

static inline uint64_t irb_result_pairs(const irb_match_result *result) {
    return result->evaluations[0].genuine.count + result->evaluations[0].impostor.count;
}

static inline uint64_t irb_result_failed(const irb_match_result *result) {
    return result->evaluations[0].genuine.failed + result->evaluations[0].impostor.failed;
}

/* SHA-256 of all the tally's histograms, in hexadecimal, for the caller to g_free(). */
char *irb_result_digest(const irb_match_result *result);

/* What the user should consider doing about this result, a sentence or two each. */
GStrv irb_result_advice(const irb_match_result *result);

#endif
