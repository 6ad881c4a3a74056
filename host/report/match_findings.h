/* The audit and the searches of a match, as parts of its JSON and of its text. */
#ifndef IRB_REPORT_MATCH_FINDINGS_H
#define IRB_REPORT_MATCH_FINDINGS_H

#include "report/json.h"
#include "report/match.h"

json_t *irb_audit_json(const irb_match_result *result);

/* Its "searches" is left empty, since as a tree they would take some 2 KB a candidate. */
json_t *irb_identification_json(const irb_match_result *result);
json_t *irb_search_json(const irb_match_result *result, const irb_search *search);

void irb_audit_describe(GString *out, const irb_match_result *result);
void irb_identification_describe(GString *out, const irb_match_result *result);

#endif
