/* Choosing the templates of a run, and turning their labels, sides and sessions into numbers. */
#include "match/sets.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/mix.h"
#include "base/util.h"

/* Numbers distinct strings from 0, in the order first seen. It borrows the strings. */
typedef struct {
    struct entry {
        const char *text;
        uint32_t hash;
        int number;
    } * slots;
    size_t capacity, count;
} numbering;

static bool numbering_init(numbering *table, size_t most) {
    *table = (numbering){.capacity = irb_hash_capacity(most)};
    return (table->slots = calloc(table->capacity, sizeof *table->slots)) != NULL;
}

static uint32_t hash_of(const char *text) {
    uint64_t hash = 0;
    for (const char *c = text; c && *c; c++) hash = hash * 257 + (unsigned char)*c;
    return (uint32_t)irb_mix(hash, 0);
}

static struct entry *slot_of(numbering *table, const char *text) {
    uint32_t hash = hash_of(text);
    for (size_t place = hash;; place++) {
        struct entry *slot = &table->slots[place & (table->capacity - 1)];
        if (!slot->text) slot->hash = hash;
        if (!slot->text || (slot->hash == hash && strcmp(slot->text, text) == 0)) return slot;
    }
}

static int number_of(numbering *table, const char *text) {
    struct entry *slot = slot_of(table, text);
    if (!slot->text) *slot = (struct entry){text, slot->hash, (int)table->count++};
    return slot->number;
}

/* Makes a set of all the gallery's templates but those of the model's training eyes. */
static irb_status select_templates(const irb_gallery *gallery, const irb_model *model, irb_set *set,
                                   irb_error *error) {
    *set = (irb_set){.gallery = gallery, .count = gallery->count};
    if (!(set->tags = malloc(gallery->count * sizeof *set->tags))) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < gallery->count; i++)
        set->tags[i] = (irb_tags){.eye = -1, .side = 0, .session = -1};
    if (!model || !model->training_eye_count || !gallery->text[IRB_LABEL]) return IRB_OK;

    numbering training;
    if (!(set->index = malloc(gallery->count * sizeof *set->index)) ||
        !numbering_init(&training, model->training_eye_count))
        return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < model->training_eye_count; i++)
        number_of(&training, model->training_eyes[i]);
    set->count = 0;
    for (size_t i = 0; i < gallery->count; i++) {
        const char *label = gallery->text[IRB_LABEL][i];
        if (!label || !slot_of(&training, label)->text) set->index[set->count++] = i;
    }
    free(training.slots);
    return IRB_OK;
}

static int *tag_of(irb_tags *tags, irb_field field) {
    return field == IRB_LABEL ? &tags->eye : field == IRB_SIDE ? &tags->side : &tags->session;
}

static irb_status tag_set(irb_set *set, irb_field field, numbering *table, irb_error *error) {
    static const char *const lacks[IRB_FIELDS] = {
        [IRB_LABEL] = "label, though others have one",
        [IRB_SIDE] = "side; give a 'side' column in --labels",
        [IRB_SESSION] = "session; give a 'session' column in --labels",
    };
    for (size_t member = 0; member < set->count; member++) {
        size_t ahead = irb_set_index(set, IRB_MIN(member + IRB_LOOK_AHEAD, set->count - 1));
        uint32_t place = hash_of(irb_gallery_text(set->gallery, field, ahead));
        __builtin_prefetch(&table->slots[place & (table->capacity - 1)]);

        size_t index = irb_set_index(set, member);
        const char *text = irb_gallery_text(set->gallery, field, index);
        irb_name_buffer name;
        if (!text || !*text)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "template '%s' has no %s",
                            irb_gallery_name(set->gallery, index, &name), lacks[field]);
        *tag_of(&set->tags[member], field) = number_of(table, text);
    }
    return IRB_OK;
}

static irb_status tag_sets(irb_plan *plan, irb_field field, irb_error *error) {
    numbering table;
    if (!numbering_init(&table, plan->b.count + (plan->triangle ? 0 : plan->a.count)))
        return IRB_OUT_OF_MEMORY(error);
    irb_status status = tag_set(&plan->b, field, &table, error);
    if (status == IRB_OK && !plan->triangle) status = tag_set(&plan->a, field, &table, error);
    if (field == IRB_LABEL) plan->eye_count = table.count;
    free(table.slots);
    return status;
}

irb_status irb_sets_create(irb_plan *plan, const irb_gallery *gallery, const irb_gallery *probes,
                           const irb_match_options *options, irb_error *error) {
    plan->triangle = !probes;
    IRB_TRY(select_templates(gallery, options->model, &plan->b, error));
    plan->left_out = gallery->count - plan->b.count;
    if (probes) {
        IRB_TRY(select_templates(probes, options->model, &plan->a, error));
        plan->left_out += probes->count - plan->a.count;
    } else {
        plan->a = plan->b;
    }

    plan->labelled = gallery->text[IRB_LABEL] && (!probes || probes->text[IRB_LABEL]);
    if (plan->labelled) IRB_TRY(tag_sets(plan, IRB_LABEL, error));
    if (options->same_side) IRB_TRY(tag_sets(plan, IRB_SIDE, error));
    if (options->cross_session) IRB_TRY(tag_sets(plan, IRB_SESSION, error));
    return IRB_OK;
}

void irb_sets_free(irb_plan *plan) {
    if (!plan->triangle) {
        free(plan->a.index);
        free(plan->a.tags);
    }
    free(plan->b.index);
    free(plan->b.tags);
}
