#include "match/dispatch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/mix.h"
#include "base/parallel.h"
#include "base/util.h"
#include "match/device_tiles.h"
#include "match/tally.h"

/* About the most that a CPU worker touches of its scratch memory. */
enum { SCRATCH_BYTES = 7 << 20 };

struct irb_worker_buffers {
    uint32_t *bins;                     /* its own, so that ordinary pairs touch nothing shared */
    uint64_t binned;                    /* the most that any of them can hold by now */
    irb_tile last;                      /* the last tile that was added to them */
    _Atomic int *a_cutoffs, *b_cutoffs; /* by member, during a pass with searches */
};

static irb_status open_matcher(const void *query, const irb_placement *where,
                               irb_processor **opened, irb_error *error) {
    irb_matcher *matcher;
    IRB_TRY(irb_backend_of(where->device)->open_matcher(query, where, &matcher, error));
    *opened = &matcher->processor;
    return IRB_OK;
}

static int threads_for(const irb_query *query, const irb_run_options *run) {
    irb_tiles tiles = irb_query_tiles(query);
    uint64_t wanted = query->resident ? UINT64_MAX : irb_tiles_count(&tiles);
    if (wanted <= 1) return 1;
    wanted = IRB_MIN(wanted, (uint64_t)irb_thread_count(run));
    uint64_t each = SCRATCH_BYTES + irb_bin_count(query) * sizeof(uint32_t);
    uint64_t room = IRB_MAX(1, irb_memory_cap(run) / IRB_THREADS_SHARE / each);
    if (room < wanted)
        irb_note(&run->observer, "the memory has room for %d of %d threads; see --memory",
                 (int)room, (int)wanted);
    return (int)IRB_MIN(room, wanted);
}

irb_status irb_dispatcher_open(irb_dispatcher *d, const irb_query *query,
                               const irb_run_options *run, irb_error *error) {
    *d = (irb_dispatcher){.query = query};
    irb_pool_purpose purpose = {.open = open_matcher,
                                .context = query,
                                .threads = threads_for(query, run),
                                .units = (double)irb_query_pairs(query),
                                .cpu_only = query->list != NULL};
    IRB_TRY(irb_pool_open(&d->pool, run, &purpose, error));
    if (query->list && run->device && strncmp(run->device, "opencl", strlen("opencl")) == 0)
        irb_note(&run->observer, "listed pairs are scored on the CPU, since a device would only "
                                 "wait for their templates");
    if (!(d->buffers = calloc(d->pool.worker_count, sizeof *d->buffers)))
        return IRB_OUT_OF_MEMORY(error);
    for (int i = 0; i < d->pool.worker_count; i++)
        if (!(d->buffers[i].bins = calloc(irb_bin_count(query), sizeof(uint32_t))))
            return IRB_OUT_OF_MEMORY(error);
    return IRB_OK;
}

void irb_dispatcher_close(irb_dispatcher *d) {
    for (int i = 0; d->buffers && i < d->pool.worker_count; i++) free(d->buffers[i].bins);
    free(d->buffers);
    d->buffers = NULL;
    irb_pool_close(&d->pool);
}

irb_status irb_dispatcher_begin(irb_dispatcher *d, const irb_query *query, irb_error *error) {
    d->query = query;
    for (int i = 0; i < d->pool.processor_count; i++) {
        irb_matcher *matcher = (irb_matcher *)d->pool.processors[i].processor;
        if (!d->pool.processors[i].lost) IRB_TRY(matcher->begin(matcher, query, error));
    }
    return IRB_OK;
}

irb_pass irb_pass_over(irb_tiles tiles) {
    irb_range all = {0, irb_tiles_count(&tiles)};
    return (irb_pass){.tiles = tiles, .left = all, .total = irb_tiles_pairs(&tiles, all)};
}

/* What the workers share during a pass. */
typedef struct {
    const irb_query *query;
    const irb_pass *pass;
    const irb_processor *cpu;
    struct irb_worker_buffers *buffers;
    pthread_mutex_t lock; /* held for each call of the pass's functions */
} dispatch;

/* A tile on its way through a worker. */
typedef struct {
    dispatch *shared;
    struct irb_worker_buffers *own;
    irb_tile tile;
    bool on_cpu;   /* which sees cutoffs fall while it scores */
    bool narrowed; /* the searches have been told of the cutoffs that a device ended with */
} delivery;

/* These two bring a search's cutoff up to date. If the members have been rearranged, the tile's
 * place says nothing about ties, so they ask as if it began at the first pair. */
