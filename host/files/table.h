/* Tables as spreadsheets save them: UTF-8 or UTF-16, with commas, semicolons or tabs, any line
 * ends, titles above the header, empty rows, and other columns in any order. */
#ifndef IRB_IO_TABLE_H
#define IRB_IO_TABLE_H

#include <glib.h>

#include "irisbatch/base.h"

enum { IRB_TABLE_MAX_COLUMNS = 8 };

typedef struct irb_table irb_table;

/* Reads the named columns, of which the first `required` must be there. Headings may be in any
 * letter case, with spaces or underscores. With `columns` NULL there is no header, and each row has
 * `count` cells. Messages do not name the file: see irb_blame(). */
irb_status irb_table_read(const char *path, const char *const *columns, int count, int required,
                          irb_table **table, irb_error *error);
void irb_table_free(irb_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_table, irb_table_free)

/* Rows below the header that have anything in the named columns. */
size_t irb_table_rows(const irb_table *table);

/* Whether any row has something in the column, which is an index into `columns`. */
bool irb_table_has(const irb_table *table, int column);

/* UTF-8 without surrounding spaces; never NULL. */
const char *irb_table_cell(const irb_table *table, size_t row, int column);

/* For messages: the number that a spreadsheet shows beside the row. */
size_t irb_table_row_number(const irb_table *table, size_t row);

#endif
