/* Scores as text, a pair a row. A file is parsed a piece at a time, so it may be of any size. */
#include <math.h>
#include <sys/stat.h>

#include "files/folder.h"
#include "files/rows.h"
#include "files/table.h"
#include "report/evaluate/score_file.h"

enum { PIECE_BYTES = 1 << 20, MOST_TITLE_ROWS = 10, MOST_PYEER_CELLS = 8 };
enum { SCORE, A, B, GENUINE, A_EYE, B_EYE, ROLES, NONE = -1, LAST = -2 };

/* The last of each are bob's. */
static const char *const headings[ROLES] = {
    [SCORE] = "score|distance|similarity",
    [A] = "a|probe|name1|image1|template1|file1|probetemplateid",
    [B] = "b|gallery|reference|name2|image2|template2|file2|bioreftemplateid",
    [GENUINE] = "genuine",
    [A_EYE] = "probesubjectid",
    [B_EYE] = "biorefsubjectid"};

/* Files without a header, by their number of columns. */
static const int bare_columns[][ROLES] = {
    [2] = {1, NONE, NONE, 0, NONE, NONE}, /* bob.measure: 1 or -1, and the score */
    [3] = {2, 0, 1, NONE, NONE, NONE},
    [4] = {3, 2, 0, NONE, 1, 0}, /* bob: claimed id, real id, probe, score */
    [5] = {4, 3, 1, NONE, 2, 0}, /* the same, with the model second */
};

typedef struct {
    irb_score_file *file;
    char separator; /* 0 until the first row has been seen */
    int columns[ROLES];
    size_t width;       /* cells in a row; 0 for any number */
    size_t header_row;  /* 0 if there is none */
    size_t rows_before; /* the piece in hand */
    bool genuine;       /* of all of a PyEER file's rows */
    bool below_title;   /* the first row was neither a header nor a pair */
    bool may_be_bobs;   /* the third column of some row is a name */
    GString *key;
} reader;

static bool read_number(char *text, double *value) {
    *value = NAN;
    if (!*text || g_str_equal(text, "NA") || g_str_equal(text, "None")) return true;
    char *end, *comma = strchr(text, ',');
    if (comma) *comma = '.';
    *value = g_ascii_strtod(text, &end);
    return !*end;
}

static bool read_class(const char *text, bool *genuine) {
    static const char *const words[][2] = {
        {"0", "1"}, {"-1", "1"}, {"0.0", "1.0"}, {"false", "true"}, {"impostor", "genuine"}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i / 2][ *genuine = i % 2]) == 0) return true;
    return false;
}

static bool is_fraction(const char *text) {
    char *end;
    g_ascii_strtod(text, &end);
    return !*end && strchr(text, '.');
}

/* Looks for the header or the first pair, as one separator would split it. */
static irb_status find_columns(void *context, const irb_row *row, irb_error *error) {
    (void)error;
    reader *r = context;
    if (row->cells[0][0] == '#' && row->count < 3) return IRB_OK;
    for (int role = 0; role < ROLES; role++) {
        r->columns[role] = NONE;
        for (size_t c = row->count; c--;)
            if (irb_heading_is(row->cells[c] + strspn(row->cells[c], "# "), headings[role]))
                r->columns[role] = (int)c;
    }
    const int *at = r->columns;
    double score;
    if (at[SCORE] != NONE &&
        (at[GENUINE] != NONE || MIN(at[A], at[B]) != NONE || MIN(at[A_EYE], at[B_EYE]) != NONE)) {
        r->header_row = row->number;
        r->width = row->count;
    } else if (!r->below_title && !g_str_has_prefix(row->cells[0], "sep=") && row->count >= 2 &&
               row->count < G_N_ELEMENTS(bare_columns) && (row->count < 4 || r->separator == ' ') &&
               read_number(row->cells[row->count - 1], &score)) {
        memcpy(r->columns, bare_columns[row->count], sizeof r->columns);
        r->width = row->count;
    }
    r->below_title = true;
    return r->width || row->number > MOST_TITLE_ROWS ? IRB_CANCELLED : IRB_OK;
}

