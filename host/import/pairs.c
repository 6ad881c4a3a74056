/* Lists of pairs, by name. A list is read in one way throughout: the same two columns, with the
 * probe in the same one. Where two ways fit and give different pairs, it is refused. */
#include "irisbatch/pairs.h"

#include <string.h>

#include "base/util.h"
#include "files/folder.h"
#include "files/table.h"
#include "import/names.h"

enum { PROBE, GALLERY };

/* These headings say which column holds the probes. The neutral ones do not. */
#define PROBE_HEADINGS "a|probe|query"
#define GALLERY_HEADINGS "b|gallery|reference|enrolled"
static const char *const headings[2] = {
    PROBE_HEADINGS "|name1|image1|template1|file1|filename1|path1|img1",
    GALLERY_HEADINGS "|name2|image2|template2|file2|filename2|path2|img2",
};

typedef struct pair_list {
    const irb_table *table;
    const irb_names *names[2]; /* of the probes and of the gallery; perhaps the same */
    size_t templates[2];
} pair_list;

/* One way to read the list. */
typedef struct reading {
    int columns[2]; /* of the probe and of the gallery template */
    size_t fits;    /* rows in which both names are found */
} reading;

static bool has_probes(const pair_list *list) {
    return list->names[PROBE] != list->names[GALLERY];
}

static bool is_found(size_t index) {
    return index != IRB_NAME_UNKNOWN && index != IRB_NAME_AMBIGUOUS;
}

/* A file of scores puts an apostrophe before a name that a spreadsheet would run. */
static size_t look_up(const irb_names *names, const char *name) {
    size_t index = irb_names_find(names, name);
    return index == IRB_NAME_UNKNOWN && *name == '\'' ? irb_names_find(names, name + 1) : index;
}

/* "enrol/1.png" is not the probe "1", if the gallery is the folder "enrol" and has a "1" too. */
static size_t find(const pair_list *list, int side, const char *name) {
    size_t index = look_up(list->names[side], name);
    if (!is_found(index) || !has_probes(list) || !strpbrk(name, "/\\")) return index;
    irb_place place = irb_names_place(list->names[side], name, index);
    if (place == IRB_PLACE_HERE) return index;
    size_t rival = look_up(list->names[!side], name);
    bool outranked = is_found(rival) && irb_names_place(list->names[!side], name, rival) > place;
    return outranked ? IRB_NAME_UNKNOWN : index;
}

static const char *name_at(const pair_list *list, const reading *way, size_t row, int side) {
    return irb_table_cell(list->table, row, way->columns[side]);
}

static bool find_pair(const pair_list *list, const reading *way, size_t row, size_t pair[2]) {
    for (int side = 0; side < 2; side++)
        pair[side] = find(list, side, name_at(list, way, row, side));
    return is_found(pair[PROBE]) && is_found(pair[GALLERY]);
}

static reading tried(const pair_list *list, int probe_column, int gallery_column) {
    reading way = {{probe_column, gallery_column}, 0};
    size_t pair[2];
    for (size_t row = 0; row < irb_table_rows(list->table); row++)
        way.fits += find_pair(list, &way, row, pair);
    return way;
}

static reading reversed(const reading *way) {
    return (reading){{way->columns[GALLERY], way->columns[PROBE]}, 0};
}

/* Whether a column could say genuine or impostor: it has at most two values. */
static bool is_flag(const irb_table *table, int column) {
    const char *first = irb_table_cell(table, 0, column), *second = NULL;
    for (size_t row = 1; row < irb_table_rows(table); row++) {
        const char *cell = irb_table_cell(table, row, column);
        if (strcmp(cell, first) == 0) continue;
        if (second && strcmp(cell, second) != 0) return false;
        second = cell;
    }
    return true;
}

static size_t most_fits(const pair_list *list, int first) {
    size_t fits = tried(list, first, first + 1).fits;
    size_t backwards = has_probes(list) ? tried(list, first + 1, first).fits : 0;
    return IRB_MAX(fits, backwards);
}

