/* The attack study: how often a template rebuilt from leaked bits is accepted. */
#include <inttypes.h>
#include <math.h>
#include <omp.h>

#include "base/error.h"
#include "base/parallel.h"
#include "base/util.h"
#include "reconstruct/studies/study.h"
#include "stats/metrics.h"

enum { SEARCH_PRECISION = 50 }; /* the search ends within a fiftieth of the leak */
enum { USUAL_SEARCH_PASSES = 6 };

typedef struct attacker {
    const irb_gallery *gallery;
    const irb_attack_options *options;
    irb_attack_study *study;
    irb_ising_options ising;               /* with the couplings chosen */
    irb_ising_job jobs[IRB_ISING_METHODS]; /* one for each of options->methods */

    /* Reconstructing and matching take turns, so the caller's progress counts whole passes. */
    const irb_observer *observer;
    irb_run_options run;
    uint64_t passes_done, passes;
} attacker;

irb_attack_options irb_attack_defaults(void) {
    static const double fractions[] = {1.0 / 24, 1.0 / 16, 1.0 / 12, 1.0 / 9, 1.0 / 6, 1.0 / 4};
    static const irb_ising_method methods[] = {IRB_ISING_CHECKERBOARD, IRB_ISING_KRIGING};
    irb_attack_options options = {.ising = irb_ising_defaults(),
                                  .methods = methods,
                                  .method_count = IRB_LENGTH(methods),
                                  .fractions = fractions,
                                  .fraction_count = IRB_LENGTH(fractions),
                                  .templates = 1000,
                                  .fmr = 0.0001,
                                  .threshold = NAN,
                                  .shifts = IRB_DEFAULT,
                                  .min_bits = IRB_DEFAULT,
                                  .search = true};
    options.ising.jv = options.ising.jh = NAN;
    return options;
}

static bool report_passes(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    const attacker *a = context;
    return irb_progress(a->observer, a->passes_done, IRB_MAX(a->passes, a->passes_done + 1),
                        NULL) == IRB_OK;
}

static void pass_note_on(void *context, const char *message) {
    irb_note(((const attacker *)context)->observer, "%s", message);
}

static irb_ising_options options_of(const attacker *a, size_t method, double fraction) {
    irb_ising_options ising = irb_at_fraction(a->ising, fraction);
    ising.seed_mask = a->ising.seed_mask;
    ising.method = a->options->methods[method];
    if (ising.method != IRB_ISING_KRIGING) ising.learn_from = NULL;
    return ising;
}

static bool uses(const irb_attack_options *options, size_t before, irb_ising_method method) {
    for (size_t i = 0; i < before; i++)
        if (options->methods[i] == method) return true;
    return false;
}

static irb_status check(const attacker *a, irb_error *error) {
    const irb_attack_options *options = a->options;
    if (options->method_count == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--method needs a value");
    for (size_t i = 0; i < options->method_count; i++) {
        irb_ising_options ising = options_of(a, i, 0);
        IRB_TRY(irb_study_check(&ising, options->fractions, options->fraction_count,
                                a->gallery->shape, error));
        if (uses(options, i, ising.method))
            return IRB_FAIL(error, IRB_ERROR_USAGE, "--method %s is given twice",
                            irb_ising_method_name(ising.method));
    }
    if (options->ising.learn_from && !uses(options, options->method_count, IRB_ISING_KRIGING))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--learn-from needs --method kriging");
    IRB_TRY(irb_threshold_check(options->threshold, error));
    if (!(options->fmr > 0 && options->fmr < 1))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--fmr is %g; it must be between 0 and 1",
                        options->fmr);
    if (!irb_gallery_text(a->gallery, IRB_LABEL, 0))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the attack study must know which templates are of one eye; give --labels, "
                        "--naming or --eye-pattern");
    return IRB_OK;
}

static irb_status fix_threshold(attacker *a, const irb_run_options *run, irb_error *error) {
    const irb_attack_options *options = a->options;
    irb_attack_study *study = a->study;
    IRB_TRY(
        irb_study_match(a->gallery, options->shifts, options->min_bits, run, &study->match, error));
    const irb_evaluation *minhd = &study->match->evaluations[0];
    bool given = !isnan(options->threshold);
    study->target_fmr = given ? NAN : options->fmr;
    study->point =
        given ? irb_point_at(minhd, irb_threshold_step(options->threshold))
              : irb_point_allowing(minhd, irb_whole_part(options->fmr, minhd->impostor.count));
    if (!isnan(study->point.threshold)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "no threshold gives an FMR of %g on this gallery: that takes %.0f impostor "
                    "pairs, and it has %" PRIu64 "; give a larger --fmr, or --threshold",
                    options->fmr, ceil(IRB_STUDY_FALSE_MATCHES / options->fmr),
                    minhd->impostor.count);
}

static irb_status open_jobs(attacker *a, irb_error *error) {
    const irb_attack_options *options = a->options;
    irb_attack_study *study = a->study;
    irb_ising_options middle = options_of(a, 0, options->fractions[options->fraction_count / 2]);
    if (study->method_count > 1) middle.method = IRB_ISING_CHECKERBOARD; /* one has couplings */
    IRB_TRY(irb_couplings_choose(a->gallery, &middle, &a->run, &study->fitted, error));
    a->ising.jv = middle.jv;
    a->ising.jh = middle.jh;

    for (size_t i = 0; i < study->method_count; i++) {
        irb_ising_options ising = options_of(a, i, options->fractions[0]);
        irb_run_options run = a->run;
        if (ising.method != IRB_ISING_CHECKERBOARD) run.device = "cpu";
        IRB_TRY(irb_study_open(a->gallery, options->templates, &ising, study->fraction_count, &run,
                               &a->jobs[i], error));
        study->methods[i] = a->jobs[i].plan.settings;
        study->templates = a->jobs[i].plan.templates; /* the same for all */
    }
    return IRB_OK;
}

