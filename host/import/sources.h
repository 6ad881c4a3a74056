/* Decides which files hold a format's templates, what they are named, and which mask is whose. */
#ifndef IRB_IO_SOURCES_H
#define IRB_IO_SOURCES_H

#include "import/formats/format.h"

typedef struct irb_source {
    char *stem;        /* the path under the folder, less the suffix and extension */
    char *code, *mask; /* paths to open; `mask` may be NULL */
} irb_source;

typedef struct irb_sources {
    const irb_format *format;
    const char *code_suffix;
    bool suffix_guessed; /* no file had the usual one, so every file that is no mask is a code */
    irb_source *items;
    size_t count;
} irb_sources;

/* Finds the files that are codes by their names; perhaps none. */
void irb_sources_in_folder(irb_sources *sources, const irb_format *format, const irb_folder *folder,
                           const irb_load_options *options);
void irb_sources_in_file(irb_sources *sources, const irb_format *format, const char *path,
                         const irb_load_options *options);

/* Gives each code its mask, or names one that lacks it. `folder` is NULL for a single file. */
irb_status irb_sources_pair(irb_sources *sources, const irb_folder *folder,
                            const irb_load_options *options, irb_error *error);

void irb_sources_clear(irb_sources *sources);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_sources, irb_sources_clear)

#endif
