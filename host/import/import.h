/* Reading galleries of templates. Each source is read by itself, and then all are joined with their
 * labels and checked together. */
#ifndef IRB_IMPORT_IMPORT_H
#define IRB_IMPORT_IMPORT_H

#include <glib.h>

#include "irisbatch/files.h"

/* A source that has been read, but not yet labelled. */
typedef struct irb_input {
    const char *path;
    irb_gallery *gallery;
} irb_input;

/* Refuses options that can never work. Call it before reading anything large. */
irb_status irb_import_check_options(const irb_load_options *options, irb_error *error);

/* Reads the gallery file, other tool's file or folder of templates at input->path. */
irb_status irb_import_read(irb_input *input, const irb_load_options *options, irb_error *error);

/* Labels the inputs, and refuses what is wrong among them. */
irb_status irb_import_join(irb_input *inputs, size_t count, const irb_load_options *options,
                           irb_error *error);

void irb_input_clear(irb_input *input);

#endif
