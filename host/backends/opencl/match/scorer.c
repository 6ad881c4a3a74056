/* A tile is cut at the edges of panels, and each piece is halved until it is a batch: as much as
 * fits the working memory and a launch's time. Results reach the sink when all are in, unless a
 * tall tile has more notable pairs than a single tile could: those are passed on as they come. */
#include "backends/opencl/match/scorer.h"

#include <omp.h>
#include <stdatomic.h>

#include "base/util.h"

enum {
    RECORD_ROOM = 1 << 18,
    MOST_HELD_PAIRS = IRB_TILE_HEIGHT * IRB_TILE_WIDTH,
    MOST_RUN_BYTES = 64 << 20,
    LIST_GROUP = 128,
    SHARING_PROBES = 32, /* so many make good use of a slice that is in the cache */
    BRIEF_BITS = 1 << 24 /* bit positions times shifts: a short launch on the slowest device */
};

/* A tile on its way through the device. */
typedef struct job {
    irb_cl_scorer *scorer;
    const irb_rules *rules;
    const irb_tile *tile;
    const irb_sink *sink;
    irb_cl_panel *panel[2]; /* of A and of B */
    irb_scored_pair *notable;
    size_t notable_count, notable_room;
    irb_error *error;
} job;

static uint64_t brief_units(const irb_cl_layout *layout) {
    return 1 + BRIEF_BITS / ((uint64_t)layout->bits * (2 * layout->shifts + 1));
}

irb_status irb_cl_scorer_open(const irb_cl_matcher *matcher, irb_cl_scorer *scorer,
                              irb_error *error) {
    *scorer = (irb_cl_scorer){.matcher = matcher, .paced_units = brief_units(&matcher->layout)};
    IRB_TRY(irb_cl_queue(&matcher->cl, &scorer->queue, error));
    IRB_TRY(irb_cl_matcher_entry(matcher, "list_runs", &scorer->list_runs, error));
    IRB_TRY(irb_cl_matcher_entry(matcher, "count_changes", &scorer->count_changes, error));
    return irb_cl_matcher_entry(matcher, "score_pairs", &scorer->score_pairs, error);
}

void irb_cl_scorer_close(irb_cl_scorer *s) {
    irb_cl_scratch scratch[] = {s->runs,    s->run_counts, s->changes, s->a_gates,
                                s->b_gates, s->bins,       s->records, s->record_count};
    for (size_t i = 0; i < IRB_LENGTH(scratch); i++) irb_cl_release_buffer(scratch[i].buffer);
    irb_cl_release_kernel(s->list_runs.kernel);
    irb_cl_release_kernel(s->count_changes.kernel);
    irb_cl_release_kernel(s->score_pairs.kernel);
    irb_cl_release_queue(s->queue);
}

static irb_status reserve(job *j, irb_cl_scratch *scratch, size_t bytes) {
    if (bytes <= scratch->bytes) return IRB_OK;
    irb_cl_release_buffer(scratch->buffer);
    scratch->bytes = 0;
    IRB_TRY(irb_cl_buffer(&j->scorer->matcher->cl, bytes, NULL, &scratch->buffer, j->error));
    scratch->bytes = bytes;
    return IRB_OK;
}

static irb_status reserve_zeros(job *j, irb_cl_scratch *scratch, size_t bytes) {
    IRB_TRY(reserve(j, scratch, bytes));
    return irb_cl_zero(j->scorer->queue, scratch->buffer, bytes, j->error);
}

static size_t slices_of(const irb_cl_batch *batch) {
    return irb_divide_up(batch->b_end, IRB_CL_SLICE) - batch->b_begin / IRB_CL_SLICE;
}

static size_t units_of(const irb_cl_batch *batch) {
    return batch->a_count * slices_of(batch);
}

static size_t run_bytes(const irb_cl_matcher *m, const irb_cl_batch *batch) {
    return (size_t)batch->a_count * IRB_CL_LISTS * m->layout.list_runs * sizeof(cl_uint2);
}

