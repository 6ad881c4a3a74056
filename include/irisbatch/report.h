/* A match's results for scripts. */
#ifndef IRISBATCH_REPORT_H
#define IRISBATCH_REPORT_H

#include <stdio.h>

#include "match.h"

/* Returns text for the caller to free(), or NULL if out of memory. */
IRB_API char *irb_match_json(const irb_match_result *result);

/* Prints that JSON a search at a time, however many there are. False if out of memory; ferror()
 * tells of a failed write. */
IRB_API bool irb_match_json_print(const irb_match_result *result, FILE *file);

/* Writes each search's candidates to a CSV file, with the columns
 * probe,rank,candidate,genuine,score,shift,differing,valid,degrees. */
IRB_API irb_status irb_write_candidates(const char *path, const irb_match_result *result,
                                        irb_error *error);

/* For a run with keep_matches. The first writes each template's name,cluster,size, and with probes
 * is_probe. The second writes the matching pairs as irb_request.scores has them, if they are held.
 */
IRB_API irb_status irb_write_clusters(const char *path, const irb_match_result *result,
                                      irb_error *error);
IRB_API irb_status irb_write_matches(const char *path, const irb_match_result *result,
                                     irb_error *error);

#endif
