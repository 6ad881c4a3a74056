/* Drivers miscompile, and some cut long loops short. So the program that will run must first give
 * the CPU's answers, at the query's own shape, shifts, comparators and work-group sizes. */
#include <string.h>

#include "backends/opencl/match/pipeline.h"
#include "base/memory.h"
#include "base/mix.h"
#include "match/device_tiles.h"
#include "match/tally.h"

/* The first templates, which are probes, and two that give RANDOM its least and its greatest
 * distance at the last shift to be tried. The others are like RANDOM, PATCHY or BLANK. Two that are
 * BLANK have no bit differing at any shift, so they tie with unequal numbers of valid bits. */
enum { ALTERNATING, RANDOM, PATCHY, BLANK, MASKED, PROBES, TURNED = PROBES, OPPOSITE, LEAST_COUNT };

enum {
    MOST_COUNT = IRB_CL_SLICE + 12,
    GPU_PROBES = 28,     /* more than the largest work-group takes */
    WORK_BITS = 1 << 27, /* templates times bits times shifts, to keep huge shapes affordable */
    MAKING_COST = 24,    /* of a template, in shifts */
    EYES = 11,
};

typedef struct answer {
    uint32_t *bins;
    uint64_t digest; /* of the returned pairs, in any order */
    const irb_rules *rules;
} answer;

static uint8_t noise(int index, int bit) {
    return irb_mix((uint64_t)index << 32, bit) >> 56;
}

static void make_template(const irb_query *query, int index, uint8_t *code, uint8_t *mask) {
    int angles = query->shape.angles;
    bool blank = index == BLANK || (index >= LEAST_COUNT && index % 8 == 1);
    bool patchy = blank || index == PATCHY || (index >= LEAST_COUNT && index % 2);
    for (int bit = 0; bit < irb_shape_bits(query->shape); bit++) {
        int turned = bit - bit % angles + (bit + query->rules.shifts) % angles;
        if (index == TURNED || index == OPPOSITE)
            code[bit] = noise(RANDOM, turned) % 2 ^ (index == OPPOSITE);
        else
            code[bit] = blank ? 0 : (index == ALTERNATING ? bit : noise(index, bit)) % 2;
        mask[bit] = patchy ? noise(index, bit) >= 64 : index != MASKED;
    }
}

static irb_status make_set(const irb_query *query, irb_gallery **gallery, irb_set *set,
                           irb_error *error) {
    size_t bits = irb_shape_bits(query->shape);
    size_t count = WORK_BITS / bits / (2 * query->rules.shifts + MAKING_COST);
    count = IRB_MIN(IRB_MAX(count, LEAST_COUNT), MOST_COUNT);
    IRB_TRY(irb_gallery_create(query->shape, count, gallery, error));
    IRB_AUTOFREE uint8_t *code = irb_alloc_zeros(2, bits);
    if (!code) return IRB_OUT_OF_MEMORY(error);
    for (int i = 0; i < (int)count; i++) {
        make_template(query, i, code, code + bits);
        irb_gallery_set_bits(*gallery, i, code, code + bits);
        set->tags[i] = (irb_tags){.eye = i % EYES, .session = -1};
    }
    set->gallery = *gallery;
    set->count = count;
    return IRB_OK;
}

static void digest_pairs(void *context, const irb_scored_pair *pairs, size_t count) {
    answer *so_far = context;
    for (size_t i = 0; i < count; i++) so_far->digest += irb_pair_digest(so_far->rules, &pairs[i]);
}

static void offer_impostors(void *searches, const irb_scored_pair *pairs, size_t count) {
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->a % EYES == pair->b % EYES) continue;
        irb_ranked ranked = irb_pair_ranked(pair, false);
        irb_searches_offer(searches, pair->a, &ranked, false);
        irb_searches_offer(searches, pair->b, &ranked, false);
    }
}

/* What the device should answer. A first pass finds the cutoffs that its sifting should end with.
 */