static irb_status list_runs(job *j, const irb_cl_batch *batch) {
    irb_cl_scorer *s = j->scorer;
    IRB_TRY(reserve(j, &s->runs, run_bytes(s->matcher, batch)));
    IRB_TRY(reserve(j, &s->run_counts, sizeof(cl_uint) * IRB_CL_LISTS * batch->a_count));
    irb_cl_argument arguments[] = {IRB_CL_VALUE(s->matcher->layout), IRB_CL_VALUE(batch->a_begin),
                                   IRB_CL_BUFFER(j->panel[0]->templates),
                                   IRB_CL_BUFFER(s->runs.buffer),
                                   IRB_CL_BUFFER(s->run_counts.buffer)};
    return irb_cl_launch(s->queue, s->list_runs.kernel, arguments, IRB_LENGTH(arguments),
                         batch->a_count, IRB_MIN(LIST_GROUP, s->list_runs.group_limit), j->error);
}

static irb_status count_changes(job *j, const irb_cl_batch *batch, cl_int first_run) {
    irb_cl_scorer *s = j->scorer;
    const irb_cl_matcher *m = s->matcher;
    irb_cl_argument arguments[] = {
        IRB_CL_VALUE(m->layout),         IRB_CL_VALUE(*batch),
        IRB_CL_VALUE(first_run),         IRB_CL_BUFFER(j->panel[1]->planes),
        IRB_CL_BUFFER(s->runs.buffer),   IRB_CL_BUFFER(s->run_counts.buffer),
        IRB_CL_BUFFER(s->changes.buffer)};
    size_t items = units_of(batch) * IRB_CL_LISTS * 2 * m->layout.shifts;
    size_t group = IRB_MIN(m->sizes[IRB_CL_COUNT_GROUP], s->count_changes.group_limit);
    return irb_cl_launch(s->queue, s->count_changes.kernel, arguments, IRB_LENGTH(arguments),
                         irb_divide_up(items, group), group, j->error);
}

/* Scores the batch's items [first, end), and says how many of them were notable. */
static irb_status score_pairs(job *j, const irb_cl_batch *batch, cl_uint first, cl_uint end,
                              cl_int tallying, cl_uint *notable) {
    irb_cl_scorer *s = j->scorer;
    const irb_cl_matcher *m = s->matcher;
    cl_uint record_room = IRB_MIN(end - first, RECORD_ROOM);
    IRB_TRY(reserve(j, &s->records, record_room * sizeof(irb_scored_pair)));
    IRB_TRY(reserve_zeros(j, &s->record_count, sizeof *notable));
    size_t group = IRB_MIN(m->sizes[IRB_CL_SCORE_GROUP], s->score_pairs.group_limit);
    group = IRB_MIN(group, irb_cl_matcher_profile_limit(m));
    irb_cl_argument arguments[] = {IRB_CL_VALUE(m->layout),
                                   IRB_CL_VALUE(*batch),
                                   IRB_CL_VALUE(*j->rules),
                                   IRB_CL_BUFFER(m->tables),
                                   IRB_CL_VALUE(first),
                                   IRB_CL_VALUE(end),
                                   IRB_CL_VALUE(tallying),
                                   IRB_CL_BUFFER(j->panel[0]->templates),
                                   IRB_CL_BUFFER(j->panel[1]->templates),
                                   IRB_CL_BUFFER(j->panel[0]->tags),
                                   IRB_CL_BUFFER(j->panel[1]->tags),
                                   IRB_CL_BUFFER(s->a_gates.buffer),
                                   IRB_CL_BUFFER(s->b_gates.buffer),
                                   IRB_CL_BUFFER(s->changes.buffer),
                                   {group * m->profile_bytes, NULL},
                                   IRB_CL_BUFFER(s->bins.buffer),
                                   IRB_CL_BUFFER(s->records.buffer),
                                   IRB_CL_BUFFER(s->record_count.buffer),
                                   IRB_CL_VALUE(record_room)};
    IRB_TRY(irb_cl_launch(s->queue, s->score_pairs.kernel, arguments, IRB_LENGTH(arguments),
                          irb_divide_up(end - first, group), group, j->error));
    return irb_cl_read(s->queue, s->record_count.buffer, 0, sizeof *notable, notable, j->error);
}

