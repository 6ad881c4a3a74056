#include "import/label_rows.h"

#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "gallery/gallery.h"

#define NO_ROW SIZE_MAX

/* What one row's name finds in one gallery. */
typedef struct finding {
    size_t index;
    irb_place place;
} finding;

/* One of the galleries being joined. */
typedef struct party {
    const irb_gallery *gallery;
    finding *found; /* [table rows] */
    size_t *rows;   /* [templates] */
} party;

static void clear_party(void *pointer) {
    g_free(((party *)pointer)->found);
}

static const char *name_in(const irb_row_join *join, size_t row) {
    return irb_table_cell(join->table, row, join->name_column);
}

/* Where some rows name this gallery's own folder, those that name another are not about it. */
static irb_status look_up_rows(const irb_row_join *join, party *own, irb_error *error) {
    size_t rows = irb_table_rows(join->table);
    if (!(own->found = g_try_new(finding, rows + 1))) return IRB_OUT_OF_MEMORY(error);
    g_autoptr(irb_names) names = irb_names_new(own->gallery);
    irb_place least = IRB_PLACE_OTHER;
    for (size_t row = 0; row < rows; row++) {
        finding *found = &own->found[row];
        *found = (finding){irb_names_find(names, name_in(join, row)), IRB_PLACE_OTHER};
        if (found->index == IRB_NAME_UNKNOWN || found->index == IRB_NAME_AMBIGUOUS) continue;
        found->place = irb_names_place(names, name_in(join, row), found->index);
        if (found->place == IRB_PLACE_HERE) least = IRB_PLACE_UNSTATED;
        if (found->place == IRB_PLACE_MOVED) least = IRB_MAX(least, IRB_PLACE_MOVED);
    }
    for (finding *found = own->found; found < own->found + rows; found++)
        if (found->index != IRB_NAME_AMBIGUOUS && found->place < least)
            found->index = IRB_NAME_UNKNOWN;
    return IRB_OK;
}

static bool is_same_template(const party *a, const party *b, size_t row) {
    size_t one = a->found[row].index, other = b->found[row].index;
    return irb_shape_equal(a->gallery->shape, b->gallery->shape) &&
           memcmp(irb_gallery_code(a->gallery, one), irb_gallery_code(b->gallery, other),
                  a->gallery->template_bytes) == 0;
}

static irb_status claim(const irb_row_join *join, const party *own, size_t row, irb_error *error) {
    size_t index = own->found[row].index;
    if (own->rows[index] == NO_ROW) {
        own->rows[index] = row;
        return IRB_OK;
    }
    irb_name_buffer buffer;
    return join->compare(join->context, irb_gallery_name(own->gallery, index, &buffer),
                         own->rows[index], row, error);
}

static irb_status serves_two(const irb_row_join *join, const party *a, const party *b, size_t row,
                             irb_error *error) {
    g_autofree char *folder = g_path_get_basename(a->gallery->path);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "row %zu: '%s' fits a template of %s and another of %s; give each its own row, "
                    "with its folder or file before the name, as in %s/NAME",
                    irb_table_row_number(join->table, row), name_in(join, row), a->gallery->path,
                    b->gallery->path, folder);
}

/* A row goes to the gallery that its folders fit best. */
static irb_status assign_row(const irb_row_join *join, const party *parties, size_t count,
                             size_t row, irb_error *error) {
    const party *best = NULL;
    for (const party *own = parties; own < parties + count; own++)
        if (own->found[row].index != IRB_NAME_UNKNOWN &&
            (!best || own->found[row].place > best->found[row].place))
            best = own;
    for (const party *own = best; own && own < parties + count; own++) {
        finding found = own->found[row];
        if (found.index == IRB_NAME_UNKNOWN || found.place != best->found[row].place) continue;
        if (found.index == IRB_NAME_AMBIGUOUS)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "row %zu: '%s' fits several templates; give its folder too",
                            irb_table_row_number(join->table, row), name_in(join, row));
        if (own != best && !is_same_template(best, own, row))
            return serves_two(join, best, own, row, error);
        IRB_TRY(claim(join, own, row, error));
    }
    return IRB_OK;
}

static irb_status check_complete(const party *own, irb_error *error) {
    irb_name_buffer buffer;
    for (size_t i = 0; i < own->gallery->count; i++)
        if (own->rows[i] == NO_ROW)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "no row names the template '%s' of %s; add one",
                            irb_gallery_name(own->gallery, i, &buffer), own->gallery->path);
    return IRB_OK;
}

irb_status irb_rows_join(const irb_row_join *join, irb_gallery *const *galleries, size_t count,
                         size_t **rows, irb_error *error) {
    size_t templates = 0;
    for (size_t i = 0; i < count; i++) templates += galleries[i]->count;
    if (!(*rows = g_try_new(size_t, templates))) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < templates; i++) (*rows)[i] = NO_ROW;

    g_autoptr(GArray) list = g_array_new(FALSE, TRUE, sizeof(party));
    g_array_set_clear_func(list, clear_party);
    party *parties = (party *)g_array_set_size(list, count)->data;
    for (size_t i = 0, first = 0; i < count; first += galleries[i++]->count) {
        parties[i] = (party){.gallery = galleries[i], .rows = *rows + first};
        IRB_TRY(look_up_rows(join, &parties[i], error));
    }
    for (size_t row = 0; row < irb_table_rows(join->table); row++)
        IRB_TRY(assign_row(join, parties, count, row, error));
    for (size_t i = 0; i < count; i++) IRB_TRY(check_complete(&parties[i], error));
    return IRB_OK;
}
