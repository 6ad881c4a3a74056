/* A shard's tiles are scored in short rounds, each cut in proportion to the ranks' latest speeds.
 * Between rounds the ranks' tallies hold exactly the tiles before one number, so a checkpoint is
 * like any other, and resumes on any number of ranks. */
#include <stdio.h>

#include "core/device.h"
#include "io/shard.h"
#include "mpi/ranks.h"

/* A signal is answered at the end of a round, and mpirun waits only a second before it kills. */
static const double round_seconds = 0.4;

/* Threads idle while the last tiles of a round finish, so each should have many. */
enum { ROUND_TILES = 16, FIRST_ROUND_TILES = 2 };

/* What each rank tells all others after a round. */
typedef struct {
    double speed; /* pairs a second; before the first round, a guess at the proportions */
    int threads;
    bool interrupted, spoiled, save_due;
} standing;

typedef struct {
    irb_shard shard;
    const irb_observer *observer;
    standing own, *all;
    uint64_t rounds;
} job;

static void job_clear(job *j) {
    irb_shard_close(&j->shard);
    g_free(j->all);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_tally, irb_tally_free)

/* Returns the standings of all ranks in one, of which only the flags mean anything. */
static standing exchange(job *j) {
    MPI_Allgather(&j->own, sizeof j->own, MPI_BYTE, j->all, sizeof j->own, MPI_BYTE,
                  MPI_COMM_WORLD);
    standing any = {.save_due = j->all[0].save_due};
    for (int rank = 0; rank < ranks.count; rank++) {
        any.interrupted |= j->all[rank].interrupted;
        any.spoiled |= j->all[rank].spoiled;
    }
    return any;
}

/* At least 1, and small enough that products of sums of them fit 128 bits. */
static uint64_t pairs_in(double seconds, const standing *rank) {
    return 1 + (uint64_t)MIN(rank->speed * seconds, 0x1p44);
}

/* This rank's tiles in the next round, and the round's end. All ranks work out the same edges. */
static uint64_t cut_round(const job *j, uint64_t *first, uint64_t *end) {
    const irb_tallying *t = &j->shard.tallying;
    const irb_part *part = &j->shard.part;
    double tile_pairs = (double)part->info.all_pairs / t->tiles;
    double seconds = j->rounds ? round_seconds : 0;
    for (const standing *rank = j->all; rank < j->all + ranks.count; rank++) {
        double tiles = (double)rank->threads * (j->rounds ? ROUND_TILES : FIRST_ROUND_TILES);
        seconds = MAX(seconds, tiles * tile_pairs / rank->speed);
    }
    unsigned __int128 before = 0, after = 0;
    for (int rank = 0; rank < ranks.own; rank++) before += pairs_in(seconds, &j->all[rank]);
    for (int rank = ranks.own + 1; rank < ranks.count; rank++)
        after += pairs_in(seconds, &j->all[rank]);
    unsigned __int128 through = before + pairs_in(seconds, &j->own), all = through + after;
    uint64_t start = irb_job_pairs_before(t->plan, part->next);
    uint64_t left = irb_job_pairs_before(t->plan, part->end) - start, pairs = MIN(all, left);
    uint64_t round_end = MAX(irb_job_tile_at(t->plan, start + pairs), part->next + 1);
    *first = irb_job_tile_at(t->plan, start + pairs * before / all);
    *end = after ? irb_job_tile_at(t->plan, start + pairs * through / all) : round_end;
    return round_end;
}

/* Unlike notes about the input, those about a device are each rank's own. */
static void print_note(void *context, const char *message) {
    (void)context;
    if (!ranks.quiet) fprintf(stderr, "irisbatch: rank %d: %s\n", ranks.own, message);
}

