/* Plots in a folder. */
#include "files/output.h"
#include "irisbatch/html.h"
#include "report/plot/results.h"

static const struct {
    const char *extension;
    void (*write)(GString *out, const irb_plot *plot);
} formats[] = {{".svg", irb_plot_svg}, {".csv", irb_plot_csv}};

static char *path_of(const char *folder, const char *name, size_t format) {
    g_autofree char *file = g_strconcat(name, formats[format].extension, NULL);
    return g_build_filename(folder, file, NULL);
}

static irb_status make_folder(const char *folder, irb_error *error) {
    if (!*folder) return IRB_FAIL(error, IRB_ERROR_USAGE, "the plots' folder name is empty");
    return g_mkdir_with_parents(folder, 0777) == 0 ? IRB_OK : IRB_WRITE_FAILED(error, folder);
}

/* Consumes `list`. */
static irb_status save(GPtrArray *list, const char *folder, irb_error *error) {
    g_autoptr(GPtrArray) plots = list;
    IRB_TRY(make_folder(folder, error));
    for (guint i = 0; i < plots->len; i++) {
        const irb_plot *plot = plots->pdata[i];
        for (size_t format = 0; format < G_N_ELEMENTS(formats); format++) {
            g_autofree char *path = path_of(folder, plot->name, format);
            g_autoptr(GString) text = g_string_new(NULL);
            formats[format].write(text, plot);
            IRB_TRY(irb_output_save(path, IRB_ORDINARY, text->str, text->len, error));
        }
    }
    return IRB_OK;
}

irb_status irb_match_save_plots(const irb_match_result *result, const irb_model *model,
                                const char *folder, irb_error *error) {
    return save(irb_match_plots(result, model), folder, error);
}

irb_status irb_coupling_study_save_plots(const irb_coupling_study *study, const char *folder,
                                         irb_error *error) {
    return save(irb_coupling_plots(study), folder, error);
}

irb_status irb_seeds_study_save_plots(const irb_seeds_study *study, const char *folder,
                                      irb_error *error) {
    return save(irb_seeds_plots(study), folder, error);
}

static void add_paths(GPtrArray *paths, const char *folder, const char *name) {
    for (size_t format = 0; format < G_N_ELEMENTS(formats); format++)
        g_ptr_array_add(paths, path_of(folder, name, format));
}

static void add_every_plot(GPtrArray *paths, const char *folder) {
    static const char *const names[] = {
        "det",           "roc", "unshifted", "binomial",  "binomial-log", "best-shifts",
        "shift-profile", "cmc", "coupling",  "distances", "match-rate",   "match-rate-zoom",
        "seed-bits"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) add_paths(paths, folder, names[i]);
    for (int c = 0; irb_comparator_name(c); c++) {
        add_paths(paths, folder, irb_scores_plot_name(irb_comparator_name(c), IRB_LINEAR).text);
        add_paths(paths, folder, irb_scores_plot_name(irb_comparator_name(c), IRB_LOG).text);
    }
}

irb_status irb_plots_prepare(const char *folder, const char *const *outputs, size_t output_count,
                             const char *const *inputs, size_t input_count,
                             const irb_load_options *options, irb_error *error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < output_count; i++) g_ptr_array_add(paths, g_strdup(outputs[i]));
    if (folder) {
        IRB_TRY(make_folder(folder, error));
        add_every_plot(paths, folder);
    }
    return irb_outputs_check((const char *const *)paths->pdata, paths->len, inputs, input_count,
                             options, error);
}