static irb_status find_form(reader *r, const char *text, size_t size, irb_error *error) {
    for (const char *separator = IRB_SEPARATORS; *separator && !r->width; separator++) {
        r->separator = *separator;
        r->below_title = false;
        irb_rows_parse(text, size, r->separator, find_columns, r, NULL);
    }
    if (!r->width)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "its first row should name the columns a, b and score, and may name "
                        "genuine; PyEER's files should end in _genuine.txt and _impostor.txt");
    int *at = r->columns;
    r->file->says_eyes = MIN(at[A_EYE], at[B_EYE]) != NONE;
    r->file->says_genuine = at[GENUINE] != NONE;
    if (r->file->says_eyes && MIN(at[A], at[B]) == NONE) at[A] = at[A_EYE], at[B] = at[B_EYE];
    return IRB_OK;
}

static uint32_t name_of(reader *r, const irb_row *row, int role, int eye_role) {
    const char *text = row->cells[r->columns[role]];
    /* --scores puts an apostrophe before what a spreadsheet would run. */
    if (text[0] == '\'' && text[1] && strchr("=+-@", text[1])) text++;
    if (!r->file->says_eyes) return irb_score_file_name(r->file, text);
    /* bob's names need not differ between eyes, nor between probes and references. */
    const char *eye = row->cells[r->columns[eye_role]];
    g_string_assign(r->key, role == A ? "probes/" : "references/");
    g_string_append(g_string_append_c(g_string_append(r->key, eye), '/'), text);
    uint32_t number = irb_score_file_name(r->file, r->key->str);
    irb_scored_name *name = irb_scored_name_at(r->file, number);
    if (!name->eye) name->eye = g_string_chunk_insert_const(r->file->texts, eye);
    return number;
}

static irb_status take_row(void *context, const irb_row *row, irb_error *error) {
    reader *r = context;
    const int *at = r->columns;
    size_t number = r->rows_before + row->number;
    if (number <= r->header_row || (!r->header_row && row->cells[0][0] == '#')) return IRB_OK;
    if (r->width && row->count != r->width)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu has %zu cells, and the first has %zu",
                        number, row->count, r->width);
    if (at[SCORE] == LAST && row->count > (is_fraction(row->cells[0]) ? 1 : MOST_PYEER_CELLS))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "row %zu seems to have several scores; put each on a row of its own",
                        number);
    irb_score score = {0};
    char *text = row->cells[at[SCORE] == LAST ? (int)row->count - 1 : at[SCORE]];
    if (!read_number(text, &score.distance))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu has '%s' for a score", number, text);
    /* A run without labels leaves the column empty. */
    if (at[GENUINE] != NONE && number == r->header_row + 1 && !*row->cells[at[GENUINE]] &&
        MIN(at[A], at[B]) != NONE) {
        r->columns[GENUINE] = NONE;
        r->file->says_genuine = false;
    }
    bool genuine = r->genuine;
    if (at[GENUINE] != NONE && !read_class(row->cells[at[GENUINE]], &genuine))
        return IRB_FAIL(
            error, IRB_ERROR_INPUT,
            "row %zu has '%s' where 1 should mark a genuine pair, and 0 or -1 an impostor", number,
            row->cells[at[GENUINE]]);
    score.genuine = genuine;
    if (!r->may_be_bobs && row->count > 2)
        r->may_be_bobs = !is_fraction(row->cells[2]) && !read_class(row->cells[2], &genuine);
    if (MIN(at[A], at[B]) != NONE) {
        if (!*row->cells[at[A]] || !*row->cells[at[B]])
            return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu lacks a name", number);
        score.a = name_of(r, row, A, A_EYE);
        score.b = name_of(r, row, B, B_EYE);
    }
    return irb_score_file_add(r->file, score, error);
}

