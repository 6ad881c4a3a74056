/* What a reader of another tool's templates provides, and what it is given. */
#ifndef IRB_IO_FORMATS_FORMAT_H
#define IRB_IO_FORMATS_FORMAT_H

#include "files/folder.h"
#include "gallery/gallery.h"
#include "irisbatch/files.h"

/* A gallery that grows as files are read. */
typedef struct irb_collector {
    const irb_load_options *options;
    bool whole_gallery; /* the user named this one file, not a folder */
    size_t expected;    /* templates to make room for at first */
    size_t count;
    irb_gallery *gallery; /* NULL until the first template; its own count is the room it has */
} irb_collector;

/* Appends `count` templates with all bits 0 and valid. Refuses a shape unlike the earlier ones. */
irb_status irb_collector_grow(irb_collector *templates, irb_shape shape, size_t count,
                              irb_error *error);

/* Appends one from bytes of 0 or 1, [planes][rings][angles]. A NULL mask is valid throughout. */
irb_status irb_collector_add(irb_collector *templates, irb_shape shape, const uint8_t *code,
                             const uint8_t *mask, irb_error *error);

void irb_collector_clear(irb_collector *templates);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_collector, irb_collector_clear)

/* Files are told apart by extension, and by the suffix between the template's name and that. */
typedef struct irb_file_kind {
    const char *extensions, *suffix;
} irb_file_kind;

/* Readers' messages do not name the file; their caller does. */
typedef struct irb_format {
    const char *name;
    const char *assumed; /* what the files do not say, for the note; may be NULL */
    int shifts;          /* the tool's usual */
    irb_file_kind code, mask;
    /* The tool prescribes no names: codes may lack their suffix, and masks may be absent. */
    bool free_naming;
    bool masks_optional; /* any one file may lack its mask, whatever its neighbours have */

    /* Appends the file's templates. A sound file that is about something else has none. */
    irb_status (*read)(const char *path, irb_collector *templates, irb_error *error);
    /* Fills the packed masks of the `count` templates from one code file. NULL where that has them.
     */
    irb_status (*read_mask)(const char *path, irb_shape shape, size_t count, uint8_t *masks,
                            irb_error *error);
} irb_format;

extern const irb_format irb_open_iris, irb_usit, irb_masek, irb_osiris, irb_hdbif, irb_sic_gen_text,
    irb_sic_gen_bitmap, irb_numpy;

#endif
