#include "instant.h"

#include <math.h>
#include <stdio.h>

#include "backends/backends.h"
#include "backends/opencl/match/pipeline.h"
#include "base/mix.h"
#include "match/tally.h"
#include "reconstruct/sweeper.h"

bench_instant *bench_instant_in_use;

/* ---- Matching ----
 *
 * Each tile first goes through the OpenCL back end, by a method that launches nothing: so templates
 * are packed and uploaded, cutoffs sent, stages waited for and bins read as ever. Then come the
 * pairs that a device would have left after its sifting, drawn from the distribution of real
 * impostors. They are in the order of their rows, as a device's roughly are, and the host pays for
 * one copy of them, as it does when it reads a device's. */

typedef struct instant_matcher {
    irb_matcher base;
    irb_cl cl;
    irb_cl_pipeline *pipeline;
    double below[IRB_CUTOFF_ALL + 1]; /* [cutoff]: the share of impostors that it returns */
    /* Each has room for the most that a tile may return. */
    irb_scored_pair *drawn[IRB_CL_WORKERS];
    char *records[IRB_CL_WORKERS];
} instant_matcher;

typedef struct answer {
    const double *below;
    const irb_tile *tile;
    const irb_tags *tags;
    irb_scored_pair *pairs;
    size_t count, room;
    uint64_t draws;
    int in_column[IRB_TILE_WIDTH]; /* the impostors below the tile's cutoff */
} answer;

static double uniform(answer *so_far) {
    const irb_tile *tile = so_far->tile;
    uint64_t seed = (uint64_t)tile->a_begin << 32 | tile->b_begin;
    return ((double)(irb_mix(seed, so_far->draws++) >> 11) + 0.5) * 0x1p-53;
}

/* The step of the impostor that has this share of the others below it. */
static int step_at(const double *below, double share) {
    int low = 0, high = IRB_CUTOFF_ALL;
    while (high - low > 1) *(below[(low + high) / 2] <= share ? &low : &high) = (low + high) / 2;
    return low;
}

static void add_pair(answer *so_far, size_t a, size_t b, int step) {
    if (so_far->count++ >= so_far->room) return;
    so_far->pairs[so_far->count - 1] = (irb_scored_pair){.a = (int)a,
                                                         .b = (int)b,
                                                         .differing = step / 100,
                                                         .valid = IRB_GRID / 100,
                                                         .unshifted_step = IRB_GRID / 2,
                                                         .score = {step << IRB_STEP_BITS}};
}

/* Draws the impostors that a row or a column has among members [first, end), from the closest on,
 * until one is past its cutoffs. The rows have drawn all that is below the tile's cutoff, so a
 * column goes on from there. Above it the two are drawn apart, which gives a few more than a device
 * would. */
static void draw_impostors(answer *so_far, bool is_row, size_t member, size_t first, size_t end) {
    const irb_tile *t = so_far->tile;
    int own = t->top ? (is_row ? t->a_cutoffs : t->b_cutoffs)[member] : 0;
    int found = is_row ? 0 : so_far->in_column[member - t->b_begin];
    if (first >= end || (!is_row && found >= t->top)) return;
    double share = is_row ? 0 : so_far->below[t->cutoff[0]], others = (double)(end - first);
    while ((share -= log(uniform(so_far)) / others) < so_far->below[IRB_MAX(own, t->cutoff[0])]) {
        int step = step_at(so_far->below, share);
        size_t other = first + (size_t)(uniform(so_far) * others);
        if (so_far->tags[member].eye == so_far->tags[other].eye) continue;
        add_pair(so_far, is_row ? member : other, is_row ? other : member, step);
        if (is_row && step < t->cutoff[0]) so_far->in_column[other - t->b_begin]++;
        if (++found == t->top) own = IRB_MIN(own, step + 1);
    }
}

/* Stores the cutoffs that the columns end with. */
static void lower_cutoffs(const answer *so_far) {
    const irb_tile *t = so_far->tile;
    irb_ranked *lists = calloc(IRB_TILE_WIDTH * (size_t)t->top, sizeof *lists);
    for (const irb_scored_pair *pair = so_far->pairs; lists && pair < so_far->pairs + so_far->count;
         pair++) {
        if (so_far->tags[pair->a].eye == so_far->tags[pair->b].eye) continue;
        irb_ranked ranked = irb_pair_ranked(pair, false),
                   *list = lists + (pair->b - t->b_begin) * t->top;
        if (irb_top_offer(list, t->top, &ranked))
            t->b_cutoffs[pair->b] =
                IRB_MIN(t->b_cutoffs[pair->b], irb_cutoff_to_beat(&list[t->top - 1], 0, 0));
    }
    free(lists);
}