/* Protocols often put a flag or a score before or after the two names. */
static irb_status choose_columns(const pair_list *list, int *first, irb_error *error) {
    const irb_table *table = list->table;
    *first = 0;
    if (irb_table_has_header(table) || irb_table_columns(table) == 2) return IRB_OK;
    if (irb_table_columns(table) == 3) {
        size_t leading = most_fits(list, 0), trailing = most_fits(list, 1);
        bool flag_first = is_flag(table, 0), flag_last = is_flag(table, 2);
        *first = leading && trailing ? flag_first : trailing > 0;
        if (!leading || !trailing || flag_first != flag_last) return IRB_OK;
    }
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "it is not clear which of its %d columns hold the two names; add a header row "
                    "that calls them 'probe' and 'gallery'",
                    irb_table_columns(table));
}

/* Whether any name in the list is both a probe's and a gallery template's. */
static bool has_shared_name(const pair_list *list, const reading *way) {
    for (size_t row = 0; row < irb_table_rows(list->table); row++)
        for (int side = 0; side < 2; side++) {
            const char *name = name_at(list, way, row, side);
            if (is_found(find(list, !side, name)) && is_found(find(list, side, name))) return true;
        }
    return false;
}

/* The first row that fits both ways and then gives two different pairs; or SIZE_MAX. */
static size_t first_row_in_doubt(const pair_list *list, const reading *one, const reading *other) {
    size_t a[2], b[2];
    for (size_t row = 0; row < irb_table_rows(list->table); row++)
        if (find_pair(list, one, row, a) && find_pair(list, other, row, b) &&
            memcmp(a, b, sizeof a) != 0)
            return row;
    return SIZE_MAX;
}

/* Puts the probes' column first in `way`. Sets *any_order if each name tells by itself whether it
 * is a probe's. */
static irb_status choose_order(const pair_list *list, reading *way, bool *any_order,
                               irb_error *error) {
    const irb_table *table = list->table;
    *any_order = has_probes(list) && !has_shared_name(list, way);
    if (!has_probes(list) || *any_order) return IRB_OK;
    if (irb_table_has_header(table) &&
        irb_heading_is(irb_table_heading(table, PROBE), PROBE_HEADINGS))
        return IRB_OK;

    reading forwards = tried(list, way->columns[0], way->columns[1]);
    reading backwards = tried(list, way->columns[1], way->columns[0]);
    *way = backwards.fits > forwards.fits ? backwards : forwards;
    if (way->fits == irb_table_rows(table) && forwards.fits != backwards.fits) return IRB_OK;
    size_t row = first_row_in_doubt(list, &forwards, &backwards);
    if (row == SIZE_MAX) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "row %zu: either of '%s' and '%s' could be the probe; add a header row that "
                    "gives the order, 'probe,gallery' or 'gallery,probe'",
                    irb_table_row_number(table, row), name_at(list, way, row, 0),
                    name_at(list, way, row, 1));
}

/* The pairs found so far. */
typedef struct harvest {
    uint32_t *pairs;
    size_t count;
    const char **paths[2]; /* each template's first name in the list that has a folder */
    size_t unknown_rows;
    irb_error first_unknown;
} harvest;

/* Folders that a template's name lacks are passed over, so "day1/a" and "day2/a" both find "a". */
static irb_status check_one_place(const char **earlier, const char *name, size_t number,
                                  irb_error *error) {
    if (!strpbrk(name, "/\\")) return IRB_OK;
    if (!*earlier) *earlier = name;
    if (strcmp(*earlier, name) == 0 || irb_names_share_folder(*earlier, name)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "row %zu: '%s' and '%s' are in different folders but fit one template; match "
                    "the folder that holds both",
                    number, *earlier, name);
}

