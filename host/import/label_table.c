#include "import/label_table.h"

#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "files/table.h"
#include "gallery/gallery.h"
#include "import/names.h"

/* The label table's columns are the gallery's fields. */
enum { REQUIRED_COLUMNS = 2 };
static const char *const columns[IRB_FIELDS] = {
    [IRB_NAME] = "name", [IRB_LABEL] = "eye", [IRB_SIDE] = "side", [IRB_SESSION] = "session"};

/* What the rows say of one template. */
typedef struct claim {
    bool found, found_by_path;
    size_t row;
    size_t rival; /* a row that says otherwise, if `disputed` is not IRB_NAME */
    irb_field disputed;
} claim;

const char *irb_side_text(const char *text) {
    static const char *const words[] = {"L", "R", "left", "right", "OS", "OD"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0) return words[i % 2];
    return text;
}

static const char *cell_text(const irb_table *table, size_t row, irb_field field) {
    const char *text = irb_table_cell(table, row, field);
    return field == IRB_SIDE ? irb_side_text(text) : text;
}

static void stake_claim(claim *held, const irb_table *table, size_t row) {
    if (!held->found) held->row = row;
    held->found = true;
    for (irb_field field = IRB_LABEL; field < IRB_FIELDS && !held->disputed; field++)
        if (strcmp(cell_text(table, held->row, field), cell_text(table, row, field)) != 0) {
            held->rival = row;
            held->disputed = field;
        }
}

/* A table may also cover other galleries. So a row that names nothing here is passed over, and so
 * is "probes/1.png" if this is the folder "gallery" and there is a row "gallery/1.png". */
static irb_status find_claims(const irb_gallery *gallery, const char *origin,
                              const irb_table *table, claim *claims, irb_error *error) {
    g_autoptr(irb_names) names = irb_names_new(gallery);
    g_autoptr(GArray) elsewhere = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autofree char *folder = g_canonicalize_filename(origin, NULL);
    for (size_t row = 0; row < irb_table_rows(table); row++) {
        const char *name = irb_table_cell(table, row, IRB_NAME);
        size_t index = irb_names_find(names, name);
        if (index == IRB_NAME_UNKNOWN) continue;
        if (index == IRB_NAME_AMBIGUOUS)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "row %zu: '%s' fits several templates; give its folder too",
                            irb_table_row_number(table, row), name);
        irb_name_buffer buffer;
        bool has_folder = strpbrk(name, "/\\");
        if (has_folder &&
            !irb_name_fits_path(name, folder, irb_gallery_name(gallery, index, &buffer))) {
            g_array_append_val(elsewhere, row);
            continue;
        }
        claims[index].found_by_path |= has_folder;
        stake_claim(&claims[index], table, row);
    }
    for (guint i = 0; i < elsewhere->len; i++) {
        size_t row = g_array_index(elsewhere, size_t, i);
        claim *held = &claims[irb_names_find(names, irb_table_cell(table, row, IRB_NAME))];
        if (!held->found_by_path) stake_claim(held, table, row);
    }
    return IRB_OK;
}

bool irb_text_is_missing(const char *text) {
    static const char *const words[] = {"",     "-",       "?",       "NA",  "N/A",  "n/a",
                                        "#N/A", "<NA>",    "NaN",     "nan", "None", "null",
                                        "NULL", "unknown", "Unknown", NULL};
    return g_strv_contains(words, text) || (*text == '#' && strchr("!?", text[strlen(text) - 1]));
}

static irb_status check_claim(const char *name, const irb_table *table, const claim *held,
                              irb_error *error) {
    if (!held->found)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "no row names the template '%s'; add one", name);
    size_t number = irb_table_row_number(table, held->row);
    if (held->disputed)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "'%s' is given two %ss: '%s' in row %zu and '%s' in row %zu", name,
                        columns[held->disputed], cell_text(table, held->row, held->disputed),
                        number, cell_text(table, held->rival, held->disputed),
                        irb_table_row_number(table, held->rival));
    const char *eye = cell_text(table, held->row, IRB_LABEL);
    if (!irb_text_is_missing(eye)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu gives '%s' no eye%s%s", number, name,
                    *eye ? ", only " : "", eye);
}

