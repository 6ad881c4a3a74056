/* Gives a gallery its labels from a table, a pattern, a dataset's naming or its file's arrays. */
#ifndef IRB_IMPORT_LABELS_H
#define IRB_IMPORT_LABELS_H

#include <glib.h>

#include "irisbatch/files.h"

#define IRB_NAME_HEADINGS "name|filename|file|filepath|path|image|imagename"
#define IRB_EYE_HEADINGS "eye|eyeid"

/* Refuses labelling options that can never work. Call it before reading anything large. */
irb_status irb_labels_check_options(const irb_load_options *options, irb_error *error);

/* Labels every template by its name, if the options say how, and sets any sides, sessions and other
 * columns that come with the labels. The galleries must have their `path`. */
irb_status irb_labels_apply_all(irb_gallery *const *galleries, size_t count,
                                const irb_load_options *options, irb_error *error);

/* Its case of a table, in label_table.c. Messages do not name the table. */
irb_status irb_label_table_apply(irb_gallery *const *galleries, size_t count,
                                 const irb_load_options *options, irb_error *error);

/* Labels and checks one gallery, which came from the folder or file `path`. */
irb_status irb_labels_apply(irb_gallery *gallery, const char *path, const irb_load_options *options,
                            irb_error *error);

irb_status irb_gallery_set_path(irb_gallery *gallery, const char *path, irb_error *error);

/* The index-th dataset that --naming knows; NULL past the last. */
const char *irb_naming_name(int index);

/* Whether neither the gallery nor the options give labels. */
bool irb_gallery_needs_labels(const irb_gallery *gallery, const irb_load_options *options);

/* Takes the texts of an array such as `eye`, one for each template, once the other columns are in.
 * They become the labels or the sides or, if the gallery has those, a column of their own. */
irb_status irb_gallery_add_eyes(irb_gallery *gallery, const char *key, const GPtrArray *eyes,
                                const irb_load_options *options, irb_error *error);

/* Labels a gallery that has no labels, if it has subjects and sides. */
irb_status irb_gallery_label_by_subject(irb_gallery *gallery, irb_error *error);

/* What a record, which is one template with a few values beside its bits, may say of it. */
enum { IRB_RECORD_LABEL, IRB_RECORD_SUBJECT, IRB_RECORD_SIDE, IRB_RECORD_EYE, IRB_RECORD_KEYS };
extern const char *const irb_record_keys[IRB_RECORD_KEYS];

/* Takes the texts that the records had under each key. A key counts only if every one had it. */
irb_status irb_gallery_add_records(irb_gallery *gallery, GPtrArray *const texts[IRB_RECORD_KEYS],
                                   const irb_load_options *options, irb_error *error);

#endif
