/* The paper's experiments, section III. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "reconstruct/job.h"
#include "stats/metrics.h"

/* A job over some of a gallery's templates, run with one set of options after another. */
typedef struct experiment {
    size_t *chosen, templates;
    irb_ising_job *job;
    irb_ising_tally *tally; /* of the last pass */
} experiment;

static bool has_valid_bit(const irb_gallery *gallery, size_t index) {
    const uint8_t *mask = irb_gallery_mask(gallery, index);
    for (size_t i = 0; i < gallery->template_bytes; i++)
        if (mask[i]) return true;
    return false;
}

/* Evenly spaced, because galleries are mostly sorted by eye. */
static irb_status choose_templates(const irb_gallery *gallery, size_t wanted, experiment *trial,
                                   irb_error *error) {
    if (wanted < 1)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--templates is 0; it must be at least 1");
    trial->chosen = malloc(gallery->count * sizeof *trial->chosen);
    if (!trial->chosen) return IRB_OUT_OF_MEMORY(error);
    size_t usable = 0;
    for (size_t i = 0; i < gallery->count; i++)
        if (has_valid_bit(gallery, i)) trial->chosen[usable++] = i;
    if (usable == 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "every template is wholly masked; a mask bit of 1 must mean valid");
    trial->templates = IRB_MIN(wanted, usable);
    for (size_t i = 0; i < trial->templates; i++)
        trial->chosen[i] = trial->chosen[i * usable / trial->templates];
    return IRB_OK;
}

static irb_status experiment_open(experiment *trial, const irb_gallery *gallery, size_t templates,
                                  const irb_ising_options *first, uint64_t passes,
                                  const irb_run_options *run, irb_error *error) {
    IRB_TRY(choose_templates(gallery, templates, trial, error));
    trial->tally = malloc(sizeof *trial->tally);
    if (!trial->tally) return IRB_OUT_OF_MEMORY(error);
    irb_ising_job *job;
    IRB_TRY(irb_ising_job_open(gallery, trial->chosen, trial->templates, first, passes, run, &job,
                               error));
    trial->job = job;
    return IRB_OK;
}

static irb_status experiment_run(experiment *trial, const irb_ising_options *options,
                                 irb_error *error) {
    IRB_TRY(irb_ising_job_replan(trial->job, options, error));
    return irb_ising_job_pass(trial->job, NULL, NULL, trial->tally, error);
}

static void experiment_close(experiment *trial) {
    irb_ising_job_free(trial->job);
    free(trial->tally);
    free(trial->chosen);
}

irb_coupling_options irb_coupling_defaults(void) {
    static const double grid[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1};
    irb_coupling_options options = {.ising = irb_ising_defaults(),
                                    .templates = 1,
                                    .jv = grid,
                                    .jh = grid,
                                    .jv_count = IRB_LENGTH(grid),
                                    .jh_count = IRB_LENGTH(grid)};
    options.ising.fraction = 1.0 / 4;
    options.ising.repeats = 100;
    return options;
}

static irb_ising_options grid_point(const irb_coupling_options *options, size_t point) {
    irb_ising_options ising = options->ising;
    ising.jv = options->jv[point / options->jh_count];
    ising.jh = options->jh[point % options->jh_count];
    ising.marginals = false;
    return ising;
}

