#ifndef IRB_CORE_SETS_H
#define IRB_CORE_SETS_H

#include "match/plan.h"

/* Fills the plan's sets and what describes them. Call irb_sets_free even after a failure. */
irb_status irb_sets_create(irb_plan *plan, const irb_gallery *gallery, const irb_gallery *probes,
                           const irb_match_options *options, irb_error *error);
void irb_sets_free(irb_plan *plan);

#endif
