#include "match/outline.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/mix.h"
#include "base/util.h"
#include "match/pair_list.h"
#include "match/twins.h"

static irb_match_settings settings_of(const irb_plan *plan, const irb_match_options *options) {
    irb_match_settings settings = {.shape = plan->shape,
                                   .shifts = plan->rules.shifts,
                                   .min_bits = plan->rules.min_bits,
                                   .rotation = plan->rotation,
                                   .same_side = options->same_side,
                                   .cross_session = options->cross_session,
                                   .typical_bits = plan->typical_bits ? plan->typical_bits : NAN,
                                   .listed = plan->list != NULL,
                                   .top = (int)IRB_MIN((size_t)options->top, plan->b.count),
                                   .audit_length = options->audit_length,
                                   .resamples = options->resamples,
                                   .seed = options->seed};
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
static uint64_t add_text(irb_outline *outline, const char *text) {
    size_t offset = outline->text_bytes, size = strlen(text) + 1;
    if (outline->text) memcpy(outline->text + offset, text, size);
    outline->text_bytes += size;
    return offset;
}

static void list_entries(irb_outline *outline, const irb_plan *plan) {
    outline->text_bytes = 0;
    for (size_t i = 0; i < irb_outline_entries(outline); i++) {
        size_t member;
        const irb_set *set = irb_entry_set(plan, i, &member);
        size_t index = irb_set_index(set, member);
        irb_name_buffer name;
        irb_entry *entry = &outline->entries[i];
        *entry = (irb_entry){.index = (int32_t)index, .eye = set->tags[member].eye};
        entry->name = add_text(outline, irb_gallery_name(set->gallery, index, &name));
        if (plan->labelled)
            entry->label = add_text(outline, irb_gallery_text(set->gallery, IRB_LABEL, index));
    }
}

/* Shuffles the eyes and deals them out, so that neighbours in a gallery do not share a group. */
static bool deal_eyes(irb_outline *outline) {
    int32_t *group = calloc(outline->eyes + 1, sizeof *group);
    if (!group) return false;
    for (size_t eye = 0; eye < outline->eyes; eye++) {
        size_t other = irb_mix(~outline->settings.seed, eye) % (eye + 1);
        group[eye] = group[other];
        group[other] = (int32_t)(eye % IRB_GROUPS);
    }
    for (size_t i = 0; i < irb_outline_entries(outline); i++)
        outline->entries[i].group = group[outline->entries[i].eye];
    free(group);
    return true;
}

/* Exact for a list. Otherwise it takes each template to meet all of the other set, which leaves
 * the groups in nearly the right proportion. */
static void measure_exposure(irb_outline *outline, const irb_pair_list *list) {
    const irb_entry *entries = outline->entries;
    for (size_t i = 0; list && i < list->count; i++) {
        const irb_entry *a = &entries[irb_entry_of_a(outline, list->pairs[i].a)];
        const irb_entry *b = &entries[list->pairs[i].b];
        outline->exposure[a->group] += a->eye != b->eye;
        outline->exposure[b->group] += a->eye != b->eye;
    }
    for (size_t i = 0; !list && i < irb_outline_entries(outline); i++)
        outline->exposure[entries[i].group] +=
            i < outline->templates && outline->probes ? outline->probes : outline->templates;
}

static bool fill_outline(irb_outline *outline, const irb_plan *plan,
                         const irb_match_options *options, int threads) {
    static const double usual_fpirs[] = {0.1, 0.01, 0.001};
    *outline = (irb_outline){.settings = settings_of(plan, options),
                             .comparator_count = plan->rules.comparator_count,
                             .labelled = plan->labelled,
                             .templates = plan->b.count,
                             .probes = plan->triangle ? 0 : plan->a.count,
                             .left_out = plan->left_out,
                             .eyes = plan->eye_count,
                             .threshold_count = options->threshold_count,
                             .fpir_count = options->fpir_count ? options->fpir_count
                                                               : IRB_LENGTH(usual_fpirs)};
    memcpy(outline->comparator, plan->rules.comparator, sizeof outline->comparator);
    outline->thresholds = copy_of(options->thresholds, outline->threshold_count);
    outline->fpirs =
        copy_of(options->fpir_count ? options->fpirs : usual_fpirs, outline->fpir_count);
    outline->entries = calloc(irb_outline_entries(outline) + 1, sizeof *outline->entries);
    if (!outline->thresholds || !outline->fpirs || !outline->entries) return false;

    list_entries(outline, plan);
    if (!(outline->text = malloc(outline->text_bytes + 1))) return false;
    list_entries(outline, plan);
    if (irb_outline_has_intervals(outline)) {
        if (!deal_eyes(outline)) return false;
        measure_exposure(outline, plan->list);
    }
    return irb_twins_find(plan, threads, outline->entries, irb_outline_entries(outline));
}

irb_status irb_outline_create(const irb_plan *plan, const irb_match_options *options, int threads,
                              irb_outline **outline, irb_error *error) {
    *outline = calloc(1, sizeof **outline);
    return *outline && fill_outline(*outline, plan, options, threads) ? IRB_OK
                                                                      : IRB_OUT_OF_MEMORY(error);
}

void irb_outline_free(irb_outline *outline) {
    if (!outline) return;
    free(outline->thresholds);
    free(outline->fpirs);
    free(outline->entries);
    free(outline->text);
    free(outline);
}
