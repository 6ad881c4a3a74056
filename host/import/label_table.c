/* Labels, sides, sessions and the user's own columns from a table. Each template needs one row, and
 * no row serves two. Rows that name no template are passed over: they may be of other galleries. */
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "files/table.h"
#include "gallery/gallery.h"
#include "import/label_checks.h"
#include "import/labels.h"
#include "import/names.h"

/* The columns that mean something here: a gallery's fields, and the person. */
enum { SUBJECT = IRB_FIELDS, ROLES, NONE = -1 };

static const char *const role_names[ROLES] = {"name", "eye", "side", "session", "subject"};
static const char *const usual_headings[ROLES] = {
    [IRB_NAME] = IRB_NAME_HEADINGS,
    [IRB_LABEL] = IRB_EYE_HEADINGS,
    [IRB_SIDE] = "side|eyeside",
    [IRB_SESSION] = "session",
    [SUBJECT] = "subject|subjectid|person|personid",
};

typedef struct label_table {
    const irb_table *table;
    int columns[ROLES]; /* the table's column for each role, or NONE */
    const irb_load_options *options;
} label_table;

static const char *text_of(const label_table *labels, size_t row, int role) {
    if (labels->columns[role] == NONE) return "";
    const char *text = irb_table_cell(labels->table, row, labels->columns[role]);
    return role == IRB_SIDE ? irb_side_text(text) : text;
}

static irb_status needs_header(const irb_load_options *options, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "it needs a header row with the columns '%s' and '%s' (or 'subject' and "
                    "'side'); --name-column and --eye-column say which other headings mean them",
                    options->name_column ? options->name_column : "name",
                    options->eye_column ? options->eye_column : "eye");
}

static size_t count_names_found(const irb_table *table, const irb_names *names, int column,
                                size_t rows) {
    size_t found = 0;
    for (size_t row = 0; row < IRB_MIN(rows, irb_table_rows(table)); row++)
        found += irb_names_find(names, irb_table_cell(table, row, column)) != IRB_NAME_UNKNOWN;
    return found;
}

/* A list without a header has a name and an eye a row, in either order. A first row that neither
 * names a template nor has a digit in that place is a header of unknown words. */
static irb_status find_bare_roles(label_table *labels, const irb_gallery *gallery,
                                  irb_error *error) {
    enum { SAMPLE_ROWS = 1000 };
    const irb_table *table = labels->table;
    const irb_load_options *options = labels->options;
    if (irb_table_columns(table) != 2 || options->name_column || options->eye_column)
        return needs_header(options, error);
    g_autoptr(irb_names) names = irb_names_new(gallery);
    int name = count_names_found(table, names, 0, SAMPLE_ROWS) == 0 &&
               count_names_found(table, names, 1, SAMPLE_ROWS) > 0;
    if (!count_names_found(table, names, name, 1) &&
        !strpbrk(irb_table_cell(table, 0, name), "0123456789"))
        return needs_header(options, error);
    labels->columns[IRB_NAME] = name;
    labels->columns[IRB_LABEL] = !name;
    return IRB_OK;
}

static bool eyes_are_sides(const label_table *labels) {
    unsigned values = 0;
    for (size_t row = 0; row < irb_table_rows(labels->table) && irb_eye_values_are_sides(values);
         row++)
        values |= irb_eye_value(text_of(labels, row, IRB_LABEL));
    return irb_eye_values_are_sides(values);
}

/* Datasets' own tables often have a person, and an `eye` that is only the side. */
static irb_status find_roles(label_table *labels, irb_error *error) {
    const irb_table *table = labels->table;
    const irb_load_options *options = labels->options;
    int *columns = labels->columns;
    for (int role = 0; role < ROLES; role++)
        if (irb_table_heading(table, role) && (role <= IRB_LABEL || irb_table_has(table, role)))
            columns[role] = role;
    if (columns[IRB_LABEL] != NONE && columns[SUBJECT] != NONE && !options->eye_column &&
        eyes_are_sides(labels)) {
        if (columns[IRB_SIDE] == NONE) columns[IRB_SIDE] = IRB_LABEL;
        columns[IRB_LABEL] = NONE;
    }
    if (columns[IRB_LABEL] != NONE) return IRB_OK;
    if (options->eye_column || columns[SUBJECT] == NONE) return needs_header(options, error);
    if (columns[IRB_SIDE] != NONE) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "'%s' names the person, who has two eyes; add a column 'side' or, if each gave "
                    "only one eye, --eye-column %s",
                    irb_table_heading(table, SUBJECT), irb_table_heading(table, SUBJECT));
}

