#include "report/plot/plot.h"

static void series_free(void *item) {
    irb_series *series = item;
    g_array_unref(series->points);
    g_free(series);
}

void irb_plot_free(irb_plot *plot) {
    g_ptr_array_unref(plot->series);
    g_free(plot->x.categories);
    g_free(plot->y.categories);
    g_strfreev(plot->x.names);
    g_strfreev(plot->y.names);
    g_free(plot);
}

irb_plot *irb_plot_new(const char *name, const char *title, const char *caption) {
    irb_plot *plot = g_new0(irb_plot, 1);
    g_strlcpy(plot->name, name, sizeof plot->name);
    g_strlcpy(plot->title, title, sizeof plot->title);
    plot->caption = caption;
    plot->series = g_ptr_array_new_with_free_func(series_free);
    return plot;
}

irb_series *irb_series_add(irb_plot *plot, const char *name, irb_form form, int pen) {
    irb_series *series = g_new(irb_series, 1);
    *series = (irb_series){
        .form = form, .pen = pen, .points = g_array_new(FALSE, FALSE, sizeof(irb_plot_point))};
    g_strlcpy(series->name, name, sizeof series->name);
    const char *end;
    g_utf8_validate(series->name, -1, &end); /* a long name may have been cut inside a character */
    series->name[end - series->name] = '\0';
    g_ptr_array_add(plot->series, series);
    return series;
}

void irb_plot_fit(irb_plot *plot) {
    if (*plot->mark.label) irb_axis_include(&plot->x, plot->mark.x);
    for (guint s = 0; s < plot->series->len; s++) {
        const irb_series *series = plot->series->pdata[s];
        for (guint i = 0; i < series->points->len; i++) {
            const irb_plot_point *point = irb_series_point(series, i);
            irb_axis_include(&plot->x, point->x);
            irb_axis_include(&plot->y, point->y);
        }
    }
    irb_axis_round(&plot->x);
    irb_axis_round(&plot->y);
}
