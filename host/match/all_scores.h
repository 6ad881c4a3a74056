/* Every pair's score under the first comparator, from one pass, in order. */
#ifndef IRB_MATCH_ALL_SCORES_H
#define IRB_MATCH_ALL_SCORES_H

#include "irisbatch/match.h"

/* The functions are as irb_request's take_pairs and take_rows. Either may be NULL. */
typedef struct irb_score_consumer {
    irb_status (*pairs)(void *context, const irb_pair *pairs, size_t count, irb_error *error);
    irb_status (*rows)(void *context, const float *rows, size_t count, irb_error *error);
    void *context;
} irb_score_consumer;

irb_status irb_all_scores(const irb_gallery *gallery, const irb_gallery *probes,
                          const irb_match_options *options, const irb_run_options *run,
                          const irb_score_consumer *consumer, irb_error *error);

#endif
