#include <math.h>

#include "report/match.h"

/* Equal error rates. */
static const double near_chance = 0.4, poor = 0.2;

const char *irb_poor_separation(const irb_evaluation *e) {
    double scored = (double)(e->genuine.count - e->genuine.failed);
    /* With few genuine pairs, d' can be below 0 by chance. So ask for three standard errors. */
    if (e->d_prime < -0.2 && e->d_prime * sqrt(scored) < -3)
        return "is inverted, with impostors closer than genuine pairs";
    if (e->eer >= near_chance) return "is near chance";
    return e->eer >= poor ? "is far worse than iris codes should give" : NULL;
}

/* The share of scored genuine pairs that could as well be impostors: twice those beyond the
 * impostors' mean. */
static double unmatched_share(const irb_evaluation *e) {
    if (isnan(e->impostor.mean) || isnan(e->genuine.mean)) return 0;
    uint64_t beyond = 0;
    for (int step = (int)(e->impostor.mean * IRB_SCORE_STEPS) + 1; step <= IRB_SCORE_STEPS; step++)
        beyond += e->genuine.bins[step];
    return fmin(1, 2.0 * (double)beyond / (double)(e->genuine.count - e->genuine.failed));
}

/* Whether many pairs of two labels lie far below the other impostors, as only one eye's do. */
static bool has_hidden_mates(const irb_evaluation *e) {
    double far = e->impostor.mean - fmax(0.1, 5 * e->impostor.std);
    uint64_t below = 0;
    for (int step = 0; step < far * IRB_SCORE_STEPS; step++) below += e->impostor.bins[step];
    return below > 2 + e->genuine.count / 10;
}

static void advise_on_causes(GStrvBuilder *advice, const irb_evaluation *e, const char *verdict) {
    const char *causes =
        2 * (double)e->genuine.failed > e->eer * (double)e->genuine.count
            ? "Many genuine pairs failed, so check the masks (--mask-means) and --min-bits."
        : has_hidden_mates(e)
            ? "Yet some pairs of different labels match closely, so the labels are the likely "
              "cause: check that each names one eye, and is that of its template."
            : "The likely causes are labels that do not each name one eye (left and right "
              "together, or rows out of order); bits read in the wrong layout (--format, --axes, "
              "--mask-means); templates of unlike encoders; and eyes tilted beyond --shifts.";
    IRB_ADVISE(advice, "The result %s (EER %s, d' %s). %s", verdict, PERCENT(e->eer),
               DECIMAL(e->d_prime, 2), causes);
}

/* Where one comparator does well, the data is not to blame for another. */
static void advise_on_separation(GStrvBuilder *advice, const irb_match_result *result) {
    const irb_evaluation *all = result->evaluations, *end = all + result->comparator_count;
    const irb_evaluation *best = all;
    for (const irb_evaluation *e = all; e < end; e++)
        if (e->eer < best->eer) best = e;
    if (irb_poor_separation(best)) {
        advise_on_causes(advice, best, irb_poor_separation(best));
        if (result->settings.has_model && result->comparator_count == 1)
            IRB_ADVISE(advice, "Or %s may not suit these templates: add --comparator minhd to see.",
                       best->comparator);
        return;
    }
    for (const irb_evaluation *e = all; e < end; e++)
        if (irb_poor_separation(e))
            IRB_ADVISE(advice,
                       "%s %s (EER %s, d' %s). As %s has an EER of %s on the same pairs, the cause "
                       "is the comparator or its model, which does not suit these templates.",
                       e->comparator, irb_poor_separation(e), PERCENT(e->eer),
                       DECIMAL(e->d_prime, 2), best->comparator, PERCENT(best->eer));
}

/* How often a pair that matches nowhere has its best shift at either limit: 2 in n, if the shifts
 * amount to n independent tries. They are fewer than 2K + 1, as neighbours score alike. Blom's
 * formula gives n from how far the search for the best shift lowers the impostors' mean. */
