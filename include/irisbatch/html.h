/* Results as HTML reports, and their plots as files. Neither holds any of a template's bits. */
#ifndef IRISBATCH_HTML_H
#define IRISBATCH_HTML_H

#include "files.h"
#include "ising.h"

/* Each returns one self-contained page, for the caller to free(). `command` is shown as what made
 * the result, and `model` adds its shift profile. Either may be NULL. */
IRB_API char *irb_match_html(const irb_match_result *result, const irb_model *model,
                             const char *command);
IRB_API char *irb_coupling_study_html(const irb_coupling_study *study, const char *command);
IRB_API char *irb_seeds_study_html(const irb_seeds_study *study, const char *command);

/* Writes such a page, whole or not at all. */
IRB_API irb_status irb_html_save(const char *html, const char *path, irb_error *error);

/* Each writes the page's plots to a folder, which is made if need be: NAME.svg, with its data in
 * NAME.csv. */
IRB_API irb_status irb_match_save_plots(const irb_match_result *result, const irb_model *model,
                                        const char *folder, irb_error *error);
IRB_API irb_status irb_coupling_study_save_plots(const irb_coupling_study *study,
                                                 const char *folder, irb_error *error);
IRB_API irb_status irb_seeds_study_save_plots(const irb_seeds_study *study, const char *folder,
                                              irb_error *error);

/* Makes the folder, then does irb_outputs_check on `outputs` together with every file that plots
 * may take there. With a NULL folder it checks `outputs` alone. */
IRB_API irb_status irb_plots_prepare(const char *folder, const char *const *outputs,
                                     size_t output_count, const char *const *inputs,
                                     size_t input_count, const irb_load_options *options,
                                     irb_error *error);

#endif
