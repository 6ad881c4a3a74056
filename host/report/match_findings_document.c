/* The sections of a match's document that name templates: the audit and the identification. */
#include <math.h>

#include "report/match.h"

enum { SUMMARY_ROWS = 5, MOST_ROWS = 100, MOST_CANDIDATES = 20 };

/* For a list that grows with the gallery. */
static irb_block *start_list(irb_document *doc, const char *caption, const char *columns) {
    irb_block *list = irb_doc_table(doc, caption, columns);
    list->summary_rows = SUMMARY_ROWS;
    list->most_rows = MOST_ROWS;
    list->rest_in = "--json";
    return list;
}

static irb_block *start_pairs(irb_document *doc, const irb_match_result *result,
                              const char *caption, const char *a, const char *b) {
    irb_block *list = start_list(doc, caption, result->labelled ? "rlLlLrrr" : "rl-l-rrr");
    IRB_DOC_ROW(doc, "Score", a, "Eye", b, "Eye", "Shift", "Degrees", "Valid bits");
    return list;
}

static void put_pair(irb_document *doc, const irb_named_pair *pair) {
    IRB_DOC_ROW(doc, DECIMAL(pair->score, 5), pair->a->name, pair->a->label, pair->b->name,
                pair->b->label, DECIMAL(pair->shift, 0), DECIMAL(pair->degrees, 1),
                COUNT(pair->valid));
}

/* The page lists every pair. The summary lists the `suspect` first ones, under their own caption,
 * unless a length was asked for. */
static void put_pairs(irb_document *doc, const irb_match_result *result, const char *caption,
                      const irb_named_pair *pairs, size_t count, const char *suspicion,
                      size_t suspect) {
    const char *a = result->probes ? "Probe" : "A";
    doc->formats = IRB_FORMAT_HTML;
    start_pairs(doc, result, caption, a, "B")->most_rows = count;
    for (size_t i = 0; i < count; i++) put_pair(doc, &pairs[i]);

    bool asked = result->settings.audit_length != irb_match_defaults().audit_length;
    doc->formats = IRB_FORMAT_TEXT;
    irb_block *list = start_pairs(doc, result, asked ? caption : suspicion, a, "B");
    if (asked) list->summary_rows = list->most_rows = suspect = count;
    for (size_t i = 0; i < suspect; i++) put_pair(doc, &pairs[i]);
    doc->formats = IRB_EVERYWHERE;
}

/* A pair is suspect if it scores like a typical pair of the other kind. */
static void put_extremes(irb_document *doc, const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    const irb_evaluation *e = &result->evaluations[0];
    const irb_named_pair *closest = audit->closest_impostors, *worst = audit->worst_genuine;
    size_t close = result->labelled ? 0 : audit->closest_count, far = 0;
    double genuine_like =
        e->genuine.mean + MIN(e->genuine.std, (e->impostor.mean - e->genuine.mean) / 2);
    while (close < audit->closest_count && closest[close].score < genuine_like) close++;
    while (far < audit->worst_count && worst[far].score >= e->impostor.mean) far++;

    const char *caption = result->labelled ? "Closest impostors" : "Closest pairs";
    put_pairs(doc, result, caption, closest, audit->closest_count,
              result->labelled ? "Impostors that score like genuine pairs" : caption, close);
    put_pairs(doc, result, "Worst genuine pairs", worst, audit->worst_count,
              "Genuine pairs that score like impostors", far);
}

static const char *origin(const irb_template *template) {
    return template->is_probe ? "probes" : "gallery";
}

static void put_identical(irb_document *doc, const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    if (!audit->identical_count) irb_doc_text(doc, "No two templates are identical.");
    static const char *const columns[2][2] = {{"rl---", "rl-l-"}, {"rll-l", "rllll"}};
    start_list(doc, "Identical templates", columns[result->labelled][result->probes > 0])
        ->summary_rows = 2 * SUMMARY_ROWS;
    IRB_DOC_ROW(doc, "Group", "Template", "Eye", "From", "Labels");
    for (size_t g = 0; g < audit->identical_count; g++) {
        const irb_identical_group *group = &audit->identical[g];
        for (size_t t = 0; t < group->count; t++) {
            const irb_template *template = group->templates[t];
            IRB_DOC_ROW(doc, COUNT(g + 1), template->name, template->label, origin(template),
                        group->labels_differ ? "differ" : "agree");
        }
    }
}