static irb_status answer_on_cpu(const irb_query *query, irb_tile tile, answer *known,
                                irb_error *error) {
    IRB_AUTO(irb_searches_clear) irb_searches searches = {0};
    if (!irb_searches_init(&searches, tile.b_end, tile.top)) return IRB_OUT_OF_MEMORY(error);
    irb_matcher *cpu;
    const irb_placement where = {.device = IRB_CPU, .threads = 1};
    IRB_TRY(irb_backend_of(IRB_CPU)->open_matcher(query, &where, &cpu, error));
    tile.top = 0;
    cpu->score(cpu, 0, &tile, &(irb_sink){known->bins, offer_impostors, &searches}, NULL);
    _Atomic int lowered[MOST_COUNT];
    for (size_t i = 0; i < tile.b_end; i++)
        lowered[i] = IRB_MIN(tile.b_cutoffs[i], irb_searches_cutoff(&searches, i, 0, 0));
    tile.a_cutoffs = tile.b_cutoffs = lowered;
    memset(known->bins, 0, irb_bin_count(query) * sizeof *known->bins);
    cpu->score(cpu, 0, &tile, &(irb_sink){known->bins, digest_pairs, known}, NULL);
    cpu->processor.close(&cpu->processor);
    return IRB_OK;
}

/* The cutoffs leave half of the pairs to be counted. Of the others a few are sifted out, and most
 * are returned, to be compared whole. */
static irb_status compare(irb_cl_scorer *scorer, irb_cl_panels *panels, irb_error *error) {
    const irb_query *query = panels->query;
    _Atomic int cutoffs[MOST_COUNT];
    for (int i = 0; i < MOST_COUNT; i++) cutoffs[i] = i < PROBES || i / 2 % 2 ? 0 : IRB_CUTOFF_ALL;
    int probes = scorer->program->cl->about.is_gpu ? GPU_PROBES : PROBES;
    irb_tile tile = {.a_end = IRB_MIN((size_t)probes, query->b.count),
                     .b_end = query->b.count,
                     .triangle = true,
                     .a_cutoffs = cutoffs,
                     .b_cutoffs = cutoffs,
                     .top = probes * 3 / 4};

    size_t bin_count = irb_bin_count(query);
    IRB_AUTOFREE uint32_t *bins = irb_alloc_zeros(2 * bin_count, sizeof *bins);
    if (!bins) return IRB_OUT_OF_MEMORY(error);
    answer known = {bins, 0, &query->rules}, given = known;
    given.bins += bin_count;
    IRB_TRY(answer_on_cpu(query, tile, &known, error));
    /* In a large run a work-group takes several rounds, so it must here too. */
    size_t wanted_workgroups = scorer->wanted_workgroups;
    scorer->wanted_workgroups = 1;
    irb_status status =
        irb_cl_score(scorer, panels, &tile, &(irb_sink){given.bins, digest_pairs, &given}, error);
    scorer->wanted_workgroups = wanted_workgroups;
    IRB_TRY(status);
    if (known.digest == given.digest && !memcmp(known.bins, given.bins, bin_count * sizeof *bins))
        return IRB_OK;
    return IRB_FAIL(
        error, IRB_ERROR_DEVICE,
        "it gave wrong answers in its self-test; update its driver or use --device cpu");
}

irb_status irb_cl_self_test(irb_cl_pipeline *pipeline, irb_error *error) {
    const irb_query *query = pipeline->panels.query;
    irb_tags tags[MOST_COUNT];
    irb_query test = *query;
    test.b = (irb_set){.tags = tags};
    test.triangle = true;

    irb_gallery *gallery = NULL;
    irb_cl_panels panels = {0};
    irb_status status = make_set(query, &gallery, &test.b, error);
    test.a = test.b;
    if (status == IRB_OK) status = irb_cl_panels_open(&pipeline->program, &test, &panels, error);
    if (status == IRB_OK) status = compare(&pipeline->scorers[0], &panels, error);
    irb_cl_panels_close(&panels);
    irb_gallery_free(gallery);
    return status;
}
