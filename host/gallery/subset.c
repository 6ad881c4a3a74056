/* Galleries made of other galleries' templates. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "gallery/gallery.h"
#include "gallery/spelling.h"

/* Adds what `from` records of itself as a whole. */
static irb_status inherit(irb_gallery *to, const irb_gallery *from, irb_error *error) {
    to->shifts = IRB_MAX(to->shifts, from->shifts);
    to->trusted |= from->trusted;
    if (from->rotation != IRB_ROTATE_RINGS) to->rotation = from->rotation;
    if (from->origin) IRB_TRY(irb_gallery_set_origin(to, from->origin, error));
    for (size_t i = 0; i < from->failure_count; i++)
        IRB_TRY(
            irb_gallery_add_failure(to, from->failures[i].name, from->failures[i].reason, error));
    return IRB_OK;
}

static irb_status create_like(const irb_gallery *model, size_t count, irb_gallery **made,
                              irb_error *error) {
    IRB_TRY(irb_gallery_create_within(model->shape, count, model->memory, made, error));
    (*made)->shifts = 0;
    return IRB_OK;
}

/* A template that has no name is given its old index, by which results and lists know it. */
static irb_status fill_selection(irb_gallery *to, const irb_gallery *from, const size_t *indices,
                                 irb_error *error) {
    IRB_TRY(inherit(to, from, error));
    if (from->path && !(to->path = irb_gallery_keep_text(to, from->path)))
        return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < to->count; i++) {
        irb_name_buffer buffer;
        irb_gallery_copy_bits(to, i, from, indices[i]);
        IRB_TRY(irb_gallery_set_text(to, IRB_NAME, i, irb_gallery_name(from, indices[i], &buffer),
                                     error));
    }
    for (int column = IRB_LABEL, own; column < from->columns; column++) {
        if (!from->text[column]) continue;
        IRB_TRY(irb_gallery_add_column(to, irb_gallery_column_name(from, column), &own, error));
        for (size_t i = 0; i < to->count; i++) {
            const char *text = from->text[column][indices[i]];
            IRB_TRY(irb_gallery_set_text(to, own, i, text ? text : "", error));
        }
    }
    return IRB_OK;
}

irb_status irb_gallery_select(const irb_gallery *gallery, const size_t *indices, size_t count,
                              irb_gallery **selected, irb_error *error) {
    *selected = NULL;
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= gallery->count)
            return IRB_FAIL(error, IRB_ERROR_USAGE, "there is no template %zu among %zu",
                            indices[i], gallery->count);
    IRB_TRY(create_like(gallery, count, selected, error));
    return irb_gallery_keep_if_ok(fill_selection(*selected, gallery, indices, error), selected);
}

/* The galleries being joined. */
typedef struct part_list {
    const irb_gallery *const *parts;
    size_t count;
} part_list;

typedef struct title {
    char text[256];
} title;

/* For messages. */
static title title_of(part_list list, size_t part) {
    title made;
    if (list.parts[part]->path)
        snprintf(made.text, sizeof made.text, "%s", list.parts[part]->path);
    else
        snprintf(made.text, sizeof made.text, "gallery %zu", part + 1);
    return made;
}

static irb_status check_alike(part_list list, size_t one, size_t other, irb_error *error) {
    const irb_gallery *a = list.parts[one], *b = list.parts[other];
    title first = title_of(list, one), second = title_of(list, other);
    if (!irb_shape_equal(a->shape, b->shape))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%s has templates of " IRB_SHAPE_FORMAT ", but %s of " IRB_SHAPE_FORMAT,
                        first.text, IRB_SHAPE_VALUES(a->shape), second.text,
                        IRB_SHAPE_VALUES(b->shape));
    if (a->origin && b->origin && strcmp(a->origin, b->origin) != 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%s is of the %s, but %s of the %s; their templates cannot be compared",
                        first.text, a->origin, second.text, b->origin);
    if (!a->text[IRB_LABEL] != !b->text[IRB_LABEL])
        return IRB_FAIL(error, IRB_ERROR_INPUT, "only one of %s and %s has labels; label both",
                        first.text, second.text);
    return IRB_OK;
}

