/* The audit and the searches of a match, as parts of its JSON and of its text. */
#ifndef IRB_REPORT_MATCH_FINDINGS_H
#define IRB_REPORT_MATCH_FINDINGS_H

#include "report/json.h"
#include "report/match.h"

static inline json_t *irb_count_if(bool defined, uint64_t count) {
    return defined ? json_integer((json_int_t)count) : json_null();
}

json_t *irb_audit_json(const irb_match_result *result);
json_t *irb_identification_json(const irb_match_result *result);

void irb_audit_describe(GString *out, const irb_match_result *result);
void irb_identification_describe(GString *out, const irb_match_result *result);

#endif
