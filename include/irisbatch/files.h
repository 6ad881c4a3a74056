/* Galleries on disk: NumPy's .npz, and folders of other tools' templates. */
#ifndef IRISBATCH_FILES_H
#define IRISBATCH_FILES_H

#include "gallery.h"

/* All zero is the default. */
typedef struct irb_load_options {
    const char *format;      /* NULL to recognise it */
    const char *eye_pattern; /* a regular expression whose groups, joined, give a name's label */
    irb_observer observer;
} irb_load_options;

/* Reads a gallery file or a folder of templates. `options` may be NULL. */
IRB_API irb_status irb_gallery_load(const char *path, const irb_load_options *options,
                                    irb_gallery **gallery, irb_error *error);

/* Writes a packed .npz, whole or not at all, readable by its owner alone. */
IRB_API irb_status irb_gallery_save(const irb_gallery *gallery, const char *path, irb_error *error);

#endif
