/* The names that files not yet moved to query.h, matcher.h and manifest.h still use. */
#ifndef IRB_MATCH_OLD_NAMES_H
#define IRB_MATCH_OLD_NAMES_H

#include "match/index.h"
#include "match/manifest.h"

#define irb_plan irb_query
#define irb_plan_create irb_query_create
#define irb_plan_free irb_query_free
#define irb_plan_pairs irb_query_pairs
#define irb_plan_next_row irb_query_next_row
#define IRB_GATE_ALL IRB_CUTOFF_ALL
typedef irb_manifest irb_outline;
#define irb_outline_has_intervals irb_manifest_has_intervals
#define irb_outline_entries irb_manifest_entries
#define gate_cell cutoff_cell

#endif
