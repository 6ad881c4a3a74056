/* Lists of pairs on disk. */
#ifndef IRISBATCH_PAIRS_H
#define IRISBATCH_PAIRS_H

#include "gallery.h"

/* Reads a table of two names a row into irb_match_options.pairs and pair_count; the caller free()s
 * *pairs. A name that no template has is an error, unless its rows are to be skipped. `probes` and
 * `observer` may be NULL. */
IRB_API irb_status irb_pairs_load(const char *path, const irb_gallery *gallery,
                                  const irb_gallery *probes, bool skip_unknown,
                                  const irb_observer *observer, uint32_t **pairs, size_t *count,
                                  irb_error *error);

#endif
