/* Checks kernels and devices against the bit-by-bit reference, on seeded galleries of awkward
 * shapes and contents. It needs only the engine, so that it also runs under emulators.
 *
 *   kernel_check [--small] [--cases N] [--first N] TARGET...
 *
 * A target is an OpenCL device ("opencl:0") or one of its kernels ("opencl:0-tensor"), a CPU kernel
 * ("avx2-runs"), or "cpu" for every kernel that this machine can run. --small keeps to cases that a
 * slow emulator can finish. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "backends/cpu/isa.h"
#include "irisbatch.h"
#include "match/all_scores.h"
#include "reference.h"

enum { STEPS = 100001, MAX_TARGETS = 16 };

static uint64_t random_state;

static int below(int bound) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (int)((random_state >> 33) % bound);
}

#define ONE_OF(...) ((int[]){__VA_ARGS__}[below(sizeof(int[]){__VA_ARGS__} / sizeof(int))])

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) abort();
    return memory;
}

static void must(irb_status status, const irb_error *error) {
    if (status == IRB_OK) return;
    fprintf(stderr, "kernel_check: %s\n", error->message);
    exit(1);
}

typedef struct {
    reference_rules rules;
    int templates, probes; /* no probes for a run within the gallery */
} case_size;

/* The first cases sit on the limits and on the seams of the kernels' blocking. */
static const case_size large_cases[] = {
    {{2, 8, 128, 8, 205, false}, 150, 0},  {{2, 10, 512, 8, 1024, true}, 20, 0},
    {{4, 16, 256, 15, 1639, false}, 9, 3}, {{1, 2, 9, 3, 2, false}, 8300, 3},
    {{1, 1, 21, 2, 3, false}, 1100, 0},    {{1, 2, 4500, 40, 1, true}, 6, 0},
    {{1, 1, 2048, 256, 1, false}, 5, 0},   {{1, 1, 4099, 5, 1, false}, 7, 0},
    {{1, 1, 600, 300, 1, false}, 6, 0},    {{1, 1, 32767, 2, 1, false}, 7, 0},
    {{2, 64, 256, 2, 1, false}, 7, 0},     {{8, 128, 1024, 1, 1, false}, 6, 0},
    {{1, 1, 1 << 20, 17, 1, false}, 2, 1}, {{3, 1500, 2, 1, 1, true}, 6, 0},
    {{1, 1, 1, 0, 1, false}, 40, 0},       {{2, 3, 33, 16, 4, true}, 30, 140},
    {{2, 26, 37, 16, 9, false}, 27, 0},    {{1, 3, 70, 32, 9, false}, 12, 0},
    {{1, 3, 70, 33, 9, false}, 12, 0},     {{2, 10, 512, 8, 1024, false}, 9, 2},
    {{2, 3, 1500, 7, 1, false}, 7, 0},
};

static case_size size_of_case(int number, bool small) {
    if (!small && number < (int)(sizeof large_cases / sizeof *large_cases))
        return large_cases[number];
    reference_rules r = {
        .planes = 1 + below(3), .rings = 1 + below(small ? 2 : 5), .whole = !below(3)};
    r.angles = small ? 1 + below(70) : ONE_OF(1 + below(16), 1 + below(140), 32, 64, 65, 128, 200);
    int most = r.angles / 2, bits = r.planes * r.rings * r.angles;
    r.shifts = ONE_OF(below(most + 1), most, 1, 4, 8);
    if (r.shifts > (small && most > 4 ? 4 : most)) r.shifts = small && most > 4 ? 4 : most;
    r.min_bits = ONE_OF(1, 1 + bits / 10, 1 + below(bits));
    return (case_size){r, 2 + below(small ? 12 : 40), below(3) ? 0 : 1 + below(9)};
}

/* Runs whose mean lengths are `zeros` and `ones`. */
static void fill_runs(uint8_t *bits, int count, int zeros, int ones) {
    for (int i = 0, bit = below(zeros + ones) < ones; i < count; i++) {
        bits[i] = bit;
        bit ^= !below(bit ? ones : zeros);
    }
}

