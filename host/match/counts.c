/* irb_count_shifts: the raw counts, for training and for callers with comparators of their own. */
#include <omp.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/util.h"
#include "device/device.h"
#include "match/backend.h"

typedef struct {
    const irb_plan *plan;
    const irb_run_options *run;
    size_t first, count;
    int32_t *differing, *valid;

    size_t strip;
    _Atomic size_t next;
    _Atomic bool stopped;
} counting;

static irb_status count_strips(counting *c, irb_error *error) {
    irb_worker *worker;
    IRB_TRY(irb_cpu_open(c->plan, c->run->kernel, &worker, error));
    size_t row_length = c->plan->b.count * (2 * c->plan->rules.shifts + 1);
    irb_status status = IRB_OK;
    while (status == IRB_OK && !c->stopped) {
        size_t begin = atomic_fetch_add(&c->next, c->strip);
        if (begin >= c->count) break;
        size_t end = IRB_MIN(begin + c->strip, c->count);
        irb_tile tile = {
            .a_begin = c->first + begin, .a_end = c->first + end, .b_end = c->plan->b.count};
        irb_cpu_count(worker, &tile, c->differing + begin * row_length,
                      c->valid + begin * row_length);
        if (omp_get_thread_num() == 0)
            status = irb_progress(&c->run->observer, end, c->count, error);
    }
    worker->close(worker);
    return status;
}

static irb_status count_rows(counting *c, irb_error *error) {
    if (c->first > c->plan->a.count || c->count > c->plan->a.count - c->first)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%zu rows from %zu are past the last of %zu",
                        c->count, c->first, c->plan->a.count);
    int threads = (int)IRB_MIN((size_t)irb_thread_count(c->run), IRB_MAX(c->count, 1));
    c->strip = IRB_MAX(1, IRB_MIN(IRB_TILE_HEIGHT, irb_divide_up(c->count, threads)));
    irb_status status = IRB_OK;
#pragma omp parallel num_threads(threads)
    {
        irb_error cause;
        irb_status own = count_strips(c, &cause);
        if (own != IRB_OK) {
            c->stopped = true;
#pragma omp critical
            status = IRB_FAIL(error, own, "%s", cause.message);
        }
    }
    return status;
}

irb_status irb_count_shifts(const irb_gallery *gallery, const irb_gallery *probes,
                            const irb_match_options *options, const irb_run_options *run,
                            size_t first, size_t count, int32_t *differing, int32_t *valid,
                            irb_error *error) {
    irb_match_options geometry = irb_match_defaults();
    if (options) {
        geometry.shifts = options->shifts;
        geometry.rotation = options->rotation;
    }
    irb_plan *plan;
    IRB_TRY(irb_plan_create(gallery, probes, &geometry, &plan, error));
    irb_status status = count_rows(&(counting){.plan = plan,
                                               .run = irb_run_or_default(run),
                                               .first = first,
                                               .count = count,
                                               .differing = differing,
                                               .valid = valid},
                                   error);
    irb_plan_free(plan);
    return status;
}
