/* The pieces of a match's report, some of which a comparison of systems shares. Each adds nothing
 * if the run has nothing of its kind. */
#ifndef IRB_REPORT_MATCH_H
#define IRB_REPORT_MATCH_H

#include "report/plot/density.h"
#include "report/subjects.h"

/* rates.c: error rates of one or several systems, which are a match's comparators or what
 * `evaluate` compares. Each is an irb_evaluation, named by its `comparator`. */

/* The EER, the FNMR at the lowest FMR, and the failures to enrol. */
void irb_doc_rate_headlines(irb_document *doc, const irb_evaluation *e);

/* The section of error rates, and the tables for LaTeX and CSV. */
void irb_doc_rates(irb_document *doc, const irb_evaluation *systems, int count);

/* A table of means, deviations and d', to which the caller may add a row. */
void irb_doc_moments(irb_document *doc, const irb_evaluation *systems, int count, bool labelled);
void irb_doc_moments_row(irb_document *doc, const char *name, const irb_distribution *genuine,
                         const irb_distribution *impostor, double d_prime);

/* The keys `pairs` to `at_threshold` of docs/json.md. */
json_t *irb_rates_json(const irb_evaluation *e, bool labelled);
json_t *irb_differences_json(const irb_evaluation *e, const char *from);
json_t *irb_scores_json(bool defined, const irb_distribution *scores);

/* match_advice.c */

/* "is near chance" or the like if the scores hardly tell genuine pairs from impostors; or NULL. */
const char *irb_poor_separation(const irb_evaluation *e);

/* On failures to enrol, and on targets that were asked for and are out of reach. */
void irb_advise_on_rates(GStrvBuilder *advice, const irb_evaluation *e);

/* findings.c */

void irb_doc_audit(irb_document *doc, const irb_match_result *result);
void irb_doc_identification(irb_document *doc, const irb_match_result *result);
json_t *irb_audit_json(const irb_match_result *result);

/* Its "searches" is left empty, since as a tree they would take some 2 KB a candidate. */
json_t *irb_identification_json(const irb_match_result *result);
json_t *irb_search_json(const irb_match_result *result, const irb_search *search);

/* groups.c and clusters.c. The JSON's keys are set in `root`. */

void irb_doc_groups(irb_document *doc, const irb_match_result *result);
void irb_doc_clusters(irb_document *doc, const irb_match_result *result);
void irb_advise_on_groups(GStrvBuilder *advice, const irb_match_result *result);
void irb_advise_on_clusters(GStrvBuilder *advice, const irb_match_result *result);
void irb_groups_json(json_t *root, const irb_match_result *result);
void irb_clusters_json(json_t *root, const irb_match_result *result);

/* match.c */

/* The JSON, less its searches. Differences are from the system `from`, or with NULL from the first
 * comparator. */
json_t *irb_match_tree(const irb_match_result *result, const char *from);

static inline uint64_t irb_result_pairs(const irb_match_result *result) {
    return result->evaluations[0].genuine.count + result->evaluations[0].impostor.count;
}

static inline uint64_t irb_result_failed(const irb_match_result *result) {
    return result->evaluations[0].genuine.failed + result->evaluations[0].impostor.failed;
}

/* plot/match.c and plot/errors.c */

void irb_score_plots(irb_document *doc, const irb_match_result *result);

/* `model` may be NULL. */
void irb_shift_plots(irb_document *doc, const irb_match_result *result, const irb_model *model);

/* Adds "det" and "roc". */
void irb_error_plots(irb_document *doc, const irb_evaluation *systems, int count);

/* The first of those alone, under any name; NULL if it is left out. */
irb_plot *irb_det_plot(irb_document *doc, const char *name, const irb_evaluation *systems,
                       int count);

#endif
