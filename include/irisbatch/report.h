/* A match's results for people and scripts. */
#ifndef IRISBATCH_REPORT_H
#define IRISBATCH_REPORT_H

#include "match.h"

/* Each returns text for the caller to free(), or NULL if out of memory. */
IRB_API char *irb_match_text(const irb_match_result *result);
IRB_API char *irb_match_json(const irb_match_result *result);

/* Streams every pair's score under the first comparator to a CSV file, with the columns
 * a,b,genuine,score,shift,differing,valid. The arguments are those of irb_match. */
IRB_API irb_status irb_write_scores(const char *path, const irb_gallery *gallery,
                                    const irb_gallery *probes, const irb_match_options *options,
                                    const irb_run_options *run, irb_error *error);

/* Streams irb_match_matrix to a .npy file. */
IRB_API irb_status irb_write_matrix(const char *path, const irb_gallery *gallery,
                                    const irb_gallery *probes, const irb_match_options *options,
                                    const irb_run_options *run, irb_error *error);

#endif
