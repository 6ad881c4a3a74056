/* Shorthands that make a result's document, use it once and free it. See document.h. */
#ifndef IRISBATCH_HTML_H
#define IRISBATCH_HTML_H

#include "document.h"

static inline char *irb_html_once(irb_document *document, const char *command) {
    char *text = irb_document_render(document, IRB_FORMAT_HTML, command);
    irb_document_free(document);
    return text;
}

static inline irb_status irb_save_plots_once(irb_document *document, const char *folder,
                                             irb_error *error) {
    irb_document_files files = {NULL, NULL, folder, NULL};
    irb_status status = irb_document_save(document, &files, error);
    irb_document_free(document);
    return status;
}

static inline char *irb_match_html(const irb_match_result *result, const irb_model *model,
                                   const char *command) {
    return irb_html_once(irb_match_document(result, model), command);
}

static inline char *irb_coupling_study_html(const irb_coupling_study *study, const char *command) {
    return irb_html_once(irb_coupling_study_document(study), command);
}

static inline char *irb_seeds_study_html(const irb_seeds_study *study, const char *command) {
    return irb_html_once(irb_seeds_study_document(study), command);
}

static inline irb_status irb_match_save_plots(const irb_match_result *result,
                                              const irb_model *model, const char *folder,
                                              irb_error *error) {
    return irb_save_plots_once(irb_match_document(result, model), folder, error);
}

static inline irb_status irb_coupling_study_save_plots(const irb_coupling_study *study,
                                                       const char *folder, irb_error *error) {
    return irb_save_plots_once(irb_coupling_study_document(study), folder, error);
}

static inline irb_status irb_seeds_study_save_plots(const irb_seeds_study *study,
                                                    const char *folder, irb_error *error) {
    return irb_save_plots_once(irb_seeds_study_document(study), folder, error);
}

/* Writes a page that is already text, whole or not at all. */
IRB_API irb_status irb_html_save(const char *html, const char *path, irb_error *error);

#endif
