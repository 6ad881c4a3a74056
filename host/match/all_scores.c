/* Rows of A are scored a batch at a time, with the cutoffs wide open so that every pair is
 * returned. Each batch is passed on before the next begins. */
#include "match/all_scores.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/util.h"
#include "match/index.h"
#include "match/tally.h"

enum { MOST_BATCH_BYTES = 64 << 20, NOT_COMPARED = -1 /* in irb_pair.valid */ };

typedef struct {
    irb_query *query;
    irb_dispatcher dispatcher;
    const irb_score_consumer *consumer;
    const irb_observer *observer;
    uint64_t done, total; /* pairs, for progress */
    size_t batch_bytes;

    /* The batch in hand. A row of the matrix is a template of A's gallery, whether or not it is
     * left out, and a row of `pairs` is a member of A. */
    size_t first_row, end_row, first_member;
    float *matrix;   /* [rows][B's gallery], or NULL */
    irb_pair *pairs; /* [rows][b.count], or NULL; of a list, its pairs from `first_member` */
    float *listed;   /* [list->count]: the scores of a list, kept for its matrix; or NULL */
} scoring;

static double first_score(const irb_query *query, const irb_scored_pair *pair) {
    if (!pair->valid) return NAN;
    return irb_shown_score(query->rules.comparator[0], pair->score[0], pair->differing,
                           pair->valid);
}

static irb_pair public_pair(const irb_query *query, const irb_scored_pair *pair) {
    return (irb_pair){.a = irb_set_index(&query->a, pair->a),
                      .b = irb_set_index(&query->b, pair->b),
                      .genuine = query->labelled ? irb_pair_genuine(query, pair) : -1,
                      .shift = pair->valid ? pair->shift : 0,
                      .differing = pair->valid ? pair->differing : 0,
                      .valid = pair->valid,
                      .score = first_score(query, pair)};
}

/* Within one gallery, only a <= b is used, and mirrored. With the roles swapped a tie between two
 * shifts would fall the other way, and some comparators would then differ from the tally. But a
 * comparator of halves has another score for the other order, and the matrix holds both. */
static bool is_mirrored(const scoring *s) {
    return s->matrix && s->query->triangle && !s->query->rules.halves;
}

static void set_in_matrix(const scoring *s, size_t a, size_t b, float score) {
    const irb_query *query = s->query;
    size_t row = irb_set_index(&query->a, a), column = irb_set_index(&query->b, b);
    size_t width = query->b.gallery->count;
    if (row >= s->first_row && row < s->end_row)
        s->matrix[(row - s->first_row) * width + column] = score;
    if (is_mirrored(s) && column >= s->first_row && column < s->end_row)
        s->matrix[(column - s->first_row) * width + row] = score;
}

static void take_pairs(void *context, const irb_scored_pair *pairs, size_t count) {
    const scoring *s = context;
    const irb_query *query = s->query;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        size_t a = pair->a, b = pair->b;
        bool reversed = query->triangle && a > b;
        if (s->matrix && !(reversed && is_mirrored(s)))
            set_in_matrix(s, a, b, (float)first_score(query, pair));
        if (s->pairs && !reversed && a >= s->first_member && !irb_query_is_self(query, a, b))
            s->pairs[(a - s->first_member) * query->b.count + b] = public_pair(query, pair);
    }
}

static void take_listed(void *context, const irb_scored_pair *pairs, size_t count) {
    const scoring *s = context;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        size_t place = irb_list_place(s->query->list, pair);
        s->pairs[place - s->first_member] = public_pair(s->query, pair);
        if (s->listed) s->listed[place] = (float)first_score(s->query, pair);
    }
}

static irb_status score(scoring *s, irb_pass pass, irb_error *error) {
    pass.tiles.region.cutoff[0] = IRB_CUTOFF_ALL;
    pass.done = s->done;
    pass.total = s->total;
    pass.brief = true;
    pass.takes_selves = true; /* for the matrix's diagonal */
    pass.take = s->query->list ? take_listed : take_pairs;
    pass.context = s;
    irb_status status = irb_dispatch(&s->dispatcher, &pass, s->observer, error);
    s->done = pass.done;
    return status;
}

/* Gives the consumer a list's pairs, and keeps their scores if it wants a matrix too. */
static irb_status score_list(scoring *s, irb_error *error) {
    irb_pass pass = irb_pass_over(irb_query_tiles(s->query));
    size_t tiles = pass.left.end, each = s->batch_bytes / (IRB_LIST_TILE * sizeof(irb_pair)) + 1;
    s->total = pass.total;
    s->pairs = irb_alloc_lines(IRB_MIN(each, tiles) * IRB_LIST_TILE, sizeof *s->pairs);
    if (s->consumer->rows) s->listed = irb_alloc_lines(s->total, sizeof *s->listed);
    if (!s->pairs || (s->consumer->rows && !s->listed)) return IRB_OUT_OF_MEMORY(error);
    for (size_t first = 0; first < tiles; first += each) {
        pass.left = (irb_range){first, IRB_MIN(first + each, tiles)};
        s->first_member = s->done;
        IRB_TRY(score(s, pass, error));
        if (s->consumer->pairs)
            IRB_TRY(s->consumer->pairs(s->consumer->context, s->pairs, s->done - s->first_member,
                                       error));
    }
    return IRB_OK;
}

