#include "shard/deal.h"

#include <omp.h>

/* What a rank aims to spend on one range. It is long beside a message's round trip, and short
 * beside the second that Open MPI gives a signalled job, in which the ranks must finish and save.
 */
static const double range_seconds = 0.2;

enum { LEAVING = 0 }; /* in place of a number of pairs */

/* An empty range ends a rank's round. Ranges shrink towards the end of the shard, so that the ranks
 * finish together. */
static irb_range cut_range(irb_deal *deal, uint64_t wanted_pairs) {
    const irb_tiles *tiles = &deal->shard->run.tiles;
    irb_range *undealt = &deal->undealt;
    g_mutex_lock(&deal->lock);
    uint64_t first = undealt->first;
    if (wanted_pairs == LEAVING || irb_shard_save_due(deal->shard)) undealt->end = first;
    uint64_t pairs_left = irb_tiles_pairs(tiles, *undealt);
    uint64_t pairs = MIN(wanted_pairs, pairs_left / (2 * (uint64_t)deal->team->size));
    uint64_t end = irb_tiles_edge(tiles, irb_tiles_pairs(tiles, (irb_range){0, first}) + pairs);
    end = undealt->first = MIN(MAX(end, first + 1), undealt->end);
    g_mutex_unlock(&deal->lock);
    return (irb_range){first, end};
}

static void *answer_ranks(void *deal) {
    const irb_team *team = ((irb_deal *)deal)->team;
    for (int drawing = team->size - 1; drawing > 0;) {
        uint64_t wanted;
        int asker =
            team->receive(team->context, &wanted, sizeof wanted, IRB_ANY_RANK, IRB_DEAL_CHANNEL);
        irb_range range = cut_range(deal, wanted);
        team->send(team->context, &range, sizeof range, asker, IRB_DEAL_CHANNEL);
        drawing -= irb_range_empty(range);
    }
    return NULL;
}

static irb_range ask_dealer(irb_deal *deal, uint64_t wanted_pairs) {
    const irb_team *team = deal->team;
    if (!team->rank) return cut_range(deal, wanted_pairs);
    irb_range range;
    team->send(team->context, &wanted_pairs, sizeof wanted_pairs, 0, IRB_DEAL_CHANNEL);
    team->receive(team->context, &range, sizeof range, 0, IRB_DEAL_CHANNEL);
    return range;
}

/* Each rank starts with a tile of its own, so a round makes progress however soon it ends. */
void irb_deal_start(irb_deal *deal, const irb_team *team, const irb_shard *shard) {
    uint64_t next = shard->part.next, end = shard->part.end;
    *deal = (irb_deal){.team = team,
                       .shard = shard,
                       .held = {MIN(next + team->rank, end), MIN(next + team->rank + 1, end)},
                       .undealt = {MIN(next + team->size, end), end}};
    g_mutex_init(&deal->lock);
    if (!team->rank) deal->dealer = g_thread_new("dealer", answer_ranks, deal);
}

/* Many idle threads take up a range at once, which says nothing of their speed. So the next is at
 * most twice as long. */
static uint64_t pairs_wanted(const irb_deal *deal) {
    double growth = MIN(2, range_seconds / (omp_get_wtime() - deal->held_since));
    return 1 + (uint64_t)(growth * irb_tiles_pairs(&deal->shard->run.tiles, deal->held));
}

irb_range irb_deal_draw(void *context) {
    irb_deal *deal = context;
    if (deal->held_since) {
        deal->held = ask_dealer(deal, pairs_wanted(deal));
        deal->left = irb_range_empty(deal->held);
    }
    deal->held_since = omp_get_wtime();
    return deal->held;
}

uint64_t irb_deal_next(irb_deal *deal) {
    g_mutex_lock(&deal->lock);
    uint64_t next = deal->undealt.first;
    g_mutex_unlock(&deal->lock);
    return next;
}

uint64_t irb_deal_leave(irb_deal *deal) {
    if (!deal->left) ask_dealer(deal, LEAVING);
    if (deal->dealer) g_thread_join(deal->dealer);
    g_mutex_clear(&deal->lock);
    return deal->undealt.first;
}