/* The bytes up to the last end of a line that is outside quotes. Those lines are added to *rows. */
static size_t whole_rows(const char *text, size_t size, size_t *rows) {
    size_t whole = 0;
    bool quoted = false;
    for (size_t i = 0; i + 1 < size; i++) {
        quoted ^= text[i] == '"';
        if (quoted || (text[i] != '\n' && (text[i] != '\r' || text[i + 1] == '\n'))) continue;
        whole = i + 1;
        ++*rows;
    }
    return whole;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static irb_status read_path(reader *r, const char *path, irb_error *error) {
    g_autoptr(FILE) stream = fopen(path, "rbe");
    if (!stream) return IRB_READ_FAILED(error);
    struct stat about = {0};
    fstat(fileno(stream), &about);
    g_autofree char *piece = g_malloc0(PIECE_BYTES + 1);
    for (size_t size = 0, done = 0; !feof(stream);) {
        size += fread(piece + size, 1, PIECE_BYTES - size, stream);
        if (ferror(stream)) return IRB_READ_FAILED(error);
        if (memchr(piece, '\0', size))
            return IRB_FAIL(error, IRB_ERROR_INPUT, "not a text table; save it as 'CSV UTF-8'");
        size_t rows = r->rows_before, whole = feof(stream) ? size : whole_rows(piece, size, &rows);
        if (size && !whole)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "row %zu does not end; is a quote left open?",
                            rows + 1);
        size_t mark = !done && g_str_has_prefix(piece, "\ufeff") ? 3 : 0;
        if (!r->separator) IRB_TRY(find_form(r, piece + mark, whole - mark, error));
        IRB_TRY(irb_rows_parse(piece + mark, whole - mark, r->separator, take_row, r, error));
        if (!done && !feof(stream)) IRB_TRY(irb_score_file_label(r->file, true, error));
        memmove(piece, piece + whole, size -= whole);
        r->rows_before = rows;
        done += whole;
        IRB_TRY(irb_progress(r->file->observer, done, MAX((size_t)about.st_size, done), error));
    }
    if (r->header_row || !r->file->says_eyes || r->may_be_bobs) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "its %zu columns are not bob's, whose third is a name; add a first row that "
                    "names the columns a, b and score, and any others",
                    r->width);
}

GStrv irb_pyeer_paths(const char *path) {
    static const char *const endings[] = {"_impostor.txt", "_genuine.txt"};
    size_t stem = strlen(path);
    for (int i = 0; i < 2; i++)
        if (g_str_has_suffix(path, endings[i])) stem -= strlen(endings[i]);
    GStrv paths = g_new0(char *, 3);
    for (int i = 0; i < 2; i++) paths[i] = g_strdup_printf("%.*s%s", (int)stem, path, endings[i]);
    if (path[stem] ||
        (!g_file_test(path, G_FILE_TEST_EXISTS) && g_file_test(paths[1], G_FILE_TEST_EXISTS)))
        return paths;
    g_strfreev(paths);
    return NULL;
}

irb_status irb_score_rows_read(irb_score_file *file, irb_error *error) {
    g_autoptr(GString) key = g_string_new(NULL);
    g_auto(GStrv) pyeer = irb_pyeer_paths(file->path);
    if (!pyeer) return read_path(&(reader){.file = file, .key = key}, file->path, error);
    file->says_genuine = true;
    for (int genuine = 0; genuine < 2; genuine++) {
        reader r = {file, ' ', {LAST, NONE, NONE, NONE, NONE, NONE}, .genuine = genuine};
        irb_status status = read_path(&r, pyeer[genuine], error);
        IRB_TRY(g_str_equal(pyeer[genuine], file->path) ? status
                                                        : irb_blame(pyeer[genuine], status, error));
    }
    return IRB_OK;
}
