/* A shard is scored in rounds, and a round ends early only when a checkpoint is due. The ranks'
 * tallies then add up to all the tiles before one number. So a team's checkpoint is like a lone
 * process's, and any number of ranks can resume it. */
#include <string.h>

#include "base/error.h"
#include "shard/shard.h"

/* Shows a lone process's progress, and ends its round when a checkpoint is due. */
typedef struct {
    const irb_shard *shard;
    uint64_t pairs_before;
    bool cancelled; /* by the caller */
} watcher;

static bool watch_progress(void *context, uint64_t done, uint64_t total) {
    (void)total;
    watcher *w = context;
    const irb_shard *shard = w->shard;
    w->cancelled |= irb_progress(shard->observer, w->pairs_before + done, shard->part.info.pairs,
                                 NULL) != IRB_OK;
    return !w->cancelled && !irb_shard_save_due(shard);
}

static void pass_note(void *context, const char *message) {
    irb_note(((watcher *)context)->shard->observer, "%s", message);
}

static irb_status lone_round(irb_shard *shard, irb_error *error) {
    const irb_pool *pool = &shard->run.dispatcher.pool;
    /* The old checkpoint is kept only in case a device proves wrong. */
    if (pool->processor_count == 1) irb_part_clear(&shard->resumed);
    watcher w = {shard, irb_shard_pairs_before(shard, shard->part.next), false};
    irb_range left = {shard->part.next, shard->part.end};
    irb_status status = irb_match_run_add(&shard->run, &left, (irb_range_source){0},
                                          &(irb_observer){watch_progress, pass_note, &w}, error);
    shard->part.next = left.first;
    return status == IRB_CANCELLED && !w.cancelled && !pool->untrusted ? IRB_OK : status;
}

/* Sends to a lower rank, or receives from a higher. */
static void pass_tally(const irb_team *team, irb_tally *tally, int rank) {
    const irb_tally_array *arrays = tally->arrays;
    for (const irb_tally_array *array = arrays; array < arrays + IRB_TALLY_ARRAYS; array++)
        if (rank < team->rank)
            irb_team_send(team, array->data, array->count * array->item_bytes, rank);
        else
            irb_team_receive(team, array->data, array->count * array->item_bytes, rank);
}

/* Adds every rank's `sum` to the leader's. The others' are then useless. */
static irb_tally *gather(const irb_shard *shard, irb_tally *sum) {
    for (int i = 0, child; (child = irb_team_child(shard->team, i)); i++) {
        pass_tally(shard->team, shard->arriving, child);
        irb_tally_merge(sum, shard->arriving);
    }
    if (shard->team->rank) pass_tally(shard->team, sum, irb_team_parent(shard->team));
    return sum;
}

/* What to gather in mid-run: a rank among several must keep its own tally as it is. */
static irb_tally *spare_tally(const irb_shard *shard) {
    if (!shard->copy) return shard->run.tally;
    const irb_tally_array *from = shard->run.tally->arrays, *to = shard->copy->arrays;
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++)
        memcpy(to[i].data, from[i].data, from[i].count * from[i].item_bytes);
    return shard->copy;
}

static void either(void *value, const void *other) {
    *(bool *)value |= *(const bool *)other;
}

static irb_status give_up(irb_shard *shard, irb_status status, irb_error *error) {
    bool untrusted = shard->run.dispatcher.pool.untrusted;
    irb_team_share(shard->team, &untrusted, sizeof untrusted, either);
    if (untrusted) return irb_shard_disown(shard, status, error);
    if (!shard->copy && !shard->checkpoint) return status; /* no rank keeps a checkpoint */
    return irb_shard_interrupt(shard, gather(shard, shard->run.tally), status, error);
}

static irb_status score_rounds(irb_shard *shard, irb_error *error) {
    while (shard->part.next < shard->part.end) {
        irb_status status = (shard->team->size > 1 ? irb_deal_round : lone_round)(shard, error);
        if (status != IRB_OK) return give_up(shard, status, error);
        if (shard->part.next == shard->part.end) break;
        status = irb_shard_save(shard, gather(shard, spare_tally(shard)), error);
        IRB_TRY(irb_team_agree(shard->team, status, error));
    }
    return IRB_OK;
}

/* Takes the leader's word for where the shard stands and for the eyes' bundles, since only it has
 * read the checkpoint. */
static irb_status follow_leader(irb_shard *shard, irb_error *error) {
    irb_part *part = &shard->part;
    bool saving = shard->checkpoint != NULL;
    irb_team_share(shard->team, &saving, sizeof saving, NULL);
    irb_team_share(shard->team, &part->next, sizeof part->next, NULL);
    irb_team_share(shard->team, &part->end, sizeof part->end, NULL);
    irb_team_share(shard->team, part->manifest->entries,
                   irb_manifest_entries(part->manifest) * sizeof(irb_entry), NULL);
    bool allocated = (shard->arriving = irb_tally_create(part->manifest)) &&
                     (!saving || (shard->copy = irb_tally_create(part->manifest)));
    return irb_team_agree(shard->team, allocated ? IRB_OK : IRB_OUT_OF_MEMORY(error), error);
}

irb_status irb_shard_match(const irb_request *request, irb_part_info *info,
                           irb_match_result **result, irb_error *error) {
    irb_team *team = request->team;
    g_auto(irb_shard) shard = {0};
    irb_status status = irb_shard_open(&shard, request, error);
    IRB_TRY(irb_team_check_alike(team, status, &shard.part.fingerprint, error));
    IRB_TRY(irb_team_agree(team, irb_shard_resume(&shard, error), error));
    if (team->size > 1) IRB_TRY(follow_leader(&shard, error));
    IRB_TRY(score_rounds(&shard, error));
    gather(&shard, shard.run.tally);
    irb_team_describe(team, &shard.run.dispatcher.pool.info);
    return team->rank ? IRB_OK : irb_shard_finish(&shard, info, result, error);
}
