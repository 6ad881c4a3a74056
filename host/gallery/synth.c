/* Synthetic galleries. An eye is a field of noise; a sample of it is that field tilted, mixed with
 * noise of its own and band-passed, and its code is the signs of the result.
 *
 * Only sums, products and square roots are used, which IEEE 754 rounds alike everywhere, and the
 * random numbers are a function of the seed, eye and sample. So the bits depend on nothing else. */
#include "gallery/synth.h"

#include <Random123/philox.h>
#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/parallel.h"
#include "base/util.h"
#include "gallery/gallery.h"

enum {
    MAX_ANGLES = 512,
    MAX_RINGS = 16,
    MAX_REACH = 64, /* of all a filter's lags together */
    MAX_LAGS = 8,
    TAPS = 12,
    BATCH = 32, /* templates that a thread takes at a time */
};

/* A style's figures are fitted to the statistics of real codes, which tests/unit/synth.c lists. */
typedef struct style {
    const char *name;
    irb_shape shape; /* each filter gives two planes; the angles are a multiple of 32 */
    int shifts;
    /* The band-pass filter: each lag adds a row to itself so many angles on, or if negative
     * subtracts it. That sets how long the runs are. */
    int lags[MAX_LAGS];
    int quarter_wave;  /* the sum and difference at this lag are the two planes, in quadrature */
    float tilt;        /* the largest, in angles */
    float least_noise; /* its share of the variance in the best captures */
    float eyelid;      /* the share of the outer ring that a wholly lowered lid covers */
    int lashes;
    float fragile; /* responses nearer to zero than this are masked */
} style;

static const style styles[] = {
    {"ising", {2, 8, 128}, 8, {1, 1, 1, -4}, 2, 3.5f, 0.05f, 0.23f, 2, 0},
    {"masek", {2, 10, 512}, 8, {1, 2, 3, 4, 4, 5, -18}, 10, 5.5f, 0.05f, 0.115f, 4, 0},
    {"open-iris", {4, 16, 256}, 15, {1, 2, 3, -8}, 5, 6.5f, 0.12f, 0.35f, 0, 0.52f},
};

/* Makes the bits of neighbouring rings differ 35% of the time: cos(0.35 pi). */
static const float ring_correlation = 0.454f;

typedef enum purpose { EYE_TEXTURE, SAMPLE_NOISE, EYE_TRAITS, SAMPLE_TRAITS } purpose;

/* One stream of random numbers. */
typedef struct stream {
    philox4x64_ctr_t counter;
    philox4x64_key_t key;
} stream;

static stream stream_open(uint64_t seed, purpose use, size_t eye, size_t sample) {
    return (stream){.counter = {{0, use, eye, sample}}, .key = {{seed}}};
}

static philox4x64_ctr_t stream_next(stream *random) {
    random->counter.v[0]++;
    return philox4x64(random->counter, random->key);
}

/* In [0, 1). */
static float uniform(stream *random) {
    return (stream_next(random).v[0] >> 40) * 0x1p-24f;
}

static int below(stream *random, int limit) {
    return (stream_next(random).v[0] >> 32) * limit >> 32;
}

/* White noise with a variance of 1. The filter's sums make it nearly Gaussian. */
static void fill_noise(stream *random, float *row, int angles) {
    uint8_t bytes[MAX_ANGLES];
    for (int i = 0; i < angles; i += 32) {
        philox4x64_ctr_t words = stream_next(random);
        for (int j = 0; j < 4; j++) words.v[j] = htole64(words.v[j]);
        memcpy(bytes + i, words.v, 32);
    }
    for (int i = 0; i < angles; i++) row[i] = (bytes[i] - 127.5f) * (1 / 73.9f);
}

/* One capture of an eye. */
typedef struct capture {
    stream texture, noise;
    int tilt;                                 /* in whole angles, rounded down */
    float taps[TAPS];                         /* the filter that tilts by the fraction left over */
    float clarity, grain;                     /* the weights of the texture and of the noise */
    uint8_t clear[MAX_RINGS][MAX_ANGLES / 8]; /* packed; 0 under eyelids and lashes */
} capture;

static void occlude(capture *shot, irb_shape shape, int ring, int centre, int width) {
    for (int i = 0; i < width; i++) {
        unsigned angle = (unsigned)(centre - width / 2 + i + shape.angles) % shape.angles;
        shot->clear[ring][angle / 8] &= ~(0x80 >> angle % 8);
    }
}

/* A lid is a chord across the iris, so it widens outwards from the ring that it just touches. */
static void draw_eyelid(capture *shot, const style *like, int centre, float lowered) {
    irb_shape shape = like->shape;
    for (int ring = 0; ring < shape.rings; ring++) {
        float depth = lowered - (float)(shape.rings - 1 - ring) / shape.rings;
        if (depth > 0)
            occlude(shot, shape, ring, centre, shape.angles * like->eyelid * sqrtf(depth));
    }
}

