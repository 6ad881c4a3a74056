/* Reads templates from one file after another into a gallery that grows. Messages do not name the
 * files. */
#ifndef IRB_IMPORT_READER_H
#define IRB_IMPORT_READER_H

#include "import/formats.h"
#include "import/labels.h"

typedef struct irb_reader {
    const irb_load_options *options;
    irb_layout_hints hints;
    const irb_format *format; /* the user's; otherwise NULL until the first template tells */
    bool whole_gallery;       /* the user named this one file, not a folder */
    size_t expected;          /* templates to make room for at first */

    irb_gallery *gallery; /* NULL until the first template; its own count is the room it has */
    size_t count;
    bool is_gallery_file;                /* what was read is irisbatch's own packed form, */
    bool is_plain_stack;                 /* or a plain array called "codes" */
    GPtrArray *names;                    /* of the templates; empty where their indices will do */
    GPtrArray *records[IRB_RECORD_KEYS]; /* for each key, the texts of the records that have it */
    GPtrArray *failures;                 /* a name and then a reason, for each failure to enrol */
} irb_reader;

/* What one file held. */
typedef struct irb_yield {
    size_t first, templates, failures;
    bool has_masks;
    bool has_key;                 /* its codes are under a name that says so */
    bool has_no_template;         /* it is sound, but about something else; the message says what */
    const irb_format *looks_like; /* whatever the user said */
    const irb_format *format; /* as it was read; may be NULL if it held only failures to enrol */
    irb_shape shape;
} irb_yield;

irb_status irb_reader_start(irb_reader *reader, const irb_load_options *options, irb_error *error);
void irb_reader_clear(irb_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_reader, irb_reader_clear)

/* Appends a file's templates and failures. One is called `name`, and several NAME/0, NAME/1 and so
 * on, or by their parents in the file. */
irb_status irb_reader_read(irb_reader *reader, const char *path, const char *name, irb_yield *yield,
                           irb_error *error);

/* The same for arrays in memory, which are a whole gallery and have no names. */
irb_status irb_reader_take(irb_reader *reader, const irb_container *arrays, irb_error *error);

/* Gives the templates of that yield their masks from another file. */
irb_status irb_reader_read_masks(irb_reader *reader, const char *path, const irb_yield *yield,
                                 irb_error *error);

/* Whether 1 in a mask is read as noise. */
bool irb_reader_masks_are_noise(const irb_reader *reader);

/* Checks the bits, and hands over the gallery with its names, failures, origin and shifts. */
irb_status irb_reader_finish(irb_reader *reader, irb_gallery **gallery, irb_error *error);

#endif
