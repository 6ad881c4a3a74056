/* The ranks score a shard in rounds, which end only for a checkpoint. Their tallies then add up to
 * the tiles before one number, so the checkpoint is like any other, and resumes on any ranks. */
#include <string.h>

#include "base/error.h"
#include "shard/deal.h"

typedef struct {
    irb_team *team;
    irb_shard shard;
    irb_deal deal;
    bool saving;         /* whether the leader keeps a checkpoint */
    irb_tally *arriving; /* room for another rank's */
    irb_tally *copy;     /* of this rank's, if saving */
} rank_state;

static void rank_state_clear(rank_state *r) {
    irb_shard_close(&r->shard);
    irb_tally_free(r->arriving);
    irb_tally_free(r->copy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rank_state, rank_state_clear)

static void pass_note(void *context, const char *message) {
    const irb_team *team = ((rank_state *)context)->team;
    if (team->note) team->note(team->context, message);
}

/* Counts the tiles that have been dealt, which are a moment ahead of those that are done. */
static bool show_progress(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    rank_state *r = context;
    const irb_shard *shard = &r->shard;
    return irb_progress(shard->observer, irb_shard_pairs_before(shard, irb_deal_next(&r->deal)),
                        shard->part.info.pairs, NULL) == IRB_OK;
}

/* The first range is drawn here, since it counts as dealt even if the run is stopped at once. */
static irb_status score_round(rank_state *r, irb_error *error) {
    irb_deal_start(&r->deal, r->team, &r->shard);
    irb_range first = irb_deal_draw(&r->deal);
    irb_status status =
        irb_match_run_add(&r->shard.run, &first, (irb_range_source){irb_deal_draw, &r->deal},
                          &(irb_observer){show_progress, pass_note, r}, error);
    r->shard.run.dispatcher->pool.untrusted |= !irb_range_empty(first);
    r->shard.part.next = irb_deal_leave(&r->deal);
    status = irb_team_agree(r->team, status, error);
    irb_team_share(r->team, &r->shard.part.next, sizeof r->shard.part.next, NULL);
    return status;
}

static void pass_tally(const irb_team *team, irb_tally *tally, int rank) {
    irb_tally_array arrays[IRB_TALLY_ARRAYS];
    irb_tally_arrays(tally, arrays);
    for (const irb_tally_array *array = arrays; array < arrays + IRB_TALLY_ARRAYS; array++)
        if (rank < team->rank)
            irb_team_send(team, array->data, array->count * array->item_bytes, rank);
        else
            irb_team_receive(team, array->data, array->count * array->item_bytes, rank);
}

/* Adds every rank's `sum` to the leader's. The others' are then useless. */
static irb_tally *gather(const rank_state *r, irb_tally *sum) {
    for (int i = 0, child; (child = irb_team_child(r->team, i)); i++) {
        pass_tally(r->team, r->arriving, child);
        irb_tally_merge(sum, r->arriving);
    }
    if (r->team->rank) pass_tally(r->team, sum, irb_team_parent(r->team));
    return sum;
}

static irb_tally *copy_tally(const rank_state *r) {
    irb_tally_array from[IRB_TALLY_ARRAYS], to[IRB_TALLY_ARRAYS];
    irb_tally_arrays(r->shard.run.tally, from);
    irb_tally_arrays(r->copy, to);
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++)
        memcpy(to[i].data, from[i].data, from[i].count * from[i].item_bytes);
    return r->copy;
}

static void either(void *value, const void *other) {
    *(bool *)value |= *(const bool *)other;
}

static irb_status give_up(rank_state *r, irb_status status, irb_error *error) {
    bool untrusted = r->shard.run.dispatcher->pool.untrusted;
    irb_team_share(r->team, &untrusted, sizeof untrusted, either);
    if (untrusted) return irb_shard_disown(&r->shard, status, error);
    if (!r->saving) return status;
    return irb_shard_interrupt(&r->shard, gather(r, r->shard.run.tally), status, error);
}

static irb_status score_rounds(rank_state *r, irb_error *error) {
    irb_shard *shard = &r->shard;
    for (;;) {
        irb_status status = score_round(r, error);
        if (status != IRB_OK) return give_up(r, status, error);
        if (shard->part.next == shard->part.end) return IRB_OK;
        IRB_TRY(
            irb_team_agree(r->team, irb_shard_save(shard, gather(r, copy_tally(r)), error), error));
    }
}

/* Takes the leader's word for where the shard stands and for the eyes' groups, since only it has
 * read the checkpoint. */
static irb_status follow_leader(rank_state *r, irb_error *error) {
    irb_part *part = &r->shard.part;
    r->saving = r->shard.files.checkpoint != NULL;
    irb_team_share(r->team, &r->saving, sizeof r->saving, NULL);
    irb_team_share(r->team, &part->next, sizeof part->next, NULL);
    irb_team_share(r->team, &part->end, sizeof part->end, NULL);
    irb_team_share(r->team, part->manifest->entries,
                   irb_manifest_entries(part->manifest) * sizeof(irb_entry), NULL);
    bool allocated = (r->arriving = irb_tally_create(part->manifest)) &&
                     (!r->saving || (r->copy = irb_tally_create(part->manifest)));
    return irb_team_agree(r->team, allocated ? IRB_OK : IRB_OUT_OF_MEMORY(error), error);
}

irb_status irb_team_match(irb_team *team, const irb_gallery *gallery, const irb_gallery *probes,
                          const irb_match_options *options, const irb_run_options *run,
                          const irb_part_options *part, irb_part_info *info,
                          irb_match_result **result, irb_error *error) {
    irb_part_options no_files = {.shard = part->shard, .shards = part->shards};
    g_auto(rank_state) r = {.team = team};
    irb_status status = irb_shard_open(&r.shard, gallery, probes, options, run,
                                       team->rank ? &no_files : part, team->size > 1, error);
    IRB_TRY(irb_team_check_alike(team, status, &r.shard.part.fingerprint, error));
    IRB_TRY(irb_team_agree(team, irb_shard_resume(&r.shard, options->model, error), error));
    IRB_TRY(follow_leader(&r, error));
    IRB_TRY(score_rounds(&r, error));
    gather(&r, r.shard.run.tally);
    irb_team_describe(team, &r.shard.run.dispatcher->pool.info);
    return team->rank ? IRB_OK : irb_shard_finish(&r.shard, info, result, error);
}
