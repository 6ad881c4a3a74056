/* A tile is cut at the edges of panels, and each piece is halved until it is a batch: as much as
 * fits the working memory and a launch's time. The batches are queued one behind another, and their
 * counts and returned pairs gather on the device. So the host waits only to keep the pace, about
 * every 100 ms, and at the end of the tile for its two reads. */
#include "backends/opencl/match/scorer.h"

#include <omp.h>
#include <stdatomic.h>

enum {
    MOST_PROBE_BYTES = 64 << 20,
    SHARING_PROBES = 32,      /* so many make good use of a slice that is in the cache */
    BRIEF_BITS = 1 << 24,     /* bit positions times shifts: a short launch on the slowest device */
    GROUPS_PER_UNIT = 8,      /* a compute unit that finishes its last group early waits little */
    DRIVER_LOCAL_BYTES = 256, /* some keep a kernel's arguments there */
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
    *s =
        (irb_cl_scorer){.program = program,
                        .wanted_groups = GROUPS_PER_UNIT * (size_t)program->cl->about.compute_units,
                        .paced_units = brief_units(&program->layout)};
    for (int h = 0; h < IRB_CL_HISTOGRAMS; h++) {
        s->tally.place[h] = h == IRB_CL_UNSHIFTED ? rules->comparator_count : -1;
        s->tally.middle[h] = TYPICAL_STEP;
    }
    for (int i = 0; i < rules->comparator_count; i++) s->tally.place[rules->comparator[i]] = i;
    if (!(s->bins = calloc(bin_count(s) + 1, sizeof *s->bins))) return IRB_OUT_OF_MEMORY(error);
    for (int kernel = IRB_CL_PREPARE_A; kernel < IRB_CL_KERNELS; kernel++)
        IRB_TRY(irb_cl_program_entry(program, kernel, &s->entries[kernel], error));
    return irb_cl_queue_open(program->cl, &s->queue, error);
}

void irb_cl_scorer_close(irb_cl_scorer *s) {
    irb_cl_queue_close(&s->queue);
    irb_cl_scratch scratch[] = {s->probes,    s->run_counts,  s->changes, s->a_cutoffs,
                                s->b_cutoffs, s->device_bins, s->returned};
    for (size_t i = 0; i < IRB_LENGTH(scratch); i++) irb_cl_release_buffer(scratch[i].buffer);
    for (int i = 0; i < IRB_CL_KERNELS; i++) irb_cl_release_kernel(s->entries[i].kernel);
    free(s->bins);
}

/* ---- Batches ---- */

/* The steps of each histogram that a work-group counts locally: an even number. More than it has
 * pairs would cost more to clear and to flush than they save. */
static int window_steps(const irb_cl_scorer *s, size_t group_pairs) {
    const irb_cl_program *p = s->program;
    size_t bytes = IRB_MIN(p->sizes[IRB_CL_WINDOW_BYTES], p->cl->local_limit - DRIVER_LOCAL_BYTES);
    size_t steps = IRB_MIN(bytes / sizeof(cl_ushort) / histogram_count(s), group_pairs);
    return (int)IRB_MAX(steps / 2, 1) * 2;
}

