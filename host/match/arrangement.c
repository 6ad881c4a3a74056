#include "match/arrangement.h"

#include "base/memory.h"
#include "base/util.h"
#include "match/comparators.h"

enum { LEAST_SEGMENT = 32 }; /* members */

typedef struct {
    uint64_t values; /* a byte for each column */
    uint32_t member;
    bool rare;
} sort_key;

_Static_assert(IRB_MAX_BREAKDOWNS <= sizeof(uint64_t), "a key holds every column's value");

static int by_key(const void *left, const void *right) {
    const sort_key *x = left, *y = right;
    if (x->rare != y->rare) return x->rare - y->rare;
    if (x->values != y->values) return x->values < y->values ? -1 : 1;
    return (x->member > y->member) - (x->member < y->member);
}

/* Named one by one, so that a new comparator is safe until it is known to be symmetric. */
static bool may_swap(const irb_rules *rules) {
    const unsigned symmetric =
        1 << IRB_MINHD | 1 << IRB_SSF | 1 << IRB_DAUGMAN | 1 << IRB_OPEN_IRIS_LINEAR;
    return !(irb_comparator_bits(rules) & ~symmetric);
}

/* Marks as rare the members in runs of equal values shorter than `least`. Returns the other runs'
 * number. */
static size_t mark_rare(sort_key *keys, size_t count, size_t least) {
    size_t runs = 0;
    for (size_t first = 0, end = 0; first < count;) {
        while (end < count && keys[end].values == keys[first].values) end++;
        bool rare = end - first < least;
        runs += !rare;
        while (first < end) keys[first++].rare = rare;
    }
    return runs;
}

static void find_segments(sort_key *keys, size_t count, bool sorts, irb_segments *segments) {
    if (sorts) qsort(keys, count, sizeof *keys, by_key);
    /* Unsorted, there may be a mixed segment on either side of each of the others. */
    size_t least = LEAST_SEGMENT;
    while (2 * mark_rare(keys, count, least) + 1 > IRB_MOST_SEGMENTS) least *= 2;
    if (sorts) qsort(keys, count, sizeof *keys, by_key);
    for (const sort_key *key = keys; key < keys + count; key++) {
        bool continues =
            key > keys && key->rare == key[-1].rare && (key->rare || key->values == key[-1].values);
        if (!continues) segments->at[segments->count++].mixed = key->rare;
        segments->at[segments->count - 1].end = key - keys + 1;
    }
}

/* Gives `set`, which starts as a copy of the run's own, new arrays in the new order. */
static bool arrange(irb_set *set, const irb_columns *columns, size_t first_entry, bool sorts,
                    struct irb_arranged_set *arranged) {
    const irb_set own = *set;
    IRB_AUTOFREE sort_key *keys = irb_alloc_zeros(own.count, sizeof *keys);
    arranged->members = calloc(own.count, sizeof *arranged->members);
    set->index = calloc(own.count, sizeof *set->index);
    set->tags = calloc(own.count, sizeof *set->tags);
    if (!keys || !arranged->members || !set->index || !set->tags) return false;
    for (size_t i = 0; i < own.count; i++) {
        keys[i].member = i;
        for (int c = 0; c < columns->by_count; c++)
            keys[i].values = keys[i].values << 8 | irb_columns_row(columns, first_entry + i)[c];
    }
    find_segments(keys, own.count, sorts, &arranged->segments);
    for (size_t i = 0; i < own.count; i++) {
        arranged->members[i] = keys[i].member;
        set->index[i] = irb_set_index(&own, keys[i].member);
        set->tags[i] = own.tags[keys[i].member];
    }
    return true;
}

