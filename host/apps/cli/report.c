#include "apps/cli/report.h"

#include <stdlib.h>
#include <unistd.h>

struct cli_report cli_report;

const cli_option cli_report_options[] = {
    {"report", "FILE.html", "Write the figures and plots as one self-contained page",
     .text = &cli_report.page},
    {"plots", "FOLDER", "Write each plot as SVG, with its data as CSV", .text = &cli_report.plots},
    {0},
};

const cli_option cli_table_options[] = {
    {"table", "FILE", "Write the error rates for a paper (.tex) or a spreadsheet (.csv)",
     .text = &cli_report.table},
    {0},
};

irb_status cli_report_prepare(const cli *invocation, const irb_output_path *outputs,
                              size_t output_count, const char *const *inputs, size_t input_count,
                              irb_outputs **prepared, irb_error *error) {
    g_autofree irb_output_path *all = g_new(irb_output_path, output_count + 3);
    for (size_t i = 0; i < output_count; i++) all[i] = outputs[i];
    all[output_count] = (irb_output_path){cli_report.page, IRB_OUTPUT_REPORT};
    all[output_count + 1] = (irb_output_path){cli_report.plots, IRB_OUTPUT_PLOTS};
    all[output_count + 2] = (irb_output_path){cli_report.table, IRB_OUTPUT_PAPER_TABLE};
    return irb_outputs_prepare(all, output_count + 3, inputs, input_count, &invocation->load,
                               prepared, error);
}

/* Prints the summary too, unless --json was given. Consumes `document`. */
static irb_status save(const cli *invocation, irb_document *document, irb_error *error) {
    irb_document_files files = {cli_report.page, cli_report.table, cli_report.plots,
                                invocation->command_line};
    irb_status status = irb_document_save(document, &files, error);
    if (!invocation->json) cli_print(irb_document_render(document, IRB_FORMAT_TEXT, NULL), NULL);
    irb_document_free(document);
    return status;
}

irb_status cli_show(const cli *invocation, irb_document *document, char *json, irb_error *error) {
    irb_status status = save(invocation, document, error);
    if (invocation->json) CLI_TRY(cli_print(g_steal_pointer(&json), error));
    free(json);
    return status;
}

irb_status cli_show_match(const cli *invocation, const irb_match_result *result,
                          const irb_model *model, irb_error *error) {
    irb_status status = save(invocation, irb_match_document(result, model), error);
    if (!invocation->json) return status;
    cli_end_progress();
    if (!irb_match_json_print(result, stdout))
        return CLI_FAIL(error, IRB_ERROR_MEMORY, "out of memory");
    putchar('\n');
    return status;
}

/* The plots' folder is made before the work, since other outputs may lie in it. These are the
 * folders that were new, from the innermost. */
static GPtrArray *new_folders;

/* rmdir() spares a folder that holds anything. */
static void remove_empty_folders(void) {
    for (guint i = 0; i < new_folders->len; i++) rmdir(new_folders->pdata[i]);
}

static void remember_new_folders(const char *path) {
    new_folders = g_ptr_array_new_with_free_func(g_free);
    char *folder = g_canonicalize_filename(path, NULL);
    for (; !g_file_test(folder, G_FILE_TEST_EXISTS); folder = g_path_get_dirname(folder))
        g_ptr_array_add(new_folders, folder);
    g_free(folder);
    atexit(remove_empty_folders);
}

/* A run that got as far as its plots keeps their folder, even if it has none. */
static const char *kept_folder(void) {
    if (new_folders) g_ptr_array_set_size(new_folders, 0);
    return cli_report.plots;
}

irb_status cli_report_check(const cli *invocation, const char *const *outputs, size_t output_count,
                            const char *const *inputs, size_t input_count, irb_error *error) {
    g_autofree const char **all = g_new(const char *, output_count + 1);
    for (size_t i = 0; i < output_count; i++) all[i] = outputs[i];
    all[output_count] = cli_report.page;
    if (cli_report.plots) remember_new_folders(cli_report.plots);
    return irb_plots_prepare(cli_report.plots, all, output_count + 1, inputs, input_count,
                             &invocation->load, error);
}

/* Consumes `html`. */
static irb_status save_page(char *html, irb_error *error) {
    irb_status status = irb_html_save(html, cli_report.page, error);
    free(html);
    return status;
}

irb_status cli_report_match(const cli *invocation, const irb_match_result *result,
                            const irb_model *model, irb_error *error) {
    if (cli_report.page)
        CLI_TRY(save_page(irb_match_html(result, model, invocation->command_line), error));
    return cli_report.plots ? irb_match_save_plots(result, model, kept_folder(), error) : IRB_OK;
}