irb_status irb_cl_launch_scoring(irb_cl_scorer *s, irb_cl_batch batch, irb_cl_group group,
                                 const cl_mem *own, size_t own_count, irb_error *error) {
    /* A group flushes its windows once, so it takes as many rounds as leave enough groups. */
    const irb_cl_program *p = s->program;
    size_t round_pairs = group.probes * group.templates;
    size_t most_rounds =
        IRB_MIN(IRB_MAX(IRB_CL_LOOP_TURNS / p->round_turns, 1), IRB_CL_GROUP_PAIRS / round_pairs);
    size_t all_rounds = irb_divide_up(irb_cl_slices(&batch) * IRB_CL_SLICE, group.templates);
    size_t a_groups = irb_divide_up(batch.a_count, group.probes);
    size_t b_groups =
        IRB_MAX(irb_divide_up(all_rounds, most_rounds), irb_divide_up(s->wanted_groups, a_groups));
    batch.rounds = (int)irb_divide_up(all_rounds, b_groups);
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
    return irb_cl_launch(&s->queue, s->entries[IRB_CL_SCORE].kernel, arguments, SHARED + own_count,
                         a_groups * irb_divide_up(all_rounds, batch.rounds), group.items, error);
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
    size_t units = IRB_MIN(s->paced_units, p->sizes[IRB_CL_BATCH_UNITS]);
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
static irb_status queue_panels(irb_cl_scorer *s, irb_cl_panels *panels, const irb_tile *tile,
                               size_t a, size_t b, irb_error *error) {
    size_t width = panels->width, a_origin = a - a % width, b_origin = b - b % width;
    irb_cl_batch piece = {.a_begin = (int)(a - a_origin),
                          .a_count = (int)(IRB_MIN(tile->a_end, a_origin + width) - a),
                          .b_begin = (int)(b - b_origin),
                          .b_end = (int)IRB_MIN(tile->b_end - b_origin, width),
                          .a_origin = (int)a_origin,
                          .b_origin = (int)b_origin,
                          .triangle = tile->triangle};
    if (tile->triangle && a + 1 >= b_origin + piece.b_end) return IRB_OK;
    IRB_TRY(irb_cl_panels_hold(panels, &s->queue, a, b, &s->a, &s->b, error));
    irb_status status = queue_piece(s, piece, error);
    irb_cl_panels_release(panels, s->a, s->b);
    return status;
}

/* ---- Tiles ---- */

/* Sends the cutoffs, if any, of members [begin, end) by way of `copy`. */
static irb_status send_cutoffs(irb_cl_scorer *s, irb_cl_scratch *to, const _Atomic int *cutoffs,
                               size_t begin, size_t end, int *copy, irb_error *error) {
    size_t count = cutoffs ? end - begin : 0;
    IRB_TRY(irb_cl_reserve(s->program->cl, to, (count + 1) * sizeof *copy, error));
    if (count == 0) return IRB_OK;
    for (size_t i = 0; i < count; i++)
        copy[i] = atomic_load_explicit(&cutoffs[begin + i], memory_order_relaxed);
    return irb_cl_write(&s->queue, to->buffer, count * sizeof *copy, copy, error);
}

/* There is room to return every pair of the tile's first IRB_TILE_HEIGHT rows, or of a single tile.
 */
static irb_status start_tile(irb_cl_scorer *s, const irb_tile *tile, int *cutoffs,
                             irb_error *error) {
    const irb_rules *rules = &s->program->rules;
    size_t height = tile->a_end - tile->a_begin, width = tile->b_end - tile->b_begin;
    size_t room = IRB_MIN(height * width, IRB_TILE_HEIGHT * IRB_MAX(width, IRB_TILE_WIDTH));
    s->tally.room = (int)room;
    s->tally.a_first = tile->a_cutoffs ? (int)tile->a_begin : -1;
    s->tally.b_first = tile->b_cutoffs ? (int)tile->b_begin : -1;
    for (int i = 0; i < rules->comparator_count; i++)
        s->tally.cutoff[rules->comparator[i]] = tile->cutoff[i];

    size_t bin_bytes = (bin_count(s) + 1) * sizeof *s->bins;
    IRB_TRY(irb_cl_reserve(s->program->cl, &s->returned, room * sizeof(irb_scored_pair), error));
    IRB_TRY(irb_cl_reserve(s->program->cl, &s->device_bins, bin_bytes, error));
    IRB_TRY(irb_cl_zero(&s->queue, s->device_bins.buffer, bin_bytes, error));
    IRB_TRY(send_cutoffs(s, &s->a_cutoffs, tile->a_cutoffs, tile->a_begin, tile->a_end, cutoffs,
                         error));
    return send_cutoffs(s, &s->b_cutoffs, tile->b_cutoffs, tile->b_begin, tile->b_end,
                        cutoffs + height, error);
}

/* Leaves the number of pairs to return in s->bins, after the bins if those are wanted. */
static irb_status run_tile(irb_cl_scorer *s, irb_cl_panels *panels, const irb_tile *tile,
                           int *cutoffs, irb_error *error) {
    IRB_TRY(start_tile(s, tile, cutoffs, error));
    size_t width = panels->width;
    for (size_t b = tile->b_begin; b < tile->b_end; b += width - b % width)
        for (size_t a = tile->a_begin; a < tile->a_end; a += width - a % width)
            IRB_TRY(queue_panels(s, panels, tile, a, b, error));
    size_t first = tile->uncounted ? bin_count(s) : 0;
    IRB_TRY(irb_cl_read(&s->queue, s->device_bins.buffer, first * sizeof *s->bins,
                        (bin_count(s) + 1 - first) * sizeof *s->bins, s->bins + first, error));
    set_pace(s);
    return IRB_OK;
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

static irb_status deliver(irb_cl_scorer *s, const irb_tile *tile, const irb_sink *sink,
                          irb_error *error) {
    size_t count = s->bins[bin_count(s)];
    if (count > (size_t)s->tally.room)
        return tile->a_end - tile->a_begin > IRB_TILE_HEIGHT
                   ? IRB_SPLIT
                   : IRB_FAIL(error, IRB_ERROR_DEVICE, "it returned more pairs than it was given");
    irb_scored_pair *pairs = malloc((count + 1) * sizeof *pairs);
    if (!pairs) return IRB_OUT_OF_MEMORY(error);
    irb_status status = IRB_OK;
    if (count)
        status = irb_cl_read(&s->queue, s->returned.buffer, 0, count * sizeof *pairs, pairs, error);
    if (status == IRB_OK && !tile->uncounted)
        for (size_t i = 0, end = bin_count(s); i < end; i++) sink->bins[i] += s->bins[i];
    if (status == IRB_OK && count) sink->take(sink->context, pairs, count);
    free(pairs);
    return status;
}

irb_status irb_cl_score(irb_cl_scorer *s, irb_cl_panels *panels, const irb_tile *tile,
                        const irb_sink *sink, irb_error *error) {
    if (tile->a_begin == tile->a_end || tile->b_begin == tile->b_end) return IRB_OK;
    int *cutoffs =
        malloc((tile->a_end - tile->a_begin + tile->b_end - tile->b_begin) * sizeof *cutoffs);
    if (!cutoffs) return IRB_OUT_OF_MEMORY(error);
    s->queued_units = 0;
    irb_status status = run_tile(s, panels, tile, cutoffs, error);
    if (status != IRB_OK) irb_cl_abandon(&s->queue);
    free(cutoffs);
    if (status != IRB_OK) return status;
    place_windows(s, tile);
    return sink ? deliver(s, tile, sink, error) : IRB_OK;
}
