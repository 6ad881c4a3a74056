#include "cli/report.h"

struct cli_report cli_report;

irb_status cli_report_check(const cli *invocation, const char *const *outputs, size_t output_count,
                            const char *const *inputs, size_t input_count, irb_error *error) {
    g_autofree const char **all = g_new(const char *, output_count + 1);
    for (size_t i = 0; i < output_count; i++) all[i] = outputs[i];
    all[output_count] = cli_report.page;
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
        IRB_TRY(save_page(irb_match_html(result, model, invocation->command_line), error));
    return cli_report.plots ? irb_match_save_plots(result, model, cli_report.plots, error) : IRB_OK;
}

irb_status cli_report_coupling(const cli *invocation, const irb_coupling_study *study,
                               irb_error *error) {
    if (cli_report.page)
        IRB_TRY(save_page(irb_coupling_study_html(study, invocation->command_line), error));
    return cli_report.plots ? irb_coupling_study_save_plots(study, cli_report.plots, error)
                            : IRB_OK;
}

irb_status cli_report_seeds(const cli *invocation, const irb_seeds_study *study, irb_error *error) {
    if (cli_report.page)
        IRB_TRY(save_page(irb_seeds_study_html(study, invocation->command_line), error));
    return cli_report.plots ? irb_seeds_study_save_plots(study, cli_report.plots, error) : IRB_OK;
}
