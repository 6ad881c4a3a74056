/* The plots of --by and --reject-by. */
#include "report/groups.h"

#include <math.h>

#include "report/plot/results.h"
#include "stats/metrics.h"

static void plot_between(GPtrArray *plots, const irb_match_result *result, int index) {
    const irb_evaluation *whole = &result->evaluations[0];
    const irb_breakdown *b = &result->breakdowns[index];
    if (!irb_main_point(whole, whole)) return;
    g_autofree char *title = g_strdup_printf("False match rates at the threshold %s",
                                             DECIMAL(irb_main_point(whole, whole)->threshold, 5));
    irb_plot *plot =
        irb_plot_add(plots, irb_breakdown_plot_name(index, "fmr").text, title,
                     "Among the impostor pairs with these two values. A white cell has no pairs.");
    plot->x.column = "value";
    plot->y.column = "other";
    plot->detail = (irb_axis){"False match rate (%)", "fmr", .percent = true};
    irb_axis_set_names(&plot->x, b->column, b->values, b->count);
    irb_axis_set_names(&plot->y, b->column, b->values, b->count);
    irb_series *cells = irb_series_add(plot, whole->comparator, IRB_HEAT_MAP, 0);
    irb_axis_include(&plot->detail, 0);
    for (int x = 0; x < b->count; x++)
        for (int y = 0; y < b->count; y++) {
            double fmr = irb_main_point(whole, irb_rates_between(b, x, y))->fmr;
            irb_point_add(cells, x, y, fmr);
            irb_axis_include(&plot->detail, fmr);
        }
    irb_axis_round(&plot->detail);
}

static void plot_curves(GPtrArray *plots, const irb_breakdown *b, int index) {
    g_autofree irb_evaluation *groups = g_new(irb_evaluation, b->count);
    for (int x = 0; x < b->count; x++) {
        groups[x] = *irb_rates_between(b, x, x);
        groups[x].comparator = b->values[x];
    }
    guint det = plots->len;
    irb_error_plots(plots, groups, b->count);
    if (plots->len == det) return;
    g_ptr_array_set_size(plots, (int)det + 1); /* the ROC would add nothing */
    irb_plot *plot = plots->pdata[det];
    g_strlcpy(plot->name, irb_breakdown_plot_name(index, "det").text, sizeof plot->name);
}

void irb_breakdown_plots(GPtrArray *plots, const irb_match_result *result, int index) {
    plot_curves(plots, &result->breakdowns[index], index);
    plot_between(plots, result, index);
}

void irb_rejection_plot(GPtrArray *plots, const irb_match_result *result) {
    const irb_rejection *r = &result->rejection;
    if (isnan(r->steps[0].fnmr)) return;
    irb_plot *plot = irb_plot_add(plots, "rejection", "Error against rejection",
                                  "The faster the curve falls, the better the column tells which "
                                  "templates will fail to match.");
    plot->x = (irb_axis){"Templates dropped (%)", "dropped", .percent = true};
    plot->y = (irb_axis){"False non-match rate (%)", "fnmr", .percent = true};
    plot->detail.column = "least";
    irb_series *curve = irb_series_add(plot, r->column, IRB_JOINED_DOTS, 0);
    g_snprintf(curve->remark, sizeof curve->remark, "at the threshold %s",
               DECIMAL(r->threshold, 5));
    for (const irb_rejection_step *s = r->steps; s < r->steps + IRB_REJECTION_STEPS; s++)
        if (!isnan(s->fnmr) && (s == r->steps || s->dropped > s[-1].dropped))
            irb_point_add(curve, (double)s->dropped / (result->templates + result->probes), s->fnmr,
                          s->least);
    irb_axis_include(&plot->y, 0);
    irb_plot_fit(plot);
}
