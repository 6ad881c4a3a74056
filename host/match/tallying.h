/* A run in progress: from a request to a tally of any stretches of its tiles. */
#ifndef IRB_CORE_TALLYING_H
#define IRB_CORE_TALLYING_H

#include "match/crew.h"
#include "match/tally.h"

typedef struct irb_tallying {
    irb_plan *plan;
    irb_outline *outline;
    irb_tally *tally; /* starts empty; between runs, it may be loaded, merged into or replaced */
    uint64_t tiles;   /* of the whole run */
    irb_crew crew;

    irb_kept bound;            /* from the pilot */
    struct irb_lookout *posts; /* one for each of the crew's hands, if the run has searches */
} irb_tallying;

/* `options` and `run` are not NULL. Call irb_tallying_close even after a failure. */
irb_status irb_tallying_open(irb_tallying *t, const irb_gallery *gallery, const irb_gallery *probes,
                             const irb_match_options *options, const irb_run_options *run,
                             irb_error *error);

/* Adds the tiles from *next up to `end` to the tally, and moves *next past them. However it ends,
 * the tally has gained exactly the tiles before *next, unless the crew is spoiled. Progress counts
 * the pairs of this stretch. */
irb_status irb_tallying_run(irb_tallying *t, uint64_t *next, uint64_t end,
                            const irb_observer *observer, irb_error *error);

/* The same for stretches from `supply`. However it ends, the tally has gained all that were drawn,
 * unless the crew is spoiled. Progress has no total. */
irb_status irb_tallying_draw(irb_tallying *t, irb_supply supply, const irb_observer *observer,
                             irb_error *error);

/* Closes the crew, and hands the outline and the tally over to a result, whose `run` is the
 * caller's to fill. */
irb_status irb_tallying_finish(irb_tallying *t, irb_match_result **result, irb_error *error);

/* Frees all that `t` still points to. */
void irb_tallying_close(irb_tallying *t);

#endif