/* Scores members [first_member, end) of A against B, and gives the consumer their pairs. A row of
 * a mirrored matrix also needs the pairs in which its template is b, which are scored again. */
static irb_status score_rows(scoring *s, size_t end, irb_error *error) {
    const irb_query *query = s->query;
    size_t begin = s->first_member, count = s->pairs ? (end - begin) * query->b.count : 0, kept = 0;
    for (size_t i = 0; i < count; i++) s->pairs[i].valid = NOT_COMPARED;
    bool whole_rows = !query->triangle || (s->matrix && !is_mirrored(s));
    irb_tile across = {begin, end, whole_rows ? 0 : begin, query->b.count,
                       .triangle = query->triangle && !s->matrix};
    irb_tile above = {.a_end = begin, .b_begin = begin, .b_end = end};
    IRB_TRY(score(s, irb_pass_over((irb_tiles){.region = across}), error));
    if (is_mirrored(s)) IRB_TRY(score(s, irb_pass_over((irb_tiles){.region = above}), error));
    for (size_t i = 0; i < count; i++)
        if (s->pairs[i].valid != NOT_COMPARED) s->pairs[kept++] = s->pairs[i];
    return kept ? s->consumer->pairs(s->consumer->context, s->pairs, kept, error) : IRB_OK;
}

static irb_status fill_batch(scoring *s, irb_error *error) {
    const irb_query *query = s->query;
    size_t rows = s->end_row - s->first_row, end = s->first_member;
    for (size_t i = 0; s->matrix && i < rows * query->b.gallery->count; i++) s->matrix[i] = NAN;
    if (query->list) {
        for (size_t i = 0; i < query->list->count; i++)
            set_in_matrix(s, query->list->pairs[i].a, query->list->pairs[i].b, s->listed[i]);
        IRB_TRY(irb_progress(s->observer, s->done, s->total, error));
    } else {
        while (end < query->a.count && irb_set_index(&query->a, end) < s->end_row) end++;
        IRB_TRY(score_rows(s, end, error));
        s->first_member = end;
    }
    return s->matrix ? s->consumer->rows(s->consumer->context, s->matrix, rows, error) : IRB_OK;
}

static irb_status score_all(scoring *s, irb_error *error) {
    const irb_query *query = s->query;
    bool wants_pairs = s->consumer->pairs && !query->list, wants_rows = s->consumer->rows;
    if (query->list)
        IRB_TRY(score_list(s, error));
    else
        s->total = wants_rows ? (uint64_t)query->a.count * query->b.count : irb_query_pairs(query);
    if (!wants_pairs && !wants_rows) return IRB_OK;

    size_t height = query->a.gallery->count, width = query->b.gallery->count;
    size_t row_bytes = width * (wants_pairs * sizeof(irb_pair) + wants_rows * sizeof(float));
    size_t rows = IRB_MAX(1, IRB_MIN(height, s->batch_bytes / row_bytes));
    if ((wants_pairs && !(s->pairs = irb_alloc_lines(rows * width, sizeof *s->pairs))) ||
        (wants_rows && !(s->matrix = irb_alloc_lines(rows * width, sizeof *s->matrix))))
        return IRB_OUT_OF_MEMORY(error);
    for (; s->first_row < height; s->first_row = s->end_row) {
        s->end_row = IRB_MIN(s->first_row + rows, height);
        IRB_TRY(fill_batch(s, error));
    }
    /* A pass with nothing left to do gives every device of any batch its last spot check. */
    return irb_dispatch(&s->dispatcher, &(irb_pass){.tiles = irb_query_tiles(query)}, NULL, error);
}

irb_status irb_all_scores(const irb_gallery *gallery, const irb_gallery *probes,
                          const irb_match_options *options, const irb_run_options *run,
                          const irb_score_consumer *consumer, irb_error *error) {
    run = irb_run_or_default(run);
    irb_match_options first_only = options ? *options : irb_match_defaults();
    first_only.comparator_count = IRB_MIN(first_only.comparator_count, 1);
    scoring s = {.consumer = consumer,
                 .observer = &run->observer,
                 .batch_bytes = IRB_MIN(irb_memory_cap(run) / IRB_BATCH_SHARE, MOST_BATCH_BYTES)};
    irb_status status = irb_query_create(gallery, probes, &first_only, &s.query, error);
    if (status == IRB_OK) status = irb_dispatcher_open(&s.dispatcher, s.query, run, error);
    if (status == IRB_OK) status = score_all(&s, error);
    irb_dispatcher_close(&s.dispatcher);
    free(s.matrix);
    free(s.pairs);
    free(s.listed);
    irb_query_free(s.query);
    return status;
}
