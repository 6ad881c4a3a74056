/* Plots in a folder, each as a picture and as a table. */
#include "files/output.h"
#include "report/plot/plot.h"
#include "report/scores.h"

static void put_value(GString *out, const irb_axis *axis, double value) {
    g_autofree char *name = axis->names ? irb_csv_field(axis->names[(int)value]) : NULL;
    g_string_append_printf(out, ",%s", name ? name : irb_cell_figure(value, 15).text);
}

/* A header, and a row for each point. Rates are fractions. */
static void put_table(GString *out, const irb_plot *plot) {
    g_string_append_printf(out, "series,%s,%s", plot->x.column, plot->y.column);
    if (plot->detail.column) g_string_append_printf(out, ",%s", plot->detail.column);
    g_string_append_c(out, '\n');
    for (guint s = 0; s < plot->series->len; s++) {
        const irb_series *series = plot->series->pdata[s];
        g_autofree char *name = irb_csv_field(series->name);
        for (guint i = 0; i < series->points->len; i++) {
            const irb_plot_point *point = irb_series_point(series, i);
            g_string_append(out, name);
            put_value(out, &plot->x, point->x);
            put_value(out, &plot->y, point->y);
            if (plot->detail.column) put_value(out, &plot->detail, point->detail);
            g_string_append_c(out, '\n');
        }
    }
}

static irb_status write_file(irb_output *output, const irb_plot *plot, bool table,
                             const char *folder, irb_error *error) {
    g_autofree char *file = g_strconcat(plot->name, table ? ".csv" : ".svg", NULL);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    (table ? put_table : irb_plot_svg)(text, plot);
    IRB_TRY(irb_output_open(output, path, IRB_ORDINARY, error));
    return irb_output_write(output, text->str, text->len, error);
}

irb_status irb_plots_save(const GPtrArray *plots, const char *folder, irb_error *error) {
    g_auto(irb_new_folders) folders = {0};
    size_t count = (size_t)plots->len * 2;
    g_autofree irb_output *outputs = g_new0(irb_output, count);
    irb_status status = irb_new_folders_add(&folders, folder, IRB_ORDINARY, error);
    for (size_t i = 0; i < count && status == IRB_OK; i++)
        status = write_file(&outputs[i], plots->pdata[i / 2], i % 2, folder, error);
    if (status == IRB_OK) status = irb_output_commit_all(outputs, count, error);
    for (size_t i = 0; i < count; i++) irb_output_discard(&outputs[i]);
    return status;
}
