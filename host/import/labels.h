/* Gives a gallery its labels from a table, a pattern or a dataset's naming. */
#ifndef IRB_IO_LABELS_H
#define IRB_IO_LABELS_H

#include "irisbatch/files.h"

/* Refuses labelling options that can never work. Call it before reading anything large. */
irb_status irb_labels_check_options(const irb_load_options *options, irb_error *error);

/* Labels every template by its name, and sets sides and sessions where the source has them. Does
 * nothing if the options give no source. `origin` is the folder or file that the gallery came from.
 */
irb_status irb_labels_apply(irb_gallery *gallery, const char *origin,
                            const irb_load_options *options, irb_error *error);

#endif
