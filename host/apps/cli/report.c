#include "apps/cli/report.h"

#include <stdlib.h>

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
