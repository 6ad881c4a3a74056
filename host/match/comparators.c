#include "match/comparators.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"

#define TABLE_ENTRY(constant, name, rule, needs) [constant] = {name, needs},
static const struct {
    const char *name;
    int needs;
} comparators[IRB_COMPARATORS] = {IRB_COMPARATOR_TABLE(TABLE_ENTRY)};

/* How far a fixed-point score may be from the exact one. */
static const double tolerance = 1e-4;

/* Past these, intermediate values would not fit 32 bits. */
static const double least_sigma = 0.01, most_residual = 25000, most_weight = 20;
static const double most_root_gain = 256;

const char *irb_comparator_name(int index) {
    return index >= 0 && index < IRB_COMPARATORS ? comparators[index].name : NULL;
}

int irb_comparator_find(const char *name) {
    int index = 0;
    while (index < IRB_COMPARATORS && strcmp(name, comparators[index].name) != 0) index++;
    return index;
}

bool irb_comparators_need(const irb_match_options *options, int needs) {
    for (size_t i = 0; i < options->comparator_count; i++) {
        int index = irb_comparator_find(options->comparators[i]);
        if (index < IRB_COMPARATORS && comparators[index].needs & needs) return true;
    }
    return false;
}

unsigned irb_comparator_bits(const irb_rules *rules) {
    unsigned bits = 0;
    for (int i = 0; i < rules->comparator_count; i++) bits |= 1u << rules->comparator[i];
    return bits;
}

static irb_status unknown_comparator(const char *name, irb_error *error) {
    char known[256];
    for (int i = 0, used = 0; i < IRB_COMPARATORS; i++)
        used += snprintf(known + used, sizeof known - used, i ? ", %s" : "%s", comparators[i].name);
    return IRB_FAIL(error, IRB_ERROR_USAGE, "unknown comparator '%s'; use one of %s", name, known);
}

irb_status irb_comparators_list(const irb_match_options *options, irb_rules *rules,
                                irb_error *error) {
    for (size_t i = 0; i < options->comparator_count; i++) {
        int index = irb_comparator_find(options->comparators[i]);
        if (index == IRB_COMPARATORS) return unknown_comparator(options->comparators[i], error);
        if (!(irb_comparator_bits(rules) >> index & 1))
            rules->comparator[rules->comparator_count++] = index;
    }
    if (!rules->comparator_count) rules->comparator[rules->comparator_count++] = IRB_MINHD;
    return IRB_OK;
}

/* Appends a table of `length` entries, and says in *at where it starts. NULL if out of memory. */
static int *add_table(irb_query *query, int length, int *at) {
    int *tables = realloc(query->tables, (query->table_length + length) * sizeof *tables);
    if (!tables) return NULL;
    query->tables = tables;
    *at = (int)query->table_length;
    query->table_length += length;
    return tables + *at;
}

static int to_fixed(double value, int fraction_bits) {
    return (int)lround(ldexp(value, fraction_bits));
}

static irb_status prepare_means(irb_query *query, irb_error *error) {
    irb_rules *rules = &query->rules;
    int terms = 2 * rules->shifts + 1;
    int *reciprocal = add_table(query, terms + 1, &rules->reciprocal_at);
    if (!reciprocal) return IRB_OUT_OF_MEMORY(error);
    reciprocal[0] = 0;
    for (int n = 1; n <= terms; n++) reciprocal[n] = to_fixed(1.0 / n, IRB_RECIPROCAL_BITS);
    while ((int64_t)terms * (IRB_ONE >> rules->sum_shift) > INT32_MAX) rules->sum_shift++;
    return IRB_OK;
}