static irb_status attack(attacker *a, size_t method, double fraction, bool baselines,
                         irb_attack attacks[IRB_FORGERIES], irb_error *error) {
    irb_ising_options ising = options_of(a, method, fraction);
    IRB_TRY(
        irb_attack_pass(&a->jobs[method], &ising, a->study, &a->run, baselines, attacks, error));
    a->passes_done++;
    return IRB_OK;
}

/* Keeps the attack if it succeeds from fewer bits than any before it, or more often from as few. */
static bool consider(irb_attack_study *study, const irb_attack *attempt) {
    const irb_attack *least = &study->least_leak;
    if (!(attempt->same_eye.rate >= 0.5)) return false;
    if (!least->method || attempt->seed_bits < least->seed_bits ||
        (attempt->seed_bits == least->seed_bits && attempt->same_eye.rate > least->same_eye.rate))
        study->least_leak = *attempt;
    return true;
}

/* Looks for a leak below the least so far, by bisecting the number of seeds in a plane. While the
 * least is another method's, it tries just under that, where one failure ends the search. */
static irb_status search(attacker *a, size_t method, irb_error *error) {
    irb_shape shape = a->gallery->shape;
    const irb_attack *least = &a->study->least_leak;
    const irb_attack *rows = a->study->attacks + method * a->study->fraction_count;
    int sites = shape.rings * shape.angles, too_few = 0;
    int enough = least->method ? least->seed_bits / shape.planes : sites + 1;
    for (size_t i = 0; i < a->study->fraction_count; i++)
        if (rows[i].seed_bits / shape.planes < enough)
            too_few = IRB_MAX(too_few, rows[i].seed_bits / shape.planes);

    for (int slack; enough - too_few > (slack = IRB_MAX(enough / SEARCH_PRECISION, 1));) {
        int next = least->method == rows->method ? (too_few + enough) / 2 : enough - slack;
        irb_attack attempt[IRB_FORGERIES];
        IRB_TRY(attack(a, method, (double)next / sites, false, attempt, error));
        *(consider(a->study, attempt) ? &enough : &too_few) = next;
    }
    return IRB_OK;
}

static irb_status run_study(attacker *a, const irb_run_options *run, irb_error *error) {
    irb_attack_study *study = a->study;
    size_t methods = study->method_count = a->options->method_count;
    size_t fractions = study->fraction_count = a->ising.seed_mask ? 1 : a->options->fraction_count;
    IRB_TRY(check(a, error));
    IRB_TRY(fix_threshold(a, run, error));
    study->searched =
        a->options->search && !a->ising.seed_mask && study->match->evaluations[0].genuine.count > 0;
    a->passes = methods * (fractions + (study->searched ? USUAL_SEARCH_PASSES : 0));
    IRB_TRY(open_jobs(a, error));
    study->attack_count = (methods + 2) * fractions;
    study->attacks = calloc(study->attack_count, sizeof *study->attacks);
    if (!study->attacks) return IRB_OUT_OF_MEMORY(error);

    for (size_t method = 0; method < methods; method++)
        for (size_t i = 0; i < fractions; i++) {
            irb_attack made[IRB_FORGERIES];
            IRB_TRY(attack(a, method, a->options->fractions[i], method == 0, made, error));
            study->attacks[method * fractions + i] = made[IRB_FORGERY_REBUILT];
            consider(study, &made[IRB_FORGERY_REBUILT]);
            if (method > 0) continue;
            study->attacks[methods * fractions + i] = made[IRB_FORGERY_RANDOM_FILL];
            study->attacks[(methods + 1) * fractions + i] = made[IRB_FORGERY_MASKED];
        }
    for (size_t method = 0; study->searched && method < methods; method++)
        IRB_TRY(search(a, method, error));
    study->run = irb_ising_job_result(&a->jobs[0]).run;
    return IRB_OK;
}

irb_status irb_study_attack(const irb_gallery *gallery, const irb_attack_options *options,
                            const irb_run_options *run, irb_attack_study **study,
                            irb_error *error) {
    *study = calloc(1, sizeof **study);
    if (!*study) return IRB_OUT_OF_MEMORY(error);
    run = irb_run_or_default(run);
    attacker a = {.gallery = gallery,
                  .options = options,
                  .study = *study,
                  .ising = options->ising,
                  .observer = &run->observer,
                  .run = *run};
    a.run.observer = (irb_observer){report_passes, pass_note_on, &a};
    double started = omp_get_wtime();
    irb_status status = run_study(&a, run, error);
    (*study)->run.seconds = omp_get_wtime() - started;
    for (int i = 0; i < IRB_ISING_METHODS; i++) irb_ising_job_close(&a.jobs[i]);
    if (status == IRB_OK) return IRB_OK;
    irb_attack_study_free(*study);
    *study = NULL;
    return status;
}

void irb_attack_study_free(irb_attack_study *study) {
    if (!study) return;
    irb_match_result_free(study->match);
    free(study->attacks);
    free(study);
}
