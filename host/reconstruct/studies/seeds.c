/* The seeds study: the paper's Table 3 and Figs. 8 to 11. */
#include <math.h>

#include "base/error.h"
#include "base/util.h"
#include "reconstruct/studies/study.h"
#include "stats/metrics.h"

static const double papers_threshold = 0.4, usual_fmr = 0.0001;

irb_seeds_options irb_seeds_defaults(void) {
    static const double fractions[] = {1.0 / 5, 1.0 / 6, 1.0 / 7};
    irb_seeds_options options = {.ising = irb_ising_defaults(),
                                 .templates = 100,
                                 .fractions = fractions,
                                 .fraction_count = IRB_LENGTH(fractions),
                                 .threshold = NAN,
                                 .shifts = IRB_DEFAULT,
                                 .search = true};
    options.ising.repeats = 100;
    options.ising.jv = options.ising.jh = NAN;
    return options;
}

static void trace_curve(irb_distribution distances, double threshold, irb_curve *curve) {
    enum { STRIDE = IRB_SCORE_STEPS / IRB_CURVE_STEPS };
    *curve = (irb_curve){.count = distances.count, .moments = {NAN, NAN}, .match_rate = NAN};
    if (distances.count == 0) return;
    curve->moments = (irb_ising_moments){distances.mean, distances.std};
    uint64_t within = 0;
    int last_match = isnan(threshold) ? -1 : irb_threshold_step(threshold);
    for (int step = 0; step <= IRB_SCORE_STEPS; step++) {
        within += distances.bins[step];
        if (step % STRIDE == 0) curve->within[step / STRIDE] = within;
        if (step == last_match) curve->match_rate = (double)within / (double)distances.count;
    }
}

/* Unless a threshold is given, templates of the paper's shape get the paper's. Others get the
 * gallery's own at an FMR of 0.01%, or at the least FMR that its impostor pairs can show. That
 * takes labels, and without them it stays NaN. */
static void choose_threshold(const irb_gallery *gallery, double given, irb_seeds_study *study) {
    if (isnan(given) && irb_is_papers_shape(gallery->shape)) given = papers_threshold;
    study->threshold = isnan(given) ? NAN : (double)irb_threshold_step(given) / IRB_SCORE_STEPS;
    study->threshold_fmr = NAN;
    if (!isnan(given) || !study->match) return;
    const irb_evaluation *minhd = &study->match->evaluations[0];
    uint64_t allowed =
        IRB_MAX(irb_whole_part(usual_fmr, minhd->impostor.count), IRB_STUDY_FALSE_MATCHES);
    if (allowed >= minhd->impostor.count - minhd->impostor.failed) return;
    irb_operating_point point = irb_point_allowing(minhd, allowed);
    study->threshold = point.threshold;
    study->threshold_fmr = point.fmr;
}

/* The threshold, Fig. 9's genuine curve and Fig. 11, as far as the gallery's labels allow. */
static irb_status match_gallery(const irb_gallery *gallery, const irb_seeds_options *options,
                                const irb_run_options *run, irb_seeds_study *study,
                                irb_error *error) {
    study->shifts = options->shifts == IRB_DEFAULT ? gallery->shifts : options->shifts;
    if (irb_gallery_text(gallery, IRB_LABEL, 0) && gallery->count > 1)
        IRB_TRY(irb_study_match(gallery, options->shifts, IRB_DEFAULT, run, &study->match, error));
    choose_threshold(gallery, options->threshold, study);

    const irb_match_result *match = study->match;
    const irb_distribution none = {0};
    trace_curve(match ? match->evaluations[0].genuine : none, study->threshold, &study->genuine);
    trace_curve(match ? match->unshifted_impostor : none, study->threshold, &study->impostor);
    study->binomial_dof = match ? match->degrees_of_freedom : NAN;
    return IRB_OK;
}

/* Whether reconstructions match as often as genuine pairs do. If all n genuine pairs match, the
 * rate to reach is n / (n + 1). Counting would then hang on the one worst reconstruction, which
 * gets worse with more repeats. So the rate is read from a normal curve that is fitted to their
 * distances. */
static bool reaches_genuine(const irb_seeds_study *study, const irb_curve *curve) {
    const irb_curve *genuine = &study->genuine;
    if (genuine->match_rate < 1 || curve->moments.std == 0)
        return curve->match_rate >= genuine->match_rate;
    double deviations = (study->threshold - curve->moments.mean) / curve->moments.std;
    return erfc(deviations / M_SQRT2) / 2 <= 1.0 / (genuine->count + 1);
}