static void fill_template(const reference_rules *r, reference_template *all, int index) {
    int bits = r->planes * r->rings * r->angles, period = 1 + below(4);
    reference_template t = all[index] = (reference_template){zeroed(bits, 1), zeroed(bits, 1)};
    int *source = reference_roll(r, below(2 * r->shifts + 1) - r->shifts);
    const uint8_t *earlier = all[below(index + 1)].code;
    if (!earlier) abort();
    switch (below(7)) {
    case 0: /* two of these are as far apart at every shift, over unequal numbers of valid bits */
        memset(t.code, below(2), bits);
        break;
    case 1: /* repeats, and so ties between shifts */
        for (int i = 0; i < bits; i++) t.code[i] = i / period % 2;
        break;
    case 2: /* a noisy turn of an earlier one */
        for (int i = 0; i < bits; i++) t.code[i] = earlier[source[i]] ^ !below(12);
        break;
    case 3: fill_runs(t.code, bits, 2, 2); break;
    default: fill_runs(t.code, bits, 6, 6);
    }
    switch (below(12)) {
    case 0: break;
    case 1: t.mask[below(bits)] = t.mask[below(bits)] = 1; break;
    case 2: fill_runs(t.mask, bits, 1, 1); break;
    case 3: fill_runs(t.mask, bits, 2, 2); break;
    case 4: fill_runs(t.mask, bits, 30, 10); break;
    case 5:
    case 6:
    case 7: memset(t.mask, 1, bits); break;
    default: fill_runs(t.mask, bits, 5, 30);
    }
    bool loses_low = index % 11 == 4, loses_high = index % 11 == 5;
    for (int i = 0; i < bits; i++)
        if (i % r->angles < r->angles / 2 ? loses_low : loses_high) t.mask[i] = 0;
    free(source);
}

static void share_mask(const reference_rules *r, reference_template t) {
    size_t plane = (size_t)r->rings * r->angles;
    for (int i = 1; i < r->planes; i++) memcpy(t.mask + i * plane, t.mask, plane);
}

/* A case's data, and what the reference makes of it. Probes follow the gallery in `all`. */
typedef struct {
    case_size size;
    reference_template *all;
    int *eye, *side, *session;
    irb_gallery *gallery, *probes;
    irb_match_options options;

    size_t pair_count;
    irb_pair *pairs;
    uint64_t *bins[2], *unshifted[2]; /* [genuine][STEPS] */
    uint64_t failed[2], *best_shifts;
    double *open_iris;   /* [pair_count]: that comparator's scores */
    size_t unequal_ties; /* shifts that tied with the best so far, with other counts */
} test_case;

static irb_gallery *make_gallery(const test_case *c, int first, int count) {
    const reference_rules *r = &c->size.rules;
    irb_gallery *gallery;
    irb_error error;
    must(irb_gallery_create((irb_shape){r->planes, r->rings, r->angles}, count, &gallery, &error),
         &error);
    for (int i = 0; i < count; i++) {
        irb_gallery_set_bits(gallery, i, c->all[first + i].code, c->all[first + i].mask);
        const int *values[IRB_FIELDS] = {NULL, c->eye, c->side, c->session};
        for (irb_field field = IRB_LABEL; field < IRB_FIELDS; field++) {
            char text[16];
            snprintf(text, sizeof text, "%d", values[field][first + i]);
            must(irb_gallery_set_text(gallery, field, i, text, &error), &error);
        }
    }
    return gallery;
}

static void expect_pair(test_case *c, int a, int b, int *const *rolls) {
    const reference_rules *r = &c->size.rules;
    int genuine = c->eye[a] == c->eye[b];
    reference_counts best = {0};
    double open_iris = 1;
    for (int shift = -r->shifts; shift <= r->shifts; shift++) {
        reference_counts next =
            reference_count(r, c->all[a], c->all[b], shift, rolls[shift + r->shifts]);
        c->unequal_ties += best.valid && next.valid >= r->min_bits && next.valid != best.valid &&
                           next.differing * best.valid == best.differing * next.valid;
        if (reference_better(r, next, best)) best = next;
        if (next.valid >= r->min_bits) open_iris = fmin(open_iris, reference_open_iris(next));
        if (shift == 0 && next.valid >= r->min_bits) c->unshifted[genuine][reference_step(next)]++;
    }
    if (best.valid) {
        c->bins[genuine][reference_step(best)]++;
        c->best_shifts[best.shift + r->shifts] += genuine;
    } else {
        c->failed[genuine]++;
    }
    c->open_iris[c->pair_count] = best.valid ? open_iris : NAN;
    c->pairs[c->pair_count++] = (irb_pair){.a = c->probes ? a - c->size.templates : a,
                                           .b = b,
                                           .genuine = genuine,
                                           .shift = best.shift,
                                           .differing = (int)best.differing,
                                           .valid = (int)best.valid};
}

