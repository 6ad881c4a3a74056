/* irb_count_shifts: the raw counts, for training and for callers with comparators of their own. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/util.h"
#include "device/choice.h"
#include "match/index.h"

typedef struct {
    const irb_query *query;
    irb_matcher *cpu;
    size_t first, count, strip; /* rows */
    int32_t *differing, *valid;
} counting;

static irb_status count_strip(void *context, size_t strip, int thread, irb_error *error) {
    (void)error;
    const counting *c = context;
    size_t begin = strip * c->strip, end = IRB_MIN(begin + c->strip, c->count);
    size_t at = begin * c->query->b.count * (2 * c->query->rules.shifts + 1);
    irb_tile tile = {
        .a_begin = c->first + begin, .a_end = c->first + end, .b_end = c->query->b.count};
    c->cpu->count(c->cpu, thread, &tile, c->differing + at, c->valid + at);
    return IRB_OK;
}

static irb_status count_rows(counting *c, const irb_run_options *run, irb_error *error) {
    if (c->first > c->query->a.count || c->count > c->query->a.count - c->first)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%zu rows from %zu are past the last of %zu",
                        c->count, c->first, c->query->a.count);
    irb_device_choice choice;
    IRB_TRY(irb_devices_named(run, &choice, error));
    int threads = (int)IRB_MIN((size_t)irb_thread_count(run), IRB_MAX(c->count, 1));
    irb_placement where = {IRB_CPU, choice.cpu_kernel, threads, irb_memory_cap(run),
                           &run->observer};
    IRB_TRY(irb_backend_of(IRB_CPU)->open_matcher(c->query, &where, &c->cpu, error));
    c->strip = IRB_MAX(1, IRB_MIN(IRB_TILE_HEIGHT, irb_divide_up(c->count, threads)));
    irb_status status = irb_parallel_for(irb_divide_up(c->count, c->strip), threads, count_strip, c,
                                         &run->observer, error);
    c->cpu->processor.close(&c->cpu->processor);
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
    irb_query *query;
    IRB_TRY(irb_query_create(gallery, probes, &geometry, &query, error));
    counting c = {query, .first = first, .count = count, .differing = differing, .valid = valid};
    /* The caller has sized the arrays by the gallery's shifts, unless it gave others. */
    irb_status status =
        geometry.shifts == IRB_DEFAULT && query->rules.shifts != gallery->shifts
            ? IRB_FAIL(error, IRB_ERROR_INPUT,
                       "the gallery has %d shifts each way and the probes record %d; give `shifts`",
                       gallery->shifts, query->rules.shifts)
            : count_rows(&c, irb_run_or_default(run), error);
    irb_query_free(query);
    return status;
}
