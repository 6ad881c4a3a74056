/* From a tally to a result. Nothing else goes into one, so parts that merge into the same tally
 * give the same result. */
#ifndef IRB_CORE_RESULT_H
#define IRB_CORE_RESULT_H

#include "match/tally.h"

/* Takes over both arguments, even if it fails. The result's `run` is the caller's to fill. */
irb_status irb_result_create(irb_outline *outline, irb_tally *tally, irb_match_result **result,
                             irb_error *error);

/* The steps of that, in order. Each is false if out of memory. */
bool irb_result_evaluate(irb_match_result *result);
bool irb_result_resample(irb_match_result *result);
bool irb_result_audit(irb_match_result *result);
bool irb_result_identify(irb_match_result *result);

irb_named_pair irb_name_pair(const irb_match_result *result, const irb_kept *kept);

#endif
