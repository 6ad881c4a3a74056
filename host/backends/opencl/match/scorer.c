/* A tile is cut at the edges of panels, and each piece is halved until it is a batch: as much as
 * fits the working memory and a launch's time. The batches are queued one behind another, and their
 * counts and returned pairs gather on the device. So the host waits only to keep the pace, about
 * every 100 ms, and at the end of the tile for its two reads. */
#include "backends/opencl/match/scorer.h"

#include <omp.h>

enum {
    MOST_PROBE_BYTES = 64 << 20,
    SHARING_PROBES = 32,  /* so many make good use of a slice that is in the cache */
    BRIEF_BITS = 1 << 24, /* bit positions times shifts: a short launch on the slowest device */
    WORKGROUPS_PER_UNIT =
        8, /* a compute unit that finishes its last work-group early waits little */
    DRIVER_LOCAL_BYTES = 256, /* some keep a kernel's arguments there */
    RETURNED_ONE_IN = 1024, /* pairs; the intervals aim at a quarter of that, from a small sample */
    TYPICAL_STEP = IRB_GRID / 100 * 47,
};

static uint64_t brief_units(const irb_cl_layout *layout) {
    return 1 + BRIEF_BITS / ((uint64_t)layout->bits * (2 * layout->shifts + 1));
}

static size_t histogram_count(const irb_cl_scorer *s) {
    return (size_t)s->program->rules.comparator_count + 1;
}

/* The number of pairs to return follows the bins. */
static size_t bin_count(const irb_cl_scorer *s) {
    return histogram_count(s) * IRB_BINS;
}

irb_status irb_cl_scorer_open(const irb_cl_program *program, irb_cl_scorer *s, irb_error *error) {
    const irb_rules *rules = &program->rules;
    *s = (irb_cl_scorer){.program = program,
                         .wanted_workgroups =
                             WORKGROUPS_PER_UNIT * (size_t)program->cl->about.compute_units,
                         .paced_units = brief_units(&program->layout)};
    for (int h = 0; h < IRB_CL_HISTOGRAMS; h++) {
        s->tally.place[h] = h == IRB_CL_UNSHIFTED ? rules->comparator_count : -1;
        s->tally.middle[h] = TYPICAL_STEP;
    }
    for (int i = 0; i < rules->comparator_count; i++) s->tally.place[rules->comparator[i]] = i;
    if (!(s->bins = calloc(bin_count(s) + 1, sizeof *s->bins))) return IRB_OUT_OF_MEMORY(error);
    const char *const *names = program->method->kernels;
    for (int k = IRB_CL_PREPARE_A; k < IRB_CL_KERNELS; k++)
        if (names[k])
            IRB_TRY(
                irb_cl_kernel_open(program->cl, program->built, names[k], &s->kernels[k], error));
    return irb_cl_queue_open(program->cl, &s->queue, error);
}

void irb_cl_scorer_close(irb_cl_scorer *s) {
    irb_cl_queue_close(&s->queue);
    irb_cl_scratch scratch[] = {s->probes,    s->run_counts,  s->changes,  s->a_cutoffs,
                                s->b_cutoffs, s->device_bins, s->returned, s->a_tags,
                                s->b_tags,    s->lists,       s->kept};
    for (size_t i = 0; i < IRB_LENGTH(scratch); i++) irb_cl_release_buffer(scratch[i].buffer);
    for (int i = 0; i < IRB_CL_KERNELS; i++) irb_cl_release_kernel(s->kernels[i]);
    free(s->bins);
    free(s->records);
}

/* ---- Batches ---- */

/* The steps of each histogram that a work-group counts locally: an even number. More than it has
 * pairs would cost more to clear and to flush than they save. */
static int window_steps(const irb_cl_scorer *s, size_t workgroup_pairs) {
    const irb_cl_program *p = s->program;
    size_t bytes =
        IRB_MIN(p->tuning.sizes[IRB_CL_WINDOW_BYTES], p->cl->local_limit - DRIVER_LOCAL_BYTES);
    size_t steps = IRB_MIN(bytes / sizeof(cl_ushort) / histogram_count(s), workgroup_pairs);
    return (int)IRB_MAX(steps / 2, 1) * 2;
}