static irb_status check_gaussian(const irb_model *model, irb_error *error) {
    if (!(model->sigma >= least_sigma && isfinite(model->sigma)))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "the model's sigma is %g; it must be at least %g",
                        model->sigma, least_sigma);
    if (!(model->baseline >= 0 && model->baseline <= 1))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the model's baseline is %g; it must be from 0 to 1", model->baseline);
    if (!(model->residual_min >= 0 && model->residual_min < model->residual_max &&
          model->residual_max <= most_residual))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the model's residuals, %g to %g, are not a range within 0 to %g",
                        model->residual_min, model->residual_max, most_residual);
    return IRB_OK;
}

static irb_status prepare_gaussian(irb_query *query, const irb_model *model, irb_error *error) {
    IRB_TRY(check_gaussian(model, error));
    irb_rules *rules = &query->rules;
    int terms = 2 * rules->shifts + 1;
    int *expected = add_table(query, terms, &rules->expected_at);
    if (!expected) return IRB_OUT_OF_MEMORY(error);
    for (int x = 0; x < terms; x++) {
        double z = x / model->sigma, bell = exp(-z * z / 2) / (model->sigma * sqrt(2 * M_PI));
        expected[x] = (int)lround((1 - model->baseline - bell) * IRB_ONE);
    }

    /* The finest unit in which a capped residual and one more capped term still add in 31 bits. */
    rules->error_cap = (int)ceil(sqrt(model->residual_max) * IRB_ONE) + 1;
    int64_t cap = (int64_t)rules->error_cap * rules->error_cap;
    while (cap >> rules->square_shift >= 1 << 30) rules->square_shift++;
    rules->residual_cap = (int)(cap >> rules->square_shift);
    double unit = ldexp(1, rules->square_shift) / IRB_ONE / IRB_ONE;
    rules->residual_low = (int)lround(model->residual_min / terms / unit);
    rules->residual_high = (int)lround(model->residual_max / terms / unit);

    /* Each error is off by 1.5 / IRB_ONE at most, and each term then by four units. */
    double drift = 3 * sqrt(terms * model->residual_max) / IRB_ONE + 4 * terms * unit;
    if (drift > tolerance * (model->residual_max - model->residual_min))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the model's residual range, %.9g to %.9g, is too narrow to score to "
                        "within %g; train on more eyes",
                        model->residual_min, model->residual_max, tolerance);

    double gain = (double)IRB_ONE / (rules->residual_high - rules->residual_low);
    rules->residual_gain_shift = 32;
    while (ldexp(gain, rules->residual_gain_shift) >= 1 << 30) rules->residual_gain_shift--;
    rules->residual_gain = (int)ceil(ldexp(gain, rules->residual_gain_shift));
    return IRB_OK;
}

static irb_status prepare_weights(irb_rules *rules, const irb_model *model, irb_error *error) {
    if (!model->has_learned)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the model has no weights for 'learned'; make one with 'irisbatch train'");
    const double most = most_weight * IRB_LOG_ODDS_SPAN;
    bool fit = fabs(model->bias) <= most;
    for (int i = 0; i < IRB_FEATURES; i++) fit &= fabs(model->weights[i]) <= most;
    if (!fit)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "the model's weights must lie from %g to %g", -most,
                        most);

    int *const weights[IRB_FEATURES] = {
        [IRB_FEATURE_LEAST] = &rules->least_weight,
        [IRB_FEATURE_GREATEST] = &rules->greatest_weight,
        [IRB_FEATURE_MEAN] = &rules->mean_weight,
        [IRB_FEATURE_SPREAD] = &rules->spread_weight,
        [IRB_FEATURE_AT_LIMIT] = &rules->at_limit_weight,
        [IRB_FEATURE_GAUSSFIT] = &rules->gaussfit_weight,
    };
    for (int i = 0; i < IRB_FEATURES; i++)
        *weights[i] = to_fixed(model->weights[i] / IRB_LOG_ODDS_SPAN, IRB_GAIN_BITS);
    rules->bias = (int)lround((0.5 + model->bias / IRB_LOG_ODDS_SPAN) * IRB_ONE);
    return IRB_OK;
}

/* The mean of valid(0) over the gallery's pairs: a bit valid in n templates is so in n(n - 1) of
 * the ordered pairs. A lone template is paired with itself. */