static void put_culprits(irb_document *doc, const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    static const char *const columns[2][2] = {{"l--rr", "l-lrr"}, {"ll-rr", "lllrr"}};
    start_list(doc, "Templates behind failed pairs", columns[result->labelled][result->probes > 0]);
    IRB_DOC_ROW(doc, "Template", "Eye", "From", "Valid bits", "Failed pairs");
    for (size_t i = 0; i < audit->culprit_count; i++) {
        const irb_template *source = audit->culprits[i].source;
        IRB_DOC_ROW(doc, source->name, source->label, origin(source), COUNT(source->valid_bits),
                    COUNT(audit->culprits[i].failed_pairs));
    }
}

void irb_doc_audit(irb_document *doc, const irb_match_result *result) {
    if (!irb_result_pairs(result)) return;
    irb_doc_section(doc, "Audit");
    put_identical(doc, result);
    put_extremes(doc, result);
    put_culprits(doc, result);
}

/* At ranks 1, 5, 10, 50, ... and the last. */
static void put_ranks(irb_document *doc, const irb_identification *found) {
    irb_doc_table(doc, "Closed set", "rrr");
    IRB_DOC_ROW(doc, "Rank", "Identification rate", "Searches");
    int64_t rank = 1;
    for (int i = 0, shown = 0; shown < found->top; rank *= i++ % 2 ? 2 : 5) {
        shown = (int)MIN(rank, found->top);
        double rate = found->cmc[shown - 1];
        IRB_DOC_ROW(doc, COUNT(shown), PERCENT(rate), COUNT(llround(rate * found->mated)));
    }
}

static void put_open_set(irb_document *doc, const irb_identification *found) {
    irb_doc_table(doc, "Open set", "rrrrrr");
    IRB_DOC_ROW(doc, "Target FPIR", "Threshold", "FPIR", "FNIR", "False positives",
                "False negatives");
    for (size_t i = 0; i < found->point_count; i++) {
        const irb_open_set_point *point = &found->at_fpir[i];
        if (isnan(point->threshold))
            IRB_DOC_ROW(doc, PERCENT(point->target), "out of reach", "-", "-", "-", "-");
        else
            IRB_DOC_ROW(doc, PERCENT(point->target), DECIMAL(point->threshold, 5),
                        PERCENT(point->fpir), PERCENT(point->fnir), COUNT(point->false_positives),
                        COUNT(point->false_negatives));
    }
}

/* With labels, only the searches that went wrong are worth the room. */
static void put_first_candidates(irb_document *doc, const irb_match_result *result) {
    const irb_identification *found = &result->identification;
    irb_block *list =
        start_pairs(doc, result, found->mated ? "Wrong first candidates" : "First candidates",
                    "Probe", "Candidate");
    list->summary_rows = list->most_rows = MOST_CANDIDATES;
    list->rest_in = "--json and --candidates";
    for (size_t i = 0; i < found->search_count; i++) {
        const irb_search *search = &found->searches[i];
        bool missed = search->mated && search->rank != 1;
        if (search->candidate_count && (!found->mated || missed)) put_pair(doc, search->candidates);
    }
}

/* A few searches are a query rather than a test, and their candidates are the answer. */
static void put_all_candidates(irb_document *doc, const irb_match_result *result) {
    const irb_identification *found = &result->identification;
    start_pairs(doc, result, "Candidates", "Probe", "Candidate")->summary_rows = MOST_CANDIDATES;
    for (const irb_search *search = found->searches; search < found->searches + found->search_count;
         search++)
        for (int i = 0; i < search->candidate_count; i++) put_pair(doc, &search->candidates[i]);
}

void irb_doc_identification(irb_document *doc, const irb_match_result *result) {
    const irb_identification *found = &result->identification;
    if (!found->top) return;
    irb_doc_section(doc, "Identification");
    g_autofree char *searches =
        g_strdup_printf(" There were %s mated searches and %s non-mated ones%s.",
                        COUNT(found->mated), COUNT(found->non_mated),
                        found->mates_withheld ? ", made by withholding the probe's own eye" : "");
    irb_doc_text(doc, "Each %s was searched for among %s, by %s, keeping the best %s.%s",
                 result->probes ? "probe" : "template",
                 result->probes ? "the templates" : "the others", result->evaluations[0].comparator,
                 COUNT(found->top), result->labelled ? searches : "");
    irb_doc_plots(doc, "cmc", NULL);
    if (found->mated) put_ranks(doc, found);
    if (found->non_mated) put_open_set(doc, found);
    (found->search_count <= SUMMARY_ROWS ? put_all_candidates : put_first_candidates)(doc, result);
}
