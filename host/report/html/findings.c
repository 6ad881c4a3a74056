/* The parts of a match's page that name templates. */
#include <math.h>

#include "report/html/page.h"
#include "report/match.h"

/* Of lists that grow with the gallery. */
enum { MOST_ROWS = 100, MOST_CANDIDATES = 20 };

static void put_rest(irb_page *page, size_t count, size_t shown, const char *where) {
    if (count > shown) irb_page_text(page, "%s more are in %s.", COUNT(count - shown), where);
}

static void start_pairs(irb_page *page, const irb_match_result *result, const char *caption,
                        const char *a, const char *b) {
    irb_page_table(page, caption, result->labelled ? "llllrrrr" : "l-l-rrrr", a, "Eye", b, "Eye",
                   "Score", "Shift", "Degrees", "Valid bits");
}

static void put_pair(irb_page *page, const irb_named_pair *pair) {
    irb_page_row(page, pair->a->name, pair->a->label, pair->b->name, pair->b->label,
                 DECIMAL(pair->score, 5), DECIMAL(pair->shift, 0), DECIMAL(pair->degrees, 1),
                 COUNT(pair->valid));
}

static void put_pairs(irb_page *page, const irb_match_result *result, const char *caption,
                      const irb_named_pair *pairs, size_t count) {
    if (count) start_pairs(page, result, caption, result->probes ? "Probe" : "A", "B");
    for (size_t i = 0; i < count; i++) put_pair(page, &pairs[i]);
}

static const char *origin(const irb_template *template) {
    return template->is_probe ? "probes" : "gallery";
}

static void put_identical(irb_page *page, const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    if (!audit->identical_count) {
        irb_page_text(page, "No two templates are identical.");
        return;
    }
    static const char *const columns[2][2] = {{"rl---", "rl-l-"}, {"rll-l", "rllll"}};
    irb_page_table(page, "Identical templates", columns[result->labelled][result->probes > 0],
                   "Group", "Template", "Eye", "From", "Labels");
    size_t rows = 0;
    for (size_t g = 0; g < audit->identical_count; g++) {
        const irb_identical_group *group = &audit->identical[g];
        for (size_t t = 0; t < group->count; t++) {
            const irb_template *template = group->templates[t];
            if (rows++ < MOST_ROWS)
                irb_page_row(page, COUNT(g + 1), template->name, template->label, origin(template),
                             group->labels_differ ? "differ" : "agree");
        }
    }
    put_rest(page, rows, MOST_ROWS, "--json");
}

static void put_culprits(irb_page *page, const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    if (!audit->culprit_count) return;
    static const char *const columns[2][2] = {{"l--rr", "l-lrr"}, {"ll-rr", "lllrr"}};
    irb_page_table(page, "Templates behind failed pairs",
                   columns[result->labelled][result->probes > 0], "Template", "Eye", "From",
                   "Valid bits", "Failed pairs");
    for (size_t i = 0; i < MIN(audit->culprit_count, MOST_ROWS); i++) {
        const irb_template *source = audit->culprits[i].source;
        irb_page_row(page, source->name, source->label, origin(source), COUNT(source->valid_bits),
                     COUNT(audit->culprits[i].failed_pairs));
    }
    put_rest(page, audit->culprit_count, MOST_ROWS, "--json");
}

void irb_page_audit(irb_page *page, const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    if (!irb_result_pairs(result)) return;
    irb_page_section(page, "Audit");
    put_identical(page, result);
    put_pairs(page, result, result->labelled ? "Closest impostors" : "Closest pairs",
              audit->closest_impostors, audit->closest_count);
    put_pairs(page, result, "Worst genuine pairs", audit->worst_genuine, audit->worst_count);
    put_culprits(page, result);
}

/* At ranks 1, 5, 10, 50, ... and the last. */
static void put_ranks(irb_page *page, const irb_identification *found) {
    irb_page_table(page, "Closed set", "rrr", "Rank", "Identification rate", "Searches");
    int64_t rank = 1;
    for (int i = 0, shown = 0; shown < found->top; rank *= i++ % 2 ? 2 : 5) {
        shown = (int)MIN(rank, found->top);
        double rate = found->cmc[shown - 1];
        irb_page_row(page, COUNT(shown), PERCENT(rate), COUNT(llround(rate * found->mated)));
    }
}

static void put_open_set(irb_page *page, const irb_identification *found) {
    irb_page_table(page, "Open set", "rrrrrr", "Target FPIR", "Threshold", "FPIR", "FNIR",
                   "False positives", "False negatives");
    for (size_t i = 0; i < found->point_count; i++) {
        const irb_open_set_point *point = &found->at_fpir[i];
        if (isnan(point->threshold))
            irb_page_row(page, PERCENT(point->target), "out of reach", "-", "-", "-", "-");
        else
            irb_page_row(page, PERCENT(point->target), DECIMAL(point->threshold, 5),
                         PERCENT(point->fpir), PERCENT(point->fnir), COUNT(point->false_positives),
                         COUNT(point->false_negatives));
    }
}

/* With labels, only the searches that went wrong are worth the room. */
static void put_first_candidates(irb_page *page, const irb_match_result *result) {
    const irb_identification *found = &result->identification;
    size_t rows = 0;
    for (size_t i = 0; i < found->search_count; i++) {
        const irb_search *search = &found->searches[i];
        bool missed = search->mated && search->rank != 1;
        if (!search->candidate_count || (found->mated && !missed)) continue;
        if (!rows)
            start_pairs(page, result, found->mated ? "Wrong first candidates" : "First candidates",
                        "Probe", "Candidate");
        if (rows++ < MOST_CANDIDATES) put_pair(page, search->candidates);
    }
    put_rest(page, rows, MOST_CANDIDATES, "--json and --candidates");
}

void irb_page_identification(irb_page *page, const irb_match_result *result) {
    const irb_identification *found = &result->identification;
    if (!found->top) return;
    irb_page_section(page, "Identification");
    irb_page_text(page, "Each %s was searched for among %s, by %s, keeping the best %s.",
                  result->probes ? "probe" : "template",
                  result->probes ? "the templates" : "the others",
                  result->evaluations[0].comparator, COUNT(found->top));
    if (result->labelled)
        irb_page_text(page, "There were %s mated searches and %s non-mated ones%s.",
                      COUNT(found->mated), COUNT(found->non_mated),
                      found->mates_withheld ? ", made by withholding the probe's own eye" : "");
    irb_page_plots(page, "cmc", NULL);
    if (found->mated) put_ranks(page, found);
    if (found->non_mated) put_open_set(page, found);
    put_first_candidates(page, result);
}
