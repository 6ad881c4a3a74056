#include "match/manifest.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/mix.h"
#include "base/util.h"
#include "match/duplicates.h"
#include "match/numbering.h"
#include "match/pair_list.h"
#include "match/settings.h"

uint64_t irb_whole_part(double fraction, uint64_t whole) {
    /* Comparing in the fraction's own terms keeps 0.29 of 100 at 29, though it is stored short. */
    uint64_t part = llround(fraction * whole);
    return part - (part && (double)part / whole > fraction);
}

int irb_threshold_step(double threshold) {
    return (int)irb_whole_part(threshold, IRB_GRID);
}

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
    double *copy = irb_alloc_zeros(count, sizeof *copy);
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

/* Gives each eye the number of its person, in the order met. An eye of no known subject is a person
 * of its own. Returns how many there are, or 0 if out of memory. */
static size_t number_people(irb_manifest *manifest, const irb_query *query, int32_t *person) {
    const int columns[] = {irb_gallery_subjects(query->b.gallery),
                           irb_gallery_subjects(query->a.gallery)};
    irb_numbering subjects = {0};
    int count = 0, number = 0;
    memset(person, -1, manifest->eyes * sizeof *person);
    for (size_t i = 0; i < irb_manifest_entries(manifest) && number >= 0; i++) {
        const irb_entry *entry = &manifest->entries[i];
        bool is_probe = i >= manifest->templates;
        if (columns[is_probe] < 0 || person[entry->eye] >= 0) continue;
        const char *subject = irb_gallery_text((is_probe ? query->a : query->b).gallery,
                                               columns[is_probe], entry->index);
        if (!subject || !*subject) continue;
        person[entry->eye] = number = irb_numbering_add(&subjects, subject, count);
        count += number == count;
    }
    free(subjects.slots);
    for (size_t eye = 0; eye < manifest->eyes; eye++)
        if (person[eye] < 0) person[eye] = count++;
    return number < 0 ? 0 : count;
}

/* Shuffles the people and deals them out, so that neighbours in a gallery do not share a bundle. */
static bool deal_eyes(irb_manifest *manifest, const irb_query *query,
                      const irb_match_options *options) {
    IRB_AUTOFREE int32_t *person = irb_alloc_zeros(3 * manifest->eyes, sizeof *person);
    size_t people = person ? number_people(manifest, query, person) : 0;
    if (!people) return false;
    int32_t *dealt = person + manifest->eyes, *bundle = dealt + manifest->eyes;
    if (people < manifest->eyes) manifest->settings.subjects = people;
    for (size_t eye = 0; people == manifest->eyes && eye < people; eye++)
        person[eye] = (int32_t)eye;
    for (size_t p = 0; p < people; p++) {
        size_t other = irb_mix(~manifest->settings.seed, p) % (p + 1);
        dealt[p] = dealt[other];
        dealt[other] = (int32_t)(p % IRB_BUNDLES);
    }
    for (size_t i = 0, met = 0; i < irb_manifest_entries(manifest); i++) {
        irb_entry *entry = &manifest->entries[i];
        if ((size_t)entry->eye == met) { /* eyes are numbered as they are met */
            unsigned chosen = dealt[person[met]];
            if (options->bundle_of)
                chosen = options->bundle_of(options->bundle_context, manifest->text + entry->label,
                                            (int)chosen);
            bundle[met++] = (int32_t)(chosen % IRB_BUNDLES);
        }
        entry->bundle = bundle[entry->eye];
    }
    return true;
}

/* Exact for a list. Otherwise it takes each template to meet all of the other set, which leaves
 * the bundles in nearly the right proportion. */
static void measure_exposure(irb_manifest *manifest, const irb_pair_list *list) {
    const irb_entry *entries = manifest->entries;
    for (size_t i = 0; list && i < list->count; i++) {
        const irb_entry *a = &entries[irb_entry_of_a(manifest, list->pairs[i].a)];
        const irb_entry *b = &entries[list->pairs[i].b];
        manifest->exposure[a->bundle] += a->eye != b->eye;
        manifest->exposure[b->bundle] += a->eye != b->eye;
    }
    for (size_t i = 0; !list && i < irb_manifest_entries(manifest); i++)
        manifest->exposure[entries[i].bundle] += irb_entry_reach(manifest, i);
}

bool irb_manifest_fill(irb_manifest *manifest, const irb_query *query,
                       const irb_match_options *options, int threads) {
    static const double usual_fpirs[] = {0.1, 0.01, 0.001};
    *manifest = (irb_manifest){
        .settings = settings_of(query, options),
        .columns = manifest->columns,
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
    manifest->entries = irb_alloc_zeros(irb_manifest_entries(manifest), sizeof *manifest->entries);
    if (!manifest->thresholds || !manifest->fpirs || !manifest->fmrs || !manifest->entries)
        return false;

    list_entries(manifest, query);
    if (!(manifest->text = irb_alloc_zeros(manifest->text_bytes + 1, 1))) return false;
    list_entries(manifest, query);
    if (irb_manifest_has_intervals(manifest)) {
        if (!deal_eyes(manifest, query, options)) return false;
        measure_exposure(manifest, query->list);
    }
    return irb_duplicates_find(query, threads, manifest->entries, irb_manifest_entries(manifest));
}

void irb_manifest_free(irb_manifest *manifest) {
    if (!manifest) return;
    free(manifest->thresholds);
    free(manifest->fpirs);
    free(manifest->fmrs);
    free(manifest->entries);
    free(manifest->text);
    free(manifest->columns.text);
    free(manifest->columns.values);
    free(manifest);
}
