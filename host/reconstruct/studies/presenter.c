#include "reconstruct/studies/presenter.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "gallery/eye_list.h"
#include "stats/intervals.h"
#include "stats/metrics.h"

/* What a gallery's template is to a forgery. */
typedef enum relation { SOURCE, SAME_EYE, OTHER_EYE, RELATIONS } relation;

/* A pair of two eyes counts for both, since either can be the cause of many matches. */
typedef struct irb_eye_counts {
    uint64_t pairs[RELATIONS], matches[RELATIONS];
} eye_counts;

irb_status irb_presenter_open(irb_presenter *presenter, const irb_gallery *gallery,
                              const irb_attack_study *study, const irb_run_options *run,
                              irb_error *error) {
    *presenter = (irb_presenter){.gallery = gallery,
                                 .matching = irb_match_defaults(),
                                 .run = *run,
                                 .threshold_step = irb_threshold_step(study->point.threshold)};
    presenter->matching.shifts = study->match->settings.shifts;
    presenter->matching.min_bits = study->match->settings.min_bits;
    presenter->run.observer.note = NULL; /* the gallery's own match has given them */

    irb_eye_list eyes;
    IRB_TRY(irb_eye_list_make(gallery, IRB_LABEL, &eyes, error));
    presenter->eyes = eyes.count;
    presenter->eye = malloc(gallery->count * sizeof *presenter->eye);
    for (size_t i = 0; presenter->eye && i < gallery->count; i++)
        presenter->eye[i] = irb_eye_number(&eyes, irb_gallery_text(gallery, IRB_LABEL, i));
    free(eyes.labels);
    presenter->counts = calloc(IRB_FORGERIES * eyes.count, sizeof *presenter->counts);
    return presenter->eye && presenter->counts ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}

void irb_presenter_close(irb_presenter *presenter) {
    free(presenter->eye);
    free(presenter->counts);
}

void irb_presenter_start(irb_presenter *presenter, const irb_ising_plan *plan, bool baselines) {
    presenter->plan = plan;
    presenter->baselines = baselines;
    memset(presenter->counts, 0, IRB_FORGERIES * presenter->eyes * sizeof *presenter->counts);
}

/* The forgeries of one kind from one batch. */
typedef struct presentation {
    const irb_presenter *presenter;
    const irb_ising_batch *batch;
    eye_counts *counts;
} presentation;

static irb_status count_pairs(void *context, const irb_pair *pairs, size_t count,
                              irb_error *error) {
    (void)error;
    const presentation *shown = context;
    const irb_presenter *presenter = shown->presenter;
    for (const irb_pair *pair = pairs; pair < pairs + count; pair++) {
        size_t source = irb_ising_template(presenter->plan, shown->batch->first + pair->a);
        eye_counts *forged = &shown->counts[presenter->eye[source]];
        eye_counts *enrolled = &shown->counts[presenter->eye[pair->b]];
        relation kind = pair->b == source ? SOURCE : forged == enrolled ? SAME_EYE : OTHER_EYE;
        bool matches = pair->valid > 0 && (int64_t)pair->differing * IRB_SCORE_STEPS <=
                                              (int64_t)pair->valid * presenter->threshold_step;
        forged->pairs[kind]++;
        forged->matches[kind] += matches;
        if (kind != OTHER_EYE) continue;
        enrolled->pairs[kind]++;
        enrolled->matches[kind] += matches;
    }
    return IRB_OK;
}

/* Each has a name of its own: with every bit a seed, it would else be passed over as its source. */
static irb_status forge(const irb_presenter *presenter, const irb_ising_batch *batch,
                        irb_forgery forgery, irb_gallery *probes, irb_error *error) {
    const irb_gallery *gallery = presenter->gallery;
    const uint8_t *codes = forgery == IRB_FORGERY_REBUILT ? batch->codes : batch->starts;
    size_t bytes = batch->item_bytes;
    irb_gallery_set_shifts(probes, gallery->shifts);
    irb_gallery_set_rotation(probes, irb_gallery_rotation(gallery));
    for (size_t i = 0; i < batch->count; i++) {
        size_t source = irb_ising_template(presenter->plan, batch->first + i);
        const uint8_t *mask = forgery == IRB_FORGERY_MASKED ? batch->seeds + i * bytes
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

irb_status irb_present(void *context, const irb_ising_batch *batch, irb_error *error) {
    const irb_presenter *presenter = context;
    irb_status status = IRB_OK;
    for (int forgery = 0; status == IRB_OK && forgery < (presenter->baselines ? IRB_FORGERIES : 1);
         forgery++) {
        irb_gallery *probes;
        IRB_TRY(irb_gallery_create(presenter->gallery->shape, batch->count, &probes, error));
        presentation shown = {presenter, batch, presenter->counts + forgery * presenter->eyes};
        status = forge(presenter, batch, forgery, probes, error);
        if (status == IRB_OK)
            status = irb_match_pairs(presenter->gallery, probes, &presenter->matching,
                                     &presenter->run, count_pairs, &shown, error);
        irb_gallery_free(probes);
    }
    return status;
}

/* The variance is taken between eyes, since an eye's pairs succeed or fail together. */
static irb_match_rate rate_of(const eye_counts *counts, size_t eyes, relation kind) {
    irb_match_rate result = {.rate = NAN, .interval = {NAN, NAN}};
    int groups = 0, eyes_in_pair = kind == OTHER_EYE ? 2 : 1;
    uint64_t most_pairs = 0;
    for (const eye_counts *eye = counts; eye < counts + eyes; eye++) {
        result.pairs += eye->pairs[kind];
        result.matches += eye->matches[kind];
        groups += eye->pairs[kind] > 0;
        most_pairs = IRB_MAX(most_pairs, eye->pairs[kind]);
    }
    result.pairs /= eyes_in_pair;
    result.matches /= eyes_in_pair;
    if (result.pairs == 0) return result;
    double pairs = result.pairs, rate = result.rate = result.matches / pairs, variance = 0;
    if (groups <= eyes_in_pair) return result;

    for (const eye_counts *eye = counts; eye < counts + eyes; eye++) {
        double excess = (eye->matches[kind] - rate * eye->pairs[kind]) / pairs;
        variance += excess * excess * groups / (groups - 1);
    }
    /* One more eye could go wholly the other way or, between eyes, one more pair of eyes. */
    double clump = most_pairs / pairs / (kind == OTHER_EYE ? groups - 1 : 1);
    result.interval =
        irb_rate_interval(rate, fmax(variance, rate * (1 - rate) / pairs), clump, groups);
    return result;
}

void irb_presenter_rates(const irb_presenter *presenter, irb_forgery forgery, irb_attack *attack) {
    const eye_counts *counts = presenter->counts + forgery * presenter->eyes;
    attack->source = rate_of(counts, presenter->eyes, SOURCE);
    attack->same_eye = rate_of(counts, presenter->eyes, SAME_EYE);
    attack->other_eyes = rate_of(counts, presenter->eyes, OTHER_EYE);
}
