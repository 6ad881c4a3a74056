/* Results for people. A document holds a result's advice, tables and plots, and can be written as
 * a summary, as a web page or as a table for a paper. */
#ifndef IRISBATCH_DOCUMENT_H
#define IRISBATCH_DOCUMENT_H

#include "studies.h"

typedef struct irb_document irb_document;

/* A document does not refer to its result. `model` adds its shift profile, and may be NULL. */
IRB_API irb_document *irb_match_document(const irb_match_result *result, const irb_model *model);
IRB_API irb_document *irb_ising_result_document(const irb_ising_result *result);
IRB_API irb_document *irb_coupling_study_document(const irb_coupling_study *study);
IRB_API irb_document *irb_seeds_study_document(const irb_seeds_study *study);
IRB_API irb_document *irb_attack_study_document(const irb_attack_study *study);
IRB_API void irb_document_free(irb_document *document);

typedef enum irb_document_format {
    IRB_FORMAT_TEXT = 1,  /* a summary of at most 100 columns */
    IRB_FORMAT_HTML = 2,  /* one self-contained page */
    IRB_FORMAT_LATEX = 4, /* the main error rates, as booktabs tables; may be empty */
    IRB_FORMAT_CSV = 8,   /* every operating point or attack; may be empty */
} irb_document_format;

/* Returns text with no last newline, for the caller to free(). A page shows `command` as what made
 * the result; it may be NULL. */
IRB_API char *irb_document_render(const irb_document *document, irb_document_format format,
                                  const char *command);

/* Any may be NULL. */
typedef struct irb_document_files {
    const char *report;  /* .html */
    const char *table;   /* .tex or .csv */
    const char *plots;   /* a folder, made if need be, for NAME.svg with its data in NAME.csv */
    const char *command; /* shown in the report */
} irb_document_files;

/* Each file appears whole or not at all. */
IRB_API irb_status irb_document_save(const irb_document *document, const irb_document_files *files,
                                     irb_error *error);

#endif
