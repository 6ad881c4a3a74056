#include "io/labels.h"

#include <string.h>

#include "core/gallery.h"
#include "core/util.h"
#include "io/folder.h"
#include "io/names.h"
#include "io/table.h"

typedef struct naming {
    const char *name;
    const char *pattern; /* its groups are the eye; one named `side` is also the side */
} naming;

#define CASIA_EYE "(S\\d{4})(?<side>[LR])\\d\\d[^/]*$"

static const naming namings[] = {
    {"casia-v1", "(?<!\\d)(\\d{3})_[12]_\\d[^/]*$"},
    {"casia-interval", CASIA_EYE},
    {"casia-lamp", CASIA_EYE},
    {"casia-thousand", CASIA_EYE},
    {"iitd", "(?<!\\d)(\\d{3})/\\d\\d_(?<side>[LR])[^/]*$"},
    {"mmu1", "([^/]+)/(?<side>left|right)/[^/]+$"},
    {"mmu2", "(?:^|/)(\\d{4,5})\\d\\d(?!\\d)[^/]*$"},
    {"ubiris-v1", "Img_(\\d+)_[12]_\\d[^/]*$"},
};

const char *irb_naming_name(int index) {
    return index >= 0 && (size_t)index < IRB_LENGTH(namings) ? namings[index].name : NULL;
}

static irb_status compile_naming(const char *name, GRegex **pattern, irb_error *error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < IRB_LENGTH(namings); i++) {
        if (g_ascii_strcasecmp(name, namings[i].name) == 0) {
            *pattern = g_regex_new(namings[i].pattern, G_REGEX_CASELESS, 0, NULL);
            return IRB_OK;
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", namings[i].name);
    }
    return IRB_FAIL(error, IRB_ERROR_USAGE, "unknown --naming '%s'; choose from %s", name,
                    known->str);
}

/* Leaves `pattern` NULL if the options give none. */
static irb_status compile_pattern(const irb_load_options *options, GRegex **pattern,
                                  irb_error *error) {
    if (!!options->labels + !!options->eye_pattern + !!options->naming > 1)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "give only one of --labels, --eye-pattern and --naming");
    if (options->naming) return compile_naming(options->naming, pattern, error);
    if (!options->eye_pattern) return IRB_OK;
    g_autoptr(GError) failure = NULL;
    if ((*pattern = g_regex_new(options->eye_pattern, 0, 0, &failure))) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "--eye-pattern: %s", failure->message);
}

irb_status irb_labels_check_options(const irb_load_options *options, irb_error *error) {
    g_autoptr(GRegex) pattern = NULL;
    return compile_pattern(options, &pattern, error);
}

/* "L" or "R" for the ways that people write them, else NULL. */
static const char *side_of(const char *text) {
    static const char *const words[] = {"L", "R", "left", "right", "OS", "OD"};
    for (size_t i = 0; i < IRB_LENGTH(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0) return words[i % 2];
    return NULL;
}

/* Digits are kept apart from digits and letters from letters, or (1, 11) would be (11, 1). */
static void join_group(GString *label, const char *group) {
    const char *last = label->len ? &label->str[label->len - 1] : "";
    if ((g_ascii_isdigit(*last) && g_ascii_isdigit(*group)) ||
        (g_ascii_isalpha(*last) && g_ascii_isalpha(*group)))
        g_string_append_c(label, '_');
    g_string_append(label, group);
}

/* The eye in a name; empty if the pattern finds none. */
static char *eye_in(const GMatchInfo *match, bool any_case) {
    GString *label = g_string_new(NULL);
    int groups = g_regex_get_capture_count(g_match_info_get_regex(match));
    for (int i = groups ? 1 : 0; i <= groups && g_match_info_matches(match); i++) {
        g_autofree char *group = g_match_info_fetch(match, i);
        if (group) join_group(label, group);
    }
    return g_string_free(any_case ? g_string_ascii_up(label) : label, FALSE);
}

static irb_status label_by_pattern(irb_gallery *gallery, size_t index, const GRegex *pattern,
                                   const irb_load_options *options, irb_error *error) {
    irb_name_buffer buffer;
    const char *name = irb_gallery_name(gallery, index, &buffer);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern, name, 0, &match);
    g_autofree char *eye = eye_in(match, options->naming);
    if (!*eye)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%s '%s' finds no eye in the name '%s' (a name is the path under the "
                        "folder, less its extension)",
                        options->naming ? "--naming" : "--eye-pattern",
                        options->naming ? options->naming : options->eye_pattern, name);
    IRB_TRY(irb_gallery_set_text(gallery, IRB_LABEL, index, eye, error));
    if (g_regex_get_string_number(pattern, "side") < 0) return IRB_OK;
    g_autofree char *side = g_match_info_fetch_named(match, "side");
    if (!side || !*side) return IRB_FAIL(error, IRB_ERROR_INPUT, "'%s' names no side", name);
    return irb_gallery_set_text(gallery, IRB_SIDE, index, side_of(side) ? side_of(side) : side,
                                error);
}

/* The label table's columns are the gallery's fields, and then two that only serve a check. */
enum { SUBJECT = IRB_FIELDS, PERSON, COLUMNS, REQUIRED_COLUMNS = 2 };
static const char *const columns[COLUMNS] = {
    [IRB_NAME] = "name",       [IRB_LABEL] = "eye",   [IRB_SIDE] = "side",
    [IRB_SESSION] = "session", [SUBJECT] = "subject", [PERSON] = "person"};

