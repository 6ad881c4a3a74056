/* Finds which of a folder's files are templates, by trying a few of each kind, and accounts for the
 * rest once those are read. */
#ifndef IRB_IMPORT_SURVEY_H
#define IRB_IMPORT_SURVEY_H

#include "import/reader.h"
#include "import/sources.h"

/* Reads a file and keeps nothing of it. `format` may be NULL. */
irb_status irb_try_file(const char *path, const irb_load_options *options, const irb_format *format,
                        irb_yield *trial, irb_error *error);

/* Gives the templates' format, which may stay NULL, and how their files are named. */
irb_status irb_survey_folder(const irb_folder *folder, const irb_load_options *options,
                             const irb_format **format, irb_naming *naming, irb_error *error);

/* Whether a file's name ends as a mask's does. */
bool irb_is_named_as_mask(const char *file, const irb_load_options *options);

/* How the masks of codes in this format are named. */
irb_file_kind irb_mask_kind(const irb_format *format, const irb_load_options *options);

/* Refuses an unread file that seems to be a template or a mask, and counts the others by kind in a
 * note. In `sources`, a file that held no template has no `stem`. */
irb_status irb_account_for_leftovers(const irb_folder *folder, const irb_sources *sources,
                                     const irb_reader *reader, bool has_masks, irb_error *error);

irb_status irb_refuse_unpaired_mask(const char *path, irb_error *error);

/* Whether any part of a path has the word, as "masks/a" does and "unmasked/a" does not. */
bool irb_path_says_mask(const char *path);

#endif
