/* Pages that hold the text summary. They have no plots yet. */
#include <string.h>

#include "io/output.h"
#include "irisbatch.h"

static char *page_of(char *text, const char *command) {
    char *html = g_markup_printf_escaped(
        "<!DOCTYPE html>\n<meta charset=\"utf-8\"><title>irisbatch</title><pre>%s\n\n%s</pre>\n",
        command ? command : "", text);
    free(text);
    return html;
}

char *irb_match_html(const irb_match_result *result, const irb_model *model G_GNUC_UNUSED,
                     const char *command) {
    return page_of(irb_match_text(result), command);
}

char *irb_coupling_study_html(const irb_coupling_study *study, const char *command) {
    return page_of(irb_coupling_study_text(study), command);
}

char *irb_seeds_study_html(const irb_seeds_study *study, const char *command) {
    return page_of(irb_seeds_study_text(study), command);
}

irb_status irb_html_save(const char *html, const char *path, irb_error *error) {
    return irb_output_save(path, IRB_ORDINARY, html, strlen(html), error);
}

static irb_status no_plots(const char *folder, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_USAGE, "%s: plots are not implemented yet", folder);
}

irb_status irb_match_save_plots(const irb_match_result *result G_GNUC_UNUSED,
                                const irb_model *model G_GNUC_UNUSED, const char *folder,
                                irb_error *error) {
    return no_plots(folder, error);
}

irb_status irb_coupling_study_save_plots(const irb_coupling_study *study G_GNUC_UNUSED,
                                         const char *folder, irb_error *error) {
    return no_plots(folder, error);
}

irb_status irb_seeds_study_save_plots(const irb_seeds_study *study G_GNUC_UNUSED,
                                      const char *folder, irb_error *error) {
    return no_plots(folder, error);
}

irb_status irb_plots_prepare(const char *folder, const char *const *outputs, size_t output_count,
                             const char *const *inputs, size_t input_count,
                             const irb_load_options *options, irb_error *error) {
    if (folder) return no_plots(folder, error);
    return irb_outputs_check(outputs, output_count, inputs, input_count, options, error);
}
