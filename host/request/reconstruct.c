/* A whole reconstruction, with its files. In each round the ranks take consecutive batches, which
 * the leader then writes in order. */
#include <glib.h>

#include "base/error.h"
#include "base/parallel.h"
#include "base/util.h"
#include "reconstruct/job.h"
#include "report/reconstruction.h"
#include "shard/team.h"

typedef struct {
    irb_team *team;
    irb_ising_job job;
    irb_ising_batch batch;
    irb_ising_writer *writer; /* the leader's */
} work;

static void work_clear(work *w) {
    irb_ising_writer_free(w->writer);
    irb_ising_batch_clear(&w->batch);
    irb_ising_job_close(&w->job);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(work, work_clear)

static irb_status work_open(work *w, const irb_gallery *gallery, const irb_ising_options *options,
                            const irb_outputs *outputs, const irb_run_options *run,
                            irb_error *error) {
    w->job.plan = (irb_ising_plan){.gallery = gallery, .templates = gallery->count};
    IRB_TRY(irb_ising_job_open(&w->job, options, 1, run, error));
    IRB_TRY(irb_ising_batch_init(&w->batch, &w->job.plan, irb_ising_job_capacity(&w->job), error));
    return w->team->rank ? IRB_OK : irb_ising_writer_create(&w->job, outputs, &w->writer, error);
}

static void keep_least(void *value, const void *other) {
    *(uint64_t *)value = MIN(*(uint64_t *)value, *(const uint64_t *)other);
}

/* A tally is all counts. */
static void add_tally(void *value, const void *other) {
    for (size_t i = 0; i < sizeof(irb_ising_tally) / sizeof(uint64_t); i++)
        ((uint64_t *)value)[i] += ((const uint64_t *)other)[i];
}

/* How many items a rank takes in a round. They must fit the rank with the least memory. Rounds are
 * made equal, so that no rank idles in the last one. */
static uint64_t agree_on_share(const work *w, uint64_t items) {
    uint64_t capacity = w->batch.capacity, each = irb_divide_up(items, w->team->size);
    irb_team_share(w->team, &capacity, sizeof capacity, keep_least);
    return irb_divide_up(each, irb_divide_up(each, capacity));
}

/* From `rank` to the leader. */
static void pass_batch(const work *w, int rank) {
    const irb_ising_batch *batch = &w->batch;
    void *arrays[] = {batch->seeds, batch->starts, batch->codes, batch->probability};
    size_t floats = irb_shape_bits(w->job.plan.settings.shape);
    for (size_t i = 0; i < IRB_LENGTH(arrays) && arrays[i]; i++) {
        size_t size = arrays[i] == batch->probability ? floats * sizeof(float) : batch->item_bytes;
        if (w->team->rank)
            irb_team_send(w->team, arrays[i], batch->count * size, 0);
        else
            irb_team_receive(w->team, arrays[i], batch->count * size, rank);
    }
}

/* After a failure it still takes the batches, which their senders are waiting to hand over. */
static irb_status write_round(work *w, uint64_t first, irb_error *error) {
    irb_status status = irb_ising_writer_add(w->writer, &w->batch, error);
    for (int rank = 1; rank < w->team->size; rank++) {
        irb_ising_batch_aim(&w->batch, &w->job.plan, first + rank * w->batch.capacity);
        pass_batch(w, rank);
        if (status == IRB_OK) status = irb_ising_writer_add(w->writer, &w->batch, error);
    }
    return status;
}

static irb_status run_round(work *w, uint64_t first, irb_error *error) {
    uint64_t own_first = first + w->team->rank * w->batch.capacity;
    IRB_TRY(
        irb_team_agree(w->team, irb_ising_job_run(&w->job, own_first, &w->batch, error), error));
    if (w->team->rank) pass_batch(w, w->team->rank);
    return irb_team_agree(w->team, w->team->rank ? IRB_OK : write_round(w, first, error), error);
}

irb_status irb_team_reconstruct(irb_team *team, const irb_gallery *gallery,
                                const irb_ising_options *options, const irb_outputs *outputs,
                                const irb_run_options *run, irb_ising_result *result,
                                irb_error *error) {
    g_auto(work) w = {.team = team};
    irb_fingerprint fingerprint = {0};
    run = irb_run_or_default(run);
    irb_status status = work_open(&w, gallery, options, outputs, run, error);
    if (status == IRB_OK && team->size > 1)
        status =
            irb_fingerprint_reconstruction(gallery, options, &run->observer, &fingerprint, error);
    IRB_TRY(irb_team_check_alike(team, status, &fingerprint, error));
    uint64_t items = irb_ising_plan_items(&w.job.plan);
    if (team->size > 1) w.batch.capacity = agree_on_share(&w, items);
    for (uint64_t first = 0; first < items; first += w.batch.capacity * team->size)
        IRB_TRY(run_round(&w, first, error));

    irb_team_share(team, w.job.tally, sizeof *w.job.tally, add_tally);
    if (!team->rank) status = irb_ising_writer_finish(w.writer, error);
    *result = irb_ising_job_result(&w.job);
    irb_team_describe(team, &result->run);
    return status;
}

irb_status irb_reconstruct(const irb_gallery *gallery, const irb_ising_options *options,
                           const irb_outputs *outputs, const irb_run_options *run,
                           irb_ising_result *result, irb_error *error) {
    return irb_team_reconstruct(&(irb_team){.size = 1}, gallery, options, outputs, run, result,
                                error);
}
