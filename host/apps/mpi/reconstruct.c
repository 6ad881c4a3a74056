/* In each round the ranks take consecutive batches, which the leader then writes in order. */
#include "apps/mpi/ranks.h"
#include "base/util.h"
#include "gallery/gallery.h"

typedef struct {
    irb_ising_job *job;
    irb_ising_batch *batch;
    irb_ising_tally *tally;
    irb_ising_writer *writer; /* the leader's */
    size_t template_bits;
    uint64_t items, share; /* in all, and of a rank in a round */
} work;

static void work_clear(work *w) {
    irb_ising_writer_free(w->writer);
    irb_ising_batch_free(w->batch);
    irb_ising_job_free(w->job);
    g_free(w->tally);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(work, work_clear)

static irb_status work_open(work *w, const irb_gallery *gallery, const irb_ising_options *options,
                            const irb_ising_outputs *outputs, const irb_run_options *run,
                            irb_error *error) {
    IRB_TRY(irb_ising_job_create(gallery, options, run, &w->job, error));
    IRB_TRY(irb_ising_batch_create(w->job, 0, &w->batch, error));
    if (!(w->tally = g_try_new0(irb_ising_tally, 1))) return IRB_OUT_OF_MEMORY(error);
    w->template_bits = irb_shape_bits(gallery->shape);
    w->items = irb_ising_job_items(w->job);
    return ranks.own ? IRB_OK : irb_ising_writer_create(w->job, outputs, &w->writer, error);
}

/* It must fit the rank with the least memory. Rounds are equal, so no rank idles in the last. */
static uint64_t agree_on_share(const work *w) {
    uint64_t capacity = w->batch->capacity, each = irb_divide_up(w->items, ranks.count);
    MPI_Allreduce(MPI_IN_PLACE, &capacity, 1, MPI_UINT64_T, MPI_MIN, MPI_COMM_WORLD);
    return irb_divide_up(each, irb_divide_up(each, capacity));
}

static void aim_batch(const work *w, uint64_t round_first, int rank) {
    w->batch->first = MIN(round_first + rank * w->share, w->items);
    w->batch->count = MIN(w->share, w->items - w->batch->first);
}

/* From `rank` to the leader. */
static void pass_batch(const work *w, int rank) {
    const irb_ising_batch *batch = w->batch;
    void *arrays[] = {batch->seeds, batch->starts, batch->codes, batch->probability};
    for (size_t i = 0; i < IRB_LENGTH(arrays) && arrays[i]; i++) {
        bool packed = arrays[i] != batch->probability;
        size_t size =
            batch->count * (packed ? batch->item_bytes : w->template_bits * sizeof(float));
        if (ranks.own)
            ranks_send(arrays[i], size, 0);
        else
            ranks_receive(arrays[i], size, rank);
    }
}

/* After a failure it still takes the batches, which their senders are waiting to hand over. */
static irb_status write_round(const work *w, uint64_t first, irb_error *error) {
    irb_status status = irb_ising_writer_add(w->writer, w->batch, error);
    for (int rank = 1; rank < ranks.count; rank++) {
        aim_batch(w, first, rank);
        pass_batch(w, rank);
        if (status == IRB_OK) status = irb_ising_writer_add(w->writer, w->batch, error);
    }
    return status;
}

static irb_status run_round(const work *w, uint64_t first, irb_error *error) {
    irb_ising_batch *batch = w->batch;
    aim_batch(w, first, ranks.own);
    IRB_TRY(ranks_agree(
        irb_ising_job_run(w->job, batch->first, batch->count, batch, w->tally, error), error));
    if (ranks.own) pass_batch(w, ranks.own);
    return ranks_agree(ranks.own ? IRB_OK : write_round(w, first, error), error);
}

irb_status ranks_reconstruct(const irb_gallery *gallery, const irb_ising_options *options,
                             const irb_ising_outputs *outputs, const irb_run_options *run,
                             irb_ising_result *result, irb_error *error) {
    g_auto(work) w = {0};
    irb_identity identity;
    irb_status status = work_open(&w, gallery, options, outputs, run, error);
    if (status == IRB_OK)
        status = irb_identify_reconstruction(gallery, options, &run->observer, &identity, error);
    IRB_TRY(ranks_agree(status, error));
    IRB_TRY(ranks_check_identity(&identity, error));
    w.share = agree_on_share(&w);
    for (uint64_t first = 0; first < w.items; first += w.share * ranks.count)
        IRB_TRY(run_round(&w, first, error));

    MPI_Allreduce(MPI_IN_PLACE, w.tally, sizeof *w.tally / sizeof w.tally->proposals, MPI_UINT64_T,
                  MPI_SUM, MPI_COMM_WORLD);
    *result = irb_ising_job_result(w.job, w.tally);
    ranks_describe(&result->run);
    return ranks.own ? IRB_OK : irb_ising_writer_finish(w.writer, error);
}
