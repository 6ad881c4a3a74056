#include <math.h>

#include "report/plot/plot.h"
#include "report/scores.h"

static void put_value(GString *out, const irb_axis *axis, double value) {
    g_autofree char *name = axis->names ? irb_csv_field(axis->names[(int)value]) : NULL;
    g_string_append_printf(out, ",%s",
                           name           ? name
                           : isnan(value) ? ""
                                          : irb_short_figure(value, 15).text);
}

void irb_plot_csv(GString *out, const irb_plot *plot) {
    g_string_append_printf(out, "series,%s,%s", plot->x.column, plot->y.column);
    if (plot->detail.column) g_string_append_printf(out, ",%s", plot->detail.column);
    g_string_append_c(out, '\n');
    for (guint s = 0; s < plot->series->len; s++) {
        const irb_series *series = plot->series->pdata[s];
        g_autofree char *name = irb_csv_field(series->name);
        for (guint i = 0; i < series->points->len; i++) {
            const irb_point *point = irb_series_point(series, i);
            g_string_append(out, name);
            put_value(out, &plot->x, point->x);
            put_value(out, &plot->y, point->y);
            if (plot->detail.column) put_value(out, &plot->detail, point->detail);
            g_string_append_c(out, '\n');
        }
    }
}
