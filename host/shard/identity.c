/* Files keep these hashes, so a change to what goes into them needs a new format version. */
#include "shard/identity.h"

#include <glib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "match/pair_list.h"

static void add_number(GChecksum *sum, uint64_t number) {
    number = GUINT64_TO_LE(number);
    g_checksum_update(sum, (const guchar *)&number, sizeof number);
}

static void add_numbers(GChecksum *sum, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) add_number(sum, numbers[i]);
}

static void add_reals(GChecksum *sum, const double *reals, size_t count) {
    add_number(sum, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &reals[i], sizeof bits);
        add_number(sum, bits);
    }
}

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)(text ? text : ""), text ? strlen(text) + 1 : 1);
}

static void finish(GChecksum *sum, irb_identity *identity, int aspect) {
    g_checksum_get_digest(sum, identity->hash[aspect], &(gsize){sizeof identity->hash[aspect]});
}

static irb_status add_gallery(GChecksum *bits, GChecksum *text, const irb_gallery *gallery,
                              const irb_observer *observer, irb_error *error) {
    enum { PROGRESS_EVERY = 4096 };
    const uint64_t size[] = {gallery->count, IRB_SHAPE_VALUES(gallery->shape)};
    add_numbers(bits, size, IRB_LENGTH(size));
    for (size_t i = 0; i < gallery->count; i++) {
        /* There is no progress to show, but the user may want to stop. */
        if (i % PROGRESS_EVERY == PROGRESS_EVERY - 1) IRB_TRY(irb_progress(observer, 0, 1, error));
        g_checksum_update(bits, irb_gallery_code(gallery, i), gallery->template_bytes);
        g_checksum_update(bits, irb_gallery_mask(gallery, i), gallery->template_bytes);
        irb_name_buffer name;
        add_text(text, irb_gallery_name(gallery, i, &name));
        for (irb_field field = IRB_LABEL; field <= IRB_SESSION; field++)
            add_text(text, irb_gallery_text(gallery, field, i));
    }
    return IRB_OK;
}

static irb_status identify_data(const irb_gallery *gallery, const irb_gallery *probes,
                                const irb_observer *observer, irb_identity *identity,
                                irb_error *error) {
    g_autoptr(GChecksum) bits = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GChecksum) text = g_checksum_new(G_CHECKSUM_SHA256);
    IRB_TRY(add_gallery(bits, text, gallery, observer, error));
    if (probes) IRB_TRY(add_gallery(bits, text, probes, observer, error));
    *identity = (irb_identity){0};
    finish(bits, identity, IRB_OF_BITS);
    finish(text, identity, IRB_OF_TEXT);
    return IRB_OK;
}

static void identify_model(const irb_model *model, irb_identity *identity) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    const double fit[] = {model->baseline, model->sigma, model->residual_min, model->residual_max};
    add_reals(sum, fit, IRB_LENGTH(fit));
    add_reals(sum, &model->bias, model->has_learned);
    add_reals(sum, model->weights, model->has_learned ? IRB_FEATURES : 0);
    for (size_t i = 0; i < model->training_eye_count; i++) add_text(sum, model->training_eyes[i]);
    finish(sum, identity, IRB_OF_MODEL);
}

static void identify_options(const irb_plan *plan, const irb_outline *outline,
                             irb_identity *identity) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    const irb_match_settings *s = &outline->settings;
    const uint64_t settings[] = {s->shifts,    s->min_bits,      s->rotation,
                                 s->same_side, s->top,           s->audit_length,
                                 s->resamples, s->cross_session, s->seed};
    /* Tiles are known by their numbers, which mean other pairs if these change. */
    const uint64_t tiling[] = {IRB_TILE_HEIGHT, IRB_TILE_WIDTH, IRB_LIST_TILE};
    add_numbers(sum, settings, IRB_LENGTH(settings));
    add_numbers(sum, tiling, IRB_LENGTH(tiling));
    add_reals(sum, &plan->typical_bits, 1);
    add_reals(sum, outline->thresholds, outline->threshold_count);
    add_reals(sum, outline->fpirs, outline->fpir_count);
    add_number(sum, outline->comparator_count);
    for (int c = 0; c < outline->comparator_count; c++) {
        add_text(sum, irb_comparator_name(outline->comparator[c]));
        add_number(sum, outline->gate_cell[c]);
    }
    for (size_t i = 0; plan->list && i < plan->list->count; i++)
        add_number(sum, (uint64_t)plan->list->pairs[i].a << 32 | plan->list->pairs[i].b);
    finish(sum, identity, IRB_OF_OPTIONS);
}

irb_status irb_identify_run(const irb_plan *plan, const irb_outline *outline,
                            const irb_model *model, const irb_observer *observer,
                            irb_identity *identity, irb_error *error) {
    IRB_TRY(identify_data(plan->b.gallery, plan->triangle ? NULL : plan->a.gallery, observer,
                          identity, error));
    if (model) identify_model(model, identity);
    identify_options(plan, outline, identity);
    return IRB_OK;
}

irb_status irb_identify_reconstruction(const irb_gallery *gallery, const irb_ising_options *options,
                                       const irb_observer *observer, irb_identity *identity,
                                       irb_error *error) {
    IRB_TRY(identify_data(gallery, NULL, observer, identity, error));
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    const uint64_t counts[] = {options->method,   options->repeats, options->snapshots,
                               options->interval, options->seed,    options->marginals};
    add_numbers(sum, counts, IRB_LENGTH(counts));
    add_reals(sum, (double[]){options->fraction, options->jv, options->jh}, 3);
    if (options->seed_mask)
        g_checksum_update(sum, options->seed_mask, irb_shape_bits(gallery->shape));
    finish(sum, identity, IRB_OF_OPTIONS);
    return IRB_OK;
}

const char *irb_identity_difference(const irb_identity *a, const irb_identity *b) {
    static const char *const differences[IRB_ASPECTS] = {[IRB_OF_BITS] = "other templates",
                                                         [IRB_OF_TEXT] = "other names or labels",
                                                         [IRB_OF_MODEL] = "another model",
                                                         [IRB_OF_OPTIONS] = "other options"};
    for (int aspect = 0; aspect < IRB_ASPECTS; aspect++)
        if (memcmp(a->hash[aspect], b->hash[aspect], sizeof a->hash[aspect]) != 0)
            return differences[aspect];
    return NULL;
}