static bool follow_selves(irb_arrangement *made, const irb_query *query) {
    if (!query->itself) return true;
    IRB_AUTOFREE int32_t *place = irb_alloc_zeros(query->b.count, sizeof *place);
    if (!place || !(made->query.itself = calloc(query->a.count, sizeof *place))) return false;
    for (size_t b = 0; b < query->b.count; b++) place[made->b.members[b]] = (int32_t)b;
    for (size_t a = 0; a < query->a.count; a++) {
        int32_t b = query->itself[made->a.members[a]];
        made->query.itself[a] = b < 0 ? b : place[b];
    }
    return true;
}

irb_arrangement *irb_arrangement_create(const irb_query *query, const irb_columns *columns) {
    irb_arrangement *made = calloc(1, sizeof *made);
    if (!made) return NULL;
    made->query = *query;
    made->query.itself = NULL;
    bool sorts = !query->triangle || may_swap(&query->rules);
    bool whole = arrange(&made->query.b, columns, 0, sorts, &made->b);
    whole &=
        arrange(&made->query.a, columns, query->triangle ? 0 : query->b.count, sorts, &made->a);
    if (whole && follow_selves(made, query)) return made;
    irb_arrangement_free(made);
    return NULL;
}

static void free_set(irb_set *set, struct irb_arranged_set *arranged) {
    free(set->index);
    free(set->tags);
    free(arranged->members);
}

void irb_arrangement_free(irb_arrangement *arrangement) {
    if (!arrangement) return;
    free_set(&arrangement->query.b, &arrangement->b);
    free_set(&arrangement->query.a, &arrangement->a);
    free(arrangement->query.itself);
    free(arrangement);
}

bool irb_arrangement_restore(const irb_arrangement *arrangement, irb_scored_pair *pair) {
    int a = (int)arrangement->a.members[pair->a], b = (int)arrangement->b.members[pair->b];
    bool swaps = arrangement->query.triangle && a > b;
    pair->a = swaps ? b : a;
    pair->b = swaps ? a : b;
    if (swaps && pair->valid) pair->shift = -pair->shift;
    return swaps;
}

/* Eight bits of a row from `angle` on, running over into the row that continues it. */
static unsigned byte_from(const uint8_t *row, const uint8_t *next, int angle, int angles) {
    if (angle >= angles) row = next, angle -= angles;
    if (angle + 8 < angles)
        return (row[angle / 8] << 8 | row[angle / 8 + 1]) >> (8 - angle % 8) & 255;
    unsigned byte = 0;
    for (int at = angle; at < angle + 8; at++)
        byte = byte << 1 | (at < angles ? irb_row_bit(row, at) : irb_row_bit(next, at % angles));
    return byte;
}

void irb_pair_settle_tie(const irb_query *query, irb_scored_pair *pair) {
    if (!pair->valid || pair->shift <= 0) return;
    /* At the shift -s, A's angle i meets B's angle i + s. */
    const uint8_t *a_code = irb_set_code(&query->a, pair->a),
                  *b_code = irb_set_code(&query->b, pair->b);
    const uint8_t *a_mask = irb_set_mask(&query->a, pair->a),
                  *b_mask = irb_set_mask(&query->b, pair->b);
    int angles = query->shape.angles, row_bytes = (int)query->b.gallery->row_bytes;
    int differing = 0, valid = 0;
    for (int row = 0; row < irb_shape_rows(query->shape); row++) {
        int here = row * row_bytes, next = irb_query_next_row(query, row, 1) * row_bytes;
        for (int i = 0; i < row_bytes; i++) {
            int angle = 8 * i + pair->shift;
            unsigned both =
                a_mask[here + i] & byte_from(b_mask + here, b_mask + next, angle, angles);
            unsigned other =
                a_code[here + i] ^ byte_from(b_code + here, b_code + next, angle, angles);
            valid += __builtin_popcount(both);
            differing += __builtin_popcount(both & other);
        }
    }
    if (valid < query->rules.min_bits ||
        (int64_t)differing * pair->valid != (int64_t)pair->differing * valid)
        return;
    pair->shift = -pair->shift;
    pair->differing = differing;
    pair->valid = valid;
}
