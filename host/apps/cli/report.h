/* Showing a result: its summary or JSON, and the files of --report, --plots and --table. */
#ifndef IRB_CLI_REPORT_H
#define IRB_CLI_REPORT_H

#include "apps/cli/cli.h"
#include "irisbatch/outputs.h"

/* NULL where not given. */
extern struct cli_report { const char *page, *plots, *table; } cli_report;

/* --report and --plots; and --table, for results with error rates. */
extern const cli_option cli_report_options[], cli_table_options[];

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_outputs, irb_outputs_free)

/* irb_outputs_prepare for these together with the command's other outputs. */
irb_status cli_report_prepare(const cli *invocation, const irb_output_path *outputs,
                              size_t output_count, const char *const *inputs, size_t input_count,
                              irb_outputs **prepared, irb_error *error);

/* Writes the files that were asked for, and prints the summary or, with --json, `json`. A file that
 * fails does not withhold the result. Consumes `document` and `json`. */
irb_status cli_show(const cli *invocation, irb_document *document, char *json, irb_error *error);

/* The same for a match, whose JSON may be too long to hold. `model` may be NULL. */
irb_status cli_show_match(const cli *invocation, const irb_match_result *result,
                          const irb_model *model, irb_error *error);

#endif
