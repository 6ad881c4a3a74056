/* A resident index: a gallery that stays ready to be searched, on its devices, and can grow. */
#ifndef IRISBATCH_INDEX_H
#define IRISBATCH_INDEX_H

#include "match.h"

/* One thread may use an index at a time. */
typedef struct irb_index irb_index;

/* Copies the gallery, and opens the devices. Of the options it takes those that define a score:
 * shifts, min_bits, rotation, one comparator, its model or typical_bits, same_side and
 * cross_session. It refuses the others. Labels play no part, so a model's training eyes stay in.
 * Defaults are settled here, and do not change as templates are added. No argument is needed after
 * the call, and `options` and `run` may be NULL. */
IRB_API irb_status irb_index_create(const irb_gallery *gallery, const irb_match_options *options,
                                    const irb_run_options *run, irb_index **index,
                                    irb_error *error);
IRB_API void irb_index_free(irb_index *index);

/* Appends copies of more templates. If they are refused, the index is as it was. */
IRB_API irb_status irb_index_add(irb_index *index, const irb_gallery *more, irb_error *error);

IRB_API size_t irb_index_count(const irb_index *index);

/* A template's name, or NULL if it has none. It is valid until the next irb_index_add. */
IRB_API const char *irb_index_name(const irb_index *index, size_t position);

/* A template that a search found. A place with no candidate has index -1 and score NaN. */
typedef struct irb_candidate {
    double score;
    int index;                   /* in the order in which templates were added */
    int shift, differing, valid; /* at the shift with the least HD */
} irb_candidate;

/* Fills found[probes][top] with each probe's closest templates, best first. Scores that share a
 * step of the grid are ranked by index. A failed pair is no candidate, and nor is a probe's own
 * template: one with the same name and bits. `observer` may be NULL. */
IRB_API irb_status irb_index_search(irb_index *index, const irb_gallery *probes, int top,
                                    const irb_observer *observer, irb_candidate *found,
                                    irb_error *error);

#endif