static irb_status score_round(job *j, irb_error *error) {
    irb_tallying *t = &j->shard.tallying;
    uint64_t first, end, round_end = cut_round(j, &first, &end);
    uint64_t pairs = irb_job_pairs_before(t->plan, end) - irb_job_pairs_before(t->plan, first);
    double started = MPI_Wtime();
    irb_status status =
        irb_tallying_run(t, &first, end, &(irb_observer){.note = print_note}, error);
    double speed = pairs / MAX(MPI_Wtime() - started, 1e-6);
    if (pairs) j->own.speed = j->rounds ? (j->own.speed + speed) / 2 : speed;
    j->rounds++;
    j->shard.part.next = round_end;
    j->own.spoiled = t->crew.spoiled;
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

/* Adds all ranks' tallies up a tree, into the leader's `sum`, which starts as each rank's own. */
static irb_status gather(const job *j, irb_tally *sum, irb_error *error) {
    g_autoptr(irb_tally) arriving = irb_tally_create(j->shard.tallying.outline);
    IRB_TRY(ranks_agree(sum && arriving ? IRB_OK : IRB_OUT_OF_MEMORY(error), error));
    for (int step = 1; step < ranks.count; step *= 2) {
        if (ranks.own & step) {
            pass_tally(sum, ranks.own - step, true);
            break;
        }
        if (ranks.own + step >= ranks.count) continue;
        pass_tally(arriving, ranks.own + step, false);
        irb_tally_merge(sum, arriving);
    }
    return IRB_OK;
}

/* Each rank keeps its own tally, whose lists hold its gates low. */
static irb_status save(job *j, bool interrupted, irb_error *error) {
    g_autoptr(irb_tally) sum = irb_tally_create(j->shard.tallying.outline);
    if (sum) irb_tally_merge(sum, j->shard.tallying.tally);
    IRB_TRY(gather(j, sum, error));
    irb_status status = interrupted ? IRB_FAIL(error, IRB_CANCELLED, "stopped before the end")
                                    : irb_shard_save(&j->shard, sum, error);
    if (interrupted) status = irb_shard_interrupt(&j->shard, sum, status, error);
    return ranks_agree(status, error);
}

static irb_status score_rounds(job *j, irb_error *error) {
    irb_shard *shard = &j->shard;
    irb_part *part = &shard->part;
    MPI_Bcast(&part->next, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    j->own.speed = j->own.threads = shard->tallying.crew.info.threads;
    exchange(j);
    while (part->next < part->end) {
        irb_status status = ranks_agree(score_round(j, error), error);
        j->own.save_due = irb_shard_save_due(shard);
        j->own.interrupted = irb_progress(j->observer, irb_shard_pairs_before(shard, part->next),
                                          part->info.pairs, NULL) != IRB_OK;
        standing any = exchange(j);
        if (any.spoiled) return irb_shard_disown(shard, status, error);
        if (status != IRB_OK) return status;
        if (any.interrupted || any.save_due) IRB_TRY(save(j, any.interrupted, error));
    }
    return IRB_OK;
}

irb_status ranks_match(const irb_gallery *gallery, const irb_gallery *probes,
                       const irb_match_options *options, const irb_run_options *run,
                       const irb_part_options *part, irb_part_info *info, irb_match_result **result,
                       irb_error *error) {
    irb_part_options no_files = {.shard = part->shard, .shards = part->shards};
    g_auto(job) j = {.observer = &run->observer, .all = g_new(standing, ranks.count)};
    irb_status status = irb_shard_open(&j.shard, gallery, probes, options, run,
                                       ranks.own ? &no_files : part, ranks.count > 1, error);
    IRB_TRY(ranks_agree(status, error));
    IRB_TRY(ranks_check_identity(&j.shard.part.identity, error));
    MPI_Bcast(&j.shard.part.end, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    IRB_TRY(score_rounds(&j, error));
    IRB_TRY(gather(&j, j.shard.tallying.tally, error));
    ranks_describe(&j.shard.tallying.crew.info);
    return ranks.own ? IRB_OK : irb_shard_finish(&j.shard, info, result, error);
}
