/* Every pair's score, in order. Rows of A are scored a batch at a time, with the gates wide open so
 * that the back end hands every pair back, and each batch is passed on before the next begins. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "device/device.h"
#include "match/crew.h"
#include "match/pair_list.h"
#include "match/tally.h"
#include "match/tiling.h"

enum { MOST_BATCH_BYTES = 64 << 20 };

typedef struct {
    irb_plan *plan;
    irb_crew crew;
    const irb_observer *observer;
    irb_job job;
    void *cells; /* [rows][columns] */
    size_t batch_bytes, rows, columns;
    size_t first_row, end_row; /* of the batch in hand */
} stream;

static irb_status stream_open(stream *s, const irb_gallery *gallery, const irb_gallery *probes,
                              const irb_match_options *options, const irb_run_options *run,
                              irb_error *error) {
    run = irb_run_or_default(run);
    *s = (stream){.observer = &run->observer, .job.context = s};
    uint64_t room = irb_memory_cap(run) / IRB_BATCH_SHARE;
    s->batch_bytes = IRB_MIN(room, MOST_BATCH_BYTES);
    irb_match_options first_only = options ? *options : irb_match_defaults();
    first_only.comparator_count = IRB_MIN(first_only.comparator_count, 1);
    IRB_TRY(irb_plan_create(gallery, probes, &first_only, &s->plan, error));
    s->job.pairs_total = irb_plan_pairs(s->plan);
    return irb_crew_open(&s->crew, s->plan, run, error);
}

static irb_status stream_reserve(stream *s, size_t rows, size_t columns, size_t cell_bytes,
                                 irb_error *error) {
    s->columns = IRB_MAX(1, columns);
    s->rows = IRB_MAX(1, IRB_MIN(rows, s->batch_bytes / (s->columns * cell_bytes)));
    s->cells = irb_alloc_lines(s->rows * s->columns, cell_bytes);
    return s->cells ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}

static irb_status stream_close(stream *s, irb_status status) {
    free(s->cells);
    irb_crew_close(&s->crew);
    irb_plan_free(s->plan);
    return status;
}

static irb_status score_region(stream *s, irb_tile region, irb_error *error) {
    region.gate[0] = IRB_GATE_ALL;
    s->job.region = region;
    s->job.next = 0;
    s->job.end = irb_tile_count(&region);
    return irb_crew_run(&s->crew, &s->job, s->observer, error);
}

static double first_score(const irb_plan *plan, const irb_scored_pair *pair) {
    if (!pair->valid) return NAN;
    return irb_shown_score(plan->rules.comparator[0], pair->score[0], pair->differing, pair->valid);
}

static irb_pair public_pair(const irb_plan *plan, const irb_scored_pair *pair) {
    return (irb_pair){.a = irb_set_index(&plan->a, pair->a),
                      .b = irb_set_index(&plan->b, pair->b),
                      .genuine = plan->labelled ? irb_pair_genuine(plan, pair) : -1,
                      .shift = pair->valid ? pair->shift : 0,
                      .differing = pair->valid ? pair->differing : 0,
                      .valid = pair->valid,
                      .score = first_score(plan, pair)};
}

static void place_pairs(void *context, int hand, const irb_scored_pair *pairs, size_t count) {
    (void)hand;
    const stream *s = context;
    irb_pair *cells = s->cells;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++)
        cells[(pair->a - s->first_row) * s->columns + pair->b] = public_pair(s->plan, pair);
}

static void place_listed(void *context, int hand, const irb_scored_pair *pairs, size_t count) {
    (void)hand;
    const stream *s = context;
    irb_pair *cells = s->cells;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++)
        cells[irb_list_place(s->plan->list, pair) - s->first_row * IRB_LIST_TILE] =
            public_pair(s->plan, pair);
}

/* Here a row of the batch is one of the list's tiles. */
static irb_status stream_list(stream *s, irb_pair_consumer *consume, void *context,
                              irb_error *error) {
    size_t tiles = irb_job_tiles(s->plan);
    IRB_TRY(stream_reserve(s, tiles, IRB_LIST_TILE, sizeof(irb_pair), error));
    s->job.take = place_listed;
    for (; s->first_row < tiles; s->first_row += s->rows) {
        s->job.end = IRB_MIN(s->first_row + s->rows, tiles);
        IRB_TRY(irb_crew_run(&s->crew, &s->job, s->observer, error));
        IRB_TRY(
            consume(context, s->cells, s->job.pairs_done - s->first_row * IRB_LIST_TILE, error));
    }
    return IRB_OK;
}

