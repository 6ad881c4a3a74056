#include "match/stages.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/util.h"
#include "rules/lanes.h"
#include "rules/profile.h"

enum {
    LEAST_STAGE_PAIRS = 16384, /* returning so many costs about as much as another call */
    MOST_GROWTH = 16,
    MOST_HELD = 2 * IRB_TILE_HEIGHT * IRB_TILE_WIDTH,
};

/* The searches of the rows or of the columns in hand. Only impostors count here: one that is not
 * among a search's `top` closest is neither a candidate nor its best impostor. */
typedef struct {
    _Atomic int *cutoffs;
    size_t first, count; /* members */
    int *best; /* [count][top]: IRB_CUTOFF_ALL - step, the greatest first; NULL if not followed */
    size_t taken; /* pairs that got a place in the last stage */
} side;

typedef struct {
    const irb_query *query;
    const irb_worker *worker;
    const irb_tile *tile;
    const int *fixed_cutoffs;
    irb_staged_searches searches;
    side a, b;
    uint32_t *bins;
    uint64_t *digest;
    irb_scored_pair *held;
    size_t held_count, held_room;
    bool out_of_memory;
} staging;

static int cutoff_of(const side *searches, size_t member) {
    return searches->cutoffs
               ? atomic_load_explicit(&searches->cutoffs[member], memory_order_relaxed)
               : 0;
}

static void lower(side *searches, size_t member, int cutoff) {
    if (cutoff < cutoff_of(searches, member))
        atomic_store_explicit(&searches->cutoffs[member], cutoff, memory_order_relaxed);
}

static void offer(side *searches, size_t top, size_t member, int step) {
    if (!searches->best || step >= cutoff_of(searches, member)) return;
    int *best = searches->best + (member - searches->first) * top,
        closeness = IRB_CUTOFF_ALL - step;
    size_t place = top - 1;
    if (closeness <= best[place]) return;
    for (; place > 0 && best[place - 1] < closeness; place--) best[place] = best[place - 1];
    best[place] = closeness;
    searches->taken++;
    /* A pair that ties with the last may yet win by its members, so it must still be returned. */
    if (best[top - 1]) lower(searches, member, IRB_CUTOFF_ALL - best[top - 1] + 1);
}

static bool is_scored_impostor(const staging *s, const irb_scored_pair *pair) {
    return pair->valid && !tags_genuine(s->query->a.tags[pair->a], s->query->b.tags[pair->b].eye);
}

static bool is_still_wanted(const staging *s, const irb_scored_pair *pair) {
    int own = IRB_MAX(cutoff_of(&s->a, pair->a), cutoff_of(&s->b, pair->b));
    bool wanted = !is_scored_impostor(s, pair) || grid_step(pair->score[0]) < own;
    for (int c = 0; c < s->query->rules.comparator_count; c++)
        wanted |= grid_step(pair->score[c]) < s->tile->cutoff[c];
    return wanted;
}

/* Holds those of the pairs that the present cutoffs return, and counts the others in the bins. */
static void hold_or_count(staging *s, const irb_scored_pair *pairs, size_t count) {
    size_t comparators = s->query->rules.comparator_count;
    for (size_t i = 0; i < count; i++) {
        const irb_scored_pair *pair = &pairs[i];
        if (is_still_wanted(s, pair)) {
            s->held[s->held_count++] = *pair;
        } else if (!s->tile->uncounted) {
            for (size_t c = 0; c < comparators; c++)
                s->bins[c * IRB_BINS + grid_step(pair->score[c])]++;
            s->bins[comparators * IRB_BINS + pair->unshifted_step]++;
        }
    }
}

static void sift(staging *s) {
    size_t count = s->held_count;
    s->held_count = 0;
    hold_or_count(s, s->held, count);
}

/* Sifting is worth its time again only when the pairs have doubled. */
static bool make_room(staging *s, size_t more) {
    if (s->held_count + more <= s->held_room) return true;
    sift(s);
    size_t room = 2 * s->held_count + more;
    if (room <= s->held_room) return true;
    irb_scored_pair *grown = realloc(s->held, room * sizeof *grown);
    if (!grown) return false;
    s->held = grown;
    s->held_room = room;
    return true;
}

static void take_stage(void *context, const irb_scored_pair *pairs, size_t count) {
    staging *s = context;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        if (!is_scored_impostor(s, pair)) continue;
        offer(&s->a, s->searches.top, pair->a, grid_step(pair->score[0]));
        offer(&s->b, s->searches.top, pair->b, grid_step(pair->score[0]));
    }
    s->out_of_memory |= !make_room(s, count);
    if (!s->out_of_memory) hold_or_count(s, pairs, count);
}

static irb_status score_stage(staging *s, const irb_tile *stage, irb_error *error) {
    uint64_t digest = 0;
    IRB_TRY(irb_tile_score_warily(s->query, s->worker, stage, s->fixed_cutoffs,
                                  &(irb_sink){s->bins, take_stage, s}, s->digest ? &digest : NULL,
                                  error));
    if (s->digest) *s->digest += digest; /* a digest is a sum over pairs */
    if (s->out_of_memory) return IRB_OUT_OF_MEMORY(error);
    bool can_split = s->tile->a_end - s->tile->a_begin > IRB_TILE_HEIGHT;
    return s->held_count > MOST_HELD && can_split ? IRB_SPLIT : IRB_OK;
}

