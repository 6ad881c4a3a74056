/* Galleries on disk: NumPy's .npz, and folders of other tools' templates. */
#ifndef IRISBATCH_FILES_H
#define IRISBATCH_FILES_H

#include "gallery.h"

/* All zero is the default. */
typedef struct irb_load_options {
    /* At most one source of labels. It replaces any that the gallery holds. */
    const char *labels;      /* a table of name and eye, or of name, subject and side */
    const char *eye_pattern; /* a regular expression whose groups, joined, give a name's label */
    const char *naming;      /* a dataset whose pattern is known; see irb_choice_name */
    const char *name_column, *eye_column; /* other headings in the table */

    /* For a code and its mask in two files. */
    const char *masks;       /* the masks' folder, or the mask of a single file */
    const char *code_suffix; /* what follows a template's name in its code's file, as "_code" */
    const char *mask_suffix; /* the same for its mask */
    /* For both in one file: their arrays' names. */
    const char *code_key, *mask_key;

    /* Which bit is which, where the files do not say. */
    const char *format;     /* a tool's name; NULL to recognise it */
    const char *axes;       /* a template's axes in order, as "rings,angles,planes" */
    const char *shape;      /* planes, rings and angles, as "2x8x128", for flat rows */
    const char *mask_means; /* what 1 in a mask is: "valid" or "noise" */
    int scales;             /* the filter scales in Masek's files, which do not store it; 0 for 1 */

    /* For eye images and textures. */
    const char *encoder; /* "masek", "ma" or "ising" */
    const char *circles; /* a table of each image's pupil and iris */

    int threads;      /* for images, and for a large gallery file; 0 for one per core */
    bool trust_input; /* accept a gallery or labels that look misread */

    irb_observer observer;
    /* As in irb_run_options. Bits that would take over a quarter of it are kept in a private file
     * with no name, in $TMPDIR or /var/tmp, and come into memory as they are used. */
    uint64_t memory;
} irb_load_options;

/* Reads a gallery file or a folder of templates. `options` may be NULL. */
IRB_API irb_status irb_gallery_load(const char *path, const irb_load_options *options,
                                    irb_gallery **gallery, irb_error *error);

/* Reads several together, such as a gallery and its probes. That is safer than one by one: it
 * refuses a row of the label table or a mask that would serve templates of two. After a failure
 * all `galleries` are NULL. */
IRB_API irb_status irb_gallery_load_all(const char *const *paths, size_t count,
                                        const irb_load_options *options, irb_gallery **galleries,
                                        irb_error *error);

/* Writes a packed .npz, whole or not at all, readable by its owner alone. */
IRB_API irb_status irb_gallery_save(const irb_gallery *gallery, const char *path, irb_error *error);

#endif
