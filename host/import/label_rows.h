/* Joins the rows of a table to templates by name: one row for each, and no row for two. */
#ifndef IRB_IMPORT_LABEL_ROWS_H
#define IRB_IMPORT_LABEL_ROWS_H

#include "files/table.h"
#include "import/names.h"

/* Refuses a second row for the template `name`, if it says something else than the first. */
typedef irb_status irb_row_comparer(const void *context, const char *name, size_t first,
                                    size_t second, irb_error *error);

typedef struct irb_row_join {
    const irb_table *table;
    int name_column;
    irb_row_comparer *compare;
    const void *context;
} irb_row_join;

/* Sets *rows to the row of each template of each gallery in turn, for the caller to g_free(). Rows
 * that name no template are passed over, since a table may also cover other galleries. */
irb_status irb_rows_join(const irb_row_join *join, irb_gallery *const *galleries, size_t count,
                         size_t **rows, irb_error *error);

#endif
