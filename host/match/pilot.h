/* A small sample of a run's pairs, scored beforehand to learn where to set its gates. The sample
 * depends on the plan alone, so every device and every part of a run finds the same. */
#ifndef IRB_CORE_PILOT_H
#define IRB_CORE_PILOT_H

#include "match/tally.h"

/* Sets the outline's gate_cell, and `bound` to a pair that the last of the run's closest impostors
 * is sure to equal or beat, or to zeros if it knows none. */
irb_status irb_pilot_run(const irb_plan *plan, irb_outline *outline, irb_kept *bound,
                         irb_error *error);

#endif
