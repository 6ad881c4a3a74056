/* The host's side of the comparators: their names, and their parameters in fixed point. */
#ifndef IRB_CORE_COMPARATORS_H
#define IRB_CORE_COMPARATORS_H

#include "match/plan.h"

/* Lists the comparators asked for in `rules`, each once. */
irb_status irb_comparators_list(const irb_match_options *options, irb_rules *rules,
                                irb_error *error);

/* Completes the plan's rules and makes its tables. Needs its shape, shifts and sets. */
irb_status irb_comparators_prepare(irb_plan *plan, const irb_match_options *options,
                                   irb_error *error);

#endif
