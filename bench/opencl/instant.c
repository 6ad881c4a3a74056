#include "instant.h"

#include <math.h>
#include <stdio.h>

#include "backends/backends.h"
#include "backends/opencl/match/pipeline.h"
#include "base/mix.h"
#include "reconstruct/sweeper.h"

bench_instant *bench_instant_in_use;

/* ---- Matching ----
 *
 * Each tile first goes through the OpenCL back end, by a method that launches nothing: so templates
 * are packed and uploaded, cutoffs sent and bins read as ever. Then come as many returned pairs as
 * the tile's cutoffs would let through, drawn from the distribution of real impostors. */

typedef struct instant_matcher {
    irb_matcher base;
    irb_cl cl;
    irb_cl_pipeline *pipeline;
    double below[IRB_CUTOFF_ALL + 1];    /* [cutoff]: the share of impostors that it returns */
    double mean_gap[IRB_CUTOFF_ALL + 1]; /* of the exponential distribution behind draw_gap */
} instant_matcher;

typedef struct answer {
    const instant_matcher *matcher;
    const irb_tile *tile;
    irb_scored_pair *pairs;
    size_t count, room;
    uint64_t draws;
} answer;

static double uniform(answer *so_far) {
    const irb_tile *tile = so_far->tile;
    uint64_t seed = (uint64_t)tile->a_begin << 32 | tile->b_begin;
    return ((double)(irb_mix(seed, so_far->draws++) >> 11) + 0.5) * 0x1p-53;
}

/* The step of an impostor that is below `cutoff`. */
static int draw_step(answer *so_far, int cutoff) {
    const double *below = so_far->matcher->below;
    double share = uniform(so_far) * below[cutoff];
    int low = 0, high = cutoff;
    while (high - low > 1) *(below[(low + high) / 2] <= share ? &low : &high) = (low + high) / 2;
    return low;
}

/* How many pairs go by before the next one below `cutoff`. */
static size_t draw_gap(answer *so_far, int cutoff) {
    double gap = -logf((float)uniform(so_far)) * so_far->matcher->mean_gap[cutoff];
    return gap < INT32_MAX ? (size_t)gap : INT32_MAX;
}

static void add_pair(answer *so_far, size_t a, size_t b, int step) {
    if ((so_far->tile->triangle && a >= b) || so_far->count++ >= so_far->room) return;
    so_far->pairs[so_far->count - 1] = (irb_scored_pair){.a = (int)a,
                                                         .b = (int)b,
                                                         .differing = step / 100,
                                                         .valid = IRB_GRID / 100,
                                                         .unshifted_step = IRB_GRID / 2,
                                                         .score = {step << IRB_STEP_BITS}};
}

static int cutoff_of(const irb_tile *tile, const _Atomic int *own, size_t member) {
    return IRB_MIN(IRB_MAX(tile->cutoff[0], own ? own[member] : 0), IRB_CUTOFF_ALL);
}

/* A synthetic eye's templates are neighbours, and fewer than NEAR. */
static void draw_pairs(answer *so_far, const irb_query *query) {
    enum { NEAR = 8, GENUINE_STEP = IRB_GRID / 4 };
    const irb_tile *t = so_far->tile;
    const irb_tags *tags = query->b.tags;
    for (size_t a = t->a_begin; a < t->a_end; a++) {
        for (size_t b = IRB_MAX(a, t->b_begin); b < IRB_MIN(a + NEAR, t->b_end); b++)
            if (tags[a].eye == tags[b].eye) add_pair(so_far, a, b, GENUINE_STEP + (int)(b % 9973));
        int cutoff = cutoff_of(t, t->a_cutoffs, a);
        for (size_t b = t->b_begin; (b += draw_gap(so_far, cutoff)) < t->b_end; b++)
            if (tags[a].eye != tags[b].eye) add_pair(so_far, a, b, draw_step(so_far, cutoff));
    }
    for (size_t b = t->b_begin; t->b_cutoffs && b < t->b_end; b++) {
        int cutoff = cutoff_of(t, t->b_cutoffs, b);
        for (size_t a = t->a_begin; (a += draw_gap(so_far, cutoff)) < t->a_end; a++) {
            int step = draw_step(so_far, cutoff);
            if (tags[a].eye != tags[b].eye && step >= cutoff_of(t, t->a_cutoffs, a))
                add_pair(so_far, a, b, step);
        }
    }
}

static void fill_bins(const instant_matcher *m, const irb_tile *tile, uint32_t *bins) {
    double pairs = (double)(tile->a_end - tile->a_begin) * (double)(tile->b_end - tile->b_begin);
    for (int step = tile->cutoff[0]; step <= IRB_GRID; step++) {
        uint32_t count = (uint32_t)(pairs * (m->below[step + 1] - m->below[step]));
        bins[step] += count;
        bins[IRB_BINS + step] += count;
    }
}