static void expect(test_case *c) {
    const reference_rules *r = &c->size.rules;
    int templates = c->size.templates, shifts = 2 * r->shifts + 1;
    int **rolls = zeroed(shifts, sizeof(int *));
    for (int i = 0; i < shifts; i++) rolls[i] = reference_roll(r, i - r->shifts);
    size_t most_pairs = (size_t)templates * (c->probes ? c->size.probes : templates);
    c->pairs = zeroed(most_pairs, sizeof *c->pairs);
    c->open_iris = zeroed(most_pairs, sizeof *c->open_iris);
    c->best_shifts = zeroed(shifts, sizeof *c->best_shifts);
    for (int genuine = 0; genuine < 2; genuine++) {
        c->bins[genuine] = zeroed(STEPS, sizeof(uint64_t));
        c->unshifted[genuine] = zeroed(STEPS, sizeof(uint64_t));
    }
    for (int a = c->probes ? templates : 0; a < templates + c->size.probes; a++)
        for (int b = c->probes ? 0 : a + 1; b < templates; b++)
            if (!(c->options.same_side && c->side[a] != c->side[b]) &&
                !(c->options.cross_session && c->session[a] == c->session[b]))
                expect_pair(c, a, b, rolls);
    for (int i = 0; i < shifts; i++) free(rolls[i]);
    free(rolls);
}

static test_case make_case(int number, bool small) {
    random_state = 0x9e3779b97f4a7c15u * (number + 1);
    test_case c = {.size = size_of_case(number, small), .options = irb_match_defaults()};
    int total = c.size.templates + c.size.probes;
    c.all = zeroed(total, sizeof *c.all);
    c.eye = zeroed(3 * total, sizeof(int));
    c.side = c.eye + total;
    c.session = c.side + total;
    /* In every fourth case a template's planes share one mask. In half of those cases, the first
     * template or the last is an exception. */
    int unshared = number % 8 == 0 && number ? number / 8 % 2 * (total - 1) : -1;
    for (int i = 0; i < total; i++) {
        fill_template(&c.size.rules, c.all, i);
        if (number % 4 == 0 && i != unshared) share_mask(&c.size.rules, c.all[i]);
        c.eye[i] = below(1 + total / 3);
        c.side[i] = below(2);
        c.session[i] = below(3);
    }
    c.gallery = make_gallery(&c, 0, c.size.templates);
    c.probes = c.size.probes ? make_gallery(&c, c.size.templates, c.size.probes) : NULL;
    c.options.shifts = c.size.rules.shifts;
    c.options.min_bits = c.size.rules.min_bits;
    c.options.rotation = c.size.rules.whole ? IRB_ROTATE_WHOLE : IRB_ROTATE_RINGS;
    c.options.same_side = total > 12 && !below(6);
    c.options.cross_session = total > 12 && !below(6);
    expect(&c);
    return c;
}

static void free_case(test_case *c) {
    for (int i = 0; i < c->size.templates + c->size.probes; i++) {
        free(c->all[i].code);
        free(c->all[i].mask);
    }
    void *arrays[] = {c->all,     c->eye,          c->pairs,        c->best_shifts, c->bins[0],
                      c->bins[1], c->unshifted[0], c->unshifted[1], c->open_iris};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    irb_gallery_free(c->gallery);
    irb_gallery_free(c->probes);
}

typedef struct {
    const test_case *expected;
    bool open_iris; /* the scores are its, and not MinHD */
    size_t seen, wrong;
} pair_check;

static irb_status check_pairs(void *context, const irb_pair *pairs, size_t count,
                              irb_error *error) {
    (void)error;
    pair_check *check = context;
    for (const irb_pair *got = pairs; got < pairs + count; got++, check->seen++) {
        if (check->seen >= check->expected->pair_count) continue;
        const irb_pair *want = &check->expected->pairs[check->seen];
        double score = check->open_iris ? check->expected->open_iris[check->seen]
                                        : (double)want->differing / want->valid;
        bool same = got->a == want->a && got->b == want->b && got->genuine == want->genuine &&
                    got->shift == want->shift && got->differing == want->differing &&
                    got->valid == want->valid &&
                    (want->valid ? got->score == score : isnan(got->score));
        if (!same && !check->wrong++)
            printf("  pair %u, %u: %.9f, %d / %d at shift %d, where the reference has %u, %u: "
                   "%.9f, %d / %d at "
                   "%d\n",
                   got->a, got->b, got->score, got->differing, got->valid, got->shift, want->a,
                   want->b, score, want->differing, want->valid, want->shift);
    }
    return IRB_OK;
}

static bool same_tally(const test_case *c, const irb_match_result *result) {
    const irb_evaluation *e = &result->evaluations[0];
    size_t bytes = STEPS * sizeof(uint64_t), shifts = 2 * c->options.shifts + 1;
    return memcmp(e->impostor.bins, c->bins[0], bytes) == 0 &&
           memcmp(e->genuine.bins, c->bins[1], bytes) == 0 &&
           memcmp(result->unshifted_impostor.bins, c->unshifted[0], bytes) == 0 &&
           memcmp(result->unshifted_genuine.bins, c->unshifted[1], bytes) == 0 &&
           memcmp(result->genuine_shifts, c->best_shifts, shifts * sizeof(uint64_t)) == 0 &&
           e->impostor.failed == c->failed[0] && e->genuine.failed == c->failed[1];
}