/* The steps that bisecting this many positions can take. */
static uint64_t bisections(int span) {
    return span > 1 ? 32 - __builtin_clz(span - 1) : 0;
}

/* Bisects on the positions drawn in a plane, within the bracket that the rows give. More seeds are
 * the same seeds and others, which keeps the match rate all but monotonic. */
static irb_status search(irb_ising_job *job, const irb_ising_options *options,
                         irb_seeds_study *study, irb_error *error) {
    int planes = study->settings.shape.planes, sites = job->plan.sites;
    int too_few = -1, enough = sites; /* with every bit a seed, every distance is 0 */
    const irb_seeds_row *row, *end = study->rows + study->row_count;
    for (row = study->rows; row < end; row++)
        if (reaches_genuine(study, &row->reconstructed))
            enough = IRB_MIN(enough, row->seed_bits / planes);
    for (row = study->rows; row < end; row++)
        if (row->seed_bits / planes < enough) too_few = IRB_MAX(too_few, row->seed_bits / planes);

    job->items_in_all =
        job->items_before + bisections(enough - too_few) * irb_ising_plan_items(&job->plan);
    while (enough - too_few > 1) {
        int middle = (too_few + enough) / 2;
        irb_ising_options ising = irb_at_fraction(*options, (double)middle / sites);
        IRB_TRY(irb_ising_job_pass(job, &ising, NULL, NULL, error));
        irb_curve curve;
        trace_curve(irb_distribution_of(job->tally->reconstructed), study->threshold, &curve);
        study->trials[study->trial_count++] = (irb_seeds_trial){middle * planes, curve.match_rate};
        *(reaches_genuine(study, &curve) ? &enough : &too_few) = middle;
    }
    study->effective_dof = enough * planes;
    return IRB_OK;
}

static irb_status scan_fractions(irb_ising_job *job, const irb_gallery *gallery,
                                 const irb_seeds_options *options, const irb_run_options *run,
                                 irb_seeds_study *study, irb_error *error) {
    const double *fractions = options->fractions;
    IRB_TRY(irb_study_check(&options->ising, fractions, options->fraction_count, gallery->shape,
                            error));
    IRB_TRY(irb_threshold_check(options->threshold, error));
    irb_ising_options ising =
        irb_at_fraction(options->ising, fractions[options->fraction_count / 2]);
    IRB_TRY(irb_couplings_choose(gallery, &ising, run, &study->fitted, error));
    ising.fraction = fractions[0];
    study->rows = calloc(study->row_count = options->fraction_count, sizeof *study->rows);
    if (!study->rows) return IRB_OUT_OF_MEMORY(error);
    int sites = gallery->shape.rings * gallery->shape.angles;
    uint64_t passes = study->row_count + (options->search ? bisections(sites + 1) : 0);
    IRB_TRY(irb_study_open(gallery, options->templates, &ising, passes, run, job, error));
    study->settings = job->plan.settings;
    study->templates = job->plan.templates;
    study->effective_dof = -1;
    IRB_TRY(match_gallery(gallery, options, run, study, error));

    for (size_t i = 0; i < study->row_count; i++) {
        irb_seeds_row *row = &study->rows[i];
        ising = irb_at_fraction(ising, row->fraction = options->fractions[i]);
        IRB_TRY(irb_ising_job_pass(job, &ising, NULL, NULL, error));
        row->seed_bits = job->plan.settings.seed_bits;
        trace_curve(irb_distribution_of(job->tally->initial), study->threshold, &row->initial);
        trace_curve(irb_distribution_of(job->tally->reconstructed), study->threshold,
                    &row->reconstructed);
    }
    if (options->search && !isnan(study->genuine.match_rate))
        IRB_TRY(search(job, &ising, study, error));
    study->run = irb_ising_job_result(job).run;
    return IRB_OK;
}

irb_status irb_study_seeds(const irb_gallery *gallery, const irb_seeds_options *options,
                           const irb_run_options *run, irb_seeds_study **study, irb_error *error) {
    *study = calloc(1, sizeof **study);
    if (!*study) return IRB_OUT_OF_MEMORY(error);
    IRB_AUTO(irb_ising_job_close) irb_ising_job job = {0};
    irb_status status = scan_fractions(&job, gallery, options, run, *study, error);
    if (status == IRB_OK) return IRB_OK;
    irb_seeds_study_free(*study);
    *study = NULL;
    return status;
}

void irb_seeds_study_free(irb_seeds_study *study) {
    if (!study) return;
    irb_match_result_free(study->match);
    free(study->rows);
    free(study);
}