static double *copy_of(const double *values, size_t count) {
    double *copy = malloc(count * sizeof *copy);
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

/* Every point gets the same seeds and random numbers, so differences between points are sharper
 * than their deviations suggest. */
static irb_status scan_grid(experiment *trial, const irb_gallery *gallery,
                            const irb_coupling_options *options, const irb_run_options *run,
                            irb_coupling_study *study, irb_error *error) {
    size_t points = options->jv_count * options->jh_count;
    if (points == 0) return IRB_FAIL(error, IRB_ERROR_USAGE, "--jv and --jh each need a value");
    irb_ising_options ising;
    for (size_t point = points; point-- > 0;) {
        ising = grid_point(options, point);
        IRB_TRY(irb_ising_check(&ising, gallery->shape, error));
    }
    study->jv = copy_of(options->jv, study->jv_count = options->jv_count);
    study->jh = copy_of(options->jh, study->jh_count = options->jh_count);
    study->distance = calloc(points, sizeof *study->distance);
    if (!study->jv || !study->jh || !study->distance) return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(experiment_open(trial, gallery, options->templates, &ising, points, run, error));

    for (size_t point = 0; point < points; point++) {
        ising = grid_point(options, point);
        IRB_TRY(experiment_run(trial, &ising, error));
        irb_ising_result result = irb_ising_job_result(trial->job, trial->tally);
        study->distance[point] = result.reconstructed;
        if (point > 0 && result.reconstructed.mean >= study->best.mean) continue;
        study->settings = result.settings;
        study->initial = result.initial;
        study->best = result.reconstructed;
    }
    study->templates = trial->templates;
    study->run = irb_ising_job_info(trial->job);
    return IRB_OK;
}

irb_status irb_study_coupling(const irb_gallery *gallery, const irb_coupling_options *options,
                              const irb_run_options *run, irb_coupling_study **study,
                              irb_error *error) {
    *study = calloc(1, sizeof **study);
    if (!*study) return IRB_OUT_OF_MEMORY(error);
    experiment trial = {0};
    irb_status status = scan_grid(&trial, gallery, options, run, *study, error);
    experiment_close(&trial);
    if (status == IRB_OK) return IRB_OK;
    irb_coupling_study_free(*study);
    *study = NULL;
    return status;
}

void irb_coupling_study_free(irb_coupling_study *study) {
    if (!study) return;
    free(study->jv);
    free(study->jh);
    free(study->distance);
    free(study);
}

irb_seeds_options irb_seeds_defaults(void) {
    static const double fractions[] = {1.0 / 5, 1.0 / 6, 1.0 / 7};
    irb_seeds_options options = {.ising = irb_ising_defaults(),
                                 .templates = 100,
                                 .fractions = fractions,
                                 .fraction_count = IRB_LENGTH(fractions),
                                 .threshold = 0.4,
                                 .shifts = IRB_DEFAULT,
                                 .search = true};
    options.ising.repeats = 100;
    return options;
}

static irb_ising_options at_fraction(const irb_seeds_options *options, double fraction) {
    irb_ising_options ising = options->ising;
    ising.fraction = fraction;
    ising.seed_mask = NULL;
    ising.marginals = false;
    return ising;
}

static void trace_curve(irb_distribution distances, double threshold, irb_curve *curve) {
    enum { STRIDE = IRB_SCORE_STEPS / IRB_CURVE_STEPS };
    *curve = (irb_curve){.count = distances.count, .moments = {NAN, NAN}, .match_rate = NAN};
    if (distances.count == 0) return;
    curve->moments = (irb_ising_moments){distances.mean, distances.std};
    uint64_t within = 0;
    for (int step = 0, last_match = irb_threshold_step(threshold); step <= IRB_GRID; step++) {
        within += distances.bins[step];
        if (step % STRIDE == 0) curve->within[step / STRIDE] = within;
        if (step == last_match) curve->match_rate = (double)within / (double)distances.count;
    }
}

/* Fig. 9's genuine curve and Fig. 11, as far as the gallery's labels allow. */
static irb_status match_gallery(const irb_gallery *gallery, const irb_seeds_options *options,
                                const irb_run_options *run, irb_seeds_study *study,
                                irb_error *error) {
    trace_curve((irb_distribution){0}, study->threshold, &study->genuine);
    study->impostor = study->genuine;
    study->binomial_dof = NAN;
    study->shifts = options->shifts == IRB_DEFAULT ? gallery->shifts : options->shifts;
    if (!gallery->text[IRB_LABEL] || gallery->count < 2) return IRB_OK;

    irb_match_options matching = irb_match_defaults();
    matching.shifts = options->shifts;
    matching.audit_length = matching.resamples = 0;
    IRB_TRY(irb_match(gallery, NULL, &matching, run, &study->match, error));
    const irb_match_result *result = study->match;
    trace_curve(result->evaluations[0].genuine, study->threshold, &study->genuine);
    trace_curve(result->unshifted_impostor, study->threshold, &study->impostor);
    study->binomial_dof = result->degrees_of_freedom;
    return IRB_OK;
}

/* The steps that bisecting this many positions can take. */
static uint64_t bisections(int span) {
    return span > 1 ? 32 - __builtin_clz(span - 1) : 0;
}

/* Bisects on the positions drawn in a plane, within the bracket that the rows give. More seeds are
 * the same seeds and others, which keeps the match rate all but monotonic. */
static irb_status search(experiment *trial, const irb_seeds_options *options,
                         irb_seeds_study *study, irb_error *error) {
    irb_ising_job *job = trial->job;
    int planes = study->settings.shape.planes, sites = job->plan.sites;
    int too_few = -1, enough = sites; /* with every bit a seed, every distance is 0 */
    const irb_seeds_row *row, *end = study->rows + study->row_count;
    for (row = study->rows; row < end; row++)
        if (row->reconstructed.match_rate >= study->genuine.match_rate)
            enough = IRB_MIN(enough, row->seed_bits / planes);
    for (row = study->rows; row < end; row++)
        if (row->seed_bits / planes < enough) too_few = IRB_MAX(too_few, row->seed_bits / planes);

    job->items_in_all = job->items_before + bisections(enough - too_few) * irb_ising_job_items(job);
    while (enough - too_few > 1) {
        int middle = (too_few + enough) / 2;
        irb_ising_options ising = at_fraction(options, (double)middle / sites);
        IRB_TRY(experiment_run(trial, &ising, error));
        irb_curve curve;
        trace_curve(irb_distribution_of(trial->tally->reconstructed), study->threshold, &curve);
        study->trials[study->trial_count++] = (irb_seeds_trial){middle * planes, curve.match_rate};
        *(curve.match_rate >= study->genuine.match_rate ? &enough : &too_few) = middle;
    }
    study->effective_dof = enough * planes;
    return IRB_OK;
}

static irb_status scan_fractions(experiment *trial, const irb_gallery *gallery,
                                 const irb_seeds_options *options, const irb_run_options *run,
                                 irb_seeds_study *study, irb_error *error) {
    if (options->fraction_count == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--fraction needs a value");
    if (!(options->threshold >= 0 && options->threshold <= 1))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--threshold is %g; it must be from 0 to 1",
                        options->threshold);
    irb_ising_options ising;
    for (size_t i = options->fraction_count; i-- > 0;) {
        ising = at_fraction(options, options->fractions[i]);
        IRB_TRY(irb_ising_check(&ising, gallery->shape, error));
    }
    study->rows = calloc(study->row_count = options->fraction_count, sizeof *study->rows);
    if (!study->rows) return IRB_OUT_OF_MEMORY(error);
    int sites = gallery->shape.rings * gallery->shape.angles;
    uint64_t passes = study->row_count + (options->search ? bisections(sites + 1) : 0);
    IRB_TRY(experiment_open(trial, gallery, options->templates, &ising, passes, run, error));
    study->settings = trial->job->plan.settings;
    study->templates = trial->templates;
    study->threshold = (double)irb_threshold_step(options->threshold) / IRB_GRID;
    study->effective_dof = -1;
    IRB_TRY(match_gallery(gallery, options, run, study, error));

    for (size_t i = 0; i < study->row_count; i++) {
        irb_seeds_row *row = &study->rows[i];
        ising = at_fraction(options, row->fraction = options->fractions[i]);
        IRB_TRY(experiment_run(trial, &ising, error));
        row->seed_bits = trial->job->plan.settings.seed_bits;
        trace_curve(irb_distribution_of(trial->tally->initial), study->threshold, &row->initial);
        trace_curve(irb_distribution_of(trial->tally->reconstructed), study->threshold,
                    &row->reconstructed);
    }
    if (options->search && study->genuine.count > 0) IRB_TRY(search(trial, options, study, error));
    study->run = irb_ising_job_info(trial->job);
    return IRB_OK;
}

irb_status irb_study_seeds(const irb_gallery *gallery, const irb_seeds_options *options,
                           const irb_run_options *run, irb_seeds_study **study, irb_error *error) {
    *study = calloc(1, sizeof **study);
    if (!*study) return IRB_OUT_OF_MEMORY(error);
    experiment trial = {0};
    irb_status status = scan_fractions(&trial, gallery, options, run, *study, error);
    experiment_close(&trial);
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