static void follow_a(const delivery *d, size_t a) {
    const irb_pass *pass = d->shared->pass;
    int cutoff = pass->a_members ? irb_searches_cutoff(pass->searches, pass->a_members[a], 0, 0)
                                 : irb_searches_cutoff(pass->searches, a, a, d->tile.b_begin);
    atomic_store_explicit(&d->own->a_cutoffs[a], cutoff, memory_order_relaxed);
}

static void follow_b(const delivery *d, size_t b) {
    const irb_pass *pass = d->shared->pass;
    int cutoff = pass->b_members ? irb_searches_cutoff(pass->searches, pass->b_members[b], 0, 0)
                                 : irb_searches_cutoff(pass->searches, b, d->tile.a_begin, b);
    atomic_store_explicit(&d->own->b_cutoffs[b], cutoff, memory_order_relaxed);
}

static void set_cutoffs(delivery *d) {
    const irb_pass *pass = d->shared->pass;
    irb_tile *tile = &d->tile;
    tile->a_cutoffs = d->own->a_cutoffs;
    tile->b_cutoffs = d->own->b_cutoffs;
    if (pass->searches && tile->cutoff[0] < IRB_CUTOFF_ALL) tile->top = (int)pass->searches->top;
    pthread_mutex_lock(&d->shared->lock);
    int cutoff = pass->cutoff_for ? pass->cutoff_for(pass->context, tile) : 0;
    tile->cutoff[0] = IRB_MAX(tile->cutoff[0], cutoff);
    for (size_t a = tile->a_begin; pass->searches && a < tile->a_end; a++) {
        irb_searches_prefetch(pass->searches, IRB_MIN(a + IRB_LOOK_AHEAD, tile->a_end - 1), 1);
        follow_a(d, a);
    }
    for (size_t b = tile->b_begin; pass->searches && tile->b_cutoffs && b < tile->b_end; b++)
        follow_b(d, b);
    pthread_mutex_unlock(&d->shared->lock);
}

/* Many pairs are returned only for the intervals. Each would enter its column's list of candidates,
 * and soon be pushed out. The cutoffs that a device ended with let the searches skip them. */
static void narrow_searches(delivery *d) {
    const irb_pass *pass = d->shared->pass;
    for (size_t b = d->tile.b_begin; d->tile.b_cutoffs && b < d->tile.b_end; b++)
        irb_searches_narrow(pass->searches, pass->b_members ? pass->b_members[b] : b,
                            d->tile.b_cutoffs[b]);
    d->narrowed = true;
}

static void deliver(void *context, const irb_scored_pair *pairs, size_t count) {
    delivery *d = context;
    const irb_query *query = d->shared->query;
    const irb_pass *pass = d->shared->pass;
    bool drops = query->itself && !pass->takes_selves;
    pthread_mutex_lock(&d->shared->lock);
    if (!d->on_cpu && !d->narrowed) narrow_searches(d);
    if (!drops && !query->list) pass->take(pass->context, pairs, count);
    for (size_t i = 0; (drops || query->list) && i < count; i++) {
        irb_scored_pair pair = pairs[i];
        if (query->list) pair.b = (int)query->list->pairs[pair.b].b; /* from its column */
        if (!irb_query_is_self(query, pair.a, pair.b)) pass->take(pass->context, &pair, 1);
    }
    for (size_t i = 0; d->on_cpu && d->tile.a_cutoffs && i < count; i++) {
        follow_a(d, pairs[i].a);
        if (d->tile.b_cutoffs) follow_b(d, pairs[i].b);
    }
    pthread_mutex_unlock(&d->shared->lock);
}

static void drain(dispatch *shared, struct irb_worker_buffers *own) {
    pthread_mutex_lock(&shared->lock);
    if (own->binned) shared->pass->drain_bins(shared->pass->context, own->bins, &own->last);
    pthread_mutex_unlock(&shared->lock);
    own->binned = 0;
}

/* The most pairs of the piece's column whose returned pairs a device is likely to hold. In the n-th
 * column a search gains about top / n candidates. */
static uint64_t most_pairs(const irb_pass *pass, irb_range piece) {
    if (pass->tiles.region.cutoff[0] >= IRB_CUTOFF_ALL) return IRB_MOST_RETURNED;
    if (!pass->searches) return UINT64_MAX;
    size_t column = irb_tiles_cut(&pass->tiles, &piece, 0).b_begin / IRB_TILE_WIDTH;
    return (uint64_t)IRB_MOST_RETURNED / 2 / pass->searches->top * IRB_TILE_WIDTH *
           (1 + column / 2);
}

static uint64_t cut(void *context, irb_range *piece, uint64_t wanted) {
    const irb_pass *pass = ((dispatch *)context)->pass;
    uint64_t most = most_pairs(pass, *piece);
    irb_tile tile = irb_tiles_cut(&pass->tiles, piece, IRB_MIN(wanted, most));
    return irb_tile_pairs(&tile);
}

