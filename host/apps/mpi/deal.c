#include "apps/mpi/deal.h"

#include <omp.h>

#include "apps/mpi/ranks.h"

/* Long beside a message's round trip. Short beside the second that Open MPI gives a signalled job,
 * in which the ranks must finish their stretches and save. */
static const double stretch_seconds = 0.2;

enum { DEAL_TAG = 1, LEAVING = 0 /* in place of a number of pairs */ };

/* An empty stretch ends a rank's round. Stretches shrink towards the end of the shard, so that the
 * ranks finish together. */
static tile_stretch cut_stretch(tile_deal *deal, uint64_t wanted_pairs) {
    const irb_plan *plan = deal->shard->tallying.plan;
    tile_stretch *undealt = &deal->undealt;
    g_mutex_lock(&deal->lock);
    uint64_t first = undealt->first;
    if (wanted_pairs == LEAVING || irb_shard_save_due(deal->shard)) undealt->end = first;
    uint64_t pairs_left = irb_job_pairs_in(plan, first, undealt->end);
    uint64_t pairs = MIN(wanted_pairs, pairs_left / (2 * (uint64_t)ranks.count));
    uint64_t end = irb_job_tile_at(plan, irb_job_pairs_before(plan, first) + pairs);
    end = undealt->first = MIN(MAX(end, first + 1), undealt->end);
    g_mutex_unlock(&deal->lock);
    return (tile_stretch){first, end};
}

static void *answer_ranks(void *deal) {
    for (int playing = ranks.count - 1; playing > 0;) {
        uint64_t wanted_pairs;
        MPI_Request request;
        MPI_Status asker;
        MPI_Irecv(&wanted_pairs, 1, MPI_UINT64_T, MPI_ANY_SOURCE, DEAL_TAG, MPI_COMM_WORLD,
                  &request);
        ranks_nap_until(request);
        MPI_Wait(&request, &asker);
        tile_stretch stretch = cut_stretch(deal, wanted_pairs);
        MPI_Send(&stretch, 2, MPI_UINT64_T, asker.MPI_SOURCE, DEAL_TAG, MPI_COMM_WORLD);
        playing -= stretch.first == stretch.end;
    }
    return NULL;
}

static tile_stretch ask_dealer(tile_deal *deal, uint64_t wanted_pairs) {
    if (!ranks.own) return cut_stretch(deal, wanted_pairs);
    tile_stretch stretch;
    MPI_Request request;
    MPI_Irecv(&stretch, 2, MPI_UINT64_T, 0, DEAL_TAG, MPI_COMM_WORLD, &request);
    MPI_Send(&wanted_pairs, 1, MPI_UINT64_T, 0, DEAL_TAG, MPI_COMM_WORLD);
    ranks_nap_until(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return stretch;
}

/* Each rank opens with a tile of its own, so a round gets on however soon it ends. */
void deal_start(tile_deal *deal, const irb_shard *shard) {
    uint64_t next = shard->part.next, end = shard->part.end;
    *deal = (tile_deal){.shard = shard,
                        .held = {MIN(next + ranks.own, end), MIN(next + ranks.own + 1, end)},
                        .undealt = {MIN(next + ranks.count, end), end}};
    g_mutex_init(&deal->lock);
    if (!ranks.own) deal->dealer = g_thread_new("dealer", answer_ranks, deal);
}

/* A stretch goes at once if many threads are idle, which says nothing of their speed. So the next
 * is at most twice as long. */
static uint64_t pairs_wanted(const tile_deal *deal) {
    double growth = MIN(2, stretch_seconds / (omp_get_wtime() - deal->held_since));
    uint64_t held = irb_job_pairs_in(deal->shard->tallying.plan, deal->held.first, deal->held.end);
    return 1 + (uint64_t)(growth * held);
}

bool deal_draw(void *context, uint64_t *first, uint64_t *end) {
    tile_deal *deal = context;
    if (deal->held_since) {
        deal->held = ask_dealer(deal, pairs_wanted(deal));
        deal->left = deal->held.first == deal->held.end;
    }
    deal->held_since = omp_get_wtime();
    *first = deal->held.first;
    *end = deal->held.end;
    return *first < *end;
}

uint64_t deal_next(tile_deal *deal) {
    g_mutex_lock(&deal->lock);
    uint64_t next = deal->undealt.first;
    g_mutex_unlock(&deal->lock);
    return next;
}

uint64_t deal_leave(tile_deal *deal) {
    if (!deal->left) ask_dealer(deal, LEAVING);
    if (deal->dealer) g_thread_join(deal->dealer);
    g_mutex_clear(&deal->lock);
    return deal->undealt.first;
}
