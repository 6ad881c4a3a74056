/* The parts of a match's report that name templates: the audit and the identification. */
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
    IRB_DOC_ROW(doc, "Set", "Template", "Eye", "From", "Labels");
    for (size_t g = 0; g < audit->identical_count; g++) {
        const irb_identical_group *copies = &audit->identical[g];
        for (size_t t = 0; t < copies->count; t++) {
            const irb_template *template = copies->templates[t];
            IRB_DOC_ROW(doc, COUNT(g + 1), template->name, template->label, origin(template),
                        copies->labels_differ ? "differ" : "agree");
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

static void plot_cmc(irb_document *doc, const irb_identification *found) {
    enum { MOST_DOTS = 30, RANKS_IN_FULL = 100 };
    irb_plot *plot = irb_doc_plot(doc, "cmc", "Cumulative match characteristic",
                                  "The share of mated searches that find the right eye at each "
                                  "rank or better.");
    plot->x = (irb_axis){"Rank", "rank", found->top > RANKS_IN_FULL ? IRB_LOG : IRB_LINEAR,
                         .whole = true};
    plot->y = (irb_axis){"Identification rate (%)", "rate", .percent = true};
    irb_axis_include(&plot->y, 1);
    irb_series *curve = irb_series_add(plot, "mated searches",
                                       found->top > MOST_DOTS ? IRB_LINE : IRB_JOINED_DOTS, 0);
    g_snprintf(curve->remark, sizeof curve->remark, "n = %s", COUNT(found->mated));
    for (int rank = 1; rank < found->top; rank += 1 + rank / RANKS_IN_FULL)
        irb_point_add(curve, rank, found->cmc[rank - 1], NAN);
    irb_point_add(curve, found->top, found->cmc[found->top - 1], NAN);
    irb_plot_fit(plot);
    plot->x.high = found->top + 0.5;
    if (plot->x.scale == IRB_LINEAR) plot->x.low = 0.5;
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
    if (found->mated) {
        plot_cmc(doc, found);
        put_ranks(doc, found);
    }
    if (found->non_mated) put_open_set(doc, found);
    (found->search_count <= SUMMARY_ROWS ? put_all_candidates : put_first_candidates)(doc, result);
}

static json_t *template_json(const irb_match_result *result, const irb_template *template) {
    json_t *object =
        json_pack("{so so sI}", "name", irb_json_text(template->name), "eye",
                  irb_json_text(template->label), "index", (json_int_t) template->index);
    if (result->probes) json_object_set_new(object, "is_probe", json_boolean(template->is_probe));
    return object;
}

static json_t *figures_json(const irb_named_pair *pair) {
    return json_pack("{sf si sf si si}", "score", pair->score, "shift", pair->shift, "degrees",
                     pair->degrees, "differing", pair->differing, "valid", pair->valid);
}

static json_t *pairs_json(const irb_named_pair *pairs, size_t count) {
    json_t *list = json_array();
    for (const irb_named_pair *pair = pairs; pair < pairs + count; pair++) {
        json_t *names = json_pack(
            "{so so so so}", "a", irb_json_text(pair->a->name), "b", irb_json_text(pair->b->name),
            "a_eye", irb_json_text(pair->a->label), "b_eye", irb_json_text(pair->b->label));
        irb_json_append(&list, irb_json_join(names, figures_json(pair)));
    }
    return list;
}

static json_t *identical_json(const irb_match_result *result) {
    json_t *list = json_array();
    for (size_t i = 0; i < result->audit.identical_count; i++) {
        const irb_identical_group *copies = &result->audit.identical[i];
        json_t *templates = json_array();
        for (size_t t = 0; t < copies->count; t++)
            irb_json_append(&templates, template_json(result, copies->templates[t]));
        irb_json_append(&list, json_pack("{so sb}", "templates", templates, "labels_differ",
                                         copies->labels_differ));
    }
    return list;
}

static json_t *culprits_json(const irb_match_result *result) {
    json_t *list = json_array();
    for (size_t i = 0; i < result->audit.culprit_count; i++) {
        const irb_culprit *culprit = &result->audit.culprits[i];
        json_t *figures = json_pack("{si sI}", "valid_bits", culprit->source->valid_bits,
                                    "failed_pairs", (json_int_t)culprit->failed_pairs);
        irb_json_append(&list, irb_json_join(template_json(result, culprit->source), figures));
    }
    return list;
}

json_t *irb_audit_json(const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    return json_pack("{so so so so}", "identical", identical_json(result), "closest_impostors",
                     pairs_json(audit->closest_impostors, audit->closest_count), "worst_genuine",
                     pairs_json(audit->worst_genuine, audit->worst_count), "failed_templates",
                     culprits_json(result));
}

json_t *irb_search_json(const irb_match_result *result, const irb_search *search) {
    json_t *candidates = json_array();
    for (int i = 0; i < search->candidate_count; i++) {
        const irb_named_pair *pair = &search->candidates[i];
        json_t *entry =
            json_pack("{so so sI so}", "name", irb_json_text(pair->b->name), "eye",
                      irb_json_text(pair->b->label), "index", (json_int_t)pair->b->index, "genuine",
                      pair->genuine < 0 ? json_null() : json_boolean(pair->genuine));
        irb_json_append(&candidates, irb_json_join(entry, figures_json(pair)));
    }
    return json_pack("{so so so so so}", "probe", irb_json_text(search->probe->name), "eye",
                     irb_json_text(search->probe->label), "mated",
                     result->labelled ? json_boolean(search->mated) : json_null(), "rank",
                     irb_count_if(search->rank, search->rank), "candidates", candidates);
}

static json_t *open_set_json(const irb_open_set_point *point) {
    bool counted = !isnan(point->threshold);
    return json_pack("{sf so so so so so}", "target", point->target, "threshold",
                     irb_json_figure(point->threshold), "fpir", irb_json_figure(point->fpir),
                     "fnir", irb_json_figure(point->fnir), "false_positives",
                     irb_count_if(counted, point->false_positives), "false_negatives",
                     irb_count_if(counted, point->false_negatives));
}

json_t *irb_identification_json(const irb_match_result *result) {
    const irb_identification *found = &result->identification;
    if (!found->top) return json_null();
    json_t *cmc = json_array(), *points = json_array();
    for (int i = 0; i < found->top; i++) irb_json_append(&cmc, irb_json_figure(found->cmc[i]));
    for (size_t i = 0; i < found->point_count; i++)
        irb_json_append(&points, open_set_json(&found->at_fpir[i]));
    return json_pack("{si so so sb so so s[]}", "top", found->top, "mated",
                     irb_count_if(result->labelled, found->mated), "non_mated",
                     irb_count_if(result->labelled, found->non_mated), "mates_withheld",
                     found->mates_withheld, "cmc", cmc, "at_fpir", points, "searches");
}
