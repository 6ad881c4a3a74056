/* Which images under a folder are textures, and which mask belongs to each. */
#ifndef IRB_EYES_LISTING_H
#define IRB_EYES_LISTING_H

#include "import/sources.h"

typedef struct irb_listing {
    irb_naming naming;
    irb_sources textures; /* each one's `code` is the texture's file */
} irb_listing;

/* Finds at least one texture, or fails. Clear the listing even then. */
irb_status irb_listing_make(irb_listing *listing, const char *root, const irb_load_options *options,
                            irb_error *error);

static inline void irb_listing_clear(irb_listing *listing) {
    irb_sources_clear(&listing->textures);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_listing, irb_listing_clear)

#endif