irb_status irb_cl_launch_scoring(irb_cl_scorer *s, irb_cl_batch batch, irb_cl_workgroup workgroup,
                                 const cl_mem *own, size_t own_count, irb_error *error) {
    /* A work-group flushes its windows once, so it takes as many rounds as leave enough
     * work-groups. */
    const irb_cl_program *p = s->program;
    size_t round_pairs = workgroup.probes * workgroup.templates;
    size_t most_rounds = IRB_MIN(IRB_MAX(IRB_CL_LOOP_TURNS / p->round_turns, 1),
                                 IRB_CL_WORKGROUP_PAIRS / round_pairs);
    size_t all_rounds = irb_divide_up(irb_cl_slices(&batch) * IRB_CL_SLICE, workgroup.templates);
    size_t a_workgroups = irb_divide_up(batch.a_count, workgroup.probes);
    size_t b_workgroups = IRB_MAX(irb_divide_up(all_rounds, most_rounds),
                                  irb_divide_up(s->wanted_workgroups, a_workgroups));
    batch.rounds = (int)irb_divide_up(all_rounds, b_workgroups);
    s->tally.window = window_steps(s, batch.rounds * round_pairs);

    enum { SHARED = 12 };
    irb_cl_argument arguments[SHARED + 3] = {
        IRB_CL_VALUE(p->layout),
        IRB_CL_VALUE(batch),
        IRB_CL_VALUE(p->rules),
        IRB_CL_VALUE(s->tally),
        IRB_CL_BUFFER(p->tables),
        IRB_CL_BUFFER(s->a->tags),
        IRB_CL_BUFFER(s->b->tags),
        IRB_CL_BUFFER(s->a_cutoffs.buffer),
        IRB_CL_BUFFER(s->b_cutoffs.buffer),
        {histogram_count(s) * s->tally.window * sizeof(cl_ushort), NULL},
        IRB_CL_BUFFER(s->device_bins.buffer),
        IRB_CL_BUFFER(s->returned.buffer)};
    for (size_t i = 0; i < own_count; i++) arguments[SHARED + i] = IRB_CL_BUFFER(own[i]);
    return irb_cl_launch(&s->queue, s->kernels[IRB_CL_SCORE], arguments, SHARED + own_count,
                         a_workgroups * irb_divide_up(all_rounds, batch.rounds) * workgroup.items,
                         workgroup.items, error);
}

/* Called when the queue has just run empty. A little work that was quick is no reason to slow down.
 * Nor does it help to go below a brief launch: its time was spent waiting for a busy machine. */
static void set_pace(irb_cl_scorer *s) {
    uint64_t units = s->queued_units, paced = irb_cl_pace(units, omp_get_wtime() - s->queued_at);
    s->paced_units =
        IRB_MAX(paced, paced < units ? brief_units(&s->program->layout) : s->paced_units);
    s->queued_units = 0;
}

static irb_status queue_batch(irb_cl_scorer *s, irb_cl_batch batch, irb_error *error) {
    if (s->queued_units == 0) s->queued_at = omp_get_wtime();
    IRB_TRY(s->program->method->launch(s, batch, error));
    s->queued_units += irb_cl_units(&batch);
    return IRB_OK;
}

static size_t most_units(const irb_cl_scorer *s) {
    const irb_cl_program *p = s->program;
    size_t units = IRB_MIN(s->paced_units, p->tuning.sizes[IRB_CL_BATCH_UNITS]);
    return IRB_MAX(p->unit_bytes ? IRB_MIN(units, p->portion / p->unit_bytes) : units, 1);
}

static irb_status queue_piece(irb_cl_scorer *s, irb_cl_batch piece, irb_error *error) {
    const irb_cl_program *p = s->program;
    if (piece.triangle && piece.a_origin + piece.a_begin >= piece.b_origin + piece.b_end - 1)
        return IRB_OK;
    if (2 * s->queued_units > s->paced_units) {
        IRB_TRY(irb_cl_wait(&s->queue, error));
        set_pace(s);
    }
    bool probes_fit = piece.a_count == 1 ||
                      piece.a_count * p->probe_bytes <= IRB_MIN(p->portion, MOST_PROBE_BYTES);
    if (probes_fit && irb_cl_units(&piece) <= most_units(s)) return queue_batch(s, piece, error);

    irb_cl_batch rest = piece;
    if (!probes_fit || piece.a_count > SHARING_PROBES || irb_cl_slices(&piece) == 1) {
        piece.a_count /= 2;
        rest.a_begin += piece.a_count;
        rest.a_count -= piece.a_count;
    } else {
        int slice = piece.b_begin / IRB_CL_SLICE + (int)irb_cl_slices(&piece) / 2;
        piece.b_end = rest.b_begin = slice * IRB_CL_SLICE;
    }
    IRB_TRY(queue_piece(s, piece, error));
    return queue_piece(s, rest, error);
}

