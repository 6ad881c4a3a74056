/* Plots in a folder. */
#include "files/output.h"
#include "report/plot/plot.h"

static const struct {
    const char *extension;
    void (*write)(GString *out, const irb_plot *plot);
} formats[] = {{".svg", irb_plot_svg}, {".csv", irb_plot_csv}};

static char *path_of(const char *folder, const char *name, size_t format) {
    g_autofree char *file = g_strconcat(name, formats[format].extension, NULL);
    return g_build_filename(folder, file, NULL);
}

static irb_status write_plot(irb_output *output, const irb_plot *plot, size_t format,
                             const char *folder, irb_error *error) {
    g_autofree char *path = path_of(folder, plot->name, format);
    g_autoptr(GString) text = g_string_new(NULL);
    formats[format].write(text, plot);
    IRB_TRY(irb_output_open(output, path, IRB_ORDINARY, error));
    return irb_output_write(output, text->str, text->len, error);
}

irb_status irb_plots_save(const GPtrArray *plots, const char *folder, irb_error *error) {
    enum { FORMATS = G_N_ELEMENTS(formats) };
    g_auto(irb_new_folders) folders = {0};
    size_t count = (size_t)plots->len * FORMATS;
    g_autofree irb_output *outputs = g_new0(irb_output, count);
    irb_status status = irb_new_folders_add(&folders, folder, IRB_ORDINARY, error);
    for (size_t i = 0; i < count && status == IRB_OK; i++)
        status = write_plot(&outputs[i], plots->pdata[i / FORMATS], i % FORMATS, folder, error);
    if (status == IRB_OK) status = irb_output_commit_all(outputs, count, error);
    for (size_t i = 0; i < count; i++) irb_output_discard(&outputs[i]);
    return status;
}