static irb_status check_eyes_are_not_sides(const label_table *labels, irb_error *error) {
    const irb_table *table = labels->table;
    bool may_hold_people = irb_table_rows(table) > IRB_HANDFUL || irb_table_columns(table) > ROLES;
    if (labels->options->trust_input || labels->columns[IRB_LABEL] == NONE || !may_hold_people ||
        !eyes_are_sides(labels))
        return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "the eye column has just two values, like left or right; head the person's "
                    "column 'subject' or, if there are only two eyes, add --trust-input");
}

static irb_status read_table(const irb_load_options *options, irb_table **table, irb_error *error) {
    const char *headings[ROLES];
    memcpy(headings, usual_headings, sizeof headings);
    if (options->name_column) headings[IRB_NAME] = options->name_column;
    if (options->eye_column) headings[IRB_LABEL] = options->eye_column;
    const irb_table_form form = {headings, ROLES, .required = 1, .fewest = 2,
                                 .header_optional = true};
    return irb_table_read_form(options->labels, &form, table, error);
}

#define NO_ROW SIZE_MAX

/* What one row's name finds in one gallery. */
typedef struct finding {
    size_t index;
    irb_place place;
} finding;

/* One of the galleries being labelled. */
typedef struct party {
    irb_gallery *gallery;
    finding *found; /* [table rows] */
    size_t *rows;   /* [templates]: the row of each, or NO_ROW */
} party;

static void clear_party(void *pointer) {
    g_free(((party *)pointer)->found);
    g_free(((party *)pointer)->rows);
}

/* Where some rows name this gallery's own folder, those that name another are not about it. */
static irb_status look_up_rows(const label_table *labels, party *own, irb_error *error) {
    size_t rows = irb_table_rows(labels->table);
    own->found = g_try_new(finding, rows + 1);
    own->rows = g_try_new(size_t, own->gallery->count);
    if (!own->found || !own->rows) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < own->gallery->count; i++) own->rows[i] = NO_ROW;
    g_autoptr(irb_names) names = irb_names_new(own->gallery);
    irb_place least = IRB_PLACE_OTHER;
    for (size_t row = 0; row < rows; row++) {
        finding *found = &own->found[row];
        *found = (finding){irb_names_find(names, text_of(labels, row, IRB_NAME)), IRB_PLACE_OTHER};
        if (found->index == IRB_NAME_UNKNOWN || found->index == IRB_NAME_AMBIGUOUS) continue;
        found->place = irb_names_place(names, text_of(labels, row, IRB_NAME), found->index);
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

/* A template may have a second row, if that says the same as its first. */
static irb_status claim(const label_table *labels, const party *own, size_t row, irb_error *error) {
    size_t index = own->found[row].index;
    if (own->rows[index] == NO_ROW) own->rows[index] = row;
    size_t first = own->rows[index];
    for (int role = IRB_LABEL; role < ROLES && row != first; role++) {
        const char *one = text_of(labels, first, role), *other = text_of(labels, row, role);
        irb_name_buffer buffer;
        if (strcmp(one, other) != 0)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "'%s' is given two %ss: '%s' in row %zu and '%s' in row %zu",
                            irb_gallery_name(own->gallery, index, &buffer), role_names[role], one,
                            irb_table_row_number(labels->table, first), other,
                            irb_table_row_number(labels->table, row));
    }
    return IRB_OK;
}

static irb_status serves_two(const label_table *labels, const party *a, const party *b, size_t row,
                             irb_error *error) {
    g_autofree char *folder = g_path_get_basename(a->gallery->path);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "row %zu: '%s' fits a template of %s and another of %s; give each its own row, "
                    "with its folder or file before the name, as in %s/NAME",
                    irb_table_row_number(labels->table, row), text_of(labels, row, IRB_NAME),
                    a->gallery->path, b->gallery->path, folder);
}

/* A row goes to the gallery that its folders fit best. */
static irb_status assign_row(const label_table *labels, const party *parties, size_t count,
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
            return IRB_FAIL(
                error, IRB_ERROR_INPUT, "row %zu: '%s' fits several templates; give its folder too",
                irb_table_row_number(labels->table, row), text_of(labels, row, IRB_NAME));
        if (own != best && !is_same_template(best, own, row))
            return serves_two(labels, best, own, row, error);
        IRB_TRY(claim(labels, own, row, error));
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

static irb_status needed_text(const label_table *labels, const party *own, size_t index, int role,
                              const char **text, irb_error *error) {
    *text = text_of(labels, own->rows[index], role);
    if (!irb_text_is_missing(*text)) return IRB_OK;
    irb_name_buffer buffer;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu gives '%s' no %s%s%s",
                    irb_table_row_number(labels->table, own->rows[index]),
                    irb_gallery_name(own->gallery, index, &buffer), role_names[role],
                    **text ? ", only " : "", *text);
}

