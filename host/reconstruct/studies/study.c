#include "reconstruct/studies/study.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"

enum { FITTING_TEMPLATES = 16 };

irb_status irb_study_open(const irb_gallery *gallery, size_t templates,
                          const irb_ising_options *options, uint64_t passes,
                          const irb_run_options *run, irb_ising_job *job, irb_error *error) {
    if (templates < 1)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--templates is 0; it must be at least 1");
    size_t *chosen = job->plan.chosen = irb_alloc_zeros(gallery->count, sizeof *chosen), usable = 0;
    if (!chosen) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < gallery->count; i++)
        if (irb_bit_rows_ones(irb_gallery_mask(gallery, i), gallery->template_bytes))
            chosen[usable++] = i;
    if (usable == 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "every template is wholly masked; a mask bit of 1 must mean valid");
    /* Evenly spaced, because galleries are mostly sorted by eye. */
    templates = IRB_MIN(templates, usable);
    for (size_t i = 0; i < templates; i++) chosen[i] = chosen[i * usable / templates];
    job->plan.gallery = gallery;
    job->plan.templates = templates;
    return irb_ising_job_open(job, options, passes, run, error);
}

irb_ising_options irb_at_fraction(irb_ising_options options, double fraction) {
    options.fraction = fraction;
    options.seed_mask = NULL;
    options.marginals = false;
    return options;
}

static irb_ising_options with_papers_couplings(irb_ising_options options) {
    if (isnan(options.jv)) options.jv = irb_ising_defaults().jv;
    if (isnan(options.jh)) options.jh = irb_ising_defaults().jh;
    return options;
}

irb_status irb_study_check(const irb_ising_options *options, const double *fractions, size_t count,
                           irb_shape shape, irb_error *error) {
    if (count == 0) return IRB_FAIL(error, IRB_ERROR_USAGE, "--fraction needs a value");
    for (size_t i = 0; i < count; i++) {
        irb_ising_options ising = irb_at_fraction(with_papers_couplings(*options), fractions[i]);
        IRB_TRY(irb_ising_check(&ising, shape, error));
    }
    return IRB_OK;
}

/* The values that a fitted coupling can take. The distance changes little between neighbours. */
static const double ladder[] = {0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.4, 2, 3};

/* Tries each of the `varied` couplings of `options` at every value in turn, until none improves. */
static irb_status descend(irb_ising_job *job, irb_ising_options *options, double *const *varied,
                          int count, irb_error *error) {
    IRB_TRY(irb_ising_job_pass(job, options, NULL, NULL, error));
    double least = irb_ising_job_result(job).reconstructed.mean;
    for (int turn = 0, settled = 0; settled < count; turn++) {
        double *coupling = varied[turn % count], first = *coupling, best = first;
        for (size_t i = 0; i < IRB_LENGTH(ladder); i++) {
            *coupling = ladder[i];
            IRB_TRY(irb_ising_job_pass(job, options, NULL, NULL, error));
            double mean = irb_ising_job_result(job).reconstructed.mean;
            if (mean < least) least = mean, best = ladder[i];
        }
        *coupling = best;
        settled = best == first ? settled + 1 : 1;
    }
    return IRB_OK;
}

irb_status irb_couplings_choose(const irb_gallery *gallery, irb_ising_options *options,
                                const irb_run_options *run, bool *fitted, irb_error *error) {
    irb_ising_options trial = with_papers_couplings(*options);
    double *varied[2];
    int count = 0;
    if (isnan(options->jh)) varied[count++] = &trial.jh;
    if (isnan(options->jv)) varied[count++] = &trial.jv;
    *fitted =
        count > 0 && options->method != IRB_ISING_KRIGING && !irb_is_papers_shape(gallery->shape);

    if (*fitted) {
        /* The Ising methods share one model, and this is by far the quickest of them. */
        trial.method = IRB_ISING_CHECKERBOARD;
        trial.learn_from = NULL;
        trial.repeats = 1;
        IRB_AUTO(irb_ising_job_close) irb_ising_job job = {0};
        IRB_TRY(irb_study_open(gallery, FITTING_TEMPLATES, &trial, 4 * IRB_LENGTH(ladder), run,
                               &job, error));
        IRB_TRY(descend(&job, &trial, varied, count, error));
    }
    options->jv = trial.jv;
    options->jh = trial.jh;
    return IRB_OK;
}

irb_status irb_threshold_check(double threshold, irb_error *error) {
    if (isnan(threshold) || (threshold >= 0 && threshold <= 1)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "--threshold is %g; it must be from 0 to 1", threshold);
}

irb_status irb_study_match(const irb_gallery *gallery, int shifts, int min_bits,
                           const irb_run_options *run, irb_match_result **match, irb_error *error) {
    irb_match_options options = irb_match_defaults();
    options.shifts = shifts;
    options.min_bits = min_bits;
    options.resamples = 0;
    return irb_match(gallery, NULL, &options, run, match, error);
}
