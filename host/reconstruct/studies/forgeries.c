/* Presents forged templates to the unaltered gallery, and counts which of its templates accept
 * them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "match/all_scores.h"
#include "reconstruct/studies/study.h"
#include "stats/intervals.h"
#include "stats/result.h"

/* What a gallery's template is to a forgery. */
typedef enum relation { SOURCE, SAME_EYE, OTHER_EYE, RELATIONS } relation;

/* A pair of two eyes counts for both, since either can be the cause of many matches. */
typedef struct eye_counts {
    uint64_t pairs[RELATIONS], matches[RELATIONS];
} eye_counts;

typedef struct presenter {
    const irb_ising_plan *plan;
    const irb_manifest *enrolled; /* of the gallery's own match, which has numbered its eyes */
    irb_run_options run;
    int threshold_step;
    int forgeries;      /* how many kinds of them to present */
    eye_counts *counts; /* [forgeries][eyes] */

    /* The forgeries in hand. */
    const irb_ising_batch *batch;
    irb_forgery forgery;
} presenter;

static irb_status count_pairs(void *context, const irb_pair *pairs, size_t count,
                              irb_error *error) {
    (void)error;
    const presenter *p = context;
    eye_counts *counts = p->counts + p->forgery * p->enrolled->eyes;
    for (const irb_pair *pair = pairs; pair < pairs + count; pair++) {
        size_t source = irb_ising_template(p->plan, p->batch->first + pair->a);
        eye_counts *forged = &counts[p->enrolled->entries[source].eye];
        eye_counts *enrolled = &counts[p->enrolled->entries[pair->b].eye];
        relation kind = pair->b == source ? SOURCE : forged == enrolled ? SAME_EYE : OTHER_EYE;
        bool matches = pair->valid > 0 && (int64_t)pair->differing * IRB_SCORE_STEPS <=
                                              (int64_t)pair->valid * p->threshold_step;
        forged->pairs[kind]++;
        forged->matches[kind] += matches;
        if (kind != OTHER_EYE) continue;
        enrolled->pairs[kind]++;
        enrolled->matches[kind] += matches;
    }
    return IRB_OK;
}

/* Each forgery gets a name of its own. Under its source's name, one that had every bit right would
 * be taken for the source itself, and not be compared with it. */
static irb_status forge(const presenter *p, irb_gallery *probes, irb_error *error) {
    const irb_gallery *gallery = p->plan->gallery;
    const irb_ising_batch *batch = p->batch;
    const uint8_t *codes = p->forgery == IRB_FORGERY_REBUILT ? batch->codes : batch->starts;
    size_t bytes = batch->item_bytes;
    irb_gallery_set_shifts(probes, gallery->shifts);
    probes->rotation = gallery->rotation;
    for (size_t i = 0; i < batch->count; i++) {
        size_t source = irb_ising_template(p->plan, batch->first + i);
        const uint8_t *mask = p->forgery == IRB_FORGERY_MASKED ? batch->seeds + i * bytes
                                                               : irb_gallery_mask(gallery, source);
        memcpy(irb_gallery_code(probes, i), codes + i * bytes, bytes);
        memcpy(irb_gallery_mask(probes, i), mask, bytes);
        char name[32];
        snprintf(name, sizeof name, "forgery#%zu", i);
        IRB_TRY(irb_gallery_set_text(probes, IRB_NAME, i, name, error));
        IRB_TRY(irb_gallery_set_text(probes, IRB_LABEL, i,
                                     irb_gallery_text(gallery, IRB_LABEL, source), error));
    }
    return IRB_OK;
}

