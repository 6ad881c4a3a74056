/* The text shows the head of each list, and says where the rest is. */
#include <math.h>

#include "report/match_findings.h"
#include "report/text.h"

#define COUNT(value) irb_count_figure(value).text
#define PERCENT(value) irb_percent_figure(value).text
#define DECIMAL(value, decimals) irb_decimal_figure(value, decimals).text

enum { SHOWN = 5 };

/* A name must not be able to move the cursor, start a line or turn the text around. */
static void put_text(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        if (g_unichar_isprint(character))
            g_string_append_unichar(out, character);
        else
            g_string_append_printf(out, "\\u%04x", character);
    }
}

static void put_template(GString *out, const irb_template *template) {
    put_text(out, template->name);
    if (!template->label) return;
    g_string_append(out, " (");
    put_text(out, template->label);
    g_string_append_c(out, ')');
}

static void put_rest(GString *out, size_t count, size_t shown, const char *where) {
    if (count > shown)
        g_string_append_printf(out, "    and %s more in %s\n", COUNT(count - shown), where);
}

static void put_pair_heading(GString *out, const char *title) {
    g_string_append_printf(out, "  %s\n    %7s %6s %8s %7s\n", title, "score", "shift", "degrees",
                           "bits");
}

static void put_pair(GString *out, const irb_named_pair *pair) {
    g_string_append_printf(out, "    %7s %6d %8s %7s  ", DECIMAL(pair->score, 5), pair->shift,
                           DECIMAL(pair->degrees, 1), COUNT(pair->valid));
    put_template(out, pair->a);
    g_string_append(out, "  ");
    put_template(out, pair->b);
    g_string_append_c(out, '\n');
}

static void describe_pairs(GString *out, const char *title, const irb_named_pair *pairs,
                           size_t count) {
    if (count) put_pair_heading(out, title);
    for (size_t i = 0; i < count; i++) put_pair(out, &pairs[i]);
}

static void describe_identical(GString *out, const irb_audit *audit) {
    g_string_append_printf(out, "  Groups of identical templates: %s\n",
                           audit->identical_count ? COUNT(audit->identical_count) : "none");
    for (size_t i = 0; i < MIN(audit->identical_count, SHOWN); i++) {
        const irb_identical_group *group = &audit->identical[i];
        for (size_t t = 0; t < MIN(group->count, SHOWN); t++) {
            g_string_append(out, t ? " = " : "    ");
            if (group->templates[t]->is_probe) g_string_append(out, "probe ");
            put_template(out, group->templates[t]);
        }
        if (group->count > SHOWN)
            g_string_append_printf(out, " and %s more", COUNT(group->count - SHOWN));
        g_string_append(out, group->labels_differ ? "; labelled as different eyes\n" : "\n");
    }
    put_rest(out, audit->identical_count, SHOWN, "--json");
}

static void describe_culprits(GString *out, const irb_audit *audit) {
    if (!audit->culprit_count) return;
    g_string_append_printf(out, "  Templates behind failed pairs\n    %12s %11s\n", "failed pairs",
                           "valid bits");
    for (size_t i = 0; i < MIN(audit->culprit_count, SHOWN); i++) {
        const irb_culprit *culprit = &audit->culprits[i];
        g_string_append_printf(out, "    %12s %11s  %s", COUNT(culprit->failed_pairs),
                               COUNT(culprit->source->valid_bits),
                               culprit->source->is_probe ? "probe " : "");
        put_template(out, culprit->source);
        g_string_append_c(out, '\n');
    }
    put_rest(out, audit->culprit_count, SHOWN, "--json");
}

void irb_audit_describe(GString *out, const irb_match_result *result) {
    const irb_audit *audit = &result->audit;
    g_string_append(out, "\nAudit\n");
    describe_identical(out, audit);
    describe_pairs(out, result->labelled ? "Closest impostors" : "Closest pairs",
                   audit->closest_impostors, audit->closest_count);
    describe_pairs(out, "Worst genuine pairs", audit->worst_genuine, audit->worst_count);
    describe_culprits(out, audit);
}

/* At ranks 1, 2, 5, 10, 20, ... and the last. */
static void describe_cmc(GString *out, const irb_identification *found) {
    g_string_append_printf(out, "  CMC, over %s mated searches\n", COUNT(found->mated));
    for (int64_t rank = 1, i = 0;; rank = i++ % 3 == 1 ? rank * 5 / 2 : rank * 2) {
        int shown = (int)MIN(rank, found->top);
        g_string_append_printf(out, "    rank %-15d %9s\n", shown, PERCENT(found->cmc[shown - 1]));
        if (shown == found->top) return;
    }
}

static void describe_open_set(GString *out, const irb_identification *found) {
    g_string_append_printf(out, "  Open set, with %s non-mated searches%s\n",
                           COUNT(found->non_mated),
                           found->mates_withheld ? " made by withholding the probe's own eye" : "");
    g_string_append_printf(out, "  %-22s %9s %13s %9s %16s %16s\n", "", "threshold", "FPIR", "FNIR",
                           "false positives", "false negatives");
    for (size_t i = 0; i < found->point_count; i++) {
        const irb_open_set_point *point = &found->at_fpir[i];
        g_string_append_printf(out, "    at FPIR %-12s ", PERCENT(point->target));
        if (isnan(point->threshold))
            g_string_append(out, "too few searches, or no such threshold\n");
        else
            g_string_append_printf(out, "%9s %13s %9s %16s %16s\n", DECIMAL(point->threshold, 5),
                                   PERCENT(point->fpir), PERCENT(point->fnir),
                                   COUNT(point->false_positives), COUNT(point->false_negatives));
    }
}

void irb_identification_describe(GString *out, const irb_match_result *result) {
    const irb_identification *found = &result->identification;
    if (!found->top) return;
    g_string_append_printf(out, "\nIdentification, top %d%s\n", found->top,
                           result->probes ? "" : ", each template against all the others");
    if (found->mated) describe_cmc(out, found);
    if (found->non_mated) describe_open_set(out, found);

    put_pair_heading(out, "Candidates");
    size_t total = 0;
    for (const irb_search *search = found->searches; search < found->searches + found->search_count;
         search++)
        for (int i = 0; i < search->candidate_count; i++)
            if (total++ < 4 * SHOWN) put_pair(out, &search->candidates[i]);
    put_rest(out, total, 4 * SHOWN, "--json or --candidates FILE.csv");
}