/* Scores a list's tile a row at a time: one a against the b's that it is listed with. */
static irb_status score_rows(const irb_worker *worker, const irb_pair_list *list, irb_tile tile,
                             const irb_sink *sink, irb_error *error) {
    irb_matcher *matcher = (irb_matcher *)worker->processor;
    for (irb_tile row = tile; row.b_begin < tile.b_end; row.b_begin = row.b_end) {
        row.a_begin = list->pairs[row.b_begin].a;
        row.a_end = row.a_begin + 1;
        row.b_end = row.b_begin + 1;
        while (row.b_end < tile.b_end && list->pairs[row.b_end].a == row.a_begin) row.b_end++;
        IRB_TRY(matcher->score(matcher, worker->number, &row, sink, error));
    }
    return IRB_OK;
}

/* The tile of a piece, with the pass's fixed cutoffs. If nothing is counted, a spot check has all
 * pairs returned, or it would have nothing to compare. */
static irb_tile tile_of(const irb_pass *pass, irb_range piece, bool checked) {
    irb_tile tile = irb_tiles_cut(&pass->tiles, &piece, UINT64_MAX);
    tile.uncounted = !pass->drain_bins;
    if (checked && tile.uncounted) tile.cutoff[0] = IRB_CUTOFF_ALL;
    return tile;
}

static irb_status run(void *context, const irb_worker *worker, irb_range piece, uint64_t *digest,
                      irb_error *error) {
    dispatch *shared = context;
    const irb_query *query = shared->query;
    const irb_pass *pass = shared->pass;
    const irb_tile fixed = tile_of(pass, piece, digest != NULL);
    delivery d = {shared, &shared->buffers[worker->place], fixed,
                  .on_cpu = worker->processor == shared->cpu};
    irb_sink sink = {d.own->bins, deliver, &d};
    if (query->list) return score_rows(worker, query->list, fixed, &sink, error);

    if (d.own->binned + irb_tile_pairs(&fixed) > UINT32_MAX ||
        !irb_tiles_share_segments(&pass->tiles, &d.own->last, &fixed))
        drain(shared, d.own);
    d.own->last = fixed;
    bool returns_all = fixed.cutoff[0] >= IRB_CUTOFF_ALL;
    if (!fixed.uncounted && !returns_all) d.own->binned += irb_tile_pairs(&fixed);
    set_cutoffs(&d);
    irb_matcher *matcher = (irb_matcher *)worker->processor;
    if (d.on_cpu) return matcher->score(matcher, worker->number, &d.tile, &sink, error);
    return irb_tile_score_warily(query, worker, &d.tile, fixed.cutoff, &sink, digest, error);
}

static irb_status repeat(void *context, const irb_worker *worker, irb_range piece, uint64_t *digest,
                         irb_error *error) {
    const dispatch *shared = context;
    irb_tile tile = tile_of(shared->pass, piece, true);
    return irb_tile_score_warily(shared->query, worker, &tile, tile.cutoff, NULL, digest, error);
}

static bool make_cutoffs(struct irb_worker_buffers *own, const irb_query *query) {
    own->a_cutoffs = calloc(query->a.count + 1, sizeof *own->a_cutoffs);
    if (query->triangle) own->b_cutoffs = calloc(query->b.count + 1, sizeof *own->b_cutoffs);
    return own->a_cutoffs && (own->b_cutoffs || !query->triangle);
}

irb_status irb_dispatch(irb_dispatcher *d, irb_pass *pass, const irb_observer *observer,
                        irb_error *error) {
    dispatch shared = {d->query, pass, d->pool.cpu, d->buffers, PTHREAD_MUTEX_INITIALIZER};
    irb_work work = {pass->left, pass->source, pass->done, pass->total, cut,
                     run,        repeat,       &shared,    pass->brief};
    struct irb_worker_buffers *end = d->buffers + d->pool.worker_count;
    irb_status status = IRB_OK;
    for (struct irb_worker_buffers *own = d->buffers;
         own < end && pass->searches && !d->query->list; own++)
        if (!make_cutoffs(own, d->query)) status = IRB_OUT_OF_MEMORY(error);
    if (status == IRB_OK) status = irb_pool_run(&d->pool, &work, observer, error);
    for (struct irb_worker_buffers *own = d->buffers; own < end; own++) {
        drain(&shared, own);
        free(own->a_cutoffs);
        free(own->b_cutoffs);
        own->a_cutoffs = own->b_cutoffs = NULL;
    }
    pass->left = work.left;
    pass->done = work.done;
    return status;
}
