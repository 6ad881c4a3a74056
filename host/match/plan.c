#include "match/plan.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "match/comparators.h"
#include "match/pair_list.h"
#include "match/sets.h"

enum { MOST_AUDIT_LENGTH = 10000, LEAST_RESAMPLES = 100, MOST_RESAMPLES = 100000 };

irb_match_options irb_match_defaults(void) {
    return (irb_match_options){.shifts = IRB_DEFAULT,
                               .min_bits = IRB_DEFAULT,
                               .typical_bits = IRB_DEFAULT,
                               .audit_length = 10,
                               .resamples = 400};
}

static irb_status check_protocol(const irb_match_options *options, irb_error *error) {
    if (options->top < 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--top is %d; it must be 1 or more", options->top);
    if (options->fpir_count && !options->top)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--fpir is for identification; add --top K");
    for (size_t i = 0; i < options->fpir_count; i++)
        if (!(options->fpirs[i] > 0 && options->fpirs[i] <= 1))
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "--fpir is %g; it is a fraction above 0, such as 0.01 for 1%%",
                            options->fpirs[i]);
    if (options->audit_length < 0 || options->audit_length > MOST_AUDIT_LENGTH)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--audit is %d; it must be from 0 to %d",
                        options->audit_length, MOST_AUDIT_LENGTH);
    if (options->resamples &&
        (options->resamples < LEAST_RESAMPLES || options->resamples > MOST_RESAMPLES))
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--resamples is %d; it must be from %d to %d, or 0 for no intervals",
                        options->resamples, LEAST_RESAMPLES, MOST_RESAMPLES);
    return IRB_OK;
}

irb_status irb_match_check(const irb_match_options *options, irb_error *error) {
    for (size_t i = 0; i < options->threshold_count; i++)
        if (!(options->thresholds[i] >= 0 && options->thresholds[i] <= 1))
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "--threshold is %g; it is a distance from 0 to 1",
                            options->thresholds[i]);
    IRB_TRY(check_protocol(options, error));
    return irb_comparators_list(options, &(irb_rules){0}, error);
}

static irb_status resolve_shifts(const irb_gallery *gallery, const irb_match_options *options,
                                 irb_rules *rules, irb_error *error) {
    int angles = gallery->shape.angles, bits = irb_shape_bits(gallery->shape);
    rules->shifts = options->shifts == IRB_DEFAULT ? gallery->shifts : options->shifts;
    rules->min_bits =
        options->min_bits == IRB_DEFAULT ? (int)irb_divide_up(bits, 10) : options->min_bits;
    rules->narrow = bits < 1 << 15;
    if (rules->shifts < 0 || rules->shifts > angles / 2)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--shifts is %d; with %d angles it must be from 0 to %d", rules->shifts,
                        angles, angles / 2);
    if (rules->min_bits < 1 || rules->min_bits > bits)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--min-bits is %d; it must be from 1 to the template's %d bits",
                        rules->min_bits, bits);
    return IRB_OK;
}

static irb_status check_model(const irb_plan *plan, const irb_model *model, irb_error *error) {
    if (!irb_shape_equal(model->shape, plan->shape))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the model's geometry is " IRB_SHAPE_FORMAT
                        " and the gallery's is " IRB_SHAPE_FORMAT "; train one on such templates",
                        IRB_SHAPE_VALUES(model->shape), IRB_SHAPE_VALUES(plan->shape));
    if (model->shifts != plan->rules.shifts)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the model was trained with %d shifts each way and this run has %d; "
                        "give --shifts %d or train again",
                        model->shifts, plan->rules.shifts, model->shifts);
    return IRB_OK;
}

static irb_status fill_plan(irb_plan *plan, const irb_gallery *gallery, const irb_gallery *probes,
                            const irb_match_options *options, irb_error *error) {
    if (probes && !irb_shape_equal(probes->shape, gallery->shape))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the probes' shape is " IRB_SHAPE_FORMAT
                        " and the gallery's is " IRB_SHAPE_FORMAT
                        "; they must come from one encoder",
                        IRB_SHAPE_VALUES(probes->shape), IRB_SHAPE_VALUES(gallery->shape));
    IRB_TRY(irb_match_check(options, error));
    plan->shape = gallery->shape;
    plan->rotation = options->rotation;
    IRB_TRY(resolve_shifts(gallery, options, &plan->rules, error));
    if (options->model) IRB_TRY(check_model(plan, options->model, error));
    IRB_TRY(irb_sets_create(plan, gallery, probes, options, error));
    if (plan->left_out && irb_plan_pairs(plan) == 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "no pair is left once the model's %zu training eyes are set aside; "
                        "train on fewer with --train-eyes",
                        options->model ? options->model->training_eye_count : 0);
    IRB_TRY(irb_comparators_prepare(plan, options, error));
    return options->pairs ? irb_list_create(plan, options, error) : IRB_OK;
}

irb_status irb_plan_create(const irb_gallery *gallery, const irb_gallery *probes,
                           const irb_match_options *options, irb_plan **plan, irb_error *error) {
    irb_match_options defaults = irb_match_defaults();
    if (!(*plan = calloc(1, sizeof **plan))) return IRB_OUT_OF_MEMORY(error);
    irb_status status = fill_plan(*plan, gallery, probes, options ? options : &defaults, error);
    if (status != IRB_OK) {
        irb_plan_free(*plan);
        *plan = NULL;
    }
    return status;
}

void irb_plan_free(irb_plan *plan) {
    if (!plan) return;
    irb_list_free(plan->list);
    irb_sets_free(plan);
    free(plan->tables);
    free(plan);
}

uint64_t irb_plan_pairs(const irb_plan *plan) {
    if (plan->list) return plan->list->count;
    uint64_t a = plan->a.count, b = plan->b.count;
    return plan->triangle ? (a * b - a) / 2 : a * b;
}