/* A lash is a narrow streak inwards from the outer ring, on the upper lid's side. */
static void draw_lash(capture *shot, irb_shape shape, stream *random) {
    int centre = shape.angles / 2 + below(random, shape.angles / 2);
    int width = 1 + below(random, shape.angles / 40);
    for (int ring = below(random, shape.rings); ring < shape.rings; ring++)
        occlude(shot, shape, ring, centre, width);
}

/* Lagrange's polynomial, which keeps the strength of the waves that the filters pass. */
static void set_tilt(capture *shot, float tilt) {
    shot->tilt = floorf(tilt);
    float between_taps = TAPS / 2.0f - (tilt - shot->tilt);
    for (int i = 0; i < TAPS; i++) {
        shot->taps[i] = 1;
        for (int j = 0; j < TAPS; j++)
            if (j != i) shot->taps[i] *= (between_taps - j) / (i - j);
    }
}

/* Each draw is a statement of its own, since C leaves the order within an expression open. */
static void capture_start(capture *shot, const style *like, uint64_t seed, size_t eye,
                          size_t sample) {
    shot->texture = stream_open(seed, EYE_TEXTURE, eye, 0);
    shot->noise = stream_open(seed, SAMPLE_NOISE, eye, sample);
    stream habit = stream_open(seed, EYE_TRAITS, eye, 0);
    stream chance = stream_open(seed, SAMPLE_TRAITS, eye, sample);

    float tilt = like->tilt * uniform(&chance);
    set_tilt(shot, tilt - like->tilt * uniform(&chance));

    /* A product of two draws: most captures are good, and a few are very poor. */
    float poorness = uniform(&chance);
    poorness *= uniform(&chance);
    float noise_share = like->least_noise + 0.75f * poorness;
    shot->grain = sqrtf(noise_share);
    shot->clarity = sqrtf(1 - noise_share);

    memset(shot->clear, 0xff, sizeof shot->clear);
    for (int quarter = 1; quarter <= 3; quarter += 2) {
        float lowered = 0.6f * uniform(&habit) + 0.6f * uniform(&chance);
        draw_eyelid(shot, like, quarter * like->shape.angles / 4 + shot->tilt,
                    lowered * (quarter == 3 ? 1.1f : 0.55f));
    }
    for (int lash = 0; lash < like->lashes; lash++) draw_lash(shot, like->shape, &chance);
}

/* Steps `row` outwards to the capture's next ring, which keeps `kept` of this one. */
IRB_ALSO_FOR_AVX2 static void next_ring(capture *shot, int angles, float kept, float *row) {
    float texture[3 * MAX_ANGLES], noise[MAX_ANGLES], fresh = sqrtf(1 - kept * kept);
    fill_noise(&shot->texture, texture, angles);
    for (int turn = 1; turn < 3; turn++)
        memcpy(texture + turn * angles, texture, angles * sizeof *texture);
    fill_noise(&shot->noise, noise, angles);
    const float *from = texture + angles - shot->tilt - TAPS / 2;
    float clarity = fresh * shot->clarity, grain = fresh * shot->grain;
    for (int i = 0; i < angles; i++) {
        float tilted = 0;
        for (int tap = 0; tap < TAPS; tap++) tilted += shot->taps[tap] * from[i + tap];
        row[i] = kept * row[i] + clarity * tilted + grain * noise[i];
    }
}

static void add_lagged(const float *restrict row, int lag, int length, float *restrict sum) {
    if (lag > 0)
        for (int i = 0; i < length; i++) sum[i] = row[i] + row[i + lag];
    else
        for (int i = 0; i < length; i++) sum[i] = row[i] - row[i - lag];
}

IRB_ALSO_FOR_AVX2 static void filter(const style *like, const float *row,
                                     float planes[2][MAX_ANGLES]) {
    float stages[2][MAX_ANGLES + MAX_REACH];
    int angles = like->shape.angles, length = angles + MAX_REACH, stage = 0;
    memcpy(stages[0], row, angles * sizeof *row);
    memcpy(stages[0] + angles, row, MAX_REACH * sizeof *row);
    for (const int *lag = like->lags; *lag; lag++, stage ^= 1) {
        length -= abs(*lag);
        add_lagged(stages[stage], *lag, length, stages[stage ^ 1]);
    }
    add_lagged(stages[stage], like->quarter_wave, angles, planes[0]);
    add_lagged(stages[stage], -like->quarter_wave, angles, planes[1]);
}