static void hand_over(job *j) {
    if (j->notable_count) j->sink->take(j->sink->context, j->notable, j->notable_count);
    j->notable_count = 0;
}

static irb_status fetch_records(job *j, size_t count) {
    if (count == 0) return IRB_OK;
    if (j->notable_count + count > MOST_HELD_PAIRS) hand_over(j);
    irb_scored_pair *grown = j->notable;
    if (j->notable_count + count > j->notable_room) {
        j->notable_room = IRB_MIN(2 * (j->notable_count + count), MOST_HELD_PAIRS);
        grown = realloc(j->notable, j->notable_room * sizeof *grown);
    }
    if (!grown) return IRB_OUT_OF_MEMORY(j->error);
    j->notable = grown;
    j->notable_count += count;
    return irb_cl_read(j->scorer->queue, j->scorer->records.buffer, 0, count * sizeof *grown,
                       grown + j->notable_count - count, j->error);
}

/* Copies the gates, if any, of members origin + [begin, end) to their places in a panel. */
static irb_status send_gates(job *j, irb_cl_scratch *to, const _Atomic int *gates, int origin,
                             int begin, int end) {
    cl_int now[IRB_TILE_WIDTH];
    IRB_TRY(reserve(j, to, sizeof now));
    if (!gates) return IRB_OK;
    for (int i = begin; i < end; i++)
        now[i] = atomic_load_explicit(&gates[origin + i], memory_order_relaxed);
    return irb_cl_write(j->scorer->queue, to->buffer, begin * sizeof *now,
                        (end - begin) * sizeof *now, now + begin, j->error);
}

/* A small batch that was quick is no reason to slow down. Nor does it help to go below a brief one:
 * its time was spent waiting for a busy machine. */
static void set_pace(irb_cl_scorer *s, size_t units, double seconds) {
    uint64_t paced = irb_cl_pace(units, seconds);
    s->paced_units =
        IRB_MAX(paced, paced < units ? brief_units(&s->matcher->layout) : s->paced_units);
}

static irb_status score_batch(job *j, const irb_cl_batch *batch) {
    irb_cl_scorer *s = j->scorer;
    const irb_cl_matcher *m = s->matcher;
    IRB_TRY(send_gates(j, &s->a_gates, j->tile->a_gates, batch->a_origin, batch->a_begin,
                       batch->a_begin + batch->a_count));
    IRB_TRY(send_gates(j, &s->b_gates, j->tile->b_gates, batch->b_origin, batch->b_begin,
                       batch->b_end));
    IRB_TRY(reserve(j, &s->changes, units_of(batch) * m->unit_bytes));
    double start = omp_get_wtime();
    if (m->layout.shifts > 0) {
        IRB_TRY(list_runs(j, batch));
        for (int run = 0; run < m->layout.list_runs; run += IRB_CL_PASS_RUNS)
            IRB_TRY(count_changes(j, batch, run));
    }
    cl_uint items = (cl_uint)units_of(batch) * IRB_CL_SLICE, notable;
    IRB_TRY(score_pairs(j, batch, 0, items, true, &notable));
    set_pace(s, units_of(batch), omp_get_wtime() - start);
    if (notable <= RECORD_ROOM) return fetch_records(j, notable);
    for (cl_uint first = 0; first < items; first += RECORD_ROOM) {
        IRB_TRY(score_pairs(j, batch, first, IRB_MIN(first + RECORD_ROOM, items), false, &notable));
        IRB_TRY(fetch_records(j, notable));
    }
    return IRB_OK;
}

static size_t most_units(const irb_cl_scorer *s) {
    const irb_cl_matcher *m = s->matcher;
    size_t units = IRB_MIN(s->paced_units, m->sizes[IRB_CL_BATCH_UNITS]);
    /* Large profiles overwrite their changes, so there is no coming back for lost records. */
    if (m->large) units = IRB_MIN(units, RECORD_ROOM / IRB_CL_SLICE);
    return IRB_MAX(IRB_MIN(units, m->portion / m->unit_bytes), 1);
}

