/* Error rates in every form, for one or several systems: a match's comparators, or what `evaluate`
 * compares. Each system is an irb_evaluation, named by its `comparator`. */
#ifndef IRB_REPORT_RATES_H
#define IRB_REPORT_RATES_H

#include "report/document/document.h"
#include "report/json.h"

/* The EER, the FNMR at the lowest FMR, and the failures to enrol. */
void irb_doc_rate_headlines(irb_document *doc, const irb_evaluation *e);

/* The section of error rates, and the tables for LaTeX and CSV. */
void irb_doc_rates(irb_document *doc, const irb_evaluation *systems, int count);

/* A table of means, deviations and d', to which the caller may add a row of `unshifted`. */
void irb_doc_moments(irb_document *doc, const irb_evaluation *systems, int count, bool labelled);
void irb_doc_moments_row(irb_document *doc, const char *name, const irb_distribution *genuine,
                         const irb_distribution *impostor, double d_prime);

/* The keys `pairs` to `at_threshold` of docs/json.md. */
json_t *irb_rates_json(const irb_evaluation *e, bool labelled);
json_t *irb_differences_json(const irb_evaluation *e, const char *from);
json_t *irb_moments_json(bool defined, const irb_distribution *scores);

#endif
