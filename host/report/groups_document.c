/* The sections and the advice of --by and --reject-by. */
#include <math.h>

#include "report/advice.h"
#include "report/groups.h"
#include "stats/metrics.h"

#define INTERVAL(value) irb_interval_figure(value).text

static void put_values(irb_document *doc, const irb_breakdown *b, bool intervals) {
    g_autofree char *caption = g_strdup_printf("The pairs within each value of %s", b->column);
    irb_doc_table(doc, caption, intervals ? "lrrrrrrr" : "lrrrrr-r");
    IRB_DOC_ROW(doc, b->column, "Templates", "Genuine", "Impostor", "Failed", "Own EER",
                "95% interval", "d'");
    for (int x = 0; x < b->count; x++) {
        const irb_evaluation *e = irb_rates_between(b, x, x);
        IRB_DOC_ROW(doc, b->values[x], COUNT(b->templates[x]), COUNT(e->genuine.count),
                    COUNT(e->impostor.count), COUNT(e->genuine.failed + e->impostor.failed),
                    PERCENT(e->eer), INTERVAL(e->eer_interval), DECIMAL(e->d_prime, 2));
    }
}

/* The given thresholds, and then those of the target FMRs. */
static const irb_operating_point *point_of(const irb_evaluation *e, size_t index) {
    return index < e->threshold_count ? &e->at_threshold[index]
                                      : &e->at_fmr[index - e->threshold_count];
}

static char *point_caption(const char *subject, const irb_breakdown *b,
                           const irb_operating_point *point) {
    g_autofree char *source =
        isnan(point->target)
            ? g_strdup("as given")
            : g_strdup_printf("where the whole run's FMR is %s%%", SHORT(100 * point->target));
    return g_strdup_printf("%s %s at the threshold %s, %s", subject, b->column,
                           DECIMAL(point->threshold, 5), source);
}

static void put_point(irb_document *doc, const irb_breakdown *b, size_t index, bool intervals) {
    g_autofree char *caption = point_caption("Errors by", b, point_of(b->rates, index));
    irb_doc_table(doc, caption, intervals ? "lrrrrrr" : "lrr--rr");
    IRB_DOC_ROW(doc, b->column, "FMR", "FNMR", "FMR interval", "FNMR interval", "False matches",
                "False non-matches");
    for (int x = 0; x < b->count; x++) {
        const irb_operating_point *p = point_of(irb_rates_between(b, x, x), index);
        IRB_DOC_ROW(doc, b->values[x], PERCENT(p->fmr), PERCENT(p->fnmr), INTERVAL(p->fmr_interval),
                    INTERVAL(p->fnmr_interval), COUNT(p->false_matches),
                    COUNT(p->false_non_matches));
    }
}

static void put_between(irb_document *doc, const irb_breakdown *b, size_t index) {
    enum { SUMMARY_ROWS = 10 };
    g_autofree char *caption =
        point_caption("Errors between two values of", b, point_of(b->rates, index));
    irb_block *table = irb_doc_table(doc, caption, "llrrrr");
    table->summary_rows = SUMMARY_ROWS;
    table->rest_in = "the report and the JSON";
    IRB_DOC_ROW(doc, "One", "Other", "FMR", "FNMR", "Impostor", "Genuine");
    for (int x = 0; x < b->count; x++)
        for (int y = x + 1; y < b->count; y++) {
            const irb_evaluation *e = irb_rates_between(b, x, y);
            if (!e->impostor.count && !e->genuine.count) continue;
            IRB_DOC_ROW(doc, b->values[x], b->values[y], PERCENT(point_of(e, index)->fmr),
                        PERCENT(point_of(e, index)->fnmr), COUNT(e->impostor.count),
                        COUNT(e->genuine.count));
        }
}

static void put_breakdown(irb_document *doc, const irb_match_result *result, int index) {
    const irb_breakdown *b = &result->breakdowns[index];
    const irb_evaluation *whole = &result->evaluations[0];
    bool intervals = result->settings.resamples;
    g_autofree char *heading = g_strdup_printf("By %s, under %s", b->column, whole->comparator);
    irb_doc_section(doc, heading);
    if (b->ranges) irb_doc_text(doc, "Each range includes its lower end, and not its upper one.");
    doc->formats = IRB_EVERYWHERE | IRB_FORMAT_LATEX;
    put_values(doc, b, intervals);
    irb_breakdown_plots(doc->plots, result, index);
    irb_doc_plots(doc, irb_breakdown_plot_name(index, "").text, NULL);

    /* The summary and the paper's table keep to what was asked for, or else to the main point. */
    for (size_t i = 0; i < whole->threshold_count + whole->target_count; i++) {
        if (isnan(point_of(whole, i)->threshold)) continue;
        bool is_main = point_of(whole, i) == irb_main_point(whole, whole);
        bool asked = i < whole->threshold_count || whole->targets_given;
        doc->formats = is_main || asked ? IRB_EVERYWHERE | IRB_FORMAT_LATEX : IRB_FORMAT_HTML;
        put_point(doc, b, i, intervals);
        doc->formats = IRB_EVERYWHERE;
        if (is_main) put_between(doc, b, i);
    }
}

static void put_rejection(irb_document *doc, const irb_match_result *result) {
    const irb_rejection *r = &result->rejection;
    g_autofree char *heading = g_strdup_printf("Rejecting by %s", r->column);
    irb_doc_section(doc, heading);
    irb_rejection_plot(doc->plots, result);
    irb_doc_plots(doc, "rejection", NULL);
    g_autofree char *caption =
        g_strdup_printf("FNMR at the threshold %s, as the templates lowest in %s are dropped",
                        DECIMAL(r->threshold, 5), r->column);
    doc->formats = IRB_EVERYWHERE | IRB_FORMAT_LATEX;
    irb_doc_table(doc, caption, "rrrrrr");
    IRB_DOC_ROW(doc, "Dropped", "Templates", "Least kept", "FNMR", "Genuine", "False non-matches");
    for (const irb_rejection_step *s = r->steps; s < r->steps + IRB_REJECTION_STEPS; s++)
        if (!isnan(r->threshold) && (s == r->steps || s->dropped > s[-1].dropped))
            IRB_DOC_ROW(doc, PERCENT((double)s->dropped / (result->templates + result->probes)),
                        COUNT(s->dropped), SHORT(s->least), PERCENT(s->fnmr), COUNT(s->genuine),
                        COUNT(s->false_non_matches));
}

void irb_doc_groups(irb_document *doc, const irb_match_result *result) {
    for (int i = 0; i < result->breakdown_count; i++) put_breakdown(doc, result, i);
    if (result->rejection.column) put_rejection(doc, result);
}

void irb_advise_on_groups(GStrvBuilder *advice, const irb_match_result *result) {
    for (const irb_breakdown *b = result->breakdowns;
         b < result->breakdowns + result->breakdown_count; b++)
        if (b->missing)
            IRB_ADVISE(advice, "The groups by %s leave out %s template%s with no value there.",
                       b->column, COUNT(b->missing), irb_plural(b->missing));
    const irb_rejection *r = &result->rejection;
    if (r->missing)
        IRB_ADVISE(advice, "Rejecting by %s never drops the %s template%s with no value there.",
                   r->column, COUNT(r->missing), irb_plural(r->missing));
}
