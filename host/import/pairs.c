/* Lists of pairs, by name. */
#include "irisbatch/pairs.h"

#include <string.h>

#include "base/util.h"
#include "files/folder.h"
#include "files/table.h"
#include "import/names.h"

static const char *const headings[][2] = {
    {"a", "b"},           {"probe", "gallery"},       {"probe", "reference"}, {"name1", "name2"},
    {"image1", "image2"}, {"template1", "template2"}, {"file1", "file2"},
};

static irb_status read_table(const char *path, irb_table **table, irb_error *error) {
    irb_error cause;
    for (size_t i = 0; i < IRB_LENGTH(headings); i++) {
        irb_status status = irb_table_read(path, headings[i], 2, 2, table, &cause);
        if (status == IRB_OK) return IRB_OK;
        if (!strstr(cause.message, "needs a header row"))
            return IRB_FAIL(error, status, "%s", cause.message);
    }
    if (irb_table_read(path, NULL, 2, 2, table, &cause) == IRB_OK) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s; a list has just two names a row, or else a header row that includes the "
                    "columns 'a' and 'b'",
                    cause.message);
}

/* A file of scores puts an apostrophe before a name that a spreadsheet would run. */
static size_t find(const irb_names *names, const char *name) {
    size_t index = irb_names_find(names, name);
    return index == IRB_NAME_UNKNOWN && *name == '\'' ? irb_names_find(names, name + 1) : index;
}

static bool is_found(size_t index) {
    return index != IRB_NAME_UNKNOWN && index != IRB_NAME_AMBIGUOUS;
}

typedef struct {
    const irb_table *table;
    const irb_names *names[2]; /* of A and of B */
    const char **paths[2];     /* each template's first name in the list that has a folder */
    uint32_t *pairs;
    size_t count;
    size_t unknown_rows;
    irb_error first_unknown;
} reading;

static const char *place_of(const reading *r, int column) {
    return r->names[0] != r->names[1] && column == 0 ? "probes" : "gallery";
}

/* Folders that a template's name lacks are passed over, so "day1/a" and "day2/a" both find "a". */
static irb_status check_one_place(const char **earlier, const char *name, size_t number,
                                  irb_error *error) {
    if (!strpbrk(name, "/\\")) return IRB_OK;
    if (!*earlier) *earlier = name;
    if (irb_names_share_folder(*earlier, name)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "row %zu: '%s' and '%s' are in different folders but fit one template; match "
                    "the folder that holds both, or put each probe before its gallery template",
                    number, *earlier, name);
}

static irb_status read_row(reading *r, size_t row, irb_error *error) {
    const char *name[2] = {irb_table_cell(r->table, row, 0), irb_table_cell(r->table, row, 1)};
    size_t number = irb_table_row_number(r->table, row);
    if (!*name[0] || !*name[1])
        return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu has one name; a pair needs two", number);
    size_t index[2] = {find(r->names[0], name[0]), find(r->names[1], name[1])};
    if (!is_found(index[0]) || !is_found(index[1])) {
        size_t reversed[2] = {find(r->names[0], name[1]), find(r->names[1], name[0])};
        if (is_found(reversed[0]) && is_found(reversed[1])) {
            memcpy(index, reversed, sizeof index);
            memcpy(name, (const char *[]){name[1], name[0]}, sizeof name);
        }
    }
    for (int i = 0; i < 2; i++) {
        if (index[i] == IRB_NAME_AMBIGUOUS)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "row %zu: '%s' fits more than one template of the %s; give its full "
                            "name, with its folders",
                            number, name[i], place_of(r, i));
        if (index[i] != IRB_NAME_UNKNOWN) continue;
        if (!r->unknown_rows++)
            irb_error_set(&r->first_unknown, "row %zu: '%s' is not in the %s%s", number, name[i],
                          place_of(r, i), number == 1 ? " (a header should read 'a,b')" : "");
        return IRB_OK;
    }
    for (int i = 0; i < 2; i++)
        IRB_TRY(check_one_place(&r->paths[i][index[i]], name[i], number, error));
    r->pairs[2 * r->count] = index[0];
    r->pairs[2 * r->count++ + 1] = index[1];
    return IRB_OK;
}

static irb_status read_rows(reading *r, bool skip_unknown, irb_error *error) {
    size_t rows = irb_table_rows(r->table);
    if (!rows) return IRB_FAIL(error, IRB_ERROR_INPUT, "it lists no pair");
    for (size_t row = 0; row < rows; row++) IRB_TRY(read_row(r, row, error));
    if (!r->count)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s, and no row names two templates that are there",
                        r->first_unknown.message);
    if (r->unknown_rows && !skip_unknown)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%s (rows with an unknown name: %zu of %zu); correct the list, or leave "
                        "such rows out with --skip-unknown",
                        r->first_unknown.message, r->unknown_rows, rows);
    return IRB_OK;
}

irb_status irb_pairs_load(const char *path, const irb_gallery *gallery, const irb_gallery *probes,
                          bool skip_unknown, const irb_observer *observer, uint32_t **pairs,
                          size_t *count, irb_error *error) {
    *pairs = NULL;
    *count = 0;
    g_autoptr(irb_table) table = NULL;
    IRB_TRY(irb_blame(path, read_table(path, &table, error), error));
    g_autoptr(irb_names) names = irb_names_new(gallery);
    g_autoptr(irb_names) probe_names = probes ? irb_names_new(probes) : NULL;
    size_t templates = irb_gallery_count(gallery);
    g_autofree const char **paths =
        g_try_new0(const char *, templates + (probes ? irb_gallery_count(probes) : 0));
    uint32_t *found = paths ? calloc(irb_table_rows(table) + 1, 2 * sizeof *found) : NULL;
    if (!found) return IRB_OUT_OF_MEMORY(error);
    reading r = {.table = table,
                 .names = {probes ? probe_names : names, names},
                 .paths = {probes ? paths + templates : paths, paths},
                 .pairs = found};
    irb_status status = irb_blame(path, read_rows(&r, skip_unknown, error), error);
    if (status != IRB_OK) {
        free(found);
        return status;
    }
    if (r.unknown_rows && observer)
        irb_note(observer, "%s: skipping rows with an unknown name: %zu of %zu, from %s", path,
                 r.unknown_rows, irb_table_rows(table), r.first_unknown.message);
    *pairs = found;
    *count = r.count;
    return IRB_OK;
}
