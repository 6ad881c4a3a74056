#include "reconstruct/device.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/mix.h"
#include "base/parallel.h"
#include "base/util.h"
#include "reconstruct/batch.h"
#include "reconstruct/draw.h"
#include "reconstruct/sweeper.h"

/* A batch on its way through the pool. One of the pool's items is a group of reconstructions whose
 * lattices fill the CPU's vectors. */
typedef struct {
    irb_ising_work *work;
    irb_packed_lattice packed;
    size_t group, planes;
    size_t most_groups; /* in a piece, so that every worker has one to pack while others sweep */
} sweeping;

/* The batch's reconstructions in a piece. */
static irb_range reconstructions_in(const sweeping *s, irb_range piece) {
    return (irb_range){piece.first * s->group,
                       IRB_MIN(piece.end * s->group, s->work->batch->count)};
}

static uint64_t cut(void *context, irb_range *piece, uint64_t wanted) {
    const sweeping *s = context;
    uint64_t groups = IRB_MIN(wanted / (s->group * s->planes), s->most_groups);
    piece->end = IRB_MIN(piece->end, piece->first + IRB_MAX(1, groups));
    irb_range range = reconstructions_in(s, *piece);
    return (range.end - range.first) * s->planes;
}

static uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) digest = irb_mix(digest, ((const uint8_t *)bytes)[i]);
    return digest;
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
    *digest =
        digest_bytes(0, batch->codes + range.first * batch->item_bytes, count * batch->item_bytes);
    if (batch->probability)
        *digest = digest_bytes(*digest, batch->probability + range.first * bits,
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

/* Reconstructs `items` of the plan into a batch of their own, for their digest. `like` is the work
 * whose progress is shown meanwhile. */
static irb_status digest_items(const irb_worker *worker, const irb_packed_lattice *packed,
                               irb_range items, const irb_ising_work *like, uint64_t *digest,
                               irb_error *error) {
    irb_ising_batch *batch;
    IRB_TRY(irb_ising_batch_for(packed->plan, items.end - items.first, &batch, error));
    batch->first = items.first;
    batch->count = batch->capacity;
    irb_ising_work work = {.plan = packed->plan,
                           .batch = batch,
                           .observer = like->observer,
                           .done = like->done,
                           .total = like->total,
                           .finished = like->finished};
    irb_status status = sweep(worker, packed, &work, (irb_range){0, batch->count}, digest, error);
    irb_ising_batch_free(batch);
    return status;
}

static irb_status repeat_piece(void *context, const irb_worker *worker, irb_range piece,
                               uint64_t *digest, irb_error *error) {
    const sweeping *s = context;
    irb_range range = reconstructions_in(s, piece);
    uint64_t first = s->work->batch->first;
    return digest_items(worker, &s->packed, (irb_range){first + range.first, first + range.end},
                        s->work, digest, error);
}

/* Sweeps stop midway when the work does, so the pool's progress goes by way of the work. */
static bool report_progress(void *work, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    return irb_ising_advance(work, 0);
}

static void pass_note(void *work, const char *message) {
    irb_note(((irb_ising_work *)work)->observer, "%s", message);
}

static irb_status sweep_batch(irb_pool *pool, irb_ising_work *work, irb_error *error) {
    sweeping s = {.work = work, .group = 1, .planes = work->plan->settings.shape.planes};
    while (s.group * s.planes % pool->cpu->wanted) s.group++;
    irb_work items = {.left = {0, irb_divide_up(work->batch->count, s.group)},
                      .cut = cut,
                      .run = run_piece,
                      .repeat = repeat_piece,
                      .context = &s};
    s.most_groups = irb_divide_up(items.left.end, pool->worker_count);
    irb_status status = irb_packed_lattice_init(&s.packed, work->plan, error);
    if (status == IRB_OK)
        status =
            irb_pool_run(pool, &items, &(irb_observer){report_progress, pass_note, work}, error);
    irb_packed_lattice_release(&s.packed);
    return status;
}

irb_status irb_ising_devices_run(irb_ising_devices *devices, irb_ising_work *work,
                                 irb_error *error) {
    irb_ising_method method = work->plan->settings.method;
    if (method == IRB_ISING_CHECKERBOARD) return sweep_batch(&devices->pool, work, error);
    irb_ising_draw_batch(work);
    return (method == IRB_ISING_EXACT ? irb_ising_exact : irb_ising_random_site)(work, error);
}

/* The device and a fresh worker of the CPU reconstruct the whole of a small plan. */
static irb_status compare_with_cpu(irb_processor *device, const irb_ising_plan *plan,
                                   irb_error *error) {
    irb_ising_sweeper *cpu;
    irb_placement where = {.device = IRB_CPU, .threads = 1};
    IRB_TRY(irb_backend_of(IRB_CPU)->open_sweeper(plan, &where, &cpu, error));
    irb_worker workers[] = {{.processor = device}, {.processor = &cpu->processor}};
    irb_ising_work unobserved = {.observer = &(irb_observer){0}};
    uint64_t digests[2] = {0};
    irb_packed_lattice packed;
    irb_status status = irb_packed_lattice_init(&packed, plan, error);
    for (int i = 0; i < 2 && status == IRB_OK; i++)
        status = digest_items(&workers[i], &packed, (irb_range){0, irb_ising_plan_items(plan)},
                              &unobserved, &digests[i], error);
    irb_packed_lattice_release(&packed);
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
    irb_ising_plan plan;
    irb_status status = irb_ising_plan_init(&plan, whole->gallery, NULL, 1, &options, error);
    if (status == IRB_OK) status = compare_with_cpu(device, &plan, error);
    irb_ising_plan_release(&plan);
    return status;
}

static irb_status open_sweeper(const void *plan, const irb_placement *where, irb_processor **opened,
                               irb_error *error) {
    irb_ising_sweeper *sweeper;
    IRB_TRY(irb_backend_of(where->device)->open_sweeper(plan, where, &sweeper, error));
    *opened = &sweeper->processor;
    irb_status status = (*opened)->trusted ? IRB_OK : self_test(*opened, plan, error);
    if (status != IRB_OK) (*opened)->close(*opened);
    return status;
}

irb_status irb_ising_devices_open(irb_ising_devices *devices, const irb_ising_plan *plan,
                                  double items, const irb_run_options *run, irb_error *error) {
    *devices = (irb_ising_devices){0};
    bool sweeps = plan->settings.method == IRB_ISING_CHECKERBOARD;
    if (!sweeps && run->device && strncmp(run->device, "opencl", strlen("opencl")) == 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--method %s runs on the CPU alone, so it cannot go with --device %s",
                        irb_ising_method_name(plan->settings.method), run->device);
    irb_pool_purpose purpose = {.open = open_sweeper,
                                .context = plan,
                                .threads = irb_thread_count(run),
                                .units = items * plan->settings.shape.planes,
                                .cpu_only = !sweeps};
    IRB_TRY(irb_pool_open(&devices->pool, run, &purpose, error));
    devices->info = devices->pool.info;
    devices->info.threads = purpose.threads;
    if (!sweeps) snprintf(devices->info.kernel, sizeof devices->info.kernel, "portable");
    return IRB_OK;
}

void irb_ising_devices_close(irb_ising_devices *devices) {
    irb_pool_close(&devices->pool);
}
