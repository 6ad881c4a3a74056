/* The sample that fixes the cutoffs of the intervals, and starts that of the audit. */
#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/mix.h"
#include "base/util.h"
#include "match/cutoffs.h"
#include "match/tiles.h"

enum {
    /* Intervals want about this many impostors below the cutoff, or one in RAREST if that is more.
     */
    WANTED_IMPOSTORS = 4096,
    RAREST = 4096,
    /* The sample is one pair in SAMPLED, within these limits. */
    SAMPLED = 1024,
    LEAST_PAIRS = 512,
    MOST_PAIRS = 4 * RAREST,
    MOST_MEMBERS = 512,
};

typedef struct {
    uint32_t member[MOST_MEMBERS], index[MOST_MEMBERS];
    irb_tags tags[MOST_MEMBERS];
} picks;

typedef struct {
    const irb_query *whole;
    irb_query query; /* of the sample */
    picks a, b;
    size_t audit_length;
    uint32_t impostors, cells[IRB_COMPARATORS][IRB_CELLS];
    irb_ranked closest[]; /* [audit_length] */
} sample;

/* One member from each of `count` equal ranges, at a random place in each, so that the picks are in
 * order and cannot fall in step with a pattern of the gallery. */
static irb_set pick(const irb_set *set, size_t count, uint64_t seed, picks *picked) {
    count = IRB_MIN(IRB_MIN(count, MOST_MEMBERS), set->count);
    for (size_t i = 0; i < count; i++) {
        size_t begin = i * set->count / count, end = (i + 1) * set->count / count;
        size_t member = picked->member[i] = begin + irb_mix(seed, i) % (end - begin);
        picked->index[i] = irb_set_index(set, member);
        picked->tags[i] = set->tags[member];
    }
    return (irb_set){set->gallery, count, picked->index, picked->tags};
}

static void pick_sample(sample *p, const irb_query *query) {
    size_t pairs = IRB_MIN(IRB_MAX(irb_query_pairs(query) / SAMPLED, LEAST_PAIRS), MOST_PAIRS);
    size_t side = (size_t)sqrt(query->triangle ? 2 * pairs : pairs);
    p->whole = query;
    p->query = *query;
    p->query.resident = false;
    p->query.a = pick(&query->a, IRB_MAX(side, pairs / query->b.count), 0, &p->a);
    p->query.b = pick(&query->b, IRB_MAX(side, pairs / query->a.count), !query->triangle, &p->b);
}

static void take_sample(void *context, const irb_scored_pair *pairs, size_t count) {
    sample *p = context;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        if (!pair->valid || irb_pair_genuine(&p->query, pair) ||
            irb_query_is_self(p->whole, p->a.member[pair->a], p->b.member[pair->b]))
            continue;
        p->impostors++;
        for (int c = 0; c < p->query.rules.comparator_count; c++)
            p->cells[c][irb_cell_of(irb_pair_step(pair, c))]++;
        irb_ranked ranked = {.key = irb_closeness(irb_pair_step(pair, 0), false),
                             .a = (int32_t)p->a.member[pair->a],
                             .b = (int32_t)p->b.member[pair->b]};
        irb_top_offer(p->closest, p->audit_length, &ranked);
    }
}

static irb_status score_sample(sample *p, irb_error *error) {
    /* The run method reads hundreds of templates at once, which a mapped file has far apart. */
    irb_placement where = {IRB_CPU, p->query.b.gallery->mapped ? "portable-direct" : NULL,
                           .threads = 1};
    irb_matcher *cpu;
    IRB_TRY(irb_backend_of(IRB_CPU)->open_matcher(&p->query, &where, &cpu, error));
    irb_tile tile = irb_whole_region(&p->query);
    tile.cutoff[0] = IRB_CUTOFF_ALL;
    irb_sink sink = {calloc(irb_bin_count(&p->query), sizeof(uint32_t)), take_sample, p};
    irb_status status =
        sink.bins ? cpu->score(cpu, 0, &tile, &sink, error) : IRB_OUT_OF_MEMORY(error);
    free(sink.bins);
    cpu->processor.close(&cpu->processor);
    return status;
}

/* The cell in which the closest `share` of the sample ends. That cell itself is left above the
 * cutoff, because any number of the run's pairs might tie in it. */
static int cutoff_cell(const uint32_t *cells, uint32_t impostors, double share) {
    int cell = 0;
    for (uint32_t seen = 0; cell <= IRB_LAST_CELL && (seen += cells[cell]) <= share * impostors;)
        cell++;
    return cell;
}

irb_status irb_cutoffs_sample(const irb_query *query, irb_manifest *manifest, irb_ranked *bound,
                              irb_error *error) {
    bool intervals = irb_manifest_has_intervals(manifest);
    for (int c = 0; c < manifest->comparator_count; c++)
        manifest->cutoff_cell[c] = intervals ? IRB_LAST_CELL + 1 : 0;
    *bound = (irb_ranked){0};
    uint64_t pairs = irb_query_pairs(query);
    if (query->list || pairs <= WANTED_IMPOSTORS) return IRB_OK; /* every pair comes back */

    size_t audit_length = manifest->settings.audit_length;
    IRB_AUTOFREE sample *p = irb_alloc_zeros(1, sizeof *p + audit_length * sizeof *p->closest);
    if (!p) return IRB_OUT_OF_MEMORY(error);
    pick_sample(p, query);
    p->audit_length = audit_length;
    IRB_TRY(score_sample(p, error));
    if (p->audit_length) *bound = p->closest[p->audit_length - 1];

    double share = fmax((double)WANTED_IMPOSTORS / pairs, 1.0 / RAREST);
    for (int c = 0; intervals && c < manifest->comparator_count; c++)
        manifest->cutoff_cell[c] = cutoff_cell(p->cells[c], p->impostors, share);
    return IRB_OK;
}
