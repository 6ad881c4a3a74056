#include "files/table.h"

#include <csv.h>
#include <string.h>

#include "base/util.h"
#include "files/folder.h"

enum { MAX_FILE_BYTES = 1 << 30, MAX_TITLE_ROWS = 100, PARSE_BYTES = 1 << 14, ABSENT = -1 };

struct irb_table {
    int count; /* of named columns */
    bool filled[IRB_TABLE_MAX_COLUMNS];
    GStringChunk *text;
    GPtrArray *cells; /* [rows][count] */
    GArray *numbers;  /* [rows] of size_t */
};

/* One attempt at the file, with one separator. */
typedef struct parse {
    irb_table *table;
    const char *const *columns;
    int required;
    int position[IRB_TABLE_MAX_COLUMNS]; /* of each named column in a row */
    size_t width;                        /* the header's cells; 0 until it is met */
    GPtrArray *row;                      /* the cells so far */
    size_t number;                       /* of that row */
    int last_end;
    bool given_up; /* on this separator */
    irb_status status;
    irb_error *error;
} parse;

static bool is_blank(gunichar character) {
    return g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT;
}

/* Pasted text brings no-break and zero-width spaces, and a file's first cell may bring a BOM. */
static char *trimmed(const char *text, size_t size) {
    if (!g_utf8_validate_len(text, size, NULL)) return g_strndup(text, size);
    const char *end = text + size;
    while (text < end && is_blank(g_utf8_get_char(text))) text = g_utf8_next_char(text);
    while (text < end && is_blank(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return g_strndup(text, end - text);
}

static bool is_heading(const char *cell, const char *column) {
    for (; *cell; cell++)
        if (!strchr(" _-#\"", *cell) && g_ascii_tolower(*cell) != *column++) return false;
    return !*column;
}

static irb_status try_header(parse *reading) {
    const char *repeated = NULL;
    for (int column = 0; column < reading->table->count; column++) {
        reading->position[column] = ABSENT;
        for (guint i = 0; i < reading->row->len; i++) {
            if (!is_heading(reading->row->pdata[i], reading->columns[column])) continue;
            if (reading->position[column] != ABSENT) repeated = reading->columns[column];
            reading->position[column] = i;
        }
        if (column < reading->required && reading->position[column] == ABSENT) return IRB_OK;
    }
    reading->width = reading->row->len;
    if (!repeated) return IRB_OK;
    return IRB_FAIL(reading->error, IRB_ERROR_INPUT, "two columns are headed '%s'; rename one",
                    repeated);
}

/* Without a header, the first row that is not empty must have just the columns wanted. */
static void try_as_first_row(parse *reading) {
    int filled = 0, count = reading->table->count;
    for (guint i = 0; i < reading->row->len; i++) filled += *(char *)reading->row->pdata[i] != '\0';
    for (int column = 0; column < count; column++) reading->position[column] = column;
    if (filled == count) reading->width = count;
    reading->given_up = filled && filled != count;
}

static const char *cell_in_row(const parse *reading, int column) {
    int position = reading->position[column];
    return position != ABSENT && (guint)position < reading->row->len ? reading->row->pdata[position]
                                                                     : "";
}

/* False for an empty row, and for the header again, as where two tables were joined. */
static bool holds_data(const parse *reading) {
    bool empty = true, header = reading->columns;
    for (int column = 0; column < reading->table->count; column++) {
        const char *cell = cell_in_row(reading, column);
        empty &= !*cell;
        if (header && column < reading->required)
            header = is_heading(cell, reading->columns[column]);
    }
    return !empty && !header;
}

static irb_status keep_row(parse *reading) {
    irb_table *table = reading->table;
    for (size_t i = reading->width; i < reading->row->len; i++)
        if (*(char *)reading->row->pdata[i])
            return IRB_FAIL(reading->error, IRB_ERROR_INPUT,
                            "row %zu has more cells than the first; quote any text that holds the "
                            "separator",
                            reading->number);
    for (int column = 0; column < table->count; column++) {
        const char *cell = cell_in_row(reading, column);
        if (!g_utf8_validate(cell, -1, NULL))
            return IRB_FAIL(reading->error, IRB_ERROR_INPUT,
                            "row %zu: its %s is not UTF-8; save the table as 'CSV UTF-8'",
                            reading->number, reading->columns ? reading->columns[column] : "text");
        table->filled[column] |= *cell != '\0';
        g_ptr_array_add(table->cells, g_string_chunk_insert(table->text, cell));
    }
    g_array_append_val(table->numbers, reading->number);
    return IRB_OK;
}

static void on_cell(void *text, size_t size, void *context) {
    parse *reading = context;
    g_ptr_array_add(reading->row, trimmed(size ? text : "", size));
}

static void on_row(int end, void *context) {
    parse *reading = context;
    bool rest_of_crlf = end == '\n' && reading->last_end == '\r' && reading->row->len == 0;
    reading->last_end = end;
    if (rest_of_crlf || reading->status != IRB_OK || reading->given_up) return;
    if (!reading->width && !reading->columns) try_as_first_row(reading);
    if (reading->width)
        reading->status = holds_data(reading) ? keep_row(reading) : IRB_OK;
    else if (reading->columns)
        reading->status = try_header(reading);
    g_ptr_array_set_size(reading->row, 0);
    reading->given_up |= !reading->width && reading->number > MAX_TITLE_ROWS;
    reading->number++;
}

/* Leaves `width` 0 if no row is the header under this separator. */
static irb_status parse_text(parse *reading, const char *text, size_t size, char separator) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, separator);
    reading->row = g_ptr_array_new_with_free_func(g_free);
    reading->number = 1;
    for (size_t done = 0; done < size && !reading->status && !reading->given_up;
         done += PARSE_BYTES) {
        size_t part = IRB_MIN(PARSE_BYTES, size - done);
        if (csv_parse(&parser, text + done, part, on_cell, on_row, reading) != part)
            reading->status = IRB_OUT_OF_MEMORY(reading->error);
    }
    /* An open quote would otherwise swallow the rest of the file. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, on_cell, on_row, reading) != 0 && reading->width && !reading->status)
        reading->status = IRB_FAIL(reading->error, IRB_ERROR_INPUT,
                                   "row %zu opens a quote that is never closed", reading->number);
    csv_free(&parser);
    g_ptr_array_unref(reading->row);
    return reading->status;
}

static irb_status read_text(const char *path, char **text, size_t *size, irb_error *error) {
    IRB_TRY(irb_file_read(path, MAX_FILE_BYTES, text, size, error));
    if (g_str_has_prefix(*text, "\xff\xfe") || g_str_has_prefix(*text, "\xfe\xff")) {
        g_autofree char *wide = *text;
        *text = g_convert(wide, *size, "UTF-8", "UTF-16", NULL, size, NULL);
    }
    if (*text && strlen(*text) == *size) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "not a text table; save it as 'CSV UTF-8'");
}

static irb_table *new_table(int count) {
    irb_table *table = g_new(irb_table, 1);
    *table = (irb_table){.count = count,
                         .text = g_string_chunk_new(1 << 16),
                         .cells = g_ptr_array_new(),
                         .numbers = g_array_new(FALSE, FALSE, sizeof(size_t))};
    return table;
}

irb_status irb_table_read(const char *path, const char *const *columns, int count, int required,
                          irb_table **table, irb_error *error) {
    *table = NULL;
    g_autofree char *text = NULL;
    size_t size;
    IRB_TRY(read_text(path, &text, &size, error));
    size_t bom = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    g_autoptr(irb_table) made = new_table(count);
    for (const char *separator = columns ? ",;\t|" : ",;\t| "; *separator; separator++) {
        parse reading = {.table = made, .columns = columns, .required = required, .error = error};
        IRB_TRY(parse_text(&reading, text + bom, size - bom, *separator));
        if (!reading.width) continue;
        *table = g_steal_pointer(&made);
        return IRB_OK;
    }
    if (!columns)
        return IRB_FAIL(
            error, IRB_ERROR_INPUT,
            "its rows need %d cells each, separated by commas, semicolons, tabs or a space", count);
    g_autoptr(GString) wanted = g_string_new(NULL);
    for (int i = 0; i < required; i++)
        g_string_append_printf(wanted, "%s'%s'", i ? " and " : "", columns[i]);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "it needs a header row with the columns %s, separated by commas, semicolons or "
                    "tabs",
                    wanted->str);
}

void irb_table_free(irb_table *table) {
    if (!table) return;
    g_string_chunk_free(table->text);
    g_ptr_array_unref(table->cells);
    g_array_unref(table->numbers);
    g_free(table);
}

size_t irb_table_rows(const irb_table *table) {
    return table->numbers->len;
}

bool irb_table_has(const irb_table *table, int column) {
    return table->filled[column];
}

const char *irb_table_cell(const irb_table *table, size_t row, int column) {
    return table->cells->pdata[row * table->count + column];
}

size_t irb_table_row_number(const irb_table *table, size_t row) {
    return g_array_index(table->numbers, size_t, row);
}