static int by_members(const void *left, const void *right) {
    const irb_scored_pair *x = left, *y = right;
    return x->a != y->a ? x->a - y->a : x->b - y->b;
}

/* The tile is a triangle's. A synthetic eye's templates are neighbours, and fewer than NEAR. */
static void draw_pairs(answer *so_far) {
    enum { NEAR = 8, GENUINE_STEP = IRB_GRID / 4 };
    const irb_tile *t = so_far->tile;
    for (size_t a = t->a_begin; a < t->a_end; a++) {
        size_t first = IRB_MAX(a + 1, t->b_begin);
        for (size_t b = first; b < IRB_MIN(a + NEAR, t->b_end); b++)
            if (so_far->tags[a].eye == so_far->tags[b].eye)
                add_pair(so_far, a, b, GENUINE_STEP + (int)(b % 9973));
        draw_impostors(so_far, true, a, first, t->b_end);
    }
    for (size_t b = t->b_begin; t->b_cutoffs && b < t->b_end; b++)
        draw_impostors(so_far, false, b, t->a_begin, IRB_MIN(t->a_end, b));
    qsort(so_far->pairs, IRB_MIN(so_far->count, so_far->room), sizeof *so_far->pairs, by_members);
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
    answer given = {m->below, tile, m->pipeline->panels.query->b.tags, .pairs = m->drawn[worker],
                    .room = scorer->tally.room};
    draw_pairs(&given);
    bool fits = given.count <= given.room;
    if (fits && tile->top) lower_cutoffs(&given);
    const irb_rules *rules = &m->pipeline->program.rules;
    size_t bytes = irb_cl_record_bytes(rules);
    char *on_device = (char *)given.pairs;
    for (size_t i = 0; fits && i < given.count; i++)
        memmove(on_device + i * bytes, &given.pairs[i], bytes);
    if (fits && !tile->uncounted) fill_bins(m, tile, sink->bins);
    bench_instant_in_use->pretending_nanoseconds +=
        bench_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;

    if (!fits) return IRB_SPLIT;
    memcpy(m->records[worker], on_device, given.count * bytes);
    irb_cl_deliver(rules, m->records[worker], given.count, sink);
    return IRB_OK;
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
    for (int i = 0; i < IRB_CL_WORKERS; i++) free(m->drawn[i]), free(m->records[i]);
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
    /* Opening is the driver's time, and is the same for a run of any size. */
    uint64_t start = bench_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    for (int step = 0; step <= IRB_GRID; step++)
        m->below[step + 1] = m->below[step] + (double)bench_instant_in_use->impostors[step];
    for (int cutoff = 0; cutoff <= IRB_CUTOFF_ALL; cutoff++)
        m->below[cutoff] /= m->below[IRB_CUTOFF_ALL];
    irb_status status = irb_cl_open(where->device, &m->cl, error);
    if (status == IRB_OK)
        status = irb_cl_pipeline_create(&m->cl, &idle, query, &m->pipeline, error);
    for (int i = 0; status == IRB_OK && i < IRB_CL_WORKERS; i++) {
        size_t room = 1 + IRB_MAX(m->pipeline->program.portion / irb_cl_record_bytes(&query->rules),
                                  IRB_MOST_RETURNED);
        m->drawn[i] = calloc(room, sizeof(irb_scored_pair));
        size_t pair_bytes = sizeof(irb_scored_pair); /* no record is longer */
        m->records[i] = calloc(room, pair_bytes);
        if (!m->drawn[i] || !m->records[i]) status = IRB_OUT_OF_MEMORY(error);
    }
    bench_instant_in_use->pretending_nanoseconds +=
        bench_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
    if (status != IRB_OK) {
        close_matcher(&m->base.processor);
        return status;
    }
    m->pipeline->program.tuning.sizes[IRB_CL_BATCH_UNITS] =
        irb_cl_tensor.choices[IRB_CL_BATCH_UNITS][0];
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
        irb_packed_lattice_load(packed, irb_ising_lattice(work, first + i), own, own + words,
                                own + 2 * words, 1);
    }
    for (size_t i = 0; i < count; i++)
        irb_packed_lattice_store(packed, irb_ising_lattice(work, first + i), buffer + i * each, 1,
                                 0);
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
