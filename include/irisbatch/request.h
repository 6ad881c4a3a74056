/* All that `irisbatch match` does once its inputs are loaded, as one call. */
#ifndef IRISBATCH_REQUEST_H
#define IRISBATCH_REQUEST_H

#include "outputs.h"
#include "parts.h"
#include "team.h"

/* Start from irb_request_defaults(). Only the gallery must be given. */
typedef struct irb_request {
    const irb_gallery *gallery, *probes;
    /* Conditions, as irb_gallery_where takes them. The run is then of the templates and probes that
     * meet them, and indices in its results count only those. */
    const char *const *where;
    size_t where_count;
    irb_match_options options;
    /* For the model that is trained if a comparator needs one and options.model is NULL. Its
     * shifts, min_bits and rotation are not read: they are those of the match. */
    irb_train_options training;
    irb_run_options run;
    irb_part_options part;
    irb_team *team; /* if not NULL, all its ranks make the call together */

    /* Files to write. These five and the two functions below get the first comparator's scores, all
     * from one pass over the pairs. */
    const char *scores; /* CSV, with the columns a,b,genuine,score,shift,differing,valid */
    const char *matrix; /* .npy, with the rows that irb_row_consumer describes */
    /* These tools expect similarities, so each is the tallied distance negated, and -2 for a pair
     * that failed. */
    const char *bob, *pyeer_genuine, *pyeer_impostor;
    const char *candidates; /* see report.h, for the next two as well */
    /* Either sets options.keep_matches. Matches too many to hold are written from that pass. */
    const char *matches, *clusters;
    irb_pair_consumer *take_pairs;
    irb_row_consumer *take_rows;
    void *context;    /* for those two */
    bool scores_only; /* there is to be no result, so the pairs are not tallied */

    const char *const *inputs; /* files and folders that no output may replace */
    size_t input_count;
} irb_request;

IRB_API irb_request irb_request_defaults(void);

/* Finds the mistakes in the options, for a caller who has yet to load the galleries. */
IRB_API irb_status irb_request_check(const irb_request *request, irb_error *error);

/* Lists the files, for such a caller to give irb_outputs_prepare together with its own. */
enum { IRB_REQUEST_OUTPUTS = 10 };
IRB_API void irb_request_outputs(const irb_request *request,
                                 irb_output_path outputs[IRB_REQUEST_OUTPUTS]);

/* Checks the options and the outputs, trains if need be, matches, and writes the files.
 *
 * *result and *trained are the caller's to free, and may be set even after a failure: a file that
 * cannot be written withholds neither the result nor the other files. *result is NULL for one of
 * several shards, and on all ranks but the leader. `info` may be NULL. */
IRB_API irb_status irb_request_run(const irb_request *request, irb_part_info *info,
                                   irb_match_result **result, irb_model **trained,
                                   irb_error *error);

#endif