static irb_status score_piece(job *j, irb_cl_batch piece) {
    irb_cl_scorer *s = j->scorer;
    if (piece.triangle && piece.a_origin + piece.a_begin >= piece.b_origin + piece.b_end - 1)
        return IRB_OK;
    bool runs_fit = piece.a_count == 1 ||
                    run_bytes(s->matcher, &piece) <= IRB_MIN(s->matcher->portion, MOST_RUN_BYTES);
    if (runs_fit && units_of(&piece) <= most_units(s)) return score_batch(j, &piece);

    irb_cl_batch rest = piece;
    if (!runs_fit || piece.a_count > SHARING_PROBES || slices_of(&piece) == 1) {
        piece.a_count /= 2;
        rest.a_begin += piece.a_count;
        rest.a_count -= piece.a_count;
    } else {
        int slice = piece.b_begin / IRB_CL_SLICE + (int)slices_of(&piece) / 2;
        piece.b_end = rest.b_begin = slice * IRB_CL_SLICE;
    }
    IRB_TRY(score_piece(j, piece));
    return score_piece(j, rest);
}

/* Scores what the tile has in the panels of members `a` and `b`, from those on. */
static irb_status score_panels(job *j, irb_cl_panels *panels, size_t a, size_t b) {
    const irb_tile *tile = j->tile;
    size_t width = panels->width, a_origin = a - a % width, b_origin = b - b % width;
    irb_cl_batch piece = {.a_begin = (int)(a - a_origin),
                          .a_count = (int)(IRB_MIN(tile->a_end, a_origin + width) - a),
                          .b_begin = (int)(b - b_origin),
                          .b_end = (int)IRB_MIN(tile->b_end - b_origin, width),
                          .a_origin = (int)a_origin,
                          .b_origin = (int)b_origin,
                          .triangle = tile->triangle,
                          .a_gated = tile->a_gates != NULL,
                          .b_gated = tile->b_gates != NULL};
    if (tile->triangle && a + 1 >= b_origin + piece.b_end) return IRB_OK;
    for (int c = 0; c < IRB_COMPARATORS; c++) piece.place[c] = -1;
    for (int i = 0; i < j->rules->comparator_count; i++) {
        piece.place[j->rules->comparator[i]] = i;
        piece.gate[j->rules->comparator[i]] = tile->gate[i];
    }
    IRB_TRY(irb_cl_panels_hold(panels, j->scorer->queue, a, b, j->panel, j->error));
    irb_status status = score_piece(j, piece);
    irb_cl_panels_release(panels, j->panel);
    return status;
}

static irb_status score_tile(job *j, irb_cl_panels *panels, uint32_t *bins, size_t bin_count) {
    irb_cl_scorer *s = j->scorer;
    const irb_tile *tile = j->tile;
    size_t width = panels->width;
    IRB_TRY(reserve_zeros(j, &s->bins, bin_count * sizeof *bins));
    for (size_t b = tile->b_begin; b < tile->b_end; b += width - b % width)
        for (size_t a = tile->a_begin; a < tile->a_end; a += width - a % width)
            IRB_TRY(score_panels(j, panels, a, b));
    return irb_cl_read(s->queue, s->bins.buffer, 0, bin_count * sizeof *bins, bins, j->error);
}

irb_status irb_cl_score(irb_cl_scorer *scorer, irb_cl_panels *panels, const irb_tile *tile,
                        const irb_sink *sink, irb_error *error) {
    job j = {.scorer = scorer,
             .rules = &panels->plan->rules,
             .tile = tile,
             .sink = sink,
             .error = error};
    size_t bin_count = (size_t)(j.rules->comparator_count + 1) * IRB_BINS;
    uint32_t *bins = malloc(bin_count * sizeof *bins);
    if (!bins) return IRB_OUT_OF_MEMORY(error);
    irb_status status = score_tile(&j, panels, bins, bin_count);
    if (status == IRB_OK) {
        for (size_t i = 0; i < bin_count; i++) sink->bins[i] += bins[i];
        hand_over(&j);
    }
    free(j.notable);
    free(bins);
    return status;
}
