#include "files/table.h"

#include <string.h>

#include "base/util.h"
#include "files/folder.h"
#include "files/rows.h"

enum { MAX_TITLE_ROWS = 100, MAX_CELLS = 1 << 28, ABSENT = -1 };

typedef struct column_info {
    int position; /* in a row, or ABSENT */
    const char *heading;
    bool filled;
} column_info;

struct irb_table {
    const irb_table_form *form; /* only while it is being read */
    GArray *columns;            /* of column_info; on trial until `width` is set */
    int wanted;                 /* of the columns, how many are the form's */
    size_t width;               /* the cells in the first row */
    GStringChunk *text;
    GPtrArray *cells; /* [rows][columns] */
    GArray *numbers;  /* [rows] of size_t */
};

static column_info *column_at(const irb_table *table, int column) {
    return &g_array_index(table->columns, column_info, column);
}

static void add_column(irb_table *table, int position, const char *heading) {
    g_autofree char *text = heading ? irb_text_from_bytes(heading) : NULL;
    column_info added = {position, text ? g_string_chunk_insert(table->text, text) : NULL, false};
    g_array_append_val(table->columns, added);
}

/* Whether the heading is the first in a list such as "name|file". */
static bool is_first_choice(const char *heading, const char *choices) {
    for (;; heading++, choices++) {
        heading += strspn(heading, " _-#\"");
        choices += strspn(choices, " _-#\"");
        if (!*choices || *choices == '|') return !*heading;
        if (g_ascii_tolower(*heading) != g_ascii_tolower(*choices)) return false;
    }
}

static const char *next_choice(const char *choices) {
    const char *bar = strchr(choices, '|');
    return bar ? bar + 1 : NULL;
}

bool irb_heading_is(const char *heading, const char *choices) {
    if (!*heading) return false;
    while (choices && !is_first_choice(heading, choices)) choices = next_choice(choices);
    return choices != NULL;
}

/* Sets *repeated if two cells have the heading that is found. */
static int position_of(const irb_row *row, const char *choices, const char **repeated) {
    int position = ABSENT;
    for (; choices && position == ABSENT; choices = next_choice(choices))
        for (size_t i = 0; i < row->count; i++) {
            if (!*row->cells[i] || !is_first_choice(row->cells[i], choices)) continue;
            if (position != ABSENT) *repeated = row->cells[i];
            position = i;
        }
    return position;
}

static bool is_taken(const irb_table *table, int position) {
    for (int column = 0; column < table->wanted; column++)
        if (column_at(table, column)->position == position) return true;
    return false;
}

/* Gives the table its columns, if the row is the header. */
static irb_status try_header(irb_table *table, const irb_row *row, irb_error *error) {
    const irb_table_form *form = table->form;
    const char *repeated = NULL;
    int found = 0;
    g_array_set_size(table->columns, 0);
    for (int column = 0; column < form->count; column++) {
        int position = position_of(row, form->columns[column], &repeated);
        if (position == ABSENT && column < form->required) return IRB_OK;
        add_column(table, position, position == ABSENT ? NULL : row->cells[position]);
        found += position != ABSENT;
    }
    if (found < IRB_MAX(form->fewest, 1)) return IRB_OK;

    table->width = row->count;
    table->wanted = form->count;
    for (size_t i = 0; i < row->count; i++)
        if (*row->cells[i] && !is_taken(table, i)) add_column(table, i, row->cells[i]);
    if (!repeated) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "two columns are headed '%s'; rename one", repeated);
}

static const char *cell_in_row(const irb_row *row, const column_info *column) {
    bool there = column->position != ABSENT && (size_t)column->position < row->count;
    return there ? row->cells[column->position] : "";
}

/* False for a row with nothing wanted in it, and for the header again, as where two tables were
 * joined. */
static bool holds_data(const irb_table *table, const irb_row *row) {
    for (int i = 0; i < table->wanted; i++) {
        const column_info *column = column_at(table, i);
        const char *cell = cell_in_row(row, column);
        if (*cell && !is_first_choice(cell, column->heading)) return true;
    }
    return table->wanted == 0;
}

/* A note in another encoding is no reason to stop, but a name or a label is. */
static irb_status keep_cell(irb_table *table, const irb_row *row, int index, irb_error *error) {
    column_info *column = column_at(table, index);
    const char *cell = cell_in_row(row, column);
    g_autofree char *converted = g_utf8_validate(cell, -1, NULL) ? NULL : irb_text_from_bytes(cell);
    if (converted && (index < table->wanted || !table->wanted))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "row %zu: its %s is not UTF-8; save the table as 'CSV UTF-8'", row->number,
                        column->heading ? column->heading : "text");
    column->filled |= *cell != '\0';
    g_ptr_array_add(table->cells,
                    *cell ? g_string_chunk_insert(table->text, converted ? converted : cell) : "");
    return IRB_OK;
}

