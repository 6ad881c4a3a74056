/* Any subject in any format, and in files. */
#include "files/folder.h"
#include "files/output.h"
#include "import/output_kind.h"
#include "irisbatch/html.h"
#include "model/file.h"
#include "report/scores.h"
#include "report/subjects.h"

static void part_text(GString *text, const irb_part_info *info) {
    g_string_append_printf(text,
                           "Shard %d/%d: %s of %s pairs, in %s s on %s (%s).\n"
                           "'irisbatch merge' gives the result from all %d parts.",
                           info->shard, info->shards, COUNT(info->pairs), COUNT(info->all_pairs),
                           DECIMAL(info->run.seconds, 3), info->run.device, info->run.kernel,
                           info->shards);
}

static json_t *part_json(const irb_part_info *info) {
    return json_pack("{si si sI sI so}", "shard", info->shard, "shards", info->shards,
                     "shard_pairs", (json_int_t)info->pairs, "all_pairs",
                     (json_int_t)info->all_pairs, "run", irb_json_run(&info->run));
}

static irb_document *document_of(const irb_subject *s, bool for_page) {
    if (s->match) return irb_match_document(s->match, s->model, for_page);
    if (s->comparison) return irb_comparison_document(s->comparison);
    if (s->reconstruction) return irb_reconstruction_document(s->reconstruction);
    if (s->coupling) return irb_coupling_document(s->coupling);
    if (s->seeds) return irb_seeds_document(s->seeds);
    if (s->attack) return irb_attack_document(s->attack);
    return s->segmentation ? irb_segmentation_document(s->segmentation) : NULL;
}

static json_t *tree_of(const irb_subject *s) {
    if (s->comparison) return irb_comparison_json(s->comparison);
    if (s->reconstruction) return irb_reconstruction_json(s->reconstruction);
    if (s->coupling) return irb_coupling_json(s->coupling);
    if (s->seeds) return irb_seeds_json(s->seeds);
    if (s->attack) return irb_attack_json(s->attack);
    if (s->segmentation) return irb_segmentation_json(s->segmentation);
    if (s->gallery) return irb_gallery_info_json(s->gallery);
    return s->part ? part_json(s->part) : NULL;
}

static char *match_json(const irb_match_result *result) {
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file) return NULL;
    bool whole = irb_match_json_print(result, file) && !ferror(file);
    if (fclose(file) == 0 && whole) return text;
    free(text);
    return NULL;
}

char *irb_report_text(const irb_subject *s, irb_report_format format, const char *command) {
    if (format == IRB_FORMAT_JSON)
        return s->match   ? match_json(s->match)
               : s->model ? irb_model_json(s->model)
                          : irb_json_finish(tree_of(s), true);
    g_autoptr(irb_document) document = document_of(s, format == IRB_FORMAT_HTML);
    if (document) return irb_document_render(document, format, command);
    if (format != IRB_FORMAT_TEXT) return NULL;
    GString *text = g_string_new(NULL);
    if (s->model) irb_model_text(text, s->model);
    if (s->gallery) irb_gallery_info_text(text, s->gallery);
    if (s->part) part_text(text, s->part);
    return irb_text_finish(text);
}

bool irb_report_print(const irb_subject *subject, irb_report_format format, FILE *file) {
    if (subject->match && format == IRB_FORMAT_JSON)
        return irb_match_json_print(subject->match, file);
    g_autofree char *text = irb_report_text(subject, format, NULL);
    if (text) fputs(text, file);
    return text;
}

static irb_status save_text(const char *text, const char *path, irb_output_kind kind,
                            irb_error *error) {
    IRB_TRY(irb_output_check_kind(path, kind, error));
    return irb_output_save(path, IRB_ORDINARY, text, strlen(text), error);
}

irb_status irb_html_save(const char *html, const char *path, irb_error *error) {
    return save_text(html, path, IRB_OUTPUT_REPORT, error);
}

static irb_status save_table(const irb_document *document, const char *path, irb_error *error) {
    bool latex = irb_path_has_extension(path, ".tex");
    g_autofree char *table =
        irb_document_render(document, latex ? IRB_FORMAT_LATEX : IRB_FORMAT_CSV, NULL);
    if (!*table)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "this result has no error rates for the table %s",
                        path);
    g_autofree char *ended = g_strconcat(table, "\n", NULL);
    return save_text(ended, path, IRB_OUTPUT_PAPER_TABLE, error);
}

/* Keeps the first failure, and its message by leaving no place for another. */
static void keep_first(irb_status status, irb_status *first, irb_error **error) {
    if (*first == IRB_OK) *first = status;
    if (*first != IRB_OK) *error = NULL;
}

irb_status irb_report_save(const irb_subject *subject, const irb_outputs *to, irb_error *error) {
    irb_status status = IRB_OK;
    if (to->plots || to->report || to->table) {
        g_autoptr(irb_document) doc = document_of(subject, to->plots || to->report);
        if (!doc) return IRB_FAIL(error, IRB_ERROR_USAGE, "this subject has only text and JSON");
        /* The plots go first, as the other files may lie in their folder. */
        if (to->plots) keep_first(irb_plots_save(doc->plots, to->plots, error), &status, &error);
        g_autofree char *page =
            to->report ? irb_document_render(doc, IRB_FORMAT_HTML, to->command) : NULL;
        if (page) keep_first(irb_html_save(page, to->report, error), &status, &error);
        if (to->table) keep_first(save_table(doc, to->table, error), &status, &error);
    }
    const irb_match_result *match = subject->match;
    if (match && to->candidates)
        keep_first(irb_write_candidates(match, to->candidates, error), &status, &error);
    if (match && to->clusters)
        keep_first(irb_write_clusters(match, to->clusters, error), &status, &error);
    if (match && to->matches)
        keep_first(irb_write_matches(match, to->matches, error), &status, &error);
    return status;
}
