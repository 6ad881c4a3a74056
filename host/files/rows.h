/* Text as rows of cells, as spreadsheets and scripts save it. Messages do not name the file. */
#ifndef IRB_FILES_ROWS_H
#define IRB_FILES_ROWS_H

#include <glib.h>

#include "irisbatch/base.h"

/* The separators, in the order in which they are tried. */
#define IRB_SEPARATORS ",;\t| "

/* Reads UTF-8 or UTF-16 as UTF-8, less any byte order mark. The caller g_free()s it. */
irb_status irb_text_read(const char *path, char **text, size_t *size, irb_error *error);

typedef struct irb_row {
    char **cells; /* without quotes or surrounding blanks; valid only during the call */
    size_t count;
    size_t number; /* the one that a spreadsheet shows beside it */
} irb_row;

/* May return IRB_CANCELLED to have no more rows, which is no failure. */
typedef irb_status irb_row_taker(void *context, const irb_row *row, irb_error *error);

/* Hands every row that is not empty to `take`. A run of spaces is one separator. */
irb_status irb_rows_parse(const char *text, size_t size, char separator, irb_row_taker *take,
                          void *context, irb_error *error);

#endif
