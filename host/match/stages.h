/* Scoring a tile on a device when it has searches.
 *
 * A device reads the searches' cutoffs once for each call, so a search that has met few pairs would
 * have most of a large tile returned. The tile is therefore scored in stages that double in size,
 * and the cutoffs are lowered between them. A search for the top 10 that meets 100,000 templates
 * then has about 10 pairs returned in each of 13 stages, and only the best of those are delivered.
 */
#ifndef IRB_MATCH_STAGES_H
#define IRB_MATCH_STAGES_H

#include "match/device_tiles.h"

typedef struct irb_staged_searches {
    size_t top;
    _Atomic int *a_cutoffs, *b_cutoffs; /* the tile's own, to be lowered; B may have none */
    /* Sets the cutoffs of these rows afresh, from what other workers have delivered meanwhile. */
    void (*refresh)(void *context, size_t a_begin, size_t a_end);
    void *context;
} irb_staged_searches;

/* As irb_tile_score_warily. The sink gets nothing until the last stage is done. */
irb_status irb_tile_score_in_stages(const irb_query *query, const irb_worker *worker,
                                    const irb_tile *tile, const int *fixed_cutoffs,
                                    irb_staged_searches searches, const irb_sink *sink,
                                    uint64_t *digest, irb_error *error);

#endif
