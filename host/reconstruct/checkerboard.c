/* The checkerboard method, as work for the pool. Each worker draws the seeds of its own piece and
 * then sweeps it, so one worker's time on the host overlaps another's on a device. */
#include "base/error.h"
#include "base/mix.h"
#include "base/util.h"
#include "reconstruct/batch.h"
#include "reconstruct/draw.h"
#include "reconstruct/sweeper.h"

/* A batch on its way through the pool. The pool counts in loads: a load is the fewest
 * reconstructions whose lattices fill whole vectors of the CPU. */
typedef struct {
    irb_ising_work *work;
    irb_packed_lattice packed;
    size_t load, planes;
    size_t most_loads; /* in a piece, so that every worker has one to pack while others sweep */
} sweeping;

/* The batch's reconstructions in a piece. */
static irb_range reconstructions_in(const sweeping *s, irb_range piece) {
    return (irb_range){piece.first * s->load, IRB_MIN(piece.end * s->load, s->work->batch->count)};
}

static uint64_t cut(void *context, irb_range *piece, uint64_t wanted) {
    const sweeping *s = context;
    uint64_t loads = IRB_MIN(wanted / (s->load * s->planes), s->most_loads);
    piece->end = IRB_MIN(piece->end, piece->first + IRB_MAX(1, loads));
    irb_range range = reconstructions_in(s, *piece);
    return (range.end - range.first) * s->planes;
}

/* Draws and sweeps a range of the batch's reconstructions. `digest` may be NULL. */
static irb_status sweep(const irb_worker *worker, const irb_packed_lattice *packed,
                        irb_ising_work *work, irb_range range, uint64_t *digest, irb_error *error) {
    const irb_ising_batch *batch = work->batch;
    irb_shape shape = work->plan->settings.shape;
    size_t count = range.end - range.first, bits = irb_shape_bits(shape);
    for (size_t i = range.first; i < range.end; i++) irb_ising_draw(work->plan, batch, i);
    irb_ising_sweeper *sweeper = (irb_ising_sweeper *)worker->processor;
    IRB_TRY(sweeper->sweep(sweeper, worker->number, packed, work, range.first * shape.planes,
                           count * shape.planes, error));
    if (!digest) return IRB_OK;
    *digest = irb_hash_bytes(0, batch->codes + range.first * batch->item_bytes,
                             count * batch->item_bytes);
    if (batch->probability)
        *digest = irb_hash_bytes(*digest, batch->probability + range.first * bits,
                                 count * bits * sizeof(float));
    return IRB_OK;
}

static irb_status run_piece(void *context, const irb_worker *worker, irb_range piece,
                            uint64_t *digest, irb_error *error) {
    const sweeping *s = context;
    irb_range range = reconstructions_in(s, piece);
    IRB_TRY(irb_ising_status(s->work, error));
    IRB_TRY(sweep(worker, &s->packed, s->work, range, digest, error));
    s->work->finished += (range.end - range.first) * s->planes;
    return IRB_OK;
}

/* Reconstructs the piece into a batch of its own, so that the results in hand stay as they are. */
static irb_status repeat_piece(void *context, const irb_worker *worker, irb_range piece,
                               uint64_t *digest, irb_error *error) {
    const sweeping *s = context;
    irb_range range = reconstructions_in(s, piece);
    IRB_AUTO(irb_ising_batch_clear) irb_ising_batch batch = {0};
    IRB_TRY(irb_ising_batch_init(&batch, s->work->plan, range.end - range.first, error));
    irb_ising_batch_aim(&batch, s->work->plan, s->work->batch->first + range.first);
    irb_ising_work again = {.plan = s->work->plan,
                            .batch = &batch,
                            .observer = s->work->observer,
                            .done = s->work->done,
                            .total = s->work->total,
                            .finished = s->work->finished};
    return sweep(worker, &s->packed, &again, (irb_range){0, batch.count}, digest, error);
}

static void pass_note(void *work, const char *message) {
    irb_note(((irb_ising_work *)work)->observer, "%s", message);
}

irb_status irb_ising_checkerboard(irb_pool *pool, irb_ising_work *work, irb_error *error) {
    sweeping s = {.work = work, .load = 1, .planes = work->plan->settings.shape.planes};
    while (s.load * s.planes % pool->cpu->wanted) s.load++;
    irb_work loads = {.left = {0, irb_divide_up(work->batch->count, s.load)},
                      .cut = cut,
                      .run = run_piece,
                      .repeat = repeat_piece,
                      .context = &s};
    s.most_loads = irb_divide_up(loads.left.end, pool->worker_count);
    IRB_TRY(irb_packed_lattice_init(&s.packed, work->plan, error));
    irb_status status =
        irb_pool_run(pool, &loads, &(irb_observer){irb_ising_report, pass_note, work}, error);
    free(s.packed.cells);
    return status;
}

/* The device and a fresh worker of the CPU each reconstruct a whole small plan, as one load. */
static irb_status compare_with_cpu(irb_processor *device, const irb_ising_plan *plan,
                                   irb_error *error) {
    irb_ising_sweeper *cpu;
    irb_placement where = {.device = IRB_CPU, .threads = 1};
    IRB_TRY(irb_backend_of(IRB_CPU)->open_sweeper(plan, &where, &cpu, error));
    irb_worker workers[] = {{.processor = device}, {.processor = &cpu->processor}};
    irb_ising_batch all = {.count = irb_ising_plan_items(plan)};
    irb_ising_work unobserved = {.plan = plan, .batch = &all, .observer = &(irb_observer){0}};
    sweeping s = {.work = &unobserved, .load = all.count};
    uint64_t digests[2] = {0};
    irb_status status = irb_packed_lattice_init(&s.packed, plan, error);
    for (int i = 0; i < 2 && status == IRB_OK; i++)
        status = repeat_piece(&s, &workers[i], (irb_range){0, 1}, &digests[i], error);
    free(s.packed.cells);
    cpu->processor.close(&cpu->processor);
    if (status != IRB_OK || digests[0] == digests[1]) return status;
    return IRB_FAIL(error, IRB_ERROR_DEVICE,
                    "%s failed its self-test, so its results cannot be trusted; use --device cpu",
                    device->device);
}

/* The test sweeps for as long as the whole plan does, unless that would take long. */
static irb_status self_test(irb_processor *device, const irb_ising_plan *whole, irb_error *error) {
    enum { MOST_PROPOSALS = 2000000, MOST_SWEEPS = 2000, SNAPSHOTS = 5 };
    double sweeps = (double)IRB_MIN(whole->settings.sweeps, MOST_SWEEPS);
    irb_ising_options options = irb_ising_defaults();
    options.repeats = 2;
    options.snapshots = SNAPSHOTS;
    options.interval = 1 + (int)(IRB_MIN(sweeps * whole->sites, MOST_PROPOSALS) / SNAPSHOTS);
    options.marginals = true;
    irb_ising_plan plan = {.gallery = whole->gallery, .templates = 1};
    IRB_TRY(irb_ising_plan_set(&plan, &options, error));
    return compare_with_cpu(device, &plan, error);
}

irb_status irb_ising_open_sweeper(const void *plan, const irb_placement *where,
                                  irb_processor **opened, irb_error *error) {
    irb_ising_sweeper *sweeper;
    IRB_TRY(irb_backend_of(where->device)->open_sweeper(plan, where, &sweeper, error));
    *opened = &sweeper->processor;
    irb_status status = (*opened)->trusted ? IRB_OK : self_test(*opened, plan, error);
    if (status != IRB_OK) (*opened)->close(*opened);
    return status;
}
