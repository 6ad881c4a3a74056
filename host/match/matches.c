#include "match/matches.h"

#include "base/util.h"

/* Each entry on the way is linked to its grandparent, which keeps the trees low. */
static size_t root_of(int32_t *links, size_t entry) {
    while (links[entry]) {
        links[entry] += links[entry - links[entry]];
        entry -= links[entry];
    }
    return entry;
}

static void join(int32_t *links, size_t a, size_t b) {
    size_t x = root_of(links, a), y = root_of(links, b);
    links[IRB_MAX(x, y)] = (int32_t)(IRB_MAX(x, y) - IRB_MIN(x, y));
}

void irb_matches_add(irb_matches *m, size_t a, const irb_scored_pair *pair) {
    join(m->links, a, pair->b);
    m->degrees[pair->b]++;
    if (m->held->count++ >= m->room) return;
    m->held->pairs[m->held->count - 1] = (irb_held_match){
        pair->a, pair->b, pair->shift, pair->differing, pair->valid, pair->score[0]};
}

void irb_matches_merge(irb_matches *m, const irb_matches *other) {
    for (size_t i = 0; i < m->entries; i++) {
        join(m->links, i, i - other->links[i]);
        m->degrees[i] += other->degrees[i];
    }
    uint64_t had = m->held->count, more = other->held->count;
    m->held->count += more;
    if (had <= m->room && more <= m->room - had)
        memcpy(m->held->pairs + had, other->held->pairs, more * sizeof *m->held->pairs);
}
