/* What labels must be, whether they come from a table, a pattern, a file or Python. */
#ifndef IRB_IMPORT_LABEL_CHECKS_H
#define IRB_IMPORT_LABEL_CHECKS_H

#include "irisbatch/gallery.h"

/* Refuses empty labels and, unless the gallery is trusted, those that would pair the wrong
 * templates: missing ones such as "nan", two spellings of one, and a person or a side as an eye. */
irb_status irb_gallery_check_labels(const irb_gallery *gallery, irb_error *error);

/* Refuses a side or session that one gallery spells otherwise than another, as "left" and "L". */
irb_status irb_galleries_check_fields(const irb_gallery *const *galleries, size_t count,
                                      irb_error *error);

/* Whether programs or people write this for no value. */
bool irb_text_is_missing(const char *text);

/* "L" or "R" for the ways that people write them; any other text as it is. */
const char *irb_side_text(const char *text);

/* Whether the text is one of those ways. */
bool irb_text_is_side(const char *text);

#endif
