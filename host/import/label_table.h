/* Labels, sides and sessions from a table. */
#ifndef IRB_IO_LABEL_TABLE_H
#define IRB_IO_LABEL_TABLE_H

#include "irisbatch/files.h"

/* `origin` is the gallery's folder or file. Messages do not name the table. */
irb_status irb_label_table_apply(irb_gallery *gallery, const char *origin,
                                 const irb_load_options *options, irb_error *error);

/* Whether programs or people write this for no value. As an eye, it would pair up strangers. */
bool irb_text_is_missing(const char *text);

/* "L" or "R" for the ways that people write them; any other text as it is. */
const char *irb_side_text(const char *text);

#endif
