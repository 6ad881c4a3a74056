/* A shard's tiles are scored in short rounds, each cut in proportion to the ranks' latest speeds.
 * Between rounds the ranks' tallies hold exactly the tiles before one number, so a checkpoint is
 * like any other, and resumes on any number of ranks. */
#include <stdio.h>
#include <string.h>

#include "io/shard.h"
#include "mpi/ranks.h"

/* Also about the most work that a signal or a failure costs. */
static const double round_seconds = 1;

/* Threads idle while the last tiles of a round finish, so each should have many. */
enum { ROUND_TILES = 16, FIRST_ROUND_TILES = 2 };

/* What each rank tells all others after a round. */
typedef struct {
    double speed; /* pairs a second; before the first round, a guess at the proportions */
    int threads;
    bool spoiled, save_due;
} standing;

typedef struct {
    irb_shard shard;
    standing own, *all;
    uint64_t rounds;
    int saving; /* whether the leader keeps a checkpoint */
    /* A copy of the rank's tally from between two rounds, and room for another rank's. */
    irb_tally *settled, *arriving;
} job;

static void job_clear(job *j) {
    irb_shard_close(&j->shard);
    irb_tally_free(j->settled);
    irb_tally_free(j->arriving);
    g_free(j->all);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_clear)

/* Returns the standings of all ranks in one, of which only the flags mean anything. */
static standing exchange(job *j) {
    MPI_Allgather(&j->own, sizeof j->own, MPI_BYTE, j->all, sizeof j->own, MPI_BYTE,
                  MPI_COMM_WORLD);
    standing any = {.save_due = j->all[0].save_due};
    for (int rank = 0; rank < ranks.count; rank++) any.spoiled |= j->all[rank].spoiled;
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

/* Progress moves on once a round, but a signal is noticed after every tile. */
static bool show_progress(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    const irb_shard *shard = context;
    return irb_progress(shard->observer, irb_shard_pairs_before(shard, shard->part.next),
                        shard->part.info.pairs, NULL) == IRB_OK;
}

static irb_status score_round(job *j, irb_error *error) {
    irb_tallying *t = &j->shard.tallying;
    uint64_t first, end, round_end = cut_round(j, &first, &end);
    uint64_t pairs = irb_job_pairs_before(t->plan, end) - irb_job_pairs_before(t->plan, first);
    irb_observer observer = {show_progress, print_note, &j->shard};
    double started = MPI_Wtime();
    irb_status status = irb_tallying_run(t, &first, end, &observer, error);
    double speed = pairs / MAX(MPI_Wtime() - started, 1e-6);
    if (pairs) j->own.speed = j->rounds ? (j->own.speed + speed) / 2 : speed;
    j->rounds++;
    j->own.spoiled = t->crew.spoiled;
    IRB_TRY(ranks_agree(status, error));
    j->shard.part.next = round_end;
    return IRB_OK;
}

static void settle(const job *j) {
    irb_tally_array from[IRB_TALLY_ARRAYS], to[IRB_TALLY_ARRAYS];
    irb_tally_arrays(j->shard.tallying.tally, from);
    irb_tally_arrays(j->settled, to);
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++)
        memcpy(to[i].data, from[i].data, from[i].count * from[i].item_bytes);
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

/* Adds up every rank's `sum`, along a tree, in the leader's. Those of the others are then useless.
 */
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

static irb_status score_rounds(job *j, irb_error *error) {
    irb_shard *shard = &j->shard;
    j->own.speed = j->own.threads = shard->tallying.crew.info.threads;
    exchange(j);
    while (shard->part.next < shard->part.end) {
        if (j->saving) settle(j);
        irb_status status = score_round(j, error);
        j->own.save_due = irb_shard_save_due(shard);
        standing any = exchange(j);
        if (any.spoiled) return irb_shard_disown(shard, status, error);
        if (status != IRB_OK)
            return j->saving ? irb_shard_interrupt(shard, gather(j, j->settled), status, error)
                             : status;
        if (!any.save_due) continue;
        settle(j);
        IRB_TRY(ranks_agree(irb_shard_save(shard, gather(j, j->settled), error), error));
    }
    return IRB_OK;
}

/* `status` is that of opening the shard. */
static irb_status job_start(job *j, irb_status status, irb_error *error) {
    irb_part *part = &j->shard.part;
    if (status == IRB_OK && (!(j->settled = irb_tally_create(part->outline)) ||
                             !(j->arriving = irb_tally_create(part->outline))))
        status = IRB_OUT_OF_MEMORY(error);
    IRB_TRY(ranks_agree(status, error));
    IRB_TRY(ranks_check_identity(&part->identity, error));
    j->saving = j->shard.files.checkpoint != NULL;
    MPI_Bcast(&j->saving, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(&part->next, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    MPI_Bcast(&part->end, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    return IRB_OK;
}

irb_status ranks_match(const irb_gallery *gallery, const irb_gallery *probes,
                       const irb_match_options *options, const irb_run_options *run,
                       const irb_part_options *part, irb_part_info *info, irb_match_result **result,
                       irb_error *error) {
    irb_part_options no_files = {.shard = part->shard, .shards = part->shards};
    g_auto(job) j = {.all = g_new(standing, ranks.count)};
    irb_status status = irb_shard_open(&j.shard, gallery, probes, options, run,
                                       ranks.own ? &no_files : part, ranks.count > 1, error);
    IRB_TRY(job_start(&j, status, error));
    IRB_TRY(score_rounds(&j, error));
    gather(&j, j.shard.tallying.tally);
    ranks_describe(&j.shard.tallying.crew.info);
    return ranks.own ? IRB_OK : irb_shard_finish(&j.shard, info, result, error);
}