static irb_status score(irb_matcher *base, int worker, const irb_tile *tile, const irb_sink *sink,
                        irb_error *error) {
    instant_matcher *m = (instant_matcher *)base;
    irb_cl_scorer *scorer = &m->pipeline->scorers[worker];
    IRB_TRY(irb_cl_score(scorer, &m->pipeline->panels, tile, sink, error));

    uint64_t start = bench_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    answer given = {.matcher = m, .tile = tile, .room = scorer->tally.room};
    if (!(given.pairs = malloc(given.room * sizeof *given.pairs))) return IRB_OUT_OF_MEMORY(error);
    draw_pairs(&given, m->pipeline->panels.query);
    /* Rows and columns are drawn apart, so with open cutoffs a pair may come twice. */
    bool fits = given.count <= given.room || tile->a_end - tile->a_begin <= IRB_TILE_HEIGHT;
    if (fits && !tile->uncounted) fill_bins(m, tile, sink->bins);
    bench_instant_in_use->pretending_nanoseconds +=
        bench_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;

    if (fits) sink->take(sink->context, given.pairs, IRB_MIN(given.count, given.room));
    free(given.pairs);
    return fits ? IRB_OK : IRB_SPLIT;
}

static void size_up_nothing(irb_cl_program *program) {
    (void)program;
}

static irb_status launch_nothing(irb_cl_scorer *scorer, irb_cl_batch batch, irb_error *error) {
    (void)scorer, (void)batch, (void)error;
    return IRB_OK;
}

static void close_matcher(irb_processor *processor) {
    instant_matcher *m = (instant_matcher *)processor;
    irb_cl_pipeline_free(m->pipeline);
    irb_cl_close(&m->cl);
    free(m);
}

static irb_status open_matcher(const irb_query *query, const irb_placement *where,
                               irb_matcher **matcher, irb_error *error) {
    static const irb_cl_method idle = {.source = "__kernel void idle(void) {}",
                                       .size_up = size_up_nothing,
                                       .launch = launch_nothing};
    instant_matcher *m = calloc(1, sizeof *m);
    if (!m) return IRB_OUT_OF_MEMORY(error);
    m->base = (irb_matcher){.processor = {.close = close_matcher,
                                          .workers = IRB_CL_WORKERS,
                                          .seconds = HUGE_VAL, /* no tile takes too long */
                                          .trusted = true,
                                          .device = "instant"},
                            .score = score};
    /* Opening is the driver's time, and is the same for a job of any size. */
    uint64_t start = bench_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    for (int step = 0; step <= IRB_GRID; step++)
        m->below[step + 1] = m->below[step] + (double)bench_instant_in_use->impostors[step];
    for (int cutoff = 0; cutoff <= IRB_CUTOFF_ALL; cutoff++) {
        m->below[cutoff] /= m->below[IRB_CUTOFF_ALL];
        m->mean_gap[cutoff] = -1 / log1p(-m->below[cutoff]);
    }
    irb_status status = irb_cl_open(where->device, &m->cl, error);
    if (status == IRB_OK)
        status = irb_cl_pipeline_create(&m->cl, &idle, query, &m->pipeline, error);
    bench_instant_in_use->pretending_nanoseconds +=
        bench_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
    if (status != IRB_OK) {
        close_matcher(&m->base.processor);
        return status;
    }
    m->pipeline->program.sizes[IRB_CL_BATCH_UNITS] = irb_cl_tensor.choices[IRB_CL_BATCH_UNITS][0];
    *matcher = &m->base;
    return IRB_OK;
}

/* ---- Reconstruction: a lattice is packed, and its first state is read back as its votes ---- */

static irb_status sweep(irb_ising_sweeper *sweeper, int worker, const irb_packed_lattice *packed,
                        irb_ising_work *work, size_t first, size_t count, irb_error *error) {
    (void)sweeper, (void)worker;
    size_t words = packed->size.words,
           each = 2 * words + (size_t)packed->size.cells * IRB_STREAM_WORDS;
    uint32_t *buffer = calloc(count, each * sizeof *buffer);
    if (!buffer) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        uint32_t *own = buffer + i * each;
        irb_packed_lattice_load(packed, irb_ising_lattice(work->plan, work->batch, first + i), own,
                                own + words, own + 2 * words, 1);
    }
    for (size_t i = 0; i < count; i++)
        irb_packed_lattice_store(packed, irb_ising_lattice(work->plan, work->batch, first + i),
                                 buffer + i * each, 1, 0);
    free(buffer);
    return IRB_OK;
}

static void close_sweeper(irb_processor *processor) {
    free(processor);
}

static irb_status open_sweeper(const irb_ising_plan *plan, const irb_placement *where,
                               irb_ising_sweeper **sweeper, irb_error *error) {
    (void)plan;
    if (!(*sweeper = malloc(sizeof **sweeper))) return IRB_OUT_OF_MEMORY(error);
    **sweeper = (irb_ising_sweeper){.processor = {.close = close_sweeper,
                                                  .workers = where->threads,
                                                  .wanted = 8,
                                                  .seconds = 0.1,
                                                  .trusted = true,
                                                  .device = "instant"},
                                    .sweep = sweep};
    return IRB_OK;
}

/* The linker sends the engine's calls of irb_backend_of here. */
// NOLINTBEGIN(bugprone-reserved-identifier)
const irb_backend *__real_irb_backend_of(int device);
const irb_backend *__wrap_irb_backend_of(int device);

const irb_backend *__wrap_irb_backend_of(int device) {
    static const irb_backend instant = {irb_opencl_list_devices, open_matcher, open_sweeper};
    return bench_instant_in_use && device != IRB_CPU ? &instant : __real_irb_backend_of(device);
}
// NOLINTEND(bugprone-reserved-identifier)
