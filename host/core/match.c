/* irb_match: from a request to its tally, and from the tally to a result. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "core/crew.h"
#include "core/device.h"
#include "core/error.h"
#include "core/metrics.h"
#include "core/tiling.h"

typedef struct {
    const irb_plan *plan;
    irb_tally *tally;
} tallying;

static void take_pairs(void *context, const irb_scored_pair *pairs, size_t count) {
    const tallying *t = context;
    irb_tally_add_pairs(t->tally, t->plan, pairs, count);
}

static void add_bins(void *context, const uint32_t *bins) {
    const tallying *t = context;
    irb_tally_add_bins(t->tally, bins);
}

static irb_status tally_plan(const irb_plan *plan, const irb_run_options *run,
                             irb_match_result *result, irb_error *error) {
    if (!(result->tally = irb_tally_create(plan))) return IRB_OUT_OF_MEMORY(error);
    irb_job job = {.region = irb_whole_region(plan),
                   .take = take_pairs,
                   .add_bins = add_bins,
                   .context = &(tallying){plan, result->tally},
                   .pairs_total = irb_plan_pairs(plan)};
    job.end = irb_tile_count(&job.region);

    irb_crew crew;
    irb_status status = irb_crew_open(&crew, plan, run, error);
    if (status == IRB_OK) status = irb_crew_run(&crew, &job, &run->observer, error);
    result->run = crew.info;
    irb_crew_close(&crew);
    return status;
}

static void describe_plan(const irb_plan *plan, const irb_match_options *options,
                          irb_match_result *result) {
    result->templates = plan->b.count;
    result->probes = plan->triangle ? 0 : plan->a.count;
    result->left_out = plan->left_out;
    result->labelled = plan->labelled;
    result->eyes = plan->eye_count;
    result->comparator_count = plan->rules.comparator_count;
    for (int c = 0; c < result->comparator_count; c++)
        result->evaluations[c].comparator = irb_comparator_name(plan->rules.comparator[c]);

    irb_match_settings *settings = &result->settings;
    *settings = (irb_match_settings){.shape = plan->shape,
                                     .shifts = plan->rules.shifts,
                                     .min_bits = plan->rules.min_bits,
                                     .rotation = plan->rotation,
                                     .same_side = options->same_side,
                                     .cross_session = options->cross_session,
                                     .typical_bits = plan->typical_bits ? plan->typical_bits : NAN};
    const irb_model *model = options->model;
    if (!model) return;
    settings->has_model = true;
    settings->baseline = model->baseline;
    settings->sigma = model->sigma;
    settings->residual_min = model->residual_min;
    settings->residual_max = model->residual_max;
    settings->training_eyes = model->training_eye_count;
}

static irb_status match_plan(const irb_plan *plan, const irb_match_options *options,
                             const irb_run_options *run, irb_match_result *result,
                             irb_error *error) {
    describe_plan(plan, options, result);
    if (options->model && plan->left_out)
        irb_note(&run->observer, "%zu templates of the model's training eyes are left out",
                 plan->left_out);
    if (!plan->triangle && !plan->b.gallery->text[IRB_LABEL] != !plan->a.gallery->text[IRB_LABEL])
        irb_note(&run->observer, "only the %s labels, so no pair is known to be genuine",
                 plan->b.gallery->text[IRB_LABEL] ? "gallery has" : "probes have");
    IRB_TRY(tally_plan(plan, run, result, error));
    return irb_result_evaluate(result, options->thresholds, options->threshold_count, error);
}

irb_status irb_match(const irb_gallery *gallery, const irb_gallery *probes,
                     const irb_match_options *options, const irb_run_options *run,
                     irb_match_result **result, irb_error *error) {
    double start = omp_get_wtime();
    irb_match_options defaults = irb_match_defaults();
    if (!options) options = &defaults;
    *result = NULL;
    irb_plan *plan;
    IRB_TRY(irb_plan_create(gallery, probes, options, &plan, error));

    irb_match_result *made = calloc(1, sizeof *made);
    irb_status status = made ? match_plan(plan, options, irb_run_or_default(run), made, error)
                             : IRB_OUT_OF_MEMORY(error);
    irb_plan_free(plan);
    if (status != IRB_OK) {
        irb_match_result_free(made);
        return status;
    }
    made->run.seconds = omp_get_wtime() - start;
    *result = made;
    return IRB_OK;
}

void irb_match_result_free(irb_match_result *result) {
    if (!result) return;
    for (int c = 0; c < result->comparator_count; c++) free(result->evaluations[c].at_threshold);
    free(result->tally);
    free(result);
}
