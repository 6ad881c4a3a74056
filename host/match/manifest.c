#include "match/manifest.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/mix.h"
#include "base/util.h"
#include "match/duplicates.h"
#include "match/pair_list.h"
#include "match/settings.h"

static irb_match_settings settings_of(const irb_query *query, const irb_match_options *options) {
    irb_match_settings settings = {.shape = query->shape, .listed = query->list != NULL};
    irb_settings_take(&settings, options);
    settings.shifts = query->rules.shifts;
    settings.min_bits = query->rules.min_bits;
    settings.rotation = query->rotation;
    settings.typical_bits = query->typical_bits ? query->typical_bits : NAN;
    settings.top = (int)IRB_MIN((size_t)options->top, query->b.count);
    const irb_model *model = options->model;
    if (!model) return settings;
    settings.has_model = true;
    settings.baseline = model->baseline;
    settings.sigma = model->sigma;
    settings.residual_min = model->residual_min;
    settings.residual_max = model->residual_max;
    settings.training_eyes = model->training_eye_count;
    return settings;
}

static double *copy_of(const double *values, size_t count) {
    double *copy = calloc(count + 1, sizeof *copy);
    if (copy && count) memcpy(copy, values, count * sizeof *copy);
    return copy;
}

/* Returns the text's offset. Until there is memory for the text, it only measures. */
static uint64_t add_text(irb_manifest *manifest, const char *text) {
    size_t offset = manifest->text_bytes, size = strlen(text) + 1;
    if (manifest->text) memcpy(manifest->text + offset, text, size);
    manifest->text_bytes += size;
    return offset;
}

static void list_entries(irb_manifest *manifest, const irb_query *query) {
    manifest->text_bytes = 0;
    for (size_t i = 0; i < irb_manifest_entries(manifest); i++) {
        size_t member;
        const irb_set *set = irb_entry_set(query, i, &member);
        size_t index = irb_set_index(set, member);
        irb_name_buffer name;
        irb_entry *entry = &manifest->entries[i];
        *entry = (irb_entry){.index = (int32_t)index,
                             .eye = query->labelled ? set->tags[member].eye : -1};
        entry->name = add_text(manifest, irb_gallery_name(set->gallery, index, &name));
        if (query->labelled)
            entry->label = add_text(manifest, irb_gallery_text(set->gallery, IRB_LABEL, index));
    }
}

/* Shuffles the eyes and deals them out, so that neighbours in a gallery do not share a group. */
static bool deal_eyes(irb_manifest *manifest, const irb_match_options *options) {
    int32_t *group = calloc(manifest->eyes + 1, sizeof *group);
    if (!group) return false;
    for (size_t eye = 0; eye < manifest->eyes; eye++) {
        size_t other = irb_mix(~manifest->settings.seed, eye) % (eye + 1);
        group[eye] = group[other];
        group[other] = (int32_t)(eye % IRB_GROUPS);
    }
    for (size_t i = 0, met = 0; i < irb_manifest_entries(manifest); i++) {
        irb_entry *entry = &manifest->entries[i];
        if (options->group_of &&
            (size_t)entry->eye == met) { /* eyes are numbered as they are met */
            unsigned chosen = options->group_of(options->group_context,
                                                manifest->text + entry->label, group[met]);
            group[met++] = (int32_t)(chosen % IRB_GROUPS);
        }
        entry->group = group[entry->eye];
    }
    free(group);
    return true;
}

/* Exact for a list. Otherwise it takes each template to meet all of the other set, which leaves
 * the groups in nearly the right proportion. */
static void measure_exposure(irb_manifest *manifest, const irb_pair_list *list) {
    const irb_entry *entries = manifest->entries;
    for (size_t i = 0; list && i < list->count; i++) {
        const irb_entry *a = &entries[irb_entry_of_a(manifest, list->pairs[i].a)];
        const irb_entry *b = &entries[list->pairs[i].b];
        manifest->exposure[a->group] += a->eye != b->eye;
        manifest->exposure[b->group] += a->eye != b->eye;
    }
    for (size_t i = 0; !list && i < irb_manifest_entries(manifest); i++)
        manifest->exposure[entries[i].group] +=
            i < manifest->templates && manifest->probes ? manifest->probes : manifest->templates;
}

static bool fill_manifest(irb_manifest *manifest, const irb_query *query,
                          const irb_match_options *options, int threads) {
    static const double usual_fpirs[] = {0.1, 0.01, 0.001};
    *manifest = (irb_manifest){
        .settings = settings_of(query, options),
        .comparator_count = query->rules.comparator_count,
        .labelled = query->labelled,
        .templates = query->b.count,
        .probes = query->triangle ? 0 : query->a.count,
        .left_out = query->left_out,
        .eyes = query->eye_count,
        .failed_to_enrol = query->b.gallery->failure_count +
                           (query->triangle ? 0 : query->a.gallery->failure_count),
        .self_pairs = query->list ? 0 : query->self_pairs,
        .fmr_count = options->fmr_count,
        .threshold_count = options->threshold_count,
        .fpir_count = options->fpir_count ? options->fpir_count : IRB_LENGTH(usual_fpirs)};
    memcpy(manifest->comparator, query->rules.comparator, sizeof manifest->comparator);
    manifest->thresholds = copy_of(options->thresholds, manifest->threshold_count);
    manifest->fpirs =
        copy_of(options->fpir_count ? options->fpirs : usual_fpirs, manifest->fpir_count);
    manifest->fmrs = copy_of(options->fmrs, manifest->fmr_count);
    manifest->entries = calloc(irb_manifest_entries(manifest) + 1, sizeof *manifest->entries);
    if (!manifest->thresholds || !manifest->fpirs || !manifest->fmrs || !manifest->entries)
        return false;

    list_entries(manifest, query);
    if (!(manifest->text = malloc(manifest->text_bytes + 1))) return false;
    list_entries(manifest, query);
    if (irb_manifest_has_intervals(manifest)) {
        if (!deal_eyes(manifest, options)) return false;
        measure_exposure(manifest, query->list);
    }
    return irb_duplicates_find(query, threads, manifest->entries, irb_manifest_entries(manifest));
}

irb_status irb_manifest_create(const irb_query *query, const irb_match_options *options,
                               int threads, irb_manifest **manifest, irb_error *error) {
    *manifest = calloc(1, sizeof **manifest);
    return *manifest && fill_manifest(*manifest, query, options, threads)
               ? IRB_OK
               : IRB_OUT_OF_MEMORY(error);
}

void irb_manifest_free(irb_manifest *manifest) {
    if (!manifest) return;
    free(manifest->thresholds);
    free(manifest->fpirs);
    free(manifest->fmrs);
    free(manifest->entries);
    free(manifest->text);
    free(manifest);
}