static irb_status mean_overlap(const irb_gallery *gallery, double *overlap, irb_error *error) {
    size_t positions = gallery->template_bytes * 8;
    IRB_AUTOFREE uint32_t *valid = irb_alloc_zeros(positions, sizeof *valid);
    if (!valid) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < gallery->count; i++) {
        const uint8_t *mask = irb_gallery_mask(gallery, i);
        for (int bit = 0; bit < 8; bit++)
            for (size_t byte = 0, bytes = gallery->template_bytes; byte < bytes; byte++)
                valid[bit * bytes + byte] += mask[byte] >> bit & 1;
    }
    double itself = gallery->count > 1, sum = 0;
    for (size_t i = 0; i < positions; i++) sum += valid[i] * (valid[i] - itself);
    *overlap = sum / (gallery->count * (gallery->count - itself));
    return IRB_OK;
}

/* Daugman's sqrt(m / typical m). */
static irb_status prepare_root_gain(irb_query *query, double typical, irb_error *error) {
    int bits = irb_shape_bits(query->shape);
    double least = bits / (most_root_gain * most_root_gain);
    if (typical == IRB_DEFAULT) {
        IRB_TRY(mean_overlap(query->b.gallery, &typical, error));
        typical = fmax(typical, least);
    } else if (!(typical >= least && typical <= IRB_MAX_BITS)) {
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--typical-bits is %g; it must be from %g to %d",
                        typical, ceil(least), IRB_MAX_BITS);
    }
    query->typical_bits = typical;
    int *gain = add_table(query, bits + 1, &query->rules.root_gain_at);
    if (!gain) return IRB_OUT_OF_MEMORY(error);
    for (int m = 0; m <= bits; m++) gain[m] = to_fixed(sqrt(m / typical), IRB_GAIN_BITS);
    return IRB_OK;
}

/* open-iris's straight line in place of the root. */
static irb_status prepare_linear_gain(irb_query *query, irb_error *error) {
    int bits = irb_shape_bits(query->shape);
    int *gain = add_table(query, bits + 1, &query->rules.linear_gain_at);
    if (!gain) return IRB_OUT_OF_MEMORY(error);
    for (int m = 0; m <= bits; m++) gain[m] = to_fixed(0.00005 * m + 0.5, IRB_GAIN_BITS);
    return IRB_OK;
}

static irb_status prepare_halves(irb_query *query, irb_error *error) {
    if (query->shape.angles % 2)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--comparator open-iris needs an even number of angles, to halve them, and "
                        "these templates have %d; open-iris-linear takes any",
                        query->shape.angles);
    query->rules.halves = true;
    return IRB_OK;
}

irb_status irb_comparators_prepare(irb_query *query, const irb_match_options *options,
                                   irb_error *error) {
    IRB_TRY(irb_comparators_list(options, &query->rules, error));
    int needs = 0;
    for (int c = 0; c < query->rules.comparator_count; c++)
        needs |= comparators[query->rules.comparator[c]].needs;
    IRB_TRY(prepare_means(query, error));
    if (needs & IRB_NEEDS_GAUSSIAN) {
        if (!options->model)
            return IRB_FAIL(error, IRB_ERROR_USAGE, "a comparator needs a model; see irb_train");
        IRB_TRY(prepare_gaussian(query, options->model, error));
        if (needs & IRB_NEEDS_WEIGHTS)
            IRB_TRY(prepare_weights(&query->rules, options->model, error));
    }
    if (needs & IRB_NEEDS_ROOT_GAIN)
        IRB_TRY(prepare_root_gain(query, options->typical_bits, error));
    if (needs & IRB_NEEDS_LINEAR_GAIN) IRB_TRY(prepare_linear_gain(query, error));
    if (needs & IRB_NEEDS_HALVES) IRB_TRY(prepare_halves(query, error));
    return IRB_OK;
}
