/* Galleries made of other tools' files. */
#ifndef IRB_IO_FOREIGN_H
#define IRB_IO_FOREIGN_H

#include "irisbatch/files.h"

/* Refuses a format that does not exist. */
irb_status irb_foreign_check_options(const irb_load_options *options, irb_error *error);

/* Whether a file, by its name, could be another tool's. */
bool irb_foreign_claims(const char *path, const irb_load_options *options);

/* The mask that reading the single file `path` would read too, for the caller to g_free(); or NULL.
 */
char *irb_foreign_mask_of(const char *path, const irb_load_options *options);

/* Reads a folder of templates, or one file of them. The gallery has names but no labels. */
irb_status irb_foreign_read(const char *path, const irb_load_options *options,
                            irb_gallery **gallery, irb_error *error);

#endif