/* Whether many of these searches have yet to meet `top` pairs. */
static bool are_open(const side *searches, size_t first, size_t end) {
    size_t open = 0;
    for (size_t member = first; member < end; member++)
        open += cutoff_of(searches, member) >= IRB_CUTOFF_ALL;
    return 8 * open > end - first;
}

static bool follow(side *searches, size_t top, size_t first, size_t end) {
    *searches = (side){searches->cutoffs, first, end - first,
                       calloc((end - first) * top + 1, sizeof *searches->best), 0};
    return searches->best;
}

/* The number of templates that each search meets in its first stage. */
static size_t first_reach(const side *searches, size_t top) {
    bool open = are_open(searches, searches->first, searches->first + searches->count);
    return IRB_MAX(open ? 2 * top : IRB_TILE_HEIGHT,
                   LEAST_STAGE_PAIRS / IRB_MAX(searches->count, 1));
}

/* The size of the next stage: as many templates as the searches have met so far, so that each gains
 * about `top` candidates. That includes earlier tiles, so it is estimated: if 1 in 100 of the last
 * stage's pairs got one of 10 places, the searches have met about 1,000 templates. */
static size_t next_reach(side *searches, size_t top, size_t reach, size_t done) {
    size_t met = reach * top * searches->count / (searches->taken + 1);
    searches->taken = 0;
    return IRB_MAX(done, IRB_MIN(met, MOST_GROWTH * reach));
}

/* Scores rows whose searches are open. Stages start from the right, where a triangle is whole. */
static irb_status score_by_columns(staging *s, irb_tile rows, irb_error *error) {
    if (!follow(&s->a, s->searches.top, rows.a_begin, rows.a_end)) return IRB_OUT_OF_MEMORY(error);
    irb_status status = IRB_OK;
    irb_tile stage = rows;
    for (size_t reach = first_reach(&s->a, s->searches.top);
         stage.b_end > rows.b_begin && status == IRB_OK;) {
        stage.b_begin = stage.b_end - IRB_MIN(reach, stage.b_end - rows.b_begin);
        status = score_stage(s, &stage, error);
        reach = next_reach(&s->a, s->searches.top, reach, rows.b_end - stage.b_begin);
        stage.b_end = stage.b_begin;
    }
    free(s->a.best);
    s->a.best = NULL;
    return status;
}

/* Shortens the stage to rows whose searches are all open or all not, and returns whether they are.
 * The rows' cutoffs are first brought up to date. Within one gallery a row's template is also a
 * column, so it may have gained candidates in another worker's tile, or earlier in this one. */
static bool cut_to_like_rows(staging *s, irb_tile *stage) {
    bool open = false;
    for (size_t a = stage->a_begin; a < stage->a_end; a += IRB_TILE_HEIGHT) {
        size_t end = IRB_MIN(a + IRB_TILE_HEIGHT, stage->a_end);
        if (are_open(&s->a, a, end)) s->searches.refresh(s->searches.context, a, end);
        for (size_t m = IRB_MAX(a, stage->b_begin); s->b.best && m < IRB_MIN(end, stage->b_end);
             m++)
            lower(&s->a, m, cutoff_of(&s->b, m));
        if (a == stage->a_begin) open = are_open(&s->a, a, end);
        if (are_open(&s->a, a, end) != open || (open && a - stage->a_begin >= IRB_TILE_WIDTH))
            stage->a_end = a;
    }
    return open;
}

static irb_status score_by_rows(staging *s, irb_error *error) {
    const irb_tile *tile = s->tile;
    size_t reach = tile->a_end - tile->a_begin;
    if (s->b.cutoffs) {
        if (!follow(&s->b, s->searches.top, tile->b_begin, tile->b_end))
            return IRB_OUT_OF_MEMORY(error);
        reach = first_reach(&s->b, s->searches.top);
    }
    for (irb_tile stage = *tile; stage.a_begin < tile->a_end; stage.a_begin = stage.a_end) {
        stage.a_end = IRB_MIN(stage.a_begin + reach, tile->a_end);
        bool open = cut_to_like_rows(s, &stage);
        IRB_TRY(open ? score_by_columns(s, stage, error) : score_stage(s, &stage, error));
        if (s->b.best)
            reach = next_reach(&s->b, s->searches.top, stage.a_end - stage.a_begin,
                               stage.a_end - tile->a_begin);
    }
    return IRB_OK;
}

irb_status irb_tile_score_in_stages(const irb_query *query, const irb_worker *worker,
                                    const irb_tile *tile, const int *fixed_cutoffs,
                                    irb_staged_searches searches, const irb_sink *sink,
                                    uint64_t *digest, irb_error *error) {
    size_t bin_count = irb_bin_count(query);
    staging s = {query,
                 worker,
                 tile,
                 fixed_cutoffs,
                 searches,
                 .a.cutoffs = searches.a_cutoffs,
                 .b.cutoffs = searches.b_cutoffs,
                 .bins = calloc(bin_count, sizeof *s.bins),
                 .digest = digest};
    if (digest) *digest = 0;
    irb_status status = s.bins ? score_by_rows(&s, error) : IRB_OUT_OF_MEMORY(error);
    if (status == IRB_OK) {
        sift(&s);
        for (size_t i = 0; !tile->uncounted && i < bin_count; i++) sink->bins[i] += s.bins[i];
        sink->take(sink->context, s.held, s.held_count);
    }
    free(s.held);
    free(s.b.best);
    free(s.bins);
    return status;
}