/* Queues what the tile has in the panels of members `a` and `b`, from those on. */
static irb_status queue_panels(irb_cl_scorer *s, const irb_tile *tile, size_t a, size_t b,
                               irb_error *error) {
    size_t width = s->panels->width, a_origin = a - a % width, b_origin = b - b % width;
    irb_cl_batch piece = {.a_begin = (int)(a - a_origin),
                          .a_count = (int)(IRB_MIN(tile->a_end, a_origin + width) - a),
                          .b_begin = (int)(b - b_origin),
                          .b_end = (int)IRB_MIN(tile->b_end - b_origin, width),
                          .a_origin = (int)a_origin,
                          .b_origin = (int)b_origin,
                          .triangle = tile->triangle};
    if (tile->triangle && a + 1 >= b_origin + piece.b_end) return IRB_OK;
    IRB_TRY(irb_cl_panels_hold(s->panels, &s->queue, a, b, &s->a, &s->b, error));
    irb_status status = queue_piece(s, piece, error);
    irb_cl_panels_release(s->panels, s->a, s->b);
    return status;
}

irb_status irb_cl_queue_pairs(irb_cl_scorer *s, const irb_tile *part, irb_error *error) {
    size_t width = s->panels->width;
    for (size_t b = part->b_begin; b < part->b_end; b += width - b % width)
        for (size_t a = part->a_begin; a < part->a_end; a += width - a % width)
            IRB_TRY(queue_panels(s, part, a, b, error));
    return IRB_OK;
}

/* ---- Tiles ---- */

static bool is_sifted(const irb_tile *tile) {
    return tile->top > 0 && tile->top <= IRB_CL_MOST_TOP;
}

/* How many returned pairs to make room for. All the pairs of IRB_TILE_HEIGHT rows always fit, so
 * the smallest tile never overflows. A taller one that does has been scored in vain, so it gets
 * more if memory allows: for the intervals' impostors, and for twice `top` pairs and their ties a
 * column. */
static size_t room_for(const irb_cl_scorer *s, const irb_tile *tile) {
    size_t height = tile->a_end - tile->a_begin, width = tile->b_end - tile->b_begin;
    size_t least = IRB_MAX(IRB_TILE_HEIGHT * width, IRB_MOST_RETURNED);
    size_t ample = height * width / RETURNED_ONE_IN * s->program->rules.comparator_count;
    if (is_sifted(tile) && tile->b_cutoffs) ample += 4 * width * tile->top;
    ample = IRB_MIN(ample, s->program->portion / irb_cl_record_bytes(&s->program->rules));
    return IRB_MIN(height * width, IRB_MAX(least, ample));
}

static irb_status start_tile(irb_cl_scorer *s, const irb_tile *tile, irb_error *error) {
    const irb_rules *rules = &s->program->rules;
    s->queued_units = 0;
    s->tally.room = (int)room_for(s, tile);
    s->tally.a_first = tile->a_cutoffs ? (int)tile->a_begin : -1;
    s->tally.b_first = tile->b_cutoffs ? (int)tile->b_begin : -1;
    for (int i = 0; i < rules->comparator_count; i++)
        s->tally.cutoff[rules->comparator[i]] = tile->cutoff[i];

    IRB_TRY(
        irb_cl_reserve(&s->queue, &s->returned, s->tally.room * irb_cl_record_bytes(rules), error));
    IRB_TRY(irb_cl_zero(&s->queue, &s->device_bins, (bin_count(s) + 1) * sizeof *s->bins, error));
    IRB_TRY(irb_cl_write(&s->queue, &s->a_cutoffs, (tile->a_end - tile->a_begin) * sizeof(int),
                         tile->a_cutoffs ? (const int *)tile->a_cutoffs + tile->a_begin : NULL,
                         error));
    return irb_cl_write(&s->queue, &s->b_cutoffs, (tile->b_end - tile->b_begin) * sizeof(int),
                        tile->b_cutoffs ? (const int *)tile->b_cutoffs + tile->b_begin : NULL,
                        error);
}

