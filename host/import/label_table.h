/* Labels, sides, sessions and the user's own columns from a table. */
#ifndef IRB_IMPORT_LABEL_TABLE_H
#define IRB_IMPORT_LABEL_TABLE_H

#include "irisbatch/files.h"

/* Reads the table that the options name. Messages do not name it. */
irb_status irb_label_table_apply(irb_gallery *const *galleries, size_t count,
                                 const irb_load_options *options, irb_error *error);

#endif
