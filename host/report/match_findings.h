/* The audit and the searches of a match, as parts of its JSON and of its text. */
#ifndef IRB_REPORT_MATCH_FINDINGS_H
#define IRB_REPORT_MATCH_FINDINGS_H

#include "report/json.h"
#include "report/match.h"

json_t *irb_audit_json(const irb_match_result *result);
json_t *irb_identification_json(const irb_match_result *result);

void irb_audit_describe(GString *out, const irb_match_result *result);
void irb_identification_describe(GString *out, const irb_match_result *result);

#endif
