/* The forms of each kind of subject, which report.c chooses among. A JSON tree is NULL if memory
 * ran out. */
#ifndef IRB_REPORT_SUBJECTS_H
#define IRB_REPORT_SUBJECTS_H

#include "report/document/document.h"
#include "report/json.h"

/* Advice is what the user should know or consider doing, in a sentence or two each. The summary,
 * the page and the JSON all begin with the same list. */
#define IRB_ADVISE(builder, ...)                               \
    do {                                                       \
        g_autofree char *added = g_strdup_printf(__VA_ARGS__); \
        g_strv_builder_add(builder, added);                    \
    } while (0)

/* For the caller to g_strfreev(). The studies repeat it. */
GStrv irb_match_advice(const irb_match_result *result);

/* `model` may be NULL. `for_page` is as in irb_document. */
irb_document *irb_match_document(const irb_match_result *result, const irb_model *model,
                                 bool for_page);
irb_document *irb_comparison_document(const irb_comparison *comparison);
irb_document *irb_reconstruction_document(const irb_ising_result *result);
irb_document *irb_coupling_document(const irb_coupling_study *study);
irb_document *irb_seeds_document(const irb_seeds_study *study);
irb_document *irb_attack_document(const irb_attack_study *study);
irb_document *irb_segmentation_document(const irb_segmentation *segmentation);

void irb_model_text(GString *text, const irb_model *model);
void irb_gallery_info_text(GString *text, const irb_gallery *gallery);

/* A match's JSON is printed a search at a time, however many there are. */
bool irb_match_json_print(const irb_match_result *result, FILE *file);
json_t *irb_comparison_json(const irb_comparison *comparison);
json_t *irb_reconstruction_json(const irb_ising_result *result);
json_t *irb_coupling_json(const irb_coupling_study *study);
json_t *irb_seeds_json(const irb_seeds_study *study);
json_t *irb_attack_json(const irb_attack_study *study);
json_t *irb_segmentation_json(const irb_segmentation *segmentation);
json_t *irb_gallery_info_json(const irb_gallery *gallery);

#endif