static irb_status stream_pairs(stream *s, irb_pair_consumer *consume, void *context,
                               irb_error *error) {
    enum { NOT_COMPARED = -1 };
    const irb_plan *plan = s->plan;
    if (plan->list) return stream_list(s, consume, context, error);
    IRB_TRY(stream_reserve(s, plan->a.count, plan->b.count, sizeof(irb_pair), error));
    s->job.take = place_pairs;
    irb_pair *cells = s->cells;
    for (; s->first_row < plan->a.count; s->first_row += s->rows) {
        irb_tile region = irb_whole_region(plan);
        region.a_begin = s->first_row;
        region.a_end = IRB_MIN(s->first_row + s->rows, plan->a.count);
        size_t cell_count = (region.a_end - region.a_begin) * s->columns, kept = 0;
        for (size_t i = 0; i < cell_count; i++) cells[i].valid = NOT_COMPARED;
        IRB_TRY(score_region(s, region, error));
        for (size_t i = 0; i < cell_count; i++)
            if (cells[i].valid != NOT_COMPARED) cells[kept++] = cells[i];
        if (kept) IRB_TRY(consume(context, cells, kept, error));
    }
    return IRB_OK;
}

irb_status irb_match_pairs(const irb_gallery *gallery, const irb_gallery *probes,
                           const irb_match_options *options, const irb_run_options *run,
                           irb_pair_consumer *consume, void *context, irb_error *error) {
    stream s;
    irb_status status = stream_open(&s, gallery, probes, options, run, error);
    if (status == IRB_OK) status = stream_pairs(&s, consume, context, error);
    return stream_close(&s, status);
}

static void set_cell(const stream *s, size_t row, size_t column, float score) {
    float *cells = s->cells;
    if (row >= s->first_row && row < s->end_row)
        cells[(row - s->first_row) * s->columns + column] = score;
}

/* Within one gallery only a <= b is used, and mirrored. With the roles swapped a tie between two
 * shifts would fall the other way, and some comparators would then differ from the tally. */
static void place_scores(void *context, int hand, const irb_scored_pair *pairs, size_t count) {
    (void)hand;
    const stream *s = context;
    const irb_plan *plan = s->plan;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        if (plan->triangle && pair->a > pair->b) continue;
        size_t a = irb_set_index(&plan->a, pair->a), b = irb_set_index(&plan->b, pair->b);
        float score = (float)first_score(plan, pair);
        set_cell(s, a, b, score);
        if (plan->triangle) set_cell(s, b, a, score);
    }
}

/* The first member, from `member` on, that is not before template `index` of the gallery. */
static size_t member_at(const irb_set *set, size_t member, size_t index) {
    while (member < set->count && irb_set_index(set, member) < index) member++;
    return member;
}

/* Scores the pairs that members [begin, end) of A are part of. A list is simply scored whole. */
static irb_status score_rows(stream *s, size_t begin, size_t end, irb_error *error) {
    const irb_plan *plan = s->plan;
    if (plan->list) {
        s->job.next = 0;
        s->job.end = irb_job_tiles(plan);
        return irb_crew_run(&s->crew, &s->job, s->observer, error);
    }
    irb_tile across = {.a_begin = begin, .a_end = end, .b_end = plan->b.count};
    if (plan->triangle) {
        across.b_begin = begin;
        IRB_TRY(score_region(s, (irb_tile){.a_end = begin, .b_begin = begin, .b_end = end}, error));
    }
    return score_region(s, across, error);
}

static irb_status stream_matrix(stream *s, irb_row_consumer *consume, void *context,
                                irb_error *error) {
    const irb_plan *plan = s->plan;
    size_t rows = plan->a.gallery->count;
    IRB_TRY(stream_reserve(s, rows, plan->b.gallery->count, sizeof(float), error));
    s->job.take = place_scores;
    s->job.pairs_total = plan->list ? plan->list->count * irb_divide_up(rows, s->rows)
                                    : (uint64_t)plan->a.count * plan->b.count;
    float *cells = s->cells;
    for (size_t begin = 0, end; s->first_row < rows; s->first_row = s->end_row, begin = end) {
        s->end_row = IRB_MIN(s->first_row + s->rows, rows);
        end = member_at(&plan->a, begin, s->end_row);
        for (size_t i = 0; i < (s->end_row - s->first_row) * s->columns; i++) cells[i] = NAN;

        IRB_TRY(score_rows(s, begin, end, error));
        IRB_TRY(consume(context, cells, s->end_row - s->first_row, error));
    }
    return IRB_OK;
}

irb_status irb_match_matrix(const irb_gallery *gallery, const irb_gallery *probes,
                            const irb_match_options *options, const irb_run_options *run,
                            irb_row_consumer *consume, void *context, irb_error *error) {
    stream s;
    irb_status status = stream_open(&s, gallery, probes, options, run, error);
    if (status == IRB_OK) status = stream_matrix(&s, consume, context, error);
    return stream_close(&s, status);
}