/* The row that describes a template. */
typedef struct claim {
    size_t row;
    enum { UNCLAIMED, BY_NAME, BY_PATH } strength;
    size_t rival; /* an equally good row that says otherwise, if `disputed` is a field */
    irb_field disputed;
} claim;

static const char *cell_text(const irb_table *table, size_t row, irb_field field) {
    const char *text = irb_table_cell(table, row, field);
    return field == IRB_SIDE && side_of(text) ? side_of(text) : text;
}

static void stake_claim(claim *held, claim staked, const irb_table *table) {
    if (staked.strength > held->strength) *held = staked;
    if (staked.strength < held->strength || held->disputed) return;
    for (irb_field field = IRB_SESSION; field >= IRB_LABEL; field--)
        if (strcmp(cell_text(table, held->row, field), cell_text(table, staked.row, field)) != 0) {
            held->rival = staked.row;
            held->disputed = field;
        }
}

/* A table may also cover other galleries. So rows that name nothing here are passed over, and of
 * "gallery/1.png" and "probes/1.png" the one that agrees with `origin` wins. */
static irb_status find_claims(const irb_gallery *gallery, const char *origin,
                              const irb_table *table, claim *claims, irb_error *error) {
    g_autoptr(irb_names) names = irb_names_new(gallery);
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
        bool by_path = irb_name_fits_path(name, folder, irb_gallery_name(gallery, index, &buffer));
        stake_claim(&claims[index], (claim){.row = row, .strength = by_path ? BY_PATH : BY_NAME},
                    table);
    }
    return IRB_OK;
}

static irb_status label_by_claim(irb_gallery *gallery, size_t index, const irb_table *table,
                                 const claim *held, irb_error *error) {
    irb_name_buffer buffer;
    const char *name = irb_gallery_name(gallery, index, &buffer);
    if (held->strength == UNCLAIMED)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "no row names the template '%s'; add one", name);
    size_t number = irb_table_row_number(table, held->row);
    if (held->disputed)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "'%s' is given two %ss: '%s' in row %zu and '%s' in row %zu", name,
                        columns[held->disputed], cell_text(table, held->row, held->disputed),
                        number, cell_text(table, held->rival, held->disputed),
                        irb_table_row_number(table, held->rival));
    for (irb_field field = IRB_LABEL; field < IRB_FIELDS; field++) {
        if (!irb_table_has(table, field)) continue;
        const char *text = cell_text(table, held->row, field);
        if (!*text)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu gives '%s' no %s", number, name,
                            columns[field]);
        IRB_TRY(irb_gallery_set_text(gallery, field, index, text, error));
    }
    return IRB_OK;
}

/* "e1" and "E1" could be two eyes or a slip of the hand, and the error rates depend on which. */
static irb_status check_spelling(const irb_table *table, irb_field field, irb_error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < irb_table_rows(table); row++) {
        const char *text = cell_text(table, row, field);
        char *key = irb_name_fold(text);
        const char *earlier = g_hash_table_lookup(seen, key);
        g_hash_table_insert(seen, key, (char *)text);
        if (earlier && strcmp(earlier, text) != 0)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "row %zu: is the %s '%s' the same as '%s'? Spell them alike, or tell "
                            "them apart by more than letter case and leading zeros",
                            irb_table_row_number(table, row), columns[field], text, earlier);
    }
    return IRB_OK;
}

/* Datasets' own tables often have a person, and an `eye` that is only left or right. */
static irb_status check_eyes_are_not_sides(const irb_table *table, irb_error *error) {
    enum { MOST_ROWS_OF_ONE_PERSON = 40 };
    for (size_t row = 0; row < irb_table_rows(table); row++)
        if (!side_of(irb_table_cell(table, row, IRB_LABEL))) return IRB_OK;
    if (!irb_table_has(table, SUBJECT) && !irb_table_has(table, PERSON) &&
        irb_table_rows(table) <= MOST_ROWS_OF_ONE_PERSON)
        return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "the column 'eye' says only left or right; it must tell every eye from every "
                    "other, as 017L does");
}

static irb_status label_by_table(irb_gallery *gallery, const char *origin, const char *path,
                                 irb_error *error) {
    g_autoptr(irb_table) table = NULL;
    IRB_TRY(irb_table_read(path, columns, COLUMNS, REQUIRED_COLUMNS, &table, error));
    g_autofree claim *claims = g_try_new0(claim, gallery->count);
    if (!claims) return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(find_claims(gallery, origin, table, claims, error));
    for (size_t i = 0; i < gallery->count; i++)
        IRB_TRY(label_by_claim(gallery, i, table, &claims[i], error));
    for (irb_field field = IRB_LABEL; field < IRB_FIELDS; field++)
        IRB_TRY(check_spelling(table, field, error));
    return check_eyes_are_not_sides(table, error);
}

irb_status irb_labels_apply(irb_gallery *gallery, const char *origin,
                            const irb_load_options *options, irb_error *error) {
    g_autoptr(GRegex) pattern = NULL;
    IRB_TRY(compile_pattern(options, &pattern, error));
    if (options->labels)
        return irb_blame(options->labels, label_by_table(gallery, origin, options->labels, error),
                         error);
    for (size_t i = 0; pattern && i < gallery->count; i++)
        IRB_TRY(irb_blame(origin, label_by_pattern(gallery, i, pattern, options, error), error));
    return IRB_OK;
}
