/* Accounts for the files of a folder that were read as neither a code nor a mask. */
#ifndef IRB_IMPORT_LEFTOVERS_H
#define IRB_IMPORT_LEFTOVERS_H

#include "import/reader.h"
#include "import/sources.h"

/* Refuses one that seems to be a template or a mask, and counts the rest by kind in a note. In
 * `sources`, those that gave nothing have lost their `stem`. */
irb_status irb_account_for_leftovers(const irb_folder *folder, const irb_sources *sources,
                                     const irb_reader *reader, bool has_masks, irb_error *error);

irb_status irb_refuse_unpaired_mask(const char *path, irb_error *error);

/* Whether any part of a path has the word, as "masks/a" does and "unmasked/a" does not. */
bool irb_path_says_mask(const char *path);

#endif