static irb_status keep_row(irb_table *table, const irb_row *row, irb_error *error) {
    for (size_t i = table->width; i < row->count; i++)
        if (*row->cells[i])
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "row %zu has more cells than the first; quote any text that holds the "
                            "separator",
                            row->number);
    if (table->cells->len > MAX_CELLS)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it is past the limit of %d cells", MAX_CELLS);
    for (guint column = 0; column < table->columns->len; column++)
        IRB_TRY(keep_cell(table, row, column, error));
    g_array_append_val(table->numbers, row->number);
    return IRB_OK;
}

static irb_status take_under_header(void *context, const irb_row *row, irb_error *error) {
    irb_table *table = context;
    if (table->width) return holds_data(table, row) ? keep_row(table, row, error) : IRB_OK;
    if (row->number > MAX_TITLE_ROWS) return IRB_CANCELLED;
    return try_header(table, row, error);
}

/* Without a header, the separator is one that cuts the first row. */
static irb_status take_without_header(void *context, const irb_row *row, irb_error *error) {
    irb_table *table = context;
    if (!table->width) {
        for (size_t i = 0; i < row->count; i++)
            if (*row->cells[i]) add_column(table, i, NULL);
        if (table->columns->len < 2) return IRB_CANCELLED;
        table->width = column_at(table, table->columns->len - 1)->position + 1;
    }
    return keep_row(table, row, error);
}

/* Tries each separator until one gives the table its columns. */
static irb_status parse(irb_table *table, const char *text, size_t size, irb_row_taker *take,
                        irb_error *error) {
    for (const char *separator = IRB_SEPARATORS; *separator; separator++) {
        g_array_set_size(table->columns, 0);
        irb_status status = irb_rows_parse(text, size, *separator, take, table, error);
        if (table->width) return status;
    }
    return IRB_OK;
}

static irb_status no_header(const irb_table_form *form, irb_error *error) {
    g_autoptr(GString) wanted = g_string_new(NULL);
    for (int i = 0; i < IRB_MAX(form->required, form->fewest); i++)
        g_string_append_printf(wanted, "%s'%.*s'", i ? " and " : "",
                               (int)strcspn(form->columns[i], "|"), form->columns[i]);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "it needs a header row with the columns %s, separated by commas, semicolons or "
                    "tabs",
                    wanted->str);
}

irb_status irb_table_read_form(const char *path, const irb_table_form *form, irb_table **table,
                               irb_error *error) {
    *table = NULL;
    g_autofree char *text = NULL;
    size_t size;
    IRB_TRY(irb_text_read(path, &text, &size, error));
    g_autoptr(irb_table) made = g_new(irb_table, 1);
    *made = (irb_table){.form = form,
                        .columns = g_array_new(FALSE, FALSE, sizeof(column_info)),
                        .text = g_string_chunk_new(1 << 16),
                        .cells = g_ptr_array_new(),
                        .numbers = g_array_new(FALSE, FALSE, sizeof(size_t))};
    if (form->count) IRB_TRY(parse(made, text, size, take_under_header, error));
    if (!made->width && form->header_optional)
        IRB_TRY(parse(made, text, size, take_without_header, error));
    if (!made->width) return no_header(form, error);
    *table = g_steal_pointer(&made);
    return IRB_OK;
}

void irb_table_free(irb_table *table) {
    if (!table) return;
    g_array_unref(table->columns);
    g_string_chunk_free(table->text);
    g_ptr_array_unref(table->cells);
    g_array_unref(table->numbers);
    g_free(table);
}

size_t irb_table_rows(const irb_table *table) {
    return table->numbers->len;
}

int irb_table_columns(const irb_table *table) {
    return table->columns->len;
}

bool irb_table_has_header(const irb_table *table) {
    return table->wanted > 0;
}

const char *irb_table_heading(const irb_table *table, int column) {
    return column_at(table, column)->heading;
}

bool irb_table_has(const irb_table *table, int column) {
    return column_at(table, column)->filled;
}

const char *irb_table_cell(const irb_table *table, size_t row, int column) {
    return table->cells->pdata[row * table->columns->len + column];
}

size_t irb_table_row_number(const irb_table *table, size_t row) {
    return g_array_index(table->numbers, size_t, row);
}
