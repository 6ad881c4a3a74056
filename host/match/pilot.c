#include "match/pilot.h"

#include <math.h>

#include "base/error.h"
#include "base/mix.h"
#include "base/util.h"
#include "match/tiling.h"

enum {
    /* Intervals want about this many impostors below the gate, or one in RAREST if that is more. */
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
    irb_plan plan; /* of the sample */
    picks a, b;
    size_t audit_length;
    irb_kept *closest;
    uint32_t impostors, cells[IRB_COMPARATORS][IRB_CELLS];
} pilot;

/* One member from each of `count` equal stretches: in order, and in step with no pattern. */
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

static void plan_sample(pilot *p, const irb_plan *plan) {
    size_t pairs = IRB_MIN(IRB_MAX(irb_plan_pairs(plan) / SAMPLED, LEAST_PAIRS), MOST_PAIRS);
    size_t side = (size_t)sqrt(plan->triangle ? 2 * pairs : pairs);
    p->plan = *plan;
    p->plan.a = pick(&plan->a, IRB_MAX(side, pairs / plan->b.count), 0, &p->a);
    p->plan.b = pick(&plan->b, IRB_MAX(side, pairs / plan->a.count), !plan->triangle, &p->b);
}

static void take_sample(void *context, const irb_scored_pair *pairs, size_t count) {
    pilot *p = context;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        if (!pair->valid || irb_pair_genuine(&p->plan, pair)) continue;
        p->impostors++;
        for (int c = 0; c < p->plan.rules.comparator_count; c++)
            p->cells[c][irb_cell_of(irb_pair_step(pair, c))]++;
        irb_kept kept = {.merit = irb_closeness(irb_pair_step(pair, 0), false),
                         .a = (int32_t)p->a.member[pair->a],
                         .b = (int32_t)p->b.member[pair->b]};
        irb_shortlist_offer(p->closest, p->audit_length, &kept);
    }
}

static irb_status score_sample(pilot *p, irb_error *error) {
    irb_worker *worker;
    /* The run method reads hundreds of templates at once, and these lie all over a spool. */
    const char *kernel = p->plan.b.gallery->spool ? "portable-direct" : NULL;
    IRB_TRY(irb_cpu_open(&p->plan, kernel, &worker, error));
    irb_tile tile = irb_whole_region(&p->plan);
    tile.gate[0] = IRB_GATE_ALL;
    irb_sink sink = {.bins =
                         calloc((p->plan.rules.comparator_count + 1) * IRB_BINS, sizeof(uint32_t)),
                     .take = take_sample,
                     .context = p};
    irb_status status =
        sink.bins ? worker->score(worker, &tile, &sink, error) : IRB_OUT_OF_MEMORY(error);
    free(sink.bins);
    worker->close(worker);
    return status;
}

/* The first cell that takes the sample past `share`. It stays outside the gate, however many of
 * the run's pairs tie in it. */
static int gate_cell(const uint32_t *cells, uint32_t impostors, double share) {
    int cell = 0;
    for (uint32_t seen = 0; cell <= IRB_LAST_CELL && (seen += cells[cell]) <= share * impostors;)
        cell++;
    return cell;
}

irb_status irb_pilot_run(const irb_plan *plan, irb_outline *outline, irb_kept *bound,
                         irb_error *error) {
    bool intervals = irb_outline_has_intervals(outline);
    for (int c = 0; c < outline->comparator_count; c++)
        outline->gate_cell[c] = intervals ? IRB_LAST_CELL + 1 : 0;
    *bound = (irb_kept){0};
    uint64_t pairs = irb_plan_pairs(plan);
    if (plan->list || pairs <= WANTED_IMPOSTORS) return IRB_OK; /* every pair comes back */

    pilot *p = calloc(1, sizeof *p);
    if (!p) return IRB_OUT_OF_MEMORY(error);
    plan_sample(p, plan);
    p->audit_length = outline->settings.audit_length;
    p->closest = calloc(p->audit_length + 1, sizeof *p->closest);
    irb_status status = p->closest ? score_sample(p, error) : IRB_OUT_OF_MEMORY(error);
    if (status == IRB_OK && p->audit_length) *bound = p->closest[p->audit_length - 1];

    double share = fmax((double)WANTED_IMPOSTORS / pairs, 1.0 / RAREST);
    for (int c = 0; intervals && c < outline->comparator_count; c++)
        outline->gate_cell[c] = gate_cell(p->cells[c], p->impostors, share);
    free(p->closest);
    free(p);
    return status;
}