/* A saved gallery names its nameless templates 0, 1, 2 and so on. Those are no names to keep. */
static bool has_own_names(const irb_gallery *gallery) {
    for (size_t i = 0; gallery->text[IRB_NAME] && i < gallery->count; i++) {
        irb_name_buffer index, buffer;
        snprintf(index.digits, sizeof index.digits, "%zu", i);
        if (strcmp(irb_gallery_name(gallery, i, &buffer), index.digits) != 0) return true;
    }
    return false;
}

/* Sides and sessions choose pairs, so they are kept only if every part has them. */
static bool can_join_field(part_list list, int field) {
    size_t having = 0;
    for (size_t part = 0; part < list.count; part++)
        having +=
            field == IRB_NAME ? has_own_names(list.parts[part]) : !!list.parts[part]->text[field];
    return field == IRB_NAME ? having > 0 : having == list.count;
}

static irb_status join_column(irb_gallery *to, int column, part_list list, irb_error *error) {
    const char *heading = irb_gallery_column_name(to, column);
    for (size_t part = 0, place = 0; part < list.count; part++) {
        const irb_gallery *from = list.parts[part];
        int own = column == IRB_NAME && !has_own_names(from)
                      ? -1
                      : irb_gallery_find_column(from, heading);
        for (size_t i = 0; i < from->count; i++, place++) {
            irb_name_buffer buffer;
            const char *text = own < 0 ? NULL : from->text[own][i];
            if (!text) text = column == IRB_NAME ? irb_gallery_name(to, place, &buffer) : "";
            IRB_TRY(irb_gallery_set_text(to, column, place, text, error));
        }
    }
    return IRB_OK;
}

typedef struct owned_name {
    const char *name;
    size_t part;
} owned_name;

static irb_status check_names(const irb_gallery *joined, part_list list, irb_error *error) {
    if (!joined->text[IRB_NAME]) return IRB_OK;
    IRB_AUTOFREE owned_name *names = irb_alloc_zeros(joined->count, sizeof *names);
    if (!names) return IRB_OUT_OF_MEMORY(error);
    for (size_t part = 0, place = 0; part < list.count; part++)
        for (size_t i = 0; i < list.parts[part]->count; i++, place++)
            names[place] = (owned_name){joined->text[IRB_NAME][place], part};
    qsort(names, joined->count, sizeof *names, irb_compare_texts);
    for (const owned_name *at = names + 1; at < names + joined->count; at++)
        if (at[-1].part != at->part && irb_compare_texts(at - 1, at) == 0)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "%s and %s both have a template named '%s'; give them distinct names",
                            title_of(list, at[-1].part).text, title_of(list, at->part).text,
                            at->name);
    return IRB_OK;
}

static irb_status fill_joined(irb_gallery *to, part_list list, irb_error *error) {
    for (size_t part = 0, place = 0; part < list.count; part++) {
        const irb_gallery *from = list.parts[part];
        IRB_TRY(inherit(to, from, error));
        for (size_t i = 0; i < from->count; i++) irb_gallery_copy_bits(to, place++, from, i);
        for (int column = IRB_FIELDS, own; column < from->columns; column++)
            if (from->text[column])
                IRB_TRY(irb_gallery_add_column(to, from->column_names[column], &own, error));
    }
    for (int column = 0; column < to->columns; column++)
        if (column >= IRB_FIELDS || can_join_field(list, column))
            IRB_TRY(join_column(to, column, list, error));
    IRB_TRY(check_names(to, list, error));
    irb_label_list labels = irb_labels_in("the joined gallery", to, IRB_LABEL);
    return to->trusted ? IRB_OK : irb_labels_check_spelling(&labels, 1, error);
}

irb_status irb_gallery_concatenate(const irb_gallery *const *parts, size_t count,
                                   irb_gallery **joined, irb_error *error) {
    *joined = NULL;
    if (count == 0) return IRB_FAIL(error, IRB_ERROR_USAGE, "there are no galleries to join");
    part_list list = {parts, count};
    size_t templates = 0;
    for (size_t part = 0, model = 0; part < count; part++) {
        IRB_TRY(check_alike(list, model, part, error));
        if (parts[part]->origin) model = part;
        templates += parts[part]->count;
    }
    IRB_TRY(create_like(parts[0], templates, joined, error));
    return irb_gallery_keep_if_ok(fill_joined(*joined, list, error), joined);
}