static irb_status set_label(const label_table *labels, const party *own, size_t index,
                            irb_error *error) {
    const char *eye, *subject, *side;
    if (labels->columns[IRB_LABEL] != NONE) {
        IRB_TRY(needed_text(labels, own, index, IRB_LABEL, &eye, error));
        return irb_gallery_set_text(own->gallery, IRB_LABEL, index, eye, error);
    }
    IRB_TRY(needed_text(labels, own, index, SUBJECT, &subject, error));
    IRB_TRY(needed_text(labels, own, index, IRB_SIDE, &side, error));
    g_autofree char *joined = irb_label_of(subject, side);
    return irb_gallery_set_text(own->gallery, IRB_LABEL, index, joined, error);
}

/* Sides or sessions with gaps cannot choose pairs, but the eyes are still good. */
static irb_status copy_field(const label_table *labels, const party *own, int field,
                             irb_error *error) {
    if (labels->columns[field] == NONE) return IRB_OK;
    for (size_t i = 0; i < own->gallery->count; i++)
        if (irb_text_is_missing(text_of(labels, own->rows[i], field))) {
            irb_note(&labels->options->observer,
                     "%s: row %zu has no %s, so that column is not used", labels->options->labels,
                     irb_table_row_number(labels->table, own->rows[i]), role_names[field]);
            return IRB_OK;
        }
    for (size_t i = 0; i < own->gallery->count; i++)
        IRB_TRY(irb_gallery_set_text(own->gallery, field, i, text_of(labels, own->rows[i], field),
                                     error));
    return IRB_OK;
}

/* A column headed like a field that another column fills, as with --eye-column, becomes "eye.1". */
static irb_status copy_own_column(const label_table *labels, const party *own, int source,
                                  irb_error *error) {
    const irb_table *table = labels->table;
    const char *heading = irb_table_heading(table, source);
    int column, namesakes = 0;
    for (int i = 0; i < source; i++)
        namesakes +=
            !g_strcmp0(i < IRB_FIELDS ? role_names[i] : irb_table_heading(table, i), heading);
    g_autofree char *numbered = g_strdup_printf("%s.%d", heading, namesakes);
    IRB_TRY(irb_gallery_add_column(own->gallery, namesakes ? numbered : heading, &column, error));
    for (size_t i = 0; i < own->gallery->count; i++) {
        const char *text = irb_table_cell(table, own->rows[i], source);
        IRB_TRY(irb_gallery_set_text(own->gallery, column, i, irb_text_is_missing(text) ? "" : text,
                                     error));
    }
    bool may_conflict = source == SUBJECT && labels->columns[IRB_LABEL] != NONE;
    if (!may_conflict || labels->options->trust_input) return IRB_OK;
    return irb_gallery_check_subjects(own->gallery, column, error);
}

static irb_status fill(const label_table *labels, const party *own, irb_error *error) {
    const irb_table *table = labels->table;
    for (size_t i = 0; i < own->gallery->count; i++) IRB_TRY(set_label(labels, own, i, error));
    IRB_TRY(copy_field(labels, own, IRB_SIDE, error));
    IRB_TRY(copy_field(labels, own, IRB_SESSION, error));
    for (int column = SUBJECT; column < irb_table_columns(table); column++)
        if (irb_table_has(table, column)) IRB_TRY(copy_own_column(labels, own, column, error));
    return IRB_OK;
}

irb_status irb_label_table_apply(irb_gallery *const *galleries, size_t count,
                                 const irb_load_options *options, irb_error *error) {
    g_autoptr(irb_table) table = NULL;
    IRB_TRY(read_table(options, &table, error));
    label_table labels = {table, {NONE, NONE, NONE, NONE, NONE}, options};
    IRB_TRY(irb_table_has_header(table) ? find_roles(&labels, error)
                                        : find_bare_roles(&labels, galleries[0], error));
    IRB_TRY(check_eyes_are_not_sides(&labels, error));

    g_autoptr(GArray) list = g_array_new(FALSE, TRUE, sizeof(party));
    g_array_set_clear_func(list, clear_party);
    party *parties = (party *)g_array_set_size(list, count)->data;
    for (size_t i = 0; i < count; i++) {
        parties[i].gallery = galleries[i];
        IRB_TRY(look_up_rows(&labels, &parties[i], error));
    }
    for (size_t row = 0; row < irb_table_rows(labels.table); row++)
        IRB_TRY(assign_row(&labels, parties, count, row, error));
    for (size_t i = 0; i < count; i++) IRB_TRY(check_complete(&parties[i], error));
    for (size_t i = 0; i < count; i++) IRB_TRY(fill(&labels, &parties[i], error));
    return IRB_OK;
}
