/* What tells one run from another, wherever its files lie and whatever it runs on. */
#ifndef IRB_SHARD_FINGERPRINT_H
#define IRB_SHARD_FINGERPRINT_H

#include "irisbatch/ising.h"
#include "match/manifest.h"

enum { IRB_OF_BITS, IRB_OF_TEXT, IRB_OF_MODEL, IRB_OF_OPTIONS, IRB_ASPECTS };

/* A SHA-256 for each aspect, so that a refusal can say which differs. */
typedef struct irb_fingerprint {
    uint8_t hash[IRB_ASPECTS][32];
} irb_fingerprint;

irb_status irb_fingerprint_run(const irb_query *query, const irb_manifest *manifest,
                               const irb_model *model, const irb_observer *observer,
                               irb_fingerprint *fingerprint, irb_error *error);

irb_status irb_fingerprint_reconstruction(const irb_gallery *gallery,
                                          const irb_ising_options *options,
                                          const irb_observer *observer,
                                          irb_fingerprint *fingerprint, irb_error *error);

/* Such as "other templates"; NULL if they are the same. */
const char *irb_fingerprint_difference(const irb_fingerprint *a, const irb_fingerprint *b);

#endif