IRB_ALSO_FOR_AVX2 static void quantise(const style *like, const float *response,
                                       const uint8_t *clear, uint8_t *code, uint8_t *mask) {
    uint8_t positive[MAX_ANGLES], firm[MAX_ANGLES];
    int angles = like->shape.angles;
    float fragile = like->fragile;
    for (int i = 0; i < angles; i++) {
        positive[i] = response[i] > 0;
        firm[i] = fabsf(response[i]) >= fragile;
    }
    for (int i = 0; i < angles / 8; i++) {
        code[i] = irb_pack_eight(positive + 8 * i);
        mask[i] = irb_pack_eight(firm + 8 * i) & clear[i];
    }
}

static void make_template(const style *like, const irb_synth_options *options, size_t index,
                          irb_gallery *gallery) {
    irb_shape shape = like->shape;
    capture shot;
    capture_start(&shot, like, options->seed, index / options->samples, index % options->samples);
    uint8_t *code = irb_gallery_code(gallery, index), *mask = irb_gallery_mask(gallery, index);

    for (int plane = 0; plane < shape.planes; plane += 2) {
        float row[MAX_ANGLES] = {0}, responses[2][MAX_ANGLES];
        for (int ring = 0; ring < shape.rings; ring++) {
            next_ring(&shot, shape.angles, ring ? ring_correlation : 0, row);
            filter(like, row, responses);
            for (int part = 0; part < 2; part++) {
                size_t at = ((plane + part) * shape.rings + ring) * gallery->row_bytes;
                quantise(like, responses[part], shot.clear[ring], code + at, mask + at);
            }
        }
    }
}

typedef struct synthesis {
    const style *like;
    const irb_synth_options *options;
    irb_gallery *gallery;
} synthesis;

static irb_status make_batch(void *context, size_t batch, int thread, irb_error *error) {
    (void)thread, (void)error;
    const synthesis *out = context;
    for (size_t i = batch * BATCH; i < IRB_MIN((batch + 1) * BATCH, out->gallery->count); i++)
        make_template(out->like, out->options, i, out->gallery);
    return IRB_OK;
}

void irb_synth_label(const char *prefix, uint64_t seed, size_t eye, char *label, size_t size) {
    if (seed)
        snprintf(label, size, "%s-s%" PRIu64 "-%06zu", prefix, seed, eye);
    else
        snprintf(label, size, "%s-%06zu", prefix, eye);
}

static irb_status name_templates(irb_gallery *gallery, const irb_synth_options *options,
                                 irb_error *error) {
    for (size_t i = 0; i < gallery->count; i++) {
        char label[56], name[80];
        irb_synth_label("synthetic", options->seed, i / options->samples, label, sizeof label);
        snprintf(name, sizeof name, "%s_%zu", label, i % options->samples);
        IRB_TRY(irb_gallery_set_text(gallery, IRB_LABEL, i, label, error));
        IRB_TRY(irb_gallery_set_text(gallery, IRB_NAME, i, name, error));
    }
    return IRB_OK;
}

irb_status irb_synth_check_count(size_t eyes, size_t samples, irb_error *error) {
    if (eyes >= 1 && samples >= 1 && eyes <= IRB_MAX_TEMPLATES / samples) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "--eyes is %zu and --samples %zu; their product must be from 1 to %d", eyes,
                    samples, IRB_MAX_TEMPLATES);
}

static const style *find_style(const char *name) {
    for (size_t i = 0; i < IRB_LENGTH(styles); i++)
        if (strcmp(name, styles[i].name) == 0) return &styles[i];
    return NULL;
}

irb_synth_options irb_synth_defaults(void) {
    return (irb_synth_options){.like = "ising", .eyes = 100, .samples = 5};
}

irb_status irb_synth(const irb_synth_options *options, const irb_run_options *run,
                     irb_gallery **gallery, irb_error *error) {
    *gallery = NULL;
    const char *name = options->like ? options->like : "";
    const style *like = find_style(name);
    if (!like)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "no synthetic gallery is like '%s'; choose ising, masek or open-iris",
                        name);
    run = irb_run_or_default(run);
    IRB_TRY(irb_synth_check_count(options->eyes, options->samples, error));
    IRB_TRY(irb_threads_check(run, error));

    IRB_TRY(irb_gallery_create(like->shape, options->eyes * options->samples, gallery, error));
    irb_gallery *made = *gallery;
    irb_gallery_set_shifts(made, like->shifts);
    synthesis out = {like, options, made};
    irb_status status = irb_parallel_for(irb_divide_up(made->count, BATCH), irb_thread_count(run),
                                         make_batch, &out, &run->observer, error);
    if (status == IRB_OK) status = name_templates(made, options, error);
    return irb_gallery_keep_if_ok(status, gallery);
}