static double chance_at_limit(const irb_match_result *result) {
    double shifts = 2 * result->settings.shifts + 1, tries = shifts / 2;
    const irb_distribution *unshifted = &result->unshifted_impostor;
    for (int c = 0; c < result->comparator_count; c++) {
        const irb_evaluation *e = &result->evaluations[c];
        double deviations = (unshifted->mean - e->impostor.mean) / unshifted->std;
        if (g_str_equal(e->comparator, "minhd")) tries = 1.25 / erfc(deviations / G_SQRT2) - 0.25;
    }
    return 2 / fmax(2, fmin(tries, shifts));
}

static void advise_on_shifts(GStrvBuilder *advice, const irb_match_result *result) {
    /* Tilt has tails, so once this share of pairs is at the limit, many lie beyond it. */
    static const double often = 0.02;
    int shifts = result->settings.shifts, widest = result->settings.shape.angles / 2;
    double unmatched = unmatched_share(&result->evaluations[0]);
    if (!shifts && widest && unmatched > often)
        IRB_ADVISE(advice, "No shift was tried, so a tilted eye cannot match. Try --shifts %d.",
                   MIN(8, widest));
    /* Pairs that match nowhere say nothing of tilt, so their usual share and its standard error are
     * set aside. */
    double by_chance = unmatched * chance_at_limit(result);
    by_chance += sqrt(by_chance / (double)result->evaluations[0].genuine.count);
    if (result->evaluations[0].eer >= near_chance) return;
    if (shifts && shifts < widest && result->genuine_at_shift_limit - by_chance > often)
        IRB_ADVISE(advice,
                   "Try --shifts %d. %s of genuine pairs align best at the shift limit of %d, so "
                   "some are tilted further.",
                   MIN(2 * shifts, widest), PERCENT(result->genuine_at_shift_limit), shifts);
}

void irb_advise_on_rates(GStrvBuilder *advice, const irb_evaluation *e) {
    if (e->failed_to_enrol)
        IRB_ADVISE(advice,
                   "%s image%s failed to enrol. The error rates leave such failures out, so report "
                   "them too.",
                   COUNT(e->failed_to_enrol), irb_plural(e->failed_to_enrol));
    for (const irb_operating_point *p = e->at_fmr; p < e->at_fmr + e->target_count; p++)
        if (e->targets_given && isnan(p->threshold) && !isnan(e->eer))
            IRB_ADVISE(advice,
                       "No threshold is given for an FMR of %s. That takes at least %s impostor "
                       "pairs, and few of them tied for the best score; there are %s.",
                       irb_short_figure(p->target, 6).text,
                       COUNT((uint64_t)fmin(ceil(3 / p->target - 1e-6), 1e19)),
                       COUNT(e->impostor.count));
}

GStrv irb_match_advice(const irb_match_result *result) {
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();
    const irb_evaluation *first = &result->evaluations[0];
    if (!irb_result_pairs(result))
        IRB_ADVISE(advice, "There is no pair to compare.");
    else if (!result->labelled && !result->settings.keep_matches)
        IRB_ADVISE(advice, "Error rates need labels that name each template's eye. Give --labels, "
                           "--eye-pattern or --naming, or a 'labels' array in the .npz.");
    else if (result->labelled && !first->genuine.count)
        IRB_ADVISE(advice, "No pair is of one eye, so there is no genuine distribution.");
    else if (!first->impostor.count)
        IRB_ADVISE(advice, "Every pair is of one eye, so there is no impostor distribution.");
    advise_on_separation(advice, result);
    advise_on_shifts(advice, result);
    irb_advise_on_rates(advice, first);
    irb_advise_on_groups(advice, result);
    irb_advise_on_clusters(advice, result);

    size_t copies = result->audit.identical_count;
    if (copies && result->labelled)
        IRB_ADVISE(advice,
                   "The audit lists %s set%s of identical templates. Copies skew the rates.",
                   COUNT(copies), irb_plural(copies));
    if (irb_result_failed(result))
        IRB_ADVISE(advice,
                   "Failed pairs share fewer than %d valid bits (--min-bits) at every shift. They "
                   "have no score and count as non-matches.",
                   result->settings.min_bits);
    return g_strv_builder_end(advice);
}