/* The row that speaks for each template. */
typedef struct chosen_rows {
    const irb_table *table;
    const claim *claims;
    size_t count;
} chosen_rows;

static const char *text_for(const chosen_rows *rows, size_t index, irb_field field) {
    return cell_text(rows->table, rows->claims[index].row, field);
}

static size_t row_number_for(const chosen_rows *rows, size_t index) {
    return irb_table_row_number(rows->table, rows->claims[index].row);
}

/* "e1" and "E1" could be two eyes or a slip of the hand, and the error rates depend on which. */
static irb_status check_spelling(const chosen_rows *rows, irb_field field, irb_error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < rows->count; i++) {
        const char *text = text_for(rows, i, field);
        char *key = irb_name_fold(text);
        const char *earlier = g_hash_table_lookup(seen, key);
        g_hash_table_insert(seen, key, (char *)text);
        if (earlier && strcmp(earlier, text) != 0)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "row %zu: is the %s '%s' the same as '%s'? If so, spell them alike; "
                            "if not, add --trust-input",
                            row_number_for(rows, i), columns[field], text, earlier);
    }
    return IRB_OK;
}

/* Datasets' own tables often have a person, and an `eye` that is only left or right. */
static irb_status check_eyes_are_not_sides(const irb_table *table, irb_error *error) {
    for (size_t row = 0; row < irb_table_rows(table); row++) {
        const char *eye = irb_side_text(irb_table_cell(table, row, IRB_LABEL));
        if (strcmp(eye, "L") != 0 && strcmp(eye, "R") != 0) return IRB_OK;
    }
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "the column 'eye' says only left or right; it must tell every eye from every "
                    "other, as 017L does. If all are one person's, add --trust-input");
}

/* A column of sides or sessions with gaps cannot choose pairs, but the eyes are still good. */
static irb_status copy_column(irb_gallery *gallery, const chosen_rows *rows, irb_field field,
                              const irb_load_options *options, irb_error *error) {
    if (!irb_table_has(rows->table, field)) return IRB_OK;
    for (size_t i = 0; i < rows->count; i++)
        if (irb_text_is_missing(text_for(rows, i, field))) {
            irb_note(&options->observer, "%s: row %zu has no %s, so that column is not used",
                     options->labels, row_number_for(rows, i), columns[field]);
            return IRB_OK;
        }
    if (!options->trust_input) IRB_TRY(check_spelling(rows, field, error));
    for (size_t i = 0; i < rows->count; i++)
        IRB_TRY(irb_gallery_set_text(gallery, field, i, text_for(rows, i, field), error));
    return IRB_OK;
}

irb_status irb_label_table_apply(irb_gallery *gallery, const char *origin,
                                 const irb_load_options *options, irb_error *error) {
    g_autoptr(irb_table) table = NULL;
    IRB_TRY(irb_table_read(options->labels, columns, IRB_FIELDS, REQUIRED_COLUMNS, &table, error));
    g_autofree claim *claims = g_try_new0(claim, gallery->count);
    if (!claims) return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(find_claims(gallery, origin, table, claims, error));
    irb_name_buffer buffer;
    for (size_t i = 0; i < gallery->count; i++)
        IRB_TRY(check_claim(irb_gallery_name(gallery, i, &buffer), table, &claims[i], error));
    if (!options->trust_input) IRB_TRY(check_eyes_are_not_sides(table, error));
    const chosen_rows rows = {table, claims, gallery->count};
    for (irb_field field = IRB_LABEL; field < IRB_FIELDS; field++)
        IRB_TRY(copy_column(gallery, &rows, field, options, error));
    return IRB_OK;
}
