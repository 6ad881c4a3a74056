/* The coupling study: the paper's Fig. 7. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "reconstruct/studies/study.h"

enum { MOST_ADDED_LINES = 30 };

/* The couplings of one direction, with room to add lines at either end. */
typedef struct axis {
    double *values;
    size_t *count;
    double least; /* 0, unless a negative coupling was asked for */
} axis;

irb_coupling_options irb_coupling_defaults(void) {
    static const double grid[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1};
    irb_coupling_options options = {.ising = irb_ising_defaults(),
                                    .templates = 1,
                                    .jv = grid,
                                    .jh = grid,
                                    .jv_count = IRB_LENGTH(grid),
                                    .jh_count = IRB_LENGTH(grid),
                                    .search = true};
    options.ising.fraction = 1.0 / 4;
    options.ising.repeats = 100;
    return options;
}

static irb_ising_options at_couplings(irb_ising_options ising, double jv, double jh) {
    ising.jv = jv;
    ising.jh = jh;
    ising.marginals = false;
    return ising;
}

/* Measures the points whose mean is still NaN. Every point gets the same seeds and random numbers,
 * so differences between points are sharper than their deviations suggest. */
static irb_status fill_grid(irb_ising_job *job, const irb_ising_options *options,
                            irb_coupling_study *study, irb_error *error) {
    size_t points = study->jv_count * study->jh_count;
    job->items_in_all = points * irb_ising_plan_items(&job->plan);
    for (size_t point = 0; point < points; point++) {
        if (!isnan(study->distance[point].mean)) continue;
        irb_ising_options ising = at_couplings(*options, study->jv[point / study->jh_count],
                                               study->jh[point % study->jh_count]);
        IRB_TRY(irb_ising_job_pass(job, &ising, NULL, NULL, error));
        irb_ising_result result = irb_ising_job_result(job);
        study->distance[point] = result.reconstructed;
        if (result.reconstructed.mean >= study->best.mean) continue;
        study->settings = result.settings;
        study->initial = result.initial;
        study->best = result.reconstructed;
    }
    return IRB_OK;
}

/* If `best` is the least or the greatest of several values, the coupling one more step that way.
 * NaN if it is not, or if that would pass the limits. */
static double step_beyond(axis along, double best) {
    double below = -INFINITY, above = INFINITY;
    for (size_t i = 0; i < *along.count; i++) {
        if (along.values[i] < best) below = fmax(below, along.values[i]);
        if (along.values[i] > best) above = fmin(above, along.values[i]);
    }
    if (isinf(below) == isinf(above)) return NAN;
    double next = round((2 * best - (isinf(below) ? above : below)) * 1e12) / 1e12;
    next = fmin(fmax(next, along.least), IRB_ISING_MAX_COUPLING);
    return next == best ? NAN : next;
}

/* Adds a row (for Jv) or a column to the grid, unmeasured, at its start or its end. */
static void add_line(irb_coupling_study *study, axis along, double value, bool first) {
    size_t rows = study->jv_count, columns = study->jh_count;
    bool is_row = along.values == study->jv;
    memmove(along.values + first, along.values, *along.count * sizeof value);
    along.values[first ? 0 : *along.count] = value;
    ++*along.count;
    /* Backwards, since every point moves up or stays. The new line's points fall outside the old
     * grid, as an index of -1 wraps round. */
    for (size_t point = study->jv_count * study->jh_count; point-- > 0;) {
        size_t row = point / study->jh_count - (first && is_row);
        size_t column = point % study->jh_count - (first && !is_row);
        study->distance[point] = row < rows && column < columns
                                     ? study->distance[row * columns + column]
                                     : (irb_ising_moments){NAN, NAN};
    }
}

static axis axis_of(double *values, size_t *count, const double *given, size_t given_count) {
    axis along = {values, count, 0};
    for (*count = 0; *count < given_count; ++*count)
        if ((values[*count] = given[*count]) < 0) along.least = -IRB_ISING_MAX_COUPLING;
    return along;
}

static irb_status check(const irb_coupling_options *options, irb_shape shape, irb_error *error) {
    if (options->ising.method == IRB_ISING_KRIGING)
        return IRB_FAIL(
            error, IRB_ERROR_USAGE,
            "kriging has no couplings to study; 'study attack' and 'study seeds' take it");
    if (options->jv_count == 0 || options->jh_count == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--jv and --jh each need a value");
    for (size_t v = 0; v < options->jv_count; v++)
        for (size_t h = 0; h < options->jh_count; h++) {
            irb_ising_options ising = at_couplings(options->ising, options->jv[v], options->jh[h]);
            IRB_TRY(irb_ising_check(&ising, shape, error));
        }
    return IRB_OK;
}

static irb_status scan_grid(irb_ising_job *job, const irb_gallery *gallery,
                            const irb_coupling_options *options, const irb_run_options *run,
                            irb_coupling_study *study, irb_error *error) {
    IRB_TRY(check(options, gallery->shape, error));
    size_t rows = options->jv_count + MOST_ADDED_LINES,
           columns = options->jh_count + MOST_ADDED_LINES;
    study->jv = calloc(rows, sizeof *study->jv);
    study->jh = calloc(columns, sizeof *study->jh);
    study->distance = calloc(rows * columns, sizeof *study->distance);
    if (!study->jv || !study->jh || !study->distance) return IRB_OUT_OF_MEMORY(error);
    axis jv = axis_of(study->jv, &study->jv_count, options->jv, options->jv_count);
    axis jh = axis_of(study->jh, &study->jh_count, options->jh, options->jh_count);
    size_t points = options->jv_count * options->jh_count;
    for (size_t point = 0; point < points; point++) study->distance[point].mean = NAN;
    study->best.mean = INFINITY;

    irb_ising_options first = at_couplings(options->ising, options->jv[0], options->jh[0]);
    IRB_TRY(irb_study_open(gallery, options->templates, &first, points, run, job, error));
    for (;; study->added_lines++) {
        IRB_TRY(fill_grid(job, &options->ising, study, error));
        double next_jv = step_beyond(jv, study->settings.jv);
        double next_jh = step_beyond(jh, study->settings.jh);
        study->on_edge = !isnan(next_jv) || !isnan(next_jh);
        if (!study->on_edge || !options->search || study->added_lines == MOST_ADDED_LINES) break;
        if (!isnan(next_jv))
            add_line(study, jv, next_jv, next_jv < study->settings.jv);
        else
            add_line(study, jh, next_jh, next_jh < study->settings.jh);
    }
    study->templates = job->plan.templates;
    study->run = irb_ising_job_result(job).run;
    return IRB_OK;
}

irb_status irb_study_coupling(const irb_gallery *gallery, const irb_coupling_options *options,
                              const irb_run_options *run, irb_coupling_study **study,
                              irb_error *error) {
    *study = calloc(1, sizeof **study);
    if (!*study) return IRB_OUT_OF_MEMORY(error);
    IRB_AUTO(irb_ising_job_close) irb_ising_job job = {0};
    irb_status status = scan_grid(&job, gallery, options, run, *study, error);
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
