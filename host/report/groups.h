/* The forms of a match's groups, rejection and clusters. Each adds nothing if the run has none. */
#ifndef IRB_REPORT_GROUPS_H
#define IRB_REPORT_GROUPS_H

#include "irisbatch/match.h"
#include "report/rates.h"

void irb_doc_groups(irb_document *doc, const irb_match_result *result);
void irb_doc_clusters(irb_document *doc, const irb_match_result *result);

void irb_advise_on_groups(GStrvBuilder *advice, const irb_match_result *result);
void irb_advise_on_clusters(GStrvBuilder *advice, const irb_match_result *result);

/* Each sets its keys in a match's object. */
void irb_groups_json(json_t *root, const irb_match_result *result);
void irb_clusters_json(json_t *root, const irb_match_result *result);

/* Adds the plots of one breakdown, and that of the rejection. */
void irb_breakdown_plots(GPtrArray *plots, const irb_match_result *result, int index);
void irb_rejection_plot(GPtrArray *plots, const irb_match_result *result);

/* The start of the names of a breakdown's plots: "by-1". A column's own name might not suit a file.
 */
static inline irb_figure irb_breakdown_plot_name(int index, const char *ending) {
    irb_figure name;
    g_snprintf(name.text, sizeof name.text, "by-%d-%s", index + 1, ending);
    return name;
}

static inline const irb_evaluation *irb_rates_between(const irb_breakdown *b, int x, int y) {
    return &b->rates[x * b->count + y];
}

#endif
