/* What all JSON results have in common. */
#ifndef IRB_REPORT_JSON_H
#define IRB_REPORT_JSON_H

#include <jansson.h>

#include "irisbatch/base.h"

/* A number, or null for NaN, which is how the library marks an undefined figure. */
json_t *irb_json_figure(double value);

static inline json_t *irb_count_if(bool defined, uint64_t count) {
    return defined ? json_integer((json_int_t)count) : json_null();
}

/* Jansson's integers are signed, so a seed past their range is given as text. */
json_t *irb_json_seed(uint64_t seed);

/* Consumes `advice`. */
json_t *irb_json_advice(char **advice);

/* The "run" object: all that may differ between two runs of the same job. */
json_t *irb_json_run(const irb_run_info *run);

/* Both consume `root` and return its text, indented or on one line, for the caller to free(); NULL
 * if either ran out of memory. */
char *irb_json_finish(json_t *root);
char *irb_json_line(json_t *root);

#endif
