#include "report/match.h"

#include "match/tally.h"
#include "report/text.h"

/* Tilt has tails, so once this share of best shifts is at the limit, many lie beyond it. */
static const double often_at_limit = 0.02;

char *irb_result_digest(const irb_match_result *result) {
    const irb_tally *tally = result->tally;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < tally->length; i++) {
        if (!tally->counts[i]) continue;
        uint64_t entry[] = {GUINT64_TO_LE(i), GUINT64_TO_LE(tally->counts[i])};
        g_checksum_update(sum, (const guchar *)entry, sizeof entry);
    }
    return g_strdup(g_checksum_get_string(sum));
}

#define ADVISE(list, ...) g_ptr_array_add(list, g_strdup_printf(__VA_ARGS__))

GStrv irb_result_advice(const irb_match_result *result) {
    GPtrArray *advice = g_ptr_array_new();
    const irb_match_settings *settings = &result->settings;
    const irb_evaluation *first = &result->evaluations[0];
    int widest = settings->shape.angles / 2;

    if (!irb_result_pairs(result))
        ADVISE(advice, "There is no pair to compare.");
    else if (!result->labelled)
        ADVISE(advice, "Error rates need labels that name each template's eye. Give --labels, "
                       "--eye-pattern or --naming, or a 'labels' array in the .npz.");
    else if (!first->genuine.count)
        ADVISE(advice, "No pair is of one eye, so there is no genuine distribution.");
    else if (!first->impostor.count)
        ADVISE(advice, "Every pair is of one eye, so there is no impostor distribution.");

    if (result->genuine_at_shift_limit > often_at_limit && settings->shifts > 0 &&
        settings->shifts < widest)
        ADVISE(advice,
               "%s of genuine pairs align best at the shift limit of %d, so some are tilted "
               "further. Try --shifts %d.",
               irb_percent_figure(result->genuine_at_shift_limit).text, settings->shifts,
               MIN(2 * settings->shifts, widest));
    if (irb_result_failed(result))
        ADVISE(advice,
               "Failed pairs share fewer than %d valid bits (--min-bits) at every shift. They "
               "have no score and count as non-matches.",
               settings->min_bits);
    g_ptr_array_add(advice, NULL);
    return (GStrv)g_ptr_array_free(advice, FALSE);
}
