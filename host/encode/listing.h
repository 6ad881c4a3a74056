/* Which images under a folder are textures, and which mask belongs to each. */
#ifndef IRB_ENCODE_LISTING_H
#define IRB_ENCODE_LISTING_H

#include <glib.h>

#include "irisbatch/files.h"

typedef struct irb_listed_image {
    char *path; /* by which to open it */
    char *name; /* under its folder, less its extension and any ending that says what it is */
    const struct irb_listed_image *partner; /* a texture's mask or a mask's texture, or NULL */
} irb_listed_image;

/* Arrays of irb_listed_image pointers, in the order of their files. */
typedef struct irb_listing {
    GPtrArray *textures, *masks;
} irb_listing;

/* Finds at least one texture, or fails. Clear the listing even then. */
irb_status irb_listing_make(irb_listing *listing, const char *folder,
                            const irb_load_options *options, irb_error *error);
void irb_listing_clear(irb_listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_listing, irb_listing_clear)

#endif