irb_status irb_cl_read_counts(irb_cl_scorer *s, bool with_bins, int *returned, irb_error *error) {
    size_t first = with_bins ? 0 : bin_count(s);
    IRB_TRY(irb_cl_read(&s->queue, s->device_bins.buffer, first * sizeof *s->bins,
                        (bin_count(s) + 1 - first) * sizeof *s->bins, s->bins + first, error));
    if (s->queued_units) set_pace(s);
    *returned = (int)s->bins[bin_count(s)];
    if (*returned >= 0 && *returned <= s->tally.room) return IRB_OK;
    if (s->tile->a_end - s->tile->a_begin > IRB_TILE_HEIGHT) return IRB_SPLIT;
    return IRB_FAIL(error, IRB_ERROR_DEVICE, "it returned more pairs than it was given");
}

static irb_status run_tile(irb_cl_scorer *s, int *returned, irb_error *error) {
    const irb_tile *tile = s->tile;
    IRB_TRY(start_tile(s, tile, error));
    IRB_TRY(is_sifted(tile) ? irb_cl_score_in_stages(s, error)
                            : irb_cl_queue_pairs(s, tile, error));
    return irb_cl_read_counts(s, !tile->uncounted, returned, error);
}

static irb_status read_records(irb_cl_scorer *s, size_t count, irb_error *error) {
    size_t bytes = count * irb_cl_record_bytes(&s->program->rules);
    if (bytes > s->records_size) {
        char *grown = realloc(s->records, bytes + sizeof(irb_scored_pair));
        if (!grown) return IRB_OUT_OF_MEMORY(error);
        s->records = grown;
        s->records_size = bytes;
    }
    return irb_cl_read(&s->queue, s->returned.buffer, 0, bytes, s->records, error);
}

_Static_assert(offsetof(irb_scored_pair, score) == IRB_CL_RECORD_HEAD * sizeof(cl_int),
               "a record starts as a pair does");

/* A few at a time, so that they stay in the cache. A record may be shorter than a pair, but a copy
 * of fixed size is the quickest. So the scores that are not in use get bytes of the next record. */
void irb_cl_deliver(const irb_rules *rules, const char *records, size_t count,
                    const irb_sink *sink) {
    irb_scored_pair pairs[512];
    size_t bytes = irb_cl_record_bytes(rules);
    for (size_t first = 0; first < count; first += IRB_LENGTH(pairs)) {
        size_t length = IRB_MIN(count - first, IRB_LENGTH(pairs));
        for (size_t i = 0; i < length; i++)
            memcpy(&pairs[i], records + (first + i) * bytes, sizeof *pairs);
        sink->take(sink->context, pairs, length);
    }
}

static int median_step(const uint32_t *bins) {
    uint64_t total = 0, seen = 0;
    for (int step = 0; step <= IRB_GRID; step++) total += bins[step];
    if (total == 0) return TYPICAL_STEP;
    int step = 0;
    while ((seen += bins[step]) * 2 < total) step++;
    return step;
}

/* Centres the windows on the scores just read, if those are a much larger sample than the last. */
static void place_windows(irb_cl_scorer *s, const irb_tile *tile) {
    uint64_t pairs = (uint64_t)(tile->a_end - tile->a_begin) * (tile->b_end - tile->b_begin);
    if (tile->uncounted || pairs <= 4 * s->placed_by) return;
    s->placed_by = pairs;
    for (int h = 0; h < IRB_CL_HISTOGRAMS; h++)
        if (s->tally.place[h] >= 0)
            s->tally.middle[h] = median_step(s->bins + (size_t)s->tally.place[h] * IRB_BINS);
}

irb_status irb_cl_score(irb_cl_scorer *s, irb_cl_panels *panels, const irb_tile *tile,
                        const irb_sink *sink, irb_error *error) {
    if (tile->a_begin == tile->a_end || tile->b_begin == tile->b_end) return IRB_OK;
    s->tile = tile;
    s->panels = panels;
    int count;
    irb_status status = run_tile(s, &count, error);
    if (status != IRB_OK) {
        irb_cl_abandon(&s->queue);
        return status == IRB_SPLIT && !sink ? IRB_OK : status;
    }
    place_windows(s, tile);
    if (!sink) return IRB_OK;
    if (count) IRB_TRY(read_records(s, count, error));
    for (size_t i = 0, end = tile->uncounted ? 0 : bin_count(s); i < end; i++)
        sink->bins[i] += s->bins[i];
    irb_cl_deliver(&s->program->rules, s->records, count, sink);
    return IRB_OK;
}