static irb_status read_row(const pair_list *list, reading way, bool any_order, size_t row,
                           harvest *found, irb_error *error) {
    size_t number = irb_table_row_number(list->table, row), pair[2], other[2];
    if (!*name_at(list, &way, row, 0) || !*name_at(list, &way, row, 1))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu has one name; a pair needs two", number);
    reading backwards = reversed(&way);
    if (!find_pair(list, &way, row, pair) && any_order && find_pair(list, &backwards, row, other)) {
        way = backwards;
        memcpy(pair, other, sizeof pair);
    }
    for (int side = 0; side < 2; side++) {
        const char *name = name_at(list, &way, row, side);
        const char *place = has_probes(list) && side == PROBE ? "probes" : "gallery";
        if (pair[side] == IRB_NAME_AMBIGUOUS)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "row %zu: '%s' fits more than one template of the %s; give its full "
                            "name, with its folders",
                            number, name, place);
        if (pair[side] != IRB_NAME_UNKNOWN) continue;
        if (!found->unknown_rows++)
            irb_error_set(&found->first_unknown, "row %zu: '%s' is not in the %s%s", number, name,
                          place, number == 1 ? " (a header should read 'a,b')" : "");
        return IRB_OK;
    }
    for (int side = 0; side < 2; side++) {
        IRB_TRY(check_one_place(&found->paths[side][pair[side]], name_at(list, &way, row, side),
                                number, error));
        found->pairs[2 * found->count + side] = pair[side];
    }
    found->count++;
    return IRB_OK;
}

static irb_status read_rows(const pair_list *list, harvest *found, irb_error *error) {
    size_t rows = irb_table_rows(list->table);
    if (!rows) return IRB_FAIL(error, IRB_ERROR_INPUT, "it lists no pair");
    int first;
    IRB_TRY(choose_columns(list, &first, error));
    reading way = {{first, first + 1}, 0};
    bool any_order;
    IRB_TRY(choose_order(list, &way, &any_order, error));

    g_autofree const char **paths =
        g_try_new0(const char *, list->templates[GALLERY] + list->templates[PROBE]);
    if (!paths || !(found->pairs = calloc(rows, 2 * sizeof *found->pairs)))
        return IRB_OUT_OF_MEMORY(error);
    found->paths[GALLERY] = paths;
    found->paths[PROBE] = has_probes(list) ? paths + list->templates[GALLERY] : paths;
    for (size_t row = 0; row < rows; row++)
        IRB_TRY(read_row(list, way, any_order, row, found, error));
    return IRB_OK;
}

static irb_status check_unknown(const harvest *found, bool skip_unknown, irb_error *error) {
    if (!found->count)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s, and no row names two templates that are there",
                        found->first_unknown.message);
    if (!found->unknown_rows || skip_unknown) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s (rows with an unknown name: %zu of %zu); correct the list, or leave such "
                    "rows out with --skip-unknown",
                    found->first_unknown.message, found->unknown_rows,
                    found->unknown_rows + found->count);
}

irb_status irb_pairs_load(const char *path, const irb_gallery *gallery, const irb_gallery *probes,
                          bool skip_unknown, const irb_observer *observer, uint32_t **pairs,
                          size_t *count, irb_error *error) {
    static const irb_table_form form = {headings, 2, .required = 2, .header_optional = true};
    *pairs = NULL;
    *count = 0;
    g_autoptr(irb_table) table = NULL;
    IRB_TRY(irb_blame(path, irb_table_read_form(path, &form, &table, error), error));
    g_autoptr(irb_names) names = irb_names_new(gallery);
    g_autoptr(irb_names) probe_names = probes ? irb_names_new(probes) : NULL;
    const pair_list list = {table,
                            {probes ? probe_names : names, names},
                            {probes ? irb_gallery_count(probes) : 0, irb_gallery_count(gallery)}};
    harvest found = {0};
    irb_status status = read_rows(&list, &found, error);
    if (status == IRB_OK) status = check_unknown(&found, skip_unknown, error);
    if (status != IRB_OK) {
        free(found.pairs);
        return irb_blame(path, status, error);
    }
    if (found.unknown_rows && observer)
        irb_note(observer, "%s: skipping rows with an unknown name: %zu of %zu, from %s", path,
                 found.unknown_rows, irb_table_rows(table), found.first_unknown.message);
    *pairs = found.pairs;
    *count = found.count;
    return IRB_OK;
}
