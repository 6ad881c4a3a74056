/* --report and --plots, for the commands whose results have plots. */
#ifndef IRB_CLI_REPORT_H
#define IRB_CLI_REPORT_H

#include "apps/cli/cli.h"

/* As typed; NULL where not given. */
extern struct cli_report { char *page, *plots; } cli_report;

/* For a command's array of GOptionEntry. */
/* clang-format off */
#define CLI_REPORT_ENTRIES                                                               \
    {"report", 0, 0, G_OPTION_ARG_FILENAME, &cli_report.page,                            \
     "Write the figures and plots as one self-contained page", "FILE.html"},             \
    {"plots", 0, 0, G_OPTION_ARG_FILENAME, &cli_report.plots,                            \
     "Write each plot as SVG, with its data as CSV", "FOLDER"}
/* clang-format on */

/* Takes the place of irb_outputs_check: checks the command's other outputs along with these. */
irb_status cli_report_check(const cli *invocation, const char *const *outputs, size_t output_count,
                            const char *const *inputs, size_t input_count, irb_error *error);

/* Each writes whichever of the two was asked for. `model` may be NULL. */
irb_status cli_report_match(const cli *invocation, const irb_match_result *result,
                            const irb_model *model, irb_error *error);
irb_status cli_report_coupling(const cli *invocation, const irb_coupling_study *study,
                               irb_error *error);
irb_status cli_report_seeds(const cli *invocation, const irb_seeds_study *study, irb_error *error);

#endif