static irb_status present(void *context, const irb_ising_batch *batch, irb_error *error) {
    presenter *p = context;
    irb_match_options options = irb_match_defaults();
    options.shifts = p->enrolled->settings.shifts;
    options.min_bits = p->enrolled->settings.min_bits;
    p->batch = batch;
    for (p->forgery = 0; (int)p->forgery < p->forgeries; p->forgery++) {
        irb_gallery *probes;
        IRB_TRY(irb_gallery_create(p->plan->settings.shape, batch->count, &probes, error));
        irb_status status = forge(p, probes, error);
        if (status == IRB_OK)
            status = irb_all_scores(p->plan->gallery, probes, &options, &p->run,
                                    &(irb_score_consumer){count_pairs, NULL, p}, error);
        irb_gallery_free(probes);
        IRB_TRY(status);
    }
    return IRB_OK;
}

/* The variance is taken between eyes, since an eye's pairs succeed or fail together. */
static irb_match_rate rate_of(const eye_counts *counts, size_t eyes, relation kind) {
    irb_match_rate result = {.rate = NAN, .interval = {NAN, NAN}};
    int eyes_seen = 0, eyes_in_pair = kind == OTHER_EYE ? 2 : 1;
    uint64_t most_pairs = 0;
    for (const eye_counts *eye = counts; eye < counts + eyes; eye++) {
        result.pairs += eye->pairs[kind];
        result.matches += eye->matches[kind];
        eyes_seen += eye->pairs[kind] > 0;
        most_pairs = IRB_MAX(most_pairs, eye->pairs[kind]);
    }
    result.pairs /= eyes_in_pair;
    result.matches /= eyes_in_pair;
    if (result.pairs == 0) return result;
    double pairs = result.pairs, rate = result.rate = result.matches / pairs, variance = 0;
    if (eyes_seen <= eyes_in_pair) return result;

    for (const eye_counts *eye = counts; eye < counts + eyes; eye++) {
        double excess = (eye->matches[kind] - rate * eye->pairs[kind]) / pairs;
        variance += excess * excess * eyes_seen / (eyes_seen - 1);
    }
    /* The clump is all the pairs of one eye or, for OTHER_EYE, all those between two eyes. */
    double clump = most_pairs / pairs / (kind == OTHER_EYE ? eyes_seen - 1 : 1);
    result.interval =
        irb_rate_interval(rate, fmax(variance, rate * (1 - rate) / pairs), clump, eyes_seen);
    return result;
}

irb_status irb_attack_pass(irb_ising_job *job, const irb_ising_options *options,
                           const irb_attack_study *study, const irb_run_options *run,
                           bool baselines, irb_attack attacks[IRB_FORGERIES], irb_error *error) {
    size_t eyes = study->match->eyes;
    IRB_AUTOFREE eye_counts *counts = irb_alloc_zeros(IRB_FORGERIES * eyes, sizeof *counts);
    if (!counts) return IRB_OUT_OF_MEMORY(error);
    presenter p = {.plan = &job->plan,
                   .enrolled = irb_result_of(study->match)->manifest,
                   .run = *run,
                   .threshold_step = irb_threshold_step(study->point.threshold),
                   .forgeries = baselines ? IRB_FORGERIES : 1,
                   .counts = counts};
    p.run.observer.note = NULL; /* the gallery's own match has given them */
    IRB_TRY(irb_ising_job_pass(job, options, present, &p, error));

    irb_ising_result made = irb_ising_job_result(job);
    const char *names[] = {irb_ising_method_name(options->method), "random-fill", "masked"};
    double distances[] = {made.reconstructed.mean, made.initial.mean, NAN};
    for (int i = 0; i < p.forgeries; i++)
        attacks[i] = (irb_attack){.method = names[i],
                                  .baseline = i != IRB_FORGERY_REBUILT,
                                  .fraction = options->seed_mask ? made.settings.fraction
                                                                 : options->fraction,
                                  .seed_bits = made.settings.seed_bits,
                                  .distance = distances[i],
                                  .source = rate_of(p.counts + i * eyes, eyes, SOURCE),
                                  .same_eye = rate_of(p.counts + i * eyes, eyes, SAME_EYE),
                                  .other_eyes = rate_of(p.counts + i * eyes, eyes, OTHER_EYE)};
    return IRB_OK;
}