/* The tensor kernel leaves to the run kernel what is beyond its limits. */
static bool ran_as_asked(const test_case *c, const irb_run_options *run, const char *kernel) {
    const reference_rules *r = &c->size.rules;
    if (!run->kernel || strcmp(run->kernel, "tensor") != 0) return true;
    bool fits = r->planes * r->rings * r->angles < 32768 && r->shifts <= 16;
    return strcmp(kernel, fits ? "tensor" : "runs") == 0;
}

/* open-iris has the kernels count in halves. Its scores, and MinHD's tally beside them. */
static bool check_halves(const test_case *c, const irb_run_options *run) {
    static const char *const names[] = {"minhd", "open-iris"};
    irb_match_options options = c->options;
    options.comparators = names;
    options.comparator_count = 2;
    irb_error error;
    irb_match_result *result;
    irb_status status = irb_match(c->gallery, c->probes, &options, run, &result, &error);
    if (c->size.rules.angles % 2) return status == IRB_ERROR_USAGE;
    must(status, &error);
    bool right = same_tally(c, result) && strcmp(result->run.kernel, "tensor") != 0;
    irb_match_result_free(result);

    options.comparators = names + 1;
    options.comparator_count = 1;
    pair_check check = {.expected = c, .open_iris = true};
    must(irb_all_scores(c->gallery, c->probes, &options, run,
                        &(irb_score_consumer){check_pairs, NULL, &check}, &error),
         &error);
    return right && !check.wrong && check.seen == c->pair_count;
}

static bool check_target(const test_case *c, const char *target, int threads) {
    irb_run_options run = {.device = "cpu", .kernel = target, .threads = threads};
    char device[32];
    bool is_device = strncmp(target, "opencl", 6) == 0;
    if (is_device) {
        const char *dash = strchr(target, '-');
        snprintf(device, sizeof device, "%.*s", (int)strcspn(target, "-"), target);
        run = (irb_run_options){.device = device, .kernel = dash ? dash + 1 : NULL};
    }
    irb_error error;
    irb_match_result *result;
    irb_status status = irb_match(c->gallery, c->probes, &c->options, &run, &result, &error);
    if (!is_device && strstr(target, "-runs") && c->options.shifts > 256)
        return status == IRB_ERROR_USAGE;
    must(status, &error);
    bool right = same_tally(c, result) && ran_as_asked(c, &run, result->run.kernel);
    irb_match_result_free(result);

    pair_check check = {.expected = c};
    must(irb_all_scores(c->gallery, c->probes, &c->options, &run,
                        &(irb_score_consumer){check_pairs, NULL, &check}, &error),
         &error);
    return right && !check.wrong && check.seen == c->pair_count && check_halves(c, &run);
}

static int add_cpu_kernels(char targets[][32], int count) {
    const char *name;
    for (int i = 0; (name = irb_cpu_instruction_set(i)) && count + 2 <= MAX_TARGETS; i++) {
        snprintf(targets[count++], sizeof *targets, "%s-runs", name);
        if (strcmp(name, "avx512") != 0 || irb_isa_has_avx512_popcount())
            snprintf(targets[count++], sizeof *targets, "%s-direct", name);
    }
    return count;
}

int main(int argc, char **argv) {
    char targets[MAX_TARGETS][32];
    int target_count = 0, first = 0, cases = 150, passed = 0, failed = 0;
    size_t unequal_ties = 0;
    bool small = false;
    for (int i = 1; i < argc && target_count < MAX_TARGETS; i++) {
        if (strcmp(argv[i], "--small") == 0)
            small = true;
        else if (strcmp(argv[i], "--cases") == 0 && i + 1 < argc)
            cases = atoi(argv[++i]);
        else if (strcmp(argv[i], "--first") == 0 && i + 1 < argc)
            first = atoi(argv[++i]);
        else if (strcmp(argv[i], "cpu") == 0)
            target_count = add_cpu_kernels(targets, target_count);
        else
            snprintf(targets[target_count++], sizeof *targets, "%s", argv[i]);
    }

    for (int number = first; number < first + cases; number++) {
        test_case c = make_case(number, small);
        const reference_rules *r = &c.size.rules;
        for (int t = 0; t < target_count; t++) {
            bool right = check_target(&c, targets[t], 1 + number % 3);
            right ? passed++ : failed++;
            if (!right)
                printf("case %d (%dx%dx%d, K = %d) differs on %s\n", number, r->planes, r->rings,
                       r->angles, r->shifts, targets[t]);
        }
        unequal_ties += c.unequal_ties;
        free_case(&c);
    }
    for (int t = 0; t < target_count; t++) printf("checked %s\n", targets[t]);
    printf("%zu ties between unequal counts\n", unequal_ties);
    printf("%d passed, %d failed\n", passed, failed);
    return failed || !passed;
}
