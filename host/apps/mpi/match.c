/* The ranks score a shard in rounds, which end only for a checkpoint. Their tallies then add up to
 * the tiles before one number, so the checkpoint is like any other, and resumes on any ranks. */
#include <stdio.h>
#include <string.h>

#include "apps/mpi/deal.h"
#include "apps/mpi/ranks.h"

typedef struct {
    irb_shard shard;
    tile_deal deal;
    int saving;          /* whether the leader keeps a checkpoint */
    irb_tally *arriving; /* room for another rank's */
    irb_tally *copy;     /* of this rank's, if saving */
} job;

static void job_clear(job *j) {
    irb_shard_close(&j->shard);
    irb_tally_free(j->arriving);
    irb_tally_free(j->copy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_clear)

/* Unlike notes about the input, those about a device are each rank's own. */
static void print_note(void *context, const char *message) {
    (void)context;
    if (!ranks.quiet) fprintf(stderr, "irisbatch: rank %d: %s\n", ranks.own, message);
}

/* Counts the tiles that have been dealt, which are a moment ahead of those that are done. */
static bool show_progress(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    job *j = context;
    const irb_shard *shard = &j->shard;
    return irb_progress(shard->observer, irb_shard_pairs_before(shard, deal_next(&j->deal)),
                        shard->part.info.pairs, NULL) == IRB_OK;
}

static irb_status score_round(job *j, irb_error *error) {
    deal_start(&j->deal, &j->shard);
    irb_status status = irb_tallying_draw(&j->shard.tallying, (irb_supply){deal_draw, &j->deal},
                                          &(irb_observer){show_progress, print_note, j}, error);
    j->shard.part.next = deal_leave(&j->deal);
    status = ranks_agree(status, error);
    MPI_Bcast(&j->shard.part.next, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    return status;
}

static void pass_tally(irb_tally *tally, int rank, bool sending) {
    irb_tally_array arrays[IRB_TALLY_ARRAYS];
    irb_tally_arrays(tally, arrays);
    for (const irb_tally_array *array = arrays; array < arrays + IRB_TALLY_ARRAYS; array++)
        if (sending)
            ranks_send(array->data, array->count * array->item_bytes, rank);
        else
            ranks_receive(array->data, array->count * array->item_bytes, rank);
}

/* Adds every rank's `sum` to the leader's, along a tree. The others' are then useless. */
static irb_tally *gather(const job *j, irb_tally *sum) {
    int step = 1;
    for (; step < ranks.count && !(ranks.own & step); step *= 2) {
        if (ranks.own + step >= ranks.count) continue;
        pass_tally(j->arriving, ranks.own + step, false);
        irb_tally_merge(sum, j->arriving);
    }
    if (ranks.own) pass_tally(sum, ranks.own - step, true);
    return sum;
}

static irb_tally *copy_tally(const job *j) {
    irb_tally_array from[IRB_TALLY_ARRAYS], to[IRB_TALLY_ARRAYS];
    irb_tally_arrays(j->shard.tallying.tally, from);
    irb_tally_arrays(j->copy, to);
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++)
        memcpy(to[i].data, from[i].data, from[i].count * from[i].item_bytes);
    return j->copy;
}

static irb_status give_up(job *j, irb_status status, irb_error *error) {
    irb_tallying *t = &j->shard.tallying;
    int spoiled = t->crew.spoiled;
    MPI_Allreduce(MPI_IN_PLACE, &spoiled, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (spoiled) return irb_shard_disown(&j->shard, status, error);
    return j->saving ? irb_shard_interrupt(&j->shard, gather(j, t->tally), status, error) : status;
}

static irb_status score_rounds(job *j, irb_error *error) {
    irb_shard *shard = &j->shard;
    for (;;) {
        irb_status status = score_round(j, error);
        if (status != IRB_OK) return give_up(j, status, error);
        if (shard->part.next == shard->part.end) return IRB_OK;
        IRB_TRY(ranks_agree(irb_shard_save(shard, gather(j, copy_tally(j)), error), error));
    }
}

/* `status` is that of opening the shard. */
static irb_status job_start(job *j, irb_status status, irb_error *error) {
    irb_part *part = &j->shard.part;
    IRB_TRY(ranks_agree(status, error));
    IRB_TRY(ranks_check_identity(&part->identity, error));
    j->saving = j->shard.files.checkpoint != NULL;
    MPI_Bcast(&j->saving, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(&part->next, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    MPI_Bcast(&part->end, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    if (!(j->arriving = irb_tally_create(part->outline)) ||
        (j->saving && !(j->copy = irb_tally_create(part->outline))))
        status = IRB_OUT_OF_MEMORY(error);
    return ranks_agree(status, error);
}

irb_status ranks_match(const irb_gallery *gallery, const irb_gallery *probes,
                       const irb_match_options *options, const irb_run_options *run,
                       const irb_part_options *part, irb_part_info *info, irb_match_result **result,
                       irb_error *error) {
    irb_part_options no_files = {.shard = part->shard, .shards = part->shards};
    g_auto(job) j = {0};
    irb_status status = irb_shard_open(&j.shard, gallery, probes, options, run,
                                       ranks.own ? &no_files : part, ranks.count > 1, error);
    IRB_TRY(job_start(&j, status, error));
    IRB_TRY(score_rounds(&j, error));
    gather(&j, j.shard.tallying.tally);
    ranks_describe(&j.shard.tallying.crew.info);
    return ranks.own ? IRB_OK : irb_shard_finish(&j.shard, info, result, error);
}
