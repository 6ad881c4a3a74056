/* Drivers miscompile, and some cut long loops short. So the program that will run must first give
 * the CPU's answers, at the job's own shape, shifts, comparators and work-group sizes. */
#include <string.h>

#include "backends/opencl/match/scorer.h"
#include "base/util.h"

/* The first templates, which are the probes, and two that give RANDOM its least and its greatest
 * distance at the last shift to be tried. The others are like RANDOM or like PATCHY. */
enum { ALTERNATING, RANDOM, PATCHY, MASKED, PROBES, TURNED = PROBES, OPPOSITE, LEAST_COUNT };

enum {
    MOST_COUNT = IRB_CL_SLICE + 12,
    WORK_BITS = 1 << 27, /* templates times bits times shifts, to keep huge shapes affordable */
    MAKING_COST = 24,    /* of a template, in shifts */
    EYES = 11,
};

typedef struct answer {
    uint32_t *bins;
    uint64_t digest; /* of the notable pairs, in any order */
    int comparator_count;
} answer;

static uint64_t mix(uint64_t state, uint64_t value) {
    state = (state ^ value) * 0x9e3779b97f4a7c15;
    return state ^ state >> 29;
}

static uint8_t noise(int index, int bit) {
    return mix(mix(mix(1, index), bit), 0) >> 56;
}

static void make_template(const irb_plan *plan, int index, uint8_t *code, uint8_t *mask) {
    int angles = plan->shape.angles;
    for (int bit = 0; bit < irb_shape_bits(plan->shape); bit++) {
        int turned = bit - bit % angles + (bit + plan->rules.shifts) % angles;
        if (index == TURNED || index == OPPOSITE)
            code[bit] = noise(RANDOM, turned) % 2 ^ (index == OPPOSITE);
        else
            code[bit] = (index == ALTERNATING ? bit : noise(index, bit)) % 2;
        bool patchy = index == PATCHY || (index >= LEAST_COUNT && index % 2);
        mask[bit] = patchy ? noise(index, bit) >= 64 : index != MASKED;
    }
}

static irb_status make_set(const irb_plan *plan, irb_gallery **gallery, irb_set *set,
                           irb_error *error) {
    size_t bits = irb_shape_bits(plan->shape);
    size_t count = WORK_BITS / bits / (2 * plan->rules.shifts + MAKING_COST);
    count = IRB_MIN(IRB_MAX(count, LEAST_COUNT), MOST_COUNT);
    IRB_TRY(irb_gallery_create(plan->shape, count, gallery, error));
    uint8_t *code = malloc(2 * bits);
    if (!code) return IRB_OUT_OF_MEMORY(error);
    for (int i = 0; i < (int)count; i++) {
        make_template(plan, i, code, code + bits);
        irb_gallery_set_bits(*gallery, i, code, code + bits);
        set->tags[i] = (irb_tags){.eye = i % EYES, .session = -1};
    }
    free(code);
    set->gallery = *gallery;
    set->count = count;
    return IRB_OK;
}

static void digest_pairs(void *context, const irb_scored_pair *pairs, size_t count) {
    answer *so_far = context;
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        uint64_t digest = mix(mix(mix(1, pair->a), pair->b), pair->valid);
        if (pair->valid) {
            digest = mix(mix(mix(digest, pair->shift), pair->differing), pair->unshifted_step);
            for (int i = 0; i < so_far->comparator_count; i++) digest = mix(digest, pair->score[i]);
        }
        so_far->digest += digest;
    }
}

/* The gates make half of the pairs notable, to be compared whole, and leave half to be tallied. */
static irb_status compare(irb_cl_scorer *scorer, irb_cl_panels *panels, irb_worker *cpu,
                          irb_error *error) {
    _Atomic int gates[MOST_COUNT];
    for (int i = 0; i < MOST_COUNT; i++) gates[i] = i < PROBES || i / 2 % 2 ? 0 : IRB_GATE_ALL;
    irb_tile tile = {
        .a_end = PROBES, .b_end = panels->plan->b.count, .triangle = true, .b_gates = gates};

    int comparator_count = panels->plan->rules.comparator_count;
    size_t bin_count = (size_t)(comparator_count + 1) * IRB_BINS;
    uint32_t *bins = calloc(2 * bin_count, sizeof *bins);
    if (!bins) return IRB_OUT_OF_MEMORY(error);
    answer known = {bins, 0, comparator_count}, given = {bins + bin_count, 0, comparator_count};
    irb_status status =
        cpu->score(cpu, &tile, &(irb_sink){known.bins, digest_pairs, &known}, error);
    if (status == IRB_OK)
        status = irb_cl_score(scorer, panels, &tile, &(irb_sink){given.bins, digest_pairs, &given},
                              error);
    if (status == IRB_OK && (known.digest != given.digest ||
                             memcmp(known.bins, given.bins, bin_count * sizeof *bins) != 0))
        status = IRB_FAIL(error, IRB_ERROR_DEVICE,
                          "it gave wrong answers in its self-test; update its driver or use "
                          "--device cpu");
    free(bins);
    return status;
}

irb_status irb_cl_self_test(irb_cl_scorer *scorer, const irb_plan *plan, irb_error *error) {
    irb_tags tags[MOST_COUNT];
    irb_plan test = *plan;
    test.b = (irb_set){.tags = tags};
    test.triangle = test.labelled = true;
    test.eye_count = EYES;

    irb_gallery *gallery = NULL;
    irb_worker *cpu = NULL;
    irb_cl_panels panels = {0};
    irb_status status = make_set(plan, &gallery, &test.b, error);
    test.a = test.b;
    if (status == IRB_OK) status = irb_cpu_open(&test, NULL, &cpu, error);
    if (status == IRB_OK) status = irb_cl_panels_open(scorer->matcher, &test, &panels, error);
    if (status == IRB_OK) status = compare(scorer, &panels, cpu, error);
    irb_cl_panels_close(&panels);
    if (cpu) cpu->close(cpu);
    irb_gallery_free(gallery);
    return status;
}
